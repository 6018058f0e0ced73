"""Ultimate tic-tac-toe heuristics. Small boards are looked up in the tables of `subboards`."""

import numpy as np

from arena.games.shipped.subboard import CELLS, CODES, LINES, SIDE
from arena.games.shipped.ultimate import CODE_OF, ULTIMATE, Ultimate, on_board
from arena.native.bits import popcount
from arena.native.jit import portable

from .registry import Floats, heuristic, weighed
from .subboards import open_lines_table, register_line_heuristics

_LINES = tuple(sum(1 << (SIDE * row + column) for row, column in line) for line in LINES)
_SMALL_WEIGHTS = 2
_SMALL_TABLE = 4  # where it starts, after both sides' weights for the large board


@portable
def _code(state: Ultimate, board: int) -> int:
    """With the side to move as the first player."""
    return int(CODE_OF[on_board(state.mover, board)] + 2 * CODE_OF[on_board(state.waiter, board)])


@portable
def _large_lines(won: int, in_play: int) -> tuple[int, int]:
    """The lines of boards that it can still win, and has one and two of."""
    ones = twos = 0
    for line in _LINES:
        count = popcount(line & won) if line & ~(won | in_play) == 0 else 0
        ones, twos = ones + (count == 1), twos + (count == 2)
    return ones, twos


def _table(mover: Floats, waiter: Floats) -> Floats:
    small = open_lines_table(mover[:_SMALL_WEIGHTS], waiter[:_SMALL_WEIGHTS])[:CODES]
    return np.concatenate([mover[_SMALL_WEIGHTS:], waiter[_SMALL_WEIGHTS:], small])


@heuristic(ULTIMATE.name, weights=(1,))
def boards(state: Ultimate, table: Floats, last_move: int) -> float:
    """The boards that it has won."""
    return weighed((popcount(state.mover_boards),), (popcount(state.waiter_boards),), table)


@heuristic(ULTIMATE.name, weights=(1, 6, 10, 25), table=_table, default=True)
def lines(state: Ultimate, table: Floats, last_move: int) -> float:
    """Open lines with one and two marks on the boards in play; then with one and two won boards."""
    total, in_play = 0.0, 0
    for board in range(CELLS):
        if on_board(state.free, board) != 0:
            total += table[_SMALL_TABLE + _code(state, board)]
            in_play |= 1 << board
    ours = _large_lines(state.mover_boards, in_play)
    return total + weighed(ours, _large_lines(state.waiter_boards, in_play), table)


def small_boards(state: Ultimate, table: Floats, last_move: int) -> float:
    total = 0.0
    for board in range(CELLS):
        total += table[_code(state, board)]
    return total


register_line_heuristics(ULTIMATE.name, small_boards, default=False)
