"""The methods of lists, dicts, sets and strings. One that has no model here is done by table."""

import collections
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import containers, models, words
from .choices import any_of, both, characters_of, choose, maybe, negation
from .containers import change, contains, how_many, items_of, set_item, text_of
from .formulas import as_table
from .listing import as_key, by_table
from .memory import LISTS
from .paths import is_the_value, values_of
from .symbols import (
    ABSENT,
    Binary,
    Symbol,
    Table,
    Text,
    Unordered,
    Untraceable,
    Word,
    has_gaps,
    is_plain,
    parts_of,
)
from .tables import Effort, union_of

if TYPE_CHECKING:
    from .interpreter import Tracer

Model = Callable[..., Any]

CHANGING = {
    *("append", "appendleft", "extend", "extendleft", "insert", "pop", "popleft", "popitem"),
    *("remove", "discard", "add", "clear", "sort", "reverse", "rotate", "update", "setdefault"),
    *("subtract", "move_to_end", "difference_update", "intersection_update"),
    *("symmetric_difference_update", "__setitem__", "__delitem__", "__iadd__"),
}
_ENTRIES_OF_A_WINDOW = 3**5
_BY_PLACE = {"insert", "pop", "popleft", "appendleft", "reverse", "rotate"}


def call(tracer: "Tracer", owner: Any, name: str, arguments: Any, named: Any) -> Any:
    """Call a method of one of Python's own containers, or of a symbol."""
    for kinds, table in _MODELS:
        if isinstance(owner, kinds) and name in table and not named:
            answer = table[name](tracer, owner, *arguments)
            if answer is not NotImplemented:
                return answer
    if name == "sort" and type(owner) is list:
        return set_item(tracer, owner, slice(None), tracer.call(sorted, owner, **named))
    if name not in CHANGING:
        return tracer.call(_Method(name), owner, *arguments, **named)
    looked_at = [owner, arguments, named]
    if isinstance(owner, LISTS) and name in _BY_PLACE:  # which look at a place, but at no item
        looked_at = [] if name == "appendleft" else arguments[:1]
    if name != "clear" and tracer.is_symbolic(looked_at):
        raise Untraceable(f"it calls `{name}` with what depends on the board")
    if name == "clear" and not isinstance(owner, Symbol):
        tracer.touch(owner)
        return owner.clear()
    return change(tracer, owner, _Method(name), *arguments)


class _Method(str):
    """A pure function that calls the method of this name."""

    __name__ = property(str)

    def __call__(self, owner: Any, /, *arguments: Any, **named: Any) -> Any:
        return getattr(owner, self)(*arguments, **named)


def is_method(function: Any) -> bool:
    return type(function) is _Method


# Lists and tuples.


def _append(tracer: "Tracer", items: Any, item: Any) -> Any:
    if getattr(items, "maxlen", None):
        raise Untraceable("it adds to a deque of limited length")
    tracer.touch(items)
    items.append(item)


def _insert(tracer: "Tracer", items: Any, place: Any, item: Any) -> Any:
    if type(place) is not int or place or type(items) is not list:
        return NotImplemented
    tracer.touch(items)
    return items.insert(0, item)


def _extend(tracer: "Tracer", items: Any, more: Any) -> None:
    if type(found := items_of(tracer, more)) is Unordered and type(items) is not Unordered:
        raise Untraceable("it goes through a set or a dict whose order depends on the board")
    for item in found:
        _append(tracer, items, item)


def _copy(tracer: "Tracer", box: Any) -> Any:
    return tracer.made(type(box)(box) if isinstance(box, list) else box.copy())


def _count(tracer: "Tracer", items: Any, wanted: Any) -> Any:
    """One table counts a short window. A longer line stays a sum, which is never listed."""
    tables = [each for each in (wanted, *items) if not is_plain(each)]
    is_of_tables = tables and type(items) is not Unordered and {*map(type, tables)} == {Table}
    if is_of_tables and union_of(tables).size <= _ENTRIES_OF_A_WINDOW:
        return tracer.lifted(_count_among, wanted, *items)
    return how_many(containers.matches(tracer, items, wanted))


def _count_among(wanted: Any, *items: Any) -> int:
    return items.count(wanted)


def _index(tracer: "Tracer", items: Any, wanted: Any, *bounds: Any) -> Any:
    if bounds or not tracer.is_symbolic([items, wanted]):
        return NotImplemented
    return tracer.call(models.index, items, wanted)


def _remove(tracer: "Tracer", items: Any, wanted: Any) -> None:
    earlier, kept = False, []
    for item, matches in zip(items, containers.matches(tracer, items, wanted), strict=True):
        kept.append(maybe(negation(both(matches, negation(earlier))), item))
        earlier = any_of([earlier, matches])
    tracer.require(earlier, ValueError)
    tracer.touch(items)
    items.clear()
    items.extend(item for item in kept if item is not ABSENT)


# Dicts.


def _view(name: str, part: Callable[[Any, Any], Any]) -> Model:
    def view(tracer: "Tracer", box: Any) -> Any:
        if not has_gaps(box.values()):
            return getattr(box, name)()
        entries = ((key, *parts_of(value)) for key, value in box.items())
        return tracer.made(Unordered(maybe(guard, part(key, v)) for key, guard, v in entries))

    return view


def _set_default(tracer: "Tracer", box: Any, key: Any, default: Any = None) -> Any:
    def look_up(known: Any) -> Any:
        return containers.set_default(tracer, box, known, lambda: default)

    return tracer.split(as_key(tracer, key), look_up)


