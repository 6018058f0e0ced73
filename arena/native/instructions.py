"""The LLVM code that the functions of `bits` and `memory` stand for in compiled code."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from . import bits, memory, wide

Emitter = Callable[..., Any]
"""Emits the code for a result, given a builder, the result's LLVM type and the arguments."""

WORD, FLOAT = types.int64, types.float64
WORDS, FLOATS, SHORTS = map(types.CPointer, (WORD, FLOAT, types.uint16))
_ZERO_IS_DEFINED = ir.Constant(ir.IntType(1), 0)  # when counting zero bits
_HIGHEST_BIT = 63


def _define(function: Callable[..., Any], signature_for: Callable[..., Any], emit: Emitter) -> None:
    """Give a function its LLVM code. `signature_for` says what a call's arguments are cast to."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, context.get_value_type(signature.return_type), *values)

    type_callable(function)(lambda context: signature_for)
    lower_builtin(function, types.VarArg(types.Any))(lower)


def _binary(function: Callable[[int, int], int], opcode: str) -> None:
    _define(
        function,
        lambda a, b: WORD(WORD, WORD),
        lambda builder, _, a, b: getattr(builder, opcode)(a, b),
    )


def _unary(function: Callable[[int], int], emit: Callable[[Any, Any], Any]) -> None:
    def for_a_word(a: Any) -> Any:
        return WORD(WORD) if isinstance(a, types.Integer | types.Boolean) else None

    _define(function, for_a_word, lambda builder, _, a: emit(builder, a))


def _highest_bit(builder: Any, word: Any) -> Any:
    return builder.xor(builder.ctlz(word, _ZERO_IS_DEFINED), word.type(_HIGHEST_BIT))


def _to_pointer(builder: Any, pointer: Any, address: Any, *_: Any) -> Any:
    return builder.inttoptr(address, pointer)


def _to_address(builder: Any, word: Any, pointer: Any) -> Any:
    return builder.ptrtoint(pointer, word)


def _call_at(builder: Any, result: Any, address: Any, arguments: Any) -> Any:
    values = _fields(builder, arguments)
    function = ir.FunctionType(result, [value.type for value in values])
    return builder.call(builder.inttoptr(address, function.as_pointer()), values)


def _stack_words(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    with builder.goto_entry_block():  # once, even if it is asked for in a loop
        return builder.alloca(ir.IntType(64), size=signature.args[0].literal_value)


def _on_stack(builder: Any, word: Any, state: Any) -> Any:
    with builder.goto_entry_block():
        place = builder.alloca(state.type)
    builder.store(state, place)
    return builder.ptrtoint(place, word)


class _Records(types.CPointer):  # type: ignore[misc]
    """A pointer whose index gives a record in place. Numba's own pointer would copy its bytes."""


def _record_among(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    records, index = values
    index = context.cast(builder, index, signature.args[1], WORD)
    return builder.gep(records, [index], inbounds=True)


def _load_state(builder: Any, _: Any, like: Any, *where: Any) -> Any:
    places = _places(builder, len(like.type), *where)
    return _with_fields(builder, like, [builder.load(place) for place in places])


def _store_state(builder: Any, none: Any, state: Any, *where: Any) -> Any:
    places = _places(builder, len(state.type), *where)
    for field, place in zip(_fields(builder, state), places, strict=True):
        builder.store(field, place)
    return none(None)


def _blend(builder: Any, _: Any, mask: Any, yes: Any, no: Any) -> Any:
    pairs = zip(_fields(builder, yes), _fields(builder, no), strict=True)
    fields = [builder.xor(b, builder.and_(builder.xor(a, b), mask)) for a, b in pairs]
    return _with_fields(builder, yes, fields)


def _fields(builder: Any, values: Any) -> list[Any]:
    return [builder.extract_value(values, index) for index in range(len(values.type))]


def _with_fields(builder: Any, state: Any, fields: list[Any]) -> Any:
    for index, field in enumerate(fields):
        state = builder.insert_value(state, field, index)
    return state


def _places(builder: Any, count: int, words: Any, start: Any, stride: Any) -> list[Any]:
    offsets = (builder.add(start, builder.mul(stride, stride.type(n))) for n in range(count))
    return [builder.gep(words, [offset], inbounds=True) for offset in offsets]


def _for_a_constant(count: Any) -> Any:
    return WORDS(count) if isinstance(count, types.IntegerLiteral) else None


_binary(bits.add, "add")
_binary(bits.multiply, "mul")
_binary(bits.shift_left, "shl")
_binary(bits.shift_right, "lshr")
_unary(bits.word, lambda builder, word: word)
_unary(bits.popcount, lambda builder, word: builder.ctpop(word))
_unary(wide.popcount, lambda builder, word: builder.ctpop(word))
_unary(bits.lowest_bit, lambda builder, word: builder.cttz(word, _ZERO_IS_DEFINED))
_unary(bits.highest_bit, _highest_bit)

_define(memory.floats_at, lambda address: FLOATS(WORD), _to_pointer)
_define(memory.words_at, lambda address: WORDS(WORD), _to_pointer)
_define(memory.shorts_at, lambda address: SHORTS(WORD), _to_pointer)
_define(memory.record_at, lambda address, dtype: dtype.dtype(WORD, dtype), _to_pointer)
_define(memory.pointer_address, lambda pointer: WORD(pointer), _to_address)
_define(memory.call_at, lambda address, arguments: FLOAT(WORD, arguments), _call_at)
_define(memory.call_for_word, lambda address, arguments: WORD(WORD, arguments), _call_at)
_define(memory.on_stack, lambda state: WORD(state), _on_stack)
_define(memory.records_at, lambda address, dtype: _Records(dtype.dtype)(WORD, dtype), _to_pointer)
_define(memory.load_state, lambda s, words, start, stride: s(s, WORDS, WORD, WORD), _load_state)
_define(
    memory.store_state,
    lambda state, words, start, stride: types.none(state, WORDS, WORD, WORD),
    _store_state,
)
_define(memory.blend, lambda mask, yes, no: yes(WORD, yes, no), _blend)

# This one needs its argument's value, which only its type holds.
type_callable(memory.stack_words)(lambda context: _for_a_constant)
lower_builtin(memory.stack_words, types.IntegerLiteral)(_stack_words)

register_model(_Records)(models.PointerModel)
lower_builtin(operator.getitem, _Records, types.Integer)(_record_among)
