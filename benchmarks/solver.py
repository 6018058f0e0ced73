"""Check and time the Connect Four solver on solved positions, alone or beside BitBully.

    python benchmarks/solver.py POSITIONS.csv                   # check every row
    python benchmarks/solver.py POSITIONS.csv --peer PYTHON     # a Python that has bitbully

The file has the columns `set`, `position` and `score`, as in Pascal Pons' test sets but with moves
in arena's notation. A score of 0 is a draw; otherwise the winner connects with their disc number
22 - |score|, and a positive score is a win for the side to move.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import arena
from arena.agent import Analysis
from arena.config.roster import one_agent
from arena.games import find_game

Rows = list[tuple[str, int]]

RACED_SET = "Test_L2_R2"
EARLY_SETS = "Test_L1"  # these are checked with the book, the others without

_PEER_PROGRAM = """
import json, sys, time, bitbully
solver, seconds, scores = bitbully.BitBully(opening_book=None), 0.0, []
for position in json.load(sys.stdin):
    board = bitbully.Board([int(move) for move in position.split()])
    solver.reset_transposition_table()
    started = time.process_time()
    scores.append(solver.mtdf(board))
    seconds += time.process_time() - started
print(json.dumps([scores, seconds, solver.get_node_counter()]))
"""


class Timing(NamedTuple):
    """Means over positions, each solved from an empty table. Emptying it is not timed."""

    milliseconds: float  # of CPU time
    nodes: float
    wrong: int

    @classmethod
    def of(cls, rows: Rows, scores: list[int], seconds: float, nodes: int) -> "Timing":
        wrong = sum(score != right for score, (_, right) in zip(scores, rows, strict=True))
        return cls(1000 * seconds / len(rows), nodes / len(rows), wrong)

    def __str__(self) -> str:
        return f"{self.milliseconds:9.3f} ms {self.nodes:11,.0f} nodes {self.wrong:5} wrong"


class Race(NamedTuple):
    ours: Timing
    peer: Timing
    speedup: float  # the median, over the rounds, of the peer's time divided by ours


def read_sets(file: Path) -> dict[str, Rows]:
    sets: dict[str, Rows] = {}
    with file.open(newline="", encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            sets.setdefault(row["set"], []).append((row["position"], int(row["score"])))
    return sets


def _score(analysis: Analysis) -> int:
    if analysis.plies is None:
        return 0
    winning_disc = (len(analysis.position.split()) + analysis.plies + 1) // 2
    return 22 - winning_disc if analysis.result == "win" else winning_disc - 22


def time_ours(rows: Rows, *, book: bool) -> Timing:
    """Ours finds a best move as well as the score; the peer is asked for the score alone."""
    game = find_game("connect4")
    solver = one_agent({"type": "solver", "book": book}, game).prepared(game)
    scores, seconds, nodes = [], 0.0, 0
    for moves, _ in rows:
        position = arena.position("connect4", moves)
        solver.start(seed=0, seat=position.to_move)
        started = time.process_time()
        analysis = solver.analyse(position, all_moves=False)
        seconds += time.process_time() - started
        scores.append(_score(analysis))
        nodes += analysis.nodes or 0
    return Timing.of(rows, scores, seconds, nodes)


def time_peer(rows: Rows, python: str) -> Timing:
    positions = json.dumps([moves for moves, _ in rows])
    answer = subprocess.check_output([python, "-c", _PEER_PROGRAM], input=positions, text=True)
    return Timing.of(rows, *json.loads(answer))


def side_by_side(
    file: Path, peer_python: str = sys.executable, *, rows: int | None = None, rounds: int = 3
) -> Race:
    """Both solvers in turn on `RACED_SET`, without a book. Each timing is the median round's."""
    raced = read_sets(file)[RACED_SET][:rows]
    laps = [(time_ours(raced, book=False), time_peer(raced, peer_python)) for _ in range(rounds)]
    ours, peer = (sorted(timings)[rounds // 2] for timings in zip(*laps, strict=True))
    return Race(ours, peer, statistics.median(b.milliseconds / a.milliseconds for a, b in laps))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--rows", type=int, help="only this many of each set")
    parser.add_argument("--peer", metavar="PYTHON", help=f"race BitBully on {RACED_SET}")
    given = parser.parse_args()
    if given.peer:
        race = side_by_side(given.file, given.peer, rows=given.rows)
        print(f"arena    {race.ours}\nBitBully {race.peer}\n{race.speedup:.2f} times as fast")
        return int(race.ours.wrong > 0)
    wrong = 0
    for name, rows in read_sets(given.file).items():
        book = name.startswith(EARLY_SETS)
        timing = time_ours(rows[: given.rows], book=book)
        print(f"{name} {len(rows[: given.rows]):5} rows {timing}{'  book' * book}", flush=True)
        wrong += timing.wrong
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
