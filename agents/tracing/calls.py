"""Calling anything from traced code: the user's functions and classes are read, not run."""

import enum
import functools
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any

from arena.usercode.definitions import NoText

from . import library, methods
from .frames import Closure, Frame
from .listing import by_table
from .memory import Stream
from .memos import without_its_memo
from .objects import MethodOf
from .paths import Names
from .symbols import Failure, Symbol, Table, Unknown, Untraceable
from .syntax import is_generated, is_traced, is_users, scope_of

if TYPE_CHECKING:
    from .interpreter import Tracer

_CACHED = type(functools.cache(len))


def call(tracer: "Tracer", function: Any, /, *arguments: Any, **named: Any) -> Any:
    kind = type(function)
    if kind is Closure:
        return _enter(tracer, function, arguments, named)
    if function is int and len(arguments) == 1 and type(arguments[0]) is Table and not named:
        return tracer.lifted(int, *arguments)  # the commonest call of all
    if model := tracer.model_of(function):
        return model(tracer, *arguments, **named)
    if kind is FunctionType and is_traced(function):
        work = functools.partial(_enter, tracer, _closure_of(tracer, function), arguments, named)
        given = tracer.is_in_numba, *arguments, *named.items()
        return tracer.repeats.answer(function, given, work)
    if kind is MethodType and (is_traced(inner := function.__func__) or type(inner) is _CACHED):
        return tracer.call(inner, function.__self__, *arguments, **named)
    if kind is MethodOf:
        return methods.call(tracer, function.owner, function.name, arguments, named)
    if kind is Unknown:
        raise function.error
    if isinstance(function, Symbol):
        return tracer.split(function, lambda option: tracer.call(option, *arguments, **named))
    if kind is functools.partial:
        return tracer.call(function.func, *function.args, *arguments, **function.keywords | named)
    if kind is _CACHED and not is_users(function.__wrapped__.__code__.co_filename):
        return tracer.really(function, *arguments, **named)
    if kind is _CACHED:
        return tracer.call(function.__wrapped__, *arguments, **named)
    if hasattr(kind, "py_func") or "py_func" in getattr(function, "__dict__", ()):
        return _call_jitted(tracer, function, arguments, named)
    if isinstance(function, type):
        made = _instance(tracer, function, arguments, named)
        if made is not NotImplemented:
            return made
    if not methods.is_method(function) and (method := tracer.special(function, "__call__")):
        return tracer.call(method, *arguments, **named)
    return library.call(tracer, function, arguments, named)


def _closure_of(tracer: "Tracer", function: FunctionType) -> Closure:
    code = function.__code__
    try:
        node, owner = tracer.definitions.of(code)
    except NoText as error:
        raise Untraceable(str(error)) from None
    node = without_its_memo(node, tracer.definitions.trees)
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    defaults = function.__defaults__ or (), function.__kwdefaults__ or {}
    return Closure(node, code.co_filename, owner, function.__globals__, cells, None, *defaults)


def _call_jitted(tracer: "Tracer", function: Any, arguments: Any, named: Any) -> Any:
    """Numba's numbers act as Python's own do, unless a signature gives them other types."""
    if not getattr(function, "_can_compile", True) or getattr(function, "locals", None):
        return by_table(tracer, function, *arguments, **named)
    before, tracer.is_in_numba = tracer.is_in_numba, True
    try:
        return tracer.call(function.py_func, *arguments, **named)
    finally:
        tracer.is_in_numba = before


def _instance(tracer: "Tracer", kind: Any, arguments: Any, named: Any) -> Any:
    if issubclass(kind, BaseException):
        return Failure(kind)
    if issubclass(kind, enum.Enum):
        return by_table(tracer, kind, *arguments, **named)
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return tracer.really(kind, *arguments, **named)
    if kind.__new__ is not object.__new__ or kind.__module__.partition(".")[0] == "numpy":
        return NotImplemented
    made = tracer.new_object(kind)
    if is_traced(kind.__init__):
        tracer.call(kind.__init__, made, *arguments, **named)
    elif kind.__init__ is object.__init__ or is_generated(kind.__init__):
        _fill_a_dataclass(tracer, made, arguments, named)
    else:
        return NotImplemented
    return made


def _fill_a_dataclass(tracer: "Tracer", made: Any, arguments: Any, named: Any) -> None:
    """Its generated constructor only stores, but for the call of `__post_init__`."""
    later: list[Any] = []
    if afterwards := tracer.special(made, "__post_init__"):
        if not hasattr(made, "__dict__"):
            raise Untraceable(f"`{type(made).__name__}` has slots and a `__post_init__`")
        vars(made)["__post_init__"] = lambda *given: later.extend(given)
    tracer.really(made.__init__, *arguments, **named)
    if afterwards:
        del vars(made)["__post_init__"]
        tracer.call(afterwards, *later)


def _enter(tracer: "Tracer", closure: Closure, arguments: Any, named: Any) -> Any:
    node, scope = closure.node, scope_of(closure.node)
    names = tracer.made(_bound(tracer, closure, arguments, named))
    frame = Frame(closure, names, scope.local, closure.outer, line=node.lineno)
    if scope.is_a_generator:
        return Stream(tracer, lambda visit: tracer.generate(frame, visit))
    return tracer.run_body(frame)


def _bound(tracer: "Tracer", closure: Closure, arguments: Any, named: Any) -> Names:
    signature = closure.node.args
    order = [each.arg for each in (*signature.posonlyargs, *signature.args)]
    wanted = {*order, *(each.arg for each in signature.kwonlyargs)}
    names = Names(zip(reversed(order), reversed(closure.defaults), strict=False))
    names |= closure.named_defaults
    names.update(zip(order, arguments, strict=False))
    names.update((name, value) for name, value in named.items() if name in wanted)
    more = {name: value for name, value in named.items() if name not in wanted}
    are_too_many = len(arguments) > len(order) and not signature.vararg
    is_given_twice = not named.keys().isdisjoint(order[: len(arguments)])
    is_unknown = more and not signature.kwarg
    if are_too_many or is_given_twice or is_unknown or len(names) < len(wanted):
        tracer.fail(TypeError)
    if signature.vararg:
        names[signature.vararg.arg] = tuple(arguments[len(order) :])
    if signature.kwarg:
        names[signature.kwarg.arg] = tracer.made(more)
    return names
