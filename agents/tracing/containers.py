"""Going through lists, dicts, sets and strings, and getting and setting their items."""

import collections
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import arrays, models
from .choices import all_of, any_of, both, characters_of, choose, either, maybe, negation, pick
from .formulas import add, as_table, is_flat
from .listing import as_key, by_table
from .memory import LISTS, Selection, Stream
from .paths import in_order, values_of
from .scalars import is_true
from .symbols import (
    ABSENT,
    Choice,
    Failure,
    Formula,
    Maybe,
    Symbol,
    Table,
    Text,
    Unknown,
    Unordered,
    Untraceable,
    Word,
    has_gaps,
    is_plain,
    parts_of,
)
from .tables import Effort, lift, relabelled

if TYPE_CHECKING:
    from .interpreter import Tracer

Visit = Callable[[Any], Any]

SEQUENCES = (*LISTS, tuple)
_ITEMS_A_STEP = 16  # of effort


def each(tracer: "Tracer", items: Any, visit: Visit) -> None:
    """Visit each item, on the boards that have it."""
    kind = type(items)
    if kind is Stream:
        _use_up(tracer, items)
        items.run(visit)
    elif kind is Choice:
        tracer.split(items, lambda option: each(tracer, option, visit))
    elif method := tracer.special(items, "__iter__"):
        each(tracer, tracer.call(method), visit)
    elif isinstance(items, LISTS) and kind is not Unordered:
        _each_of_a_list(tracer, items, visit)
    elif isinstance(items, np.ndarray):
        for place in range(tracer.really(len, items)):
            visit(arrays.item(tracer, items, place))
    else:
        for item in _in_order(tracer, items):
            _visit_if_there(tracer, item, visit)


def _visit_if_there(tracer: "Tracer", item: Any, visit: Visit) -> None:
    Effort.spend(1)
    guard, value = parts_of(item)
    if guard is True:
        visit(value)
        return

    def without_its_answer() -> None:
        visit(value)

    tracer.branch(guard, without_its_answer)


def _use_up(tracer: "Tracer", stream: Stream) -> None:
    if stream.state["is_used"] is not False:
        raise Untraceable("it goes through a generator twice")
    tracer.touch(stream.state)
    stream.state["is_used"] = True


def _each_of_a_list(tracer: "Tracer", items: Any, visit: Visit) -> None:
    """As in Python, the loop sees the changes that it makes."""
    before, place = list(items), 0
    while place < len(items):
        if type(items[place]) is Maybe and not _is_unchanged(items, before, place):
            raise Untraceable("it adds to a list, or takes from it, while going through it")
        _visit_if_there(tracer, items[place], visit)
        place += 1
    if has_gaps(items) and not _is_unchanged(items, before, *range(len(items))):
        raise Untraceable("it adds to a list, or takes from it, while going through it")


def _is_unchanged(items: Any, before: list[Any], *places: int) -> bool:
    return len(items) == len(before) and all(items[place] is before[place] for place in places)


def _in_order(tracer: "Tracer", items: Any) -> Any:
    if type(items) is Text:
        return items.characters
    if isinstance(items, Symbol):
        table = tracer.lifted(tuple, items)
        longest = max(map(len, values_of(table)))
        return [
            maybe(lift(_reaches, table, n), lift(_at_or_any, table, n, _filler(table, n)))
            for n in range(longest)
        ]
    if is_unordered(items):
        raise Untraceable("it goes through a set or a dict whose order depends on the board")
    if hasattr(items, "__next__") or tracer.special(items, "__getitem__"):
        raise Untraceable(f"it goes through a `{type(items).__name__}`, which keeps its place")
    return tracer.really(iter, list(items) if isinstance(items, dict | set) else items)


def _reaches(items: tuple[Any, ...], place: int) -> bool:
    return place < len(items)


def _at_or_any(items: tuple[Any, ...], place: int, filler: Any) -> Any:
    return items[place] if place < len(items) else filler


def _filler(table: Any, place: int) -> Any:
    return next(items[place] for items in values_of(table) if place < len(items))


def is_unordered(items: Any) -> bool:
    if isinstance(items, dict):
        return has_gaps(items.values())
    return type(items) is Unordered or (isinstance(items, set | frozenset) and has_gaps(items))


def items_of(tracer: "Tracer", items: Any) -> list[Any]:
    """Make a new list of the items. It is `Unordered` if they are."""
    if isinstance(items, dict) and is_unordered(items):
        return tracer.made(Unordered(maybe(parts_of(v)[0], key) for key, v in items.items()))
    if is_unordered(items):
        return tracer.made(Unordered(items if type(items) is Unordered else _members(items)))
    if type(items) in (list, tuple, Selection, range):
        return tracer.made(list(items))
    found: list[Any] = tracer.made([])

    def append(item: Any) -> None:
        tracer.touch(found)
        found.append(item)

    each(tracer, items, append)
    return found


