"""The compiled null-window search: is a position's margin at least some target?

`arena.games.shipped.connect4` draws the bits.
"""

import numpy as np
import numpy.typing as npt

from arena.games.shipped.connect4 import (
    BOARD,
    BOTTOM_ROW,
    CONNECT4,
    FIRST_COLUMN,
    ROWS,
    STRIDE,
    UP,
    has_four,
    winning_cells,
)
from arena.native.bits import highest_bit, multiply, popcount, shift_right, word
from arena.native.jit import kernel, portable

from .connect4_book import EMPTY_IN_BOOK, NOT_LISTED, Book, book_margin

# The nodes visited, and the count at which to give up. Another thread may lower that to 0.
NodeCounter = npt.NDArray[np.int64]
VISITED, ALLOWED = 0, 1

# The moves still to try are the bits of a word, the highest first:
#
#     bit = 8 * promise + rank        promise 0 to 6; rank 0 to 6, from the edge to the centre
_RANK_BITS = 3
_RANK_MASK = (1 << _RANK_BITS) - 1
_MOST_PROMISE = 6
_COLUMN_OF_RANK = np.array(
    [FIRST_COLUMN << (STRIDE * int(column)) for column in reversed(CONNECT4.centre_first())]
)
_UNANSWERABLE = -1

_UPPER_OF_EACH_PAIR = BOTTOM_ROW * 0b101010  # the second, fourth and sixth rows
_ABOVE_THE_BOARD = BOTTOM_ROW << ROWS

_NO_CEILING = 21  # no margin is larger

# An entry of the transposition table is one word, with what is proven of a position's margin:
#
#     60                      12 11        6 5         0
#     [    key, 49 bits        ][ low + 32 ][ high + 32 ]        low <= margin <= high
#
# The whole key is kept, so positions are never confused. An empty slot, 0, matches no key.
Table = npt.NDArray[np.int64]  # its length is a power of two
_BOUND_BITS = 6
_BOUND_MASK = (1 << _BOUND_BITS) - 1
_OFFSET = 1 << (_BOUND_BITS - 1)
_SCATTER = word(0x9E3779B97F4A7C15)


@portable
def _key_of(mover: int, waiter: int) -> int:
    """Make a position's key: the mover's discs, and a bit on top of each column."""
    return mover + (mover | waiter) + BOTTOM_ROW


@portable
def _slot(table: Table, key: int) -> int:
    mixed = multiply(key, _SCATTER)
    return shift_right(shift_right(mixed, 32) * len(table), 32)


@portable
def _recall(table: Table, key: int, low: int, high: int) -> tuple[int, int]:
    """Narrow the bounds by any that the table holds for this key."""
    entry = int(table[_slot(table, key)])
    if entry >> (2 * _BOUND_BITS) != key:
        return low, high
    stored_low = ((entry >> _BOUND_BITS) & _BOUND_MASK) - _OFFSET
    return max(low, stored_low), min(high, (entry & _BOUND_MASK) - _OFFSET)


@portable
def _remember(table: Table, key: int, low: int, high: int) -> None:
    bounds = ((low + _OFFSET) << _BOUND_BITS) | (high + _OFFSET)
    table[_slot(table, key)] = (key << (2 * _BOUND_BITS)) | bounds


@portable
def _playable_cells(empty: int) -> int:
    return ((BOARD ^ empty) + BOTTOM_ROW) & BOARD


@portable
def _is_single(cells: int) -> bool:
    """Say whether there is at most one cell."""
    return cells & (cells - 1) == 0


@portable
def _safe_cells(empty: int, danger: int) -> int:
    """Find the playable cells that do not lose at once, when the opponent wins on `danger`."""
    playable = _playable_cells(empty)
    to_block = playable & danger
    if not _is_single(to_block):
        return 0
    return (to_block if to_block else playable) & ~(danger >> UP)


