"""The experiment of `arena match`, and the name of its folder."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from arena.common.errors import InputError
from arena.common.text import pick, split_reference, value_text
from arena.games import find_game
from arena.model.experiment import (
    DEFAULT_CAP,
    DEFAULT_WITHIN,
    AgentSpec,
    Experiment,
    Requirement,
    Sprt,
    digest,
)
from arena.stats.interval import elo
from arena.usercode.files import folder_digest

from .document import from_python
from .load import experiment_of, game_title, read_config
from .mistakes import Mistakes, Where
from .normalise import Entry, file_of, read_roster
from .overrides import agent_argument
from .settings import read_points


def match_experiment(
    game: str,
    agents: Sequence[str],
    settings: dict[str, Any],
    sets: Sequence[str],
    require: str | None = None,
) -> Experiment:
    """Make the experiment in which the first AGENT plays the second. Each may be a glob."""
    if require is not None:
        require = pick("requirement", require, get_args(Requirement))
    rules = find_game(game)
    first, second = _two_entries(agents)
    if settings.get("sprt") is True:  # spelled out, for the folder's name and the stored config
        sprt = _sprt_for(require, settings.get("within", DEFAULT_WITHIN))
        bounds = sprt.model_dump(include={"elo0", "elo1"})
        settings = {"seeds": DEFAULT_CAP, **settings, "sprt": bounds}

    # More seeds, or a smaller `within`, extend the same folder; all else makes another match.
    variation = [f"{k}={_brief(v)}" for k, v in settings.items() if k not in ("seeds", "within")]
    name = "+".join([f"{game_title(rules)}-{_title(first)}-vs-{_title(second)}", *variation])
    written = {
        "game": rules.name if rules.reference == rules.name else game,
        **settings,
        "agents": {first.name: first.definition},
        "opponents": {second.name: second.definition},
    }
    config = read_config(written, sets, name=name, origin="match")
    # Written out as above, a name that arena made up looks like one that the user chose.
    for roster, entry in ((config.values["agents"], first), (config.values["opponents"], second)):
        if entry.name in roster:
            roster[entry.name] = roster[entry.name]._replace(parts=entry.parts)

    experiment = experiment_of(config)
    if require is None:
        return experiment
    return _with_a_key_for_each_folder(experiment).model_copy(update={"require": require})


def _two_entries(agents: Sequence[str]) -> list[Entry]:
    """Read both sides as one roster, so that their names differ."""
    where, mistakes = Where("match"), Mistakes()
    written = from_python([agent_argument(agent) for agent in agents], where)
    roster = read_roster(written, where, "agents", mistakes)
    mistakes.raise_any()
    if len(roster) != 2:
        raise InputError("a match takes one AGENT a side; for more, write a config (`arena init`)")
    return list(roster.values())


def _sprt_for(require: str | None, within: Any) -> Sprt:
    """Choose the test. For no-worse, it is between losing `within` points and losing nothing."""
    if require == "no-worse":
        with contextlib.suppress(ValueError):  # the config as a whole will report it
            loss = float(elo(0.5 - read_points(within) / 100))
            return Sprt(elo0=max(math.ceil(loss) or round(loss, 2), -1000), elo1=0)
    return Sprt()


def _with_a_key_for_each_folder(experiment: Experiment) -> Experiment:
    """Give copies of the same code different keys, if their folders' other files differ.

    With one key they would meet a requirement unplayed, though compiled code may read other weights
    without being seen to.
    """
    folders: dict[str, set[Path]] = defaultdict(set)
    for spec in experiment.entrants:
        if spec.files:
            folders[spec.key].add(Path(spec.files[0]).parent)
    contents = {
        key: {folder: folder_digest(folder) for folder in copies}
        for key, copies in folders.items()
        if len(copies) > 1
    }

    def with_its_folder(spec: AgentSpec) -> AgentSpec:
        copies = contents.get(spec.key, {})
        if len(set(copies.values())) < 2:
            return spec
        key = digest(spec.key, copies[Path(spec.files[0]).parent])
        return spec.model_copy(update={"key": key, "base_key": key})

    return experiment.with_entrants(with_its_folder)


def _title(entry: Entry) -> str:
    """Write an agent for a run folder's name. Two students' players.py must not share a folder."""
    if not entry.source:
        return entry.name
    options = entry.name.split("[", 1)[1:]
    if not file_of(entry.definition):
        return "_".join([entry.source, *options])
    path, member = split_reference(entry.source)
    steps = [*Path(path).parent.parts[-2:], Path(path).stem, member or "", *options]
    return "_".join(filter(None, (step.strip("*./\\") for step in steps)))


def _brief(value: Any) -> str:
    return "_".join(map(value_text, value.values())) if isinstance(value, dict) else str(value)
