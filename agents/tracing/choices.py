"""Conditions, and merging two branches' values into one. A condition is a table, or a bool."""

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .formulas import (
    BOOLS,
    add,
    as_table,
    count_of_values,
    covering,
    depth_of,
    facts_of,
    formula,
    is_exact,
    is_flat,
)
from .symbols import (
    ABSENT,
    Choice,
    Formula,
    Maybe,
    Symbol,
    Table,
    Text,
    TooWide,
    Unknown,
    has_gaps,
    is_plain,
    parts_of,
)
from .tables import (
    FEW_ENTRIES,
    key_of,
    lift,
    listed,
    places_in,
    relabelled,
    union_of,
    variable_for,
)

_FEW_FOR_A_CONDITION = 3**4  # entries, for cells that are not in one line
_MOST_TERMS_GUARDED = 64


def negation(condition: Any) -> Any:
    if type(condition) is bool:
        return not condition
    return condition if type(condition) is Unknown else lift(operator.not_, condition)


def either(a: Any, b: Any) -> Any:
    """Many conditions become a count of those that hold, which a search can keep up to date."""
    if a is True or b is False or a is b:
        return a
    if b is True or a is False:
        return b
    if type(a) is Unknown or type(b) is Unknown:
        return a if type(a) is Unknown else b
    if _go_together(a, b, _counts_any):
        return lift(operator.or_, a, b)
    total = add(*sorted(map(_count, (a, b)), key=lambda count: -depth_of(count)))
    if type(total) is not Formula:
        return lift(bool, total)
    variable = variable_for(total, int(total.facts.high) + 1)
    variable.is_a_count = True
    return listed(variable, _whether_any(variable.size))


def both(a: Any, b: Any) -> Any:
    if a is False or b is True or a is b:
        return a
    if b is False or a is True:
        return b
    if type(a) is Table is type(b) and _go_together(a, b, lambda each: _counts_any(negation(each))):
        return lift(operator.and_, a, b)
    return negation(either(negation(a), negation(b)))


def any_of(conditions: Iterable[Any]) -> Any:
    return functools.reduce(either, conditions, False)


def all_of(conditions: Iterable[Any]) -> Any:
    return functools.reduce(both, conditions, True)


def _go_together(a: Table, b: Table, goes_on_counting: Callable[[Table], bool]) -> bool:
    """Say whether one table should list two conditions."""
    union = union_of((a, b))
    if len(union.variables) == max(len(a.variables), len(b.variables)):
        return True
    is_small = union.is_in_line or union.size <= _FEW_FOR_A_CONDITION
    return union.is_flat and is_small and not (goes_on_counting(a) or goes_on_counting(b))


def _counts_any(condition: Table) -> bool:
    """Say whether a condition is that any of many others holds."""
    variables, content = condition.variables, condition.content
    is_of_a_count = len(variables) == 1 and variables[0].is_a_count
    return bool(is_of_a_count and content.values[1] and content.codes[1:].all())


def _count(condition: Table) -> Any:
    return condition.variables[0].definition if _counts_any(condition) else lift(int, condition)


@functools.lru_cache(maxsize=4096)
def _whether_any(size: int) -> list[bool]:
    return [count > 0 for count in range(size)]


def choose(condition: Any, a: Any, b: Any) -> Any:
    """Give `a if condition else b`."""
    if condition is True or a is b:
        return a
    if condition is False:
        return b
    if type(a) is Maybe or type(b) is Maybe:
        return _of_items(condition, a, b)
    if type(condition) is Unknown:
        return condition
    p, q = facts_of(a), facts_of(b)
    if p and q and (isinstance(a, Symbol) or isinstance(b, Symbol)):
        if p.kinds == q.kinds == {bool}:
            return _of_conditions(condition, as_table(a), as_table(b))
        if BOOLS.isdisjoint(p.kinds | q.kinds) and (total := _of_sums(condition, a, b)) is not None:
            return total
    return pick(lift(int, condition), (b, a))


def _of_items(condition: Any, a: Any, b: Any) -> Any:
    (in_a, x), (in_b, y) = parts_of(a), parts_of(b)
    item = y if in_a is False else x if in_b is False else choose(condition, x, y)
    return maybe(_of_conditions(condition, in_a, in_b), item)


def maybe(guard: Any, item: Any) -> Any:
    """Give an item that is there only where a condition holds."""
    if type(item) is Maybe:
        guard, item = both(guard, item.guard), item.item
    return item if guard is True else ABSENT if guard is False else Maybe(guard, item)


def _of_conditions(condition: Any, a: Any, b: Any) -> Any:
    if a is b:
        return a
    if type(a) is bool:
        return either(condition, b) if a else both(negation(condition), b)
    if type(b) is bool:
        return either(negation(condition), a) if b else both(condition, a)
    if Unknown in map(type, (condition, a, b)):
        return next(each for each in (condition, a, b) if type(each) is Unknown)
    return lift(picked, condition, b, a)


def _of_sums(condition: Table, a: Any, b: Any) -> Any:
    """Keep what two totals share outside the choice, so that each term stays in its own cells."""
    start, steps_to_a, steps_to_b = _common_start(a, b)
    are_exact = is_exact(a) and is_exact(b)
    if start is None:
        if not are_exact or is_flat(condition, a, b):
            return None
        terms = _guarded_terms(condition, a, b)
        return None if terms is None else functools.reduce(add, terms, 0)
    if not BOOLS.isdisjoint(facts_of(start).kinds):  # type: ignore[union-attr]
        return None
    if not are_exact:  # adding a zero never rounds
        steps = [choose(condition, step, 0) for step in steps_to_a]
        return functools.reduce(add, steps + [choose(condition, 0, s) for s in steps_to_b], start)
    x, y = (functools.reduce(add, steps, 0) for steps in (steps_to_a, steps_to_b))
    if is_flat(condition, x, y) or (terms := _guarded_terms(condition, x, y)) is None:
        terms = [pick(lift(int, condition), (y, x))]
    return functools.reduce(add, terms, start)


