"""Python's operators and functions on single values: by table if that is small, or by formula."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .choices import negation
from .formulas import (
    EXACT,
    FLOATS,
    WIDE_KINDS,
    add,
    converted,
    count_of_values,
    facts_of,
    formula,
    is_flat,
    kinds_of,
    multiply,
    subtract,
)
from .paths import Paths
from .symbols import Facts, Formula, Symbol, Text, Unknown
from .tables import MOST_ENTRIES, lift, listed, one_of, variable_for

Function = Callable[..., Any]

LARGEST_ROUNDED = 2.0**40
ROUNDINGS: dict[Function, Function] = {
    **{each: each for each in (math.floor, math.ceil, math.trunc, round)},
    **dict.fromkeys((int, np.int64), math.trunc),
}
OF_THE_C_LIBRARY = (math.sqrt, math.log, math.exp, math.tanh)

_FEW_VALUES = 400  # for a table over a formula's own values
_HIGHEST_POWER = 4
_ARITHMETIC: dict[Function, Function] = {
    operator.add: add,
    operator.sub: subtract,
    operator.mul: multiply,
}
_TURNED = {operator.gt: operator.lt, operator.ge: operator.le}
_COMPARISONS = {operator.lt, operator.le, operator.eq, operator.ne, *_TURNED}
_BY_FORMULA = {operator.truediv, operator.floordiv, operator.mod, operator.pow, *_COMPARISONS}


def compute(paths: Paths, operation: Function, a: Any, b: Any) -> Any:
    """Apply one of `operator`'s functions of two values."""
    if not isinstance(a, Symbol) and not isinstance(b, Symbol):
        return paths.really(operation, a, b)
    if type(a) is Unknown or type(b) is Unknown:
        return a if type(a) is Unknown else b
    p, q = facts_of(a), facts_of(b)
    if not (p and q):
        number, other = (a, b) if p else (b, a)
        is_identity = operation in (operator.eq, operator.ne, operator.is_, operator.is_not)
        if type(number) is Formula and is_identity and isinstance(other, str | None):
            return operation(0, other)
        return paths.lifted(operation, a, b)
    values = count_of_values(a) * count_of_values(b)
    has_huge = _is_huge(p) or _is_huge(q)
    if has_huge and values <= MOST_ENTRIES and (operation not in _ARITHMETIC or values > 1e3):
        return paths.lifted(operation, a, b)
    if operation in _ARITHMETIC:
        if has_huge and is_flat(a, b):
            return paths.lifted(operation, a, b)
        _require_exact(paths, a, b)
        result = paths.checked(_ARITHMETIC[operation](a, b))
        if type(result) is Formula and np.int64 in result.facts.kinds:  # which would wrap
            _require_exact(paths, result)
        return result
    has_formula = operation in _BY_FORMULA and (p.kinds | q.kinds) <= WIDE_KINDS
    if values <= _FEW_VALUES or is_flat(a, b) or not has_formula:
        return paths.lifted(operation, a, b)
    if operation is operator.pow:
        return _power(paths, a, b, p, q)
    _require_exact(paths, a, b)
    if operation in _COMPARISONS:
        return _compared(operation, a, b, p, q)
    return _divided(paths, operation, a, b, p, q)


def apply(paths: Paths, function: Function, value: Any) -> Any:
    """Call a function of one value, such as `abs`, `float` or `math.sqrt`."""
    if type(value) is Unknown:
        return value
    if type(value) is not Formula:
        return paths.lifted(function, value)
    facts = value.facts
    if function is operator.neg and np.bool_ not in facts.kinds:
        return multiply(value, -1)
    is_whole = facts.scale == 1 and function in ROUNDINGS
    if function in (float, np.float64) or is_whole:
        return converted(function if isinstance(function, type) else int, value)
    if count_of_values(value) > _FEW_VALUES and not is_flat(value) and facts.kinds <= WIDE_KINDS:
        if function is abs:
            high = max(-facts.low, facts.high)
            return formula(abs, (value,), facts._replace(low=0, high=high))
        if function in ROUNDINGS:
            return _rounded(paths, function, value)
        if function in OF_THE_C_LIBRARY:
            return _finite(paths, formula(function, (value,), _inexact(frozenset([float]))))
    return paths.lifted(function, value)


