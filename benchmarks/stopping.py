"""What `until` saves and how often it errs: the figures of docs/statistics.md.

    python benchmarks/stopping.py

The races are real games. The errors come from simulated ones, whose true scores are known.
"""

import re
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

import arena
from arena.model.experiment import AgentSpec, Experiment, OpeningSource
from arena.model.records import GAMES_CSV_COLUMNS, INNER_COLUMNS
from arena.report.answer import verdict
from arena.stats.findings import Findings

HEURISTICS = ["consecutive", "open_lines", "cells", "threats"]
ORDERS = ["left_to_right", "centre_first"]
CELLS = {"Cells": {"type": "minimax", "depth": 3, "heuristic": "cells"}}
RACES: list[tuple[dict[str, Any], Any]] = [
    ({"depth": [1, 2, 3, 4], "heuristic": HEURISTICS}, ["RandomAI", "MonteCarloAI"]),
    ({"depth": [2, 3, 4, 5], "heuristic": HEURISTICS, "move_order": ORDERS}, CELLS),
    (
        {
            "depth": [2, 3, 4],
            "weights": ["1/25/100", "1/10/100", "1/3/9", "1/2/4", "1/1/1", "1/5/500"],
        },
        ["MonteCarloAI"],
    ),
    ({"weights.2": [1, 2, 5, 25], "weights.3": [2, 4, 10, 100]}, ["MonteCarloAI"]),
    ({"weights.2": [1, 2, 3, 5], "weights.3": [3, 5, 9], "move_order": ORDERS}, CELLS),
    ({"depth": [2, 4], "weights.2": [1, 2, 5, 25], "weights.3": [2, 4, 9, 20, 100, 500]}, CELLS),
]

RUNS, CAP = 500, 10_000
# The rule, the agents' true scores against one opponent, and what a false answer would say.
SIMULATIONS = [
    ("clear", [0.5], "is stronger|is weaker"),
    ("clear", [0.53], "equally|is weaker"),
    ("clear", [0.55], "equally|is weaker"),
    ("clear", [0.6], "equally|is weaker"),
    ("clear", [0.5] * 4, "is the best,|are the best"),
    ("best", [0.5] * 2, "is stronger"),
    ("best", [0.531] + [0.5] * 7, r"^(?!.*agents, a0 )"),
]


def race(sweep: dict[str, Any], opponents: Any) -> str:
    agents = {"M": {"type": "minimax", "sweep": sweep}}
    config = {"game": "connect4", "until": "best", "agents": agents, "opponents": opponents}
    with tempfile.TemporaryDirectory() as folder:
        results = arena.run(config, folder, progress=False, report=False)
    games = results.pairings["games"]
    variants = results.pairings["agent"].nunique()
    share = games.mean() / games.max()
    return (
        f"{variants} variants of {', '.join(sweep)}: {games.sum():,} games, a share of {share:.2f}"
    )


def simulated(until: Any, scores: Sequence[float], random: np.random.Generator) -> Findings:
    *agents, opponent = (
        AgentSpec(name=name, family=name, key=name, type="", options={}, randomness="seeded")
        for name in [*(f"a{number}" for number in range(len(scores))), "x"]
    )
    experiment = Experiment(
        name="",
        game="connect4",
        game_version=1,
        seeds=tuple(range(CAP)),
        openings=("",) * CAP,
        source=OpeningSource(),
        agents=tuple(agents),
        opponents=(opponent,),
        until=until,
    )
    pairing, seed, seat = np.indices((len(scores), CAP, 2)).reshape(3, -1)
    won = random.random(len(seed)) < np.array(scores)[pairing]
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


def errors(until: str, scores: Sequence[float], false: str) -> str:
    random, games, wrong = np.random.default_rng(0), 0, 0
    for _ in range(RUNS):
        findings = simulated(until, scores, random)
        games += len(findings.table)
        wrong += bool(re.search(false, verdict(findings).answer))
    return f"{until} {scores}: {games / RUNS:,.0f} games, {wrong / RUNS:.1%} false"


if __name__ == "__main__":
    for each in RACES:
        print(race(*each), flush=True)
    for simulation in SIMULATIONS:
        print(errors(*simulation), flush=True)
