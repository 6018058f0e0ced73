"""Nodes and stored games a second on one core, as multiples of what an earlier commit does.

    python benchmarks/throughput.py [COMMIT] [--rounds N]

Each version runs in a process of its own, and each round times them in turn. Start-up and
compilation are left out. Leave the machine idle.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from comparing import FIRST_RELEASE, Round, compare, environment, install, on_cores

# What both versions run. Each line that it reads is an expression, which gives a rate.
MEASURING = """
import sys
import arena
try:
    from arena.commands.bench.speed import games_per_second, middle_games, timed_move
except ImportError:  # an earlier commit
    from arena.bench.timing import games_per_second, middle_games, timed_move

def nodes(**options):
    start = arena.position("connect4")
    boards = [start, *middle_games(start.game)]
    moves = [timed_move({"type": "minimax", **options}, board, tries=3) for board in boards]
    return sum(move.decision.nodes for move in moves) / sum(move.seconds for move in moves)

def games(seeds, **options):
    agents = [{"name": name, **options} for name in "AB"]
    config = {"game": "connect4", "seeds": seeds, "openings": {"plies": 4}, "agents": agents}
    return games_per_second(config, 1)

for line in sys.stdin:
    print(eval(line), flush=True)
"""


class Case(NamedTuple):
    label: str
    before: str
    now: str  # the same work, but more of it where it would be over too soon to time


CASES = [
    Case("Nodes, `consecutive`, depth 10", "nodes(depth=10)", "nodes(depth=10)"),
    Case(
        "Games, depth 2",
        "games(1000, type='minimax', depth=2)",
        "games(20_000, type='minimax', depth=2)",
    ),
    Case(
        "Games, depth 4",
        "games(500, type='minimax', depth=4)",
        "games(5000, type='minimax', depth=4)",
    ),
    Case("Games, random", "games(5000, type='random')", "games(50_000, type='random')"),
]


def start(home: Path) -> subprocess.Popen[str]:
    env = environment(home, home / "cache")
    line = [sys.executable, "-P", "-c", MEASURING]
    return subprocess.Popen(line, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def rate(version: subprocess.Popen[str], expression: str) -> float:
    print(expression, file=version.stdin, flush=True)
    assert version.stdout
    return float(version.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=FIRST_RELEASE)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    with (
        on_cores(1),
        tempfile.TemporaryDirectory() as folder,
        start(install(arguments.commit, Path(folder, "old"))) as old,
        start(install(None, Path(folder, "new"))) as new,
    ):
        print(f"| A second | {arguments.commit[:7]} | Now | Ratio | Range |\n|---|--:|--:|--:|--:|")
        for case in CASES:
            rounds = [
                Round(theirs=rate(old, case.before), ours=rate(new, case.now))
                for _ in range(arguments.rounds)
            ]
            now, before, ratio, spread = compare(rounds)
            figures = f"{before:,.0f} | {now:,.0f} | {ratio:.2f} | {spread}"
            print(f"| {case.label} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
