"""Python's operators, on any kind of value."""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import arrays, containers, methods, words
from .choices import both, characters_of, negation
from .listing import by_table
from .memory import LISTS, Selection
from .scalars import apply, compute
from .symbols import (
    Choice,
    Formula,
    Symbol,
    Table,
    Text,
    TooWide,
    Unknown,
    Unordered,
    Word,
    is_plain,
)
from .tables import is_enormous

if TYPE_CHECKING:
    from .interpreter import Tracer

Operation = Callable[..., Any]

_NUMBERS = {int, float, bool, np.int64, np.float64}
_SCALARS = {*_NUMBERS, Table, Formula}
_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}
_OF_SETS = {operator.or_: "union", operator.and_: "intersection", operator.sub: "difference"}
_OF_SETS |= {operator.le: "issubset", operator.ge: "issuperset"}


def operate(tracer: "Tracer", operation: Operation, *operands: Any) -> Any:
    if len(operands) == 1:
        return _of_one(tracer, operation, *operands)
    a, b = operands
    if type(a) in _NUMBERS and type(b) in _NUMBERS:
        if is_enormous(operation, a, b):
            tracer.fail(None)
        return tracer.really(operation, a, b)
    if type(a) in _SCALARS and type(b) in _SCALARS and operation is not operator.add:
        return compute(tracer, operation, a, b)
    if type(a) is Choice:
        return tracer.split(a, lambda option: operate(tracer, operation, option, b))
    if type(b) is Choice:
        return tracer.split(b, lambda option: operate(tracer, operation, a, option))
    if type(a) is Unknown or type(b) is Unknown:
        return a if type(a) is Unknown else b
    if Word in (type(a), type(b)):
        return words.operate(tracer, operation, a, b)
    if operation in (operator.is_, operator.is_not):
        return _identity(tracer, operation, a, b)
    if (answer := _by_special_method(tracer, operation, a, b)) is not NotImplemented:
        return answer
    if isinstance(a, np.ndarray | Selection) or isinstance(b, np.ndarray | Selection):
        return arrays.operate(tracer, operation, a, b)
    if isinstance(a, Symbol) or isinstance(b, Symbol):
        return _with_a_symbol(tracer, operation, a, b)
    return _of_containers(tracer, operation, a, b)


def in_place(tracer: "Tracer", operation: Operation, a: Any, b: Any) -> Any:
    """Do `a += b` or the like, and give the new `a`."""
    if type(a) in _NUMBERS or type(a) is Formula:
        return operate(tracer, operation, a, b)
    if type(a) is Choice:
        return tracer.split(a, lambda option: in_place(tracer, operation, option, b))
    if type(a) is Table and not is_plain(a.content.values):
        raise TooWide("it changes something that a library has made")
    if method := tracer.special(a, f"__i{_name_of(operation)}__"):
        return tracer.call(method, b)
    if isinstance(a, LISTS) and type(a) is not Selection and operation is operator.add:
        methods.call(tracer, a, "extend", [b], {})
        return a
    answer = operate(tracer, operation, a, b)
    if isinstance(a, np.ndarray):
        tracer.require(np.can_cast(answer.dtype, a.dtype, "same_kind"), TypeError)
        arrays.set_item(tracer, a, ..., answer)
    elif isinstance(a, list | set | dict):
        tracer.replace(a, answer)
    else:
        return answer
    return a


def _name_of(operation: Operation) -> str:
    return operation.__name__.rstrip("_")


def _of_one(tracer: "Tracer", operation: Operation, value: Any) -> Any:
    if type(value) is Choice:
        return tracer.split(value, lambda option: _of_one(tracer, operation, option))
    if type(value) is Word:
        return words.operate(tracer, operation, value)
    if method := tracer.special(value, f"__{_name_of(operation)}__"):
        return tracer.call(method)
    if isinstance(value, np.ndarray | Selection):
        return arrays.operate(tracer, operation, value)
    if isinstance(value, Symbol):
        return apply(tracer, operation, value)
    return by_table(tracer, operation, value)


