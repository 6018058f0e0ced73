"""`file: submissions/*/players.py`: one entry that stands for a whole class of agents."""

import glob
import logging
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from arena.common.errors import InputError
from arena.common.text import ARCHIVE_SUFFIXES, listing, split_reference
from arena.model.experiment import NameParts
from arena.model.store import FILE_NAME

from .document import Map
from .mistakes import Mistakes
from .normalise import Entry
from .versions import split_version, version_names

log = logging.getLogger(__name__)

_PATH_KEYS = ("file", "folder")
_STARS = re.compile(r"(\*\*/|\*+)")
_NEVER_MATCHED = {"__pycache__", "__MACOSX"}
_MOST_FILES_NAMED = 5


class GlobMatch(NamedTuple):
    """A path that fits a pattern, or a folder that should have held one."""

    path: str
    stars: str  # the text that the pattern's stars matched
    why_missing: str = ""


def expand_glob(
    entry: Entry, folder: Path, path: str, mistakes: Mistakes
) -> Iterator[tuple[Entry, GlobMatch | None]]:
    """Yield an entry for each match of its glob, or itself if it has none.

    The glob may be in its `file`, in its `folder`, or in the name of a ladder's version.
    """
    definition = entry.definition
    if (version := split_version(definition.get("type"), folder)) and "*" in version[1]:
        yield from _versions(entry, *version, path, mistakes)
        return
    keys = [key for key in definition if key in _PATH_KEYS and "*" in str(definition[key])]
    if not keys or not isinstance(definition[keys[0]], str):
        yield entry, None
        return
    key, where = keys[0], definition.where(keys[0])
    pattern, member = split_pattern(definition[key])
    found = matches(pattern, folder, Path.is_dir if key == "folder" else Path.is_file)
    if not found:
        mistakes.add(where, f"{path}.{key}", f"nothing matches {folder / pattern}")
    if key == "folder":
        found = _checked_for_program(found, definition, folder)
    for match in found:
        one = definition.merged()
        one[key] = f"{match.path}:{member}" if member else match.path
        if "depends" in one:
            one["depends"] = _narrowed(one["depends"], pattern, match.path)
        yield _named_after(match, entry._replace(definition=one)), match


def _versions(
    entry: Entry, ladder: Path, pattern: str, path: str, mistakes: Mistakes
) -> Iterator[tuple[Entry, GlobMatch]]:
    """Yield an entry for each version that matches, under its name unless the entry has one."""
    where, fits = entry.definition.where("type"), ".*".join(map(re.escape, pattern.split("*")))
    with mistakes.noting(where, path):
        if not (names := [name for name in version_names(ladder) if re.fullmatch(fits, name)]):
            raise InputError(f"no version in {ladder} matches {pattern}")
        for name in names:
            one, match = entry.definition.merged(), GlobMatch(f"{ladder}@{name}", name)
            one["type"] = match.path
            own = entry._replace(
                definition=one, name="*" if entry.parts else entry.name, parts=None
            )
            yield _named_after(match, own), match


def _named_after(match: GlobMatch, entry: Entry) -> Entry:
    """Put what the glob matched in place of each `*` in a name, or else of the whole name."""
    if "*" not in entry.name:
        return entry._replace(name=match.stars, parts=None)
    parts = entry.parts
    if parts:
        stars = match.stars.encode(errors="replace").decode()  # a file's name may be any bytes
        options = {key: value.replace("*", stars) for key, value in parts.options.items()}
        parts = NameParts(base=parts.base.replace("*", stars), options=options)
    return entry._replace(name=entry.name.replace("*", match.stars), parts=parts)


def is_glob(value: Any) -> bool:
    return isinstance(value, str) and "*" in value


def split_pattern(written: str) -> tuple[str, str | None]:
    """Split a glob into its path, with forward slashes, and any name in the file."""
    pattern, member = split_reference(written)
    return Path(os.path.expanduser(pattern)).as_posix(), member  # noqa: PTH111


