"""Calling what is not the user's: Python's built-in functions, and libraries that are pure."""

import collections
import copy
import functools
import itertools
import math
import operator
import sys
import time
from collections.abc import Callable, Hashable, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from . import arrays, containers, methods, models, numpy_functions, words
from .choices import choose, pick
from .containers import exactly, items_of
from .formulas import facts_of
from .listing import by_table
from .memory import LISTS, Selection, Stream, root_of
from .scalars import apply, compute
from .symbols import (
    Binary,
    Choice,
    Formula,
    Maybe,
    Symbol,
    Table,
    Text,
    TooWide,
    Unknown,
    Unordered,
    Untraceable,
    Word,
    has_gaps,
    is_plain,
    parts_of,
)
from .tables import Effort

if TYPE_CHECKING:
    from .interpreter import Tracer

Function = Callable[..., Any]

_PURE_MODULES = {
    *("builtins", "math", "cmath", "numpy", "scipy", "operator", "re", "collections", "itertools"),
    *("functools", "statistics", "string", "enum", "fractions", "decimal", "json", "bisect"),
    *("typing", "dataclasses", "textwrap", "struct", "numbers"),
}
# In those modules, these read or change something besides their answer.
_IMPURE = {
    *("open", "input", "id", "hash", "eval", "exec", "vars", "globals", "locals", "dir", "delattr"),
    *("load", "loadtxt", "genfromtxt", "fromfile", "save", "savetxt", "savez", "dump", "memmap"),
    *("put", "place", "putmask", "put_along_axis", "copyto", "fill_diagonal", "at", "resize"),
    *("empty", "seterr", "insort", "insort_left", "insort_right", "setitem", "delitem", "iadd"),
    *("iconcat", "partition", "nditer", "tofile", "setflags", "__import__", "vectorize"),
}
_CLOCKS = {time.time, time.perf_counter, time.monotonic, time.process_time, time.time_ns}
_SILENT_MODULES = {"logging", "warnings", "pprint"}
_MAKERS = {"sorted", "split", "findall", "tolist", "copy", "fromkeys", "most_common"}
_OF_NUMBERS = {abs, float, int, round, math.floor, math.ceil, math.trunc, np.float64, np.int64}
_OF_NUMBERS |= {math.sqrt, math.log, math.exp, math.tanh}
_OPERATORS = (operator.add, operator.sub, operator.mul, operator.eq, operator.ne)
_ITERTOOLS = (itertools.product, itertools.combinations, itertools.pairwise, itertools.islice)
_CONTAINERS = (*LISTS, tuple, dict, set, frozenset, str)


def call(tracer: "Tracer", function: Function, arguments: Any, named: Any) -> Any:
    owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "")
    owner = None if isinstance(owner, ModuleType) else owner
    if isinstance(owner, _CONTAINERS):
        return methods.call(tracer, owner, name, arguments, named)
    if (answer := _by_model(_ALWAYS, tracer, function, arguments, named)) is not NotImplemented:
        return answer
    module = _module_of(function if owner is None else owner)
    if module in _SILENT_MODULES or function in _CLOCKS:
        return Unknown(Untraceable(f"its score depends on `{module}.{name}`"))
    is_impure = name in _IMPURE or "out" in named or (name == "sort" and owner is not None)
    if not methods.is_method(function) and (module not in _PURE_MODULES or is_impure):
        raise Untraceable(f"it calls `{name or function}`, which is not known to be pure")
    if isinstance(owner, np.ndarray):
        function, arguments = getattr(type(owner), name), [owner, *arguments]
    return _call_pure(tracer, function, name, module, arguments, named)


def _by_model(known: Any, tracer: "Tracer", function: Function, arguments: Any, named: Any) -> Any:
    model = known.get(function) if isinstance(function, Hashable) else None
    return model(tracer, *arguments, **named) if model else NotImplemented


def _module_of(value: Any) -> str:
    module = getattr(value, "__module__", None) or type(value).__module__
    if isinstance(value, type) and issubclass(value, BaseException):
        return "builtins"
    return "random" if "random" in module else module.partition(".")[0].lstrip("_")


