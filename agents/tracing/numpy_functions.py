"""NumPy's and SciPy's functions over a whole board. Any other is done by table, if it can be."""

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import models
from .arrays import (
    as_array,
    as_python,
    cast,
    each_item,
    example,
    known,
    operate,
    selection,
    set_item,
    tried,
)
from .choices import all_of, any_of, both, choose, either, negation
from .containers import contains, how_many, length
from .formulas import add, is_exact, multiply
from .listing import by_table
from .memory import Array, Selection, root_of
from .scalars import apply
from .symbols import Maybe, Symbol, TooWide, has_gaps, parts_of
from .tables import Effort

if TYPE_CHECKING:
    from .interpreter import Tracer

Function = Callable[..., Any]

# These move items about, or copy them, without looking at them.
_MOVERS = {
    *("copy", "reshape", "ravel", "flatten", "transpose", "swapaxes", "moveaxis", "squeeze"),
    *("expand_dims", "flip", "fliplr", "flipud", "rot90", "roll", "diag", "diagonal", "take"),
    *("concatenate", "stack", "hstack", "vstack", "column_stack", "append", "split", "hsplit"),
    *("vsplit", "array_split", "tile", "repeat", "pad", "sliding_window_view", "as_strided"),
    *("ascontiguousarray", "broadcast_to", "tril", "triu", "delete", "view", "__copy__"),
}
_OF_THE_SHAPE = {"shape", "ndim", "size", "zeros_like", "ones_like", "empty_like", "full_like"}
_LINEAR = {
    *("convolve", "convolve2d", "correlate", "correlate2d", "dot", "vdot", "inner", "matmul"),
    *("tensordot", "trace", "cumsum", "diff"),
}
_OPERATORS: dict[str, Function] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negative": operator.neg,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}


def call(tracer: "Tracer", function: Function, name: str, arguments: Any, named: Any) -> Any:
    """Call a function, or a method with its array first, on arguments with symbols in them."""
    first, *rest = arguments or [None]
    if name in ("array", "asarray", "astype") and named.keys() <= {"dtype", "copy"}:
        if _has_any_length(first) and not (rest or named):
            return tracer.made(Selection(first))
        made = as_array(tracer, first, *rest[:1] or [named.get("dtype")])
        return _moved(tracer, np.copy, [made], {}) if made is first and name != "asarray" else made
    if type(first) is Selection and name in ("flatten", "ravel", "copy", "tolist") and not rest:
        items = [Maybe(g, as_python(tracer, v)) for g, v in map(parts_of, first)]
        return tracer.made(items if name == "tolist" else Selection(first))
    if name in _OF_THE_SHAPE and not tracer.is_symbolic([rest, named]):
        return tracer.made(tried(tracer, function, *arguments, **named))
    settings = rest[1:] if name == "append" else rest  # `append` takes two arrays
    if name in _MOVERS and not tracer.is_symbolic([named, settings]):
        return _moved(tracer, function, arguments, named)
    if name in _REDUCTIONS and named.keys() <= {"axis"} and len(rest) <= 1:
        return _reduced(tracer, function, name, first, *rest or [named.get("axis")])
    if name in _LINEAR and (answer := _linear(tracer, function, arguments, named)) is not None:
        return answer
    if name in _OPERATORS and not named:
        return operate(tracer, _OPERATORS[name], *(as_array(tracer, each) for each in arguments))
    if not named and (model := _MODELS.get((name, len(arguments)))):
        return model(tracer, *arguments)
    if not named and (of_items := _item_by_item(tracer, function, name, arguments)):
        dtype = np.asarray(tried(tracer, function, *arguments)).dtype
        return each_item(tracer, of_items, arguments, dtype)
    return by_table(tracer, function, *arguments, **named)


def _has_any_length(values: Any) -> bool:
    return type(values) is Selection or (isinstance(values, list) and has_gaps(values))


def _moved(tracer: "Tracer", function: Function, arguments: Any, named: Any) -> Any:
    name = function.__name__
    takes_several = name == "concatenate" or name.endswith("stack")
    count = 2 if name == "append" else 1
    given = arguments[0] if takes_several else arguments[:count]
    arrays = [as_array(tracer, each) for each in given]

    def on(grids: list[Array]) -> Any:
        first = [grids] if takes_several else grids
        return tracer.really(function, *first, *arguments[count:], **named)

    def holding(items: Array) -> Array:
        values = [cast(tracer, each, answer.dtype) for each in items.flat]
        return tracer.new_array(values, items.shape, answer.dtype)

    answer = on(arrays)
    if isinstance(answer, list | tuple) or root_of(answer) is root_of(arrays[0]):
        return answer
    if not isinstance(moved := on(list(map(tracer.objects, arrays))), np.ndarray):
        return moved
    is_by_columns = answer.ndim > 1 and not answer.flags.c_contiguous  # floats then add up so
    return holding(moved.T).T if is_by_columns else holding(moved)


