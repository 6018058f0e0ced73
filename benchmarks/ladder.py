"""What a ladder costs and how often it errs: the figures of docs/statistics.md.

    python benchmarks/ladder.py [simulated | real]

Simulated versions have known ratings. The real ones are MCTS with ever more simulations.
"""

import itertools
import math
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import arena
from arena.model.experiment import DEFAULT_CAP, DEFAULT_ELO
from arena.stats.interval import Floats, elo, score_interval
from arena.stats.ladder.placing import Meeting, Placing, first_round, first_seed
from arena.stats.ladder.ratings import Fit, Link
from arena.stats.pairs import Indices
from arena.stats.ratings import ELO_PER_UNIT, expected_score

LADDERS = 200
COURSES: dict[str, Callable[[Floats], Floats]] = {  # the true rating of version n
    "all equal": lambda n: 0 * n,
    "20 Elo a version": lambda n: 20 * n,
    "50 Elo a version": lambda n: 50 * n,
    "100 Elo a version": lambda n: 100 * n,
    "levelling off at 1,500": lambda n: 1500 * (1 - np.exp(-n / 8)),
    "500 in five, then equal": lambda n: np.minimum(100 * n, 500),
    "every fifth falls 200": lambda n: 40 * n - 200 * (n % 5 == 4),
}


class Outcome(NamedTuple):
    games: list[int]  # that each newcomer took
    ratings_covered: float  # the share of the intervals that hold the truth
    gains_covered: float
    neighbours_error: float  # the mean square, in Elo


def simulate(true: Floats, seed: int, decided: float = 0, wanted: float = DEFAULT_ELO) -> Outcome:
    """Climb one ladder. A share of the openings are `decided`: they have the same luck for all."""
    random = np.random.default_rng(seed)
    luck_of_openings = random.random(DEFAULT_CAP)
    is_decided = random.random(DEFAULT_CAP) < decided

    def play(lead: float, seeds: Indices) -> Floats:
        shared = np.array([luck_of_openings[seeds], 1 - luck_of_openings[seeds]])
        luck = np.where(is_decided[seeds], shared, random.random(shared.shape))
        return np.asarray((luck < expected_score(np.array(lead))).mean(axis=0))

    links: list[Link] = []
    games, gains_covered = [], []
    for newcomer in range(1, len(true)):
        best, met = int(np.argmax(Fit(links).ratings)), dict[int, Meeting]()
        more, start = first_round(range(newcomer), best), first_seed(newcomer)
        while more:
            for older, seeds in more.items():
                before = met[older].link.scores if older in met else np.empty(0)
                new = play(true[newcomer] - true[older], start + len(before) + np.arange(seeds))
                scores = np.r_[before, new]
                link = Link(newcomer, older, start + np.arange(len(scores)), scores)
                met[older] = Meeting(link, len(scores), DEFAULT_CAP - len(scores), is_clear=False)
            more = Placing(links, met, best, wanted).next_round(range(newcomer))
        links += [meeting.link for meeting in met.values()]
        games.append(2 * sum(meeting.seeds for meeting in met.values()))
        _, low, high = elo(score_interval(met[best].link.scores))
        gain = true[newcomer] - true[best]
        gains_covered.append(not (gain < low or gain > high))
    fit = Fit(links)
    gaps = {version: fit.gap(version, 0) for version in range(1, len(true))}
    covered = [gap.low <= true[version] - true[0] <= gap.high for version, gap in gaps.items()]
    error = np.mean(np.diff(fit.ratings - true) ** 2)
    return Outcome(games, float(np.mean(covered)), float(np.mean(gains_covered)), float(error))


def round_robin_games(true: Floats, neighbours_error: float) -> float:
    """Give the games in which a round robin reaches this error, by its Fisher information."""
    expected = expected_score(true[:, None] - true)
    weights = expected * (1 - expected) * (1 - np.eye(len(true)))
    covariance = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    variances = np.diff(np.diff(covariance, axis=0), axis=1).diagonal() * ELO_PER_UNIT**2
    return float(variances.mean() / neighbours_error * math.comb(len(true), 2))


def simulated() -> None:
    print("course, games a version, share of a round robin's, ratings covered, gains covered")
    with ProcessPoolExecutor() as pool:
        for versions, ladders, decided in ((30, LADDERS, 0), (30, LADDERS, 0.7), (100, 40, 0)):
            print(f"{versions} versions, {ladders} ladders, {decided:.0%} of openings decided")
            for name, course in COURSES.items():
                true = course(np.arange(float(versions)))
                outcomes = list(pool.map(partial(simulate, true, decided=decided), range(ladders)))
                games, ratings, gains, error = (
                    np.mean(each, axis=0) for each in zip(*outcomes, strict=True)
                )
                share = "" if decided else f"{games.sum() / round_robin_games(true, error):.2f}"
                print(
                    f"  {name:<26}{games.mean():5.0f} (10th {games[8]:.0f}, last {games[-1]:.0f})"
                    f"{share:>6}{ratings:7.1%}{gains:7.1%}",
                    flush=True,
                )


def real() -> None:
    """Both designs are judged by the gaps between neighbours in 8,000 further games each."""
    counts = sorted({round(4 * 1.27**n) for n in range(30)})
    agents = {f"s{n}": {"type": "mcts", "simulations": n} for n in counts}
    names, base = list(agents), {"game": "connect4", "openings": {"plies": 6}}
    quiet = {"progress": False, "report": False}
    with tempfile.TemporaryDirectory() as folder:
        true = []
        for older, newer in itertools.pairwise(names):
            two = {name: agents[name] for name in (newer, older)}
            match = base | {"seeds": "20000-23999", "agents": two}
            true.append(arena.run(match, Path(folder, newer), **quiet).pairings["elo"][0])
        ladder = arena.ladder(Path(folder, "ladder"), agents, config=base, **quiet)
        error = np.sqrt(np.mean((np.diff(ladder.ladder["rating"]) - true) ** 2))
        print(f"{len(names)} versions over {sum(true):.0f} Elo")
        print(f"ladder: {len(ladder.games):,} games, neighbours off by {error:.1f} Elo")
        for times in (1, 2, 3, 4):
            seeds = round(times * len(ladder.games) / 2 / math.comb(len(names), 2))
            run = arena.run(base | {"seeds": seeds, "agents": agents}, Path(folder, "all"), **quiet)
            ratings = run.standings.set_index("agent")["rating"][names]
            error = np.sqrt(np.mean((np.diff(ratings) - true) ** 2))
            print(f"round robin: {len(run.games):,} games, neighbours off by {error:.1f} Elo")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("simulated", "real"):
        {"simulated": simulated, "real": real}[part]()
