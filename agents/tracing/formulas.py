"""Arithmetic on numbers that depend on the board, with the very results that Python would give.

Whole numbers, halves, quarters and so on add up alike in any order. Their sums have a `scale`, and
are later regrouped by the lines of the board. All other arithmetic keeps the function's own order.
"""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .symbols import Alike, Facts, Formula, Symbol, Table, Text, TooWide
from .tables import (
    MOST_ENTRIES,
    key_of,
    lift,
    listed,
    of_this_trace,
    one_of,
    union_of,
    variable_for,
    without_failures,
)

EXACT = 2**53  # a float holds every whole number below this

# Below its limit, a type holds a whole number without overflow or rounding.
_LIMITS: dict[type, int] = {
    **dict.fromkeys((int, float, bool, np.int64, np.float64, np.bool_), EXACT),
    np.int32: 2**31,
    np.int16: 2**15,
    np.int8: 2**7,
    np.float32: 2**24,
}
WIDE_KINDS = frozenset(kind for kind, limit in _LIMITS.items() if limit == EXACT)
BOOLS = frozenset({bool, np.bool_})
FLOATS = frozenset({float, np.float64, np.float32})
_DEEPEST_LISTED = 40  # steps of a formula that rounds


def facts_of(value: Any) -> Facts | None:
    """Give what is known of a number, or None for anything else."""
    kind = type(value)
    if kind is Formula:
        return value.facts  # type: ignore[no-any-return]
    if kind is not Table:
        return _of_a_constant(value) if kind in _LIMITS else None
    if (content := value.content).facts is False:
        each = (v.values if type(v) is Alike else (v,) for v in content.values)
        content.facts = covering([facts_of(v) for own in each for v in own])
    return content.facts  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=4096, typed=True)
def _of_a_constant(value: Any) -> Facts | None:
    if (kind := type(value)) is int and abs(value) > 1e300:
        return None
    number = float(value)
    scale = number.as_integer_ratio()[1] if math.isfinite(number) else 0
    scale = scale if scale <= EXACT else 0
    return _checked(Facts(frozenset([kind]), scale, number, number, abs(number)))


def covering(each: Iterable[Facts | None]) -> Facts | None:
    """Give what holds for a number that is one of several."""
    if None in (each := list(each)):
        return None
    kinds, scales, lows, highs, bulks = zip(*each, strict=True)
    scale = max(scales) if all(scales) else 0
    return _checked(Facts(frozenset().union(*kinds), scale, min(lows), max(highs), max(bulks)))


def _checked(facts: Facts) -> Facts:
    if facts.scale and facts.bulk * facts.scale < _limit_of(facts.kinds):
        return facts
    return Facts(facts.kinds, 0, -math.inf, math.inf, 0 if facts.kinds <= FLOATS else facts.bulk)


@functools.cache
def _limit_of(kinds: frozenset[type]) -> int:
    return min(_LIMITS.get(kind, 0) for kind in kinds)


@functools.cache
def kinds_of(operation: Callable[..., Any], *kinds: frozenset[type]) -> frozenset[type]:
    """Find the types that an operation gives, by trying it."""
    try:
        examples = itertools.product(*([kind(1) for kind in own] for own in kinds))
        return frozenset(type(operation(*example)) for example in examples)
    except TypeError:  # as in subtracting NumPy's bools
        return frozenset([object])


def formula(operation: Callable[..., Any], operands: tuple[Any, ...], facts: Facts) -> Formula:
    """Make a step that is computed on floats. Raise `TooWide` unless those would do."""
    facts = _checked(facts)
    if not (facts.scale or facts.kinds <= WIDE_KINDS):
        raise TooWide("it computes over many cells with NumPy's small types, which may overflow")
    parts = [id(each) if isinstance(each, Symbol) else key_of(each) for each in operands]
    key = (operation, *parts)
    if (made := of_this_trace.get(key)) is None:
        made = of_this_trace[key] = Formula(operation, operands, facts)
        symbols = [each for each in operands if isinstance(each, Table | Formula)]
        if all(each.variables is not None for each in symbols):
            union = union_of(symbols)
            made.variables = union.variables if union.is_flat else None
        if operation is operator.add:
            made.depth = depth_of(operands[0]) + 1
    return made


def is_exact(number: Any) -> bool:
    """Say whether a number can be added in any order without rounding."""
    return bool((facts := facts_of(number)) and facts.scale)


def depth_of(number: Any) -> int:
    return number.depth if type(number) is Formula else 0


def is_flat(*values: Any) -> bool:
    """Say whether one table could list these values together, and would be worth its size."""
    symbols = [each for each in values if isinstance(each, Symbol)]
    if not all(getattr(each, "variables", None) is not None for each in symbols):
        return False
    return not symbols or union_of(symbols).is_flat


