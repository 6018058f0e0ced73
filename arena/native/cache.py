"""Compiled code and heuristics' tables on disk, keyed by the content of its sources.

Numba's own cache watches only the file that holds a function, so a search would go on playing
old rules. It also shares an index between signatures, which two processes can race on. Here each
compiled signature is one file, named by a hash of all that went into it.
"""

import contextlib
import functools
import hashlib
import os
import re
import sys
import uuid
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from arena.common.errors import warn_once
from arena.common.version import VERSION

from .fingerprint import fingerprint

_CHECKSUM_BYTES = 32


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("ARENA_CACHE_DIR") or platformdirs.user_cache_dir("arena"))


@functools.cache
def sources_digest(package: str) -> str:
    """Hash the sources in a top-level package or module that can end up in compiled code."""
    module = sys.modules[package]
    if hasattr(module, "__path__"):
        files = sorted(file for root in module.__path__ for file in Path(root).rglob("*.py"))
    elif (file := Path(getattr(module, "__file__", None) or "")).is_file():
        files = [file]
    else:
        return uuid.uuid4().hex  # typed at a prompt: nothing to recognise it by next time
    if package in ("arena", "arena_agents"):
        files = [file for file in files if _is_compiled(file)]
    return _digest(files)


@functools.cache
def folder_digest(*folders: Path) -> str:
    """Hash the Python files that make something which is kept here."""
    return _digest(sorted(file for folder in folders for file in folder.rglob("*.py")))


def _digest(files: list[Path]) -> str:
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


def _is_compiled(file: Path) -> bool:
    is_in_the_core = file.parent.name in ("native", "games", "shipped")
    return is_in_the_core or bool(re.search(rb"from \S*native", file.read_bytes()))


def digest_of(code: Callable[..., Any]) -> str:
    return f"{sources_digest(code.__module__.partition('.')[0])} {fingerprint(code)}"


def read(name: str, key: object) -> bytes | None:
    """Give what was written under this name and key, unless it is gone or damaged."""
    try:
        entry = _file(name, key).read_bytes()
    except OSError:
        return None
    checksum, payload = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
    # Damaged machine code would load, and then crash or misjudge.
    return payload if checksum == _checksum(payload) else None


def write(name: str, key: object, payload: bytes) -> None:
    _write(_file(name, key), _checksum(payload) + payload)


def _write(file: Path, content: bytes) -> None:
    draft = file.with_suffix(f".{uuid.uuid4().hex}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(file)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        warn_once(
            f"compiled code cannot be kept in {cache_folder()} ({error.strerror}), so every start "
            "is slow; set ARENA_CACHE_DIR to a folder that can be written"
        )


def _file(name: str, key: object) -> Path:
    build = (VERSION, sys.version, _numba_version(), np.__version__, sources_digest("arena"))
    return cache_folder() / _hash(build) / f"{name}-{_hash(key)}"


def _numba_version() -> str:
    """Find Numba's version without importing it, which would slow down reading a config."""
    return getattr(sys.modules.get("numba"), "__version__", None) or metadata.version("numba")


def _checksum(payload: bytes) -> bytes:
    return hashlib.sha256(payload).digest()


def _hash(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:20]
