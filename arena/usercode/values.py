"""Copying and describing values of a user's own classes, such as the states of their game."""

import enum
import io
import pickle
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

Value = TypeVar("Value")

NO_CONTENT = "..."  # stands for a function, or for a value inside itself

_SHARED = (type, FunctionType, BuiltinFunctionType, ModuleType, enum.Enum)
_SIMPLE = (int, float, str, bytes, type(None))


def copied(value: Value) -> Value:
    """Copy it as `copy.deepcopy` does, but several times sooner."""
    pickler = _Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.shared = []
    pickler.dump(value)
    buffer.seek(0)
    unpickler = _Unpickler(buffer)
    unpickler.shared = pickler.shared
    copy: Value = unpickler.load()
    return copy


def _shared(place: int) -> None:
    """Stand in a pickle for a class or a function, which a user's module may not offer by name."""


class _Pickler(pickle.Pickler):
    shared: list[Any]

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _SHARED) and value is not _shared:
            self.shared.append(value)
            return _shared, (len(self.shared) - 1,)
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    shared: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        return self.shared.__getitem__  # `_shared` is the only thing that is pickled by name


def plain(value: Any, inside: frozenset[int] = frozenset()) -> Any:
    """Give its content as numbers, texts, tuples and dicts, the same in every process."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, _SIMPLE):
        return value
    if id(value) in inside or callable(value) or isinstance(value, ModuleType):
        return NO_CONTENT
    inside |= {id(value)}
    if isinstance(value, set | frozenset):
        return tuple(sorted((plain(item, inside) for item in value), key=repr))
    fields = _fields(value)
    if not fields and hasattr(value, "__iter__") and hasattr(value, "__len__"):
        return tuple(plain(item, inside) for item in value)
    pairs = ((str(plain(key, inside)), plain(item, inside)) for key, item in fields.items())
    return dict(sorted(pairs, key=lambda pair: pair[0]))


def _fields(value: Any) -> dict[Any, Any]:
    slots = (name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ()))
    fields = {name: getattr(value, name, None) for name in slots if name[:2] != "__"}
    return fields | getattr(value, "__dict__", {}) | (value if isinstance(value, dict) else {})
