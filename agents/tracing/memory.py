"""Where symbols are kept that their own containers cannot hold, and finding symbols in a value.

A NumPy array stays a real one, so its shape, type and views are NumPy's own. But once it holds a
symbol or is written to, its items are those of a *shadow*: a list, in the order of its memory.
"""

import collections
import enum
from collections.abc import Callable, Iterator, MappingView
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .paths import Paths
from .symbols import Symbol, Unordered, Untraceable

Array = np.ndarray[Any, Any]

LISTS = (list, collections.deque)
_NEVER_SYMBOLIC = {int, float, str, bool, type(None), range, np.int64, np.float64, np.bool_}
_LARGEST_SHADOW = 200_000


class Stream(Symbol):
    """A generator or an iterator. `run` hands each item to a function."""

    __slots__ = ("run", "state")

    def __init__(self, paths: Paths, run: Callable[[Callable[[Any], Any]], Any]) -> None:
        self.run, self.state = run, paths.made({"is_used": False})


class Selection(list[Any]):
    """The one row of items that a mask takes from an array."""


class Memory(Paths):
    """Shadows and overlays, which are shared with an `earlier` trace of the same objects."""

    def __init__(self, earlier: "Memory | None" = None) -> None:
        super().__init__()
        # By id. Holding each owner keeps its id from being used again.
        self._shadows: dict[int, tuple[Array, list[Any]]] = earlier._shadows if earlier else {}
        self.overlays: dict[int, tuple[Any, dict[str, Any]]] = earlier.overlays if earlier else {}

    def fields(self, owner: Any) -> dict[str, Any]:
        """Give the dict to which an object's attributes are written."""
        if type(own := getattr(owner, "__dict__", None)) is dict:
            return own
        if id(owner) not in self.overlays:  # a class, a closure's cell, or an object with slots
            self.overlays[id(owner)] = owner, self.made({}, along_with=owner)
        return self.overlays[id(owner)][1]

    def has_shadow(self, array: Array) -> bool:
        return id(root_of(array)) in self._shadows

    def shadow(self, array: Array) -> tuple[list[Any], Array]:
        """Give an array's shadow, and the place there of each of its items."""
        root = root_of(array)
        if id(root) not in self._shadows:
            if root.size > _LARGEST_SHADOW or root.dtype.names:
                raise Untraceable("it changes a large array")
            self._shadows[id(root)] = root, self.made(list(root.ravel("K")), along_with=root)
        if array.dtype != root.dtype:
            raise Untraceable("it looks at an array's bytes as another type")
        size, start = root.itemsize, _address(array) - _address(root)
        places = np.array(start // size)
        for length, stride in zip(array.shape, array.strides, strict=True):
            places = np.add.outer(places, np.arange(length) * (stride // size))
        return self._shadows[id(root)][1], places

    def objects(self, array: Array) -> Array:
        """Give an array's items, NumPy's own scalars or symbols, as an array of objects."""
        if not self.has_shadow(array):
            return boxed(list(array.flat), array.shape)
        items, places = self.shadow(array)
        return boxed([items[place] for place in places.ravel().tolist()], array.shape)

    def new_array(self, items: list[Any], shape: tuple[int, ...], dtype: Any) -> Array:
        """Make an array of items that have its type already."""
        if not any(isinstance(item, Symbol) for item in items):
            return self.made(boxed(items, shape).astype(dtype))
        array: Array = self.made(np.ones(shape, dtype))
        self._shadows[id(array)] = array, self.made(items)
        return array

    def is_symbolic(self, value: Any, seen: set[int] | None = None) -> bool:
        """Say whether anything in a value is hidden from code that is not traced."""
        if type(value) in _NEVER_SYMBOLIC:
            return False
        if isinstance(value, Symbol | Unordered | Selection) or id(value) in self.overlays:
            return not isinstance(value, type)
        if isinstance(value, np.ndarray) and self.has_shadow(value):
            return True
        seen = set() if seen is None else seen
        if id(value) in seen:
            return False
        seen.add(id(value))
        return any(self.is_symbolic(part, seen) for part in _parts(value))


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        yield from value.values()
    elif isinstance(value, (*LISTS, tuple, set, frozenset, MappingView)):
        yield from value  # type: ignore[misc]
    elif isinstance(value, np.ndarray) and value.dtype == object:
        yield from value.flat
    elif isinstance(value, slice):
        yield from (value.start, value.stop, value.step)
    if not isinstance(value, type | ModuleType | FunctionType | enum.Enum):
        yield from getattr(value, "__dict__", {}).values()


def root_of(array: Array) -> Array:
    """Give the array that owns the memory of a view."""
    root, base = array, array.base
    while base is not None:
        if isinstance(base, np.ndarray):
            root = base
        base = getattr(base, "base", None)
    return root


def boxed(items: list[Any], shape: tuple[int, ...]) -> Array:
    return np.fromiter(items, object, len(items)).reshape(shape)


def _address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])
