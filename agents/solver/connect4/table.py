"""The transposition table: what is proven of a position's margin, in one word.

    60                      12 11        6 5         0
    [    key, 49 bits        ][ low + 32 ][ high + 32 ]        low <= margin <= high

The whole key is kept, so positions are never confused. An empty slot, 0, matches no key.
"""

import numpy as np
import numpy.typing as npt

from arena.games.shipped.connect4 import BOTTOM_ROW
from arena.native.bits import multiply, shift_right, word
from arena.native.jit import portable

Table = npt.NDArray[np.int64]  # its length is a power of two

_BOUND_BITS = 6
_BOUND_MASK = (1 << _BOUND_BITS) - 1
_OFFSET = 1 << (_BOUND_BITS - 1)
_SCATTER = word(0x9E3779B97F4A7C15)


@portable
def key_of(mover: int, waiter: int) -> int:
    """The mover's discs, and a bit on top of each column."""
    return mover + (mover | waiter) + BOTTOM_ROW


@portable
def _slot(table: Table, key: int) -> int:
    mixed = multiply(key, _SCATTER)
    return shift_right(shift_right(mixed, 32) * len(table), 32)


@portable
def recall(table: Table, key: int, low: int, high: int) -> tuple[int, int]:
    """The bounds, narrowed by any that are stored."""
    entry = int(table[_slot(table, key)])
    if entry >> (2 * _BOUND_BITS) != key:
        return low, high
    stored_low = ((entry >> _BOUND_BITS) & _BOUND_MASK) - _OFFSET
    return max(low, stored_low), min(high, (entry & _BOUND_MASK) - _OFFSET)


@portable
def remember(table: Table, key: int, low: int, high: int) -> None:
    bounds = ((low + _OFFSET) << _BOUND_BITS) | (high + _OFFSET)
    table[_slot(table, key)] = (key << (2 * _BOUND_BITS)) | bounds