def _identity(tracer: "Tracer", operation: Operation, a: Any, b: Any) -> Any:
    if {type(a), type(b)}.isdisjoint((Table, Formula, Text)):
        return operation(a, b)
    if not all(isinstance(each, Symbol) or is_plain(each) for each in (a, b)):
        return operation is operator.is_not
    return compute(tracer, operation, a, b)


def _by_special_method(tracer: "Tracer", operation: Operation, a: Any, b: Any) -> Any:
    name = _name_of(operation)
    for owner, special, other in ((a, name, b), (b, _MIRRORED.get(name, f"r{name}"), a)):
        own = tracer.special(owner, f"__{special}__")
        method = own or (name == "ne" and tracer.special(owner, "__eq__"))
        if method and (answer := tracer.call(method, other)) is not NotImplemented:
            return answer if own else negation(tracer.truth(answer))
    return NotImplemented


def _with_a_symbol(tracer: "Tracer", operation: Operation, a: Any, b: Any) -> Any:
    kinds = {type(a), type(b)}
    if operation is operator.add and kinds.isdisjoint(_NUMBERS) and (texts := _as_texts(a, b)):
        return containers.text_of(texts[0] + texts[1])
    if Text in kinds and operation in (operator.eq, operator.ne) and (texts := _as_texts(a, b)):
        return _equality(operation, containers.equal_sequences(tracer, *texts))
    if all(isinstance(each, Symbol) or is_plain(each) for each in (a, b)):
        return compute(tracer, operation, a, b)
    if operation is operator.mul and list in kinds:
        items, count = (a, b) if type(a) is list else (b, a)
        return tracer.split(count, lambda known: operate(tracer, operation, items, known))
    if operation in (operator.eq, operator.ne) and _differ_in_kind(a, b):
        return operation is operator.ne
    return by_table(tracer, operation, a, b)


def _as_texts(a: Any, b: Any) -> tuple[Any, Any] | None:
    first = characters_of(a)
    second = None if first is None else characters_of(b)
    return None if second is None else (first, second)


def _differ_in_kind(a: Any, b: Any) -> bool:
    symbol, other = (a, b) if isinstance(a, Symbol) else (b, a)
    return type(symbol) is Formula and isinstance(other, list | tuple | dict | set)


def _equality(operation: Operation, are_equal: Any) -> Any:
    return are_equal if operation is operator.eq else negation(are_equal)


def _is_equal_only_to_itself(value: Any) -> bool:
    return not any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1])


def _of_containers(tracer: "Tracer", operation: Operation, a: Any, b: Any) -> Any:
    are_alike = any(isinstance(a, kind) and isinstance(b, kind) for kind in (list, tuple))
    if operation in (operator.eq, operator.ne):
        if are_alike:
            return _equality(operation, containers.equal_sequences(tracer, a, b))
        if a is None or b is None or all(map(_is_equal_only_to_itself, (a, b))):
            return operation(id(a), id(b))
    is_repeated = operation is operator.mul and isinstance(a if type(b) is int else b, list | tuple)
    if (are_alike and operation is operator.add) or is_repeated:
        made = tracer.really(operation, a, b)
        return tracer.made(Unordered(made) if Unordered in (type(a), type(b)) else made)
    if operation is operator.or_ and isinstance(a, dict) and isinstance(b, dict):
        methods.call(tracer, made := tracer.made(a.copy()), "update", [b], {})
        return made
    if not tracer.is_symbolic([a, b]):
        value = tracer.really(operation, a, b)
        return tracer.made(value) if isinstance(value, set | dict) else value
    if isinstance(a, set | frozenset) and isinstance(b, set | frozenset):
        if operation in _OF_SETS:
            return methods.call(tracer, a, _OF_SETS[operation], [b], {})
        if operation in (operator.eq, operator.ne):
            halves = containers.is_a_subset(tracer, a, b), containers.is_a_subset(tracer, b, a)
            return _equality(operation, both(*halves))
    return by_table(tracer, operation, a, b)
