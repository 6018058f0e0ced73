"""Race Zebra at proving who wins Othello, from 20 empty squares.

    python benchmarks/endgames.py SCRZEBRA [--positions N] [--empty N]

SCRZEBRA is the program that `make` builds in https://github.com/hoshir/zebra. The positions come
from games between two depth-4 searches, after six random moves.
"""

import argparse
import itertools
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from comparing import Round, compare

import arena
from arena.config.roster import one_agent
from arena.games import find_game

GAME = find_game("othello")
RANDOM_PLIES = 6
ROUNDS = 3


def positions(empty: int) -> Iterator[arena.Position]:
    player = one_agent({"type": "minimax", "heuristic": "combined"}, GAME).prepared(GAME)
    for seed in itertools.count():
        *_, position = itertools.islice(
            arena.position("othello").random_game(seed), RANDOM_PLIES + 1
        )
        while position.legal and (position.board == 0).sum() > empty:
            position = position.after(player.choose(position, None).move)
        if len(position.legal) > 1:
            yield position


def time_ours(chosen: list[arena.Position]) -> tuple[float, list[str]]:
    solver = one_agent({"type": "solver", "nodes": 10**12}, GAME).prepared(GAME)
    started, results = time.perf_counter(), []
    for position in chosen:
        solver.start(seed=0, seat=position.to_move)
        results.append(solver.proven_outcome(position))
    return time.perf_counter() - started, results


def time_zebra(program: Path, chosen: list[arena.Position]) -> tuple[float, list[str]]:
    lines = [
        "".join("-XO"[cell] for cell in p.cells()) + f" {'XO'[p.to_move - 1]}\n" for p in chosen
    ]
    with tempfile.TemporaryDirectory() as folder:
        script, answers = Path(folder, "script"), Path(folder, "answers")
        script.write_text("".join(lines))
        command = [program, "-e", "0", "-n", "1", "-wld", "1", "-script", script, answers]
        started = time.perf_counter()
        subprocess.run(command, cwd=program.parent, capture_output=True, check=True)
        seconds, winners = time.perf_counter() - started, answers.read_text().splitlines()
    return seconds, [
        {"Draw": "draw", ("Black", "White")[position.to_move - 1]: "win"}.get(
            line.split()[0], "loss"
        )
        for position, line in zip(chosen, winners, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scrzebra", type=lambda text: Path(text).resolve())
    parser.add_argument("--positions", type=int, default=100)
    parser.add_argument("--empty", type=int, default=20)
    given = parser.parse_args()
    chosen, rounds = list(itertools.islice(positions(given.empty), given.positions)), []
    for _ in range(ROUNDS):
        start_up, _ = time_zebra(given.scrzebra, [])
        (ours, results), (theirs, expected) = time_ours(chosen), time_zebra(given.scrzebra, chosen)
        if results != expected:
            raise SystemExit("the two disagree")
        rounds.append(Round(ours / len(chosen), (theirs - start_up) / len(chosen)))
    ours, theirs, share, spread = compare(rounds)
    print(f"arena {1000 * ours:.1f} ms, Zebra {1000 * theirs:.1f} ms: {share:.2f} ({spread})")


if __name__ == "__main__":
    main()
