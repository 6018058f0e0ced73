"""Random numbers that are the same on every machine (SplitMix64).

There is no hidden state: a stream is a key, and `draw(key, n)` is its nth number. Any number
drawn can serve as the key of a further stream.
"""

from collections.abc import Sequence

from .bits import add, multiply, shift_right, word
from .jit import compiled_as, portable

_GOLDEN = word(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = word(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = word(0x94D049BB133111EB)
_SIGN, _ALL = 1 << 63, (1 << 64) - 1
_LOW_HALF = 0xFFFF_FFFF

# Whose stream of a seed: 1 and 2 are the seats.
REFEREE = 3
OPENINGS = 4


def _draw_in_words(key: int, index: int) -> int:
    bits = add(key, multiply(index + 1, _GOLDEN))
    bits = multiply(bits ^ shift_right(bits, 30), _FIRST_MULTIPLIER)
    bits = multiply(bits ^ shift_right(bits, 27), _SECOND_MULTIPLIER)
    return bits ^ shift_right(bits, 31)


@compiled_as(_draw_in_words)
def draw(key: int, index: int) -> int:
    # The same without the calls, which in Python would be a fifth of a cheap game.
    bits = (key + (index + 1) * _GOLDEN) & _ALL
    bits = ((bits ^ (bits >> 30)) * _FIRST_MULTIPLIER) & _ALL
    bits = ((bits ^ (bits >> 27)) * _SECOND_MULTIPLIER) & _ALL
    return (bits ^ (bits >> 31) ^ _SIGN) - _SIGN


@portable
def stream(seed: int, owner: int) -> int:
    """Give the key of the stream that a seat, the referee or the openings have under `seed`."""
    return draw(draw(seed, 0), owner)


@portable
def below(bits: int, bound: int) -> int:
    """Turn a drawn number into one of 0 ... bound - 1, for a small bound."""
    return (((bits >> 32) & 0xFFFF_FFFF) * bound) >> 32


@portable
def low_below(bits: int, bound: int) -> int:
    """Do as `below` does with the low half of the bits, which is one vector instruction."""
    return shift_right(multiply(bits & _LOW_HALF, bound & _LOW_HALF), 32)


def choice(items: Sequence[int], key: int, index: int) -> int:
    """Pick an item with the `index`th draw of a stream. This is for Python alone."""
    return items[below(draw(key, index), len(items))]
