"""The experiment of `arena match`, and the name of its folder."""

import contextlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from arena.agent import OptionContext
from arena.common.errors import InputError
from arena.common.text import pick, split_reference, value_text
from arena.games import Game, find_game
from arena.model.experiment import DEFAULT_CAP, AgentSpec, Experiment, Requirement, Sprt, digest
from arena.stats.interval import elo
from arena.usercode.files import folder_digest

from .document import from_python
from .entries import file_of, read_entries, source_of
from .load import experiment_of, game_title, read_document
from .mistakes import Mistakes, Where
from .roster import agent_argument
from .settings import Settings


def match_experiment(
    game: str,
    agents: Sequence[str],
    settings: dict[str, Any],
    sets: Sequence[str],
    require: str | None = None,
) -> Experiment:
    """The first AGENT against the second. Each may be a glob."""
    if require is not None:
        require = pick("requirement", require, get_args(Requirement))
    rules = find_game(game)
    first, second = (agent_argument(agent) for agent in agents)
    where, mistakes = Where("match"), Mistakes()
    entries = read_entries(from_python([first, second], where), where, "agents", mistakes)
    mistakes.raise_any()
    if len(names := list(entries)) != len(agents):
        raise InputError("a match takes one AGENT a side; for more, write a config (`arena init`)")
    titles = [_title(name, entries[name]) for name in names]
    if settings.get("sprt") is True:  # spelled out, for the folder's name and the stored config
        sprt = _bounds(require, settings, rules).model_dump(include={"elo0", "elo1"})
        settings = {"seeds": DEFAULT_CAP, **settings, "sprt": sprt}
    # More seeds, or a smaller `within`, extend the same folder; all else makes another match.
    variation = [f"{k}={_brief(v)}" for k, v in settings.items() if k not in ("seeds", "within")]
    config = {
        "game": rules.name if rules.reference == rules.name else game,
        **settings,
        "agents": {names[0]: entries[names[0]]},
        "opponents": {names[1]: entries[names[1]]},
    }
    title = "+".join([f"{game_title(rules)}-{'-vs-'.join(titles)}", *variation])
    experiment = experiment_of(read_document(config, sets, name=title, source="match"))
    if require is None:
        return experiment
    return _told_apart(experiment).model_copy(update={"require": require})


def _bounds(require: str | None, settings: dict[str, Any], game: Game) -> Sprt:
    """For no-worse, the test is between losing `within` points and losing nothing."""
    within = {key: value for key, value in settings.items() if key == "within"}
    if require == "no-worse":
        with contextlib.suppress(ValidationError):  # the config as a whole will report it
            least = 0.5 - Settings.read(within, OptionContext(game, Path.cwd())).within / 100
            loss = float(elo(least))
            return Sprt(elo0=max(math.ceil(loss) or round(loss, 2), -1000), elo1=0)
    return Sprt()


def _told_apart(experiment: Experiment) -> Experiment:
    """Give equal code a key for each folder, if the folders' other files differ.

    With one key it would pass unplayed, though compiled code may read other weights unseen.
    """
    folders: dict[str, set[Path]] = {}
    for spec in filter(lambda spec: spec.files, experiment.entrants):
        folders.setdefault(spec.key, set()).add(Path(spec.files[0]).parent)
    contents = {f: folder_digest(f) for own in folders.values() if len(own) > 1 for f in own}

    def with_its_folder(spec: AgentSpec) -> AgentSpec:
        if len({contents.get(folder) for folder in folders.get(spec.key, ())}) < 2:
            return spec
        key = digest(spec.key, contents[Path(spec.files[0]).parent])
        return spec.model_copy(update={"key": key, "base_key": key})

    return experiment.with_entrants(with_its_folder)


def _title(name: str, definition: Any) -> str:
    """An agent in a run folder's name. Two students' players.py must not share a folder."""
    options = name.split("[", 1)[1:]
    if (file := file_of(definition)) is None:
        command = source_of(definition)
        return "_".join([command, *options]) if command else name
    path, member = split_reference(file)
    steps = [*Path(path).parent.parts[-2:], Path(path).stem, member or "", *options]
    return "_".join(filter(None, (step.strip("*./\\") for step in steps)))


def _brief(value: Any) -> str:
    return "_".join(map(value_text, value.values())) if isinstance(value, dict) else str(value)
