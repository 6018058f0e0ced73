"""Compiled code on disk, keyed by the content of its sources.

Numba's own cache watches only the file that holds a function, so a search would go on playing
old rules. It also shares an index between signatures, which two processes can race on. Here each
compiled signature is one file, named by a hash of all that went into it.
"""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import compiler, serialize, sigutils
from numba.core.runtime import rtsys

from ..version import VERSION
from .fingerprint import fingerprint

log = logging.getLogger(__name__)

_CHECKSUM_BYTES = 32


def cache_folder() -> Path:
    return Path(os.environ.get("ARENA_CACHE_DIR") or platformdirs.user_cache_dir("arena"))


@functools.cache
def sources_digest(package: str) -> str:
    """A hash of the sources in a top-level package or module that can end up in compiled code."""
    module = sys.modules[package]
    if hasattr(module, "__path__"):
        files = sorted(file for root in module.__path__ for file in Path(root).rglob("*.py"))
    elif (file := Path(getattr(module, "__file__", None) or "")).is_file():
        files = [file]
    else:
        return uuid.uuid4().hex  # typed at a prompt: nothing to recognise it by next time
    if package in ("arena", "arena_agents"):
        files = [file for file in files if _is_compiled(file)]
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


def _is_compiled(file: Path) -> bool:
    return file.parent.name in ("native", "games") or bool(
        re.search(rb"from \S*native", file.read_bytes())
    )


def digest_of(code: Callable[..., Any]) -> str:
    return f"{sources_digest(code.__module__.partition('.')[0])} {fingerprint(code)}"


class SourceKeyedCache:
    """What a Numba dispatcher asks of its cache. Any failure here only costs a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @property
    def cache_path(self) -> Path:
        build = (VERSION, sys.version, numba.__version__, np.__version__, sources_digest("arena"))
        return cache_folder() / _hash(build)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            entry = self._file(signature, context).read_bytes()
            if entry[:_CHECKSUM_BYTES] != _checksum(entry[_CHECKSUM_BYTES:]):
                return None  # damaged machine code would load, and then crash or misjudge
            payload = pickle.loads(entry[_CHECKSUM_BYTES:])
        except Exception:  # absent or unreadable
            return None
        # All that loading needs. Numba's own cache also imports its whole compiler here, which
        # costs every worker a second.
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *payload)

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals or _recursion_varies(result.library):
            return
        file = self._file(signature, result.target_context)
        draft = file.with_suffix(f".{uuid.uuid4().hex}")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            payload = serialize.dumps(result._reduce())
            draft.write_bytes(_checksum(payload) + payload)
            draft.replace(file)
        except OSError as error:
            with contextlib.suppress(OSError):
                draft.unlink()
            _warn_once(error.strerror)

    def flush(self) -> None:
        """Nothing goes stale: changed sources have other keys."""

    def _file(self, signature: Any, context: Any) -> Path:
        function = self._function
        arguments, _ = sigutils.normalize_signature(signature)
        processor = context.codegen().magic_tuple()
        key = (function.__module__, digest_of(function), [str(a) for a in arguments], processor)
        return self.cache_path / f"{function.__name__}-{_hash(key)}"


def _recursion_varies(library: Any) -> bool:
    """Code that calls itself with other types would crash the next process (Numba issue 6061)."""
    return any("numba.unresolved" in name.name for name in library._final_module.global_variables)


def _checksum(payload: bytes) -> bytes:
    return hashlib.sha256(payload).digest()


def _hash(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:20]


@functools.cache
def _warn_once(reason: str) -> None:
    log.warning(
        "compiled code cannot be kept in %s (%s), so every start is slow; "
        "set ARENA_CACHE_DIR to a folder that can be written",
        cache_folder(),
        reason,
    )
