"""Marking code that runs both as Python and compiled, without importing Numba."""

from collections.abc import Callable
from typing import Any, TypeVar

Marked = TypeVar("Marked", bound=Callable[..., Any])

Register = Callable[[Callable[..., Any], Callable[..., Any]], None]

_waiting: list[tuple[Callable[..., Any], Callable[..., Any]]] = []
_compiler: list[Register] = []


def portable(function_or_state: Marked) -> Marked:
    """Let compiled code call a function, or the methods of a `NamedTuple` class."""
    return compiled_as(function_or_state)(function_or_state)


def compiled_as(twin: Callable[..., Any]) -> Callable[[Marked], Marked]:
    """Let compiled code call a function, running `twin` in its place."""

    def mark(function: Marked) -> Marked:
        _waiting.append((function, twin))
        _flush()
        return function

    return mark


def hand_over(register: Register) -> None:
    """Give the compiler all that is marked, now and from now on."""
    _compiler.append(register)
    _flush()


def _flush() -> None:
    while _compiler and _waiting:
        _compiler[0](*_waiting.pop())
