"""Running code that the user has not asked for: it writes nothing, and waits for nothing."""

import builtins
import contextlib
import contextvars
import functools
import io
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from arena.native.cache import cache_folder

from .files import is_library
from .importing import LOADING

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_STANDARD_STREAMS = (0, 1, 2)
_ON_FILES = {
    *("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.truncate", "os.link", "os.symlink"),
    *("os.chmod", "os.utime", "shutil.rmtree", "shutil.move", "sqlite3.connect"),
}
_ON_THE_WORLD = {
    *("os.system", "os.exec", "os.fork", "os.posix_spawn", "os.startfile", "os.kill"),
    *("subprocess.Popen", "socket.connect", "socket.bind", "socket.sendto", "webbrowser.open"),
    *("_thread.start_new_thread", "_thread.start_joinable_thread"),
}

_is_careful = contextvars.ContextVar("is_careful", default=False)


class WaitsForPlayer(BaseException):
    """Code waits for a person; this is no `Exception`, which a loop that asks would catch."""


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


class _NoKeyboard(io.StringIO):
    def _refuse(self, *_: object) -> NoReturn:
        raise WaitsForPlayer("it needs an answer from a keyboard")

    read = readline = readlines = __next__ = _refuse


@contextlib.contextmanager
def without_a_keyboard() -> Iterator[None]:
    keyboard, sys.stdin = sys.stdin, _NoKeyboard()
    try:
        yield
    finally:
        sys.stdin = keyboard


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """Drop what is printed meanwhile. The lock keeps two threads from mixing up the streams."""
    with LOADING, contextlib.redirect_stdout(_Nowhere()), without_a_keyboard():
        yield


@contextlib.contextmanager
def carefully() -> Iterator[None]:
    """Meanwhile, `open` writes to nowhere, and any other change outside the process is refused."""
    _install_audit_hook()
    token = _is_careful.set(True)
    try:
        with silenced():
            yield
    finally:
        _is_careful.reset(token)


def careful_open(file: Any, mode: str = "r", *arguments: Any, **named: Any) -> Any:
    """Stand in for `open`."""
    if _is_careful.get() and not set(mode).isdisjoint("wax+"):
        file, mode = os.devnull, mode.replace("x", "w")
    return builtins.open(file, mode, *arguments, **named)  # noqa: PTH123


def careful_sleep(seconds: float) -> None:
    """Stand in for `time.sleep`."""
    if not _is_careful.get():
        time.sleep(seconds)


@functools.cache
def _install_audit_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if not _is_careful.get():
            return
        is_on_a_file = event in _ON_FILES or (event == "open" and arguments[2] & _WRITING)
        is_on_the_world = event in _ON_THE_WORLD and not _is_ours(arguments)
        is_a_stream = event == "open" and arguments[0] in _STANDARD_STREAMS  # which it would close
        if is_on_the_world or is_a_stream or (is_on_a_file and not _may_be_written(arguments[0])):
            raise PermissionError("arena lets no code that it only tries change anything")

    sys.addaudithook(hook)


def _may_be_written(file: Any) -> bool:
    """Say whether a file is harmless to write, as the compiled code of libraries and arena is."""
    if isinstance(file, int) or file in (os.devnull, ":memory:"):
        return True
    path = Path(os.fsdecode(file)).absolute()
    is_a_librarys = is_library(path) and "__pycache__" in path.parts
    return is_a_librarys or path.is_relative_to(cache_folder().absolute())


def _is_ours(arguments: tuple[Any, ...]) -> bool:
    """Say whether a new thread is arena's own alarm."""
    return str(getattr(next(iter(arguments), None), "__module__", "")).startswith("arena.")
