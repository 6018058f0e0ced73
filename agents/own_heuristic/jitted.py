"""Helpers that the user has compiled with `@njit`, which would read past the end of an array."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from arena.usercode.importing import Namespace


def check_bounds(namespaces: Sequence[Namespace]) -> None:
    """Put in their place helpers that check every index."""
    if helpers := [each for each in _jitted(namespaces) if not hasattr(each[2], "unchecked")]:
        from arena.usercode import compiling

        copies = compiling.Copies()
        for namespace, name, helper in helpers:
            namespace[name] = copies.for_python(helper)


@contextlib.contextmanager
def unjitted(namespaces: Sequence[Namespace]) -> Iterator[None]:
    """Meanwhile they run as Python, whose errors name the line and the index."""
    helpers = _jitted(namespaces)
    for namespace, name, helper in helpers:
        namespace[name] = getattr(helper, "unchecked", helper).py_func
    try:
        yield
    finally:
        for namespace, name, helper in helpers:
            namespace[name] = helper


def _jitted(namespaces: Sequence[Namespace]) -> list[tuple[Namespace, str, Any]]:
    if "numba" not in sys.modules:
        return []
    from numba.extending import is_jitted

    return [(space, n, v) for space in namespaces for n, v in space.items() if is_jitted(v)]