def _call_pure(
    tracer: "Tracer", function: Function, name: str, module: str, arguments: Any, named: Any
) -> Any:
    for place, each in enumerate(arguments):
        if type(each) is Choice:
            before, after = arguments[:place], arguments[place + 1 :]
            return tracer.split(each, lambda o: tracer.call(function, *before, o, *after, **named))  # noqa: B023
    if Unknown in map(type, arguments):
        return next(each for each in arguments if type(each) is Unknown)
    arguments = [items_of(tracer, each) if type(each) is Stream else each for each in arguments]
    has_callback = any(map(tracer.is_callback, [*arguments, *named.values()]))
    if name != "fill" and not tracer.is_symbolic([arguments, named]):
        if has_callback and function is not functools.partial and not isinstance(function, type):
            arguments = [tracer.as_callback(each) for each in arguments]
            named = {key: tracer.as_callback(value) for key, value in named.items()}
        return _adopted(tracer, tracer.really(function, *arguments, **named), function, arguments)
    if has_callback:
        raise Untraceable(f"it hands `{name}` a function, along with what depends on the board")
    if len(arguments) == 1 and type(arguments[0]) is Word and not named:
        return words.call(tracer, function, *arguments)
    if function in _OF_NUMBERS and len(arguments) == 1 and not named:
        if isinstance(arguments[0], np.ndarray | Selection) and function is abs:
            return tracer.call(np.abs, *arguments)
        if isinstance(arguments[0], Symbol):
            return apply(tracer, function, *arguments)
    if module in ("numpy", "scipy") or type(arguments[0] if arguments else None) is Selection:
        function = getattr(np, name, function) if methods.is_method(function) else function
        return numpy_functions.call(tracer, function, name, arguments, named)
    answer = _by_model(_WITH_SYMBOLS, tracer, function, arguments, named)
    if answer is not NotImplemented:
        return answer
    try:
        return by_table(tracer, function, *arguments, **named)
    except TooWide as error:
        if function in (str, repr, format) or name == "format":  # it may only be printed
            return Unknown(error)
        raise


def _adopted(tracer: "Tracer", value: Any, function: Function, arguments: Any) -> Any:
    """Note what a library has just made."""
    if hasattr(value, "__next__"):
        return _stream(tracer, value)
    is_a_maker = isinstance(function, type) or getattr(function, "__name__", "") in _MAKERS
    if isinstance(value, np.ndarray):
        given = (root_of(each) for each in arguments if isinstance(each, np.ndarray))
        if _module_of(function) != "builtins" and not any(root_of(value) is each for each in given):
            tracer.made(root_of(value))
    elif is_a_maker and isinstance(value, (*LISTS, dict, set)):
        tracer.made(value)
    return value


def _stream(tracer: "Tracer", iterator: Iterator[Any]) -> Stream:
    def run(visit: containers.Visit) -> None:
        while (item := tracer.really(next, iterator, models.NOTHING)) is not models.NOTHING:
            Effort.spend(1)
            containers.each(tracer, (item,), visit)

    return Stream(tracer, run)


def by_tracing(model: Function) -> Function:
    """Make a model of a function from plain Python, which the tracer reads in its place."""
    return lambda tracer, *arguments, **named: tracer.call(model, *arguments, **named)


def _in_any_order(model: Function) -> Function:
    """Model a function whose answer is the same in any order, so that it can take a set."""

    def run(tracer: "Tracer", *arguments: Any, **named: Any) -> Any:
        if len(arguments) == 1 and containers.is_unordered(arguments[0]) and not named.get("key"):
            arguments = (list(items_of(tracer, arguments[0])),)
        return tracer.call(model, *arguments, **named)

    return run


