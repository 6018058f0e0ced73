"""Calling any pure function on lists, arrays and dicts that hold a few symbols, by table."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .memory import LISTS, Memory, Selection, boxed
from .symbols import Maybe, Symbol, TooWide, Unordered
from .tables import key_of


@dataclass(frozen=True)
class _Known:
    key: object
    value: Any = field(compare=False)


@dataclass(frozen=True)
class _Call:
    """A call with holes for the symbols. Two that are equal give the same answers."""

    function: Callable[..., Any]
    outline: Any

    def __call__(self, *values: Any) -> Any:
        arguments, named = _filled(self.outline, list(reversed(values)))
        return self.function(*arguments, **named)


def by_table(memory: Memory, function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    """Call a pure function for each value of its arguments, or raise `TooWide` for too many."""
    symbols: list[Any] = []
    outline = _outline(memory, (arguments, named), symbols)
    try:
        value = memory.lifted(_Call(function, outline), *symbols)
    except TooWide:
        name = getattr(function, "__name__", "a call")
        raise TooWide(f"`{name}` is given too many cells at once") from None
    return memory.made(value) if isinstance(value, list | dict | set | np.ndarray) else value


def as_key(memory: Memory, key: Any) -> Any:
    """Give a key, which may be a tuple with symbols in it, as one value or one symbol."""
    if isinstance(key, Symbol) or not memory.is_symbolic(key):
        return key
    return by_table(memory, copy.copy, key)


def _outline(memory: Memory, value: Any, symbols: list[Any]) -> Any:
    """Describe a value as nested tuples, with None for each symbol. Those go into `symbols`."""

    def inner(items: Any) -> tuple[Any, ...]:
        return tuple([_outline(memory, item, symbols) for item in items])

    if type(value) is Maybe:
        return Maybe, inner((value.guard, value.item))
    if isinstance(value, Symbol):
        symbols.append(value)
        return None
    if not memory.is_symbolic(value):
        return _Known(key_of(value), copy.copy(value) if isinstance(value, LISTS) else value)
    if isinstance(value, np.ndarray):
        return np.ndarray, inner(memory.objects(value).flat), value.shape, value.dtype
    if type(value) is dict:
        return dict, inner(value.values()), tuple(value)
    if type(value) in (list, tuple, Selection):
        return type(value), inner(value)
    if isinstance(value, Unordered | set):
        raise TooWide("it needs the order of a set that depends on the board")
    raise TooWide(f"it hands a `{type(value).__name__}` that depends on the board to a library")


def _filled(outline: Any, values: list[Any]) -> Any:
    if outline is None:
        return values.pop()
    if type(outline) is _Known:
        return outline.value
    kind, parts, *more = outline
    items = [_filled(part, values) for part in parts]
    if kind is Maybe:
        return items[1] if items[0] else Maybe
    if kind is dict:
        return {key: item for key, item in zip(more[0], items, strict=True) if item is not Maybe}
    if kind is np.ndarray:
        return boxed(items, more[0]).astype(more[1])
    present = [item for item in items if item is not Maybe]
    return np.array(present) if kind is Selection else kind(present)
