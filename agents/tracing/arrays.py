"""NumPy's arrays: indexing them, and operators on them. Shapes and types come from NumPy itself."""

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .choices import choose, maybe, pick
from .formulas import as_table, facts_of
from .listing import as_key, by_table
from .memory import Array, Selection, boxed, root_of
from .paths import values_of
from .scalars import apply
from .symbols import (
    ABSENT,
    Choice,
    Formula,
    Maybe,
    Symbol,
    Table,
    TooWide,
    Unknown,
    has_gaps,
    parts_of,
)
from .tables import Effort, lift, places_in

if TYPE_CHECKING:
    from .interpreter import Tracer


def as_array(tracer: "Tracer", value: Any, dtype: Any = None) -> Array:
    """Do as `np.asarray` does."""
    if isinstance(value, np.ndarray) and dtype in (None, value.dtype):
        return value
    if not tracer.is_symbolic(value):
        made: Array = tracer.really(np.array, value, dtype)
        return tracer.made(made)
    shape = tracer.really(np.shape, example(value))
    items = list(_flattened(tracer, value))
    if dtype is None:
        dtypes = [{np.array(v).dtype for v in _examples(each)} for each in items]
        dtype = np.result_type(*set().union(*dtypes))
        if np.result_type(*{min(each, key=_by_width) for each in dtypes}).kind != dtype.kind:
            raise TooWide("it makes an array whose type depends on the board")
    return tracer.new_array([cast(tracer, each, np.dtype(dtype)) for each in items], shape, dtype)


def _by_width(dtype: np.dtype[Any]) -> int:
    return "buifUO".index(dtype.kind)


def _flattened(tracer: "Tracer", value: Any) -> Any:
    if isinstance(value, np.ndarray):
        yield from tracer.objects(value).flat
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _flattened(tracer, part)
    else:
        yield value


def _examples(value: Any) -> list[Any]:
    if type(value) is Formula:
        return [kind(1) for kind in value.facts.kinds]
    if type(value) is Unknown:
        return [1]
    if type(value) is Maybe:
        raise TooWide("it makes an array whose length depends on the board")
    values = values_of(as_table(value))
    if any(np.ndim(each) for each in values[:1]):
        raise TooWide("it makes an array of what a library has made from the board")
    by_type = {(type(each), isinstance(each, str) and len(each)): each for each in values}
    return list(by_type.values())


def example(value: Any) -> Any:
    """Put a value of the right type in the place of each symbol, for NumPy to try a call on."""
    if type(value) in (list, tuple):
        return type(value)(map(example, value))
    if isinstance(value, Selection):
        raise TooWide("it needs an array whose length depends on the board")
    return _examples(value)[0] if isinstance(value, Symbol) else value


def cast(tracer: "Tracer", value: Any, dtype: np.dtype[Any]) -> Any:
    """Give a value as an item of an array of this type."""
    if dtype.kind == "O" or type(value) is Unknown:
        return value
    facts = facts_of(value)
    if facts and facts.kinds == {dtype.type}:
        return value
    if type(value) is Formula and dtype.type in (np.int64, np.float64):
        return apply(tracer, dtype.type, value)
    return tracer.lifted(_as_item, dtype.str, value)


def _as_item(dtype: str, value: Any) -> Any:
    return np.array(value, dtype)[()]


def is_mask(tracer: "Tracer", key: Any) -> bool:
    return isinstance(key, np.ndarray) and key.dtype == bool and tracer.has_shadow(key)


def known(tracer: "Tracer", value: Any) -> Any:
    """Give a value in which each array that holds no symbol is a real one."""
    if type(value) in (list, tuple) and tracer.is_symbolic(value):
        return type(value)(known(tracer, part) for part in value)
    if isinstance(value, np.ndarray) and tracer.has_shadow(value):
        items = tracer.objects(value)
        if not any(isinstance(each, Symbol) for each in items.flat):
            return items.astype(value.dtype)
    return value


def item(tracer: "Tracer", array: Array, key: Any) -> Any:
    """Give `array[key]`."""
    if type(key) is not int and tracer.is_symbolic(key := known(tracer, key)):
        return _item_by_symbols(tracer, array, key)
    found = tracer.really(operator.getitem, array, key)
    is_view = isinstance(found, np.ndarray) and root_of(found) is root_of(array)
    if is_view:
        return found
    if tracer.has_shadow(array):
        items, places = tracer.shadow(array)
        if isinstance(place := places[key], np.ndarray):
            return tracer.new_array([items[n] for n in place.flat], place.shape, array.dtype)
        found = items[place]
    elif isinstance(found, np.ndarray) and array.dtype != object:
        return tracer.made(found)
    return as_python(tracer, found) if tracer.is_in_numba else found


def as_python(tracer: "Tracer", value: Any) -> Any:
    """Do as an array's `item` does."""
    if type(value) is Formula:
        return apply(tracer, float if np.float64 in value.facts.kinds else int, value)
    if type(value) is Table or isinstance(value, np.generic):
        return lift(_python_value, value)
    return value


