"""The environment variables that a user's code reads. Only digests of their values are kept."""

import contextlib
import functools
import hashlib
import os
import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from arena.common.processes import playing_environment

from .files import INTERPRETER, is_library

# These describe a login or a terminal, or arena sets them. They would differ from run to run.
_OF_THE_SESSION = re.compile(
    r"_|CI|COLUMNS|DISPLAY|HOME|HOSTNAME|LANG(UAGE)?|LINES|LOGNAME|(OLD)?PWD|PATH|SHELL|SHLVL"
    r"|TE?MP(DIR)?|TERM|USER(NAME)?|(LC|SSH|TERM|XDG)_\w+|PYTHON[A-Z]+|\w+_NUM_THREADS"
)
_CODE = re.compile(
    r"(?i)makefile|.*\.(bat|c|cc|class|cpp|cs|dll|exe|go|h|hpp|jar|java|js|kt|lua|pl|py|rb|rs|sh|so)"
)
_SHORTEST_IN_OTHER_TEXT = 6  # Go and Rust put their strings side by side
_LOOKING_UP = {"os", "collections.abc", "_collections_abc"}


def digests(names: Iterable[str]) -> dict[str, str]:
    """Give a digest for each of these variables that is set."""
    values = playing_environment() if (names := sorted(names)) else {}
    return {
        name: hashlib.sha256(os.fsencode(f"{name}={values[name]}")).hexdigest()[:32]
        for name in names
        if name in values and not _OF_THE_SESSION.fullmatch(name)
    }


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    """Name, in order, the variables that two sets of `digests` disagree about."""
    return sorted({name for name, _ in one.items() ^ other.items()})


def named_in(code: bytes) -> set[str]:
    """Name the variables that are set, and whose names a program holds."""

    def holds(name: bytes) -> bool:
        is_long = len(name) >= _SHORTEST_IN_OTHER_TEXT
        return name in code and bool(is_long or re.search(rb"\b%s\b" % re.escape(name), code))

    names = (name for name in os.environ if not _OF_THE_SESSION.fullmatch(name))
    return {name for name in names if holds(os.fsencode(name))}


def named_in_file(file: Path) -> set[str]:
    if INTERPRETER.fullmatch(file.name):  # which a command may name, though it is not the user's
        return set()
    with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as jar:
        return named_in(b"\0".join(jar.read(n) for n in jar.namelist() if _CODE.fullmatch(n)))
    return named_in(file.read_bytes())


def has_a_name_of_code(name: str) -> bool:
    return bool(_CODE.fullmatch(Path(name).name))


def is_code(file: Path) -> bool:
    return has_a_name_of_code(file.name) or os.access(file, os.X_OK)


def note_reads(note: Callable[[str], None]) -> None:
    """From now on, tell `note` of each variable that a user's own Python code looks up."""
    kind: Any = type(os.environ)
    look_up = kind.__getitem__

    def noting(environment: Any, name: Any) -> Any:
        caller = sys._getframe(1)
        while caller.f_back and caller.f_globals.get("__name__") in _LOOKING_UP:
            caller = caller.f_back
        if isinstance(name, str | bytes) and _is_users(caller.f_code.co_filename):
            note(os.fsdecode(name).upper() if os.name == "nt" else os.fsdecode(name))
        return look_up(environment, name)

    kind.__getitem__ = noting


@functools.cache
def _is_users(file: str) -> bool:
    return not (file.startswith("<frozen") or is_library(Path(file)))
