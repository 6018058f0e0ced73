"""The m,n,k games, such as Gomoku: a stone goes anywhere. The bits are drawn in `grid`."""

from functools import partial
from typing import NamedTuple

from arena.games.family import Family, GameOption, board_in_words, letters, numbers, square_names
from arena.games.game import Game, straight_lines
from arena.games.state import Cells
from arena.native.wide import Wide, popcount

from .grid import Grid, cell_reader, content, file_mask, has_line, new_grid, place_of, winnable
from .threats import forced_moves, threats_of

_SIDES = range(1, 21)


def _build(rows: int, columns: int, connect: int, exact: bool) -> Game:
    grid, no_stones = new_grid(rows, columns, connect, exact=exact), Wide(0, rows * columns)
    place = partial(place_of, rows=rows, columns=columns)
    read_cells = cell_reader((rows, columns), place)
    not_first_file, not_last_file = (
        Wide(grid.cells & ~file_mask(file, rows, columns), rows * columns)
        for file in (0, columns - 1)
    )

    class Mnk(NamedTuple):
        mover: int = no_stones
        waiter: int = no_stones

        def legal(self) -> int:
            return grid.cells & ~(self.mover | self.waiter)

        def play(self, move: int) -> "Mnk":
            return Mnk(self.waiter, self.mover | (grid.first_cell << move))

        def lost(self) -> bool:
            return has_line(self.waiter, winnable(self.waiter, grid) if exact else grid)

        def cell(self, row: int, column: int) -> int:
            return content(self.mover, self.waiter, place_of(row, column, rows, columns))

        def cells_as_array(self, seat: int) -> Cells:
            return read_cells(self.mover, self.waiter, seat)

        def move_counts(self) -> tuple[int, int]:
            return popcount(self.legal()), popcount(self.legal())

        def can_win_in_one(self) -> bool:
            return threats_of(self.mover, self.waiter, grid).five != 0

        def moves_to_search(self, near: int, forcing: bool) -> int:
            if forcing:
                forced = forced_moves(self.mover, self.waiter, grid)
                if forced != 0:
                    return forced
            close = self.mover | self.waiter
            if near == 0:
                return self.legal()
            if close == 0:
                return grid.first_cell << (columns * (rows // 2) + columns // 2)
            for _ in range(near):
                close |= (close << 1) & not_first_file | (close >> 1) & not_last_file
                close |= (close << columns) & grid.cells | close >> columns
            return close & self.legal()

        def grid(self) -> Grid:
            return grid

    squares = square_names(rows, columns)
    return Game(
        name="mnk",
        title=_title(rows, columns, connect, exact),
        version=100,
        start=Mnk(),
        moves=squares,
        notation=f"a square from a1 to {squares[-1]}",
        shape=(rows, columns),
        move_at=place,
        max_plies=rows * columns,
        pieces="marks" if connect <= 3 else "discs",
        lines=straight_lines((rows, columns), connect),
        lines_win=not exact,
        exact_lines=exact,
        row_labels=numbers(rows)[::-1],
        column_labels=letters(columns),
    )


def _title(rows: int, columns: int, connect: int, exact: bool) -> str:
    if (rows, columns, connect) == (15, 15, 5):
        return "Gomoku (exactly five)" if exact else "Gomoku"
    length = f"Exactly {connect}" if exact else connect
    return f"{length} in a row on {board_in_words(rows, columns)}"


MNK = Family(
    "mnk",
    _build,
    {
        "rows": GameOption(3, _SIDES),
        "columns": GameOption(3, _SIDES),
        "connect": GameOption(3, _SIDES[1:]),
        "exact": GameOption(False, (True, False), "With true, a longer line does not win"),
    },
    presets={"gomoku": {"rows": 15, "columns": 15, "connect": 5}},
)
