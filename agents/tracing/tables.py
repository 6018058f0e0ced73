"""Tables, and `lift`, which does any pure operation on them by calling the real thing.

One window of a board is much like the next, so results are kept by the tables' contents, whatever
cells those belong to. Equal tables are the same object.
"""

import copy
import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .symbols import (
    UNSURE,
    Alike,
    Content,
    Failure,
    Table,
    TooWide,
    Untraceable,
    Variable,
    is_plain,
)

MOST_ENTRIES = 3**9  # a small board of Ultimate
FEW_ENTRIES = 3**6  # for cells that are not in one line
_GROWING, _MOST_EXPONENT = (operator.pow, operator.lshift), 2000
_MOST_CONTENTS_KEPT = 50_000
_KEYS_A_CALL = 10
_ENTRIES_A_CALL = 200  # spreading so many takes about as long as one call

Codes = np.ndarray[Any, Any]
Variables = tuple[Variable, ...]


@dataclass(frozen=True, eq=False)
class _Pattern:
    """How some tables overlap, without naming their variables. Equal ones are the same object."""

    sizes: tuple[int, ...]
    places: tuple[tuple[int, ...], ...]  # of each table's variables
    winning_lines: tuple[tuple[int, ...], ...]


_pattern = functools.cache(_Pattern)


class Union(NamedTuple):
    variables: Variables
    size: int
    is_in_line: bool
    is_flat: bool  # one table over them all is worth its size
    pattern: _Pattern


class Effort:
    """Counts work, so that a trace gives up at the same point on every machine."""

    left = 0

    @classmethod
    def spend(cls, amount: int) -> None:
        cls.left -= amount
        if cls.left < 0:
            raise Untraceable("it takes too many steps")


_contents: dict[object, Content] = {}
_results: dict[object, tuple[tuple[int, ...], Any]] = {}
of_this_trace: dict[object, Any] = {}
"""Tables, formulas and variables by what they are made of."""


def start_afresh(effort: int) -> None:
    Effort.left = effort
    of_this_trace.clear()
    if len(_results) > _MOST_CONTENTS_KEPT:
        _contents.clear()
        _results.clear()


def listed(variable: Variable, values: Sequence[Any]) -> Any:
    """Make the table that has a value for each of a variable's. `values` must never change."""
    key = (listed, values if type(values) is range else ByIdentity(values))
    if key not in _results:
        Effort.spend(len(values))
        _results[key] = _reduced(np.arange(variable.size), values)
    return _table((variable,), _results[key])


