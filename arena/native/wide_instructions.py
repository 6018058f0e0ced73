"""Numba's type for `wide` integers: LLVM's own integers of any width, and their operators."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import (
    NativeValue,
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
    typeof_impl,
    unbox,
)

from . import bits, internals, wide
from .moveset import WORD_BITS

_WORD = ir.IntType(WORD_BITS)
_VECTOR_WORDS = 4  # on more, as on fewer, vector instructions are the slower


class WideType(types.Type):  # type: ignore[misc]
    def __init__(self, words: int) -> None:
        self.words, self.llvm = words, ir.IntType(words * WORD_BITS)
        super().__init__(f"wide{words}")

    def __reduce__(self) -> Any:
        return WideType, (self.words,)

    def unify(self, context: Any, other: Any) -> Any:
        """Let a variable start as 0, and hold a wide integer later."""
        return self if isinstance(other, types.Integer) else None

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return internals.SAFE_CONVERSION if isinstance(other, types.Integer) else None


@register_model(WideType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: WideType) -> None:
        super().__init__(manager, kind, kind.llvm)


def _resized(builder: Any, value: Any, llvm: Any) -> Any:
    return (builder.sext if value.type.width < llvm.width else builder.trunc)(value, llvm)


def _from_integer(context: Any, builder: Any, source: Any, target: WideType, value: Any) -> Any:
    return _resized(builder, context.cast(builder, value, source, types.int64), target.llvm)


def _from_python(kind: WideType, value: Any, call: Any) -> Any:
    """Read a Python integer word by word, since Python's own ways differ between its releases."""
    builder, python = call.builder, call.pyapi
    total = kind.llvm(0)
    for index in range(kind.words):
        places = python.long_from_longlong(_WORD(index * WORD_BITS))
        shifted = python.number_rshift(value, places)
        low = internals.low_word_of(python, shifted)
        python.decref(places)
        python.decref(shifted)
        moved = builder.shl(builder.zext(low, kind.llvm), kind.llvm(index * WORD_BITS))
        total = builder.or_(total, moved)
    return NativeValue(total, is_error=python.c_api_error())


def _define(function: Callable[..., Any], count: int, result: Any, emit: Any) -> None:
    """Define a function of wide integers, to which other arguments are cast.

    Its result is wide too, unless `result` gives another type.
    """

    def signature_for(*arguments: Any) -> Any:
        kinds = {kind for kind in arguments if not isinstance(kind, types.Integer | types.Boolean)}
        if len(kinds) == 1 and isinstance(kind := kinds.pop(), WideType):
            return (result or kind)(*[kind] * count)
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *values)

    typers = {1: lambda a: signature_for(a), 2: lambda a, b: signature_for(a, b)}
    type_callable(function)(lambda context: typers[count])
    lower_builtin(function, *[WideType] * count)(lower)


def _arithmetic(name: str, opcode: str, in_vectors: Callable[..., Any] | None = None) -> None:
    """Define an operator, perhaps with vector instructions for a number of four words.

    LLVM would work on one word at a time, and a board of Gomoku has four.
    """

    def emit(builder: Any, a: Any, b: Any) -> Any:
        if not in_vectors or a.type.width != _VECTOR_WORDS * WORD_BITS:
            return _instruction(builder, opcode, a, b)
        vector = ir.VectorType(_WORD, _VECTOR_WORDS)
        result = in_vectors(builder, opcode, builder.bitcast(a, vector), builder.bitcast(b, vector))
        return builder.bitcast(result, a.type)

    for function in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")):
        _define(function, 2, None, emit)


def _instruction(builder: Any, opcode: str, a: Any, b: Any) -> Any:
    return getattr(builder, opcode)(a, b)


