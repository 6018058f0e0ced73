"""The 12-ply opening book of the `bitbully-databases` package, searched where it lies on disk.

It is a sorted list of five-byte entries: a position's code, signed and big-endian, then its value.

    code     for each column, its discs from the bottom up (10 the first player's, 11 the
             second's) and then 0; one more 0 makes 32 bits
    value    0 a draw, 100 - n a win in n plies for the first player, n - 100 a loss

Of a position and its mirror image only one is listed. Those won in one move are left out.
"""

import functools

import numpy as np
import numpy.typing as npt

from arena.games.shipped.connect4 import COLUMNS, ROWS, STRIDE
from arena.native.jit import portable

Book = npt.NDArray[np.int8]

BOOK_PLIES = 12
EMPTY_IN_BOOK = ROWS * COLUMNS - BOOK_PLIES
NOT_LISTED = 127

NO_BOOK: Book = np.frombuffer(b"", np.int8)  # read-only like the real one, to share compiled code

_CODE_BYTES = 4
_ENTRY_BYTES = _CODE_BYTES + 1
_SIGN = 1 << 31
_WIN_NOW = 100


@functools.cache
def installed_book() -> Book:
    """Open the book, or give `NO_BOOK` if the `book` extra is not installed."""
    try:
        from bitbully_databases import BitBullyDatabases
    except ModuleNotFoundError:
        return NO_BOOK
    path = BitBullyDatabases.get_database_path("12-ply-dist")
    return np.asarray(np.memmap(path, np.int8, mode="r"))


@portable
def _code(first: int, second: int, mirrored: bool) -> int:
    code = 0
    for column in range(COLUMNS):
        cell = 1 << (STRIDE * (COLUMNS - 1 - column if mirrored else column))
        while (first | second) & cell:
            code = (code << 2) | (0b10 if first & cell else 0b11)
            cell <<= 1
        code <<= 1
    return ((code << 1) ^ _SIGN) - _SIGN


@portable
def _code_at(book: Book, entry: int) -> int:
    start = entry * _ENTRY_BYTES
    code = int(book[start])
    for byte in range(1, _CODE_BYTES):
        code = (code << 8) | (int(book[start + byte]) & 0xFF)
    return code


@portable
def _value(book: Book, code: int) -> int:
    low, high = 0, len(book) // _ENTRY_BYTES
    while low < high:
        middle = (low + high) // 2
        listed = _code_at(book, middle)
        if listed == code:
            return int(book[middle * _ENTRY_BYTES + _CODE_BYTES])
        low, high = (middle + 1, high) if listed < code else (low, middle)
    return NOT_LISTED


@portable
def book_margin(book: Book, mover: int, waiter: int) -> int:
    """Look up the margin of a position with 12 discs, or give `NOT_LISTED`."""
    value = _value(book, _code(mover, waiter, False))
    if value == NOT_LISTED:
        value = _value(book, _code(mover, waiter, True))
    if value in (0, NOT_LISTED):
        return value
    plies = _WIN_NOW - abs(value)
    margin = (EMPTY_IN_BOOK - plies) // 2 + 1
    return margin if value > 0 else -margin