def _sum(tracer: "Tracer", items: Any, /, start: Any = 0) -> Any:
    found = items_of(tracer, items)
    if not tracer.is_symbolic([found, start]):
        return _adopted(tracer, tracer.really(sum, found, start), list, [])
    total = functools.reduce(functools.partial(_plus, tracer), found, start)
    facts = facts_of(total)
    if not facts or facts.scale or float not in facts.kinds:
        return total
    if type(found) is Unordered:
        raise Untraceable("it adds fractions from a set, whose order depends on the board")
    if sys.version_info < (3, 12):
        return total
    if not all((own := facts_of(parts_of(each)[1])) and own.kinds == {float} for each in found):
        return by_table(tracer, sum, found, start)
    return tracer.call(models.compensated_total, found, start)


def _plus(tracer: "Tracer", total: Any, item: Any) -> Any:
    guard, value = parts_of(item)
    if facts_of(value):
        return tracer.operate(operator.add, total, choose(guard, value, 0))
    return tracer.branch(guard, lambda: tracer.operate(operator.add, total, value), lambda: total)


def _zip(tracer: "Tracer", *lists: Any, strict: bool = False) -> Any:
    if all(type(each) in (list, tuple, range, str) and not has_gaps(each) for each in lists):
        return _stream(tracer, zip(*lists, strict=strict))
    rows = arrays.aligned([items_of(tracer, each) for each in lists])
    if strict or Unordered in map(type, lists):
        raise Untraceable("it pairs up lists whose lengths or order depend on the board")
    return _stream(tracer, iter(rows))


def _as_type(kind: type) -> Function:
    def convert(tracer: "Tracer", items: Any = ()) -> Any:
        if type(items) is Choice:
            return tracer.split(items, lambda option: convert(tracer, option))
        if type(items) is Unknown:
            return items
        found = items_of(tracer, items)
        return found if kind is list or type(found) is Unordered else tuple(found)

    return convert


def _set(tracer: "Tracer", items: Any = ()) -> Any:
    methods.update_set(tracer, made := tracer.made(set[Any]()), items)
    return made


def _dict(tracer: "Tracer", pairs: Any = (), /, **named: Any) -> Any:
    def add(pair: Any) -> None:
        containers.set_item(tracer, made, *containers.unpacked(tracer, pair, 2))

    made = tracer.made({})
    if isinstance(pairs, dict):
        made.update(pairs)
    else:
        containers.each(tracer, pairs, add)
    for key, value in named.items():
        containers.set_item(tracer, made, key, value)
    return made


def _of_its_type(function: Function) -> Function:
    """Model `type`, `isinstance` or the like, which look no deeper than the value itself."""

    def run(tracer: "Tracer", value: Any, *more: Any) -> Any:
        if type(value) is Choice:
            return tracer.split(value, lambda option: run(tracer, option, *more))
        if type(value) is Formula:
            answers = {function(kind(1), *more) for kind in value.facts.kinds}
            return answers.pop() if len(answers) == 1 else tracer.lifted(function, value, *more)
        if type(value) in (Table, Unknown):
            return tracer.lifted(function, value, *more)
        stand_ins = {Text: "", Binary: "", Word: 0, Unordered: [], Stream: iter(())}
        stand_ins[Selection] = np.zeros(0)
        return tracer.really(function, stand_ins.get(type(value), value), *more)

    return run


def _getattr(tracer: "Tracer", owner: Any, name: Any, *default: Any) -> Any:
    if default:
        return tracer.call(models.attribute_or, owner, name, *default)
    return tracer.split(name, lambda known: tracer.attribute(owner, known))


def _copied(tracer: "Tracer", value: Any, inner: Function, copies: dict[int, Any]) -> Any:
    """Copy a value, with `inner` of each of its parts."""
    if type(value) is Choice:
        return pick(value.key, [_copied(tracer, o, inner, copies) for o in value.options])
    if type(value) is Maybe:
        return Maybe(value.guard, inner(value.item))
    if isinstance(value, Symbol | type | ModuleType) or is_plain(value) or callable(value):
        return value
    if isinstance(value, np.ndarray):
        items = [inner(item) for item in tracer.objects(value).flat]
        return tracer.new_array(items, value.shape, value.dtype)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(inner, value))
    if isinstance(value, (*LISTS, dict, set)):
        made: Any = tracer.made(copy.copy(value))
        copies[id(value)] = made
        if not isinstance(value, set):
            for key in list(value) if isinstance(value, dict) else range(len(value)):
                made[key] = inner(value[key])
        return made
    if not hasattr(value, "__dict__") or id(value) in tracer.overlays:
        return by_table(tracer, copy.deepcopy, value)
    made = copies[id(value)] = tracer.new_object(type(value))
    tracer.fields(made).update({name: inner(part) for name, part in vars(value).items()})
    return made


