"""The shipped games' boards as two bitboards, which show at a glance what has changed.

The first has the mover's pieces and the second the waiter's. A blocked cell is in both.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from arena.games import Game
from arena.games.shipped import connect4
from arena.games.shipped.isolation import ISOLATION, NOWHERE
from arena.games.shipped.mnk import MNK
from arena.games.shipped.nineboard import MOVES, NINEBOARD, NineBoard
from arena.games.shipped.othello import OTHELLO
from arena.games.shipped.subboard import CELLS, DIGITS
from arena.games.shipped.ultimate import ULTIMATE
from arena.native.jit import portable
from arena.native.wide import Wide

from ..calling.leaf import Board

_NO_MARKS = Wide(0, MOVES)
_MARKS = np.array([(side == DIGITS) @ (1 << np.arange(CELLS)) for side in (1, 2)], np.int16)
"""By player and `subboard` code."""


class Bitboards(NamedTuple):
    of: Callable[[Any], tuple[int, int]]  # a state
    tokens: Callable[[Any], tuple[int, int]]  # the bits of the mover's and of the waiter's
    cell_of_bit: Board


@portable
def _as_they_are(state: Any) -> tuple[int, int]:
    return state.mover, state.waiter


@portable
def _no_tokens(state: Any) -> tuple[int, int]:
    return NOWHERE, NOWHERE


@portable
def _without(state: Any, square: int) -> int:
    taken: int = state.taken
    return taken if square == NOWHERE else taken & ~state.bit(square)


@portable
def _of_isolation(state: Any) -> tuple[int, int]:
    return _without(state, state.waiter), _without(state, state.mover)


@portable
def _of_nineboard(state: NineBoard) -> tuple[int, int]:
    mover = waiter = _NO_MARKS & 0
    for board in range(CELLS - 1, -1, -1):
        code = state.code(board)
        mover = (mover << CELLS) | int(_MARKS[state.turn, code])
        waiter = (waiter << CELLS) | int(_MARKS[1 - state.turn, code])
    return mover, waiter


_BY_FAMILY: dict[str, Callable[[Any], tuple[int, int]]] = {
    connect4.CONNECT4.family: _as_they_are,
    MNK.name: _as_they_are,
    OTHELLO.name: _as_they_are,
    ULTIMATE.name: _as_they_are,
    ISOLATION.name: _of_isolation,
    NINEBOARD.family: _of_nineboard,
}


def bitboards_of(game: Game) -> Bitboards | None:
    if game.family not in _BY_FAMILY:
        return None
    bits = [_bit_at(game, *square) for square in game.squares()]
    cell_of_bit = np.zeros(max(bits) + 1, np.int64)
    cell_of_bit[bits] = np.arange(math.prod(game.shape))
    tokens = _as_they_are if game.pieces == "tokens" else _no_tokens
    return Bitboards(_BY_FAMILY[game.family], tokens, cell_of_bit)


def _bit_at(game: Game, row: int, column: int) -> Any:
    """Where a move names its cell, its number is the cell's bit."""
    if game is connect4.CONNECT4:
        return connect4.bit_at(row, column).bit_length() - 1
    if game.family == connect4.CONNECT4.family:
        return game.shape[1] * (game.shape[0] - 1 - row) + column
    return game.move_at and game.move_at(row, column)
