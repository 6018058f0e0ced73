"""Isolation: two queens on an 8x8 board, each blocking the square that it leaves.

8   56 57 58 59 60 61 62 63     bit 63 is the sign: see `native.bits`
7   48 49 50 51 52 53 54 55
    ...
2    8  9 10 11 12 13 14 15
1    0  1  2  3  4  5  6  7
     a  b  c  d  e  f  g  h
"""

from typing import NamedTuple

import numpy as np

from arena.games.game import Game
from arena.games.state import BLOCKED, EMPTY, MOVER, WAITER
from arena.native.bits import add, highest_bit, popcount, shift_left, shift_right, word
from arena.native.jit import portable
from arena.native.moveset import MoveSet

SIDE = 8
SQUARES = SIDE * SIDE
FILES = "abcdefgh"
_NOT_FILE_A = word(0xFEFEFEFEFEFEFEFE)
_NOT_FILE_H = word(0x7F7F7F7F7F7F7F7F)
_AXES = ((0, 1), (1, 0), (1, 1), (1, -1))  # steps in rank and file towards higher squares


def _ray(square: int, rank_step: int, file_step: int) -> int:
    rank, file = divmod(square, SIDE)
    steps = ((rank + n * rank_step, file + n * file_step) for n in range(1, SIDE))
    return word(sum(1 << (SIDE * r + f) for r, f in steps if 0 <= r < SIDE and 0 <= f < SIDE))


_RAYS_UP = np.array([[_ray(square, r, f) for r, f in _AXES] for square in range(SQUARES)])
_RAYS_DOWN = np.array([[_ray(square, -r, -f) for r, f in _AXES] for square in range(SQUARES)])


@portable
def queen_moves(square: int, taken: int) -> int:
    """Mark the squares that a queen reaches without crossing or landing on a taken one."""
    reach = 0
    for axis in range(len(_AXES)):
        up, down = int(_RAYS_UP[square, axis]), int(_RAYS_DOWN[square, axis])
        # Subtracting the nearest obstacle below from the obstacles above borrows through
        # exactly the squares that lie between the two.
        above = up & taken
        from_below = shift_left(-1, highest_bit((down & taken) | 1))
        reach |= (above ^ add(above, from_below)) & (up | down)
    return reach & ~taken


@portable
def _slide(squares: int, step: int, free_going_up: int, free_going_down: int) -> int:
    """Slide all of `squares` both ways along an axis, doubling the distance in each round."""
    up = down = squares
    for doubling in range(3):
        distance = step << doubling
        up |= free_going_up & shift_left(up, distance)
        down |= free_going_down & shift_right(down, distance)
        free_going_up &= shift_left(free_going_up, distance)
        free_going_down &= shift_right(free_going_down, distance)
    return up | down


@portable
def _square_at(row: int, column: int) -> int:
    return SIDE * (SIDE - 1 - row) + column


class Isolation(NamedTuple):
    taken: int  # blocked squares, and the two that the queens stand on
    mover: int  # a square
    waiter: int

    def legal(self) -> MoveSet:
        return queen_moves(self.mover, self.taken), 0

    def play(self, move: int) -> "Isolation":
        return Isolation(self.taken | shift_left(1, move), self.waiter, move)

    def lost(self) -> bool:
        return queen_moves(self.mover, self.taken) == 0

    def cell(self, row: int, column: int) -> int:
        square = _square_at(row, column)
        if square == self.mover:
            return MOVER
        if square == self.waiter:
            return WAITER
        return BLOCKED if (self.taken >> square) & 1 else EMPTY

    def move_counts(self) -> tuple[int, int]:
        return popcount(self.legal()[0]), popcount(queen_moves(self.waiter, self.taken))

    # What heuristics and the endgame ask of the pieces, here and on the boards of `knights`.

    def bit(self, square: int) -> int:
        return shift_left(1, square)

    def reach(self, square: int, taken: int) -> int:
        """Mark the squares to which a piece on this square can go."""
        return queen_moves(square, taken)

    def one_move_on(self, squares: int, taken: int) -> int:
        """Mark these squares, and all that a piece on any of them reaches in one move."""
        free = ~taken
        east, west = free & _NOT_FILE_A, free & _NOT_FILE_H  # no wrapping round the edge
        straight = _slide(squares, 1, east, west) | _slide(squares, SIDE, free, free)
        slanted = _slide(squares, SIDE + 1, east, west) | _slide(squares, SIDE - 1, west, east)
        return straight | slanted

    def neighbours(self, squares: int) -> int:
        """Mark the squares, taken or not, that are the shortest kind of move away from these."""
        sideways = (shift_left(squares, 1) & _NOT_FILE_A) | (shift_right(squares, 1) & _NOT_FILE_H)
        wide = squares | sideways
        return sideways | shift_left(wide, SIDE) | shift_right(wide, SIDE)

    def shape(self) -> tuple[int, int]:
        return SIDE, SIDE


ISOLATION = Game(
    name="isolation",
    family="isolation",
    title="Isolation",
    start=Isolation(word(1 | 1 << (SQUARES - 1)), 0, SQUARES - 1),
    moves=tuple(f"{file}{rank}" for rank in range(1, SIDE + 1) for file in FILES),
    notation="the square to go to, from a1 to h8",
    shape=(SIDE, SIDE),
    move_at=_square_at,
    max_plies=SQUARES - 2,
    pieces="tokens",
    row_labels=tuple(str(rank) for rank in range(SIDE, 0, -1)),
    column_labels=tuple(FILES),
    how_lost="cannot move",
    why_illegal="is out of reach",
)
