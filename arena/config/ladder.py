"""What `arena ladder` is given: the conditions of its games, and the agents that want a place."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from arena.agent import OptionContext
from arena.common.errors import InputError
from arena.common.text import in_natural_order, listing, value_text
from arena.games import Game
from arena.model.experiment import DEFAULT_CAP, AgentSpec, Experiment, Ladder, Limits
from arena.model.names import joined, setting_label
from arena.usercode.files import changed_file
from arena.usercode.importing import LOADING

from .document import Map, from_python, to_yaml
from .globs import is_glob, matches, split_pattern
from .load import Config, ConfigSource, read_config, read_game
from .mistakes import Mistakes, Where
from .normalise import FIXED_KEYS, Entry, Roster, file_of, normalised, read_roster
from .overrides import Changes, agent_argument
from .roster import agents_of, playable
from .settings import Settings, read_settings
from .versions import split_version

log = logging.getLogger(__name__)

_FIXED = ("openings", *Limits.model_fields)
_UNUSED = ("opponents", "seeds", "until", "sprt", "anchor", "baseline")


class Candidate(NamedTuple):
    spec: AgentSpec
    name: str | None  # unless the ladder is to number it


class Request(NamedTuple):
    ladder: Experiment  # as it is stored, or else a new one without versions
    candidates: list[Candidate]
    within: float | None  # if it was given


def read_request(
    stored: Experiment | None,
    folder: Path,
    agents: Sequence[Any],
    source: ConfigSource | None,
    flags: Mapping[str, Any],
    sets: Changes,
) -> Request:
    """Read a command against the folder's ladder. `flags` are a config's keys, and win over it."""
    with LOADING:
        config = read_config({} if source is None else source, sets, name=folder.name or "ladder")
        values, mistakes = config.values.merged(), config.mistakes
        for key, value in flags.items():
            values.put(key, normalised(key, value, Where("ladder"), mistakes), Where("ladder"))
        if unused := [key for key in _UNUSED if values.pop(key, None) is not None]:
            log.warning("a ladder chooses its own games, so it ignores %s", listing(unused, 6))
        game = _game(stored, folder, values, Path.cwd() if "game" in flags else config.folder)
        settings = read_settings(values, OptionContext(game, config.folder), mistakes)
        on_a_clock = bool(stored.limits.clock if stored else settings.clock)
        candidates = _candidates(agents, config, game, on_a_clock)
        mistakes.raise_any()
        if stored:
            _refuse_other_settings(stored, folder, settings, values)
        elif not candidates:
            raise InputError(f"there is no ladder in {folder} yet: give its first AGENT")
        ladder = stored or _new_ladder(config.name, game, settings, values, candidates)
    return Request(ladder, candidates, settings.within if "within" in values else None)


def refuse_another_ladder(stored: Experiment, folder: Path, wanted: Experiment) -> None:
    """Refuse a ladder that another command has made meanwhile under other conditions."""
    if (stored.conditions, stored.openings) != (wanted.conditions, wanted.openings):
        raise _disagreement(folder, "another game, clock or openings")


def _game(stored: Experiment | None, folder: Path, values: Map, start: Path) -> Game:
    if not stored:
        if "game" not in values:
            raise InputError(f"there is no ladder in {folder} yet: give --game and an AGENT")
        return read_game(values, start, Mistakes())
    game = stored.find_game()
    if "game" in values:
        given = read_game(values, start, Mistakes())
        if given.version != game.version or (given.name != game.name and not given.files):
            is_edited = given.name == game.name
            how = "as it was then, and that has changed" if is_edited else f"not {given.name}"
            raise _disagreement(folder, f"the game {game.name}, {how}")
    elif stored.ladder and (file := changed_file(stored.ladder.game_files)) and Path(file).exists():
        log.warning("%s has changed; the ladder goes on with the rules that it has kept", file)
    return game


def _refuse_other_settings(
    stored: Experiment, folder: Path, settings: Settings, given: Map
) -> None:
    limits = settings.limits
    for key in filter(given.__contains__, Limits.model_fields):
        if (fixed := getattr(stored.limits, key)) != getattr(limits, key):
            shown = value_text(stored.limits.model_dump()[key])
            raise _disagreement(folder, f"no {key}" if fixed is None else f"{key}: {shown}")
    if given.get("openings"):
        dealt = settings.openings.for_seeds(stored.find_game(), stored.seeds, (), all_played=False)
        if dealt.openings != stored.openings:
            plies = len(stored.openings[0].split())
            book = stored.source.book
            which = f"the openings that {book} had then" if book else f"openings of {plies} plies"
            raise _disagreement(folder, which)


def _disagreement(folder: Path, fixed: str) -> InputError:
    return InputError(
        f"the ladder in {folder} was made with {fixed}. That is fixed, so that all its games can "
        "be compared: leave it out of the command, or start a ladder in another folder"
    )


def _new_ladder(
    name: str, game: Game, settings: Settings, values: Map, candidates: list[Candidate]
) -> Experiment:
    seeds, specs = tuple(range(DEFAULT_CAP)), [each.spec for each in candidates]
    openings = settings.openings.for_seeds(game, seeds, specs, all_played=False)
    shown = {"game": game.name} | {key: values[key] for key in _FIXED if key in values}
    return Experiment.of_game(
        game,
        name=name,
        config=to_yaml(from_python(shown, values.origin)),
        seeds=seeds,
        openings=openings.openings,
        source=openings.source,
        agents=(),
        limits=settings.limits,
        ladder=Ladder(game_reference=game.reference, game_files=dict(game.files)),
    )


def _candidates(
    agents: Sequence[Any], config: Config, game: Game, on_a_clock: bool
) -> list[Candidate]:
    """Expand the command's agents, or else the config's."""
    roster: Roster = config.values.get("agents", {})
    folder, mistakes = config.folder, config.mistakes
    if agents:
        written = [_agent(each) if isinstance(each, str | Path) else each for each in agents]
        where, folder = Where("ladder"), Path.cwd()
        roster = read_roster(from_python(written, where), where, "", mistakes)
        _refuse_a_shells_order(roster)
    context = OptionContext(game, folder, on_a_clock)
    return [each for entry in roster.values() for each in _of_entry(entry, context, mistakes)]


def _agent(written: str | Path) -> Any:
    if str(written).lower().endswith((".yaml", ".yml")) and "=" not in str(written):
        raise InputError(f"{written} is a config: give it as --config {written}")
    return agent_argument(str(written))


def _refuse_a_shells_order(roster: Roster) -> None:
    """Refuse files that a shell has sorted, step_10 before step_2: a ladder's order is final."""
    files = [file_of(entry.definition) for entry in roster.values() if entry.parts]
    if all(files) and files == sorted(files) != in_natural_order(files):
        raise InputError(
            f"{listing(files)} are not in the order of their numbers. Put their glob in quotes, "
            "so that arena sorts and names them; or, to keep this order, give each a name="
        )


