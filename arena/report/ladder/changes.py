"""What each version is made of, and how that differs from the version before it."""

import difflib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from arena.common.errors import InputError
from arena.common.text import read_text, shorten, size_text, value_text
from arena.model.experiment import AgentSpec, Experiment, KeptFile, Version, full_name
from arena.model.kept import KeptFiles
from arena.report.escape import without_secrets
from arena.usercode.files import name_of
from arena.usercode.variables import has_a_name_of_code

_LARGEST_SOURCE = 2**19  # bytes; comparing takes time as the square of the lines
_MOST_LINES, _LINES_ON_A_PAGE = 1000, 30_000  # of one file's changes, and of all
_LONGEST_LINE = 400
_MOST_FILES = 50
_KINDS = {"+": "added", "-": "removed", "@": "place"}
_NOT_SHOWN = ("pickled", "imports", "folder")


class FileChange(NamedTuple):
    summary: str
    lines: list[tuple[str, str]]  # each with its kind


class Change(NamedTuple):
    version: str
    before: str | None
    options: list[str]
    files: list[FileChange]


def file_names(spec: AgentSpec, version: Version) -> dict[str, KeptFile]:
    """Give a version's files by their paths from its folder, or if far off by their names."""
    names: dict[str, KeptFile] = {}
    for path, file in version.files.items():
        name = name_of(Path(path), Path(spec.home)) if spec.home else Path(path).name
        is_far = name.startswith("../../") and Path(path).name not in names
        names[Path(path).name if is_far else name] = file
    return names


def source_of(spec: AgentSpec) -> str:
    """Say in a few words what a version is, such as `bot.py` or `minimax[depth=4]`."""
    options = _options(spec)
    return full_name(options.pop("file", "") or options.pop("command", spec.type), options)


def changes(folder: Path, ladder: Experiment) -> list[Change]:
    """List what changed in each version, the newest first, with source while there is room."""
    kept, room, found = KeptFiles(folder), _LINES_ON_A_PAGE, []
    versions = ladder.rungs
    for (spec, version), before in itertools.zip_longest(versions[::-1], versions[-2::-1]):
        new, old = file_names(spec, version), file_names(*before) if before else {}
        compared = _file_changes(old, new, kept if before and room > 0 else None)
        files = list(itertools.islice(compared, _MOST_FILES))
        room -= sum(len(change.lines) for change in files)
        options = list(_option_changes(before[0] if before else None, spec))
        found.append(Change(spec.name, before[0].name if before else None, options, files))
    return found


def _options(spec: AgentSpec) -> dict[str, str]:
    """Give an agent's options as text, with each path cut to its last part."""

    def text(value: Any) -> str:
        is_a_path = isinstance(value, str) and os.path.isabs(value)  # noqa: PTH117
        return Path(value).name if is_a_path else value_text(value)

    options: dict[str, str] = {}
    for key, value in (spec.options | spec.own_limits).items():
        if isinstance(value, dict):
            options |= {f"{key}.{inner}": text(item) for inner, item in value.items()}
        elif key == "command":
            options[key] = " ".join(map(text, value))
        elif key not in _NOT_SHOWN:
            options[key] = text(value)
    return {key: without_secrets(f"{key}={text}")[len(key) + 1 :] for key, text in options.items()}


def _option_changes(before: AgentSpec | None, spec: AgentSpec) -> Iterator[str]:
    new = {"type": spec.type} | _options(spec)
    old = {"type": before.type} | _options(before) if before else {}
    if old.get("type") != spec.type:
        yield from (f"{key}: {value}" for key, value in new.items())
        return
    for key in dict.fromkeys([*new, *old]):
        if old.get(key) != new.get(key):
            yield f"{key}: {old.get(key, 'default')} → {new.get(key, 'default')}"


def _file_changes(
    old: dict[str, KeptFile], new: dict[str, KeptFile], kept: KeptFiles | None
) -> Iterator[FileChange]:
    """Describe each file that differs, line by line if it is code and `kept` is given."""
    gone = [name for name in old if name not in new]
    for name, file in new.items():
        alike = [each for each in gone if Path(each).suffix == Path(name).suffix]
        if name in old:
            was, what = name, name
        elif len(alike) == 1:  # it replaces the only other with its suffix, so counts as renamed
            was, what = alike[0], f"{alike[0]} → {name}"
            gone.remove(was)
        else:
            was, what = "", f"{name}, new"
        if was and old[was].digest == file.digest:
            continue
        before = _source(name, old[was], kept) if was else ""
        after = _source(name, file, kept)
        if before is None or after is None:
            yield FileChange(f"{what}{', changed' if was else ''} ({size_text(file.size)})", [])
        else:
            yield _compared(what, before, after)
    yield from (FileChange(f"{name}, no longer used", []) for name in gone)


def _source(name: str, file: KeptFile, kept: KeptFiles | None) -> str | None:
    """Give a file's text if it is code. Data may hold what is not meant for a page's readers."""
    if not kept or Path(name).name.startswith(".") or not (found := kept.find(file.digest)):
        return None
    try:
        text = read_text(found, _LARGEST_SOURCE)
    except InputError:
        return None
    is_code = has_a_name_of_code(name) or text.startswith("#!")
    return text if is_code and "\0" not in text else None


def _compared(what: str, old: str, new: str) -> FileChange:
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:]
    added, removed = (sum(line[0] == sign for line in lines) for sign in "+-")
    shown = [
        (_KINDS.get(line[0], ""), shorten(without_secrets(line), _LONGEST_LINE))
        for line in lines[:_MOST_LINES]
    ]
    if len(lines) > _MOST_LINES:
        shown.append(("place", f"... and {len(lines) - _MOST_LINES:,} more lines"))
    return FileChange(f"{what}: +{added:,} -{removed:,} lines", shown)
