"""A hash of all that Numba builds into a function: its code, and every value that it reaches.

Source files do not tell: a constant may come from a closure, another module or a data file.
"""

import enum
import hashlib
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType

import numpy as np

# Known by name: their versions are in the name of the cache's folder.
_LIBRARIES = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names} - {"__main__"}
_PLAIN = (int, float, complex, str, bytes, type(None), slice, range, np.generic, np.dtype)


def fingerprint(code: object) -> str:
    """Hash a function, or a class with its methods."""
    return hashlib.sha256("\0".join(_parts(code, {})).encode(errors="replace")).hexdigest()


def _parts(value: object, seen: dict[object, int]) -> Iterator[str]:
    value = getattr(value, "py_func", value)  # compiled already
    if isinstance(value, enum.Enum):
        yield from _parts((value.name, value.value), seen)
    elif isinstance(value, _PLAIN):
        yield f"{value!r} {getattr(value, 'words', '')}"  # a `Wide` has words
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, frozenset):
        yield repr(sorted(map(repr, value)))
    elif isinstance(value, tuple | list):
        yield f"{getattr(value, '_fields', '')} {len(value)}"
        for item in value:
            yield from _parts(item, seen)
    elif isinstance(value, CodeType):
        yield from _parts((value.co_code, value.co_names, value.co_consts), seen)
    elif not isinstance(value, FunctionType | type) or _is_library(value.__module__):
        yield str(getattr(value, "__name__", type(value).__name__))
    elif value in seen:
        yield f"again {seen[value]}"
    else:
        seen[value] = len(seen)
        yield from _parts(_members(value) if isinstance(value, type) else _reached(value), seen)


def _members(kind: type) -> list[object]:
    own = [(name, member) for name, member in vars(kind).items() if not name.startswith("__")]
    return [getattr(kind, "_field_defaults", {}).get(name) for name, _ in own] + [*own]


def _reached(function: FunctionType) -> list[object]:
    names = list(dict.fromkeys(names_in(function.__code__)))
    values = [function.__globals__.get(name) for name in names]
    values += inspect.getclosurevars(function).nonlocals.values() if function.__closure__ else ()
    modules = set()
    for value in values:  # which grows, for `rules.tables.LINES`
        if isinstance(value, ModuleType) and not (_is_library(value.__name__) or value in modules):
            modules.add(value)
            values += [vars(value).get(name) for name in names]
    return [function.__code__, function.__defaults__, *values]


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def _is_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES
