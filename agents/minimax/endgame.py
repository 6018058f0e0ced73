"""Endgames that are solved in place of the search: Isolation's and Othello's."""

from abc import ABC, abstractmethod
from typing import Any

from arena.agent.compiled import UNLIMITED
from arena.games import Game, Position
from arena.games.shipped.isolation import ISOLATION, Isolation
from arena.games.shipped.othello import OTHELLO
from arena.games.state import result_of_move
from arena.native.jit import kernel
from arena.native.wide import popcount

from ..solver.prover import Prover, is_within_reach
from .scores import DRAW, SOME_WIN, win_at
from .workspace import Workspace

_NODES_FOR_EVERY_SCORE = 20_000_000
_SCORES = {"win": SOME_WIN, "draw": DRAW, "loss": -SOME_WIN}


class Endgame(ABC):
    """It counts its nodes in the search's workspace."""

    time_share = 1.0  # of a move's time, where the search may be needed after it

    @abstractmethod
    def __init__(self, game: Game, work: Workspace) -> None: ...

    @abstractmethod
    def has_begun(self, position: Position) -> bool: ...

    @abstractmethod
    def solve(self, position: Position, prove: bool) -> tuple[int, float | None] | None:
        """Give a move and, if asked to `prove`, its exact score. None leaves it to the search."""

    @abstractmethod
    def every_score(self, position: Position) -> dict[int, float]:
        """Give each move's exact score, or nothing if that takes too long."""

    def free_table(self) -> None:  # noqa: B027
        """Forget what it has found."""

    def stop(self) -> None:  # noqa: B027
        """End a search that does not watch the workspace's limit. Another thread calls this."""


@kernel
def _longest(state: Isolation, square: int, work: Workspace, to_beat: int) -> tuple[int, int]:
    """Give the first move and the length of the longest route found, if that beats `to_beat`."""
    room, moves = popcount(state.region(square)), state.reach(square, state.taken)
    best_move, best = -1, 0
    while moves and room > max(best, to_beat):
        move = state.most_cramped(moves, state.taken)
        moves ^= state.bit(move)
        length = 1
        if work.nodes < work.node_limit:
            work.nodes += 1
            length += _longest(state.play(move), move, work, max(best, to_beat) - 1)[1]
        if length > best:
            best_move, best = move, length
    return best_move, best


@kernel
def _walled_apart(state: Isolation) -> bool:
    return bool(state.are_walled_apart())


class LongestPath(Endgame):
    """Once Isolation's pieces are walled apart, each simply lasts as long as it can."""

    def __init__(self, game: Game, work: Workspace) -> None:
        self._work = work
        self._longest: Any = game.kernel(_longest, 0, work, 0)
        self._walled_apart: Any = game.kernel(_walled_apart)

    def has_begun(self, position: Position) -> bool:
        return bool(self._walled_apart(position.state))

    def solve(self, position: Position, prove: bool) -> tuple[int, float | None]:
        state: Any = position.state
        move, length = self._longest(state, state.mover, self._work, 0)
        score = self._score(state, length) if prove else None
        return move, score if self._work["nodes"] < self._work["node_limit"] else None

    def every_score(self, position: Position) -> dict[int, float]:
        state, work = position.state, self._work
        work["node_limit"] = work["nodes"] + _NODES_FOR_EVERY_SCORE
        lengths = {m: 1 + self._longest(state.play(m), m, work, 0)[1] for m in position.legal}
        scores = {move: self._score(state, length) for move, length in lengths.items()}
        return scores if work["nodes"] < work["node_limit"] else {}

    def _score(self, state: Any, own_length: int) -> float:
        """Score a position whose mover has a route this long. It is exact within the budget."""
        other_length = self._longest(state, state.waiter, self._work, 0)[1]
        if own_length > other_length:
            return win_at(2 * other_length + 1)
        return -win_at(2 * own_length)


class LastSquares(Endgame):
    """Proves the result, whatever nodes that takes. A loss is left to the search, to fight on."""

    time_share = 0.8

    def __init__(self, game: Game, work: Workspace) -> None:
        self._prover, self._work = Prover(game), work

    def free_table(self) -> None:
        self._prover.free_table()

    def stop(self) -> None:
        self._prover.stop()

    def has_begun(self, position: Position) -> bool:
        return is_within_reach(position)

    def solve(self, position: Position, prove: bool) -> tuple[int, float] | None:
        self._prover.allow(UNLIMITED if self._work["node_limit"] else 0)
        move, result, _, self._work["nodes"] = self._prover.result(position)
        return (move, _SCORES[result]) if result and result != "loss" else None

    def every_score(self, position: Position) -> dict[int, float]:
        self._prover.allow(UNLIMITED)
        scores = {}
        for move in position.legal:
            if (after := position.after(move)).is_over:
                scores[move] = result_of_move(position.state, after.state) * win_at(1)
            elif result := self._prover.result(after).result:
                scores[move] = 0 - _SCORES[result]
            else:
                return {}
        return scores


# By the family of games that each is for.
ENDGAMES: dict[str, type[Endgame]] = {ISOLATION.name: LongestPath, OTHELLO.name: LastSquares}
