"""Isolation once the queens are walled apart: each side simply lasts as long as it can."""

from typing import Any

from arena.games import Position
from arena.games.isolation import ISOLATION, SIDE, SQUARES, queen_moves
from arena.native.bits import add, lowest_bit, popcount, shift_left, shift_right
from arena.native.jit import kernel, portable

from ..heuristics.isolation import NOT_FILE_A, NOT_FILE_H
from .endgame import ENDGAMES
from .scores import win_at
from .workspace import Workspace

_NODES_FOR_EVERY_SCORE = 20_000_000


@portable
def _region(square: int, taken: int) -> int:
    """The free squares that a queen could ever reach."""
    region, grown = 0, shift_left(1, square)
    while grown != region:
        region = grown
        wide = region | (shift_left(region, 1) & NOT_FILE_A) | (shift_right(region, 1) & NOT_FILE_H)
        grown |= (wide | shift_left(wide, SIDE) | shift_right(wide, SIDE)) & ~taken
    return region & ~taken


@portable
def _most_cramped(moves: int, taken: int) -> int:
    """The move with the fewest onward moves, but some: left for later, it would be cut off."""
    best, fewest = 0, SQUARES + 1
    while moves:
        move = lowest_bit(moves)
        onward = popcount(queen_moves(move, taken)) or SQUARES
        if onward < fewest:
            best, fewest = move, onward
        moves &= add(moves, -1)
    return best


@kernel
def _longest(square: int, taken: int, work: Workspace, to_beat: int) -> tuple[int, int]:
    """The first move and the length of the longest route found, if that is over `to_beat`."""
    room, moves = popcount(_region(square, taken)), queen_moves(square, taken)
    best_move, best = -1, 0
    while moves and room > max(best, to_beat):
        move = _most_cramped(moves, taken)
        moves &= ~shift_left(1, move)
        length = 1
        if work.nodes < work.node_limit:
            work.nodes += 1
            length += _longest(move, taken | shift_left(1, move), work, max(best, to_beat) - 1)[1]
        if length > best:
            best_move, best = move, length
    return best_move, best


@kernel
def _walled_apart(state: Any) -> bool:
    return _region(state.mover, state.taken) & _region(state.waiter, state.taken) == 0


def _score(state: Any, own_length: int, work: Workspace) -> float:
    """The result when the side to move has a route this long; exact unless the budget ran out."""
    other_length = _longest(state.waiter, state.taken, work, 0)[1]
    if own_length > other_length:
        return win_at(2 * other_length + 1)
    return -win_at(2 * own_length)


class LongestPath:
    def compile(self, start: Position, work: Workspace) -> None:
        self.has_begun(start)
        self.solve(start, work, prove=False)

    def has_begun(self, position: Position) -> bool:
        return _walled_apart(position.state)

    def solve(self, position: Position, work: Workspace, prove: bool) -> tuple[int, float | None]:
        state: Any = position.state
        move, length = _longest(state.mover, state.taken, work, 0)
        return move, _score(state, length, work) if prove else None

    def every_score(self, position: Position, work: Workspace) -> dict[int, float]:
        state: Any = position.state
        work["node_limit"] = work["nodes"] + _NODES_FOR_EVERY_SCORE
        lengths = {m: 1 + _longest(m, state.play(m).taken, work, 0)[1] for m in position.legal}
        scores = {move: _score(state, length, work) for move, length in lengths.items()}
        return scores if work["nodes"] < work["node_limit"] else {}


ENDGAMES[ISOLATION] = LongestPath()
