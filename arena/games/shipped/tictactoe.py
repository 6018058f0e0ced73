"""Tic-tac-toe: a single 3x3 board, encoded as `subboard` draws it."""

from typing import NamedTuple

from arena.games.game import Game
from arena.games.state import Cells
from arena.native.moveset import MoveSet, size

from .subboard import (
    CELLS,
    CENTRE_FIRST,
    HAS_LINE,
    LINES,
    SIDE,
    WORTH,
    content,
    digits_of,
    empty_cells,
)


class TicTacToe(NamedTuple):
    code: int
    turn: int  # 0 when the first player is to move, else 1

    def legal(self) -> MoveSet:
        return empty_cells(self.code), 0

    def play(self, move: int) -> "TicTacToe":
        return TicTacToe(self.code + (int(WORTH[move]) << self.turn), 1 - self.turn)

    def lost(self) -> bool:
        return bool(HAS_LINE[self.code])

    def cell(self, row: int, column: int) -> int:
        return content(self.code, SIDE * row + column, self.turn)

    def cells_as_array(self, seat: int) -> Cells:
        return digits_of([self.code], seat == 1 + self.turn).reshape(SIDE, SIDE)

    def move_counts(self) -> tuple[int, int]:
        return size(self.legal()), size(self.legal())


TICTACTOE = Game(
    name="tictactoe",
    family="tictactoe",
    title="Tic-tac-toe",
    aliases=("ttt", "noughts and crosses"),
    start=TicTacToe(0, 0),
    moves=tuple(range(1, CELLS + 1)),
    notation="a cell from 1 to 9, by rows from the top left",
    shape=(SIDE, SIDE),
    move_at=lambda row, column: SIDE * row + column,
    max_plies=CELLS,
    centre_order=CENTRE_FIRST,
    lines=LINES,
    lines_win=True,
)
