"""Integers of more than 64 bits, for large boards.

In Python they are ordinary integers. Compiled, each has a fixed number of words, and `&`, `|`, `^`,
`~`, `+`, `-`, `*`, `<<`, `>>` and comparisons give what Python gives, as long as the result fits.
As a set of moves, bit n of one is move n.
"""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from . import bits, moveset
from .bits import lowest_bit, word
from .jit import compiled_as, compiled_for, portable
from .moveset import WORD_BITS


class Wide(int):
    """A constant with room for `size` bits. Compiled, whatever is made from it is as wide.

    A state's field is wide if its default is one of these.
    """

    words: int

    def __new__(cls, value: int, size: int) -> Self:
        wide = super().__new__(cls, value)
        wide.words = size // WORD_BITS + 1  # with a bit to spare, for the sign
        return wide

    def __getnewargs__(self) -> Any:
        return int(self), self.words * WORD_BITS - 1


def popcount(value: int) -> int:
    """Count the set bits of a word, or of a wide integer that is not negative."""
    return value.bit_count() if value >= 0 else bits.popcount(value)


def highest_bit(value: int) -> int:
    """Give the index of the highest set bit of a positive wide integer."""
    return value.bit_length() - 1


# What `bits` has for a word, so that one source can be built on either.


@portable
def add(a: int, b: int) -> int:
    return a + b


@portable
def shift_left(value: int, places: int) -> int:
    return value << places


@portable
def shift_right(value: int, places: int) -> int:
    return value >> places


def table(values: Sequence[int]) -> Callable[[int], int]:
    """Make a portable function that gives these values by index: words, or of up to two words."""
    words = np.array([word(value >> half) for value in values for half in (0, WORD_BITS)])
    zero = Wide(0, WORD_BITS * values[0].words - 1) if isinstance(values[0], Wide) else 0
    is_long, plain = getattr(zero, "words", 1) > 1, list(map(int, values))

    def from_words(index: int) -> int:
        low = zero | bits.item(words, 2 * index)
        if not is_long:
            return low
        # The low word's sign has spread over the high one.
        return low ^ ((low >> WORD_BITS ^ bits.item(words, 2 * index + 1)) << WORD_BITS)

    return compiled_as(from_words)(lambda index: plain[index])


def words_of(state: Any) -> tuple[int, ...]:
    """Give all the words of a state's fields. This exists only in compiled code."""
    raise NotImplementedError


@compiled_for(moveset.is_empty, Wide)
def _is_empty(moves: int) -> bool:
    return moves == 0


@compiled_for(moveset.size, Wide)
def _size(moves: int) -> int:
    return popcount(moves)


@compiled_for(moveset.contains, Wide)
def _contains(moves: int, move: int) -> bool:
    return word(moves >> move) & 1 != 0


@compiled_for(moveset.first, Wide)
def _first(moves: int) -> int:
    return lowest_bit(moves)


@compiled_for(moveset.rest, Wide)
def _rest(moves: int) -> int:
    return moves & (moves - 1)


@compiled_for(moveset.narrowed, Wide)
def _narrowed(moves: int, move: int) -> int:
    one = (moves & 0) | 1  # as wide as the moves
    return one << move


@compiled_for(moveset.without, Wide)
def _without(moves: int, move: int) -> int:
    one = (moves & 0) | 1
    return moves & ~(one << move)


@compiled_for(moveset.nth, Wide)
def _nth(moves: int, index: int) -> int:
    """Find the nth move without a branch, as `moveset.nth_bit` does."""
    words, chosen, skipped = words_of((moves,)), word(moves), 0
    for number in range(1, len(words)):
        below = popcount(chosen)
        is_above = -(index >= below)
        chosen ^= (chosen ^ words[number]) & is_above
        skipped, index = skipped + (WORD_BITS & is_above), index - (below & is_above)
    return skipped + moveset.nth_bit(chosen, index)


@compiled_for(moveset.typed, Wide)
def _typed(moves: int) -> int:
    return moves
