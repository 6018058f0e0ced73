"""The same work here and in other programs, side by side on one core.

    pip install open_spiel easyAI kaggle-environments bitbully
    python benchmarks/peers.py [--outside GAME PROGRAM]... [--solved POSITIONS.csv]

Each ratio is the median over rounds that time both sides one after the other. Compilation and
start-up are left out on both. `--solved` adds the race of benchmarks/solver.py.

`--outside` races a program that plays random games from the start, as those of
rbgGameSpecificReasoners do: it is given a time in milliseconds, and prints "N plays/sec".
"""

import argparse
import functools
import logging
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import solver
from comparing import Round, compare, on_cores

import arena
from arena.commands.bench.speed import games_per_second, timed_move
from arena.common.processes import available_cores

ROUNDS = 5
EXAMPLES = Path(__file__).parents[1] / "examples" / "games"
START = arena.position("connect4")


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


def our_games(seeds: int, *agents: Any, jobs: int = 1) -> Callable[[], float]:
    config = {"game": "connect4", "seeds": seeds, "openings": 0, "agents": list(agents)}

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


def other_games() -> Iterator[Race]:
    """Random playouts from the start: in shipped games, in plain files, and through the adapter."""
    import pyspiel

    def race(work: str, ours: str, theirs: str, count: int) -> Race:
        game = pyspiel.load_game(theirs)
        evaluator = pyspiel.RandomRolloutEvaluator(count // 4, 0)
        bot = pyspiel.MCTSBot(game, evaluator, 2.0, 4, 1000, False, 0, False)
        peer = rate(count, lambda: bot.step(game.new_initial_state()))
        return Race(work, "OpenSpiel C++", "playouts", our_playouts(ours, count), peer)

    yield race("`othello`", "othello", "othello", 2000)
    yield race("`gomoku`", "gomoku", "gomoku", 2000)
    yield race("`kalah`", "kalah", "mancala", 20_000)
    yield race("`ultimate`", "ultimate", "ultimate_tic_tac_toe", 20_000)
    yield race("Othello as a file", str(EXAMPLES / "othello.py"), "othello", 2000)
    small = "breakthrough(rows=6,columns=6)"
    yield race("Breakthrough as a file", str(EXAMPLES / "breakthrough.py"), small, 10_000)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "othello.py")
        file.write_text((EXAMPLES / "othello.py").read_text() + "COMPILE = False\n")
        yield race("Othello as a file, interpreted", str(file), "othello", 40)
    yield race("`openspiel:othello`", "openspiel:othello", "othello", 400)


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
    arguments = parser.parse_args()
    logging.disable(logging.INFO)  # kaggle-environments announces each game that it loads
    print("| Work | Peer | Arena | Peer's | Ratio |\n|---|---|--:|--:|--:|")
    for races in (
        open_spiel(),
        other_games(),
        larger_board(),
        outside(arguments.outside),
        easy_ai(),
        kaggle(),
        scaling(),
    ):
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
