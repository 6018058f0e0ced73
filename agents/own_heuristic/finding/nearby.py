"""The Python files of the project that holds a heuristic's file."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena.usercode.files import is_library
from arena.usercode.source import FOLDERS_TO_A_PROJECT, with_its_project

_MOST_FILES, _LARGEST_FILE = 150, 300_000
_IN_A_ROOT = (".git", "pyproject.toml", "setup.py", "requirements.txt", "README.md", "main.py")


def nearby_files(file: Path) -> list[Path]:
    """List the Python files of the project that holds a file, the nearest first."""
    imported = with_its_project(file)
    found = {*imported, *itertools.islice(_files_under(_root_of(file, imported)), _MOST_FILES)}
    return sorted(found, key=lambda each: (len(Path(os.path.relpath(each, file)).parts), each))


def related_files(file: Path | None, nearby: list[Path]) -> list[Path]:
    """Keep the files of each program that imports this one."""
    programs = (with_its_project(each) for each in nearby)
    together = {each for program in programs if file in program for each in program}
    return [each for each in nearby if each in together]


def _root_of(file: Path, imported: Iterable[Path]) -> Path:
    """Find the nearest folder that holds all of these, and if there is one, a project's marks."""
    above = [*file.parents[: 1 + FOLDERS_TO_A_PROJECT]]
    folders = [each for each in above if all(own.is_relative_to(each) for own in imported)]
    while len(folders) > 1 and (folders[0] / "__init__.py").exists():
        del folders[0]
    for folder in folders:
        is_a_root = any((folder / mark).exists() for mark in _IN_A_ROOT)
        if is_a_root and not Path.home().is_relative_to(folder):
            return folder
    return folders[0] if folders else file.parent


def _files_under(top: Path) -> Iterator[Path]:
    folders = [top]
    for folder in itertools.islice(folders, _MOST_FILES):  # which grows
        with contextlib.suppress(OSError):
            paths = sorted(folder.iterdir())
            folders += filter(_is_a_folder_of_code, paths)
            scripts = (path for path in paths if path.suffix == ".py" and path.is_file())
            yield from (path for path in scripts if path.stat().st_size < _LARGEST_FILE)


def _is_a_folder_of_code(path: Path) -> bool:
    is_plain = path.is_dir() and not path.is_symlink() and not path.name.startswith((".", "__"))
    return is_plain and not is_library(path) and not any(path.glob("pyvenv.cfg"))