def _item_by_item(tracer: "Tracer", function: Function, name: str, arguments: Any) -> Any:
    """Give what a function does to each item, if it takes each on its own."""
    truth = tracer.truth
    by_name: dict[tuple[str, int], Function] = {
        ("where", 3): lambda condition, a, b: choose(truth(condition), a, b),
        ("logical_and", 2): lambda a, b: both(truth(a), truth(b)),
        ("logical_or", 2): lambda a, b: either(truth(a), truth(b)),
        ("logical_not", 1): lambda a: negation(truth(a)),
        ("maximum", 2): functools.partial(tracer.call, models.maximum),
        ("minimum", 2): functools.partial(tracer.call, models.minimum),
        ("clip", 3): functools.partial(tracer.call, models.clipped),
        ("absolute", 1): functools.partial(apply, tracer, abs),
    }
    if isinstance(function, np.ufunc) and function.nin == len(arguments) and not function.signature:
        return by_name.get((name, len(arguments)), functools.partial(tracer.lifted, function))
    return by_name.get((name, len(arguments)))


# Reductions.


def _sum(tracer: "Tracer", items: list[Any], dtype: np.dtype[Any], is_in_order: bool) -> Any:
    values = [(guard, cast(tracer, value, dtype)) for guard, value in map(parts_of, items)]
    total = dtype.type(0)
    for guard, value in values:
        total = tracer.operate(operator.add, total, choose(guard, value, dtype.type(0)))
    if dtype.kind != "f" or not isinstance(total, Symbol) or is_exact(total):
        return total
    if has_gaps(items) or not is_in_order:
        raise TooWide("NumPy adds its fractions in an order that depends on the array's layout")
    return tracer.call(models.pairwise_total, [value for _, value in values])


def _mean(tracer: "Tracer", items: list[Any], dtype: np.dtype[Any], is_in_order: bool) -> Any:
    total = _sum(tracer, items, dtype, is_in_order)
    return tracer.operate(operator.truediv, total, length(tracer, items))


def _conditions(tracer: "Tracer", items: list[Any], *, are_true: bool) -> list[Any]:
    found = ((guard, tracer.truth(value)) for guard, value in map(parts_of, items))
    return [both(guard, holds if are_true else negation(holds)) for guard, holds in found]


_REDUCTIONS: dict[str, Function] = {
    "sum": _sum,
    "mean": _mean,
    "count_nonzero": lambda t, items, *_: how_many(_conditions(t, items, are_true=True)),
    "any": lambda t, items, *_: any_of(_conditions(t, items, are_true=True)),
    "all": lambda t, items, *_: negation(any_of(_conditions(t, items, are_true=False))),
    "max": lambda t, items, *_: t.call(models.reduced, models.maximum, items),
    "min": lambda t, items, *_: t.call(models.reduced, models.minimum, items),
}
_REDUCTIONS |= {"amax": _REDUCTIONS["max"], "amin": _REDUCTIONS["min"]}


def _reduced(tracer: "Tracer", function: Function, name: str, values: Any, axis: Any) -> Any:
    reduce = _REDUCTIONS[name]
    if _has_any_length(values):
        grid = as_array(tracer, [parts_of(each)[1] for each in values] or [0])
        if grid.ndim > 1 or (type(values) is not Selection and name in ("sum", "mean")):
            return by_table(tracer, function, values, axis)  # an empty list would give a float
        kind = np.asarray(tried(tracer, function, grid)).dtype
        return cast(tracer, reduce(tracer, values, kind, False), kind)
    array = as_array(tracer, values)
    answer = tried(tracer, function, array, axis)
    dtype = np.asarray(answer).dtype
    axes = range(array.ndim) if axis is None else np.ravel(axis).tolist()
    grid = np.moveaxis(tracer.objects(array), axes, range(-len(axes), 0))
    is_in_order = axis is None and (array.ndim == 1 or array.flags.c_contiguous)
    rows = grid.reshape(np.size(answer), -1).tolist()
    items = [reduce(tracer, row, dtype, is_in_order) for row in rows]
    if type(answer) is int:
        return items[0]
    items = [cast(tracer, each, dtype) for each in items]
    return tracer.new_array(items, answer.shape, dtype) if np.ndim(answer) else items[0]


