"""Compiling what `jit` has marked. Importing this imports Numba, and teaches it all of that."""

import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import overload, typeof_impl

from . import instructions, internals  # noqa: F401  (importing defines the instructions)
from .cache import digest_of
from .jit import AddressOf, Kernel, hand_over, portable, sources_by_class
from .wide import Wide
from .wide_instructions import WideType

# Without Numba's runtime nothing is reference-counted, which makes a search several times
# faster. The price is that a kernel cannot allocate: its caller hands it memory.
_LEAN = {"error_model": "numpy", **internals.without_runtime()}
_INLINED = {"error_model": "numpy", "forceinline": True}
_NOT_BY_ADDRESS = {"no_cfunc_wrapper": True}  # which saves a tenth of the time to compile
_LINKED = internals.for_linking_only() | _NOT_BY_ADDRESS


def dispatcher(function: Callable[..., Any], *, for_python: bool) -> Any:
    if not for_python:
        return numba.njit(**_LEAN, **_LINKED)(function)
    compiled = numba.njit(nogil=True, **_LEAN, **_NOT_BY_ADDRESS)(function)
    internals.add_cache(compiled, function)
    return compiled


def specialised(dispatcher: Any, examples: Sequence[Any]) -> Any:
    return internals.entry_point(dispatcher, tuple(map(numba.typeof, examples)))


def callback(function: Callable[..., float], examples: Sequence[Any]) -> Any:
    def type_of(example: Any) -> Any:
        if isinstance(example, np.ndarray):
            return types.CPointer(numba.from_dtype(example.dtype))
        if isinstance(example, AddressOf):
            return types.CPointer(numba.typeof(example.example))
        return numba.typeof(example)

    return _callback(function, types.float64(*map(type_of, examples)))


@functools.cache
def _callback(function: Callable[..., float], signature: Any) -> Any:
    return internals.cached_cfunc(function, signature, _LEAN | _INLINED)


def _register(marked: Callable[..., Any], source: Callable[..., Any]) -> None:
    if isinstance(marked, type):
        _register_state(marked)
    else:
        overload(marked, strict=False, jit_options=_INLINED | _LINKED)(
            lambda *arguments: sources_by_class.get((marked, _class_of_first(arguments)), source)
        )


def _class_of_first(arguments: Sequence[Any]) -> Any:
    first = arguments[0] if arguments else None
    return Wide if isinstance(first, WideType) else getattr(first, "instance_class", None)


@functools.cache
def _register_state(state: Any) -> None:
    # Numba tells tuple classes apart by name alone, in memory and in the cache.
    origin = f"{state.__module__}.{state.__qualname__} {digest_of(state)}"
    plain_name = state.__qualname__.rpartition(".")[2]
    state.__name__ = f"{plain_name}_{hashlib.sha256(origin.encode()).hexdigest()[:12]}"
    if "<locals>" in state.__qualname__:  # or the cache would bring back a copy of the class
        state.__qualname__ = state.__name__
        setattr(sys.modules[state.__module__], state.__name__, state)
    for name, method in vars(state).items():
        if inspect.isfunction(method) and method.__module__ != "collections":
            internals.add_method(state, name, _portable_once(method))
    defaults = [state._field_defaults.get(field) for field in state._fields]
    if any(isinstance(default, Wide) for default in defaults):
        fields = [WideType(d.words) if isinstance(d, Wide) else types.int64 for d in defaults]
        typeof_impl.register(state, lambda *_: types.BaseTuple.from_types(fields, state))


@functools.cache
def _portable_once(method: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a method as portable only once, since states share their default methods."""
    return portable(method)


typeof_impl.register(Kernel, lambda kernel, _: numba.typeof(kernel.dispatcher))
hand_over(_register)
