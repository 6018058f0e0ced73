"""Reading a whole config into an `Experiment`."""

import difflib
import logging
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from arena.agent import OptionContext
from arena.common.errors import InputError
from arena.common.text import find, fold, read_text, unknown
from arena.games import Game, all_games, find_game
from arena.games.registry import OTHER_GAMES
from arena.model.experiment import (
    DEFAULT_CAP,
    AgentSpec,
    Experiment,
    Limits,
    OpeningSource,
    Sprt,
    digest,
)
from arena.usercode.loading import LOADING

from .document import Map, from_python, parse, plain, to_yaml
from .entries import read_entries, unused_name
from .mistakes import Mistakes, Where, explain
from .openings import Openings
from .overrides import Changes, apply_set, assignments
from .roster import playable, read_roster
from .settings import Settings
from .shipped import shipped_configs

log = logging.getLogger(__name__)

Config = str | os.PathLike[str] | Mapping[str, Any]

MAX_CONFIG_BYTES = 2**20
MAX_GAMES = 100_000_000
MAX_PAIRINGS = 500_000
KEYS = ("game", "agents", "opponents", *Settings.model_fields)
_LONGEST_FOLDER_NAME = 100  # in bytes


def load_experiment(config: Config, sets: Changes = ()) -> Experiment:
    """Read a path, a shipped config's name or a dict. Every mistake is in one `InputError`."""
    with LOADING:  # another thread's heuristic loads in its own folder
        return experiment_of(read_document(config, sets))


class Document(NamedTuple):
    """A config as written, with its `--set` changes, and the mistakes found so far."""

    values: Map
    folder: Path  # where its relative paths start
    name: str
    text: str
    mistakes: Mistakes


def read_document(
    config: Config, sets: Changes = (), *, name: str | None = None, source: str = "config"
) -> Document:
    mistakes, sets = Mistakes(), assignments(sets)
    if isinstance(config, Mapping):
        values, text, folder = from_python(config, Where(source)), "", Path.cwd()
        game = _game_and_options(values.get("game"))[0]
        name = name or f"{Path(str(game)).name.removesuffix('.py')}-{digest(to_yaml(values))[:8]}"
    else:
        file, folder = _locate(config)
        text, name = read_text(file, MAX_CONFIG_BYTES), name or file.stem
        values = _as_config(parse(text, str(file), mistakes), file)
    for assignment in sets:
        apply_set(values, assignment, KEYS, mistakes)
    shown = text if text and not sets else to_yaml(values)
    return Document(values, folder, folder_name(name, *sets), shown, mistakes)


def experiment_of(document: Document, *, to_play: bool = True) -> Experiment:
    """Unless it is `to_play`, the experiment may have a single agent and any number of games."""
    config = _known_keys(document.values, document.mistakes)
    if not to_play:
        config.pop("until", None)
        config.setdefault("openings", 0)
    fields = _read(config, document.folder, document.mistakes, to_play)
    return Experiment(name=document.name, config=document.text, **fields)


def folder_name(*parts: str) -> str:
    """One safe file name for these parts, which no other parts share."""
    exact = "+".join(parts)
    safe = re.sub(r"[^\w.=+-]+", "_", exact).strip("._-")
    safe = safe.encode(errors="ignore")[:_LONGEST_FOLDER_NAME].decode(errors="ignore")
    return safe if safe == exact and safe else f"{safe}-{digest(parts)[:8]}".lstrip("-")


def game_title(game: Game) -> str:
    """A game in a folder's name."""
    return game.name.removesuffix(".py").replace(":", "+").replace(",", "+")


def _locate(config: str | os.PathLike[str]) -> tuple[Path, Path]:
    """The file, and the folder where its relative paths start."""
    given, shipped = os.path.expanduser(config), shipped_configs()  # noqa: PTH111
    for candidate in (given, f"{given}.yaml", f"{given}.yml"):
        if os.path.exists(candidate) and not os.path.isdir(candidate):  # noqa: PTH110, PTH112
            return Path(candidate), Path(candidate).absolute().parent
    if os.path.isdir(given) and not find(given, shipped):  # noqa: PTH112
        raise InputError(f"{given} is a folder; name a config file")
    if name := find(re.sub(r"^configs[/\\]|\.ya?ml$", "", given), shipped):
        return shipped[name], Path.cwd()
    raise InputError(
        f"there is no file {given}, and it is an {unknown('shipped config', given, shipped)}"
    )


def _as_config(document: Any, file: Path) -> Map:
    if isinstance(document, Map):
        return document
    problem = "the file is empty" if document is None else "this is not a mapping of keys to values"
    raise InputError(
        f"{file}:1: {problem}; a config needs at least `game:` and `agents:` "
        "(`arena init` writes one to start from)"
    )


def _known_keys(document: Map, mistakes: Mistakes) -> Map:
    config = Map(document.origin)
    for written, value in document.items():
        key, where = find(written, KEYS), document.where(written)
        if key and key in config:
            mistakes.add(where, written, f"given twice (first at {config.where(key)}); keep one")
        elif key:
            config.put(key, value, where)
        elif written not in document.anchors or difflib.get_close_matches(fold(written), KEYS):
            # Any other key may hold anchors, unless it looks like a slip.
            mistakes.add(where, written, unknown("key", written, KEYS))
    return config


