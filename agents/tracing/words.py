"""Bitboards: whole numbers that are known bit by bit, each bit by a condition."""

import functools
import operator
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from .choices import any_of, both, either, negation
from .formulas import add, is_flat
from .paths import values_of
from .symbols import Binary, Table, Text, TooWide, Word
from .tables import Effort, lift

if TYPE_CHECKING:
    from .interpreter import Tracer

_LONGEST = 1024  # bits


def _differ(a: Any, b: Any) -> Any:
    if type(a) is bool or type(b) is bool:
        known, other = (a, b) if type(a) is bool else (b, a)
        return negation(other) if known else other
    return lift(operator.ne, a, b)


_BY_BITS: dict[Callable[..., Any], Callable[[Any, Any], Any]] = {
    operator.and_: both,
    operator.or_: either,
    operator.xor: _differ,
}


def from_digits(tracer: "Tracer", text: Any, base: Any = 10) -> Any:
    """Do as `int(text, 2)` does."""
    if type(text) is not Text or type(base) is not int or base != 2:
        return NotImplemented
    if not all({*values_of(digit)} <= {"0", "1"} for digit in text.characters):
        return NotImplemented
    return _number([*(lift(operator.eq, digit, "1") for digit in text.characters[::-1]), False])


def from_bits(bits: Sequence[Any]) -> Any:
    """Make the number that has a condition for each bit, the lowest first."""
    return _number([*bits, False])


def operate(tracer: "Tracer", operation: Callable[..., Any], *operands: Any) -> Any:
    """Apply an operator where one operand is a `Word`."""
    first, second = bits_of(operands[0]), bits_of(operands[-1])
    if first and operation is operator.invert:
        return _number(list(map(negation, first)))
    if first and operation in (operator.lshift, operator.rshift):
        return tracer.split(operands[1], functools.partial(_shifted, tracer, operation, first))
    if first and second and (operation in _BY_BITS or operation in (operator.eq, operator.ne)):
        size = max(len(first), len(second))
        Effort.spend(size)
        padded = ([*bits, *[bits[-1]] * (size - len(bits))] for bits in (first, second))
        bits = list(map(_BY_BITS.get(operation, _differ), *padded))
        if operation in _BY_BITS:
            return _number(bits)
        return any_of(bits) if operation is operator.ne else negation(any_of(bits))
    if operation in (operator.is_, operator.is_not) and any(each is None for each in operands):
        return operation is operator.is_not
    return tracer.operate(operation, *(as_a_sum(tracer, each) for each in operands))


def call(tracer: "Tracer", function: Callable[..., Any], word: Word) -> Any:
    if function is bin:
        return Binary(word)
    return word if function is int else tracer.call(function, as_a_sum(tracer, word))


def formatted(tracer: "Tracer", value: Any, form: Any = "") -> Any:
    """Do as `format(word, "b")` does."""
    is_binary = type(value) is Word and type(form) is str and re.fullmatch(r"#?(0\d+)?b", form)
    return Binary(value) if is_binary else NotImplemented


def bit_count(tracer: "Tracer", word: Word) -> Any:
    if word.bits[-1] is not False:
        raise TooWide("it counts the bits of a number that may be negative")
    return functools.reduce(add, (lift(int, bit) for bit in word.bits), 0)


def count_in(tracer: "Tracer", text: Binary, part: Any) -> Any:
    """Do as `bin(word).count("1")` does."""
    return bit_count(tracer, text.word) if type(part) is str and part == "1" else NotImplemented


def as_a_sum(tracer: "Tracer", value: Any) -> Any:
    if type(value) is not Word:
        return value
    total = lift(operator.mul, value.bits[-1], -(1 << len(value.bits) - 1))
    for place, bit in enumerate(value.bits[:-1]):
        total = tracer.operate(operator.add, total, lift(operator.mul, bit, 1 << place))
    return total


def _shifted(tracer: "Tracer", operation: Callable[..., Any], bits: list[Any], count: Any) -> Any:
    if type(count) is not int or not 0 <= count <= _LONGEST - len(bits):
        tracer.fail(None)
    if operation is operator.lshift:
        return _number([False] * count + bits)
    return _number(bits[count:] or bits[-1:])


def bits_of(value: Any) -> list[Any] | None:
    """Give a whole number's bits, the lowest first. The last stands for all the higher ones."""
    if type(value) is Word:
        return list(value.bits)
    values = value.content.values if type(value) is Table else [value]
    if not all(type(each) is int and each.bit_length() < _LONGEST for each in values):
        return None
    size = max(each.bit_length() for each in values) + 1
    return [lift(_has_bit, value, place) for place in range(size)]


def _has_bit(number: int, place: int) -> bool:
    return bool(number >> place & 1)


def _number(bits: list[Any]) -> Any:
    """Give a table, or a plain number, if the bits depend on few cells."""
    while len(bits) > 1 and bits[-2] is bits[-1]:
        bits.pop()
    return lift(_value, *bits) if is_flat(*bits) else Word(tuple(bits))


def _value(*bits: bool) -> int:
    return sum(bit << place for place, bit in enumerate(bits)) - (bits[-1] << len(bits))