@portable
def _follow_up_ceiling(mover: int, waiter: int, empty: int, danger: int) -> int:
    """Give the most that the first player, to move, can get if the second merely follows up.

    Answering each disc with one on top of it gives the second player the upper cell of every
    empty pair. The cells left over, in columns of odd height, are even in number and answer each
    other. The first player is granted all of those, but no cell above one that ends the game.
    """
    claimed = empty & _UPPER_OF_EACH_PAIR & ~_playable_cells(empty)
    ends = (claimed & danger) | _ABOVE_THE_BOARD
    below_the_ends = (ends - BOTTOM_ROW) & ~ends
    if has_four(mover | (empty & ~claimed & below_the_ends)):
        return _NO_CEILING
    return -1 if has_four(waiter | claimed) else 0


@portable
def is_spent(counter: NodeCounter) -> bool:
    return bool(counter[VISITED] >= counter[ALLOWED])


@portable
def _queue(mover: int, empty: int, safe: int) -> int:
    """Order the safe moves by their threats. Give `_UNANSWERABLE` if one leaves no safe reply."""
    # Playing just below a threat of one's own lets the opponent block it.
    wasteful = winning_cells(mover, empty) >> UP
    queue = 0
    for rank in range(len(_COLUMN_OF_RANK)):
        disc = safe & int(_COLUMN_OF_RANK[rank])
        if disc:
            threats = winning_cells(mover | disc, empty ^ disc)
            if not _safe_cells(empty ^ disc, threats):
                return _UNANSWERABLE
            promise = 0 if disc & wasteful else min(1 + popcount(threats), _MOST_PROMISE)
            queue |= 1 << ((promise << _RANK_BITS) | rank)
    return queue


@kernel
def probe(
    mover: int, waiter: int, target: int, table: Table, book: Book, counter: NodeCounter
) -> int:
    """Give a bound on the margin: a lower one if it reaches `target`, otherwise an upper one.

    The mover must have no win in one. Once the counter is spent, the answer means nothing.
    """
    counter[VISITED] += 1
    empty = BOARD ^ (mover | waiter)
    cells_left = popcount(empty)
    danger = winning_cells(waiter, empty)
    safe = _safe_cells(empty, danger)

    # 1. The end is in sight.
    if not safe:
        return -(cells_left // 2)
    if cells_left <= 2:
        return 0

    # 2. Bounds that need no search: neither side wins with its next disc.
    low, high = 1 - cells_left // 2, (cells_left - 1) // 2
    if cells_left % 2 == 0 and target >= 0:
        high = min(high, _follow_up_ceiling(mover, waiter, empty, danger))
    if not low < target <= high:
        return low if target <= low else high
    if cells_left == EMPTY_IN_BOOK:
        listed = book_margin(book, mover, waiter)
        if listed != NOT_LISTED:
            return listed

    # 3. A forced move is not worth a slot in the table.
    if _is_single(safe):
        return -probe(waiter, mover | safe, 1 - target, table, book, counter)

    # 4. Bounds from earlier searches, and from looking one move ahead.
    key = _key_of(mover, waiter)
    low, high = _recall(table, key, low, high)
    if not low < target <= high:
        return low if target <= low else high
    queue = _queue(mover, empty, safe)
    win_with_second_disc = (cells_left - 1) // 2
    if queue == _UNANSWERABLE:
        return win_with_second_disc
    high = min(high, win_with_second_disc - 1)
    if high < target:
        return high

    # 5. The safe moves, until one reaches the target.
    best = -_NO_CEILING
    while queue and best < target:
        place = highest_bit(queue)
        queue ^= 1 << place
        disc = safe & int(_COLUMN_OF_RANK[place & _RANK_MASK])
        best = max(best, -probe(waiter, mover | disc, 1 - target, table, book, counter))
        if is_spent(counter):
            return 0
    low, high = (best, high) if best >= target else (low, best)
    _remember(table, key, low, high)
    return best


def wins_in_one(mover: int, waiter: int) -> bool:
    empty = BOARD ^ (mover | waiter)
    return winning_cells(mover, empty) & _playable_cells(empty) != 0