def is_true(paths: Paths, value: Any) -> Any:
    if type(value) is Text:
        return bool(value.characters)
    if type(value) is Formula:
        return is_true(paths, compute(paths, operator.ne, value, 0))
    return value if type(value) is Unknown else paths.checked(lift(bool, value))


def _is_huge(facts: Facts) -> bool:
    return facts.bulk >= EXACT


def _inexact(kinds: frozenset[type]) -> Facts:
    return Facts(kinds, 0, -math.inf, math.inf, math.inf)


def _require_exact(paths: Paths, *numbers: Any) -> None:
    """Leave a position to the function itself, if an integer there is too large for a float."""
    for number in numbers:
        if (facts := facts_of(number)) and _is_huge(facts):
            if type(number) is Formula:
                paths.require(_is_below(number, EXACT), None)
            else:
                paths.require(lift(_fits_a_float, number), None)


def _fits_a_float(number: Any) -> bool:
    return type(number) in FLOATS or abs(int(number)) < EXACT


def _is_below(number: Formula, limit: float) -> Any:
    size = formula(abs, (number,), _inexact(frozenset([float])))
    return _condition(operator.lt, size, float(limit), frozenset([bool]))


def _finite(paths: Paths, number: Formula) -> Formula:
    paths.require(_is_below(number, math.inf), None)
    return number


def _compared(operation: Function, a: Any, b: Any, p: Facts, q: Facts) -> Any:
    kinds = kinds_of(operation, p.kinds, q.kinds)
    if p.scale and q.scale and (p.high < q.low or q.high < p.low):
        return lift(_as_one_of, kinds, operation(p.low, q.low))
    if operation in _TURNED:
        return _condition(_TURNED[operation], b, a, kinds)
    if operation is operator.ne:
        return lift(_as_one_of, kinds, negation(_condition(operator.eq, a, b, frozenset([bool]))))
    return _condition(operation, a, b, kinds)


def _condition(comparison: Function, a: Any, b: Any, kinds: frozenset[type]) -> Any:
    answer = formula(comparison, (a, b), Facts(frozenset([int]), 1, 0, 1, 1))
    return lift(_as_one_of, kinds, listed(variable_for(answer, 2), range(2)))


def _as_one_of(kinds: frozenset[type], value: Any) -> Any:
    return one_of([kind(value) for kind in sorted(kinds, key=str)])


def _divided(paths: Paths, operation: Function, a: Any, b: Any, p: Facts, q: Facts) -> Any:
    kinds = kinds_of(operation, p.kinds, q.kinds)
    is_pythons = kinds <= {int, float}  # NumPy would go on, with an infinity
    paths.require(is_true(paths, b), ZeroDivisionError if is_pythons else None)
    if operation is operator.truediv or not (p.scale == q.scale == 1):
        return formula(operation, (a, b), _inexact(kinds))
    if operation is operator.mod:
        low, high = min(0, q.low + 1), max(0, q.high - 1)
    elif q.low > 0:
        low, high = min(p.low // q.low, p.low // q.high), max(p.high // q.low, p.high // q.high)
    else:
        low, high = -p.bulk, p.bulk
    return formula(operation, (a, b), Facts(kinds, 1, low, high, max(-low, high)))


def _power(paths: Paths, a: Any, b: Any, p: Facts, q: Facts) -> Any:
    kinds = kinds_of(operator.pow, p.kinds, q.kinds)
    if count_of_values(a) * count_of_values(b) <= MOST_ENTRIES:
        return paths.lifted(operator.pow, a, b)
    if type(b) is int and 1 < b <= _HIGHEST_POWER and p.scale and (p.bulk * p.scale) ** b < EXACT:
        return multiply(_power(paths, a, b - 1, p, q) if b > 2 else a, a)
    if not kinds <= FLOATS and not (type(b) is int and b > 0):
        return paths.lifted(operator.pow, a, b)
    power = formula(operator.pow, (a, b), _inexact(kinds))
    paths.require(_is_below(power, math.inf if kinds <= FLOATS else EXACT), None)
    return power


def _rounded(paths: Paths, function: Function, number: Formula) -> Formula:
    paths.require(_is_below(number, LARGEST_ROUNDED), None)
    kinds, most = frozenset([np.int64 if function is np.int64 else int]), LARGEST_ROUNDED
    return formula(ROUNDINGS[function], (number,), Facts(kinds, 1, -most, most, most))
