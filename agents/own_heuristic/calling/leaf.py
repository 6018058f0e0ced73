"""All that a heuristic may be told of a position."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from arena.games import Game, Position
from arena.native.moveset import NO_MOVE

Board = npt.NDArray[np.int64]

NOWHERE = -1


class Leaf(NamedTuple):
    """The players are numbered as the function sees them, which may be with the colours swapped."""

    board: Board
    to_move: int
    side: int  # the searching one
    last_move: int = NO_MOVE
    seat: int = 1  # the searching side's real number
    line: Sequence[int] = ()  # all the moves so far, where the function needs them
    tokens: Sequence[int] = ()  # each player's cell in Isolation, if that need not be looked for
    position: Any = None  # itself, or in chess the board that stands for it

    @classmethod
    def of(cls, position: Position, seat: int, side: int) -> "Leaf":
        cells = position.cells(seat if side == 1 else 3 - seat)
        board, line = np.array(cells, np.int64).reshape(position.game.shape), position.history
        to_move = side if position.to_move == seat else 3 - side
        return cls(board, to_move, side, line[-1] if line else NO_MOVE, seat, line, (), position)


class View(NamedTuple):
    """A leaf, with what is needed to work out more about it."""

    leaf: Leaf
    cells: list[int]
    game: Game
    squares: Sequence[int]  # the cell that each move names, or NOWHERE
    world: Any  # the user's objects that stand for it


def view_of(leaf: Leaf, game: Game, world: Any = None) -> View:
    return View(leaf, leaf.board.ravel().tolist(), game, _squares_of_moves(game), world)


@functools.cache
def _squares_of_moves(game: Game) -> list[int]:
    squares = (game.squares_of_moves.get(move) for move in range(len(game.moves)))
    return [each[0][0] * game.shape[1] + each[0][1] if each else NOWHERE for each in squares]


def token_of(view: View, player: int) -> int:
    """Give the cell of a player's one piece, or NOWHERE."""
    if view.leaf.tokens:
        return view.leaf.tokens[player - 1]
    return view.cells.index(player) if player in view.cells else NOWHERE


@functools.cache
def has_gravity(game: Game) -> bool:
    """Say whether pieces drop down their columns, so that it matters which way up a board is."""
    if game.move_at is None or game.shape[0] < 2 or game.pieces == "numbers":
        return False
    return game.move_at(0, 0) == game.move_at(1, 0)


def has_pits(game: Game) -> bool:
    return game.family == "kalah"
