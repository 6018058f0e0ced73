"""Runs of up to a million games, timed from outside.

    python benchmarks/scale.py [MOST_GAMES]

Memory is the peak sum over the command and its workers. Run it twice if nothing is compiled yet.
"""

import contextlib
import subprocess
import sys
import tempfile
import time

import psutil

import arena
from arena.commands.bench.speed import timed_game

BUDGET_SECONDS = 0.02


def memory_of(process: psutil.Process) -> int:
    """Where the system can tell, pages that processes share are divided among them."""
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.rss)


def measure(label: str, *arguments: str) -> None:
    started, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", "arena", *arguments]
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            status = process.wait(0.25)
            break
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(map(memory_of, [process, *process.children()])))
    if status:
        sys.exit(f"{label} failed")
    print(f"{label:<44}{time.perf_counter() - started:8.2f} s {peak / 2**20:6.0f} MB", flush=True)


def overrun(kind: str) -> None:
    options = {"type": kind, "time": BUDGET_SECONDS}
    moves = timed_game(options, arena.position("isolation"), plies=30)
    worst = max(move.seconds for move in moves) - BUDGET_SECONDS
    print(f"{f'{kind}: worst overrun of `time`, {len(moves)} moves':<44}{1000 * worst:8.2f} ms")


def main() -> None:
    most = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    overrun("minimax")
    overrun("mcts")
    with tempfile.TemporaryDirectory() as folder:
        for games in (most // 10, most):
            match = ["match", "connect4", "RandomAI", "StupidAI", "--seeds", str(games // 2)]
            match += ["--opening-plies", "0"]
            measure(f"{games:,} games and their report", *match, "--out", f"{folder}/{games}")


if __name__ == "__main__":
    main()
