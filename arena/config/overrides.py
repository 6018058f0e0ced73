"""`--set KEY=VALUE`: changing a config without editing it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from arena.common.errors import InputError
from arena.common.text import find, fold, unknown

from . import dotted
from .document import Map, from_python, parse, plain
from .entries import read_entries
from .mistakes import Mistakes, Where
from .settings import plies_or_file, switch

ROSTERS = ("agents", "opponents")

Changes = Sequence[str] | Mapping[str, Any]


def assignments(changes: Changes) -> Sequence[str]:
    """Each as KEY=VALUE. From Python, they may come as a dict, or as a single text."""
    if isinstance(changes, Mapping):
        return [f"{key}={json.dumps(value, default=str)}" for key, value in changes.items()]
    return [changes] if isinstance(changes, str) else changes


def apply_set(config: Map, assignment: str, keys: Sequence[str], mistakes: Mistakes) -> None:
    where = Where(f"--set {assignment}")
    path, equals, text = assignment.partition("=")
    if not equals or not path.strip():
        raise InputError(f"{where}: write KEY=VALUE, such as agents.OurAgent.depth=4")
    value = parse(text, where.source, mistakes, numbered=False)
    head, _, rest = path.strip().partition(".")
    key = find(head, config) or head
    try:
        if not find(key, keys) and key not in config:
            raise ValueError(f"{unknown('key', key, keys)}. An option is set as agents.NAME.OPTION")
        if not rest:
            config.put(key, value, where)
        elif fold(key) in ROSTERS:
            config[key] = read_entries(config.get(key), config.where(key), key, mistakes)
            _set_in_roster(config[key], rest, value, where)
        else:
            old = _spelled_out(key, plain(config.get(key)))
            changed = dotted.replaced(old, rest.split("."), value)
            config.put(key, from_python(changed, where), where)
    except ValueError as error:
        mistakes.add(where, "", error)


def _spelled_out(key: str, value: Any) -> Any:
    """A key's short form as the mapping that it stands for."""
    if fold(key) == "game" and isinstance(value, str):
        return {"name": value}
    if fold(key) == "openings":
        return plies_or_file(value)
    return switch(value) if fold(key) == "sprt" else value


def _set_in_roster(entries: Map, path: str, value: Any, where: Where) -> None:
    # A name may itself hold dots: the longest that fits wins.
    steps = path.split(".")
    for length in range(len(steps), 0, -1):
        if name := find(".".join(steps[:length]), entries):
            break
    else:
        if len(steps) > 1 or value is None:
            raise ValueError(unknown("agent", steps[0], entries))
        name, length = path, 1
    if steps[length:]:
        _set_option(entries[name], steps[length:], value, where)
    elif value is None:
        del entries[name]
    else:
        entries.put(name, value, where)


def _set_option(definition: Map, steps: list[str], value: Any, where: Where) -> None:
    if fold(steps[0]) in ("sweep", "tune") and steps[1:]:
        group = find(steps[0], definition) or steps[0]
        inner = definition.get(group)
        definition[group] = inner.merged() if isinstance(inner, Map) else Map(where)
        _put(definition[group], ".".join(steps[1:]), value, where)
        if value is None:
            del definition[group][".".join(steps[1:])]
        return
    option = ".".join(steps)
    _put(definition, option, value, where)
    # Setting an option that is swept fixes it.
    sweep = find("sweep", definition)
    if sweep and isinstance(definition[sweep], Map):
        definition[sweep] = definition[sweep].merged()
        _drop(definition[sweep], option)


def _put(mapping: Map, key: str, value: Any, where: Where) -> None:
    _drop(mapping, key)
    mapping.put(key, value, where)


def _drop(mapping: Map, key: str) -> None:
    """Remove a key, however it is spelled, and the dotted keys inside it."""
    for written in [k for k in mapping if f"{fold(k)}.".startswith(f"{fold(key)}.")]:
        del mapping[written]
