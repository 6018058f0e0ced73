"""`file: submissions/*/players.py`: one entry that stands for a whole class of agents."""

import glob
import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..mistakes import Mistakes
from ..text import find, split_reference
from .document import Map, from_python

log = logging.getLogger(__name__)

_PATH_KEYS = ("file", "folder")
_STARS = re.compile(r"(\*\*/|\*+)")


def expand(
    name: str, definition: Map, folder: Path, path: str, mistakes: Mistakes
) -> Iterator[tuple[str, Map]]:
    """The entry itself, or one for each match, named after what the `*` matched."""
    keys = [key for key in definition if find(key, _PATH_KEYS) and "*" in str(definition[key])]
    if not keys or not isinstance(definition[keys[0]], str):
        yield name, definition
        return
    key, where = keys[0], definition.where(keys[0])
    pattern, member = split_reference(definition[key])
    pattern = Path(os.path.expanduser(pattern)).as_posix()  # noqa: PTH111
    wanted = Path.is_dir if find(key, _PATH_KEYS) == "folder" else Path.is_file
    matches = {match: parts for match, parts in _matches(pattern, folder) if wanted(folder / match)}
    if not matches:
        mistakes.add(where, f"{path}.{key}", f"nothing matches {folder / pattern}")
    elif wanted is Path.is_file:
        _warn_of_empty_folders(pattern, folder, list(matches))
    for match, parts in matches.items():
        one = definition.merged()
        one[key] = f"{match}:{member}" if member else match
        if depends := find("depends", one):
            one[depends] = from_python(_narrowed(one[depends], pattern, match), where)
        matched = "/".join(part.strip("/") for part in parts if part) or match
        yield name.replace("*", matched) if "*" in name else matched, one


def _matches(pattern: str, folder: Path) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each path that fits, with what its stars stood for. Only `*` and `**` are special."""
    pieces = _STARS.split(pattern)
    escaped = "".join(p if "*" in p else glob.escape(p) for p in pieces)
    groups = "".join(
        "(.*/|)" if p == "**/" else "([^/]*)" if "*" in p else re.escape(p) for p in pieces
    )
    for found in sorted(glob.glob(escaped, root_dir=folder, recursive=True)):  # noqa: PTH207
        match = Path(found).as_posix()
        fit = re.fullmatch(groups, match, re.IGNORECASE | re.DOTALL)
        if fit and not {"__pycache__", "__MACOSX"}.intersection(Path(match).parts):
            yield match, fit.groups()


def _warn_of_empty_folders(pattern: str, folder: Path, files: list[str]) -> None:
    """A student who misnamed the file must not drop out of the class unnoticed."""
    parent, _, file = pattern.rpartition("/")
    if "*" in parent and "**" not in parent:
        entered = {match.rpartition("/")[0] for match in files}
        others = [m for m, _ in _matches(parent, folder) if m not in entered]
        if empty := [match for match in others if (folder / match).is_dir()]:
            log.warning("left out for lack of %s: %s", file, ", ".join(empty))


def _narrowed(depends: Any, pattern: str, match: str) -> Any:
    """`depends: submissions/*/weights.npy` means each agent's own."""
    if isinstance(depends, list):
        return [_narrowed(item, pattern, match) for item in depends]
    steps = str(depends).split("/")
    for number, (wild, own) in enumerate(zip(pattern.split("/"), match.split("/"), strict=False)):
        if steps[number : number + 1] != [wild]:
            break
        steps[number] = glob.escape(own)
    return "/".join(steps) if depends is not None else None
