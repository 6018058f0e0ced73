"""Asking how a user's function is called, and saying where it failed."""

import contextlib
import inspect
import re
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

from .files import is_library

Place = str | Callable[..., Any]  # a file, or a function in it


def takes(function: Callable[..., Any], count: int) -> bool:
    """Say whether a function can be called with this many arguments."""
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:  # compiled code may have no signature to check
        pass
    return True


def enclosed_by(function: FunctionType) -> Iterator[Any]:
    """Give the values in a function's closure."""
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # it is not set yet
            yield cell.cell_contents


def described(error: BaseException, source: Place) -> str:
    place = place_of(error, source)
    return f"{type(error).__name__}: {error}" + (f" ({place})" if place else "")


def place_of(error: BaseException, source: Place) -> str:
    """Give an exception's last line in this file or function's, or else in the code beside it."""
    file = source if isinstance(source, str) else _file_of(source)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename == file:
            return f"line {frame.lineno}"
        path = Path(frame.filename)
        if path.is_relative_to(Path(file).parent) and not is_library(path):
            return f"line {frame.lineno} of {path.name}"
    return ""


def outermost_function(error: BaseException) -> str:
    """Name the user's function that arena had called when an exception came, if there was one."""
    frames = traceback.extract_tb(error.__traceback__)
    return next((frame.name for frame in frames if not is_library(Path(frame.filename))), "")


def culprit_in(tracebacks: str) -> str:
    """Find in a report of `faulthandler` the user's function that was running, if one was."""
    threads = re.split(r"(?im)^(?=(?:current )?thread )", tracebacks)
    running = next((each for each in threads if each.startswith("Current")), threads[-1])
    frames = re.findall(r'File "(.*)", line (\d+) in (\S+)', running)
    own = [frame for frame in frames if frame[0][0] != "<" and not is_library(Path(frame[0]))]
    if not own:
        return ""
    file, line, function = own[0]
    return f"{Path(file).name}:{function} (line {line})"


def line_of(function: Callable[..., Any]) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f"line {code.co_firstlineno}" if code else "which is no plain function"


def _file_of(function: Callable[..., Any]) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return str(code.co_filename) if code else "?"
