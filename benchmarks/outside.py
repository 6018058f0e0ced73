"""What it costs to play an agent in a process of its own.

python benchmarks/outside.py [--games N] [--jobs N]
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from pathlib import Path

import psutil

import arena
from arena.config.roster import one_agent
from arena.games import find_game

MOVES = 5000
STARTS = 200

TRIVIAL_AGENTS = {
    "python": "def choose(position, context):\n    return position.legal_moves[0]\n",
    "kaggle": "def agent(obs, config):\n    return obs.board.index(0)\n",
    "course": (
        "from players import connect4Player\n"
        "class firstAI(connect4Player):\n"
        "    def play(self, env, move):\n"
        "        move[:] = [(env.topPosition >= 0).argmax()]\n"
    ),
}


def cpu_seconds() -> float:
    """Of this process and all below it."""
    children = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def timed(call, times: int) -> str:
    seconds, cpu = [], cpu_seconds()
    for _ in range(times):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    cpu = (cpu_seconds() - cpu) / times
    return f"{1000 * statistics.median(seconds):.3f} ms (median), {1000 * cpu:.3f} ms of CPU"


def overheads(file: Path) -> None:
    game, position = find_game("connect4"), arena.position("connect4", "3 3 2 4 4 2 5 1 0 6")
    with contextlib.closing(one_agent(str(file), game).prepared(game)) as agent:
        print(f"{file.stem}: a new game {timed(lambda: agent.start(0, 1), STARTS)}")
        print(f"{file.stem}: a move     {timed(lambda: agent.choose(position, None), MOVES)}")


def whole_run(file: Path, games: int, jobs: int) -> None:
    config = {"game": "connect4", "seeds": games // 2, "openings": 0, "agents": [file, "RandomAI"]}
    started = time.perf_counter()
    results = arena.run(config, file.parent / "run", jobs=jobs, progress=False)
    seconds = time.perf_counter() - started
    assert set(results.games.ending) == {"normal"}
    print(
        f"{len(results.games):,} games against RandomAI on {jobs} workers, start-up and report "
        f"included: {seconds:.1f} s, {len(results.games) / seconds:.0f} games/s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for kind, source in TRIVIAL_AGENTS.items():
            file = Path(folder, f"{kind}.py")
            file.write_text(source)
            overheads(file)
        whole_run(Path(folder, "python.py"), arguments.games, arguments.jobs)


if __name__ == "__main__":
    main()
