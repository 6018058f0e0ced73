"""A sweep: every combination of its options' values becomes a variant of the agent."""

import itertools
import logging
import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from arena.agent import Agent, OptionContext
from arena.common.text import find, in_natural_order, split_reference
from arena.common.values import read_span
from arena.model.experiment import OWN_LIMITS, AgentSpec, full_name

from .document import Map, int_if_whole, plain, value_at
from .globs import GlobMatch, is_glob, matches, split_pattern
from .mistakes import Mistakes
from .normalise import FIXED_KEYS, Entry, file_of, is_within
from .specs import BadOptions, missing_agent, resolve

log = logging.getLogger(__name__)

MAX_AGENTS = 10_000
_PATH_OPTIONS = ("file", "folder", "heuristic")  # in any other, a listed `*` may be meant as text
_NAMES_OF_ENDS = ({"low", "high"}, {"min", "max"}, {"from", "to"}, {"start", "stop"})
_FORMS = (
    "must be a list of one or more values to try, such as [2, 4]; or a span such as 2-6, a glob "
    "of files, or names with their values, such as {Mine: mine.py:score, Runs: consecutive}"
)


class SweptValue(NamedTuple):
    """One value of a swept option."""

    value: Any
    name: str = ""  # that stands for it in the results
    is_match: bool = False  # a path from the config's folder, which a glob found
    why_missing: str = ""


def variants(
    entry: Entry, path: str, context: OptionContext, mistakes: Mistakes, room: int
) -> Iterator[AgentSpec]:
    """Yield an entry's valid variants, if there is `room` for all. Without a sweep it has one."""
    sweep = _read_sweep(entry.definition, f"{path}.sweep", context.folder, mistakes)
    if (count := math.prod(map(len, sweep.values()))) > room:
        message = f"makes {count:,} agents; the limit is {MAX_AGENTS:,} in all"
        mistakes.add(sweep.origin, f"{path}.sweep", message)
        return
    fixed = entry.definition.merged()
    for key in entry.definition:
        if key == "sweep" or find(key, sweep) is not None:
            del fixed[key]
    for values in itertools.product(*sweep.values()):
        chosen = dict(zip(sweep, values, strict=True))
        definition = fixed.merged(sweep)  # a swept option's mistakes are placed in the sweep
        _fill_in(definition, chosen, context.folder)
        try:
            yield _variant(entry.name, definition, chosen, context)
        except BadOptions as bad:
            for key, message in bad.complaints:
                written = _key_to_blame(definition, key)
                where = definition.where(written)
                mistakes.add(where, f"{path}.{written}", message)
                if key in chosen and read_span(span := chosen[key].value):
                    hint = f"a span stands without brackets, as in {key}: {span}"
                    mistakes.add(where, f"{path}.sweep", hint)
                elif key not in chosen and _could_be_swept(entry.name, definition, key, context):
                    hint = f"to try each of these, write sweep: {{{key}: {plain(definition[key])}}}"
                    mistakes.add(where, f"{path}.{key}", hint)


def _fill_in(definition: Map, chosen: dict[str, SweptValue], folder: Path) -> None:
    """Put one combination's values into a definition."""
    definition.update({key: swept.value for key, swept in chosen.items()})
    if not (file := file_of(definition)):
        return
    # An agent's own options reach it as they are, and it runs in the folder of its file.
    home = (folder / Path(split_reference(file)[0]).expanduser()).parent
    for key, swept in chosen.items():
        if swept.is_match and "." in key and not Path(swept.value).anchor:
            definition[key] = Path(os.path.relpath(folder / swept.value, home)).as_posix()


def _variant(
    family: str, definition: Map, chosen: dict[str, SweptValue], context: OptionContext
) -> AgentSpec:
    """Validate one variant and name it after its swept values, or raise `BadOptions`."""
    values = {key: plain(swept.value) for key, swept in chosen.items()}
    if why_missing := [swept.why_missing for swept in chosen.values() if swept.why_missing]:
        spec = missing_agent(family, why_missing[0])
    else:
        spec, agent = resolve(family, definition, context)
        values = _as_understood(values, spec, agent)
    shown, named = {}, {}
    for (option, value), swept in zip(values.items(), chosen.values(), strict=True):
        shown[option] = swept.name or value
        if swept.name:
            named[option] = value if type(value) in (int, float) else None
    fields = {"name": full_name(family, shown), "swept": shown, "named_values": named}
    return spec.model_copy(update=fields)


