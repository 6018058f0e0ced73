"""Marking code that runs both as Python and compiled, without importing Numba."""

from collections.abc import Callable
from typing import Any, TypeVar

Marked = TypeVar("Marked", bound=Callable[..., Any])

_waiting: list[Callable[..., Any]] = []
_register: Callable[[Callable[..., Any]], None] = _waiting.append


def portable(function_or_state: Marked) -> Marked:
    """Let compiled code call a function, or the methods of a `NamedTuple` class."""
    _register(function_or_state)
    return function_or_state


def hand_over(register: Callable[[Callable[..., Any]], None]) -> None:
    """Give the compiler all that is marked, now and from now on."""
    global _register
    _register = register
    while _waiting:
        register(_waiting.pop())
