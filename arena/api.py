"""The functions behind `arena.run`, `arena.analyse` and the commands that play games."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .agent import Analysis
from .experiment.document import from_python
from .experiment.entries import file_of, read_entries, source_of, split_file
from .experiment.load import Config, load_experiment
from .experiment.mistakes import Mistakes, Where
from .experiment.model import Experiment
from .experiment.roster import agent_argument, one_agent
from .games import Position, find_game
from .running import thinking
from .running.run import How, play_missing
from .store import locked, open_store

if TYPE_CHECKING:
    from .results import Results

log = logging.getLogger(__name__)

Folder = str | os.PathLike[str]


def run(
    config: Config,
    out: Folder | None = None,
    *,
    jobs: int | None = None,
    set: Sequence[str] = (),
    redo: Sequence[str] = (),
    redo_faults: bool = False,
    skip_broken: bool = False,
    scheduler: Any = None,
    progress: bool = True,
) -> "Results":
    """Play the games of a config that the run folder lacks, and write its tables and plots.

    `config` is a path, a shipped config's name or a dict. The other arguments are the flags of
    `arena run`; `scheduler` may also be a Dask client.
    """
    how = How(
        jobs=jobs,
        scheduler=scheduler,
        redo=_listed(redo),
        redo_faults=redo_faults,
        skip_broken=skip_broken,
        progress=progress,
    )
    return run_experiment(load_experiment(config, _listed(set)), out, how)


def analyse(position: Position, agent: Any, *, all_moves: bool = False, seed: int = 0) -> Analysis:
    """What an agent makes of a position. `agent` is a shipped name, a file or a dict of options."""
    with thinking.ready_agent(one_agent(agent, position.game), position) as ready:
        return thinking.analyse(ready, position, all_moves=all_moves, seed=seed)


def run_folder(experiment: Experiment, out: Folder | None) -> Path:
    return Path("results", experiment.name) if out is None else Path(out).expanduser()


def run_experiment(experiment: Experiment, out: Folder | None, how: How) -> "Results":
    folder = run_folder(experiment, out)
    how.games_to_redo(experiment)  # refuses a wrong name before a folder is made
    with locked(folder):
        with open_store(folder, create=True) as store:
            experiment = play_missing(experiment, store, how)
            table = store.games(experiment)
        from . import report  # pandas and Matplotlib can wait until the games are safe
        from .results import Results

        results = Results(folder, experiment, table)
        report.write(results)
    for warning in results.warnings:
        log.warning("%s", warning)
    return results


def match_experiment(
    game: str, agents: Sequence[str], settings: dict[str, Any], sets: Sequence[str]
) -> Experiment:
    """The experiment of `arena match`: the first AGENT against the second. Each may be a glob."""
    game = find_game(game).name
    first, second = (agent_argument(agent) for agent in agents)
    where, mistakes = Where("match"), Mistakes()
    entries = read_entries(from_python([first, second], where), where, "agents", mistakes)
    mistakes.raise_any()
    names = list(entries)
    titles = [_title(name, entries[name]) for name in names]
    # More seeds extend the same folder; any other setting makes another match.
    variation = [f"{key}={_brief(value)}" for key, value in settings.items() if key != "seeds"]
    config = {
        "game": game,
        **settings,
        "agents": {names[0]: entries[names[0]]},
        "opponents": {name: entries[name] for name in names[1:]},
    }
    title = "+".join([f"{game}-{'-vs-'.join(titles)}", *variation])
    return load_experiment(config, sets, name=title)


def _title(name: str, definition: Any) -> str:
    """An agent in a run folder's name. Two students' players.py must not share a folder."""
    options = name.split("[", 1)[1:]
    if (file := file_of(definition)) is None:
        command = source_of(definition)
        return "_".join([command, *options]) if command else name
    path, member = split_file(file)
    steps = [*Path(path).parent.parts[-2:], Path(path).stem, member, *options]
    return "_".join(filter(None, (step.strip("*./\\") for step in steps)))


def _brief(value: Any) -> str:
    return "_".join(map(str, value.values())) if isinstance(value, dict) else str(value)


def _listed(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values
