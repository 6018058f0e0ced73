"""The same work here and in other programs, side by side on one core.

    pip install open_spiel easyAI kaggle-environments bitbully chess
    python benchmarks/peers.py [--chess] [--outside GAME PROGRAM]... [--solved POSITIONS.csv]

Each ratio is the median over rounds that time both sides one after the other. Compilation and
start-up are left out on both. `--solved` adds the race of benchmarks/solver.py.
`--chess` runs only the races in chess, which need Stockfish too.

`--outside` races a program that plays random games from the start, as those of
rbgGameSpecificReasoners do: it is given a time in milliseconds, and prints "N plays/sec".
"""

import argparse
import functools
import itertools
import logging
import math
import re
import runpy
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import solver
from comparing import STOCKFISH, Round, compare, on_cores

import arena
from arena.commands.bench.speed import games_per_second, timed_move
from arena.common.processes import available_cores
from arena.games.perft import perft

ROUNDS = 5
EXAMPLES = Path(__file__).parents[1] / "examples" / "games"
START = arena.position("connect4")
EVALUATION = EXAMPLES.parent / "chess" / "evaluation.py"
FUNCTIONS = ("evaluate", "with_mobility")
PERFTS = {  # from chessprogramming.org/Perft_Results
    "the start": ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 6),
    "Kiwipete": ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 5),
    "an endgame": ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 7),
}


class Race(NamedTuple):
    work: str
    peer: str
    unit: str
    ours: Callable[[], float]  # each gives units a second
    theirs: Callable[[], float]


def rate(units: int, work: Callable[[], object]) -> Callable[[], float]:
    def measure() -> float:
        started = time.perf_counter()
        work()
        return units / (time.perf_counter() - started)

    return measure


def our_rate(units: int, **options: Any) -> Callable[[], float]:
    return lambda: units / timed_move(options, START, tries=5).seconds


def our_playouts(game: str, count: int) -> Callable[[], float]:
    options, start = {"type": "montecarlo", "playouts": count}, arena.position(game)
    return lambda: count / timed_move(options, start, tries=3).seconds


def our_games(
    seeds: int, *agents: Any, jobs: int = 1, game: str = "connect4"
) -> Callable[[], float]:
    config = {"game": game, "seeds": seeds, "openings": 0, "agents": list(agents)}

    def measure() -> float:
        with on_cores(jobs):
            return games_per_second(config, jobs)

    return measure


def blind_search(depth: int) -> Callable[[], float]:
    """Alpha-beta from the start, left to right and without a heuristic, as the peers are set up."""
    return our_rate(1, type="minimax", depth=depth, heuristic="none")


def open_spiel() -> Iterator[Race]:
    import pyspiel
    from open_spiel.python.algorithms.minimax import alpha_beta_search

    game = pyspiel.load_game("connect_four")
    start = game.new_initial_state()

    def mcts(simulations: int, rollouts: int = 1) -> Any:
        evaluator = pyspiel.RandomRolloutEvaluator(rollouts, 0)
        return pyspiel.MCTSBot(game, evaluator, 2.0, simulations, 1000, False, 0, False)

    def matches(count: int, *bots: Any) -> Callable[[], float]:
        return rate(
            count, lambda: [pyspiel.evaluate_bots(start.clone(), bots, n) for n in range(count)]
        )

    ours = our_rate(80_000, type="montecarlo", playouts=80_000)
    theirs = rate(80_000, lambda: mcts(8, 10_000).step(start))
    yield Race("80,000 random playouts", "OpenSpiel C++", "playouts", ours, theirs)

    # Its constant of 2 is for results from -1 to 1; ours is for results from 0 to 1.
    ours = our_rate(10_000, type="mcts", simulations=10_000, exploration=1)
    theirs = rate(10_000, lambda: mcts(10_000).step(start))
    yield Race("MCTS, 10,000 simulations", "OpenSpiel C++", "simulations", ours, theirs)

    ours = blind_search(12)
    theirs = rate(1, lambda: alpha_beta_search(game, start, lambda _: 0, 12))
    yield Race("Alpha-beta, depth 12", "OpenSpiel Python", "searches", ours, theirs)

    first, second = (pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1))
    ours = our_games(200, {"type": "mcts", "exploration": 1}, "RandomAI")
    yield Race(
        "Matches, MCTS v random", "OpenSpiel C++", "games", ours, matches(20, mcts(1000), second)
    )
    ours, theirs = our_games(50_000, "RandomAI", "RandomAI"), matches(50_000, first, second)
    yield Race("Matches, random v random", "OpenSpiel C++", "games", ours, theirs)


