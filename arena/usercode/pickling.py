"""Functions and classes that were given to `arena.run` directly, as text for an agent's options.

A pickle differs each time that a notebook's cell is run, so it is no identity. The fingerprint
beside it covers what the code does and the values that it uses, and not where it was written.
"""

import base64
import dis
import functools
import hashlib
import inspect
import io
import linecache
import marshal
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from arena.common.errors import InputError

from .files import is_users

_PROTOCOL = 4
_CACHED_FUNCTION = type(functools.cache(len))
_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_CLASS_BOOKKEEPING = {"_abc_impl", "__dict__", "__doc__", "__firstlineno__", "__slotnames__"}
_CLASS_BOOKKEEPING |= {"__weakref__", "__dataclass_fields__", "__dataclass_params__"}


def pack(agent: object) -> tuple[str, list[str]]:
    """Give an object as a `Source` takes it: its `pickled` text, and its `imports`."""
    try:
        buffer = io.BytesIO()
        pickler = _Pickler(buffer)
        pickler.dump(agent)
        cloudpickle.dump({file: linecache.getlines(file) for file in pickler.files}, buffer)
        pickle = base64.b64encode(buffer.getvalue()).decode()
        fingerprint = _Fingerprint()
        return f"{fingerprint.of(agent)}:{pickle}", list(fingerprint.imports)
    except Exception as error:  # pickling runs the user's code, which may raise anything
        raise InputError(
            f"it cannot be sent to another process: {error}. Create such things inside the "
            "agent, or put the agent in a file"
        ) from None


def places_of(spec: ModuleSpec | None) -> list[str]:
    """List the file of a top-level module, or the folders of a package."""
    if spec is None:
        return []
    file = [str(spec.origin)] if spec.has_location else []
    return [str(Path(place).absolute()) for place in spec.submodule_search_locations or file]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    files: frozenset[str] = frozenset()  # of the functions that it has sent by value

    def reducer_override(self, value: Any) -> Any:
        if inspect.iscode(value):  # cloudpickle would drop the name of its file
            self.files |= {value.co_filename}
            return marshal.loads, (marshal.dumps(value),)
        # cloudpickle sends a cached function by name, which a notebook's has nowhere else.
        if isinstance(value, _CACHED_FUNCTION) and not _is_importable(value):
            return _cached, (value.__wrapped__, value.cache_parameters())
        # Unpickling would ask its `__getattr__` for `__setstate__`, before it has any content.
        kind = type(value)
        has_getattr = inspect.isfunction(getattr(kind, "__getattr__", None))
        if has_getattr and not hasattr(kind, "__setstate__"):
            recipe = value.__reduce_ex__(_PROTOCOL)
            if not isinstance(recipe, str):
                make, arguments, state, items, entries = (*recipe, None, None, None)[:5]
                if isinstance(state, dict):
                    return make, arguments, state, items, entries, _set_attributes
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    """Unpickle a function that had `functools.cache`, with an empty cache."""
    maxsize: int | None = parameters["maxsize"]
    return functools.lru_cache(maxsize, bool(parameters["typed"]))(function)


def _set_attributes(value: object, attributes: dict[str, Any]) -> None:
    """Unpickle an object that has a `__getattr__`. It may be its own `__dict__`."""
    if attributes is value:
        object.__setattr__(value, "__dict__", value)
    else:
        vars(value).update(attributes)


class _Fingerprint:
    def __init__(self) -> None:
        self.imports: dict[str, None] = {}
        # By id. Holding each value keeps its id from being used again.
        self._known: dict[int, tuple[object, str]] = {}

    def of(self, value: object) -> str:
        if type(value) in _PLAIN:
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, f"cycle to {_attribute(value, '__name__') or ''}"
            parts = [self.of(part) for part in self._parts(value)]
            if isinstance(value, set | frozenset):
                parts.sort()
            text = repr((type(value).__name__, parts))
            self._known[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()[:32]
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple, set, frozenset):
            return list(value)
        if type(value) is dict:
            return list(value.items())
        if isinstance(value, ModuleType):
            return [self._imported(value.__name__)]
        if _is_importable(value):
            return [self._imported(value.__module__), value.__qualname__]
        if isinstance(value, CodeType):
            names = (value.co_names, value.co_varnames, value.co_freevars, value.co_argcount)
            return [value.co_code, value.co_consts, value.co_exceptiontable, *names]
        if isinstance(value, FunctionType):
            used = {name: value.__globals__.get(name) for name in _globals_used(value.__code__)}
            defaults = (value.__defaults__, value.__kwdefaults__)
            return [value.__code__, defaults, value.__closure__, vars(value), used]
        if isinstance(value, CellType):
            return [value.cell_contents] if value != CellType() else []
        if isinstance(value, type):
            own = {k: v for k, v in vars(value).items() if k not in _CLASS_BOOKKEEPING}
            return [value.__bases__, own]
        # A cache, a compiled function or a static method.
        if _attribute(value, "__wrapped__") is not None:
            return [value.__wrapped__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        try:
            recipe = value.__reduce_ex__(_PROTOCOL)
        except TypeError:
            return [cloudpickle.dumps(value)]
        return [list(part) if isinstance(part, Iterator) else part for part in recipe]

    def _imported(self, module: str) -> str:
        spec = getattr(sys.modules.get(module.partition(".")[0]), "__spec__", None)
        self.imports |= {place: None for place in places_of(spec) if is_users(module, place)}
        return module


def _attribute(value: object, name: str) -> Any:
    """Give an attribute or None, whatever a user's `__getattr__` raises for a missing one."""
    try:
        return getattr(value, name)
    except Exception:
        return None


def _is_importable(value: Any) -> bool:
    """Say whether it is pickled by name. Then its file stands for it."""
    module, name = _attribute(value, "__module__"), _attribute(value, "__qualname__")
    if not (isinstance(module, str) and isinstance(name, str)) or module == "__main__":
        return False
    found = sys.modules.get(module)
    for step in name.split("."):
        found = getattr(found, step, None)
    return found is value or (module == "builtins" and isinstance(value, type))


def _globals_used(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_used(constant)
