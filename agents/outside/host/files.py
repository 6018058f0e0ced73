"""Noticing, for as long as an agent plays, which files and variables it uses.

This wraps the functions that open files. An audit hook would see more, but it is also called for
every `id()`, and so halves the speed of `copy.deepcopy`, on which many agents' searches rest.
It is imported before any library, since some keep their own reference to `open`.
"""

import builtins
import contextlib
import ctypes
import functools
import io
import os
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from arena.usercode import variables
from arena.usercode.watching import FileWatch

watches: list[FileWatch] = []


def note_use(file: Any, flags: int = os.O_RDONLY) -> None:
    for watch in watches:
        watch.opened(file, flags)


class _Noting:
    """A built-in function that first tells `note` its arguments. Like one, it binds no `self`."""

    def __init__(self, function: Callable[..., Any], note: Callable[..., None]) -> None:
        self._function, self._note = function, note
        functools.update_wrapper(self, function)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        with contextlib.suppress(TypeError):
            self._note(*arguments, **keywords)
        return self._function(*arguments, **keywords)

    def __reduce__(self) -> str:
        return self._function.__name__


def _opening(file: Any, mode: str = "r", *_: Any, **__: Any) -> None:
    one_way = os.O_RDONLY if set("wax").isdisjoint(mode) else os.O_WRONLY
    access = os.O_RDWR if "+" in mode else one_way
    note_use(file, access | os.O_TRUNC if "w" in mode else access)


def _opening_descriptor(path: Any, flags: int, *_: Any, **__: Any) -> None:
    note_use(path, flags)


def _renaming(src: Any, dst: Any, **_: Any) -> None:
    for file in (src, dst):
        note_use(file, os.O_WRONLY)


def _noting_method(method: Callable[..., Any], file_of: Callable[..., Any]) -> Any:
    @functools.wraps(method)
    def noting(*arguments: Any, **keywords: Any) -> Any:
        with contextlib.suppress(TypeError):
            note_use(file_of(*arguments, **keywords))
        return method(*arguments, **keywords)

    return noting


def _noting_if_missing(test: Callable[..., bool]) -> Callable[..., bool]:
    """Wrap a test for a file, so that one looked for in vain counts once it is there."""

    @functools.wraps(test)
    def noting(path: Any, **keywords: Any) -> bool:
        if not (is_there := test(path, **keywords)):
            note_use(path)
        return is_there

    return noting


def _note_variable(name: str) -> None:
    for watch in watches:
        watch.looked_up(name)


def wrap_file_functions() -> None:
    noting_open = _Noting(builtins.open, _opening)
    for module in (builtins, io, sys.modules["_io"]):
        vars(module)["open"] = noting_open
    vars(os).update(
        open=_Noting(os.open, _opening_descriptor),
        rename=_Noting(os.rename, _renaming),
        replace=_Noting(os.replace, _renaming),
    )
    for owner, method, file_of in (
        (ctypes.CDLL, "__init__", lambda library, name, *_, **__: name),
        (SourceFileLoader, "get_code", lambda loader, name: loader.path),
    ):
        setattr(owner, method, _noting_method(getattr(owner, method), file_of))
    for tests, names in ((os.path, ("exists", "isfile")), (Path, ("exists", "is_file"))):
        for name in names:
            setattr(tests, name, _noting_if_missing(getattr(tests, name)))
    variables.note_reads(_note_variable)
