"""Compiling: the decorator for kernels, and teaching Numba what was marked portable."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import cgutils
from numba.core.ccallback import CFunc
from numba.extending import intrinsic, overload

from . import bits
from .cache import SourceKeyedCache
from .portable import hand_over, portable
from .states import register_state

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime nothing is reference-counted, which makes a search several times
# faster. The price is that a kernel cannot allocate: its caller hands it memory.
_LEAN = {"_nrt": False, "error_model": "numpy"}
_INLINED = {"forceinline": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile a module-level function, once for each game that it is called with.

    It releases the GIL and cannot allocate. When it calls itself, cast literal arguments
    (`np.int64(0)`): otherwise it cannot be cached.
    """
    return _cached(numba.njit(nogil=True, **_LEAN)(function))  # type: ignore[no-any-return]


def specialised(compiled: Function, *examples: Any) -> Function:
    """Compile a kernel now, for arguments of exactly these types, which are then not checked.

    Working the types out on each call takes longer than a small search does.
    """
    signature = tuple(numba.typeof(example) for example in examples)
    return cast(Function, cast(Any, compiled).compile(signature))


def callback(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a function that kernels call by its `.address`. Keep the result alive."""
    compiled = CFunc(
        function, (signature.args, signature.return_type), {}, options=_LEAN | _INLINED
    )
    compiled._cache = SourceKeyedCache(function)
    compiled.compile()
    return compiled


def instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation by the LLVM code that it stands for."""
    return cast(Callable[..., Any], intrinsic(definition))


def _cached(dispatcher: Any) -> Any:
    dispatcher._cache = SourceKeyedCache(dispatcher.py_func)
    return dispatcher


def _register(marked: Callable[..., Any], source: Callable[..., Any]) -> None:
    if isinstance(marked, type):
        register_state(marked, portable)
    else:
        overload(marked, strict=False, jit_options=_INLINED)(lambda *arguments: source)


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
