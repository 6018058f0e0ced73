"""The many ways to write `agents` or `opponents`, brought to one: names mapped to definitions."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena.common.text import ARCHIVE_SUFFIXES, find, fold, shorten, split_reference, value_text

from .document import Map, Seq
from .mistakes import Mistakes, Where
from .shipped import agents_by_game

_SUFFIXES = "|".join(map(re.escape, (".py", *ARCHIVE_SUFFIXES)))
_PYTHON_FILE = re.compile(rf".+({_SUFFIXES})(:[\w.]+)?", re.IGNORECASE)
_NOT_IN_NAMES = ("type", "file", "command", "sweep", "tune", "depends")


def read_entries(value: Any, where: Where, section: str, mistakes: Mistakes) -> Map:
    entries = Map(where)
    listed = list(_entries(value, where))
    for name, definition, place, numbered in listed:
        if numbered and source_of(definition):
            namesakes = {source_of(other) for same, other, _, _ in listed if same == name}
            name = _made_up_name(definition, fuller=len(namesakes) > 1)
        if not isinstance(definition, Map):
            wanted = "a shipped name or a mapping of options, or a Python file"
            message = f"must be {wanted}, not {shorten(str(definition))}"
            mistakes.add(place, f"{section}.{name}", message)
        elif name in entries and not numbered:
            mistakes.add(place, f"{section}.{name}", "this name is used twice; rename one")
        else:
            entries.put(unused_name(name, entries), definition.merged(), place)
    return entries


def unused_name(name: str, taken: Any) -> str:
    """An agent may meet itself: the second is called `RandomAI (2)`."""
    numbered = (f"{name} ({number})" for number in itertools.count(2))
    return next(option for option in itertools.chain([name], numbered) if option not in taken)


def file_of(definition: Any) -> str | None:
    """The text of a definition's `file` key."""
    file = definition.get(find("file", definition) or "") if isinstance(definition, Map) else None
    return file if isinstance(file, str) else None


def source_of(definition: Any) -> str | None:
    """The file or the command line that an unnamed agent is called after."""
    command = definition.get("command") if isinstance(definition, Map) else None
    words = " ".join(map(str, command)) if isinstance(command, list) else command
    return file_of(definition) or (words if isinstance(words, str) else None)


def _entries(value: Any, where: Where) -> Iterator[tuple[str, Any, Where, bool]]:
    """Each agent's name, definition and place, and whether we made the name up."""
    if isinstance(value, Map) and not _is_definition(value):
        for name, definition in value.items():
            place = value.where(name)
            yield name, _definition(name if definition is None else definition, place), place, False
    elif isinstance(value, Seq):
        for item, place in zip(value, value.places, strict=True):
            yield from _entries(item, place)
    elif isinstance(value, str) and "," in value and all(map(_shipped_name, value.split(","))):
        for item in value.split(","):
            yield from _entries(item.strip(), where)
    elif value is not None:
        definition = _definition(value, where)
        given = definition.pop("name", None) if isinstance(definition, Map) else None
        name = _made_up_name(definition) if given is None else str(given)
        yield name, definition, where, given is None


def _is_definition(mapping: Map) -> bool:
    """Is this one unnamed agent's options, rather than names with their options?"""
    typed = any(fold(key) == "type" and not isinstance(mapping[key], Map) for key in mapping)
    return typed or "." in (file_of(mapping) or "")


def _definition(value: Any, where: Where) -> Any:
    if isinstance(value, Map):
        definition = value.merged()
    elif isinstance(value, str) or is_python_object(value):
        definition = Map(where)
        definition["type"] = value
    else:
        return value
    key = find("type", definition) or "type"
    if isinstance(kind := definition.get(key), str) and _PYTHON_FILE.fullmatch(kind.strip()):
        definition.put("file", definition.pop(key), definition.where(key))
    return definition


def is_python_object(value: Any) -> bool:
    """Was this given to `arena.run` as the agent itself?"""
    return callable(value) or hasattr(value, "choose")


def _made_up_name(definition: Any, *, fuller: bool = False) -> str:
    if not isinstance(definition, Map):
        return "?"
    options = {k: v for k, v in definition.items() if fold(k) not in _NOT_IN_NAMES}
    kind = definition.get(find("type", definition) or "")
    if file := file_of(definition):
        return variant_name(_file_name(file, fuller), options)
    if is_python_object(kind):
        return variant_name(getattr(kind, "__name__", type(kind).__name__), options)
    if "*" in str(options.get("folder")):
        return "*"
    if command := source_of(definition):
        brief = command if fuller else " ".join(Path(word).name for word in command.split())
        return variant_name(shorten(brief, 120), options)
    return variant_name(_shipped_name(str(kind)) or str(kind), options)


def _file_name(file: str, fuller: bool) -> str:
    """After the class or the file. A `fuller` name tells it from another of the same name."""
    text, member = split_reference(file)
    path = Path(text)
    name = member if member and member != "choose" else path.stem
    if "*" in text:
        return f"*/{name.replace('*', '')}".rstrip("/") if fuller else "*"
    owner = path.parent.name or (path.stem if name != path.stem else "")
    return f"{owner}/{name}" if fuller and owner else name


def _shipped_name(name: str) -> str | None:
    return find(name, itertools.chain(*agents_by_game().values()))


def variant_name(family: str, values: dict[str, Any]) -> str:
    """Like `OurAgent[depth=4,weights=1/25/100]`."""
    settings = ",".join(f"{key}={value_text(value)}" for key, value in values.items())
    return f"{family}[{settings}]" if values else family
