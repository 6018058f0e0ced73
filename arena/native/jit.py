"""Compiling: the decorators for kernels, and teaching Numba what was marked portable."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import cgutils
from numba.core.ccallback import CFunc
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, overload, overload_method, register_jitable

from . import bits
from .cache import SourceKeyedCache, digest_of
from .portable import hand_over

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime nothing is reference-counted, which makes a search several times
# faster. The price is that a kernel cannot allocate: its caller hands it memory.
_LEAN = {"_nrt": False, "error_model": "numpy"}
_INLINED = {"forceinline": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile a module-level function, once for each game that it is called with.

    It releases the GIL and cannot allocate. When it calls itself, cast literal arguments
    (`np.int64(0)`): otherwise the cached copy crashes the next process (Numba issue 6061).
    """
    return _cached(numba.njit(nogil=True, **_LEAN)(function))  # type: ignore[no-any-return]


def allocating_kernel(function: Function) -> Function:
    """A kernel that may create arrays, lists and sets."""
    return _cached(numba.njit(nogil=True)(function))  # type: ignore[no-any-return]


def callback(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a function that kernels call by its `.address`. Keep the result alive."""
    compiled = CFunc(function, (signature.args, signature.return_type), {}, options=_LEAN)
    compiled._cache = SourceKeyedCache(function)
    compiled.compile()
    return compiled


def instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation by the LLVM code that it stands for."""
    return cast(Callable[..., Any], intrinsic(definition))


def _cached(dispatcher: Any) -> Any:
    dispatcher._cache = SourceKeyedCache(dispatcher.py_func)
    return dispatcher


def _register(marked: Callable[..., Any]) -> None:
    if not isinstance(marked, type):
        register_jitable(**_INLINED)(marked)
        return
    # Numba tells tuple classes apart by name alone, in memory and in the cache.
    origin = f"{marked.__module__}.{marked.__qualname__} {digest_of(marked)}"
    marked.__name__ = f"{marked.__qualname__}_{hashlib.sha256(origin.encode()).hexdigest()[:12]}"
    for name, member in vars(marked).items():
        if inspect.isfunction(member) and not name.startswith("_"):
            _register_method(name)


@functools.cache
def _register_method(name: str) -> None:
    """One overload a name serves every class: Numba would only ever ask the first of several."""

    def method_of(self: Any, *arguments: Any) -> Any:
        method = getattr(self.instance_class, name, None)
        return method if inspect.isfunction(method) else None

    overload_method(types.BaseNamedTuple, name, strict=False, jit_options=_INLINED)(method_of)


@infer_getattr
class _FieldsFirst(AttributeTemplate):  # type: ignore[misc]
    """Keeps one game's method from hiding another game's field of the same name."""

    key = types.NamedUniTuple

    def generic_resolve(self, state: Any, name: str) -> Any:
        return state.dtype if name in state.fields else None


def _map_binary(function: Callable[[int, int], int], opcode: str) -> None:
    @instruction
    def operation(context: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return getattr(builder, opcode)(*values)

        return types.int64(types.int64, types.int64), emit

    def compiled(a: Any, b: Any) -> Any:
        return operation(a, b)

    # Cached code from different processes is linked by name, so no two may share one.
    compiled.__qualname__ = function.__name__
    overload(function, strict=False, jit_options=_INLINED)(lambda a, b: compiled)


def _map_unary(function: Callable[[int], int], build: Callable[[Any, Any], Any]) -> None:
    @instruction
    def operation(context: Any, a: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, values: build(builder, values[0])

    def compiled(a: Any) -> Any:
        return operation(a)

    compiled.__qualname__ = function.__name__
    overload(function, strict=False, jit_options=_INLINED)(lambda a: compiled)


_map_binary(bits.add, "add")
_map_binary(bits.multiply, "mul")
_map_binary(bits.shift_left, "shl")
_map_binary(bits.shift_right, "lshr")
_map_unary(bits.popcount, lambda build, x: build.ctpop(x))
_map_unary(bits.lowest_bit, lambda build, x: build.cttz(x, cgutils.false_bit))
_map_unary(
    bits.highest_bit, lambda build, x: build.xor(build.ctlz(x, cgutils.false_bit), x.type(63))
)
hand_over(_register)
