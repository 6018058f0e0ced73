"""Ultimate tic-tac-toe. Bit `9 * board + cell` of a `wide` bitboard is that move of nine-board.

0 1 2     Boards are numbered as the cells of one are, and so are the bits
3 4 5     of the small masks that say which boards a side has won.
6 7 8
"""

import dataclasses
from typing import NamedTuple

import numpy as np

from arena.games.family import Family, GameOption
from arena.games.game import Game
from arena.games.state import Cells
from arena.native.bits import popcount, word
from arena.native.jit import portable
from arena.native.wide import Wide

from .grid import cell_reader, content
from .nineboard import MOVES, NINEBOARD, move_at
from .subboard import ALL_CELLS, CELLS, HAS_LINE, SIDE, WORTH

_NOTHING, _FIRST_CELL = Wide(0, MOVES), Wide(1, MOVES)
_FIRST_BOARD, _EVERY_CELL = Wide(ALL_CELLS, MOVES), Wide((1 << MOVES) - 1, MOVES)

CODE_OF = (np.arange(ALL_CELLS + 1)[:, None] >> np.arange(CELLS) & 1) @ WORTH
"""For each mask of nine cells, the `subboard` code in which the first player has those cells."""
_IS_WON = HAS_LINE[CODE_OF]
_read_cells = cell_reader(NINEBOARD.shape, move_at)


@portable
def on_board(cells: int, board: int) -> int:
    """Give one board's part of a bitboard, as a mask of nine cells."""
    return word(cells >> (CELLS * board)) & ALL_CELLS


@portable
def _board_at(row: int, column: int) -> int:
    return SIDE * (row // SIDE) + column // SIDE


def _build(tie: str) -> Game:
    by_boards = tie == "boards"  # as on CodinGame: if nobody gets a line, more boards win

    class Ultimate(NamedTuple):
        mover: int = _NOTHING
        waiter: int = _NOTHING
        free: int = _EVERY_CELL  # the empty cells of the boards that nobody has won
        choices: int = _EVERY_CELL
        mover_boards: int = 0
        waiter_boards: int = 0

        def legal(self) -> int:
            return self.choices

        def play(self, move: int) -> "Ultimate":
            board, cell = move // CELLS, move % CELLS
            marks, boards = self.mover | (_FIRST_CELL << move), self.mover_boards
            free = self.free & ~marks
            if _IS_WON[on_board(marks, board)]:
                boards |= 1 << board
                free &= ~(_FIRST_BOARD << (CELLS * board))
            sent_to = free & (_FIRST_BOARD << (CELLS * cell))
            choices = sent_to if sent_to != 0 else free
            return Ultimate(self.waiter, marks, free, choices, self.waiter_boards, boards)

        def final_lead(self) -> int:
            """Count the boards by which the mover leads once no move is left, and 0 until then."""
            if self.choices != 0:
                return 0
            return popcount(self.mover_boards) - popcount(self.waiter_boards)

        def lost(self) -> bool:
            if by_boards and self.final_lead() < 0:
                return True
            return bool(_IS_WON[self.waiter_boards])

        def mover_has_won(self) -> bool:
            return self.final_lead() > 0 and not _IS_WON[self.waiter_boards]

        def cell(self, row: int, column: int) -> int:
            return content(self.mover, self.waiter, move_at(row, column))

        def cells_as_array(self, seat: int) -> Cells:
            return _read_cells(self.mover, self.waiter, seat)

    if not by_boards:
        del Ultimate.mover_has_won  # so that the game `is_simple`, which is quicker

    def winner_of_board(state: Ultimate, row: int, column: int) -> int:
        return content(state.mover_boards, state.waiter_boards, _board_at(row, column))

    return dataclasses.replace(  # it is written and drawn as nine-board is
        NINEBOARD,
        title="Ultimate tic-tac-toe" + (" (ties go by boards)" if by_boards else ""),
        aliases=(),
        version=100,
        start=Ultimate(),
        lines_win=False,
        owner_at=winner_of_board,
        counted="boards" if by_boards else "",
        why_illegal="is on a board that is won",
    )


ULTIMATE = Family(
    "ultimate",
    _build,
    {
        "tie": GameOption(
            "draw", ("draw", "boards"), "With `boards`, more boards win if no line does"
        )
    },
    aliases=("uttt", "ultimate tic-tac-toe"),
)
