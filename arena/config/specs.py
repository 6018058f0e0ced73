"""Validating one agent's definition, which gives its `AgentSpec`."""

import contextlib
import dataclasses
import glob
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from arena.agent import Agent, OptionContext, Options, agent_type, agent_type_names
from arena.agent.base import OptionsT
from arena.agent.options import GameClock, Margin, Seconds
from arena.common.errors import ArenaError, InputError
from arena.common.text import find, listing, unknown
from arena.model.experiment import OWN_LIMITS, AgentSpec, Checked, Seen, digest
from arena.usercode.files import file_digest

from .document import Map, int_if_whole, plain, replaced
from .mistakes import explain
from .normalise import is_python_object
from .shipped import agents_by_game, shipped_agents
from .versions import split_version, version_definition

_KEYS_TO_SUGGEST = ("type", "sweep", "tune", "depends", *OWN_LIMITS)


class BadOptions(Exception):
    """What is wrong with a definition, as pairs of a key ("" for none) and a message."""

    def __init__(self, *complaints: tuple[str, str]) -> None:
        self.complaints = complaints


def resolve(name: str, definition: Map, context: OptionContext) -> tuple[AgentSpec, Agent[Any]]:
    """Validate a definition that has no sweep left in it, or raise `BadOptions`."""
    given = plain(definition)
    inherited = _take_type(name, given, context)
    type_name, not_kept = inherited.pop("type"), inherited.pop("not_kept", ())
    kind = agent_type(type_name)
    values = inherited | _spelled(given, kind.options_model)

    values.pop("about", None)
    tune, depends = values.pop("tune", None), values.pop("depends", None)
    if not isinstance(tune, dict | None):
        raise BadOptions(("tune", "must be a mapping of options to their ranges"))
    limits = _take_limits(values, kind.options_model, context)
    if limits.clock:
        context = dataclasses.replace(context, on_a_clock=True)
    options = _read_options(kind.options_model, values, context)
    try:
        agent = kind(context.game, options)
        code = agent.user_code
        files = [*(code.files if code else ()), *_dependencies(depends, context.folder)]
        files = list(dict.fromkeys(files))
        contents = [file_digest(file) for file in files]
    except (InputError, OSError) as error:
        raise BadOptions(("", str(error))) from None

    identity = plain(agent.identity(), int_if_whole)  # so that 5.0 and 5 give the same key
    key = digest(type_name, kind.version, identity, contents)
    if limits.time_limit:
        key = digest(key, limits.time_limit)
    if limits.clock or limits.time_margin is not None:
        key = digest(key, limits.clock, limits.time_margin)
    is_timed = agent.traits.timed or context.on_a_clock or bool(limits.time_limit)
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
        home=str(code.home) if code else None,
        not_kept=not_kept,
        **limits.model_dump(),
        traits=agent.traits._replace(timed=is_timed),
        seen=Seen(observed=code.observed()) if code else Seen(),
    )
    return spec, agent


def missing_agent(name: str, why: str) -> AgentSpec:
    """Make the spec of a submission that lacks its file."""
    name, why = (text.encode(errors="replace").decode() for text in (name, why))  # any file name
    return AgentSpec(
        name=name,
        family=name,
        type="",
        options={},
        key="",
        randomness="none",
        checked=Checked(status="missing", notes=(why,)),
    )


def _take_type(name: str, given: dict[str, Any], context: OptionContext) -> dict[str, Any]:
    """Remove from `given` the key that says what the agent is, and give the type that it means.

    With the `type` come the options of a shipped agent, or those that find a user's code.
    """
    shipped, types = shipped_agents(context.game), agent_type_names()
    kind = given.pop("type", None)
    if is_python_object(kind):
        return _adopted(kind, "type", context)
    if not kind and isinstance(given.get("file"), str):
        return _adopted(given.pop("file"), "file", context)
    kind = kind or find(name, shipped)
    if version := split_version(kind, context.folder):
        try:
            return version_definition(*version)
        except InputError as error:
            raise BadOptions(("type", str(error))) from None
    if kind is None:
        raise BadOptions(("type", f"is required; choose from: {', '.join([*types, *shipped])}"))
    if type_name := find(kind, types):
        return {"type": type_name}
    if parent := find(kind, shipped):
        return dict(plain(shipped[parent]))
    if games := [game for game, agents in agents_by_game().items() if find(kind, agents)]:
        message = f"{kind} plays {listing(games, len(games))}, not {context.game.name}"
        raise BadOptions(("type", f"{message}. Choose from: {', '.join([*shipped, *types])}"))
    if "@" in str(kind):
        raise BadOptions(("type", f"there is no ladder in {str(kind).rpartition('@')[0]}"))
    if "/" in str(kind):
        raise BadOptions(("type", f"a program is entered as command,command={kind}"))
    raise BadOptions(("type", unknown("agent", kind, [*shipped, *types])))


def _adopted(source: object, key: str, context: OptionContext) -> dict[str, Any]:
    """Give the type and options of a file or Python object, from the first type that takes it."""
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


def _spelled(given: dict[str, Any], model: type[Options]) -> dict[str, Any]:
    values = {}
    for written, value in given.items():
        key = model.spelled(written)
        if key in values:
            raise BadOptions((written, "given twice, in different spellings; keep one"))
        values[key] = value
    return values


class _OwnLimits(Options):
    time_limit: Seconds | None = None
    clock: GameClock | None = None
    time_margin: Margin | None = None


def _take_limits(
    values: dict[str, Any], model: type[Options], context: OptionContext
) -> _OwnLimits:
    given = {key: values.pop(key) for key in OWN_LIMITS if key in values}
    if clashes := given.keys() & model.model_fields.keys():
        message = "is a key of every agent, so this type must give its own option another name"
        raise BadOptions((min(clashes), message))
    return _validated(_OwnLimits, given, context)


def _read_options(model: type[Options], values: dict[str, Any], context: OptionContext) -> Options:
    dotted = {key: value for key, value in values.items() if "." in key}
    at_default = {key for key in model.model_fields if values.get(key) is None}
    whole = {key: values[key] for key in values if key not in dotted and key not in at_default}
    options = _validated(model, whole, context)
    if not dotted:
        return options
    # Dotted keys go last, so that they can reach into a default.
    effective = options.effective(context.game)
    for key, value in dotted.items():
        option, *path = key.split(".")
        if option not in model.model_fields:
            raise BadOptions((key, unknown("option", option, model.model_fields)))
        try:
            whole[option] = effective[option] = replaced(effective[option], path, value)
        except ValueError as error:
            raise BadOptions((key, str(error))) from None
    return _validated(model, whole, context)


def _validated(model: type[OptionsT], values: dict[str, Any], context: OptionContext) -> OptionsT:
    try:
        return model.read(values, context)
    except ValidationError as error:
        raise BadOptions(*explain(error, [*model.model_fields, *_KEYS_TO_SUGGEST])) from None


def _dependencies(patterns: Any, folder: Path) -> list[Path]:
    """List the files that `depends` matches, with all those in any folder that it matches."""
    if not isinstance(patterns, list):
        patterns = [] if patterns is None else [patterns]
    files: list[Path] = []
    for pattern in map(str, patterns):
        paths = []
        for match in sorted(glob.glob(pattern, root_dir=folder, recursive=True)):  # noqa: PTH207
            paths += [folder / match, *sorted((folder / match).rglob("*"))]
        found = [p.resolve() for p in paths if p.is_file() and "__pycache__" not in p.parts]
        if not found:
            raise BadOptions(("depends", f"no file in {folder} matches {pattern!r}"))
        files += found
    return files
