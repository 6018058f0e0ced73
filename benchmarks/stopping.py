"""What `until` saves and how often it errs: the figures of docs/statistics.md.

    python benchmarks/stopping.py [games | races | errors]

The first two use real games. The errors come from simulated ones, whose true scores are known.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from comparing import environment, install

import arena
from arena.model.experiment import AgentSpec, Experiment
from arena.model.records import GAMES_CSV_COLUMNS, INNER_COLUMNS
from arena.stats.findings import Findings

EARLIER_RULE = "b4301cb"
BLOCKS, SEEDS_APART, CAP = 50, 2000, 10_000
BASELINES = ["StupidAI", "RandomAI", "MonteCarloAI"]


def monte_carlo(playouts: int) -> dict[str, Any]:
    return {"type": "montecarlo", "playouts": playouts}


# The agents, and their opponents. Two that differ by a playout in a hundred are all but equal.
QUESTIONS: dict[str, tuple[Any, Any]] = {
    "equal agents": ({"A": monte_carlo(100)}, {"B": monte_carlo(101)}),
    "equal agents, one opponent": (
        {"A": monte_carlo(50), "B": monte_carlo(51)},
        {"X": monte_carlo(40)},
    ),
    "a small gap": ({"A": monte_carlo(25)}, {"B": monte_carlo(20)}),
    "a wider gap": ({"A": monte_carlo(20)}, {"B": monte_carlo(12)}),
    "a large gap": ({"A": "OurAgent"}, ["MonteCarloAI"]),
    "weak opponents": (
        {"A": {"type": "OurAgent", "sweep": {"weights": ["1/25/100", "1/3/9"]}}},
        BASELINES,
    ),
}
# Run by each version: the games that its rule takes from each block of one pool.
JUDGE = f"""
import sys, arena, numpy
from arena.stats.findings import Findings
pool = arena.load(sys.argv[1]).findings
table, whole, games = pool.table, pool.experiment, []
for start in range(0, {BLOCKS * SEEDS_APART}, {SEEDS_APART}):
    part = slice(start, start + {CAP})
    block = dict(seeds=whole.seeds[part], openings=whole.openings[part], until="clear")
    own = table[table["seed"].between(part.start, part.stop - 1)].reset_index(drop=True)
    games.append(len(Findings(whole.model_copy(update=block), own).table))