def _shifted(builder: Any, opcode: str, words: Any, places: Any) -> Any:
    """Move whole words, and then bits. For a constant shift, the choices are compiled away."""
    count, is_up = words.type.count, opcode == "shl"

    def picked(source: Any, indices: Iterable[int], beyond: Any = None) -> Any:
        listed = [index if 0 <= index < count else count for index in indices]
        mask = ir.VectorType(ir.IntType(32), count)(listed)
        return builder.shuffle_vector(source, beyond or source, mask)

    def each(value: int) -> Any:
        return words.type([value] * count)

    def moved(source: Any, by: int) -> Any:
        return picked(source, (i - by if is_up else i + by for i in range(count)), filling)

    signs = builder.ashr(picked(words, [count - 1] * count), each(WORD_BITS - 1))
    filling, places = each(0) if is_up else signs, picked(places, [0] * count)
    for by in (1, 2):
        is_far = builder.icmp_signed("!=", builder.and_(places, each(by * WORD_BITS)), each(0))
        words = builder.select(is_far, moved(words, by), words)
    near = builder.and_(places, each(WORD_BITS - 1))
    rest = builder.sub(each(WORD_BITS - 1), near)
    own, carried = (builder.shl, builder.lshr) if is_up else (builder.lshr, builder.shl)
    return builder.or_(own(words, near), carried(carried(moved(words, 1), each(1)), rest))


def _comparison(function: Callable[..., Any], sign: str) -> None:
    _define(function, 2, types.boolean, lambda builder, a, b: builder.icmp_signed(sign, a, b))


def _to_word(function: Callable[..., Any], emit: Callable[[Any, Any], Any]) -> None:
    _define(function, 1, types.int64, lambda builder, a: builder.trunc(emit(builder, a), _WORD))


def _highest_bit(builder: Any, value: Any) -> Any:
    return builder.sub(value.type(value.type.width - 1), builder.ctlz(value, ir.IntType(1)(1)))


def _words_type(state: Any) -> Any:
    return types.UniTuple(types.int64, sum(getattr(field, "words", 1) for field in state))(state)


def _words_of(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    fields = [builder.extract_value(values[0], index) for index in range(len(signature.args[0]))]
    words = [
        builder.trunc(builder.lshr(field, field.type(start)), _WORD)
        for field in fields
        for start in range(0, field.type.width, WORD_BITS)
    ]
    return context.make_tuple(builder, signature.return_type, words)


typeof_impl.register(wide.Wide, lambda value, _: WideType(value.words))
internals.lower_constant(WideType, lambda context, builder, kind, value: kind.llvm(int(value)))
lower_cast(types.Integer, WideType)(_from_integer)
lower_cast(types.Boolean, WideType)(_from_integer)
unbox(WideType)(_from_python)

_arithmetic("and", "and_", _instruction)
_arithmetic("or", "or_", _instruction)
_arithmetic("xor", "xor", _instruction)
_arithmetic("lshift", "shl", _shifted)
_arithmetic("rshift", "ashr", _shifted)
_arithmetic("add", "add")
_arithmetic("sub", "sub")
_arithmetic("mul", "mul")
_comparison(operator.eq, "==")
_comparison(operator.ne, "!=")
_comparison(operator.lt, "<")
_comparison(operator.le, "<=")
_comparison(operator.gt, ">")
_comparison(operator.ge, ">=")
_define(operator.invert, 1, None, lambda builder, a: builder.not_(a))
_define(operator.neg, 1, None, lambda builder, a: builder.neg(a))
_define(bool, 1, types.boolean, lambda builder, a: builder.icmp_signed("!=", a, a.type(0)))
_define(operator.not_, 1, types.boolean, lambda builder, a: builder.icmp_signed("==", a, a.type(0)))
_to_word(bits.word, lambda builder, a: a)
_to_word(wide.popcount, lambda builder, a: builder.ctpop(a))
_to_word(bits.lowest_bit, lambda builder, a: builder.cttz(a, ir.IntType(1)(0)))
_to_word(wide.highest_bit, _highest_bit)

type_callable(wide.words_of)(lambda context: _words_type)
lower_builtin(wide.words_of, types.BaseTuple)(_words_of)
