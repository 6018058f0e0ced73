"""`file: submissions/*/players.py`: one entry that stands for a whole class of agents."""

import glob
import logging
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from arena.common.text import ARCHIVE_SUFFIXES, find, listing, split_reference
from arena.model.store import FILE_NAME

from .document import Map, from_python
from .mistakes import Mistakes

log = logging.getLogger(__name__)

_PATH_KEYS = ("file", "folder")
_STARS = re.compile(r"(\*\*/|\*+)")
_NEVER_MATCHED = {"__pycache__", "__MACOSX"}
_MOST_FILES_NAMED = 5


class Match(NamedTuple):
    """A path that fits a pattern, or a folder that should have held one."""

    path: str
    stars: str  # what they stood for
    why_missing: str = ""


class Entry(NamedTuple):
    name: str
    definition: Map
    match: Match | None = None


def expand(
    name: str, definition: Map, folder: Path, path: str, mistakes: Mistakes
) -> Iterator[Entry]:
    """The entry itself, or one for each match, named after what the `*` matched."""
    keys = [key for key in definition if find(key, _PATH_KEYS) and "*" in str(definition[key])]
    if not keys or not isinstance(definition[keys[0]], str):
        yield Entry(name, definition)
        return
    key, where = keys[0], definition.where(keys[0])
    pattern, member = split_pattern(definition[key])
    is_folder = find(key, _PATH_KEYS) == "folder"
    found = matches(pattern, folder, Path.is_dir if is_folder else Path.is_file)
    if not found:
        mistakes.add(where, f"{path}.{key}", f"nothing matches {folder / pattern}")
    if is_folder:
        found = _checked_for_program(found, definition, folder)
    for match in found:
        one = definition.merged()
        one[key] = f"{match.path}:{member}" if member else match.path
        if depends := find("depends", one):
            one[depends] = from_python(_narrowed(one[depends], pattern, match.path), where)
        yield Entry(name.replace("*", match.stars) if "*" in name else match.stars, one, match)


def split_pattern(written: str) -> tuple[str, str | None]:
    """The path, with forward slashes, and any name in the file."""
    pattern, member = split_reference(written)
    return Path(os.path.expanduser(pattern)).as_posix(), member  # noqa: PTH111


def matches(pattern: str, folder: Path, wanted: Callable[[Path], bool]) -> list[Match]:
    """In the order of their paths. A student who misnamed the file is among them, as missing."""
    found = [match for match in _fitting(pattern, folder) if wanted(folder / match.path)]
    missing = _folders_without(pattern, folder, found) if found else []
    if missing:
        lacking = ", ".join(match.path for match in missing)
        log.warning("left out for lack of %s: %s", PurePosixPath(pattern).name, lacking)
    return sorted([*found, *missing])


def _fitting(pattern: str, folder: Path) -> Iterator[Match]:
    """Only `*` and `**` are special."""
    pieces = _STARS.split(pattern)
    escaped = "".join(p if "*" in p else glob.escape(p) for p in pieces)
    groups = "".join(
        "(.*/|)" if p == "**/" else "([^/]*)" if "*" in p else re.escape(p) for p in pieces
    )
    for found in glob.glob(escaped, root_dir=folder, recursive=True):  # noqa: PTH207
        path = Path(found).as_posix()
        fit = re.fullmatch(groups, path, re.IGNORECASE | re.DOTALL)
        if fit and _NEVER_MATCHED.isdisjoint(Path(path).parts):
            yield Match(path, "/".join(part.strip("/") for part in fit.groups() if part) or path)


def _folders_without(pattern: str, folder: Path, found: list[Match]) -> list[Match]:
    """The topmost folders that a `*` stands for, and that lead to no match."""
    steps = pattern.split("/")
    entered = {str(parent) for match in found for parent in PurePosixPath(match.path).parents}
    missing: list[Match] = []
    for depth, step in enumerate(steps[:-1], start=1):
        if "*" not in step:
            continue
        if step == "**" and "*" in "".join(steps[: depth - 1]):
            break  # inside one submission
        expected = "/".join(steps[depth:]).replace("**/", "")
        for match in _fitting("/".join([*steps[: depth - 1], step.replace("**", "*")]), folder):
            if match.path not in entered and str(PurePosixPath(match.path).parent) in entered:
                missing += _as_missing(match, folder, expected)
        if step == "**":
            break
    return missing


def _as_missing(match: Match, folder: Path, expected: str) -> Iterator[Match]:
    """Nothing, for what cannot be a submission: a file of another kind, or arena's own results."""
    path = folder / match.path
    suffix = next((s for s in ARCHIVE_SUFFIXES if path.name.lower().endswith(s)), None)
    if os.path.isdir(path):  # noqa: PTH112 - unlike Path's, it never raises
        if not any(any(path.glob(f"{above}{FILE_NAME}")) for above in ("", "*/", "tuning/*/")):
            yield match._replace(why_missing=_lacks(match, folder, expected))
    elif suffix and not (folder / match.path[: -len(suffix)]).is_dir():
        why = f"{match.path} is an archive: unpack it"
        yield Match(match.path, match.stars.removesuffix(path.name[-len(suffix) :]), why)
    elif "/" in match.path and path.suffix == PurePosixPath(expected).suffix != "":
        why = f"{match.path} is in no folder of its own"
        yield Match(match.path, match.stars.removesuffix(path.suffix), why)


def _lacks(match: Match, folder: Path, expected: str) -> str:
    inside = sorted(glob.glob("*", root_dir=folder / match.path))  # noqa: PTH207
    instead = f"only {listing(inside, _MOST_FILES_NAMED)}" if inside else "and is empty"
    return f"{match.path} has no {expected}, {instead}"


def _checked_for_program(found: list[Match], definition: Map, folder: Path) -> list[Match]:
    """A folder is missing if it lacks the program or script that the command finds in others."""
    command = definition.get(find("command", definition) or "", "")
    words = list(map(str, command)) if isinstance(command, list) else str(command).split()

    def has(match: Match, word: str) -> bool:
        return os.path.isfile(folder / match.path / word)  # noqa: PTH113

    files = (w for w in words[:2] if re.search(r"[./]", w) and any(has(m, w) for m in found))
    if (expected := next(files, None)) is None:
        return found
    return [
        match
        if match.why_missing or has(match, expected)
        else match._replace(why_missing=_lacks(match, folder, expected))
        for match in found
    ]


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