def _as_understood(values: dict[str, Any], spec: AgentSpec, agent: Agent[Any]) -> dict[str, Any]:
    """Give swept options in their proper spelling, with their values as the agent read them."""
    if not values:
        return {}
    effective = agent.options.effective(agent.game) | dict.fromkeys(OWN_LIMITS) | spec.own_limits
    understood = {}
    for written, given in values.items():
        key = agent.options.spelled(written)
        value = int_if_whole(value_at(effective, key.split(".")))
        is_path = isinstance(value, str) and os.path.isabs(value)  # noqa: PTH117
        understood[key] = given if is_path or value is None else value
    return understood


def _key_to_blame(definition: Map, option: str) -> str:
    """Find the key that gave an option its value, which may be spelled loosely or be dotted."""
    if option in definition:
        return option
    return next((key for key in definition if is_within(key, option)), option)


def _could_be_swept(name: str, definition: Map, key: str, context: OptionContext) -> bool:
    """Say whether an option was given a list whose first item would do as its value."""
    if not (isinstance(values := definition.get(key), list) and values):
        return False
    with_the_first = definition.merged()
    with_the_first[key] = values[0]
    try:
        resolve(name, with_the_first, context)
    except BadOptions:
        return False
    return True


def _read_sweep(definition: Map, path: str, folder: Path, mistakes: Mistakes) -> Map:
    """Map each option that a definition sweeps to its list of `SweptValue`s."""
    written, sweep = definition.get("sweep"), Map(definition.where("sweep"))
    if isinstance(written, Map):
        for key, values in written.items():
            try:
                sweep.put(key, _swept_values(key, values, folder), written.where(key))
            except ValueError as error:
                mistakes.add(written.where(key), f"{path}.{key}", error)
    elif written is not None:
        message = "must map options to lists of values, such as {depth: [2, 4]}"
        mistakes.add(sweep.origin, path, message)
    return sweep


def _swept_values(key: str, values: Any, folder: Path) -> list[SweptValue]:
    """Read a list, names with their values, a glob of files or a span, or raise ValueError."""
    if key in FIXED_KEYS:
        raise ValueError("cannot be swept")
    if isinstance(values, dict) and values:
        return _named(key, values)
    if isinstance(values, list) and values:
        listed = []
        for value in values:
            names_files = key in _PATH_OPTIONS and is_glob(value)
            listed += _files(value, folder) if names_files else [SweptValue(value)]
        return listed
    if is_glob(values):
        return _files(values, folder)
    if (span := read_span(values)) is None:
        raise ValueError(_FORMS)
    if not 0 < span.stop - span.start <= MAX_AGENTS:
        raise ValueError(f"a span goes upwards, over at most {MAX_AGENTS:,} values: not {values}")
    return list(map(SweptValue, span))


def _named(key: str, values: dict[str, Any]) -> list[SweptValue]:
    for name, value in values.items():
        if value is None and ":" in name:
            raise ValueError(f"{name}: put a space after the colon that ends a name")
        if not name.strip() or not name.isprintable():
            raise ValueError(f"{name!r} cannot name a value: a name is one line of text")
    if any(ends <= set(map(str.lower, values)) for ends in _NAMES_OF_ENDS):
        names = ", ".join(values)
        log.warning("sweep.%s: %s each name one value. For all between, write 2-6", key, names)
    return [SweptValue(value, name) for name, value in values.items()]


def _files(written: str, folder: Path) -> list[SweptValue]:
    pattern, member = split_pattern(written)
    found = {match.path: match for match in matches(pattern, folder, Path.exists)}
    if not found:
        raise ValueError(f"nothing matches {folder / pattern}")
    return [
        SweptValue(
            f"{path}:{member}" if member else path,
            _name(found[path], pattern),
            is_match=True,
            why_missing=found[path].why_missing,
        )
        for path in in_natural_order(found)
    ]


def _name(match: GlobMatch, pattern: str) -> str:
    """Name a match after its folders and file that hold a `*`, without the common suffix."""
    wild, steps = pattern.split("/"), match.path.split("/")
    starred = [number for number, step in enumerate(wild) if "*" in step]
    if not match.why_missing:  # a missing one's path is short already
        steps = steps[: len(steps) - len(wild[starred[-1] + 1 :])]
    name = "/".join(steps[starred[0] :]) or match.path
    return name.removesuffix(PurePosixPath(pattern).suffix) or name