def relabelled(table: Table, values: Sequence[Any]) -> Any:
    """Make the table that has these values in place of a table's own."""
    key = (table.content, *([values] if type(values) is range else map(key_of, values)))
    Effort.spend(len(values) // _KEYS_A_CALL)
    if key not in _results:
        _results[key] = _reduced(table.content.codes, values)
    return _table(table.variables, _results[key])


def places_in(table: Table) -> Any:
    """Make the table of each entry's place among a table's values."""
    return relabelled(table, range(len(table.content.values)))


def lift(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function once for each different choice of its arguments. An error is a `Failure`."""
    if not (each := tuple([a.variables for a in arguments if type(a) is Table])):
        return _table((), _reduced(np.array(0), [_outcome(function, arguments)]))
    union = of_this_trace.get(each) or _union(each)
    if not union.is_flat:
        arguments, union = _narrowed(arguments, union)
    parts = [a.content if type(a) is Table else key_of(a) for a in arguments]
    key = (function, union.pattern, *parts)
    Effort.left -= 1
    if (result := _results.get(key)) is None:
        result = _results[key] = _tabulated(function, arguments, union.pattern)
    return _table(union.variables, result)


def union_of(tables: Iterable[Any]) -> Union:
    """Put together the variables of tables, or of formulas that have few."""
    each = tuple([table.variables for table in tables])
    return of_this_trace.get(each) or _union(each)


def key_of(value: Any) -> object:
    """Give what is equal only for values that no code could tell apart."""
    kind = type(value)
    if kind is int or kind is str or kind is bool:
        return kind, value
    if isinstance(value, float | np.floating):
        return kind, repr(value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, key_of(value.tolist())
    if isinstance(value, dict):
        return kind, *map(key_of, value.items())
    if isinstance(value, list | tuple | set | frozenset):
        return kind, *map(key_of, value)
    return (kind, value) if is_plain(value) else ByIdentity(value)


class ByIdentity:
    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.value is self.value


def _union(each: tuple[Variables, ...]) -> Union:
    variables = tuple(sorted(set().union(*each), key=operator.attrgetter("number")))
    place = {variable: n for n, variable in enumerate(variables)}
    sizes = tuple(variable.size for variable in variables)
    size = math.prod(sizes)
    are_in_line = functools.reduce(operator.and_, (v.groups for v in variables), -1) != 0
    has_grown = len(variables) > max(map(len, each))
    is_flat = not has_grown or size <= (MOST_ENTRIES if are_in_line else FEW_ENTRIES)
    lines = (line for variable in variables if is_flat for line in variable.winning_lines)
    inside = tuple(tuple(map(place.__getitem__, line)) for line in lines if place.keys() >= {*line})
    places = tuple(tuple(place[variable] for variable in own) for own in each)
    union = Union(variables, size, are_in_line, is_flat, _pattern(sizes, places, inside))
    of_this_trace[each] = union
    return union


def _narrowed(arguments: Sequence[Any], whole: Union) -> tuple[tuple[Any, ...], Union]:
    """Let the largest tables stand for themselves, in place of their cells, until few are left."""
    tables = {id(each): each for each in arguments if type(each) is Table}
    best = tuple(arguments), whole
    for table in sorted(tables.values(), key=lambda table: -table.content.codes.size):
        if len(table.content.values) < table.content.codes.size:
            arguments = [_as_a_variable(each) if each is table else each for each in arguments]
            union = union_of(each for each in arguments if type(each) is Table)
            if union.is_flat:
                return tuple(arguments), union
            best = min(best, (tuple(arguments), union), key=lambda each: each[1].size)
    if best[1].size > MOST_ENTRIES:
        raise TooWide("it needs a value that depends on too many cells at once")
    return best


def _as_a_variable(table: Table) -> Table:
    values = table.content.values
    codes = places_in(table)
    return listed(variable_for(codes, len(values)), values)  # type: ignore[no-any-return]


def variable_for(definition: Any, size: int) -> Variable:
    """Give the one variable that stands for a whole number below `size`."""
    if (key := (Variable, id(definition))) not in of_this_trace:
        of_this_trace[key] = Variable(size, definition)
    return of_this_trace[key]  # type: ignore[no-any-return]


def _tabulated(
    function: Callable[..., Any], arguments: Sequence[Any], pattern: _Pattern
) -> tuple[tuple[int, ...], Any]:
    # 1. Number the different choices of the arguments.
    contents = [each.content for each in arguments if type(each) is Table]
    spread = [_spread(c, p, pattern.sizes) for c, p in zip(contents, pattern.places, strict=True)]
    choices, count = np.zeros(math.prod(pattern.sizes), np.intp), 1
    for content, codes in zip(contents, spread, strict=True):
        choices, count = choices * len(content.values) + codes, count * len(content.values)
        if count > MOST_ENTRIES:
            different, choices = np.unique(choices, return_inverse=True)
            count = len(different)

    # 2. A choice that only a finished game has may give anything, since no such game is scored.
    choices, firsts = _in_order_of_appearance(choices, count)
    if pattern.winning_lines:
        is_needed = np.bincount(choices[_unfinished(pattern.sizes, pattern.winning_lines)]) > 0
        firsts = firsts[: len(is_needed)] * is_needed
        choices = np.where(choices < len(is_needed), choices, 0)

    # 3. Call the function for each.
    kinds = math.prod(2 if Alike in map(type, content.values) else 1 for content in contents)
    Effort.spend(len(firsts) * kinds**2 + len(spread) * len(choices) // _ENTRIES_A_CALL)
    picked = (
        [content.values[code] for code in codes[firsts].tolist()]
        for content, codes in zip(contents, spread, strict=True)
    )
    columns = [next(picked) if type(each) is Table else [each] * len(firsts) for each in arguments]
    values = [_outcome(function, row) for row in zip(*columns, strict=True)]
    return _reduced(choices.reshape(pattern.sizes), values)


def _spread(content: Content, places: tuple[int, ...], sizes: tuple[int, ...]) -> Codes:
    shape = [size if place in places else 1 for place, size in enumerate(sizes)]
    return np.broadcast_to(content.codes.reshape(shape), sizes).ravel()


@functools.cache
def _unfinished(sizes: tuple[int, ...], lines: tuple[tuple[int, ...], ...]) -> Codes:
    cells = np.indices(sizes).reshape(len(sizes), -1)
    won = [(cells[list(line)] == piece).all(axis=0) for line in lines for piece in (1, 2)]
    return ~np.any(won, axis=0)  # type: ignore[no-any-return]


def _in_order_of_appearance(codes: Codes, count: int) -> tuple[Codes, Codes]:
    """Number codes anew, and give the first place of each too."""
    firsts = np.full(count, len(codes))
    np.minimum.at(firsts, codes, np.arange(len(codes)))
    present = np.argsort(firsts)[: np.count_nonzero(firsts < len(codes))]
    numbers = np.zeros(count, np.intp)
    numbers[present] = np.arange(len(present))
    return numbers[codes], firsts[present]


def _outcome(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    if Alike in map(type, arguments):
        each = (a.values if type(a) is Alike else (a,) for a in arguments)
        return one_of([_outcome(function, choice) for choice in itertools.product(*each)])
    if is_enormous(function, *arguments):
        return UNSURE
    try:
        value = function(*arguments)
    except FloatingPointError:  # NumPy would only warn, or not even that
        return UNSURE
    except Exception as error:
        return Failure(type(error))
    if hasattr(value, "__next__"):
        raise TooWide("it hands part of the board to a library that works lazily")
    return value


def is_enormous(function: Callable[..., Any], *arguments: Any) -> bool:
    """Such a power would take for ever, and it may be that no real board has it."""
    return function in _GROWING and isinstance(arguments[1], int) and arguments[1] > _MOST_EXPONENT


def one_of(values: Sequence[Any]) -> Any:
    """Make the entry for a value that is one of these, which is sure only if they are equal."""
    each = (v.values if type(v) is Alike else (v,) for v in values)
    first, *others = {key_of(value): value for own in each for value in own}.values()
    if not others:
        return first
    are_equal = all(is_plain(value) and value == first for value in others)
    return Alike((first, *others)) if are_equal else UNSURE


def _reduced(codes: Codes, values: Sequence[Any]) -> tuple[tuple[int, ...], Any]:
    """Give the axes on which the values depend, and the content over those; or the only value."""
    different: dict[object, int] = {}
    numbers = np.array([different.setdefault(key_of(v), len(different)) for v in values])
    flat, firsts = _in_order_of_appearance(numbers[codes.ravel()], len(different))
    values = tuple(values[code] for code in codes.ravel()[firsts].tolist())
    if len(values) == 1 and type(values[0]) is not Alike:
        return (), values[0]
    codes = flat.astype(np.min_scalar_type(len(values))).reshape(codes.shape)
    axes = tuple(axis for axis in range(codes.ndim) if (codes != codes.take([0], axis)).any())
    codes = np.array(codes[tuple(slice(None) if n in axes else 0 for n in range(codes.ndim))])
    key = (codes.shape, codes.tobytes(), *map(key_of, values))
    if key not in _contents:
        _contents[key] = Content(codes, values)
    return axes, _contents[key]


def _table(variables: Variables, result: tuple[tuple[int, ...], Any]) -> Any:
    axes, content = result
    if type(content) is not Content:
        return content if type(content) is Failure or is_plain(content) else copy.copy(content)
    if len(axes) < len(variables):
        variables = tuple([variables[axis] for axis in axes])
    key = (content, variables)
    if (table := of_this_trace.get(key)) is None:
        table = of_this_trace[key] = Table(variables, content)
    return table


def without_failures(table: Any) -> Any:
    """Put another value in the place of each failure, for the boards that get further."""
    if type(table) is not Table or not table.content.has_failure:
        return table
    values = table.content.values
    filler = next((value for value in values if type(value) is not Failure), None)
    return relabelled(table, [filler if type(value) is Failure else value for value in values])