def _update_dict(tracer: "Tracer", box: Any, other: Any) -> Any:
    if isinstance(box, collections.Counter) or not isinstance(other, dict):
        return NotImplemented
    for key, (guard, value) in zip(other, map(parts_of, other.values()), strict=True):
        set_item(tracer, box, key, choose(guard, value, dict.get(box, key, ABSENT)))
    return None


# Sets, which hold an item that depends on the board as each value that it can have.


def _add(tracer: "Tracer", items: set[Any], item: Any) -> None:
    guard, value = parts_of(item)
    table = as_table(as_key(tracer, value))
    Effort.spend(2)
    values = values_of(table)
    added = [maybe(both(guard, is_the_value(table, n)), v) for n, v in enumerate(values)]
    tracer.touch(items)
    tracer.really(items.update, [each for each in added if each is not ABSENT])


def update_set(tracer: "Tracer", items: set[Any], *others: Any) -> None:
    for other in others:
        for item in items_of(tracer, other):
            tracer.split_choices(item, lambda option: _add(tracer, items, option))


def _add_one(tracer: "Tracer", items: set[Any], item: Any) -> None:
    update_set(tracer, items, [item])


def _discard(tracer: "Tracer", items: set[Any], item: Any) -> Any:
    if is_plain(item):
        tracer.touch(items)
        return items.difference_update(containers.entries_for(items, item))
    if (kept := _keeping(if_shared=False)(tracer, items, [item])) is NotImplemented:
        return NotImplemented
    return tracer.replace(items, kept)


def _union(tracer: "Tracer", items: Any, *others: Any) -> Any:
    if not tracer.is_symbolic([items, others]):
        return NotImplemented
    update_set(tracer, union := tracer.made(set[Any]()), items, *others)
    return union


def _is_a_superset(tracer: "Tracer", items: Any, other: Any) -> Any:
    return containers.is_a_subset(tracer, other, items)


def _keeping(*, if_shared: bool) -> Model:
    def keep(tracer: "Tracer", items: Any, other: Any) -> Any:
        if not tracer.is_symbolic([items, other]):
            return NotImplemented
        others, kept = items_of(tracer, other), []
        for guard, item in map(parts_of, items_of(tracer, items)):
            is_shared = contains(tracer, others, item)
            kept.append(maybe(both(guard, is_shared if if_shared else negation(is_shared)), item))
        return tracer.made(set(kept) - {ABSENT})

    return keep


# Strings.


def _join(tracer: "Tracer", separator: Any, items: Any) -> Any:
    parts = items_of(tracer, items)
    texts = [None] if has_gaps(parts) else [characters_of(part) for part in parts]
    if None in texts or isinstance(separator, Symbol):
        return by_table(tracer, _Method("join"), separator, parts)
    characters = [each for text in texts for each in (*separator, *text)]  # type: ignore[misc]
    return text_of(characters[len(separator) :])


def _count_in_text(tracer: "Tracer", text: Any, part: Any, *bounds: Any) -> Any:
    """An occurrence counts unless it overlaps an earlier one that counts."""
    if bounds or not isinstance(part, str):
        return NotImplemented
    if (found := containers.occurrences(tracer, text, part)) is None:
        return NotImplemented
    overlaps = [shift for shift in range(1, len(part)) if part.startswith(part[shift:])]
    for place in range(len(found)):
        earlier = any_of(found[place - shift] for shift in overlaps if shift <= place)
        found[place] = both(found[place], negation(earlier))
    return how_many(found)


def _each_character(name: str) -> Model:
    def changed(tracer: "Tracer", text: Text, *arguments: Any) -> Any:
        are_single = all(isinstance(each, str) and len(each) == 1 for each in arguments)
        if name == "replace" and not are_single:
            return NotImplemented
        method = _Method(name)
        return _join(tracer, "", [by_table(tracer, method, c, *arguments) for c in text.characters])

    return changed


def _with_a_string(model: Model) -> Model:
    def run(tracer: "Tracer", text: Text, part: Any, *start: Any) -> Any:
        if not isinstance(part, str) or len(start) > 1:
            return NotImplemented
        tracer.require(tracer.truth(tracer.operate(operator.ge, (*start, 0)[0], 0)), None)
        return tracer.call(model, text, part, *start)

    return run


_OF_DICTS: dict[str, Model] = {
    "get": containers.get,
    "copy": _copy,
    "keys": _view("keys", lambda key, value: key),
    "values": _view("values", lambda key, value: value),
    "items": _view("items", lambda key, value: (key, value)),
    "setdefault": _set_default,
    "update": _update_dict,
}
_OF_ALL_SETS: dict[str, Model] = {
    "union": _union,
    "issubset": containers.is_a_subset,
    "issuperset": _is_a_superset,
    "intersection": _keeping(if_shared=True),
    "difference": _keeping(if_shared=False),
}
_OF_TEXT: dict[str, Model] = {
    "count": _count_in_text,
    "find": _with_a_string(models.find),
    "startswith": _with_a_string(models.starts_with),
    **{n: _each_character(n) for n in ("replace", "translate", "upper", "lower", "swapcase")},
}
_MODELS: list[tuple[Any, dict[str, Model]]] = [
    (LISTS, {"append": _append, "extend": _extend, "copy": _copy, "remove": _remove}),
    (list, {"insert": _insert}),
    ((*LISTS, tuple), {"count": _count, "index": _index}),
    (dict, _OF_DICTS),
    (set, {"add": _add_one, "discard": _discard, "update": update_set, "copy": _copy}),
    ((set, frozenset), _OF_ALL_SETS),
    (str, {"join": _join}),
    (Text, _OF_TEXT),
    (Word, {"bit_count": words.bit_count}),
    (Binary, {"count": words.count_in}),
]
