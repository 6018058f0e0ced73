"""The many ways to write `agents` or `opponents`, brought to one: names mapped to definitions."""

import itertools
from collections.abc import Iterator
from typing import Any

from ..text import find, fold, shorten
from .document import Map, Seq
from .mistakes import Mistakes, Where
from .shipped import agents_by_game


def read_entries(value: Any, where: Where, section: str, mistakes: Mistakes) -> Map:
    entries = Map(where)
    for name, definition, place, numbered in _entries(value, where):
        if not isinstance(definition, Map):
            message = (
                f"must be a shipped name or a mapping of options, not {shorten(str(definition))}"
            )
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
    return any(fold(key) == "type" and not isinstance(mapping[key], Map) for key in mapping)


def _definition(value: Any, where: Where) -> Any:
    if isinstance(value, Map):
        return value.merged()
    if not isinstance(value, str):
        return value
    definition = Map(where)
    definition["type"] = value
    return definition


def _made_up_name(definition: Any) -> str:
    if not isinstance(definition, Map):
        return "?"
    kind = str(definition[find("type", definition) or ""])
    options = {k: v for k, v in definition.items() if fold(k) not in ("type", "sweep", "tune")}
    return variant_name(_shipped_name(kind) or kind, options)


def _shipped_name(name: str) -> str | None:
    return find(name, itertools.chain(*agents_by_game().values()))


def variant_name(family: str, values: dict[str, Any]) -> str:
    """Like `OurAgent[depth=4,weights=1/25/100]`."""
    settings = ",".join(f"{key}={value_text(value)}" for key, value in values.items())
    return f"{family}[{settings}]" if values else family


def value_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "/".join(map(value_text, value))
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{value_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
