"""Positions of one game of chess that only needs refereeing, with the rules run compiled.

Between two quick engines, the rules in Python would take a tenth of all the time. Here the state
of each ply is a row of words, and Python's state is made from the rows only if it is asked for:

    | the board's fields | clock | ply | repeats | marks | waiters_marks | the frame's address |
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from arena.native.jit import kernel, specialised
from arena.native.memory import (
    WORD_BYTES,
    address_of,
    load_state,
    store_state,
    untouched_zeros,
    words_at,
)

from .position import Position
from .shipped.chess import CHESS
from .shipped.chess.board import Board
from .shipped.chess.past import MOST_PLIES, MOST_QUIET_PLIES, new_frames
from .shipped.chess.rules import Chess
from .state import Line, extended

_BOARD_WORDS = len(Board._fields)
_ROW_WORDS = _BOARD_WORDS + len(Chess._fields) - 1
_ROW_BYTES = WORD_BYTES * _ROW_WORDS
_ILLEGAL, _GOES_ON, _OVER = range(3)


@kernel
def _step(row: int, move: int) -> int:
    """Write the state after a move into the next row, unless the move is illegal."""
    at = words_at(row)
    board = load_state(Board(0, 0, 0, 0, 0, 0, 0, 0, 0, 0), at, 0, 1)
    state = Chess(board, *load_state((0, 0, 0, 0, 0, 0), at, _BOARD_WORDS, 1))
    if state.is_drawn() or not board.allows(move):
        return _ILLEGAL
    child = state.play(move)
    store_state(child.board, at, _ROW_WORDS, 1)
    store_state(child[1:], at, _ROW_WORDS + _BOARD_WORDS, 1)
    return _OVER if child.is_out_of_moves() else _GOES_ON


@functools.cache
def _compiled_step() -> Callable[[int, int], int]:
    return specialised(_step, 0, 0)


class _Rows:
    def __init__(self, start: Chess) -> None:
        self.words = untouched_zeros((MOST_PLIES + 2, _ROW_WORDS), np.int64)
        self._frames = new_frames()
        self.words[0] = *start.board, *start[1:-1], address_of(self._frames[MOST_QUIET_PLIES])
        self.address, self.step = address_of(self.words), _compiled_step()
        self.first_side = start.board.side

    def state(self, ply: int) -> Chess:
        *board, clock, own_ply, repeats, marks, waiters_marks, _ = self.words[ply].tolist()
        earlier = self.words[max(0, ply - min(clock, MOST_QUIET_PLIES)) : ply, :_BOARD_WORDS]
        past = tuple(Board(*words) for words in earlier.tolist())
        return Chess(Board(*board), clock, own_ply, repeats, marks, waiters_marks, past)


class CompiledPosition(Position):
    """It is valid until another move is tried in an earlier position, so it suits no search."""

    __slots__ = ("_is_over", "_outcome", "_rows", "_tried")

    def __init__(self, rows: _Rows, history: Line, origin: str, is_over: bool) -> None:
        self._game, self._history, self._origin, self._legal = CHESS, history, origin, None
        self._rows, self._is_over, self._tried, self._outcome = rows, is_over, -1, _ILLEGAL

    @classmethod
    def of(cls, position: Position) -> Position:
        start: Any = Position.set_up(CHESS, position.origin)
        compiled = cls(_Rows(start.state), (), start.origin, start.is_over)
        return functools.reduce(cls.after, position.history, compiled)

    @property
    def _state(self) -> Chess:  # type: ignore[override]
        return self._rows.state(len(self._history))

    @property
    def to_move(self) -> int:
        return 1 + (self._rows.first_side + len(self._history)) % 2

    @property
    def is_over(self) -> bool:
        return self._is_over

    def allows(self, index: int) -> bool:
        rows, self._tried = self._rows, index
        self._outcome = rows.step(rows.address + _ROW_BYTES * len(self._history), index)
        return self._outcome != _ILLEGAL

    def after(self, index: int) -> "CompiledPosition":
        if index != self._tried:
            self.allows(index)
        history = extended(self._history, index)
        return CompiledPosition(self._rows, history, self._origin, self._outcome == _OVER)
