"""Timing agents without their compilation and start-up, and `arena bench`'s fixed work."""

import contextlib
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from arena.agent import Agent, Decision
from arena.common.processes import available_cores
from arena.common.text import plural
from arena.config.load import load_experiment
from arena.config.openings import random_openings
from arena.config.roster import one_agent
from arena.games import Game, Position, find_game
from arena.games.position import position
from arena.model.store import open_store
from arena.running.analysis import interruptibly
from arena.running.referee import random_game
from arena.running.session import RunOptions, Session
from arena.running.workers.batch import Batch, play_batch

EVERY_SPEED_UP = {"move_order": "centre_first", "table": "deeper", "killers": True, "history": True}
_TRIES = 9
_NINEBOARD_GAMES = 6
_MIDDLE_GAMES = 4
_FAR_BEYOND_USUAL = 4  # times the length of a random game: a limit beyond that says little


def measure_speed() -> Iterator[tuple[str, str]]:
    """Yield each workload with its figure, as soon as that is known."""
    yield from _connect4_search()
    yield from _nineboard_search()
    yield from _isolation_search()
    yield from _whole_games()


def _connect4_search() -> Iterator[tuple[str, str]]:
    start = position("connect4")
    boards, minimax = [start, *middle_games(start.game)], {"type": "minimax", "depth": 10}
    moves = [timed_move(minimax, board, tries=_TRIES) for board in boards]
    rate = sum(move.decision.nodes for move in moves) / sum(move.seconds for move in moves)
    yield "Connect Four alpha-beta, consecutive, depth 10", f"{rate / 1e6:.1f} million nodes/s"
    for kind, unit, count in (
        ("montecarlo", "playouts", 1_000_000),
        ("montecarlo", "playouts", 1000),
        ("mcts", "simulations", 10_000),
    ):
        options = {"type": kind, unit: count}
        seconds = timed_move(options, start, tries=_TRIES).seconds
        yield (
            f"Connect Four {kind}, {count:,} {unit}",
            f"{count / seconds / 1e6:.2f} million {unit}/s",
        )


def _nineboard_search() -> Iterator[tuple[str, str]]:
    game = find_game("nineboard")
    starts = [Position.parse(game, o) for o in random_openings(game, 1, range(_NINEBOARD_GAMES))]

    def per_move(options: dict[str, Any], plies: int) -> str:
        moves = [move for start in starts for move in timed_game(options, start, plies)]
        return f"{1000 * statistics.fmean(move.seconds for move in moves):.2f} ms a move"

    yield "Nine-board depth 7, whole games", per_move({"type": "OpenLines"}, game.max_plies)
    deep = {"type": "minimax", "depth": 12, **EVERY_SPEED_UP}
    yield "Nine-board depth 12, all speed-ups, first ten moves", per_move(deep, 10)


def _isolation_search() -> Iterator[tuple[str, str]]:
    for depth in (9, 11):
        options = {"type": "minimax", "depth": depth, **EVERY_SPEED_UP}
        move = timed_move(options, position("isolation"))
        yield f"Isolation depth {depth}, all speed-ups, first move", f"{move.seconds:.2f} s"


def _whole_games() -> Iterator[tuple[str, str]]:
    for agents, seeds in ((["OurAgent", "MonteCarloAI"], 500), (["RandomAI", "RandomAI"], 20_000)):
        for jobs in sorted({1, available_cores()}):
            config = {"game": "connect4", "seeds": seeds * min(jobs, 16), "agents": agents}
            label = f"Connect Four {' against '.join(agents)}, {plural(jobs, 'core')}"
            yield label, f"{games_per_second(config, jobs):,.0f} stored games/s"


class Timed(NamedTuple):
    decision: Decision
    seconds: float


def middle_games(game: Game) -> list[Position]:
    """Give a fixed set of positions, reached by random play for a fifth of the longest game."""
    longest = min(game.max_plies, _FAR_BEYOND_USUAL * len(random_game(game).history))
    openings = random_openings(game, max(1, longest // 5), range(_MIDDLE_GAMES))
    return [Position.parse(game, opening) for opening in dict.fromkeys(openings)]


def _agent(options: dict[str, Any], game: Game) -> contextlib.closing[Agent[Any]]:
    return contextlib.closing(one_agent(options, game).prepared(game))


def _timed(agent: Agent[Any], position: Position, limit: float | None) -> Timed:
    started = perf_counter()
    decision = agent.choose(position, limit)
    return Timed(decision, perf_counter() - started)


def timed_move(
    options: dict[str, Any], position: Position, *, tries: int = 1, limit: float | None = None
) -> Timed:
    """Time an agent's move at the start of a game, as the median of some tries."""

    def attempt() -> Timed:
        agent.start(0, position.to_move)
        return _timed(agent, position, limit)

    with _agent(options, position.game) as agent:
        moves = interruptibly(agent, lambda: [attempt() for _ in range(tries)])
    return sorted(moves, key=lambda move: move.seconds)[tries // 2]


def timed_game(options: dict[str, Any], position: Position, plies: int) -> list[Timed]:
    """Time the next moves of a game between two copies of an agent that moves quickly."""
    moves: list[Timed] = []
    with _agent(options, position.game) as first, _agent(options, position.game) as second:
        first.start(0, 1)
        second.start(0, 2)
        while len(moves) < plies and not position.is_over:
            moves.append(_timed(first if position.to_move == 1 else second, position, None))
            position = position.after(moves[-1].decision.move)
    return moves


def games_per_second(config: dict[str, Any], jobs: int) -> float:
    """Measure how fast games are played and stored, on workers that have already started."""
    with (
        tempfile.TemporaryDirectory() as folder,
        open_store(Path(folder), create=True) as store,
        Session(RunOptions(jobs=jobs), store) as session,
    ):
        experiment = session.check(load_experiment(config))
        warm_up = Batch.of(
            experiment, experiment.pairings[0], [(0, "", False)], is_one_of_many=True
        )
        # Each idle worker takes one of these, and is busy starting until all are taken.
        list(session.map(play_batch, [(warm_up,)] * jobs))
        started = perf_counter()
        session.play(experiment, show=lambda schedule: None)
        return session.schedule.pace.games / (perf_counter() - started)
