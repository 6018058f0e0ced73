"""Stockfish against itself at depth 1: arena, fastchess and a python-chess loop, side by side.

    python benchmarks/engines.py FASTCHESS [--pairs N] [--jobs N]

All three play the same games, and write them as PGN. Each is timed as a whole command, by the CPU
time of the whole machine, since the engines' own time is most of it: keep the machine quiet.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import chess
import psutil
from comparing import STOCKFISH, Round, compare

ROUNDS = 3
OPENING_PLIES = 4
PYTHON_CHESS_LOOP = """
import sys, chess.engine, chess.pgn
engines = [chess.engine.SimpleEngine.popen_uci(sys.argv[1]) for _ in range(2)]
with engines[0], engines[1], open("loop.pgn", "w") as pgn:
    for number, fen in enumerate(fen for fen in open("book.epd") for _ in range(2)):
        board = chess.Board(fen)
        while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
            engine = engines[(board.turn + number) % 2]
            board.push(engine.play(board, chess.engine.Limit(depth=1), game=number).move)
        print(chess.pgn.Game.from_board(board), file=pgn, end="\\n\\n")
"""


def book(size: int) -> str:
    chance, fens = random.Random(0), dict[str, None]()
    while len(fens) < size:
        board = chess.Board()
        for _ in range(OPENING_PLIES):
            board.push(chance.choice(list(board.legal_moves)))
        if not board.is_game_over():
            fens[board.fen()] = None
    return "\n".join(fens) + "\n"


def busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def games_a_cpu_second(command: list[str], pairs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "book.epd").write_text(book(pairs))
        before = busy_seconds()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return 2 * pairs / (busy_seconds() - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fastchess", type=Path)
    parser.add_argument("--pairs", type=int, default=2000)
    parser.add_argument("--jobs", default="2")
    given = parser.parse_args()
    pairs, stockfish = given.pairs, STOCKFISH or sys.exit("install Stockfish")
    # Equal agents would share one game a pair, so one of them states an option's default.
    agent = f"uci,command={stockfish},depth=1"
    ours = [sys.executable, "-m", "arena", "match", "chess", agent, f"{agent},options.Hash=16"]
    ours += ["--seeds", str(pairs), "--set", "openings=book.epd", "--jobs", given.jobs]
    fastchess = [str(given.fastchess.absolute()), "-engine", "name=a", "-engine", "name=b"]
    fastchess += ["-each", f"cmd={stockfish}", "depth=1", "-rounds", str(pairs), "-repeat"]
    fastchess += ["-openings", "file=book.epd", "format=epd", "-pgnout", "file=games.pgn"]
    peers = {
        "fastchess": [*fastchess, "-concurrency", given.jobs],
        "python-chess": [sys.executable, "-c", PYTHON_CHESS_LOOP, stockfish],
    }
    rounds: dict[str, list[Round]] = {peer: [] for peer in peers}
    for _ in range(ROUNDS):
        own = games_a_cpu_second(ours, pairs)
        for peer, command in peers.items():
            rounds[peer].append(Round(own, games_a_cpu_second(command, pairs)))
    print("| Games | Peer | Arena | Peer's | Ratio | Its range |\n|--:|---|--:|--:|--:|---|")
    for peer, each in rounds.items():
        own, theirs, ratio, spread = compare(each)
        print(f"| {2 * pairs:,} | {peer} | {own:.1f} | {theirs:.1f} | {ratio:.2f} | {spread} |")


if __name__ == "__main__":
    main()
