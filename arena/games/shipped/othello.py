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
from arena.games.state import Cells
from arena.native import moveset, wide
from arena.native.bits import add, highest_bit, popcount, shift_left, shift_right, word
from arena.native.jit import portable
from arena.native.moveset import MoveSet

from .grid import RAYS, cell_reader, content, rays_from


class Board(NamedTuple):
    size: int
    squares: int  # all of them
    inner_files: int  # all but the first and the last, where no line that is flipped can wrap


@portable
def _past_runs(own: int, other: int, step: int) -> int:
    """Mark the squares just past the runs of `other` that begin next to an own disc."""
    up, down = other & shift_left(own, step), other & shift_right(own, step)
    up, down = up | (other & shift_left(up, step)), down | (other & shift_right(down, step))
    upper = other & shift_left(other, step)  # of two neighbours, which a run can cross in one go
    lower = shift_right(upper, step)
    for _ in range(2):  # a run has six discs at most
        up |= upper & shift_left(up, 2 * step)
        down |= lower & shift_right(down, 2 * step)
    return shift_left(up, step) | shift_right(down, step)


@portable
def placements(own: int, other: int, board: Board) -> int:
    """Mark the empty squares from which a run of the other side's discs leads to an own disc."""
    size, inner, empty = board.size, other & board.inner_files, board.squares & ~(own | other)
    if empty == 0:
        return 0
    straight = _past_runs(own, inner, 1) | _past_runs(own, other, size)
    return (straight | _past_runs(own, inner, size - 1) | _past_runs(own, inner, size + 1)) & empty


@portable
def _flipped_along(up: int, down: int, own: int, other: int) -> int:
    """Mark the discs that are flipped on two opposite rays from a square."""
    stops_above, stops_below = up & ~other, down & ~other
    above = stops_above & add(~stops_above, 1) & own  # the nearest, if it is an own disc
    below = shift_left(1, highest_bit(stops_below | 1)) & stops_below & own
    return (up & add(above, -(above != 0))) | (down & shift_left(add(~below, 1), 1))


@portable
def corner_squares(board: Board) -> int:
    ends_of_a_row = 1 | 1 << (board.size - 1)
    return ends_of_a_row | shift_left(ends_of_a_row, board.size * (board.size - 1))


@portable
def edge_squares(board: Board) -> int:
    inner_rows = shift_left(board.squares, board.size) & shift_right(board.squares, board.size)
    return board.squares & ~(board.inner_files & inner_rows)


@portable
def around(squares: int, board: Board) -> int:
    """Mark these squares, and all that touch one of them."""
    east, west = shift_left(board.inner_files, 1), shift_right(board.inner_files, 1)
    rows = squares | shift_left(squares & (board.inner_files | west), 1)
    rows |= shift_right(squares & (board.inner_files | east), 1)
    return (rows | shift_left(rows, board.size) | shift_right(rows, board.size)) & board.squares


@portable
def _prospects(mover: int, waiter: int, choices: int, board: Board) -> int:
    """Weigh the mover's moves and the other side's discs, as tuned to keep proofs short."""
    corners = corner_squares(board)
    risky = around(corners & ~(mover | waiter), board) & ~corners
    moves = 8 * (popcount(choices) + popcount(choices & corners)) - 2 * popcount(choices & risky)
    safe = 4 * popcount(waiter & corners) + popcount(waiter & edge_squares(board))
    return moves + popcount(waiter) + 3 * popcount(waiter & risky) - safe


def _build(size: int) -> Game:
    passing = size * size
    inner_files = sum(((1 << (size - 1)) - 2) << (size * row) for row in range(size))
    board = Board(size, word((1 << passing) - 1), inner_files)
    rays = [word(ray) for square in range(passing) for ray in rays_from(square, size, size)]
    ray = wide.table(rays + [0] * RAYS)  # a pass flips nothing
    read_cells, half = cell_reader((size, size), lambda row, file: size * row + file), size // 2
    top_left = sum(((1 << half) - 1) << (size * row) for row in range(half))
    quarters = tuple(word(top_left << half * by) for by in (0, 1, size, size + 1))

    class Othello(NamedTuple):
        mover: int
        waiter: int
        choices: int  # the mover's placements

        def legal(self) -> MoveSet:
            if self.choices != 0 or self.is_finished():
                return self.choices, 0
            return moveset.only(passing)

        def play(self, move: int) -> "Othello":
            disc, flipped = 0 if move == passing else shift_left(1, move), 0
            for axis in range(0, RAYS, 2):
                up, down = ray(RAYS * move + axis), ray(RAYS * move + axis + 1)
                flipped |= _flipped_along(up, down, self.mover, self.waiter)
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

        def cells_as_array(self, seat: int) -> Cells:
            return read_cells(self.mover, self.waiter, seat)

        def move_counts(self) -> tuple[int, int]:
            return popcount(self.choices), popcount(placements(self.waiter, self.mover, board))

        def board(self) -> Board:
            return board

        def moves_to_the_end(self) -> int:
            return passing - popcount(self.mover | self.waiter)

        def prospects_for_proof(self) -> int:
            return _prospects(self.mover, self.waiter, self.choices, board)

        def move_for_proof(self, moves: MoveSet) -> int:
            """Prefer a quarter with an odd number of empty squares, to have the last move there."""
            empty, odd = board.squares & ~(self.mover | self.waiter), 0
            for quarter in quarters:
                odd |= quarter & -(popcount(empty & quarter) & 1)
            return moveset.first((moves[0] & odd or moves[0], moves[1]))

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
