"""Sets of moves, numbered 0 to 127, in two words:

(low, high)    low: bit n is move n        high: bit n is move 64 + n

Compiled, these functions also take the larger sets of `wide` and `movelist`.
"""

import functools

import numpy as np

from .bits import add, lowest_bit, popcount, shift_left, shift_right, word
from .jit import portable

MAX_MOVES = 2**16
NO_MOVE = -1
WORD_BITS = 64

MoveSet = tuple[int, int]

_BYTE_BITS, _BYTE = 8, 0xFF
_IS_CLEAR = ~np.arange(_BYTE + 1)[:, None] >> np.arange(_BYTE_BITS) & 1
_NTH_IN_BYTE = np.argsort(_IS_CLEAR, axis=1, kind="stable").astype(np.int8)


@portable
def is_empty(moves: MoveSet) -> bool:
    return (moves[0] | moves[1]) == 0


@portable
def size(moves: MoveSet) -> int:
    return popcount(moves[0]) + popcount(moves[1])


@portable
def contains(moves: MoveSet, move: int) -> bool:
    half = moves[0] if move < WORD_BITS else moves[1]
    return (half >> (move & (WORD_BITS - 1))) & 1 != 0


@portable
def first(moves: MoveSet) -> int:
    if moves[0] != 0 or moves[1] == 0:
        return lowest_bit(moves[0])
    return WORD_BITS + lowest_bit(moves[1])


@portable
def rest(moves: MoveSet) -> MoveSet:
    """Give all the moves but the first."""
    low, high = moves
    return low & add(low, -1), (high if low != 0 else high & add(high, -1))


@portable
def without(moves: MoveSet, move: int) -> MoveSet:
    """Remove a move, which must be in the set. A high word that is always 0 costs nothing."""
    bit = shift_left(1, move & (WORD_BITS - 1))
    if moves[1] == 0 or move < WORD_BITS:
        return moves[0] ^ bit, moves[1]
    return moves[0], moves[1] ^ bit


@portable
def nth(moves: MoveSet, index: int) -> int:
    low, high = moves
    if high == 0 and shift_right(low, _BYTE_BITS) == 0:
        return _nth_in_byte(low, index)
    if index < popcount(low):
        return nth_bit(low, index)
    return WORD_BITS + nth_bit(high, index - popcount(low))


@portable
def nth_bit(bits: int, index: int) -> int:
    """Find the nth set bit by halving the word, with no branch for a random index to mislead."""
    skipped = 0
    for half in (32, 16, 8):
        below = popcount(shift_right(bits, skipped) & ((1 << half) - 1))
        is_above = -(index >= below)
        skipped, index = skipped + (half & is_above), index - (below & is_above)
    return skipped + _nth_in_byte(shift_right(bits, skipped), index)


@portable
def _nth_in_byte(bits: int, index: int) -> int:
    return word(int(_NTH_IN_BYTE[bits & _BYTE, index]))  # compiled, `int` alone keeps 8 bits


@portable
def only(move: int) -> MoveSet:
    bit = shift_left(1, move & (WORD_BITS - 1))
    return (bit, 0) if move < WORD_BITS else (0, bit)


@portable
def narrowed(moves: MoveSet, move: int) -> MoveSet:
    """Keep only this move, in a set of the same kind. A word that is always 0 stays a constant."""
    low, high = only(move)
    return moves[0] & low, moves[1] & high


@portable
def typed(moves: MoveSet) -> MoveSet:
    """Give the same set without Numba's literal types, as a kernel must pass it to itself."""
    return moves[0] | 0, moves[1] | 0


@functools.lru_cache(maxsize=8192)
def members(moves: MoveSet | int) -> tuple[int, ...]:
    """List the moves of two words or of one wide integer, ascending. This is for Python alone."""
    if not isinstance(moves, int):
        low, high = (int(half) % 2**WORD_BITS for half in moves)
        moves = high << WORD_BITS | low
    return tuple([move for move, bit in enumerate(reversed(f"{moves:b}")) if bit == "1"])