def _python_value(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _item_by_symbols(tracer: "Tracer", array: Array, key: Any) -> Any:
    parts = key if type(key) is tuple else (key,)
    if is_mask(tracer, key):
        places = zip(np.ndindex(key.shape), tracer.objects(key).flat, strict=True)
        guarded = ((tracer.truth(is_in), item(tracer, array, at)) for at, is_in in places)
        return selection(tracer, guarded)
    if all(type(part) is Selection for part in parts):
        rows = map(parts_of, aligned(parts))
        return selection(tracer, ((guard, item(tracer, array, at)) for guard, at in rows))
    if any(isinstance(part, np.ndarray | list) for part in parts):
        if len(parts) != array.ndim or slice in map(type, parts):
            return by_table(tracer, operator.getitem, array, key)
        indices = [as_array(tracer, part) for part in parts]
        return each_item(tracer, lambda *at: item(tracer, array, at), indices, array.dtype)
    if slice in map(type, parts):
        ends = tuple((p.start, p.stop, p.step) if type(p) is slice else p for p in parts)
        return tracer.split(as_key(tracer, ends), lambda at: item(tracer, array, _sliced(at)))
    if len(parts) == array.ndim and not tracer.has_shadow(array) and array.dtype != object:
        return tracer.lifted(tracer.frozen(array).item, as_key(tracer, key))
    places = tracer.lifted(_checked_place, array.shape, as_key(tracer, parts))
    options = [item(tracer, array, place) for place in values_of(places)]
    return pick(places_in(places), options) if type(places) is Table else options[0]


def _sliced(parts: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(slice(*part) if type(part) is tuple else part for part in parts)


def _checked_place(shape: tuple[int, ...], place: tuple[Any, ...]) -> tuple[Any, ...]:
    np.broadcast_to(0, shape)[place]
    return place


def selection(tracer: "Tracer", guarded: Any) -> Selection:
    items = (maybe(guard, value) for guard, value in guarded)
    return tracer.made(Selection(each for each in items if each is not ABSENT))


def aligned(lists: Any) -> list[Any]:
    """Do as `zip` does, for lists whose items are there on the same boards."""
    if len(set(map(len, lists))) > 1 and any(map(has_gaps, lists)):
        raise TooWide("it pairs up lists whose lengths depend on the board")
    rows = []
    for row in zip(*lists, strict=False):
        guards, items = zip(*map(parts_of, row), strict=True)
        if any(guard is not guards[0] for guard in guards):
            raise TooWide("it pairs up lists whose lengths depend on the board")
        rows.append(maybe(guards[0], items))
    return rows


def set_item(tracer: "Tracer", array: Array, key: Any, value: Any) -> None:
    """Do `array[key] = value`."""
    key = known(tracer, key)
    if type(key) is Choice:
        tracer.split(key, lambda option: set_item(tracer, array, option, value))
        return
    if type(value) is Choice:
        tracer.split(value, lambda option: set_item(tracer, array, key, option))
        return
    guards: Any = True
    if is_mask(tracer, key) and key.shape == array.shape and np.ndim(example(value)) == 0:
        key, guards = ..., tracer.objects(key)
    elif tracer.is_symbolic(key):
        tracer.split(as_key(tracer, key), lambda at: set_item(tracer, array, at, value))
        return
    items, places = tracer.shadow(array)
    places = np.array(tracer.really(operator.getitem, places, key))
    is_one = array.dtype == object and not places.ndim
    values = boxed([value], ()) if is_one else tracer.objects(as_array(tracer, value, array.dtype))
    values = tracer.really(np.broadcast_to, values, places.shape)
    for place, new, guard in np.broadcast(places, values, guards):
        new = choose(tracer.truth(guard), new, items[place])
        tracer.touch(items)
        items[place] = new


def each_item(tracer: "Tracer", function: Callable[..., Any], operands: Any, dtype: Any) -> Any:
    """Make an array by calling a function on the items of others, which are broadcast together."""
    grids = [_grid(tracer, operand) for operand in operands]
    together = tracer.really(np.broadcast, *grids)
    Effort.spend(together.size)
    items = [cast(tracer, function(*row), dtype) for row in together]
    return tracer.new_array(items, together.shape, dtype) if together.shape else items[0]


def _grid(tracer: "Tracer", operand: Any) -> Array:
    if isinstance(operand, np.ndarray | list | tuple):
        return tracer.objects(as_array(tracer, operand))
    return boxed([operand], ())


def tried(tracer: "Tracer", function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    """Call one of NumPy's functions on examples, for the shape and the type of its answer."""
    with np.errstate(all="ignore"):
        return tracer.really(function, *map(example, arguments), **named)


def operate(tracer: "Tracer", operation: Callable[..., Any], *operands: Any) -> Any:
    """Apply an operator to arrays, item by item."""
    if Selection in map(type, operands):
        return _on_selections(tracer, functools.partial(tracer.operate, operation), operands)
    operands = known(tracer, operands)
    if not tracer.is_symbolic(operands):
        return tracer.made(tracer.really(operation, *operands))
    if operation is operator.matmul:
        return tracer.call(np.matmul, *operands)
    answer = tried(tracer, operation, *operands)
    if not isinstance(answer, np.ndarray):
        return answer if type(answer) is bool else by_table(tracer, operation, *operands)
    return each_item(tracer, functools.partial(tracer.operate, operation), operands, answer.dtype)


def _on_selections(tracer: "Tracer", function: Callable[..., Any], operands: Any) -> Selection:
    if any(isinstance(each, np.ndarray | tuple) or type(each) is list for each in operands):
        raise TooWide("it computes with an array whose length depends on the board")
    rows = []
    for guard, row in map(parts_of, aligned([o for o in operands if type(o) is Selection])):
        own = iter(row)
        values = [next(own) if type(each) is Selection else each for each in operands]
        found: list[Any] = []
        tracer.branch(guard, lambda: found.append(function(*values)))  # noqa: B023
        rows += [(guard, value) for value in found]
    return selection(tracer, rows)
