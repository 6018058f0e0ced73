"""Telling a user's files from libraries, and knowing them by their content."""

import contextlib
import hashlib
import importlib.util
import os
import re
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

INTERPRETER = re.compile(r"(python|pypy|java|node|ruby|perl|bash|sh)[\d.]*(\.exe)?")

_MOST_FILES_COMPARED = 2000
_MOST_BYTES_COMPARED = 2**32
_MARKS_OF_TOOLS = {"run.sqlite", ".arena-files", "pyvenv.cfg"}  # a run folder, or an environment
_NO_DATA = {".docx", ".gif", ".html", ".ipynb", ".log", ".md", ".pdf", ".png"}
_LONGEST_PATH = 4096


def file_digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def folder_digest(folder: Path) -> str:
    """Hash the names and contents of a folder's visible files. A huge one is like no other."""
    hashed, count = hashlib.sha256(), 0
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "__pycache__")
        for file in (Path(root, name) for name in sorted(files) if not name.startswith(".")):
            if (count := count + 1) > _MOST_FILES_COMPARED:
                return str(folder)
            with contextlib.suppress(OSError):
                content = file_digest(file) if file.is_file() else None
                hashed.update(ascii((name_of(file, folder), content)).encode())
    return hashed.hexdigest()


def possible_data(folder: Path) -> frozenset[str] | None:
    """Name the files in a folder that code may read unseen, unless they are too many."""
    names, size = list[str](), 0
    for root, folders, files in os.walk(folder):
        if root != str(folder) and not _MARKS_OF_TOOLS.isdisjoint(files):
            folders.clear()
            continue
        folders[:] = [f for f in folders if not f.startswith((".", "__pyc"))]
        for file in (Path(root, name) for name in files):
            with contextlib.suppress(OSError):
                if _may_be_data(file):
                    names.append(name_of(file, folder))
                    size += file.stat().st_size
            if len(names) > _MOST_FILES_COMPARED or size > _MOST_BYTES_COMPARED:
                return None
    return frozenset(names)


def _may_be_data(file: Path) -> bool:
    if file.name.startswith(".") or file.suffix.lower() in _NO_DATA or not file.is_file():
        return False
    is_config = file.suffix in (".yaml", ".yml") and re.search(rb"(?mi)^agents:", file.read_bytes())
    return not is_config


def changed_file(digests: Mapping[str, str]) -> str | None:
    """Give the first of these files that is gone, or no longer has its digest."""
    for file, digest in digests.items():
        if not Path(file).is_file() or file_digest(Path(file)) != digest:
            return file
    return None


_INSTALLED = {"site-packages", "dist-packages"}
_BUILT_IN_AGENTS = getattr(
    importlib.util.find_spec("arena_agents"), "submodule_search_locations", ()
)
# Also behind links: Homebrew's Python names its library by one, and imports from its target.
_LIBRARIES = {
    place
    for folder in (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]), *_BUILT_IN_AGENTS)
    for place in (Path(folder), Path(folder).resolve())
}


def is_library(file: Path) -> bool:
    return not _INSTALLED.isdisjoint(file.parts) or any(
        place.is_relative_to(library) for place in (file, file.resolve()) for library in _LIBRARIES
    )


def is_users(module: str, place: str) -> bool:
    """Say whether a module is the user's own code, rather than an installed library."""
    return module.partition(".")[0] not in ("arena", "arena_agents") and not is_library(Path(place))


def named_in(options: Any, folder: Path) -> Iterator[Path]:
    """Give the files and folders that an agent's options name, if it runs in `folder`."""
    if isinstance(options, dict | list):
        for item in options.values() if isinstance(options, dict) else options:
            yield from named_in(item, folder)
    elif isinstance(options, str) and options.strip("./\\") and len(options) < _LONGEST_PATH:
        path = os.path.normpath(folder / os.path.expanduser(options))  # noqa: PTH111
        if os.path.exists(path):  # noqa: PTH110 - unlike Path's, it never raises
            yield Path(path)


def name_of(file: Path, home: Path) -> str:
    """Name a file from the agent's home, so that the name holds in a copy of that folder too."""
    try:
        return Path(os.path.relpath(file, home)).as_posix()
    except ValueError:  # on another drive
        return file.as_posix()
