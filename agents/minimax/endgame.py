"""Isolation's endgame: once the pieces are walled apart, each simply lasts as long as it can."""

from typing import Any

from arena.games import Game, Position
from arena.games.shipped.isolation import ISOLATION, Isolation
from arena.native.jit import kernel
from arena.native.wide import popcount

from .scores import win_at
from .workspace import Workspace

_NODES_FOR_EVERY_SCORE = 20_000_000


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


class LongestPath:
    """Plays in place of the search. It counts its nodes in `work`, and keeps to the limit there."""

    def __init__(self, game: Game, work: Workspace) -> None:
        self._work = work
        self._longest: Any = game.kernel(_longest, 0, work, 0)
        self._walled_apart: Any = game.kernel(_walled_apart)

    def has_begun(self, position: Position) -> bool:
        return bool(self._walled_apart(position.state))

    def solve(self, position: Position, prove: bool) -> tuple[int, float | None]:
        """Give the best move found and, if asked to `prove`, its score."""
        state: Any = position.state
        move, length = self._longest(state, state.mover, self._work, 0)
        return move, self._score(state, length) if prove else None

    def every_score(self, position: Position) -> dict[int, float]:
        """Give each move's exact score, or nothing if that takes too long."""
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


# By the family of games that each is for.
ENDGAMES = {ISOLATION.name: LongestPath}