print(*games, pool.pairings["score"].iloc[-1])
"""

HEURISTICS = ["consecutive", "open_lines", "cells", "threats"]
ORDERS = ["left_to_right", "centre_first"]
CELLS = {"Cells": {"type": "minimax", "depth": 3, "heuristic": "cells"}}
WEIGHTS = ["1/25/100", "1/10/100", "1/3/9", "1/2/4", "1/1/1", "1/5/500"]
RACES: list[tuple[dict[str, Any], Any]] = [
    ({"depth": [1, 2, 3, 4], "heuristic": HEURISTICS}, ["RandomAI", "MonteCarloAI"]),
    ({"depth": [2, 3, 4, 5], "heuristic": HEURISTICS, "move_order": ORDERS}, CELLS),
    ({"depth": [2, 3, 4], "weights": WEIGHTS}, ["MonteCarloAI"]),
    ({"weights.2": [1, 2, 5, 25], "weights.3": [2, 4, 10, 100]}, ["MonteCarloAI"]),
    ({"weights.2": [1, 2, 3, 5], "weights.3": [3, 5, 9], "move_order": ORDERS}, CELLS),
    ({"depth": [2, 4], "weights.2": [1, 2, 5, 25], "weights.3": [2, 4, 9, 20, 100, 500]}, CELLS),
]


def ruled_out(found: Findings) -> bool:
    return len(found.could_be_best) < len(found.experiment.agents)


def match_is_not(truth: str) -> Callable[[Findings], bool]:
    return lambda found: found.pairing_gap(0).relation.name != truth


# The rule, the runs, each agent's true scores against the opponents, and what is a false answer.
SIMULATIONS: list[tuple[str, int, list[list[float]], Callable[[Findings], bool]]] = [
    ("clear", 2000, [[0.5]], match_is_not("LEVEL")),
    ("clear", 2000, [[0.53]], match_is_not("AHEAD")),
    ("clear", 1000, [[0.6]], match_is_not("AHEAD")),
    ("clear", 1000, [[0.5, 0.93]] * 2, ruled_out),
    ("clear", 1000, [[0.53, 0.93], [0.5, 0.93]], lambda found: found.could_be_best != {"a0"}),
    ("clear", 300, [[0.5]] * 4, ruled_out),
    ("best", 1000, [[0.5]] * 2, ruled_out),
    ("best", 300, [[0.531]] + [[0.5]] * 7, lambda found: found.contest.leader != "a0"),
]


def games() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        earlier = environment(install(EARLIER_RULE, home), home / "cache")
        for name, (agents, opponents) in QUESTIONS.items():
            seeds = BLOCKS * SEEDS_APART + CAP
            config = {"game": "connect4", "seeds": seeds, "openings": {"plies": 6}}
            config |= {"agents": agents, "opponents": opponents}
            play = f"import sys, arena; arena.run({config}, sys.argv[1], report=False)"
            python(play, home / name, env=earlier)  # in a store that both versions read
            (*theirs, score), (*ours, _) = (
                python(JUDGE, home / name, env=e) for e in (earlier, os.environ)
            )
            print(f"{name} ({score:.1%}): {saving(np.array(ours), np.array(theirs))}", flush=True)


def saving(ours: np.ndarray, theirs: np.ndarray) -> str:
    share = ours.sum() / theirs.sum()
    error = np.std(ours - share * theirs, ddof=1) / np.sqrt(len(ours)) / theirs.mean()
    means = f"{theirs.mean():,.0f} games then, {ours.mean():,.0f} now"
    return f"{means}: {share:.2f}, with a standard error of {error:.2f}"


def python(code: str, *arguments: Path, env: Any) -> list[float]:
    line = [sys.executable, "-P", "-c", code, *arguments]
    done = subprocess.run(line, env=env, check=True, stdout=subprocess.PIPE, text=True)
    return list(map(float, done.stdout.split()))


def races() -> None:
    for sweep, opponents in RACES:
        agents = {"M": {"type": "minimax", "sweep": sweep}}
        config = {"game": "connect4", "until": "best", "agents": agents, "opponents": opponents}
        with tempfile.TemporaryDirectory() as folder:
            table = arena.run(config, folder, progress=False, report=False).pairings
        played = table["games"]
        figures = f"{played.sum():,} games, a share of {played.mean() / played.max():.2f}"
        print(f"{table['agent'].nunique()} variants of {', '.join(sweep)}: {figures}", flush=True)


def simulated(
    until: Any, scores: Sequence[Sequence[float]], random: np.random.Generator
) -> Findings:
    def specs(letter: str, count: int) -> tuple[AgentSpec, ...]:
        names = (f"{letter}{number}" for number in range(count))
        return tuple(
            AgentSpec(name=n, family=n, key=n, type="", options={}, randomness="seeded")
            for n in names
        )

    experiment = Experiment(
        name="",
        game="connect4",
        game_version=1,
        seeds=tuple(range(CAP)),
        openings=("",) * CAP,
        agents=specs("a", len(scores)),
        opponents=specs("x", len(scores[0])),
        until=until,
    )
    chances = np.ravel(scores)
    pairing, seed, seat = np.indices((len(chances), CAP, 2)).reshape(3, -1)
    won = random.random(len(seed)) < chances[pairing]
    table = dict.fromkeys((*GAMES_CSV_COLUMNS, *INNER_COLUMNS), 0) | {
        "pairing": pairing,
        "seed": seed,
        "agent_first": seat == 0,
        "result": pd.Categorical.from_codes((won == (seat == 1)).astype(int), ["first", "second"]),
        "moves": np.arange(len(seed)),
        "opening": "",
        "fault_log": "",
        "reason": "",
    }
    return Findings(experiment, pd.DataFrame(table))


def simulate(number: int) -> str:
    until, runs, scores, is_false = SIMULATIONS[number]
    random, played, wrong = np.random.default_rng(number), 0, 0
    for _ in range(runs):
        findings = simulated(until, scores, random)
        played += len(findings.table)
        wrong += is_false(findings)
    return f"{until} {scores}, {runs} runs: {played / runs:,.0f} games, {wrong / runs:.1%} false"


def errors() -> None:
    with ProcessPoolExecutor() as pool:
        for line in pool.map(simulate, range(len(SIMULATIONS))):
            print(line, flush=True)


if __name__ == "__main__":
    parts = {"games": games, "races": races, "errors": errors}
    for part in sys.argv[1:] or parts:
        parts[part]()
