"""What the command line says in a config's place: `--set KEY=VALUE`, and an AGENT."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from arena.common.errors import InputError
from arena.common.text import find, split_reference, unknown

from .document import Map, parse, plain, replaced
from .mistakes import Mistakes, Where
from .normalise import KEYS, ROSTERS, Roster, is_within, normalised, read_entry

Changes = Sequence[str] | Mapping[str, Any]


def assignments(changes: Changes) -> Sequence[str]:
    """Give each change as KEY=VALUE. From Python they may come as a dict, or as a single text."""
    if isinstance(changes, Mapping):
        return [f"{key}={json.dumps(value, default=str)}" for key, value in changes.items()]
    return [changes] if isinstance(changes, str) else changes


def apply_set(config: Map, assignment: str, mistakes: Mistakes) -> str | None:
    """Change a normalised config, which stays so. Give the top-level key that was changed."""
    where = Where(f"--set {assignment}")
    path, equals, text = assignment.partition("=")
    if not equals or not path.strip():
        raise InputError(f"{where}: write KEY=VALUE, such as agents.OurAgent.depth=4")
    value = parse(text, where.source, mistakes, numbered=False)
    head, _, rest = path.strip().partition(".")
    try:
        if (key := find(head, KEYS)) is None:
            hint = "An option is set as agents.NAME.OPTION"
            raise ValueError(f"{unknown('key', head, KEYS)}. {hint}")
        if rest and key in ROSTERS:
            _set_in_roster(config.setdefault(key, {}), key, rest, value, where, mistakes)
        else:
            if rest:
                value = replaced(config.get(key), rest.split("."), value)
            config.put(key, normalised(key, value, where, mistakes), where)
    except ValueError as error:
        mistakes.add(where, "", error)
        return None
    return key


def _set_in_roster(
    roster: Roster, section: str, path: str, value: Any, where: Where, mistakes: Mistakes
) -> None:
    name, option = _agent_and_option(roster, path)
    if name not in roster and (option or value is None):
        raise ValueError(unknown("agent", name, roster))
    if option:
        definition = roster[name].definition
        _set_option(definition, option, value, where)
        value, where = definition, definition.origin
    if value is None:
        del roster[name]
    elif entry := read_entry(name, value, where, section, mistakes):
        roster[name] = entry._replace(parts=roster[name].parts) if name in roster else entry


def _agent_and_option(roster: Roster, path: str) -> tuple[str, list[str]]:
    """Split NAME.OPTION. A name may itself hold dots, so the longest one that fits is taken."""
    steps = path.split(".")
    for length in range(len(steps), 0, -1):
        if name := find(".".join(steps[:length]), roster):
            return name, steps[length:]
    return steps[0], steps[1:]


def _set_option(definition: Map, steps: list[str], value: Any, where: Where) -> None:
    group = find(steps[0], ("sweep", "tune"))
    if group and steps[1:]:
        if not isinstance(definition.get(group), Map):
            definition.put(group, Map(where), where)
        option = ".".join(steps[1:])
        _remove(definition[group], option)
        if value is not None:
            definition[group].put(option, value, where)
        return
    option = ".".join(steps)
    if isinstance(sweep := definition.get("sweep"), Map):
        _remove(sweep, option)  # an option that is set is no longer swept
    _remove(definition, option)
    definition.put(option, value, where)


def _remove(mapping: Map, option: str) -> None:
    for key in [key for key in mapping if is_within(key, option)]:
        del mapping[key]


def agent_argument(text: str) -> Any:
    """Read an AGENT of the command line into what would stand in a config's list of agents."""
    in_braces = text.lstrip().startswith("{")
    if not in_braces and ": " not in text:
        return _with_options_after_commas(text.strip())
    value = _inline_yaml(text if in_braces else f"{{{text}}}")
    if isinstance(value, dict) and any(":" in key and value[key] is None for key in value):
        raise InputError(f"{text}: put a space after each colon, as in {{type: minimax, depth: 4}}")
    return value


def _with_options_after_commas(text: str) -> Any:
    """Read `minimax,depth=4`, a form that needs no quotes in any shell."""
    kind, *options = re.split(r",\s*([\w-]+(?:\.[\w. -]*\w)?)=", text)
    if not options or os.path.isfile(split_reference(text)[0]):  # noqa: PTH113
        return text
    definition = {"type": kind}
    for key, value in zip(options[::2], options[1::2], strict=True):
        definition[key] = value if key == "name" else _inline_yaml(value)
    return definition


def _inline_yaml(text: str) -> Any:
    mistakes = Mistakes()
    value = parse(text, "agent", mistakes, numbered=False)
    mistakes.raise_any()
    return plain(value)
