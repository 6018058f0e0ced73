"""From named definitions to agents: every combination of a sweep becomes one."""

import itertools
import logging
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..agent import Agent, OptionContext
from ..errors import InputError
from ..experiment import AgentSpec
from ..games import Game
from ..mistakes import Mistakes, Where
from ..text import find, fold, shorten, split_reference
from . import dotted
from .document import Map, from_python, parse, plain
from .entries import file_of, read_entries, variant_name
from .globs import expand
from .specs import HARNESS_KEYS, BadOptions, resolve

log = logging.getLogger(__name__)

MAX_AGENTS = 10_000
MAX_NAME_LENGTH = 200


def read_roster(
    entries: Map, section: str, context: OptionContext, mistakes: Mistakes
) -> list[AgentSpec]:
    specs: dict[str, AgentSpec] = {}
    detected: dict[str, dict[str, None]] = {}
    for name, (written, where) in _expanded(entries, section, context, mistakes).items():
        path = f"{section}.{name}"
        if not (0 < len(name.strip()) <= MAX_NAME_LENGTH) or _has_control_character(name):
            message = f"{name[:40]!r}: a name is one line of 1 to {MAX_NAME_LENGTH} characters"
            mistakes.add(where, section, message)
            continue
        definition = Map(where)
        for key, value in written.items():
            definition.put(find(key, HARNESS_KEYS) or key, value, written.where(key))
        for spec in _variants(name, definition, path, context, mistakes, MAX_AGENTS - len(specs)):
            if specs.setdefault(spec.name, spec) is not spec:
                message = f"gives {spec.name} twice; remove the repeated value"
                mistakes.add(definition.where("sweep"), path, message)
            if file_of(definition) and not definition.get("type"):
                detected.setdefault(spec.type, {})[name] = None
    for kind, names in detected.items():
        log.info("Detected type %s for %s", kind, shorten(", ".join(names), 200))
    return list(specs.values())


def _expanded(
    entries: Map, section: str, context: OptionContext, mistakes: Mistakes
) -> dict[str, tuple[Map, Where]]:
    """The entries, with each glob replaced by its matches."""
    expanded: dict[str, tuple[Map, Where]] = {}
    for entry, written in entries.items():
        path, where = f"{section}.{entry}", entries.where(entry)
        for name, definition in expand(entry, written, context.folder, path, mistakes):
            if name in expanded:
                cure = "a * in an entry's name stands for the match, as in '* minimax'"
                mistakes.add(where, path, f"two agents are named {name}; {cure}")
            expanded[name] = definition, where
    return expanded


def _has_control_character(name: str) -> bool:
    return any(ord(c) < 32 or 127 <= ord(c) < 160 or 0xD800 <= ord(c) < 0xE000 for c in name)


def _variants(
    name: str, definition: Map, path: str, context: OptionContext, mistakes: Mistakes, room: int
) -> Iterator[AgentSpec]:
    where = definition.where("sweep")
    sweep = _read_sweep(definition.pop("sweep", None), where, f"{path}.sweep", mistakes)
    if (count := math.prod(map(len, sweep.values()))) > room:
        message = f"makes {count:,} agents; the limit is {MAX_AGENTS:,} in all"
        mistakes.add(where, f"{path}.sweep", message)
        return
    for key in [key for key in definition if find(key, sweep)]:
        del definition[key]
    for values in itertools.product(*sweep.values()):
        chosen = sweep.merged()
        chosen.update(zip(sweep, values, strict=True))
        variant = definition.merged(chosen)
        try:
            spec, agent = resolve(name, variant, context)
        except BadOptions as bad:
            bad.report(variant, path, mistakes)
            continue
        swept = dict(_as_understood(key, value, agent) for key, value in chosen.items())
        yield spec.model_copy(update={"name": variant_name(name, swept), "swept": swept})


def _read_sweep(written: Any, where: Where, path: str, mistakes: Mistakes) -> Map:
    sweep = Map(where)
    if not isinstance(written, Map | None):
        mistakes.add(where, path, "must map options to lists of values, such as {depth: [2, 4]}")
        return sweep
    for key, values in (written or {}).items():
        assert written is not None
        if fold(key) in HARNESS_KEYS[1:]:
            mistakes.add(written.where(key), f"{path}.{key}", "cannot be swept")
        elif isinstance(values, list) and values:
            sweep.put(find(key, HARNESS_KEYS) or key, values, written.where(key))
        else:
            message = "must be a list of one or more values to try, such as [2, 4]"
            mistakes.add(written.where(key), f"{path}.{key}", message)
    return sweep


def _as_understood(key: str, value: Any, agent: Agent[Any]) -> tuple[str, Any]:
    """A swept option in its proper spelling, with its value as the agent read it."""
    effective = agent.options.effective(agent.game)
    head, *path = key.split(".")
    if (field := find(head, effective)) is None:
        return key, plain(value)
    understood = dotted.get(effective[field], path)
    if isinstance(understood, float) and understood.is_integer():
        understood = int(understood)
    is_path = isinstance(understood, str) and os.path.isabs(understood)  # noqa: PTH117
    return ".".join([field, *path]), value if is_path or understood is None else understood


def agent_argument(text: str) -> Any:
    """An AGENT of the command line, as it would stand in a config's list of agents."""
    if not text.lstrip().startswith("{") and ": " not in text:
        return _with_options_after_commas(text.strip())
    mistakes = Mistakes()
    inline = text if text.lstrip().startswith("{") else f"{{{text}}}"
    value = parse(inline, "agent", mistakes, numbered=False)
    mistakes.raise_any()
    if isinstance(value, Map) and any(":" in key and value[key] is None for key in value):
        raise InputError(f"{text}: put a space after each colon, as in {{type: minimax, depth: 4}}")
    return value


def _with_options_after_commas(text: str) -> Any:
    """`minimax,depth=4` needs no quotes, which differ from shell to shell."""
    kind, *options = re.split(r",\s*([\w.-]+)=", text)
    if not options or os.path.isfile(split_reference(text)[0]):  # noqa: PTH113
        return text
    mistakes = Mistakes()
    values = {
        key: value if key == "name" else plain(parse(value, "agent", mistakes, numbered=False))
        for key, value in zip(options[::2], options[1::2], strict=True)
    }
    mistakes.raise_any()
    return {"type": kind} | values


def one_agent(agent: Any, game: Game) -> AgentSpec:
    """The agent that an AGENT argument or a mapping of options describes."""
    where, mistakes = Where("agent"), Mistakes()
    value = from_python(agent_argument(agent) if isinstance(agent, str) else agent, where)
    entries = read_entries(value, where, "", mistakes)
    specs = read_roster(entries, "", OptionContext(game, Path.cwd()), mistakes)
    mistakes.raise_any()
    if len(specs) != 1:
        raise InputError(f"one agent is needed here, but this describes {len(specs)}")
    return specs[0]
