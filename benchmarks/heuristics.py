"""Users' heuristics against a built-in one, and how long each takes to get ready.

python benchmarks/heuristics.py [FILE.py:NAME ...] [--game G] [--against NAME] [--depth N] [--ways]
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import arena
from arena.config.roster import one_agent
from arena.games import Game, find_game

EXAMPLE = Path(__file__).parents[1] / "examples" / "heuristics" / "windows.py"
ROUNDS, POSITIONS = 5, 6
PLIES_LESS = {"tables": 0, "compiled": 2, "interpreted": 4}  # so that a round stays short


def positions(game: Game) -> list[arena.Position]:
    found = []
    for seed in range(POSITIONS):
        chance, position = random.Random(seed), arena.Position.parse(game)
        for _ in range(4 + 2 * seed):
            child = position.play(chance.choice(position.legal_moves))
            position = position if child.is_over else child
        found.append(position)
    return found


def nodes_a_second(agent, tried: list[arena.Position]) -> float:
    """The checks of its tables after each search are counted too."""
    nodes, started = 0, time.perf_counter()
    for position in tried:
        agent.start(0, position.to_move)
        nodes += agent.choose(position, None).nodes
        agent.finish(position, None)
    return nodes / (time.perf_counter() - started)


def seconds_when_cold(game: str, heuristic: str, depth: int) -> float:
    """A whole `arena analyse`, with nothing compiled, not even the search."""
    agent = f"minimax,depth={depth},heuristic={heuristic}"
    with tempfile.TemporaryDirectory() as cache:
        started = time.perf_counter()
        command = [sys.executable, "-m", "arena", "analyse", game, "--agent", agent]
        environment = os.environ | {"ARENA_CACHE_DIR": cache}
        subprocess.run(command, env=environment, check=True, capture_output=True)
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heuristics", nargs="*", default=[f"{EXAMPLE}:score"])
    parser.add_argument("--game", default="connect4")
    parser.add_argument("--against", default="consecutive")
    parser.add_argument("--depth", type=int, default=8)
    parser.add_argument("--ways", action="store_true", help="without tables too")
    arguments = parser.parse_args()
    game = find_game(arguments.game)
    tried = positions(game)

    def agent(heuristic: str, plies_less: int = 0, **options: str):
        options |= {"type": "minimax", "heuristic": heuristic}
        return one_agent(options | {"depth": arguments.depth - plies_less}, game).prepared(game)

    built_in = agent(arguments.against)
    for heuristic in arguments.heuristics:
        cold = seconds_when_cold(arguments.game, heuristic, arguments.depth)
        print(f"{Path(heuristic).name}: {cold:.1f} s when cold")
        for run_as in ("auto", "compiled", "interpreted") if arguments.ways else ("auto",):
            way = agent(heuristic, run_as=run_as).user_code.use.way
            theirs = agent(heuristic, PLIES_LESS[way], run_as=run_as)
            for _ in range(40 if way == "tables" else 1):  # past the early, frequent checks
                nodes_a_second(theirs, tried)
            speeds = [[nodes_a_second(a, tried) for a in (theirs, built_in)] for _ in range(ROUNDS)]
            speed = statistics.median(own for own, _ in speeds)
            share = statistics.median(own / other for own, other in speeds)
            print(f"  {way}: {speed:,.0f} nodes/s, {share:.2g} of {arguments.against}'s")


if __name__ == "__main__":
    main()
