"""Importing a user's Python file into this process, and saying where in it something failed."""

import contextlib
import hashlib
import importlib
import inspect
import re
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.common.errors import InputError

from .files import is_library, with_siblings

Source = str | Callable[..., Any]  # a file, or a function in it

LOADING = threading.RLock()
"""Held while a user's file is imported, which changes `sys.path` and the working folder."""


def _run_whole(file: Path, namespace: dict[str, Any]) -> None:
    with contextlib.redirect_stdout(sys.stderr):
        exec(compile(file.read_bytes(), file, "exec"), namespace)


def load_module(
    file: Path, run: Callable[[Path, dict[str, Any]], None] = _run_whole, variant: str = ""
) -> ModuleType:
    """Call it with `LOADING` held. `variant` tells apart what `run` makes differently of a file."""
    content = hashlib.sha256(file.read_bytes() + variant.encode()).hexdigest()
    module = ModuleType(f"arena_user_{content[:12]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    known = set(sys.modules)
    sys.path.insert(0, str(file.parent))
    importlib.invalidate_caches()
    try:
        run(file, vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{file}: {described(error, str(file))}") from None
    finally:
        sys.path.remove(str(file.parent))
        # Another user's file may have a sibling of the same name.
        siblings = set(map(str, with_siblings(file)))
        for name in set(sys.modules) - known:
            if getattr(sys.modules[name], "__file__", None) in siblings:
                del sys.modules[name]
    return module


def takes(function: Callable[..., Any], count: int) -> bool:
    """Can it be called with this many arguments?"""
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:  # compiled code may have no signature to check
        return True
    return True


def described(error: BaseException, source: Source) -> str:
    place = place_of(error, source)
    return f"{type(error).__name__}: {error}" + (f" ({place})" if place else "")


def place_of(error: BaseException, source: Source) -> str:
    """An exception's last line in a user's code: in this file or function's, or else nearby."""
    file = source if isinstance(source, str) else _file_of(source)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename == file:
            return f"line {frame.lineno}"
        path = Path(frame.filename)
        if path.is_relative_to(Path(file).parent) and not is_library(path):
            return f"line {frame.lineno} of {path.name}"
    return ""


def culprit_in(tracebacks: str) -> str:
    """From a report of `faulthandler`: the user's function that was running, or else ""."""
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
