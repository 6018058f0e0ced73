"""Connect Four on any board, and with lines of any length. The bits are drawn in `grid`."""

from functools import partial
from typing import NamedTuple

from arena.games.family import Family, GameOption, board_in_words
from arena.games.game import Game, straight_lines
from arena.games.state import Cells
from arena.native.bits import word
from arena.native.moveset import MoveSet, size
from arena.native.wide import Wide

from .connect4 import CONNECT4
from .grid import Grid, cell_reader, content, file_mask, has_line, new_grid, place_of

_SIDES = range(1, 13)


def _build(rows: int, columns: int, connect: int) -> Game:
    grid, no_discs = new_grid(rows, columns, connect), Wide(0, rows * columns)
    read_cells = cell_reader((rows, columns), partial(place_of, rows=rows, columns=columns))
    bottom_row = (1 << columns) - 1
    first_column = Wide(file_mask(0, rows, columns), rows * columns)

    class ConnectX(NamedTuple):
        mover: int = no_discs
        waiter: int = no_discs

        def legal(self) -> MoveSet:
            top_row = (self.mover | self.waiter) >> (columns * (rows - 1))
            return bottom_row & ~word(top_row), 0

        def playable(self) -> int:
            """Mark the lowest empty cell of each column."""
            filled = self.mover | self.waiter
            return ((filled << columns) | bottom_row) & ~filled & grid.cells

        def play(self, move: int) -> "ConnectX":
            return ConnectX(self.waiter, self.mover | (self.playable() & (first_column << move)))

        def lost(self) -> bool:
            return has_line(self.waiter, grid)

        def cell(self, row: int, column: int) -> int:
            return content(self.mover, self.waiter, place_of(row, column, rows, columns))

        def cells_as_array(self, seat: int) -> Cells:
            return read_cells(self.mover, self.waiter, seat)

        def move_counts(self) -> tuple[int, int]:
            return size(self.legal()), size(self.legal())

        def grid(self) -> Grid:
            return grid

    return Game(
        name="connect4",
        title=f"Connect {'Four' if connect == 4 else connect} on {board_in_words(rows, columns)}",
        version=101,
        start=ConnectX(),
        moves=tuple(range(columns)),
        notation=f"a column from 0 to {columns - 1}",
        shape=(rows, columns),
        move_at=lambda row, column: column,
        max_plies=rows * columns,
        branch_free=True,
        pieces="discs",
        lines=straight_lines((rows, columns), connect),
        lines_win=True,
        column_labels=tuple(str(column) for column in range(columns)),
    )


CONNECTX = Family(
    "connect4",
    _build,
    {
        "rows": GameOption(6, _SIDES),
        "columns": GameOption(7, _SIDES),
        "connect": GameOption(4, _SIDES[1:]),
    },
    aliases=CONNECT4.aliases,
    standard=CONNECT4,
)