def playout_race(work: str, ours: str, theirs: str, count: int, ours_more: int = 1) -> Race:
    """Race random playouts from the start. We may play more of them, to take as long."""
    import pyspiel

    game = pyspiel.load_game(theirs)
    evaluator = pyspiel.RandomRolloutEvaluator(count // 4, 0)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, 4, 1000, False, 0, False)
    peer = rate(count, lambda: bot.step(game.new_initial_state()))
    return Race(work, "OpenSpiel C++", "playouts", our_playouts(ours, count * ours_more), peer)


def other_games() -> Iterator[Race]:
    """Random playouts: in shipped games, in plain files, and through the adapter."""
    yield playout_race("`othello`", "othello", "othello", 2000)
    yield playout_race("`gomoku`", "gomoku", "gomoku", 2000)
    yield playout_race("`kalah`", "kalah", "mancala", 20_000)
    yield playout_race("`ultimate`", "ultimate", "ultimate_tic_tac_toe", 20_000)
    yield playout_race("Othello as a file", str(EXAMPLES / "othello.py"), "othello", 2000)
    small = "breakthrough(rows=6,columns=6)"
    yield playout_race("Breakthrough as a file", str(EXAMPLES / "breakthrough.py"), small, 10_000)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "othello.py")
        file.write_text((EXAMPLES / "othello.py").read_text() + "COMPILE = False\n")
        yield playout_race("Othello as a file, interpreted", str(file), "othello", 40)
    yield playout_race("`openspiel:othello`", "openspiel:othello", "othello", 400)


def chess_perft() -> Iterator[Race]:
    if not STOCKFISH:
        raise ImportError("no stockfish")
    pipe = subprocess.PIPE
    with subprocess.Popen([STOCKFISH], stdin=pipe, stdout=pipe, text=True, bufsize=1) as engine:

        def count(fen: str, depth: int) -> int:
            engine.stdin.write(f"position fen {fen}\ngo perft {depth}\n")
            return next(int(line.split()[-1]) for line in engine.stdout if "searched" in line)

        for name, (fen, depth) in PERFTS.items():
            ours = functools.partial(perft, arena.position("chess", fen), depth)
            if (leaves := ours()) != count(fen, depth):
                raise SystemExit(f"the counts differ in {name}")
            theirs = rate(leaves, functools.partial(count, fen, depth))
            yield Race(f"Perft {depth}, {name}", "Stockfish", "leaves", rate(leaves, ours), theirs)


def chess_at_random() -> Iterator[Race]:
    import pyspiel

    yield playout_race("`chess`", "chess", "chess", 400, ours_more=40)
    start = pyspiel.load_game("chess").new_initial_state()
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1)]
    theirs = rate(400, lambda: [pyspiel.evaluate_bots(start.clone(), bots, n) for n in range(400)])
    ours = our_games(4000, "RandomAI", "RandomAI", game="chess")
    yield Race("Matches of chess, random v random", "OpenSpiel C++", "games", ours, theirs)


def chess_function(name: str) -> Iterator[Race]:
    """One function, depth and set of positions, in arena's search and in a plain one."""
    import chess

    evaluate = runpy.run_path(str(EVALUATION))[name]

    def negamax(board: chess.Board, depth: int, alpha: float, beta: float) -> float:
        if depth == 0 or board.is_game_over():
            return evaluate(board) if board.turn == chess.WHITE else -evaluate(board)
        for move in board.legal_moves:
            board.push(move)
            alpha = max(alpha, -negamax(board, depth - 1, -beta, -alpha))
            board.pop()
            if alpha >= beta:
                break
        return alpha

    player = {"type": "minimax", "depth": 2, "quiescence": True, "move_order": "captures_first"}
    config = {"game": "chess", "seeds": 96, "agents": [player, player]}
    with tempfile.TemporaryDirectory() as folder:
        games = arena.run(config, out=folder, report=False).games["moves"][::2]
    # Each search has its own order of moves, whose luck takes many positions to even out.
    plies = itertools.cycle((12, 13, 32, 33, 50, 51))
    positions = [arena.position("chess", moves.split()[: next(plies)]) for moves in games]
    positions = [each for each in positions if not each.is_over]
    boards, depth = [each.chess_board for each in positions], 3

    def ours(run_as: str) -> float:
        options = {"type": "minimax", "depth": depth, "heuristic": f"{EVALUATION}:{name}"}
        options["run_as"], tries = run_as, 3 if run_as == "auto" else 1
        moves = (timed_move(options, each, tries=tries) for each in positions)
        return len(positions) / sum(move.seconds for move in moves)

    theirs = rate(len(boards), lambda: [negamax(b, depth, -math.inf, math.inf) for b in boards])
    for way, run_as in (("traced", "auto"), ("untraced", "interpreted")):
        work = f"Alpha-beta, depth {depth}, `{name}(board)` {way}"
        yield Race(work, "python-chess", "searches", functools.partial(ours, run_as), theirs)


