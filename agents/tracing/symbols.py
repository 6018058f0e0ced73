"""The kinds of value that stand for something which depends on the board. Each is exact."""

import enum
import itertools
import re
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np

_PLAIN = (int, float, str, bytes, type(None), np.generic, enum.Enum, range, complex, re.Pattern)
_serial_numbers = itertools.count()


class Untraceable(BaseException):
    """The function does something that has no exact model. Its own `except` cannot catch this."""

    place = ""  # the user's line, once that is known


class TooWide(Untraceable):
    """A value depends on too many cells for a table to list it."""


class Symbol:
    """Code that is not traced cannot look at a symbol, and so cannot be misled by one."""

    __slots__ = ()

    def _refuse(self, *_: object) -> NoReturn:
        raise getattr(self, "error", Untraceable("a library looks at what depends on the board"))

    __bool__ = __index__ = __float__ = __hash__ = __str__ = __repr__ = __format__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse


class Variable:
    """A whole number below `size`: an input such as a cell, or else the value of `definition`."""

    __slots__ = ("definition", "groups", "is_a_count", "number", "size", "winning_lines")

    def __init__(self, size: int, definition: Symbol | None = None) -> None:
        self.size, self.definition, self.number = size, definition, next(_serial_numbers)
        self.groups = 0  # a bit for each row, column, diagonal or small board that holds the cell
        self.winning_lines: list[tuple[Variable, ...]] = []  # that start with this cell
        self.is_a_count = False  # of conditions that hold


class Facts(NamedTuple):
    """What is known of a number on every board."""

    kinds: frozenset[type]
    scale: int  # the power of two that makes it whole; 0 if adding it could round
    low: float
    high: float
    bulk: float  # bounds any sum of its terms; without a scale, only its values that are integers


class Content:
    """A code for each choice of some variables, and the value that each code stands for."""

    __slots__ = ("codes", "facts", "has_failure", "values")

    def __init__(self, codes: np.ndarray[Any, Any], values: tuple[Any, ...]) -> None:
        self.codes, self.values = codes, values
        self.has_failure = any(type(value) is Failure for value in values)
        self.facts: Facts | bool | None = False  # until they are asked for


class Table(Symbol):
    """Any Python value, listed for every choice of a few variables. A condition is one of bools."""

    __slots__ = ("content", "variables")

    def __init__(self, variables: tuple[Variable, ...], content: Content) -> None:
        self.variables, self.content = variables, content


class Formula(Symbol):
    """A step of arithmetic on numbers that depend on too many cells for one table."""

    __slots__ = ("depth", "facts", "operands", "operation", "table", "variables")

    def __init__(self, operation: Callable[..., Any], operands: tuple[Any, ...], facts: Facts):
        self.operation, self.operands, self.facts = operation, operands, facts
        self.depth = 0  # in a chain of additions, the number of them
        self.variables: tuple[Variable, ...] | None = None  # if one table could list them all
        self.table: Any = None  # the same as a table, once that has been asked for


class Choice(Symbol):
    """One of several objects, such as lists. `key` is a table of their places."""

    __slots__ = ("key", "options")

    def __init__(self, key: Table, options: tuple[Any, ...]) -> None:
        self.key, self.options = key, options


class Maybe(Symbol):
    """An item of a list, set or dict that is there only on the boards where `guard` holds."""

    __slots__ = ("guard", "item", "number")

    def __init__(self, guard: Any, item: Any) -> None:
        self.guard, self.item, self.number = guard, item, next(_serial_numbers)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash((Maybe, self.number))


class Text(Symbol):
    """A string, as its characters."""

    __slots__ = ("characters",)

    def __init__(self, characters: tuple[Any, ...]) -> None:
        self.characters = characters


class Word(Symbol):
    """A whole number, as a condition for each bit. The last stands for all the higher ones."""

    __slots__ = ("bits",)

    def __init__(self, bits: tuple[Any, ...]) -> None:
        self.bits = bits


class Binary(Symbol):
    """A word in binary digits, of which only the ones can be counted."""

    __slots__ = ("word",)

    def __init__(self, word: Word) -> None:
        self.word = word


class Unknown(Symbol):
    """A value that may be passed about and computed with, but must not decide the score."""

    __slots__ = ("error",)

    def __init__(self, error: Untraceable) -> None:
        self.error = error

    def __deepcopy__(self, copies: object) -> "Unknown":
        return self


class Failure(NamedTuple):
    """A table's entry where the real function raised. Without a `kind`, no model is sure."""

    kind: type[BaseException] | None


class Alike(NamedTuple):
    """A table's entry whose value is known, though not its type: 1 or 1.0, say."""

    values: tuple[Any, ...]


class Unordered(list[Any]):
    """A list that was made from a set, and so has an order that tracing cannot know."""


UNSURE = Failure(None)
ABSENT = Maybe(False, None)


def is_plain(value: Any) -> bool:
    """Say whether a value is known and can never change."""
    if isinstance(value, tuple | frozenset):
        return all(map(is_plain, value))
    return isinstance(value, _PLAIN)


def parts_of(item: Any) -> tuple[Any, Any]:
    """Give the condition under which an item is there, and the item."""
    return (item.guard, item.item) if type(item) is Maybe else (True, item)


def has_gaps(items: Any) -> bool:
    """Say whether some of the items are there only on some boards."""
    return Maybe in map(type, items)