def matches(pattern: str, folder: Path, wanted: Callable[[Path], bool]) -> list[GlobMatch]:
    """List the matches by path. A student who misnamed the file is among them, as missing."""
    found = [match for match in _fitting(pattern, folder) if wanted(folder / match.path)]
    missing = _folders_without(pattern, folder, found) if found else []
    if missing:
        lacking = ", ".join(match.path for match in missing)
        log.warning("left out for lack of %s: %s", PurePosixPath(pattern).name, lacking)
    return sorted([*found, *missing])


def _fitting(pattern: str, folder: Path) -> Iterator[GlobMatch]:
    """Yield the paths that fit a pattern, in which only `*` and `**` are special."""
    pieces = _STARS.split(pattern)
    escaped = "".join(p if "*" in p else glob.escape(p) for p in pieces)
    groups = "".join(
        "(.*/|)" if p == "**/" else "([^/]*)" if "*" in p else re.escape(p) for p in pieces
    )
    for found in glob.glob(escaped, root_dir=folder, recursive=True):  # noqa: PTH207
        path = Path(found).as_posix()
        fit = re.fullmatch(groups, path, re.IGNORECASE | re.DOTALL)
        if fit and _NEVER_MATCHED.isdisjoint(Path(path).parts):
            yield GlobMatch(
                path, "/".join(part.strip("/") for part in fit.groups() if part) or path
            )


def _folders_without(pattern: str, folder: Path, found: list[GlobMatch]) -> list[GlobMatch]:
    """List the topmost folders that a `*` stands for, and that lead to no match."""
    steps = pattern.split("/")
    entered = {str(parent) for match in found for parent in PurePosixPath(match.path).parents}
    missing: list[GlobMatch] = []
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


def _as_missing(match: GlobMatch, folder: Path, expected: str) -> Iterator[GlobMatch]:
    """Yield the match with why it is missing, unless it is a stray file or arena's results."""
    path = folder / match.path
    suffix = next((s for s in ARCHIVE_SUFFIXES if path.name.lower().endswith(s)), None)
    if os.path.isdir(path):  # noqa: PTH112 - unlike Path's, it never raises
        stores = (path.glob(f"{above}{FILE_NAME}") for above in ("", "*/", "tuning/*/"))
        if not any(map(any, stores)):
            yield match._replace(why_missing=_lacks(match, folder, expected))
    elif suffix and not (folder / match.path[: -len(suffix)]).is_dir():
        why = f"{match.path} is an archive: unpack it"
        yield GlobMatch(match.path, match.stars.removesuffix(path.name[-len(suffix) :]), why)
    elif "/" in match.path and path.suffix == PurePosixPath(expected).suffix != "":
        why = f"{match.path} is in no folder of its own"
        yield GlobMatch(match.path, match.stars.removesuffix(path.suffix), why)


def _lacks(match: GlobMatch, folder: Path, expected: str) -> str:
    inside = sorted(glob.glob("*", root_dir=folder / match.path))  # noqa: PTH207
    instead = f"only {listing(inside, _MOST_FILES_NAMED)}" if inside else "and is empty"
    return f"{match.path} has no {expected}, {instead}"


def _checked_for_program(found: list[GlobMatch], definition: Map, folder: Path) -> list[GlobMatch]:
    """Mark a folder as missing if it lacks the program that the command finds in others."""
    command = definition.get("command", "")
    words = list(map(str, command)) if isinstance(command, list) else str(command).split()

    def has(match: GlobMatch, word: str) -> bool:
        return os.path.isfile(folder / match.path / word)  # noqa: PTH113

    paths = (word for word in words[:2] if re.search(r"[./]", word))
    files = (word for word in paths if any(has(match, word) for match in found))
    if (expected := next(files, None)) is None:
        return found
    return [
        match
        if match.why_missing or has(match, expected)
        else match._replace(why_missing=_lacks(match, folder, expected))
        for match in found
    ]


def _narrowed(depends: Any, pattern: str, match: str) -> Any:
    """Narrow a `depends` such as `submissions/*/weights.npy` to one submission's own files."""
    if isinstance(depends, list):
        return [_narrowed(item, pattern, match) for item in depends]
    steps = str(depends).split("/")
    for number, (wild, own) in enumerate(zip(pattern.split("/"), match.split("/"), strict=False)):
        if steps[number : number + 1] != [wild]:
            break
        steps[number] = glob.escape(own)
    return "/".join(steps) if depends is not None else None