def add(a: Any, b: Any) -> Any:
    """Add two numbers. A running total stays a chain, so that two branches can share its start."""
    if not isinstance(a, Symbol) and not isinstance(b, Symbol):
        return a + b
    p, q = _facts(a), _facts(b)
    kinds = kinds_of(operator.add, p.kinds, q.kinds)
    scale = max(p.scale, q.scale) if p.scale and q.scale else 0
    facts = _checked(Facts(kinds, scale, p.low + q.low, p.high + q.high, p.bulk + q.bulk))
    is_of_one_window = type(a) is Table is type(b) and a.variables == b.variables
    if is_of_one_window or not kinds.isdisjoint(BOOLS) or not (facts.scale or kinds <= WIDE_KINDS):
        return lift(operator.add, as_table(a), as_table(b))  # NumPy's bools add up to a bool
    for number, zero, own in ((a, b, p), (b, a, q)):
        if not isinstance(zero, Symbol) and zero == 0 and own.kinds == kinds:
            return number
    return formula(operator.add, (a, b), facts)


def subtract(a: Any, b: Any) -> Any:
    p, q = _facts(a), _facts(b)
    kinds = kinds_of(operator.sub, p.kinds, q.kinds)
    negated = kinds_of(operator.mul, q.kinds, _facts(-1).kinds)
    if kinds != kinds_of(operator.add, p.kinds, negated) or not (q.scale or q.kinds <= WIDE_KINDS):
        return lift(operator.sub, as_table(a), as_table(b))
    return add(a, multiply(b, -1))


def multiply(a: Any, b: Any) -> Any:
    if type(a) is not Formula and type(b) is not Formula and is_flat(a, b):
        return lift(operator.mul, a, b)
    a, b = (a, b) if isinstance(a, Symbol) else (b, a)
    p, q = _facts(a), _facts(b)
    kinds, scale = kinds_of(operator.mul, p.kinds, q.kinds), p.scale * q.scale
    ends = [x * y for x in (p.low, p.high) for y in (q.low, q.high)] if scale else [0]
    bulk = p.bulk * q.bulk if p.bulk and q.bulk else 0
    facts = _checked(Facts(kinds, scale, min(ends), max(ends), bulk))
    if facts.scale and not isinstance(b, Symbol):
        return formula(operator.mul, (a, b), facts) if b or len(kinds) > 1 else next(iter(kinds))(0)
    if is_flat(a, b):
        return lift(operator.mul, as_table(a), as_table(b))
    return formula(operator.mul, (a, b), facts)


def _facts(number: Any) -> Facts:
    if (facts := facts_of(number)) is None:
        raise TooWide("it does arithmetic over many cells on something other than plain numbers")
    return facts


def count_of_values(value: Any) -> float:
    """Bound the size of `as_table(value)` once it stands for itself, without making it."""
    if type(value) is Table:
        return len(value.content.values)
    if type(value) is not Formula:
        return math.inf if isinstance(value, Symbol) else 1
    facts = value.facts
    return (facts.high - facts.low) * facts.scale + 1 if facts.scale else math.inf


def as_table(value: Any, depth: int = 0) -> Any:
    """Give a symbol as a table: over its cells if they are few, or else over its own values."""
    if type(value) is Text:
        return lift(_joined, *value.characters)
    if type(value) is not Formula:
        if isinstance(value, Symbol) and type(value) is not Table:
            raise getattr(value, "error", TooWide("it needs a value that depends on many cells"))
        return value
    if value.table is None:
        if value.variables is None and count_of_values(value) <= MOST_ENTRIES:
            value.table = _over_its_range(value)
        elif value.variables is None and depth > _DEEPEST_LISTED:
            raise TooWide("it needs a number that has too many possible values")
        else:
            operands = [as_table(each, depth + 1) for each in value.operands]
            value.table = without_failures(lift(value.operation, *operands))
    return value.table


def _joined(*characters: str) -> str:
    return "".join(characters)


def _over_its_range(number: Formula) -> Any:
    kinds, scale, low, _, _ = number.facts
    size = int(count_of_values(number))
    place = add(multiply(converted(float, number), scale), -low * scale)
    return listed(variable_for(place, size), _range_of(kinds, scale, low, size))


def converted(kind: type, number: Formula) -> Formula:
    """Give the same number as another type, which must be able to hold it."""
    if number.facts.kinds == {kind}:
        return number
    return formula(kind, (number,), number.facts._replace(kinds=frozenset([kind])))


@functools.lru_cache(maxsize=256)
def _range_of(kinds: frozenset[type], scale: int, low: float, size: int) -> list[Any]:
    ordered = sorted(kinds, key=str)
    numbers = (low + step / scale for step in range(size))
    return [one_of([kind(n) for kind in ordered if kind(n) == n] or [n]) for n in numbers]
