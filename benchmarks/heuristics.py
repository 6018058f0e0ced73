"""Users' heuristics side by side with a game's default one, and with themselves interpreted.

python benchmarks/heuristics.py [FILE.py:NAME[,OPTION=VALUE] ...] [--game GAME]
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
from arena.config.overrides import agent_argument
from arena.config.roster import one_agent
from arena.games import Game, find_game

EXAMPLE = Path(__file__).parents[1] / "examples" / "heuristics" / "windows.py"
ROUNDS, POSITIONS = 5, 6
NODES, SECONDS_INTERPRETED = 400_000, 0.1  # for each position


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
    nodes, started = 0, time.perf_counter()
    for position in tried:
        agent.start(0, position.to_move)
        nodes += agent.choose(position, None).nodes
    return nodes / (time.perf_counter() - started)


def seconds_to_be_ready(game: str, heuristic: str) -> float:
    """Time a whole `arena analyse` of a new file, once arena's own code has been compiled."""
    agent = f"minimax,depth=1,heuristic={heuristic}"
    command = [sys.executable, "-m", "arena", "analyse", game, "--agent", agent]
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"ARENA_CACHE_DIR": cache}
        subprocess.run(command, env=environment, check=True, capture_output=True)
        for kind in ("reading", "tables"):
            for file in Path(cache).glob(f"*/{kind}-*"):
                file.unlink()
        started = time.perf_counter()
        subprocess.run(command, env=environment, check=True, capture_output=True)
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heuristics", nargs="*", default=[f"{EXAMPLE}:score"])
    parser.add_argument("--game", default="connect4")
    parser.add_argument("--ready", action="store_true", help="time the first start too")
    arguments = parser.parse_args()
    game = find_game(arguments.game)
    tried = positions(game)

    def agent(options: str):
        return one_agent(agent_argument(f"minimax,{options}"), game).prepared(game)

    built_in = agent(f"nodes={NODES}")
    for heuristic in arguments.heuristics:
        theirs = agent(f"nodes={NODES},heuristic={heuristic}")
        if (way := theirs.user_code.use.way) != "tables":
            theirs = agent(f"time={SECONDS_INTERPRETED},heuristic={heuristic}")
        slow = agent(f"time={SECONDS_INTERPRETED},heuristic={heuristic},run_as=interpreted")
        speeds = [
            [nodes_a_second(a, tried) for a in (theirs, built_in, slow)] for _ in range(ROUNDS)
        ]
        speed = statistics.median(own for own, _, _ in speeds)
        share = statistics.median(own / default for own, default, _ in speeds)
        gain = statistics.median(own / interpreted for own, _, interpreted in speeds)
        ready = (
            f", ready in {seconds_to_be_ready(arguments.game, heuristic):.1f} s"
            if arguments.ready
            else ""
        )
        print(
            f"{heuristic}: {way}, {speed:,.0f} nodes/s: {share:.2g} of the default "
            f"heuristic's, {gain:,.0f} times interpreted{ready}"
        )


if __name__ == "__main__":
    main()
