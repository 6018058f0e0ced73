"""The result of every move in a position, proven by the `solver` agent type."""

import functools
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, cast

from ..agent import Agent, Setting, agent_type
from ..games import Position, State, find_game

# Results for the side that moves, in order of merit.
LOSS, DRAW, WIN = -1, 0, 1
RESULT_NAMES = {WIN: "win", DRAW: "draw", LOSS: "loss"}
_AFTER_THE_OPPONENTS = {"win": LOSS, "draw": DRAW, "loss": WIN}

MoveResults = dict[int, int]
"""The result that each legal move keeps under perfect play."""


class _Prover(Protocol):
    def outcome(self, position: Position) -> Literal["win", "draw", "loss"] | None: ...


class Court(NamedTuple):
    """All that a worker needs to set up a judge."""

    game: str
    nodes: int | None  # the solver's budget for one proof; None is its default


@functools.lru_cache(maxsize=1)
def solver_of(court: Court) -> Agent[Any]:
    game, kind = find_game(court.game), agent_type("solver")
    solver = kind(game, kind.options_model.read({"nodes": court.nodes}, Setting(game, Path())))
    solver.prepare()
    return solver


class Judge:
    """A new judge remembers nothing, so what it can prove does not depend on the worker."""

    def __init__(self, court: Court) -> None:
        solver = solver_of(court)
        solver.start(seed=0, seat=1)
        self._prover = cast(_Prover, solver)
        self._known: dict[State, int | None] = {}

    def results(self, position: Position) -> MoveResults | None:
        """None unless every move is proven.

        Less would often do, but blunders are the easier to prove, and would be overcounted.
        """
        results = {}
        for move in position.legal:
            result = self._reached(position.after(move))
            if result is None:
                return None
            results[move] = result
        return results

    def _reached(self, position: Position) -> int | None:
        """The result for the side that has just moved."""
        if position.is_over:
            return WIN if position.winner else DRAW
        if position.state not in self._known:
            outcome = self._prover.outcome(position)
            self._known[position.state] = _AFTER_THE_OPPONENTS[outcome] if outcome else None
        return self._known[position.state]


def best_moves(results: MoveResults) -> list[int]:
    best = max(results.values())
    return [move for move, result in results.items() if result == best]


def allows_mistake(results: MoveResults) -> bool:
    return len(set(results.values())) > 1