def larger_board() -> Iterator[Race]:
    larger, standard = "connect4:rows=7,columns=8", "connect4"
    ours, theirs = our_playouts(larger, 200_000), our_playouts(standard, 200_000)
    yield Race("Connect Four on 8 by 7", "the standard board", "playouts", ours, theirs)


def outside(programs: list[list[str]]) -> Iterator[Race]:
    def measure(program: Path) -> float:
        output = subprocess.check_output([program.resolve(), "500"], text=True)
        if not (found := re.search(r"([\d.]+) plays/sec", output)):
            raise SystemExit(f'{program} printed no "N plays/sec", but:\n{output}')
        return float(found[1])

    for game, program in programs:
        theirs = functools.partial(measure, Path(program))
        yield Race(f"`{game}`", Path(program).name, "playouts", our_playouts(game, 80_000), theirs)


def easy_ai() -> Iterator[Race]:
    from easyAI import AI_Player, Negamax
    from easyAI.games.ConnectFour import ConnectFour

    search = Negamax(7)
    ours = blind_search(7)
    theirs = rate(1, lambda: search(ConnectFour([AI_Player(search), AI_Player(search)])))
    yield Race("Alpha-beta, depth 7", "easyAI", "searches", ours, theirs)


def kaggle() -> Iterator[Race]:
    from kaggle_environments import make

    environment = make("connectx")

    def matches(count: int, *agents: str) -> Callable[[], float]:
        return rate(count, lambda: [environment.run(list(agents)) for _ in range(count)])

    peer = "kaggle-environments"
    ours = our_games(50_000, "RandomAI", "RandomAI")
    yield Race("Matches, random v random", peer, "games", ours, matches(20, "random", "random"))
    ours = our_games(500, {"type": "minimax", "depth": 4, "pruning": False}, "RandomAI")
    yield Race("Matches, depth 4 v random", peer, "games", ours, matches(3, "negamax", "random"))


def scaling() -> Iterator[Race]:
    if available_cores() >= 2:
        agents = ("OurAgent", "MonteCarloAI")
        two, one = our_games(1000, *agents, jobs=2), our_games(500, *agents)
        yield Race("Matches, OurAgent v MonteCarloAI, two cores", "one core", "games", two, one)


def figure(value: float) -> str:
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--solved", type=Path, metavar="POSITIONS.csv")
    parser.add_argument(
        "--outside", nargs=2, action="append", default=[], metavar=("GAME", "PROGRAM")
    )
    parser.add_argument("--chess", action="store_true")
    arguments = parser.parse_args()
    logging.disable(logging.INFO)  # kaggle-environments announces each game that it loads
    print("| Work | Peer | Arena | Peer's | Ratio |\n|---|---|--:|--:|--:|")
    in_chess = (chess_perft(), chess_at_random(), *map(chess_function, FUNCTIONS))
    others = (
        open_spiel(),
        other_games(),
        larger_board(),
        outside(arguments.outside),
        easy_ai(),
        kaggle(),
        scaling(),
    )
    for races in in_chess if arguments.chess else in_chess + others:
        try:
            for race in races:
                rounds = [Round(race.ours(), race.theirs()) for _ in range(ROUNDS)]
                ours, theirs, ratio, _ = compare(rounds)
                figures = f"{figure(ours)} {race.unit}/s | {figure(theirs)} | {figure(ratio)}"
                print(f"| {race.work} | {race.peer} | {figures} |", flush=True)
        except ImportError as error:
            print(f"| skipped: {error} | | | | |")
    if arguments.solved:
        ours, peer, ratio = solver.side_by_side(arguments.solved)
        figures = f"{ours.milliseconds:.2f} ms | {peer.milliseconds:.2f} ms | {ratio:.2f}"
        print(f"| Solving {solver.RACED_SET}, no book | BitBully | {figures} |")


if __name__ == "__main__":
    main()
