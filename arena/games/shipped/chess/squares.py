"""The squares of a chess board as bits, and what a piece attacks from each.

8   56 57 58 59 60 61 62 63     h8 is bit 63, the sign: see `native.bits`.
7   48 49 50 51 52 53 54 55
    ...
2    8  9 10 11 12 13 14 15
1    0  1  2  3  4  5  6  7
     a  b  c  d  e  f  g  h
"""

from collections.abc import Iterable

import numpy as np
import numpy.typing as npt

from arena.games.family import square_names
from arena.native.bits import add, highest_bit, item, shift_left, shift_right, word
from arena.native.jit import portable

FILES = RANKS = 8
SQUARES = FILES * RANKS
NAMES = square_names(RANKS, FILES)

WHITE, BLACK = 0, 1
COLOURS = ("White", "Black")
NO_PIECE, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(7)
LETTERS = " PNBRQK"
FIGURINES = dict(zip("PNBRQKpnbrqk", "♙♘♗♖♕♔♟♞♝♜♛♚", strict=True))  # by their letters in a FEN

FILE_A, FILE_H = 0x0101_0101_0101_0101, word(0x8080_8080_8080_8080)
LAST_RANKS = word(0xFF00_0000_0000_00FF)  # White's and Black's
DARK_SQUARES = word(0xAA55_AA55_AA55_AA55)

Step = tuple[int, int]  # ranks up, and files to the right

# The four lines through a square, each by its step towards the higher bits.
_RANK, _FILE, _RISING, _FALLING = range(4)
_UPWARDS = ((0, 1), (1, 0), (1, 1), (1, -1))
_DOWNWARDS = tuple((-up, -right) for up, right in _UPWARDS)
DIRECTIONS = _UPWARDS + _DOWNWARDS
LEAPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


def walk(square: int, step: Step) -> list[int]:
    """List the squares that one step after another leads to, up to the edge."""
    rank, file = square // FILES + step[0], square % FILES + step[1]
    squares = []
    while 0 <= rank < RANKS and 0 <= file < FILES:
        squares.append(FILES * rank + file)
        rank, file = rank + step[0], file + step[1]
    return squares


def mask(squares: Iterable[int]) -> int:
    return word(sum(1 << square for square in squares))


def _one_step(*steps: Step) -> list[int]:
    return [mask(to for step in steps for to in walk(s, step)[:1]) for s in range(SQUARES)]


def _rays(steps: Iterable[Step]) -> npt.NDArray[np.int64]:
    return np.array([mask(walk(square, step)) for step in steps for square in range(SQUARES)])


def _rays_through() -> npt.NDArray[np.int64]:
    rays = np.zeros((SQUARES, SQUARES), np.int64)
    for square in range(SQUARES):
        for step in DIRECTIONS:
            passed = walk(square, step)
            rays[square, passed] = mask(passed)
    return rays.ravel()


_PAWNS = np.array([*_one_step((1, -1), (1, 1)), *_one_step((-1, -1), (-1, 1))])
_KNIGHTS, _KINGS = np.array(_one_step(*LEAPS)), np.array(_one_step(*DIRECTIONS))
_ABOVE, _BELOW, _THROUGH = _rays(_UPWARDS), _rays(_DOWNWARDS), _rays_through()
_STRAIGHT, _DIAGONAL = (_ABOVE | _BELOW).reshape(2, 2, SQUARES).sum(axis=1)


@portable
def square_at(row: int, column: int) -> int:
    """Give the square that is drawn there, with a8 at the top left."""
    return FILES * (RANKS - 1 - row) + column


def row_and_column(square: int) -> tuple[int, int]:
    return RANKS - 1 - square // FILES, square % FILES


@portable
def bit(square: int) -> int:
    return shift_left(1, square)


@portable
def all_but_first(squares: int) -> int:
    return squares & add(squares, -1)


@portable
def forward(side: int) -> int:
    """Give what a pawn's step adds to its square."""
    return FILES if side == WHITE else -FILES


@portable
def ahead(squares: int, side: int) -> int:
    return shift_left(squares, FILES) if side == WHITE else shift_right(squares, FILES)


@portable
def fourth_rank(side: int) -> int:
    return 0xFF << FILES * (3 + side)


@portable
def pawn_attacks(square: int, side: int) -> int:
    return item(_PAWNS, SQUARES * side + square)


@portable
def all_pawn_attacks(pawns: int, side: int) -> int:
    return ahead(shift_right(pawns & ~FILE_A, 1) | shift_left(pawns & ~FILE_H, 1), side)


@portable
def knight_attacks(square: int) -> int:
    return item(_KNIGHTS, square)


@portable
def king_attacks(square: int) -> int:
    return item(_KINGS, square)


@portable
def bishop_attacks(square: int, occupied: int) -> int:
    return _slide(square, _RISING, occupied) | _slide(square, _FALLING, occupied)


@portable
def rook_attacks(square: int, occupied: int) -> int:
    return _slide(square, _RANK, occupied) | _slide(square, _FILE, occupied)


@portable
def _slide(square: int, line: int, occupied: int) -> int:
    """Mark a line both ways from a square, up to and including the first piece."""
    below, above = item(_BELOW, SQUARES * line + square), item(_ABOVE, SQUARES * line + square)
    # Subtracting the nearest piece below from those above flips every bit between the nearest two.
    nearest_below, those_above = bit(highest_bit(below & occupied | 1)), above & occupied
    return (below | above) & (those_above ^ add(those_above, -nearest_below))


@portable
def diagonals(square: int) -> int:
    """Mark what a bishop attacks on an empty board."""
    return item(_DIAGONAL, square)


@portable
def rank_and_file(square: int) -> int:
    """Mark what a rook attacks on an empty board."""
    return item(_STRAIGHT, square)


@portable
def ray(square: int, through: int) -> int:
    """Mark the line from a square through another to the edge, if they share one."""
    return item(_THROUGH, SQUARES * square + through)


@portable
def between(square: int, other: int) -> int:
    return ray(square, other) & ray(other, square)


def in_range(square: int, other: int) -> bool:
    """Say whether a queen or a knight could go from one square to the other."""
    return bool((diagonals(square) | rank_and_file(square) | knight_attacks(square)) & bit(other))
