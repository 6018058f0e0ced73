"""Connect Four, on one bitboard a side.

 6 13 20 27 34 41 48     always empty, so that no line wraps into the next column
---------------------
 5 12 19 26 33 40 47
 4 11 18 25 32 39 46
 3 10 17 24 31 38 45
 2  9 16 23 30 37 44
 1  8 15 22 29 36 43
 0  7 14 21 28 35 42
"""

from typing import NamedTuple

from arena.games.game import Game, straight_lines
from arena.games.state import MOVER, WAITER, Cells
from arena.native.bits import lowest_bit
from arena.native.jit import portable
from arena.native.moveset import MoveSet, size

from .grid import cell_reader

ROWS, COLUMNS = 6, 7
STRIDE = ROWS + 1

# The distance in bits between neighbours along each kind of line.
UP, ACROSS, RISING, FALLING = 1, STRIDE, STRIDE + 1, STRIDE - 1

FIRST_COLUMN = (1 << ROWS) - 1
BOTTOM_ROW = sum(1 << (STRIDE * column) for column in range(COLUMNS))
BOARD = BOTTOM_ROW * FIRST_COLUMN
ALL_COLUMNS = (1 << COLUMNS) - 1

# Multiplying the bottom row by this lines its seven bits up, from bit _GATHERED on.
_GATHERED = ROWS * (COLUMNS - 1)
_GATHER = sum(1 << (ROWS * column) for column in range(COLUMNS))


@portable
def bit_at(row: int, column: int) -> int:
    return 1 << (STRIDE * column + ROWS - 1 - row)


@portable
def has_four(discs: int) -> bool:
    # The pairs in each direction; then two pairs in a row.
    up, across = discs & (discs << UP), discs & (discs << ACROSS)
    rising, falling = discs & (discs << RISING), discs & (discs << FALLING)
    straight = (up & (up << 2 * UP)) | (across & (across << 2 * ACROSS))
    return (
        straight | (rising & (rising << 2 * RISING)) | (falling & (falling << 2 * FALLING))
    ) != 0


@portable
def _completions(discs: int, step: int) -> int:
    before, after = discs << step, discs >> step
    two_before, two_after = before & (before << step), after & (after >> step)
    return (two_before & (after | (discs << (3 * step)))) | (
        two_after & (before | (discs >> (3 * step)))
    )


@portable
def winning_cells(discs: int, empty: int) -> int:
    """Mark the cells of `empty` where one more disc would make four, playable now or not."""
    on_top = (discs << UP) & (discs << (2 * UP)) & (discs << (3 * UP))
    sideways = _completions(discs, ACROSS) | _completions(discs, RISING)
    return (on_top | sideways | _completions(discs, FALLING)) & empty


_read_cells = cell_reader((ROWS, COLUMNS), lambda row, column: lowest_bit(bit_at(row, column)))


class Connect4(NamedTuple):
    mover: int
    waiter: int

    def legal(self) -> MoveSet:
        open_columns = (~(self.mover | self.waiter) >> (ROWS - 1)) & BOTTOM_ROW
        return ((open_columns * _GATHER) >> _GATHERED) & ALL_COLUMNS, 0

    def play(self, move: int) -> "Connect4":
        # Adding the bottom row carries into the lowest empty cell of every column.
        disc = ((self.mover | self.waiter) + BOTTOM_ROW) & (FIRST_COLUMN << (STRIDE * move))
        return Connect4(self.waiter, self.mover | disc)

    def is_out_of_moves(self) -> bool:
        return self.mover | self.waiter == BOARD

    def lost(self) -> bool:
        return has_four(self.waiter)

    def cell(self, row: int, column: int) -> int:
        bit = bit_at(row, column)
        return MOVER * (self.mover & bit != 0) + WAITER * (self.waiter & bit != 0)

    def cells_as_array(self, seat: int) -> Cells:
        return _read_cells(self.mover, self.waiter, seat)

    def move_counts(self) -> tuple[int, int]:
        return size(self.legal()), size(self.legal())


CONNECT4 = Game(
    name="connect4",
    family="connect4",
    title="Connect Four",
    aliases=("c4", "four in a row", "connectx"),
    start=Connect4(0, 0),
    moves=tuple(range(COLUMNS)),
    notation="a column from 0 to 6",
    shape=(ROWS, COLUMNS),
    move_at=lambda row, column: column,
    max_plies=ROWS * COLUMNS,
    stupid_order=(3, 2, 1, 5, 6, 0, 4),
    branch_free=True,
    pieces="discs",
    lines=straight_lines((ROWS, COLUMNS), 4),
    lines_win=True,
    column_labels=tuple(str(column) for column in range(COLUMNS)),
)