def _read(config: Map, folder: Path, mistakes: Mistakes, to_play: bool) -> dict[str, Any]:
    game = _read_game(config, folder, mistakes)
    context = OptionContext(game, folder)
    settings = _read_settings(config, context, mistakes)
    listed, opponents = _read_rosters(config, context, mistakes)
    agents = playable(listed)
    if to_play and not mistakes:
        _check_size(config, len(agents), len(opponents), len(settings.seeds), mistakes)
    if settings.until and settings.sprt:
        message = "`until` and `sprt` each decide when to stop; keep one"
        mistakes.add(config.where("until"), "until", message)
    if settings.until == "best" and len(agents) == 1 and len(opponents) > 1 and not mistakes:
        message = "`best` races several agents, and there is one; use `clear` for its pairings"
        mistakes.add(config.where("until"), "until", message)
    anchor = settings.anchor and find(
        settings.anchor, names := [a.name for a in agents + opponents]
    )
    if settings.anchor and not anchor and not mistakes:
        mistakes.add(config.where("anchor"), "anchor", unknown("agent", settings.anchor, names))
    openings = _read_openings(config, game, settings, agents + opponents, mistakes)
    mistakes.raise_any()
    return {
        "game": game.name,
        "game_version": game.version,
        "game_reference": game.reference if game.reference != game.name else "",
        "game_files": game.files,
        "seeds": settings.seeds,
        **openings._asdict(),
        "agents": agents,
        "opponents": opponents,
        "missing": {place: spec for place, spec in enumerate(listed) if spec.status == "missing"},
        "limits": Limits(**settings.model_dump(include=set(Limits.model_fields))),
        "sprt": settings.sprt and Sprt(**settings.sprt.model_dump()),
        "until": settings.until,
        "within": settings.within,
        "anchor": anchor,
    }


def _read_game(config: Map, folder: Path, mistakes: Mistakes) -> Game:
    try:
        name, options = _game_and_options(plain(config.get("game")))
        if name is None:
            needed = "needs a `name`" if options else "is required"
            raise InputError(f"{needed}; choose from: {', '.join(all_games())}, or {OTHER_GAMES}")
        return find_game(str(name), options, folder)
    except InputError as error:
        mistakes.add(config.where("game"), "game", error)
        mistakes.raise_any()  # nothing else can be checked without it
        raise


def _game_and_options(written: Any) -> tuple[Any, dict[str, Any]]:
    if not isinstance(written, dict):
        return written, {}
    key = find("name", written) or find("file", written)
    return written.get(key), {option: v for option, v in written.items() if option != key}


def _read_settings(config: Map, context: OptionContext, mistakes: Mistakes) -> Settings:
    given = {k: plain(v) for k, v in config.items() if k in Settings.model_fields and v is not None}
    try:
        settings = Settings.read(given, context)
    except ValidationError as error:
        for key, message in explain(error, KEYS):
            mistakes.add(config.where(key), key, message)
            given.pop(key, None)
        settings = Settings.read(given, context)
    if settings.until and "seeds" not in given:
        return settings.model_copy(update={"seeds": tuple(range(DEFAULT_CAP))})
    return settings


def _read_rosters(
    config: Map, context: OptionContext, mistakes: Mistakes
) -> tuple[list[AgentSpec], list[AgentSpec]]:
    ours, theirs = (
        read_entries(config.get(key), config.where(key), key, mistakes)
        for key in ("agents", "opponents")
    )
    if not ours:
        message = "is required: list at least one agent, such as [RandomAI, MonteCarloAI]"
        mistakes.add(config.where("agents"), "agents", message)
    agents = read_roster(ours, "agents", context, mistakes)
    taken, opponents = {agent.name: agent for agent in playable(agents)}, []
    for opponent in playable(read_roster(theirs, "opponents", context, mistakes)):
        if opponent.name in taken and taken[opponent.name].key != opponent.key:
            message = "an agent has this name and other options; rename one"
            mistakes.add(theirs.where(opponent.family), f"opponents.{opponent.name}", message)
        name = unused_name(opponent.name, taken)
        if name != opponent.name:
            opponent = opponent.model_copy(
                update={"name": name, "family": f"{opponent.family} (2)"}
            )
        taken[name] = opponent
        opponents.append(opponent)
    return [agent for agent in agents if taken.get(agent.name, agent) is agent], opponents


def _check_size(config: Map, agents: int, opponents: int, seeds: int, mistakes: Mistakes) -> None:
    pairings = agents * opponents if opponents else agents * (agents - 1) // 2
    if pairings == 0:
        message = "one agent has nobody to play: add another, a sweep, or `opponents`"
        mistakes.add(config.where("agents"), "agents", message)
    elif pairings > MAX_PAIRINGS:
        message = f"these make {pairings:,} pairings; the limit is {MAX_PAIRINGS:,}"
        mistakes.add(config.where("agents"), "agents", message)
    elif (games := 2 * pairings * seeds) > MAX_GAMES:
        message = f"these make {games:,} games; the limit is {MAX_GAMES:,} a run"
        mistakes.add(config.where("seeds"), "seeds", message)


def _read_openings(
    config: Map, game: Game, settings: Settings, agents: list[AgentSpec], mistakes: Mistakes
) -> Openings:
    section, all_played = settings.openings, not (settings.until or settings.sprt)
    try:
        if section.file or not mistakes:  # a book may have mistakes of its own to tell
            openings = section.for_seeds(game, settings.seeds, agents, all_played=all_played)
            if openings.source.chosen and (plies := len(openings.openings[0].split())):
                log.info("Starting from random openings, as with `openings: {plies: %d}`", plies)
            return openings
    except InputError as error:
        mistakes.add(config.where("openings"), "openings", error)
    return Openings((), OpeningSource())
