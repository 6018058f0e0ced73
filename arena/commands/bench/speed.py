"""The speed of the core on this machine, on fixed work."""

import statistics
from collections.abc import Iterator
from typing import Any

from arena.common.processes import available_cores
from arena.common.text import plural
from arena.config.openings import random_openings
from arena.games import Position, find_game
from arena.games.position import position

from .timing import games_per_second, middle_games, timed_game, timed_move

EVERY_SPEED_UP = {"move_order": "centre_first", "table": "deeper", "killers": True, "history": True}
_TRIES = 9
_NINEBOARD_GAMES = 6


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
