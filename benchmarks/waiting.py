"""How long whole commands take, alone or beside an earlier commit.

    python benchmarks/waiting.py [--beside COMMIT] [--rounds N] [--only WORD]

Each version is installed alike, and each round times them in turn. Leave the machine idle.
"""

import argparse
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from comparing import Round, compare, environment, install

FILES = {
    "robin.yaml": """
game: connect4
seeds: 2
openings: {plies: 4}
agents: {M: {type: minimax, depth: 1, sweep: {weights.2: 2-16, weights.3: 20-39}}}
""",
    "sweep.yaml": """
game: connect4
seeds: 20
openings: {plies: 6}
agents:
  M: {type: minimax, depth: 2, sweep: {weights.1: 1-10, weights.2: 11-20, weights.3: 41-50}}
opponents: [OurAgent]
""",
}
TWO_GAMES = "match connect4 OurAgent MonteCarloAI --seeds 1"
OTHELLO = "match othello minimax mcts --seeds 10 --out run"


class Case(NamedTuple):
    label: str
    command: str
    before: str = ""  # a command that is not timed
    is_compiled: bool = True


CASES = [
    Case("Help", "--help"),
    Case("Two games, with the report", TWO_GAMES),
    Case("Two games, without it", f"{TWO_GAMES} --no-report"),
    Case("Two games, with nothing compiled", TWO_GAMES, is_compiled=False),
    Case("The demo", "run connect4-heuristics"),
    Case("The demo, with nothing to play", "run connect4-heuristics", "run connect4-heuristics"),
    Case("A move of Gomoku", "analyse gomoku 'h8 h9 i9 g7' --agent minimax"),
    Case("Grading 20 games of Othello", "accuracy run", OTHELLO),
    Case("A sweep of 1,000", "run sweep.yaml"),
    Case("A round robin of 300", "run robin.yaml"),
]


def seconds(home: Path, case: Case) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        env = environment(home, (home if case.is_compiled else Path(folder)) / "cache")
        for command in filter(None, (case.before, case.command)):
            line = [sys.executable, "-P", "-m", "arena", *shlex.split(command)]
            started = time.perf_counter()
            subprocess.run(line, cwd=folder, env=env, capture_output=True, check=True)
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", metavar="COMMIT")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="the cases whose labels have this word")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        commits = [None, given.beside] if given.beside else [None]
        homes = [install(commit, Path(folder, commit or "now")) for commit in commits]
        for case in (case for case in CASES if given.only in case.label):
            # The first round compiles.
            _, *rounds = ([seconds(h, case) for h in homes] for _ in range(given.rounds + 1))
            line = f"{case.label:<36}{statistics.median(each[0] for each in rounds):7.2f} s"
            if given.beside:
                _, before, share, spread = compare([Round(*each) for each in rounds])
                line += f"{before:8.2f} s{share:7.2f}  {spread}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
