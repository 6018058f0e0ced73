"""The experiment of `arena match`, and the name of its folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from ..errors import InputError
from ..experiment import DEFAULT_CAP, Experiment, Requirement, Sprt
from ..games import find_game
from ..mistakes import Mistakes, Where
from ..text import pick, split_reference, value_text
from .document import from_python
from .entries import file_of, read_entries, source_of
from .load import experiment_of, game_title, read_document
from .roster import agent_argument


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
        sprt = Sprt().model_dump(include={"elo0", "elo1"})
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
    return experiment.model_copy(update={"require": require})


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
