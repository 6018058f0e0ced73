"""Marking code to be compiled. Numba is imported only when some of it is first needed."""

import functools
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Register = Callable[[Callable[..., Any], Callable[..., Any]], None]

sources_by_class: dict[tuple[Callable[..., Any], type], Callable[..., Any]] = {}
_waiting: list[tuple[Callable[..., Any], Callable[..., Any]]] = []
_register: Register | None = None


def portable(function_or_state: Function) -> Function:
    """Let compiled code call a function, or the methods of a `NamedTuple` class."""
    return compiled_as(function_or_state)(function_or_state)


def compiled_as(source: Callable[..., Any]) -> Callable[[Function], Function]:
    """Let compiled code call a function, running `source` in its place."""

    def mark(function: Function) -> Function:
        if _register:
            _register(function, source)
        else:
            _waiting.append((function, source))
        return function

    return mark


def compiled_for(function: Callable[..., Any], kind: type) -> Callable[[Function], Function]:
    """Mark the source that a portable function runs when its first argument is of this class."""

    def mark(source: Function) -> Function:
        sources_by_class[function, kind] = source
        return source

    return mark


class Kernel:
    def __init__(self, function: Callable[..., Any], *, for_python: bool) -> None:
        self._for_python = for_python
        self.py_func = function  # under Numba's name for it

    @functools.cached_property
    def dispatcher(self) -> Any:
        return _compiler().dispatcher(self.py_func, for_python=self._for_python)

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)


def kernel(function: Function) -> Function:
    """Compile a module-level function, once for each game that it is called with.

    It releases the GIL and cannot allocate. When it calls itself, cast literal arguments
    (`np.int64(0)`): otherwise it cannot be cached.
    """
    return cast(Function, Kernel(function, for_python=True))


def subroutine(function: Function) -> Function:
    """Mark a kernel for compiled callers alone. Unlike portable code, it need not be inlined."""
    return cast(Function, Kernel(function, for_python=False))


def outlined(function: Function) -> Function:
    """Mark a large function as portable, but to be called where portable code is inlined."""
    compiled = subroutine(function)
    return compiled_as(lambda *arguments: compiled(*arguments))(function)


def specialised(compiled: Function, *examples: Any) -> Function:
    """Compile a kernel now, for arguments of exactly these types, which are then not checked.

    Working the types out on each call takes longer than a small search does.
    """
    return cast(Function, _compiler().specialised(cast(Kernel, compiled).dispatcher, examples))


class AddressOf(NamedTuple):
    """An example argument that the caller passes as a word, and the callee gets as a pointer."""

    example: Any


def callback(function: Callable[..., float], *examples: Any) -> Any:
    """Compile a function, once, for `memory.call_at` to call by its `.address`.

    An array among the examples of its arguments stands for a pointer to the first item.
    """
    return _compiler().callback(function, examples)


def share_with_numba() -> None:
    """Let others' code call what is portable, if it has imported Numba to compile for itself."""
    if "numba" in sys.modules:
        _compiler()


def hand_over(register: Register) -> None:
    """Give the compiler all that is marked, now and from now on."""
    global _register
    _register = register
    while _waiting:
        register(*_waiting.pop())


def _compiler() -> ModuleType:
    return importlib.import_module(".compiler", __package__)
