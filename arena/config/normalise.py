"""The many ways to write a config, brought to one. The later steps see only this form:

    game: {name: connect4, rows: 7}     or {file: mine.py}
    agents, opponents: a `Roster`       each definition is a mapping, and so is its sweep or tune
    openings: {plies: 4}                or {file: book.txt}
    sprt: {elo1: 10}                    or None

Every key that arena itself reads is spelled as in the docs. An agent type's own options stay as
they were written until specs.py knows the type, which a sweep or a glob may decide.
"""

import difflib
import itertools
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from arena.common.text import ARCHIVE_SUFFIXES, find, fold, shorten, split_reference, unknown
from arena.model.experiment import OWN_LIMITS, NameParts

from .document import Map, Seq, from_python
from .mistakes import Mistakes, Where
from .settings import Settings
from .shipped import shipped_name

ROSTERS = ("agents", "opponents")
KEYS = ("game", *ROSTERS, *Settings.model_fields)
FIXED_KEYS = ("sweep", "tune", "depends", "about")  # of an agent; they cannot be swept or tuned
_AGENT_KEYS = ("type", *FIXED_KEYS, *OWN_LIMITS, "file", "folder", "command", "heuristic")
_NOT_IN_NAMES = ("type", "file", "command", "sweep", "tune", "depends")
_SUFFIXES = "|".join(map(re.escape, (".py", *ARCHIVE_SUFFIXES)))
_PYTHON_FILE = re.compile(rf".+({_SUFFIXES})(:[\w.]+)?", re.IGNORECASE)


class Entry(NamedTuple):
    """One item of `agents` or `opponents`. A glob or a sweep may make many agents of it."""

    name: str
    definition: Map  # whose `origin` is where the name stands
    parts: NameParts | None = None  # of the name, if arena made it up
    source: str = ""  # its file or its command line, if it has one


Roster = dict[str, Entry]


def with_known_keys(written: Map, mistakes: Mistakes) -> Map:
    """Spell a config's top-level keys, and leave out those that only hold YAML anchors."""
    known = written.merged()
    for key in written:
        # An anchor on shared options is often called `base` or `baseline`.
        holds_options = key in written.anchors and isinstance(written[key], dict | list)
        keys = [each for each in KEYS if not (holds_options and each == "baseline")]
        if not find(key, keys):
            del known[key]
            looks_like_a_slip = difflib.get_close_matches(fold(key), keys)
            if key not in written.anchors or looks_like_a_slip:
                mistakes.add(written.where(key), key, unknown("key", key, KEYS))
    return _spelled(known, KEYS, "", mistakes)


def normalised(key: str, value: Any, where: Where, mistakes: Mistakes) -> Any:
    """Give the value of a top-level key in its long form."""
    if key in ROSTERS:
        return read_roster(value, where, key, mistakes)
    if key == "game":
        value = game_mapping(value)
    elif key == "openings" and isinstance(value, int | str):
        value = {"plies" if str(value).lstrip("-").isdigit() else "file": value}
    elif key == "sprt" and isinstance(value, bool):
        value = {} if value else None
    elif key == "adjudicate" and isinstance(value, bool):
        value = {"draw": {}, "resign": {}} if value else None
    return from_python(value, where)


def game_mapping(written: Any) -> dict[str, Any]:
    """Give a game as a mapping of its `name` or `file`, and its options."""
    if not isinstance(written, dict):
        return {} if written is None else {"name": written}
    return {find(key, ("name", "file")) or key: value for key, value in written.items()}


def _spelled(written: Map, keys: tuple[str, ...], path: str, mistakes: Mistakes) -> Map:
    """Copy a mapping, with those of its keys that are among `keys` spelled as they are there."""
    result = Map(written.origin)
    for as_written, value in written.items():
        key, where = find(as_written, keys) or as_written, written.where(as_written)
        if key in result:
            message = f"given twice (first at {result.where(key)}); keep one"
            mistakes.add(where, f"{path}.{as_written}", message)
        else:
            result.put(key, value, where)
    return result


# Rosters


def read_roster(value: Any, where: Where, section: str, mistakes: Mistakes) -> Roster:
    """Read `agents` or `opponents`, and make up a name for each entry that has none."""
    entries: list[tuple[Entry, Map]] = []
    sources: dict[str, set[str]] = defaultdict(set)
    for name, written, place in _items(value, where):
        if (entry := read_entry(name, written, place, section, mistakes)) is not None:
            entries.append((entry, written))
            sources[entry.name].add(entry.source)

    roster: Roster = {}
    for entry, written in entries:
        if entry.parts:
            parts = entry.parts
            if entry.source and len(sources[entry.name]) > 1:
                parts = _made_up_name(written, entry.definition, fuller=True)
            name = unused_name(str(parts), roster)
            roster[name] = entry._replace(name=name, parts=parts)
        elif entry.name in roster:
            message = "this name is used twice; rename one"
            mistakes.add(entry.definition.origin, f"{section}.{entry.name}", message)
        else:
            roster[entry.name] = entry
    return roster


