"""From one agent's definition to its validated `AgentSpec`."""

import contextlib
import glob
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from arena.agent import Agent, OptionContext, Options, agent_type, agent_type_names
from arena.agent.base import OptionsT
from arena.agent.options import Seconds
from arena.common.errors import ArenaError, InputError
from arena.common.text import find, fold, listing, unknown
from arena.model.experiment import AgentSpec, digest
from arena.usercode.files import file_digest

from . import dotted
from .document import Map, plain
from .entries import is_python_object
from .mistakes import Mistakes, Where, explain
from .shipped import agents_by_game, shipped_agents

HARNESS_KEYS = ("type", "sweep", "tune", "depends", "about")


def with_harness_keys_spelled(written: Map, where: Where) -> Map:
    definition = Map(where)
    for key, value in written.items():
        definition.put(find(key, HARNESS_KEYS) or key, value, written.where(key))
    return definition


class BadOptions(Exception):
    """What is wrong with a definition, as pairs of a key ("" for none) and a message."""

    def __init__(self, *complaints: tuple[str, str]) -> None:
        self.complaints = complaints

    def report(self, definition: Map, path: str, mistakes: Mistakes) -> None:
        for key, message in self.complaints:
            inside = (k for k in definition if fold(k.partition(".")[0]) == fold(key))
            written = key if key in definition else next(inside, key)
            mistakes.add(definition.where(written), f"{path}.{written}", message)


def resolve(name: str, definition: Map, context: OptionContext) -> tuple[AgentSpec, Agent[Any]]:
    """Check a definition that has no sweep left in it. Raises `BadOptions`."""
    values = _inherited(name, plain(definition), context)
    type_name = values.pop("type")
    tune, depends = values.pop("tune", None), values.pop("depends", None)
    values.pop("about", None)
    if not isinstance(tune, dict | None):
        raise BadOptions(("tune", "must be a mapping of options to their ranges"))
    kind = agent_type(type_name)
    time_limit = _take_time_limit(values, kind.options_model, context)
    options = _read_options(kind.options_model, values, context)
    try:
        agent = kind(context.game, options)
        files = list(dict.fromkeys([*agent.files(), *_dependencies(depends, context.folder)]))
        contents = [file_digest(file) for file in files]
    except (InputError, OSError) as error:
        raise BadOptions(("", str(error))) from None
    key = digest(type_name, kind.version, _normalised(agent.identity()), contents)
    key = digest(key, time_limit) if time_limit else key
    spec = AgentSpec(
        name=name,
        family=name,
        type=type_name,
        options=options.model_dump(mode="json", exclude_defaults=True),
        key=key,
        randomness=agent.randomness,
        tune=tune or {},
        files=tuple(map(str, files)),
        file_digests=tuple(contents),
        base_key=key,
        home=str(agent.observed_home) if agent.observed_home else None,
        observed=agent.observed_so_far(),
        outside=agent.outside,
        timed=agent.timed or bool(time_limit),
        optional_budget=agent.optional_budget,
        time_limit=time_limit,
        has_log=agent.keeps_printed_output,
    )
    return spec, agent


def _inherited(name: str, values: dict[str, Any], context: OptionContext) -> dict[str, Any]:
    """The options laid over those of the shipped agent that `type` names, if it names one."""
    shipped, types = shipped_agents(context.game), agent_type_names()
    kind, file = values.pop("type", None), find("file", values)
    if is_python_object(kind):
        return values | _adopted(kind, "type", context)
    if not kind and file and isinstance(values[file], str):
        source = values.pop(file)
        return values | _adopted(source, file, context)
    kind = kind or find(name, shipped)
    if kind is None:
        raise BadOptions(("type", f"is required; choose from: {', '.join([*types, *shipped])}"))
    if type_name := find(kind, types):
        return values | {"type": type_name}
    if parent := find(kind, shipped):
        inherited: dict[str, Any] = plain(shipped[parent])
        return {k: v for k, v in inherited.items() if not find(k, values)} | values
    if games := [game for game, agents in agents_by_game().items() if find(kind, agents)]:
        message = f"{kind} plays {listing(games, len(games))}, not {context.game.name}"
        raise BadOptions(("type", f"{message}. Choose from: {', '.join([*shipped, *types])}"))
    if "/" in str(kind):
        raise BadOptions(("type", f"a program is entered as command,command={kind}"))
    raise BadOptions(("type", unknown("agent", kind, [*shipped, *types])))


def _adopted(source: object, key: str, context: OptionContext) -> dict[str, Any]:
    """The type and options of a file or Python object, from the first type that takes it."""
    for name in agent_type_names():
        with contextlib.suppress(ArenaError):  # a broken plug-in must not stop the others
            kind = agent_type(name)
            try:
                options = kind.adopt(source, context)
            except InputError as error:
                raise BadOptions((key, str(error))) from None
            if options is not None:
                return options | {"type": name}
    raise BadOptions((key, "no agent type takes this by itself; give a type"))


class _OwnLimit(Options):
    time_limit: Seconds | None = None


def _take_time_limit(
    values: dict[str, Any], model: type[Options], context: OptionContext
) -> float | None:
    """A plug-in that has an option of this name keeps it."""
    if find("time_limit", model.model_fields) or not (key := find("time_limit", values)):
        return None
    return _validated(_OwnLimit, {"time_limit": values.pop(key)}, context).time_limit


def _read_options(model: type[Options], values: dict[str, Any], context: OptionContext) -> Options:
    whole: dict[str, Any] = {}
    parts = {key: value for key, value in values.items() if "." in key}
    for key, value in values.items():
        field = find(key, model.model_fields)
        if field in whole:
            raise BadOptions((key, "given twice, in different spellings; keep one"))
        if key not in parts and (value is not None or field is None):
            whole[field or key] = value
    options = _validated(model, whole, context)
    # Dotted keys go last, so that they can reach into a default.
    effective = options.effective(context.game) if parts else {}
    for key, value in parts.items():
        head, *path = key.split(".")
        if (field := find(head, model.model_fields)) is None:
            raise BadOptions((key, unknown("option", head, model.model_fields)))
        try:
            whole[field] = effective[field] = dotted.replaced(effective[field], path, value)
        except ValueError as error:
            raise BadOptions((key, str(error))) from None
    return _validated(model, whole, context) if parts else options


def _validated(model: type[OptionsT], values: dict[str, Any], context: OptionContext) -> OptionsT:
    try:
        return model.read(values, context)
    except ValidationError as error:
        raise BadOptions(
            *explain(error, [*model.model_fields, *HARNESS_KEYS[:-1], "time_limit"])
        ) from None


def _dependencies(patterns: Any, folder: Path) -> list[Path]:
    files: list[Path] = []
    for pattern in [patterns] if not isinstance(patterns, list | None) else patterns or []:
        matches = sorted(glob.glob(str(pattern), root_dir=folder, recursive=True))  # noqa: PTH207
        inside = [p for m in matches for p in (folder / m, *sorted((folder / m).rglob("*")))]
        found = [p.resolve() for p in inside if p.is_file() and "__pycache__" not in p.parts]
        if not found:
            raise BadOptions(("depends", f"no file in {folder} matches {str(pattern)!r}"))
        files += found
    return files


def _normalised(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _normalised(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_normalised(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
