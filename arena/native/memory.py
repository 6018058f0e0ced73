"""Raw memory and calls by address, for kernels that cannot afford arrays. Nothing is checked."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from .jit import instruction


def address_of(array: np.ndarray[Any, Any]) -> int:
    """Valid for as long as the caller keeps the array."""
    return int(array.ctypes.data)


def _caster(target: Any) -> Callable[[int], Any]:
    @instruction
    def cast(context: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.inttoptr(values[0], context.get_value_type(target))

        return target(types.int64), emit

    return cast


FLOATS = types.CPointer(types.float64)
WORDS = types.CPointer(types.int64)
floats_at = _caster(FLOATS)
words_at = _caster(WORDS)


def record_reader(dtype: np.dtype[Any]) -> Callable[[int], Any]:
    """A compiled function from an address to the record that lies there."""
    return _caster(numba.from_dtype(dtype))


@instruction
def call_at(context: Any, address: Any, arguments: Any) -> Any:
    """Call a `jit.callback` that returns a float, with a tuple of exactly its argument types."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        unpacked = cgutils.unpack_tuple(builder, values[1])
        function = ir.FunctionType(ir.DoubleType(), [value.type for value in unpacked])
        return builder.call(builder.inttoptr(values[0], function.as_pointer()), unpacked)

    return types.float64(types.int64, arguments), emit


def stack_allocator(count: int) -> Callable[[], Any]:
    """A compiled function that gives room for `count` words, until its caller returns."""

    @instruction
    def allocate(context: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return cgutils.alloca_once(builder, ir.IntType(64), size=count)

        return WORDS(), emit

    return allocate


@instruction
def load_state(context: Any, like: Any, words: Any, start: Any, stride: Any) -> Any:
    """A state of the class of `like`, whose field n is `words[start + n * stride]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        fields = [builder.load(place) for place in _places(builder, len(like), *values[1:])]
        return context.make_tuple(builder, like, fields)

    return like(like, WORDS, types.int64, types.int64), emit


@instruction
def store_state(context: Any, state: Any, words: Any, start: Any, stride: Any) -> Any:
    """The reverse of `load_state`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for index, place in enumerate(_places(builder, len(state), *values[1:])):
            builder.store(builder.extract_value(values[0], index), place)
        return context.get_dummy_value()

    return types.none(state, WORDS, types.int64, types.int64), emit


@instruction
def blend(context: Any, mask: Any, yes: Any, no: Any) -> Any:
    """One state where the mask is all ones and the other where it is 0, without a branch."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(*(cgutils.unpack_tuple(builder, state) for state in values[1:]), strict=True)
        fields = [builder.xor(b, builder.and_(builder.xor(a, b), values[0])) for a, b in pairs]
        return context.make_tuple(builder, yes, fields)

    return yes(types.int64, yes, no), emit


def _places(builder: Any, count: int, words: Any, start: Any, stride: Any) -> list[Any]:
    offsets = (builder.add(start, builder.mul(stride, stride.type(n))) for n in range(count))
    return [builder.gep(words, [offset], inbounds=True) for offset in offsets]


@instruction
def pointer_address(context: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ptrtoint(values[0], ir.IntType(64))

    return types.int64(pointer), emit
