"""Reading a whole config into an `Experiment`: `read_config`, and then `experiment_of`."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from arena.agent import OptionContext
from arena.common.errors import InputError
from arena.common.text import find, listing, read_text, unknown, value_text
from arena.games import Game, Opening, all_games, find_game
from arena.games.registry import OTHER_GAMES, plug_in_games
from arena.model.experiment import AgentSpec, Experiment, OpeningSource, Sprt, digest
from arena.model.names import agent_labels
from arena.usercode.importing import LOADING

from .document import Map, from_python, parse, plain, to_yaml
from .mistakes import Mistakes, Where
from .normalise import ROSTERS, game_mapping, normalised, with_known_keys
from .openings import Openings
from .overrides import Changes, apply_set, assignments
from .roster import agents_and_opponents, playable
from .settings import Settings, read_settings
from .shipped import shipped_config, shipped_configs

log = logging.getLogger(__name__)

ConfigSource = str | os.PathLike[str] | Mapping[str, Any]

MAX_CONFIG_BYTES = 2**20
MAX_GAMES = 100_000_000
MAX_PAIRINGS = 500_000
_FIRST_DEAL = 400  # openings
_LONGEST_FOLDER_NAME = 100  # in bytes


class Config(NamedTuple):
    """A normalised config with its `--set` changes, which is not yet expanded or validated."""

    values: Map
    folder: Path  # where its relative paths start
    name: str  # of its run folder
    text: str  # for the report to show
    mistakes: Mistakes  # found so far


def load_experiment(source: ConfigSource, sets: Changes = ()) -> Experiment:
    """Read a path, a shipped config's name or a dict. Every mistake is in one `InputError`."""
    with LOADING:  # another thread's heuristic loads in its own folder
        return experiment_of(read_config(source, sets))


def read_config(
    source: ConfigSource, sets: Changes = (), *, name: str | None = None, origin: str = "config"
) -> Config:
    """Read and normalise a config, and apply `sets`. A dict's mistakes are placed at `origin`."""
    mistakes, sets = Mistakes(), assignments(sets)
    if isinstance(source, Mapping):
        written, folder = from_python(source, Where(origin)), Path.cwd()
        text = to_yaml(written)
        game = Path(str(_game_and_options(game_mapping(written.get("game")))[0]))
        name = name or f"{game.name.removesuffix('.py')}-{digest(text)[:8]}"
    else:
        file, folder = _locate(source)
        text, name = read_text(file, MAX_CONFIG_BYTES), name or file.stem
        written = _parse_config(text, file, mistakes)

    written = with_known_keys(written, mistakes)
    values = written.merged()
    for key, value in written.items():
        values[key] = normalised(key, value, written.where(key), mistakes)

    for assignment in sets:
        if changed := apply_set(values, assignment, mistakes):
            written[changed] = _as_written(changed, values[changed])
    if sets:
        text = to_yaml(written)
    return Config(values, folder, folder_name(name, *sets), text, mistakes)


def _locate(source: str | os.PathLike[str]) -> tuple[Path, Path]:
    """Find a config's file, and the folder where its relative paths start."""
    given = os.path.expanduser(source)  # noqa: PTH111
    for candidate in (given, f"{given}.yaml", f"{given}.yml"):
        if os.path.exists(candidate) and not os.path.isdir(candidate):  # noqa: PTH110, PTH112
            return Path(candidate), Path(candidate).absolute().parent
    if os.path.isdir(given) and not shipped_config(given):  # noqa: PTH112
        raise InputError(f"{given} is a folder; name a config file")
    if file := shipped_config(re.sub(r"^configs[/\\]|\.ya?ml$", "", given)):
        return file, Path.cwd()
    nor_shipped = unknown("shipped config", given, shipped_configs())
    raise InputError(f"there is no file {given}, and it is an {nor_shipped}")


def _parse_config(text: str, file: Path, mistakes: Mistakes) -> Map:
    written = parse(text, str(file), mistakes)
    if isinstance(written, Map):
        return written
    problem = "the file is empty" if written is None else "this is not a mapping of keys to values"
    raise InputError(
        f"{file}:1: {problem}; a config needs at least `game:` and `agents:` "
        "(`arena init` writes one to start from)"
    )


def _as_written(key: str, value: Any) -> Any:
    """Turn a top-level key's normalised value back into what a config could say."""
    if key in ROSTERS:
        return {name: entry.definition for name, entry in value.items()}
    return value


def folder_name(*parts: str) -> str:
    """Make one safe file name of these parts, which no other parts share."""
    exact = "+".join(parts)
    safe = re.sub(r"[^\w.=+-]+", "_", exact).strip("._-")
    safe = safe.encode(errors="ignore")[:_LONGEST_FOLDER_NAME].decode(errors="ignore")
    return safe if safe == exact and safe else f"{safe}-{digest(parts)[:8]}".lstrip("-")


def game_title(game: Game) -> str:
    """Write a game as it stands in a folder's name."""
    return re.sub(r"\.py(?=:|$)", "", game.name).replace(":", "+").replace(",", "+")


