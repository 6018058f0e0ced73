"""Compiling what `jit` has marked. Importing this imports Numba, and teaches it all of that."""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import overload, typeof_impl

from . import instructions, internals  # noqa: F401  (importing defines the instructions)
from .cache import digest_of
from .jit import Kernel, hand_over, portable

# Without Numba's runtime nothing is reference-counted, which makes a search several times
# faster. The price is that a kernel cannot allocate: its caller hands it memory.
_LEAN = {"error_model": "numpy", **internals.without_runtime()}
_INLINED = {"error_model": "numpy", "forceinline": True}
_NOT_BY_ADDRESS = {"no_cfunc_wrapper": True}  # which saves a tenth of the time to compile


def dispatcher(function: Callable[..., Any]) -> Any:
    compiled = numba.njit(nogil=True, **_LEAN, **_NOT_BY_ADDRESS)(function)
    internals.add_cache(compiled, function)
    return compiled


def specialised(dispatcher: Any, examples: Sequence[Any]) -> Any:
    return internals.entry_point(dispatcher, tuple(map(numba.typeof, examples)))


def callback(function: Callable[..., float], examples: Sequence[Any]) -> Any:
    def type_of(example: Any) -> Any:
        if isinstance(example, np.ndarray):
            return types.CPointer(numba.from_dtype(example.dtype))
        return numba.typeof(example)

    signature = types.float64(*map(type_of, examples))
    return internals.cached_cfunc(function, signature, _LEAN | _INLINED)


def _register(marked: Callable[..., Any], source: Callable[..., Any]) -> None:
    if isinstance(marked, type):
        _register_state(marked)
    else:
        overload(marked, strict=False, jit_options=_INLINED | _NOT_BY_ADDRESS)(
            lambda *arguments: source
        )


def _register_state(state: type) -> None:
    # Numba tells tuple classes apart by name alone, in memory and in the cache.
    origin = f"{state.__module__}.{state.__qualname__} {digest_of(state)}"
    state.__name__ = f"{state.__qualname__}_{hashlib.sha256(origin.encode()).hexdigest()[:12]}"
    for name, method in vars(state).items():
        if inspect.isfunction(method) and method.__module__ == state.__module__:
            internals.add_method(state, name, portable(method))


typeof_impl.register(Kernel, lambda kernel, _: numba.typeof(kernel.dispatcher))
hand_over(_register)