# Convolutions and products, which are linear in each array.


def _linear(tracer: "Tracer", function: Function, arguments: Any, named: Any) -> Any:
    """Find each item's weight in each answer, by trying that item alone. None if it may round."""
    arguments = list(known(tracer, tuple(arguments)))
    place, *others = (n for n, each in enumerate(arguments) if tracer.is_symbolic(each))
    may_use_fft = function.__name__ in ("convolve", "correlate") and "signal" in function.__module__
    if others or may_use_fft or tracer.is_symbolic(named):
        return None
    array = as_array(tracer, arguments[place])

    def on(items: Any) -> Array:
        arguments[place] = np.reshape(items, array.shape).astype(array.dtype)
        return np.asarray(tracer.really(function, *arguments, **named))

    nothing = on(np.zeros(array.size))
    if nothing.dtype.kind not in "if" or nothing.any():
        return None
    totals: list[Any] = [nothing.dtype.type(0)] * nothing.size
    for value, alone in zip(tracer.objects(array).flat, np.eye(array.size), strict=True):
        weights, term = on(alone).ravel(), cast(tracer, value, nothing.dtype)
        Effort.spend(int(np.count_nonzero(weights)))
        for n in np.flatnonzero(weights):
            totals[n] = add(totals[n], multiply(term, weights[n]))
    if not all(map(is_exact, totals)):
        return None
    return tracer.new_array(totals, nothing.shape, nothing.dtype) if nothing.ndim else totals[0]


# The rest.


def _guards(tracer: "Tracer", values: Any) -> list[tuple[Any, tuple[int, ...]]]:
    array = as_array(tracer, values)
    items = zip(tracer.objects(array).flat, np.ndindex(array.shape), strict=True)
    return [(tracer.truth(item), place) for item, place in items]


def _nonzero(tracer: "Tracer", values: Any) -> tuple[Selection, ...]:
    found = _guards(tracer, values)
    axes = range(np.ndim(example(values)))
    return tuple(selection(tracer, ((g, np.int64(at[n])) for g, at in found)) for n in axes)


def _argwhere(tracer: "Tracer", values: Any) -> Selection:
    return selection(tracer, ((g, tracer.made(np.array(at))) for g, at in _guards(tracer, values)))


def _flatnonzero(tracer: "Tracer", values: Any) -> Selection:
    found = enumerate(_guards(tracer, values))
    return selection(tracer, ((guard, np.int64(place)) for place, (guard, _) in found))


def _array_equal(tracer: "Tracer", a: Any, b: Any) -> Any:
    first, second = as_array(tracer, a), as_array(tracer, b)
    if first.shape != second.shape:
        return False
    pairs = zip(tracer.objects(first).flat, tracer.objects(second).flat, strict=True)
    return all_of(tracer.truth(tracer.operate(operator.eq, x, y)) for x, y in pairs)


def _isin(tracer: "Tracer", values: Any, among: Any) -> Any:
    wanted = as_array(tracer, among)
    return each_item(tracer, functools.partial(contains, tracer, wanted), [values], np.dtype(bool))


def _tolist(tracer: "Tracer", array: Array) -> Any:
    def nested(items: Any, depth: int) -> Any:
        if not depth:
            return as_python(tracer, items)
        return tracer.made([nested(each, depth - 1) for each in items])

    return nested(tracer.objects(array).tolist(), array.ndim)


def _ndenumerate(tracer: "Tracer", values: Any) -> Any:
    array = as_array(tracer, values)
    pairs = list(zip(np.ndindex(array.shape), tracer.objects(array).flat, strict=True))
    return tracer.call(iter, pairs)


_MODELS: dict[tuple[str, int], Function] = {
    ("nonzero", 1): _nonzero,
    ("where", 1): _nonzero,
    ("argwhere", 1): _argwhere,
    ("flatnonzero", 1): _flatnonzero,
    ("array_equal", 2): _array_equal,
    ("isin", 2): _isin,
    ("tolist", 1): _tolist,
    ("ndenumerate", 1): _ndenumerate,
    ("fill", 2): lambda tracer, array, value: set_item(tracer, array, ..., value),
}
