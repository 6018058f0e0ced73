"""A 3x3 board as one number, and tables over all 19,683 of them.

The number has a base-3 digit for each cell: 0 empty, 1 the first player, 2 the second.

    cell    1 2 3       worth     1    3    9
            4 5 6                27   81  243
            7 8 9               729 2187 6561
"""

import numpy as np

from arena.games.game import straight_lines
from arena.games.state import EMPTY, MOVER, WAITER, Cells
from arena.native.jit import portable

SIDE = 3
CELLS = SIDE * SIDE
CODES = 3**CELLS
ALL_CELLS = (1 << CELLS) - 1
CENTRE_FIRST = (5, 1, 3, 7, 9, 2, 4, 6, 8)
LINES = straight_lines((SIDE, SIDE), SIDE)

WORTH = 3 ** np.arange(CELLS)
DIGITS = (np.arange(CODES)[:, None] // WORTH % 3).astype(np.int8)
"""The digit of each cell, indexed by code and cell."""

LINE_DIGITS = DIGITS[:, [[SIDE * row + column for row, column in line] for line in LINES]]
"""The same digits, indexed by code, line and place along the line."""

EMPTY_CELLS = ((DIGITS == 0) @ (1 << np.arange(CELLS))).astype(np.int16)
HAS_LINE = np.any((LINE_DIGITS.min(2) == LINE_DIGITS.max(2)) & (LINE_DIGITS[:, :, 0] > 0), axis=1)


@portable
def content(code: int, cell: int, turn: int) -> int:
    """Say what a cell holds. `turn` is 0 if the first player is to move, and 1 if the second is."""
    digit = code // int(WORTH[cell]) % 3
    if digit == 0:
        return EMPTY
    return MOVER if digit == turn + 1 else WAITER


def digits_of(codes: list[int], as_they_are: bool) -> Cells:
    """Give a row of digits for each board, perhaps with the two players exchanged."""
    digits = DIGITS.take(codes, axis=0).astype(np.int64)
    return digits if as_they_are else -digits % 3


@portable
def empty_cells(code: int) -> int:
    """Give a mask in which bit n is set when cell n + 1 is empty."""
    return int(EMPTY_CELLS[code]) & ALL_CELLS