def _members(items: Any) -> list[Any]:
    """List a set's items once each. It may hold one several times, under different guards."""
    guards: dict[Any, Any] = {}
    Effort.spend(len(items) // _ITEMS_A_STEP)
    for guard, item in map(parts_of, in_order(items)):
        guards[item] = either(guards.get(item, False), guard)
    return [maybe(guard, item) for item, guard in guards.items()]


def exactly(tracer: "Tracer", items: Any) -> list[Any]:
    """List the items, of which there must be as many on every board."""
    if has_gaps(found := items_of(tracer, items)):
        raise Untraceable("it needs the items of a list whose length depends on the board")
    return found


def unpacked(tracer: "Tracer", items: Any, count: int) -> list[Any]:
    if type(items) is Table:
        table = tracer.lifted(_unpacked, items, count)
        return [lift(operator.getitem, table, place) for place in range(count)]
    if has_gaps(found := items_of(tracer, items)):
        tracer.require(equal(tracer, length(tracer, found), count), ValueError)
        return [item(tracer, found, place) for place in range(count)]
    tracer.require(len(found) == count, ValueError)
    return found


def _unpacked(items: Any, count: int) -> tuple[Any, ...]:
    if len(found := tuple(items)) != count:
        raise ValueError
    return found


def how_many(conditions: Any) -> Any:
    total = 0
    for condition in conditions:
        if type(condition) is Unknown:
            return condition
        total = add(total, lift(int, condition))
    return total


def length(tracer: "Tracer", items: Any) -> Any:
    if type(items) is Choice:
        return tracer.split(items, lambda option: length(tracer, option))
    if type(items) is Text:
        return len(items.characters)
    if isinstance(items, Symbol):
        return items if type(items) is Unknown else tracer.lifted(len, items)
    if method := tracer.special(items, "__len__"):
        return tracer.call(method)
    if is_unordered(items) or (isinstance(items, SEQUENCES) and has_gaps(items)):
        return how_many(parts_of(item)[0] for item in items_of(tracer, items))
    return tracer.really(len, items)


def truth(tracer: "Tracer", value: Any) -> Any:
    """Give the condition under which Python takes a value to be true."""
    kind = type(value)
    if kind is bool:
        return value
    if kind is Choice:
        return tracer.split(value, lambda option: truth(tracer, option))
    if kind is Word:
        return any_of(value.bits)
    if isinstance(value, Symbol):
        return kind is Stream or is_true(tracer, value)
    if method := tracer.special(value, "__bool__") or tracer.special(value, "__len__"):
        return truth(tracer, tracer.call(method))
    if isinstance(value, np.ndarray | Selection) and tracer.is_symbolic(value):
        return by_table(tracer, bool, value)
    if isinstance(value, (*SEQUENCES, set, frozenset, dict)):
        items = value.values() if isinstance(value, dict) else value
        return any_of(parts_of(item)[0] for item in items) if has_gaps(items) else bool(value)
    return tracer.really(bool, value)


def equal(tracer: "Tracer", a: Any, b: Any) -> Any:
    """Give the condition under which `in` and `count` take two items to be the same."""
    return a is b or truth(tracer, tracer.operate(operator.eq, a, b))


def equal_sequences(tracer: "Tracer", a: Any, b: Any) -> Any:
    if Unordered in (type(a), type(b)) and a and b:
        raise Untraceable("it compares a list whose order depends on the board")
    if not has_gaps(a) and not has_gaps(b):
        pairs = zip(a, b, strict=False)
        return len(a) == len(b) and all_of(equal(tracer, x, y) for x, y in pairs)
    if not a or not b:
        return equal(tracer, length(tracer, a), length(tracer, b))
    if has_gaps(a) and has_gaps(b):
        return by_table(tracer, operator.eq, a, b)
    return tracer.call(models.is_like, *((a, b) if has_gaps(a) else (b, a)))


def is_a_subset(tracer: "Tracer", items: Any, others: Any) -> Any:
    found = map(parts_of, items_of(tracer, items))
    return all_of(either(negation(guard), contains(tracer, others, item)) for guard, item in found)


def matches(tracer: "Tracer", items: Any, wanted: Any) -> list[Any]:
    """Give, for each item, the condition under which it is there and equals another value."""
    found = map(parts_of, items_of(tracer, items))
    return [g is not False and both(g, equal(tracer, item, wanted)) for g, item in found]


def occurrences(tracer: "Tracer", text: Any, part: Any) -> list[Any] | None:
    """Give the condition under which `part` starts at each place, if both have known lengths."""
    whole, wanted = characters_of(text), characters_of(part)
    if whole is None or not wanted:
        return None
    starts = range(len(whole) - len(wanted) + 1)
    return [equal_sequences(tracer, whole[n : n + len(wanted)], wanted) for n in starts]


def entries_for(items: Any, wanted: Any) -> list[Any]:
    """List the entries of a set that stand for one item."""
    Effort.spend(len(items) // _ITEMS_A_STEP)
    return in_order([e for e in items if (e.item if type(e) is Maybe else e) == wanted])


def contains(tracer: "Tracer", items: Any, wanted: Any) -> Any:
    if type(items) is Choice:
        return tracer.split(items, lambda option: contains(tracer, option, wanted))
    if type(wanted) is Choice:
        return tracer.split(wanted, lambda option: contains(tracer, items, option))
    if method := tracer.special(items, "__contains__"):
        return truth(tracer, tracer.call(method, wanted))
    if type(items) is Text and (found := occurrences(tracer, items, wanted)) is not None:
        return any_of(found)
    if isinstance(items, np.ndarray):
        return any_of(matches(tracer, list(tracer.objects(items).flat), wanted))
    if isinstance(items, dict):
        return _entry(tracer, items, as_key(tracer, wanted))[0]
    if isinstance(items, set | frozenset) and is_plain(wanted):  # whose items are all known
        guards = (each.guard for each in entries_for(items, wanted) if type(each) is Maybe)
        return wanted in items or any_of(guards)
    if isinstance(items, (*SEQUENCES, set, frozenset)):
        frozen = tracer.frozen(items)
        if frozen.is_plain and (is_flat(wanted) or not isinstance(items, SEQUENCES)):
            return tracer.lifted(frozen.holds, as_key(tracer, wanted))
    elif isinstance(items, str | range | Table | Formula | Text):
        return by_table(tracer, operator.contains, items, wanted)
    return any_of(matches(tracer, items, wanted))


def item(tracer: "Tracer", box: Any, key: Any) -> Any:
    """Give `box[key]`."""
    kind = type(box)
    if type(key) is int and (kind is list or kind is tuple) and _is_in_place(box, key):
        return tracer.really(operator.getitem, box, key)
    if kind is Unknown or type(key) is Unknown:
        return box if kind is Unknown else key
    if type(key) is Choice:
        return tracer.split(key, lambda option: item(tracer, box, option))
    if kind is Choice:
        return _item_of_a_choice(tracer, box, key)
    if method := tracer.special(box, "__getitem__"):
        return tracer.call(method, key)
    if isinstance(box, np.ndarray):
        return arrays.item(tracer, box, key)
    if isinstance(box, dict):
        return _value_for(tracer, box, as_key(tracer, key))
    if type(key) is slice and tracer.is_symbolic(key):
        ends = as_key(tracer, (key.start, key.stop, key.step))
        return tracer.split(ends, lambda known: item(tracer, box, slice(*known)))
    if kind is Text:
        found = item(tracer, box.characters, key)
        return text_of(found) if type(key) is slice else found
    if isinstance(box, SEQUENCES):
        return _item_of_a_sequence(tracer, box, key)
    if isinstance(box, Symbol) or tracer.is_symbolic(key):
        return by_table(tracer, operator.getitem, box, key)
    return tracer.really(operator.getitem, box, key)


def _is_in_place(items: Any, place: int) -> bool:
    """Say whether the same item is at this place on every board."""
    return not has_gaps(items) or not has_gaps(items[: place + 1] if place >= 0 else items[place:])


def text_of(characters: Any) -> Any:
    are_known = not any(isinstance(character, Symbol) for character in characters)
    return "".join(characters) if are_known else Text(tuple(characters))


def _item_of_a_sequence(tracer: "Tracer", box: Any, key: Any) -> Any:
    if type(key) is slice:
        if has_gaps(box) and key not in (slice(None), slice(None, None, -1)):
            return by_table(tracer, operator.getitem, box, key)
        part = tracer.really(operator.getitem, box, key)
        return tracer.made(type(box)(part) if isinstance(box, Unordered | Selection) else part)
    if has_gaps(box):
        return tracer.call(models.item_at, box, key)
    if isinstance(key, Symbol) and (frozen := tracer.frozen(box)).is_plain:
        return tracer.lifted(frozen.item, key)
    return among(tracer, tracer.lifted(operator.index, key), box.__getitem__)


def _item_of_a_choice(tracer: "Tracer", box: Choice, key: Any) -> Any:
    """A row and a column that both depend on the board become one pick among all the cells."""

    def cell(known: tuple[int, int]) -> Any:
        row, column = box.options[known[0]], known[1]
        return item(tracer, row, range(len(row))[column])

    are_rows = all(type(o) in (list, tuple, np.ndarray) and not has_gaps(o) for o in box.options)
    if not are_rows or type(key) not in (int, Table, Formula):
        return tracer.split(box, lambda option: item(tracer, option, key))
    place = as_key(tracer, (box.key, tracer.lifted(operator.index, key)))
    return among(tracer, place, cell)


def among(tracer: "Tracer", key: Any, find: Callable[[Any], Any]) -> Any:
    """Look something up for each value of a key, and pick among the answers."""
    if type(key := as_table(key)) is not Table:
        return tracer.really(find, key)
    options: list[Any] = []
    places: list[Any] = []
    for value in values_of(key):
        try:
            options.append(find(value))
            places.append(len(options) - 1)
        except (LookupError, TypeError) as error:
            places.append(Failure(type(error)))
    Effort.spend(len(places))
    return pick(tracer.checked(relabelled(key, places)), options)


def _entry(tracer: "Tracer", box: dict[Any, Any], key: Any) -> tuple[Any, Any]:
    """Give the condition under which a dict has a key, and its value then."""
    if not isinstance(key, Symbol):
        return parts_of(tracer.really(dict.get, box, key, ABSENT))
    if (frozen := tracer.frozen(box)).is_plain:
        filler = next(iter(box.values()), None)
        return tracer.lifted(frozen.holds, key), tracer.lifted(frozen.get, key, filler)
    entries = {value: parts_of(dict.get(box, value, ABSENT)) for value in values_of(as_table(key))}
    filler = next((value for guard, value in entries.values() if guard is not False), None)
    values = {k: filler if guard is False else value for k, (guard, value) in entries.items()}
    return among(tracer, key, lambda k: entries[k][0]), among(tracer, key, values.__getitem__)


def get(tracer: "Tracer", box: dict[Any, Any], key: Any, default: Any = None) -> Any:
    if type(key) is Choice:
        return tracer.split(key, lambda option: get(tracer, box, option, default))
    key = as_key(tracer, key)
    if isinstance(key, Symbol) and is_plain(default) and (frozen := tracer.frozen(box)).is_plain:
        return tracer.lifted(frozen.get, key, default)
    guard, value = _entry(tracer, box, key)
    return choose(tracer.decided(guard), value, default)


def _value_for(tracer: "Tracer", box: dict[Any, Any], key: Any) -> Any:
    if isinstance(box, collections.Counter):
        return get(tracer, box, key, 0)
    if factory := getattr(box, "default_factory", None):
        return tracer.split(key, lambda known: set_default(tracer, box, known, factory))
    guard, value = _entry(tracer, box, key)
    tracer.require(guard, KeyError)
    return value


def set_default(tracer: "Tracer", box: dict[Any, Any], key: Any, make: Any) -> Any:
    guard, value = _entry(tracer, box, key)
    if guard is not True:
        value = choose(tracer.decided(guard), value, tracer.call(make))
        set_item(tracer, box, key, value)
    return value


def set_item(tracer: "Tracer", box: Any, key: Any, value: Any) -> None:
    """Do `box[key] = value`."""
    if type(box) is Choice:
        tracer.split(box, lambda option: set_item(tracer, option, key, value))
    elif method := tracer.special(box, "__setitem__"):
        tracer.call(method, key, value)
    elif isinstance(box, np.ndarray):
        arrays.set_item(tracer, box, key, value)
    elif type(key) is Choice or isinstance(key := as_key(tracer, key), Symbol):
        tracer.split(key, lambda known: set_item(tracer, box, known, value))
    elif type(box) is list and type(key) is int and _is_in_place(box, key):
        tracer.touch(box)
        tracer.really(operator.setitem, box, key, value)
    else:
        value = exactly(tracer, value) if type(key) is slice else value
        change(tracer, box, operator.setitem, key, value)


def change(tracer: "Tracer", box: Any, how: Callable[..., Any], *arguments: Any) -> Any:
    """Change a list, dict or set by a real function, which looks at no symbol."""
    if isinstance(box, Symbol):
        raise getattr(box, "error", Untraceable("it changes something that a library has made"))
    if isinstance(box, LISTS) and (has_gaps(box) or getattr(box, "maxlen", None)):
        raise Untraceable("it changes the inside of a list whose length depends on the board")
    if isinstance(box, (*LISTS, dict, set)):
        tracer.touch(box)
    elif not isinstance(box, tuple | str | None | int | float):
        raise Untraceable(f"it changes a `{type(box).__name__}`")
    return tracer.really(how, box, *arguments)