def _copy(tracer: "Tracer", value: Any) -> Any:
    if method := tracer.special(value, "__copy__"):
        return tracer.call(method)
    return _copied(tracer, value, lambda part: part, {})


def _deepcopy(tracer: "Tracer", value: Any, memo: Any = None) -> Any:
    copies: dict[int, Any] = {}

    def deep(part: Any) -> Any:
        Effort.spend(1)
        if id(part) in copies:
            return copies[id(part)]
        if method := tracer.special(part, "__deepcopy__"):
            return tracer.call(method, tracer.made({}))
        return _copied(tracer, part, deep, copies)

    return deep(value)


def _str(tracer: "Tracer", value: Any = "", *more: Any) -> Any:
    if method := tracer.special(value, "__str__"):
        return tracer.call(method)
    return value if type(value) is Text else NotImplemented


def _reversed(tracer: "Tracer", items: Any) -> Any:
    if type(found := items_of(tracer, items)) is Unordered:
        return found
    return tracer.call(iter, found[::-1])


def _moving(function: Function) -> Function:
    """Model a function that passes the items of lists on, without looking at them."""

    def run(tracer: "Tracer", *arguments: Any, **named: Any) -> Any:
        given = [a if type(a) in (int, type(None)) else exactly(tracer, a) for a in arguments]
        return _adopted(tracer, tracer.really(function, *given, **named), function, [])

    return run


def _operator(operation: Function) -> Function:
    return lambda tracer, *operands: tracer.operate(operation, *operands)


_ALWAYS: dict[Any, Function] = {
    print: lambda tracer, *arguments, **named: None,
    len: containers.length,
    bool: lambda tracer, value=False: tracer.truth(value),
    list: _as_type(list),
    tuple: _as_type(tuple),
    dict: _dict,
    str: _str,
    sum: _sum,
    zip: _zip,
    reversed: _reversed,
    getattr: _getattr,
    vars: lambda tracer, owner: tracer.attribute(owner, "__dict__"),
    object.__new__: lambda tracer, kind: tracer.new_object(kind),
    setattr: lambda tracer, owner, name, value: tracer.set_attribute(owner, name, value),
    copy.copy: _copy,
    copy.deepcopy: _deepcopy,
    hasattr: by_tracing(models.has_attribute),
    iter: by_tracing(models.each_of),
    next: by_tracing(models.first),
    enumerate: by_tracing(models.numbered),
    map: by_tracing(models.mapped),
    filter: by_tracing(models.filtered),
    functools.reduce: by_tracing(models.reduced),
    itertools.chain: by_tracing(models.chained),
    itertools.chain.from_iterable: by_tracing(models.flattened),
    any: _in_any_order(models.any_is_true),
    all: _in_any_order(models.all_are_true),
    max: _in_any_order(models.largest),
    min: _in_any_order(models.smallest),
    **{function: _of_its_type(function) for function in (type, isinstance, callable)},
}
_WITH_SYMBOLS: dict[Any, Function] = {
    int: words.from_digits,
    format: words.formatted,
    set: _set,
    frozenset: _set,
    divmod: by_tracing(models.divide),
    math.prod: by_tracing(models.product),
    pow: lambda t, a, b, *modulus: NotImplemented if modulus else compute(t, operator.pow, a, b),
    math.pow: lambda tracer, a, b: compute(tracer, operator.pow, apply(tracer, float, a), b),
    operator.getitem: containers.item,
    **{function: _operator(function) for function in _OPERATORS},
    **{function: _moving(function) for function in (*_ITERTOOLS, collections.deque)},
}