def _common_start(a: Any, b: Any) -> tuple[Any, list[Any], list[Any]]:
    steps_to_a, steps_to_b = [], []
    while a is not b and (depth_of(a) or depth_of(b)):
        if depth_of(a) >= depth_of(b):
            a, step = a.operands
            steps_to_a.append(step)
        else:
            b, step = b.operands
            steps_to_b.append(step)
    are_known = not isinstance(a, Symbol) and not isinstance(b, Symbol)
    if a is not b and not (are_known and key_of(a) == key_of(b)):
        return None, [], []
    return a, steps_to_a[::-1], steps_to_b[::-1]


def _guarded_terms(condition: Table, if_so: Any, if_not: Any) -> list[Any] | None:
    """Put the condition on each term of two sums, unless a term would then need too many cells."""
    terms = []
    for guard, waiting in ((condition, [if_so]), (negation(condition), [if_not])):
        while waiting:
            if is_flat(guard, term := waiting.pop()):
                terms.append(lift(picked, guard, 0, as_table(term)))
            elif depth_of(term) and len(terms) + len(waiting) < _MOST_TERMS_GUARDED:
                waiting += term.operands
            else:
                return None
    return terms


def picked(place: int, *options: Any) -> Any:
    return options[place]


def pick(key: Any, options: Sequence[Any]) -> Any:
    """Give `options[key]`, where `key` is a table of places."""
    if type(key) is not Table:
        return key if type(key) is Unknown else options[key]
    places = key.content.values
    key, options = places_in(key), tuple(options[n] for n in places)
    first, kinds = options[0], set(map(type, options))
    if all(option is first for option in options):
        return first
    if Unknown in kinds:
        return next(option for option in options if type(option) is Unknown)
    if all(map(is_plain, options)):
        return relabelled(key, options)
    if len(kinds) == 1 and isinstance(first, tuple) and len(set(map(len, options))) == 1:
        if not any(map(has_gaps, options)):
            items = [pick(key, each) for each in zip(*options, strict=True)]
            return tuple.__new__(type(first), items)
    elif Text in kinds and (texts := _alike_in_length(options)):
        return Text(tuple(pick(key, each) for each in zip(*texts, strict=True)))
    elif all(type(option) in (Table, Formula) or is_plain(option) for option in options):
        return _among_values(key, options)
    return Choice(key, options)


def _among_values(key: Table, options: tuple[Any, ...]) -> Any:
    counts = list(map(count_of_values, options))
    if is_flat(key, *options):
        return lift(picked, key, *map(as_table, options))
    facts = covering(map(facts_of, options))
    if max(counts) <= FEW_ENTRIES and (len(options) > 2 or not facts):
        return _among_tables(key, tuple(map(as_table, options)))
    if len(options) == 2 and 2 * counts[0] * counts[1] <= FEW_ENTRIES:
        return lift(picked, key, *map(as_table, options))
    try:
        return formula(picked, (key, *options), facts) if facts else Choice(key, options)
    except TooWide:
        return Choice(key, options)


def _among_tables(key: Table, options: tuple[Any, ...]) -> Any:
    """Number all the values that the options have, and pick among the numbers."""
    each = [option.content.values if type(option) is Table else [option] for option in options]
    values = {key_of(value): value for own in each for value in own}
    number = {found: n for n, found in enumerate(values)}
    codes = []
    for option, own in zip(options, each, strict=True):
        numbers = [number[key_of(value)] for value in own]
        codes.append(relabelled(option, numbers) if type(option) is Table else numbers[0])
    facts = covering(map(facts_of, codes))
    assert facts
    code = formula(picked, (key, *codes), facts)
    return listed(variable_for(code, len(values)), list(values.values()))


def characters_of(text: Any) -> tuple[Any, ...] | None:
    """Take apart a string whose length is the same on every board. Give None for anything else."""
    if type(text) is Text:
        return text.characters
    values = text.content.values if type(text) is Table else [text]
    if not all(isinstance(value, str) for value in values) or len(set(map(len, values))) > 1:
        return None
    return tuple(lift(operator.getitem, text, place) for place in range(len(values[0])))


def _alike_in_length(options: Sequence[Any]) -> list[Any] | None:
    texts: list[Any] = list(map(characters_of, options))
    return texts if None not in texts and len(set(map(len, texts))) == 1 else None


def merged_lists(condition: Any, a: Sequence[Any], b: Sequence[Any]) -> list[Any]:
    """Give the items of a list that holds `a` where the condition holds, and elsewhere `b`."""
    if len(a) == len(b):
        return [x if x is y else choose(condition, x, y) for x, y in zip(a, b, strict=True)]
    shared = _shared_at_the_start(a, b)
    otherwise, most = negation(condition), min(len(a), len(b)) - shared
    at_the_end = min(most, _shared_at_the_start(a[::-1], b[::-1]))
    a, b, end = a[: len(a) - at_the_end], b[: len(b) - at_the_end], a[len(a) - at_the_end :]
    rest = [maybe(condition, x) for x in a[shared:]] + [maybe(otherwise, y) for y in b[shared:]]
    return [*a[:shared], *(item for item in rest if item is not ABSENT), *end]


def _shared_at_the_start(a: Sequence[Any], b: Sequence[Any]) -> int:
    return [*map(operator.is_, a, b), False].index(False)
