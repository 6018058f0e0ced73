"""Connect Four heuristics, on the bitboards drawn in `arena.games.shipped.connect4`."""

from collections import Counter

import numpy as np

from arena.games.shipped.connect4 import (
    ACROSS,
    BOARD,
    BOTTOM_ROW,
    CONNECT4,
    FALLING,
    RISING,
    UP,
    Connect4,
    bit_at,
    winning_cells,
)
from arena.native.bits import popcount
from arena.native.jit import portable

from .registry import DECISIVE, Floats, heuristic, weighed

Counts = tuple[int, int, int]  # of ones, twos and threes

_LINES = [sorted(bit_at(*square) for square in line) for line in CONNECT4.lines]


def _line_starts(step: int) -> int:
    """Mark the lowest cell of each winning line in a direction."""
    return sum(line[0] for line in _LINES if line[1] == line[0] << step)


def _covered(step: int) -> int:
    """Mark the cells on any winning line in a direction, which leaves out short diagonals."""
    starts = _line_starts(step)
    return starts | starts << step | starts << 2 * step | starts << 3 * step


_STEPS = (UP, ACROSS, RISING, FALLING)
_STARTS = tuple(map(_line_starts, _STEPS))
_UNCOVERED = tuple(BOARD & ~_covered(step) for step in _STEPS)  # only diagonals miss any cell
_CORNERS = sum(_UNCOVERED)

# Plane n holds the cells whose number of winning lines has bit n set.
_LINES_THROUGH = Counter(cell for line in _LINES for cell in line)
_PLANES = tuple(sum(c for c, lines in _LINES_THROUGH.items() if lines >> n & 1) for n in range(4))

_ODD_ROWS = BOTTOM_ROW * 0b010101  # counted from 1 at the bottom

_MOVER_WEIGHTS, _WAITER_WEIGHTS, _LAST_MOVER, _ITS_SCORE = 0, 3, 6, 7  # in `consecutive`'s table


@portable
def _runs(discs: int, table: Floats, weights_at: int) -> float:
    # In one of the diagonal directions, no line passes through a cell near a corner.
    singles, pairs, triples = len(_STEPS) * popcount(discs) - popcount(discs & _CORNERS), 0, 0
    for direction in range(len(_STEPS)):
        step = _STEPS[direction]
        paired = discs & (discs >> step) & ~_UNCOVERED[direction]
        pairs += popcount(paired)
        triples += popcount(paired & (paired >> step))
    # So far longer runs were counted too: a run of three holds two pairs and three singles.
    twos = pairs - 2 * triples
    ones = singles - 2 * twos - 3 * triples
    score = ones * table[weights_at] + twos * table[weights_at + 1]
    return float(score + triples * table[weights_at + 2])


def _with_a_memory(mover: Floats, waiter: Floats) -> Floats:
    return np.array([*mover, *waiter, 0, 0])  # a float holds a bitboard of 49 bits exactly


@heuristic(CONNECT4, weights=(1, 25, 100), table=_with_a_memory, default=True)
def consecutive(state: Connect4, table: Floats, last_move: int) -> float:
    """Unbroken runs of one, two and three discs."""
    # Every move from one position leaves the other side's discs, and their score, as they were.
    if table[_LAST_MOVER] != state.mover:
        table[_LAST_MOVER] = state.mover
        table[_ITS_SCORE] = _runs(state.mover, table, _MOVER_WEIGHTS)
    return float(table[_ITS_SCORE] - _runs(state.waiter, table, _WAITER_WEIGHTS))


@portable
def _open_lines(own: int, other: int) -> Counts:
    ones = twos = threes = 0
    for direction in range(len(_STEPS)):
        step = _STEPS[direction]
        spoiled = other | (other >> step)
        still_open = _STARTS[direction] & ~(spoiled | (spoiled >> (2 * step)))
        # Add up each line's four cells in binary, at the line's lowest cell.
        odd_pair, full_pair = own ^ (own >> step), own & (own >> step)
        odd_far = odd_pair >> (2 * step)
        low = (odd_pair ^ odd_far) & still_open
        high = (full_pair | (full_pair >> (2 * step)) | (odd_pair & odd_far)) & still_open
        ones += popcount(low & ~high)
        twos += popcount(high & ~low)
        threes += popcount(low & high)
    return ones, twos, threes


@heuristic(CONNECT4, weights=(1, 1, 1))
def open_lines(state: Connect4, table: Floats, last_move: int) -> float:
    """Winning lines with one, two and three own discs and none of the opponent's."""
    mover, waiter = state.mover, state.waiter
    return weighed(_open_lines(mover, waiter), _open_lines(waiter, mover), table)


@portable
def _lines_through(discs: int) -> int:
    total = 0
    for plane in range(len(_PLANES)):
        total += popcount(discs & _PLANES[plane]) << plane
    return total


@heuristic(CONNECT4)
def cells(state: Connect4, table: Floats, last_move: int) -> float:
    """The number of winning lines through each disc."""
    return _lines_through(state.mover) - _lines_through(state.waiter)


@portable
def _above(cells: int) -> int:
    """Mark every cell that is above one of these in its column."""
    marked = cells | (BOTTOM_ROW + BOARD)  # the empty top row stops the borrow in each column
    return ~(marked ^ (marked - BOTTOM_ROW)) & BOARD


@portable
def _prospects(discs: int, threats: int, opposed: int, good_rows: int) -> Counts:
    timely = threats & good_rows & ~_above(opposed & ~good_rows)
    return _lines_through(discs), popcount(threats), popcount(timely)


@heuristic(CONNECT4, weights=(1, 6, 20))
def threats(state: Connect4, table: Floats, last_move: int) -> float:
    """Central discs; cells that would win; and those of them that the filling board will give.

    As columns fill, the first player gets the odd rows and the second the even ones. A threat
    on such a row tends to decide the game, unless the opponent has one of their own beneath it.
    """
    mover, waiter = state.mover, state.waiter
    filled = mover | waiter
    empty, playable = BOARD & ~filled, (filled + BOTTOM_ROW) & BOARD
    ours, theirs = winning_cells(mover, empty), winning_cells(waiter, empty)
    if ours & playable:
        return DECISIVE
    forced = theirs & playable
    options = forced if forced else playable
    if popcount(forced) > 1 or options & ~(theirs >> UP) == 0:
        return -DECISIVE
    our_rows = _ODD_ROWS if popcount(filled) % 2 == 0 else ~_ODD_ROWS
    return weighed(
        _prospects(mover, ours & ~playable, theirs, our_rows),
        _prospects(waiter, theirs & ~playable, ours, ~our_rows),
        table,
    )