def _items(value: Any, where: Where) -> Iterator[tuple[str | None, Any, Where]]:
    """Yield each entry's name, or None if it has none, with its definition and its place."""
    if isinstance(value, Seq):
        for item, place in zip(value, value.places, strict=True):
            yield from _items(item, place)
    elif isinstance(value, Map) and _is_definition(value):
        definition = value.merged()
        name = definition.pop("name", None)
        yield None if name is None else str(name), definition, where
    elif isinstance(value, Map):
        for name, definition in value.items():
            yield name, name if definition is None else definition, value.where(name)
    elif isinstance(value, str) and "," in value and all(map(shipped_name, value.split(","))):
        for item in value.split(","):
            yield None, item.strip(), where
    elif value is not None:
        yield None, value, where


def _is_definition(mapping: Map) -> bool:
    """Say whether this is one agent's options, rather than names with their options."""
    has_type = any(fold(key) == "type" and not isinstance(mapping[key], Map) for key in mapping)
    file = mapping.get(find("file", mapping) or "")
    return has_type or (isinstance(file, str) and "." in file)


def read_entry(
    name: str | None, written: Any, where: Where, section: str, mistakes: Mistakes
) -> Entry | None:
    """Read one entry. If it is no definition at all, note the mistake and give None."""
    path = f"{section}.{name or '?'}"
    if isinstance(written, Map):
        definition = _spelled(written, _AGENT_KEYS, path, mistakes)
        definition.origin = where
    elif isinstance(written, str) or is_python_object(written):
        definition = Map(where)
        definition["type"] = written
    else:
        wanted = "a shipped name or a mapping of options, or a Python file"
        mistakes.add(where, path, f"must be {wanted}, not {shorten(str(written))}")
        return None

    kind = definition.get("type")
    if isinstance(kind, str) and _PYTHON_FILE.fullmatch(kind.strip()):
        definition.put("file", definition.pop("type"), definition.where("type"))
    for group in ("sweep", "tune"):
        if isinstance(values := definition.get(group), Map):
            definition[group] = _spelled(values, _AGENT_KEYS, f"{path}.{group}", mistakes)

    source = file_of(definition) or _command_line(written)
    if name is not None:
        return Entry(name, definition, source=source)
    parts = _made_up_name(written, definition)
    return Entry(str(parts), definition, parts, source)


def file_of(definition: Map) -> str:
    """Give the text of a definition's `file`, or "" if it has none."""
    file = definition.get("file")
    return file if isinstance(file, str) else ""


def is_python_object(value: Any) -> bool:
    """Say whether this was given to `arena.run` as the agent itself."""
    return callable(value) or hasattr(value, "choose")


def is_within(key: str, option: str) -> bool:
    """Say whether a key is this option, or a dotted path into it, however each is spelled."""
    return f"{fold(key)}.".startswith(f"{fold(option)}.")


# Names for agents that were given none. They are in CSV files and in the names of run folders,
# so they must not change.


def unused_name(name: str, taken: Container[str]) -> str:
    """Number a name if it is taken: an agent that meets itself plays `RandomAI (2)`."""
    numbered = (f"{name} ({number})" for number in itertools.count(2))
    return next(option for option in itertools.chain([name], numbered) if option not in taken)


def _made_up_name(written: Any, definition: Map, *, fuller: bool = False) -> NameParts:
    """Name an agent after its file, command or type, and its options as they were written.

    A `fuller` name tells it from an agent of another file or command that has the same short name.
    """
    given = written if isinstance(written, Map) else {}
    options = {key: value for key, value in given.items() if fold(key) not in _NOT_IN_NAMES}
    kind = definition.get("type")
    if file := file_of(definition):
        base = _name_of_file(file, fuller)
    elif is_python_object(kind):
        base = getattr(kind, "__name__", type(kind).__name__)
    elif "*" in str(options.get("folder")):
        return NameParts(base="*")
    elif command := _command_line(written):
        brief = " ".join(Path(word).name for word in command.split())
        base = shorten(command if fuller else brief, 120)
    else:
        base = shipped_name(str(kind)) or str(kind)
    return NameParts.of(base, options)


def _name_of_file(file: str, fuller: bool) -> str:
    """Give the name of the class or else of the file. A `fuller` name has its folder too."""
    text, member = split_reference(file)
    path = Path(text)
    name = member if member and member != "choose" else path.stem
    if "*" in text:
        return f"*/{name.replace('*', '')}".rstrip("/") if fuller else "*"
    owner = path.parent.name or (path.stem if name != path.stem else "")
    return f"{owner}/{name}" if fuller and owner else name


def _command_line(written: Any) -> str:
    command = written.get("command") if isinstance(written, Map) else None
    if isinstance(command, list):
        return " ".join(map(str, command))
    return command if isinstance(command, str) else ""
