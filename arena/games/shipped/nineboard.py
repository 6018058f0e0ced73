"""Nine-board tic-tac-toe: nine `subboard` codes, a row of boards to a word.

    bits       32-47     16-31      0-15
    top       board 3   board 2   board 1
    middle    board 6   board 5   board 4
    bottom    board 9   board 8   board 7

Boards and cells count from 0 in the code, and move `9 * board + cell` is written from 1: "15".
"""

from typing import NamedTuple

import numpy as np

from arena.games.game import Game
from arena.games.state import Cells
from arena.native.bits import shift_left
from arena.native.jit import portable
from arena.native.moveset import WORD_BITS, MoveSet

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

CODE_BITS = 16
CODE_MASK = (1 << CODE_BITS) - 1
MOVES = CELLS * CELLS

# Values of `forced` that name no board.
ANY_BOARD = CELLS
GAME_LOST = CELLS + 1

_EVERY_MOVE = (-1, (1 << (MOVES - WORD_BITS)) - 1)
_BOARD_OF, _CELL_OF = np.divmod(np.arange(MOVES), CELLS)
_SHIFT_OF = CODE_BITS * (np.arange(CELLS) % SIDE)
_SHIFTS = _SHIFT_OF[:SIDE].tolist()


class NineBoard(NamedTuple):
    top: int
    middle: int
    bottom: int
    forced: int  # the board in play
    turn: int  # 0 when the first player is to move, else 1

    def code(self, board: int) -> int:
        row = self.top if board < SIDE else self.middle if board < 2 * SIDE else self.bottom
        return (row >> int(_SHIFT_OF[board])) & CODE_MASK

    def legal(self) -> MoveSet:
        if self.forced >= ANY_BOARD:
            return _EVERY_MOVE
        cells, offset = empty_cells(self.code(self.forced)), CELLS * self.forced
        if offset >= WORD_BITS:
            return 0, cells << (offset - WORD_BITS)
        return shift_left(cells, offset), (cells >> 1) >> (WORD_BITS - 1 - offset)

    def play(self, move: int) -> "NineBoard":
        board, cell = int(_BOARD_OF[move]), int(_CELL_OF[move])
        digit = int(WORTH[cell]) << self.turn
        mark = digit << int(_SHIFT_OF[board])
        return NineBoard(
            self.top + mark * (board < SIDE),
            self.middle + mark * (SIDE <= board < 2 * SIDE),
            self.bottom + mark * (board >= 2 * SIDE),
            GAME_LOST if HAS_LINE[self.code(board) + digit] else cell,
            1 - self.turn,
        )

    def lost(self) -> bool:
        return self.forced == GAME_LOST

    def cell(self, row: int, column: int) -> int:
        move = move_at(row, column)
        return content(self.code(move // CELLS), move % CELLS, self.turn)

    def cells_as_array(self, seat: int) -> Cells:
        codes = [row >> shift & CODE_MASK for row in self[:SIDE] for shift in _SHIFTS]
        return digits_of(codes, seat == 1 + self.turn).take(_MOVE_AT)


@portable
def move_at(row: int, column: int) -> int:
    board = SIDE * (row // SIDE) + column // SIDE
    return CELLS * board + SIDE * (row % SIDE) + column % SIDE


_MOVE_AT = np.array([[move_at(row, column) for column in range(CELLS)] for row in range(CELLS)])
_NUMBERS = range(1, CELLS + 1)

NINEBOARD = Game(
    name="nineboard",
    family="nineboard",
    title="Nine-board tic-tac-toe",
    aliases=("9board",),
    start=NineBoard(0, 0, 0, ANY_BOARD, 0),
    moves=tuple(10 * board + cell for board in _NUMBERS for cell in _NUMBERS),
    short_moves=tuple(cell for _ in _NUMBERS for cell in _NUMBERS),
    notation="a board and then a cell, each from 1 to 9, such as 15",
    shape=(CELLS, CELLS),
    move_at=move_at,
    max_plies=MOVES,
    centre_order=tuple(10 * board + cell for cell in CENTRE_FIRST for board in CENTRE_FIRST),
    lines=tuple(
        tuple((top + row, left + column) for row, column in line)
        for top in range(0, CELLS, SIDE)
        for left in range(0, CELLS, SIDE)
        for line in LINES
    ),
    lines_win=True,
    block=SIDE,
)
