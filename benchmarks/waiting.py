"""How long whole commands take, as shares of the time that an earlier commit took.

    python benchmarks/waiting.py [COMMIT] [--rounds N]

Both versions are installed alike, and each round times them in turn. Leave the machine idle.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from comparing import FIRST_RELEASE, Round, compare, environment, install

BENCHMARK = "run connect4-benchmark"


class Case(NamedTuple):
    label: str
    command: str
    new_flags: str = ""  # which the earlier commit does not know
    stored: bool = False  # every game is in the run folder already
    compiled: bool = True


CASES = [
    Case("arena --help", "--help"),
    Case("Two games of OurAgent", "match connect4 OurAgent MonteCarloAI --seeds 1"),
    Case("  with --no-report", "match connect4 OurAgent MonteCarloAI --seeds 1", "--no-report"),
    Case("Two games of RandomAI", "match connect4 RandomAI StupidAI --seeds 1"),
    Case("  with --no-report", "match connect4 RandomAI StupidAI --seeds 1", "--no-report"),
    Case("The benchmark", BENCHMARK),
    Case("  with nothing to play", BENCHMARK, stored=True),
    Case("  with nothing compiled", BENCHMARK, compiled=False),
]


def seconds(home: Path, case: Case, flags: str = "") -> float:
    with tempfile.TemporaryDirectory() as folder:
        cache = (home if case.compiled else Path(folder)) / "cache"
        env = environment(home, cache)
        line = [sys.executable, "-P", "-m", "arena", *case.command.split(), *flags.split()]
        for _ in range(2 if case.stored else 1):
            started = time.perf_counter()
            subprocess.run(line, cwd=folder, env=env, capture_output=True, check=True)
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=FIRST_RELEASE)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        old, new = (
            install(arguments.commit, Path(folder, "old")),
            install(None, Path(folder, "new")),
        )
        for home in (old, new):
            seconds(home, Case("compile", BENCHMARK))
        print(f"{'':<26}{arguments.commit[:7]:>9}{'now':>9}{'share':>7}  range")
        for case in CASES:
            rounds = [
                Round(theirs=seconds(old, case), ours=seconds(new, case, case.new_flags))
                for _ in range(arguments.rounds)
            ]
            now, before, share, spread = compare(rounds)
            print(f"{case.label:<26}{before:7.2f} s{now:7.2f} s{share:7.2f}  {spread}", flush=True)


if __name__ == "__main__":
    main()
