"""64-bit words that behave alike in Python and compiled.

A word is a signed 64-bit integer, so bit 63 is its sign. `&`, `|`, `^` and `~` are always safe.
Whatever can reach bit 63 otherwise must use these functions; compiled, each is one instruction.
"""

from typing import Any

import numpy as np

from .jit import compiled_as

_SIGN = 1 << 63
_ALL = (1 << 64) - 1


def word(value: int) -> int:
    """Keep the low 64 bits of a Python integer, or of a wide one."""
    return ((value + _SIGN) & _ALL) - _SIGN


def add(a: int, b: int) -> int:
    return ((a + b + _SIGN) & _ALL) - _SIGN


def multiply(a: int, b: int) -> int:
    return ((a * b + _SIGN) & _ALL) - _SIGN


def shift_left(bits: int, places: int) -> int:
    return (((bits << places) + _SIGN) & _ALL) - _SIGN


def shift_right(bits: int, places: int) -> int:
    """Shift zeros in, where `>>` would copy the sign."""
    return (bits & _ALL) >> places if places else bits


def popcount(bits: int) -> int:
    return (bits & _ALL).bit_count()


def lowest_bit(bits: int) -> int:
    """Give the index of the lowest set bit. There must be one."""
    return (bits & -bits).bit_length() - 1


def highest_bit(bits: int) -> int:
    """Give the index of the highest set bit. There must be one."""
    return (bits & _ALL).bit_length() - 1


@compiled_as(lambda table, index: word(table[np.uint64(index)]))
def item(table: np.ndarray[Any, Any], index: int) -> int:
    """Read a word from a flat table. Indexing would give Python one of NumPy's integers."""
    return table.item(index)  # type: ignore[no-any-return]