def experiment_of(config: Config, *, to_play: bool = True) -> Experiment:
    """Expand and validate a config.

    Unless it is `to_play`, the experiment may have a single agent and any number of games.
    """
    values, mistakes = config.values.merged(), config.mistakes
    if not to_play:
        values.pop("until", None)
        values.setdefault("openings", {"plies": 0})
    game = read_game(values, config.folder, mistakes)
    settings = read_settings(values, OptionContext(game, config.folder), mistakes)
    context = OptionContext(game, config.folder, on_a_clock=bool(settings.clock))
    listed, opponents = agents_and_opponents(values, context, mistakes)
    agents = playable(listed)

    # These checks count or name the agents, of which a mistake may have left some out.
    if to_play and not mistakes:
        _check_size(values, len(agents), len(opponents), len(settings.seeds), mistakes)
    if settings.until == "best" and len(agents) == 1 and len(opponents) > 1 and not mistakes:
        message = "`best` races several agents, and there is one; use `clear` for its pairings"
        mistakes.add(values.where("until"), "until", message)

    dealt = _seeds_dealt_at_first(game, settings)
    openings = Openings((), OpeningSource())
    if settings.openings.file or not mistakes:  # a book may have mistakes of its own to tell
        with mistakes.noting(values.where("openings"), "openings"):
            openings = _read_openings(game, settings, dealt, agents + opponents)
    mistakes.raise_any()
    experiment = Experiment.of_game(
        game,
        name=config.name,
        config=config.text,
        seeds=dealt,
        later_seeds=settings.seeds[len(dealt) :],
        openings=openings.openings,
        source=openings.source,
        agents=tuple(agents),
        opponents=tuple(opponents),
        missing={place: spec for place, spec in enumerate(listed) if not spec.plays},
        limits=settings.limits,
        sprt=Sprt(**settings.sprt.model_dump()) if settings.sprt else None,
        until=settings.until,
        within=settings.within,
    )
    named = {}
    for key, name in (("anchor", settings.anchor), ("baseline", settings.baseline)):
        with mistakes.noting(values.where(key), key):
            named[key] = name and agent_called(name, experiment, must_be_agent=key == "baseline")
    mistakes.raise_any()
    return experiment.model_copy(update=named | {"anchor": named["anchor"] or named["baseline"]})


def agent_called(name: str, experiment: Experiment, *, must_be_agent: bool = False) -> str:
    """Find the one agent with this name, label, or value of a swept option."""
    labels = agent_labels(experiment)
    called: dict[str, list[str]] = defaultdict(list)
    for spec in experiment.entrants:
        for each in (labels[spec.name], spec.family, *map(value_text, spec.swept.values())):
            called[each].append(spec.name)
    called |= {spec.name: [spec.name] for spec in experiment.entrants}  # a full name means only one
    if not (spelt := find(name, called)):
        among = experiment.agents if must_be_agent else experiment.entrants
        raise InputError(unknown("agent", name, [labels[spec.name] for spec in among]))
    agents = {spec.name for spec in experiment.agents}
    found = [each for each in dict.fromkeys(called[spelt]) if each in agents or not must_be_agent]
    if not found:
        raise InputError(f"{name} is only an opponent; list it under `agents` too")
    if len(found) > 1:
        raise InputError(f"{name} could be {listing(found, 5, 'or')}; name one of them")
    return found[0]


def read_game(values: Map, folder: Path, mistakes: Mistakes) -> Game:
    plug_in_games()  # warns of one with a shipped game's name, which the user may be asking for
    name, options = _game_and_options(values.get("game", {}))
    try:
        if name is None:
            needed = "needs a `name`" if options else "is required"
            raise InputError(f"{needed}; choose from: {', '.join(all_games())}, or {OTHER_GAMES}")
        return find_game(str(name), options, folder)
    except InputError as error:
        mistakes.add(values.where("game"), "game", error)
        mistakes.raise_any()  # nothing else can be checked without it
        raise


def _game_and_options(game: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    options = plain(game)
    name = options.pop("name" if "name" in options else "file", None)
    return name, options


def _check_size(values: Map, agents: int, opponents: int, seeds: int, mistakes: Mistakes) -> None:
    pairings = agents * opponents if opponents else agents * (agents - 1) // 2
    if pairings == 0:
        message = "one agent has nobody to play: add another, a sweep, or `opponents`"
        mistakes.add(values.where("agents"), "agents", message)
    elif pairings > MAX_PAIRINGS:
        message = f"these make {pairings:,} pairings; the limit is {MAX_PAIRINGS:,}"
        mistakes.add(values.where("agents"), "agents", message)
    elif (games := 2 * pairings * seeds) > MAX_GAMES:
        message = f"these make {games:,} games; the limit is {MAX_GAMES:,} a run"
        mistakes.add(values.where("seeds"), "seeds", message)


def _seeds_dealt_at_first(game: Game, settings: Settings) -> Sequence[int]:
    """Give the seeds whose openings are dealt before the first game."""
    # A user's rules can take a minute to deal every opening, and `until` may need few.
    may_wait = settings.until and game.is_external and not settings.openings.file
    return settings.seeds[:_FIRST_DEAL] if may_wait else settings.seeds


def _read_openings(
    game: Game, settings: Settings, seeds: Sequence[int], agents: list[AgentSpec]
) -> Openings:
    all_played = not (settings.until or settings.sprt)
    openings = settings.openings.for_seeds(game, seeds, agents, all_played=all_played)
    if openings.source.chosen and (plies := Opening(openings.openings[0]).plies):
        log.info("Starting from random openings, as with `openings: {plies: %d}`", plies)
    return openings
