"""Othello, on one bitboard a side. On 6 by 6:

1    0  1  2  3  4  5       On 8 by 8, bit 63 is the sign: see `native.bits`.
2    6  7  8  9 10 11
    ...                     The move after the last square is `pass`.
6   30 31 32 33 34 35
     a  b  c  d  e  f
"""

from typing import NamedTuple

from arena.games.family import Family, GameOption, letters, numbers, square_names
from arena.games.game import Game
from arena.native import moveset
from arena.native.bits import popcount, shift_left, shift_right, word
from arena.native.jit import portable
from arena.native.moveset import MoveSet

from .grid import content


class Board(NamedTuple):
    size: int
    squares: int  # all of them
    inner_files: int  # all but the first and the last, where no line that is flipped can wrap


@portable
def _runs(ends: int, discs: int, step: int, size: int) -> tuple[int, int]:
    """Mark the unbroken runs of `discs` that begin next to one of `ends`, upwards and downwards."""
    up, down = discs & shift_left(ends, step), discs & shift_right(ends, step)
    for _ in range(size - 3):
        up, down = up | (discs & shift_left(up, step)), down | (discs & shift_right(down, step))
    return up, down


@portable
def _past_runs(own: int, other: int, step: int, size: int) -> int:
    up, down = _runs(own, other, step, size)
    return shift_left(up, step) | shift_right(down, step)


@portable
def placements(own: int, other: int, board: Board) -> int:
    """Mark the empty squares from which a run of the other side's discs leads to an own disc."""
    size, inner = board.size, other & board.inner_files
    straight = _past_runs(own, inner, 1, size) | _past_runs(own, other, size, size)
    slanted = _past_runs(own, inner, size - 1, size) | _past_runs(own, inner, size + 1, size)
    return (straight | slanted) & board.squares & ~(own | other)


@portable
def _flipped_along(disc: int, own: int, other: int, step: int, size: int) -> int:
    up, down = _runs(disc, other, step, size)
    closed_up = up if shift_left(up, step) & own else 0
    return closed_up | (down if shift_right(down, step) & own else 0)


@portable
def _flipped(disc: int, own: int, other: int, board: Board) -> int:
    size, inner = board.size, other & board.inner_files
    return (
        _flipped_along(disc, own, inner, 1, size)
        | _flipped_along(disc, own, other, size, size)
        | _flipped_along(disc, own, inner, size - 1, size)
        | _flipped_along(disc, own, inner, size + 1, size)
    )


def _build(size: int) -> Game:
    passing = size * size
    inner_files = sum(((1 << (size - 1)) - 2) << (size * row) for row in range(size))
    board = Board(size, word((1 << passing) - 1), inner_files)

    class Othello(NamedTuple):
        mover: int
        waiter: int
        choices: int  # the mover's placements

        def legal(self) -> MoveSet:
            if self.choices != 0 or self.is_finished():
                return self.choices, 0
            return moveset.only(passing)

        def play(self, move: int) -> "Othello":
            disc = 0 if move == passing else shift_left(1, move)
            flipped = _flipped(disc, self.mover, self.waiter, board)
            mover, waiter = self.waiter ^ flipped, self.mover | flipped | disc
            return Othello(mover, waiter, placements(mover, waiter, board))

        def is_finished(self) -> bool:
            return self.choices == 0 and placements(self.waiter, self.mover, board) == 0

        def lost(self) -> bool:
            return self.is_finished() and popcount(self.mover) < popcount(self.waiter)

        def mover_has_won(self) -> bool:
            return self.is_finished() and popcount(self.mover) > popcount(self.waiter)

        def cell(self, row: int, column: int) -> int:
            return content(self.mover, self.waiter, size * row + column)

        def move_counts(self) -> tuple[int, int]:
            return popcount(self.choices), popcount(placements(self.waiter, self.mover, board))

        def board(self) -> Board:
            return board

    corner = (size + 1) * (size // 2 - 1)  # the top left of the four middle squares
    black, white = (2 | 1 << size) << corner, (1 | 2 << size) << corner
    squares = square_names(size, size)
    return Game(
        name="othello",
        title="Othello" if size == 8 else f"Othello on {size} by {size}",
        version=100,
        start=Othello(black, white, placements(black, white, board)),
        moves=(*squares, "pass"),
        notation=f"a square from a1 to {squares[-1]}, or pass when there is no other move",
        shape=(size, size),
        move_at=lambda row, column: size * row + column,
        max_plies=2 * (passing - 4),
        pieces="discs",
        row_labels=numbers(size),
        column_labels=letters(size),
        counted="discs",
        why_illegal="flips no disc",
    )


OTHELLO = Family("othello", _build, {"size": GameOption(8, (4, 6, 8))}, aliases=("reversi",))
