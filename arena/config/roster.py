"""From named definitions to agents: every combination of a sweep becomes one."""

import itertools
import logging
import math
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from arena.agent import Agent, OptionContext
from arena.common.errors import InputError
from arena.common.text import find, read_span, shorten, split_reference
from arena.games import Game
from arena.model.experiment import AgentSpec
from arena.usercode.loading import LOADING

from . import dotted
from .document import Map, from_python, parse, plain
from .entries import file_of, read_entries, variant_name
from .globs import Entry, expand
from .mistakes import Mistakes, Where
from .specs import BadOptions, resolve, with_harness_keys_spelled
from .sweeps import MAX_AGENTS, Choice, read_sweep, with_choices

log = logging.getLogger(__name__)

MAX_NAME_LENGTH = 200


def read_roster(
    entries: Map, section: str, context: OptionContext, mistakes: Mistakes
) -> list[AgentSpec]:
    """Submissions that lack their file are among them, with the status "missing"."""
    specs: dict[str, AgentSpec] = {}
    detected: dict[str, dict[str, None]] = {}
    for (name, written, match), where in _expanded(entries, section, context, mistakes):
        path = f"{section}.{name}"
        if match and match.why_missing:
            specs[name] = _missing(name, match.why_missing)
            continue
        if not (0 < len(name.strip()) <= MAX_NAME_LENGTH) or _has_control_character(name):
            message = f"{name[:40]!r}: a name is one line of 1 to {MAX_NAME_LENGTH} characters"
            mistakes.add(where, section, message)
            continue
        definition = with_harness_keys_spelled(written, where)
        for spec in _variants(name, definition, path, context, mistakes, MAX_AGENTS - len(specs)):
            if spec.name in specs:
                message = f"gives {spec.name} twice; remove the repeated value, or name the values"
                mistakes.add(definition.where("sweep"), path, message)
            specs[spec.name] = spec.model_copy(update={"is_submission": True}) if match else spec
            if file_of(definition) and not definition.get("type") and spec.status == "ok":
                detected.setdefault(spec.type, {})[name] = None
    for kind, names in detected.items():
        log.info("Detected type %s for %s", kind, shorten(", ".join(names), 200))
    return list(specs.values())


def playable(specs: list[AgentSpec]) -> list[AgentSpec]:
    return [spec for spec in specs if spec.status != "missing"]


def _expanded(
    entries: Map, section: str, context: OptionContext, mistakes: Mistakes
) -> Iterable[tuple[Entry, Where]]:
    """The entries, with each glob replaced by its matches."""
    expanded: dict[str, tuple[Entry, Where]] = {}
    present: set[str] = set()  # a student whom one glob misses may be found by another
    for name, written in entries.items():
        path, where = f"{section}.{name}", entries.where(name)
        for entry in expand(name, written, context.folder, path, mistakes):
            if entry.match and entry.match.why_missing:
                expanded.setdefault(entry.name, (entry, where))
                continue
            if entry.name in present:
                cure = "a * in an entry's name stands for the match, as in '* minimax'"
                mistakes.add(where, path, f"two agents are named {entry.name}; {cure}")
            present.add(entry.name)
            expanded.pop(entry.name, None)
            expanded[entry.name] = entry, where
    return expanded.values()


def _has_control_character(name: str) -> bool:
    return any(ord(c) < 32 or 127 <= ord(c) < 160 or 0xD800 <= ord(c) < 0xE000 for c in name)


def _missing(name: str, why: str) -> AgentSpec:
    name, why = (text.encode(errors="replace").decode() for text in (name, why))  # any file name
    return AgentSpec(
        name=name,
        family=name,
        type="",
        options={},
        key="",
        randomness="none",
        status="missing",
        notes=(why,),
    )


def _variants(
    name: str, definition: Map, path: str, context: OptionContext, mistakes: Mistakes, room: int
) -> Iterator[AgentSpec]:
    where, written = definition.where("sweep"), definition.pop("sweep", None)
    sweep = read_sweep(written, where, f"{path}.sweep", context.folder, mistakes)
    if (count := math.prod(map(len, sweep.values()))) > room:
        message = f"makes {count:,} agents; the limit is {MAX_AGENTS:,} in all"
        mistakes.add(where, f"{path}.sweep", message)
        return
    for key in [key for key in definition if find(key, sweep)]:
        del definition[key]
    for choices in itertools.product(*sweep.values()):
        chosen = sweep.merged()
        chosen.update(zip(sweep, choices, strict=True))
        variant = with_choices(definition, chosen, context.folder)
        try:
            yield _variant(name, variant, chosen, context)
        except BadOptions as bad:
            bad.report(variant, path, mistakes)
            for key in (key for key, _ in bad.complaints if key in chosen):
                if read_span(span := chosen[key].value):
                    message = f"a span stands without brackets, as in {key}: {span}"
                    mistakes.add(sweep.where(key), f"{path}.sweep", message)
            for key in (key for key, _ in bad.complaints if key not in chosen):
                if _is_a_list_of_values(variant, key, name, context):
                    message = f"to try each of these, write sweep: {{{key}: {plain(variant[key])}}}"
                    mistakes.add(variant.where(key), f"{path}.{key}", message)


def _is_a_list_of_values(definition: Map, key: str, name: str, context: OptionContext) -> bool:
    if not (isinstance(values := definition.get(key), list) and values):
        return False
    with_the_first = definition.merged()
    with_the_first[key] = values[0]
    try:
        resolve(name, with_the_first, context)
    except BadOptions:
        return False
    return True


def _variant(
    family: str, definition: Map, chosen: dict[str, Choice], context: OptionContext
) -> AgentSpec:
    """Raises `BadOptions`."""
    if why_missing := next((c.why_missing for c in chosen.values() if c.why_missing), None):
        spec = _missing(family, why_missing)
        understood = [(key, plain(choice.value)) for key, choice in chosen.items()]
    else:
        spec, agent = resolve(family, definition, context)
        understood = [_as_understood(key, c.value, spec, agent) for key, c in chosen.items()]
    swept, named = {}, {}
    for (option, value), choice in zip(understood, chosen.values(), strict=True):
        swept[option] = choice.name or value
        if choice.name:
            named[option] = value if type(value) in (int, float) else None
    fields = {"name": variant_name(family, swept), "swept": swept, "named_values": named}
    return spec.model_copy(update=fields)


def _as_understood(key: str, value: Any, spec: AgentSpec, agent: Agent[Any]) -> tuple[str, Any]:
    """A swept option in its proper spelling, with its value as the agent read it."""
    effective = {"time_limit": spec.time_limit} | agent.options.effective(agent.game)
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
    with LOADING:  # another thread's heuristic loads in its own folder
        specs = playable(read_roster(entries, "", OptionContext(game, Path.cwd()), mistakes))
    mistakes.raise_any()
    if len(specs) != 1:
        raise InputError(f"one agent is needed here, but this describes {len(specs)}")
    return specs[0]