def _of_entry(entry: Entry, context: OptionContext, mistakes: Mistakes) -> Iterator[Candidate]:
    entry = _with_globs_swept(entry, context.folder)
    families: dict[str, list[AgentSpec]] = {}
    for spec in playable(agents_of({entry.name: entry}, "", context, mistakes)):
        families.setdefault(spec.family, []).append(spec)
    are_in_order = split_version(entry.definition.get("type"), context.folder)
    for family in families if are_in_order else in_natural_order(families):
        yield from (Candidate(spec, _name(spec)) for spec in families[family])


def _with_globs_swept(entry: Entry, folder: Path) -> Entry:
    """Read an option such as `options.model=checkpoints/*.pt` as a sweep over those files."""
    definition = entry.definition.merged()
    for key, value in entry.definition.items():
        is_option = key not in ("type", "file", "folder", *FIXED_KEYS)
        if is_option and is_glob(value) and matches(split_pattern(value)[0], folder, Path.exists):
            sweep = definition.setdefault("sweep", Map(definition.where(key)))
            if isinstance(sweep, Map):
                sweep.put(key, definition.pop(key), entry.definition.where(key))
    return entry._replace(definition=definition)


def _name(spec: AgentSpec) -> str | None:
    """Give the name that the user chose, and the parts of it that a glob or a sweep gives."""
    parts = spec.family_parts
    family = spec.family
    if parts:  # arena made the name up
        family = parts.base if spec.is_submission else ""
    swept = [
        setting_label(option, text) if option not in spec.named_values else text
        for option, text in zip(spec.swept, map(value_text, spec.swept.values()), strict=True)
    ]
    if swept and "*" in family:
        return family.replace("*", joined(swept))
    return f"{family} {joined(swept)}".strip() or None
