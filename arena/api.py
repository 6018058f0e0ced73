"""The functions behind `arena.run`, `arena.analyse` and the commands that play games."""

import json
import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .agent import Analysis
from .analysis import analyse_position, ready_agent
from .config.load import Config, load_experiment
from .config.roster import one_agent
from .errors import InputError
from .experiment import Experiment
from .games import Position
from .running.run import RunOptions, play_missing
from .store import open_store

if TYPE_CHECKING:
    from .results import Results

log = logging.getLogger(__name__)

Folder = str | os.PathLike[str]


def run(
    config: Config,
    out: Folder | None = None,
    *,
    jobs: int | None = None,
    set: Sequence[str] | Mapping[str, Any] = (),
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
    options = RunOptions(
        jobs=jobs,
        scheduler=scheduler,
        redo=_listed(redo),
        redo_faults=redo_faults,
        skip_broken=skip_broken,
        progress=progress,
    )
    return run_experiment(load_experiment(config, _listed(set)), out, options)


def analyse(position: Position, agent: Any, *, all_moves: bool = False, seed: int = 0) -> Analysis:
    """What an agent makes of a position. `agent` is a shipped name, a file or a dict of options."""
    if not isinstance(position, Position):
        raise InputError('give a position, such as arena.position("connect4", "3 3")')
    with ready_agent(one_agent(agent, position.game), position) as ready:
        return analyse_position(ready, position, all_moves=all_moves, seed=seed)


def run_folder(experiment: Experiment, out: Folder | None) -> Path:
    return Path("results", experiment.name) if out is None else Path(out).expanduser()


def run_experiment(experiment: Experiment, out: Folder | None, options: RunOptions) -> "Results":
    from . import report  # with pandas, which `analyse` does without
    from .results import Results

    folder = run_folder(experiment, out)
    options.games_to_redo(experiment)  # refuses a wrong name before a folder is made
    with report.writing_in(folder, report.run_files(experiment)) as own:
        with open_store(folder, create=True) as store:
            experiment = play_missing(
                experiment, store, options, lambda: report.mark_out_of_date(own)
            )
            table = store.games(experiment)
        results = Results(folder, experiment, table)
        report.write(results)
    for warning in results.warnings:
        log.warning("%s", warning)
    return results


def _listed(values: Sequence[str] | Mapping[str, Any]) -> Sequence[str]:
    if isinstance(values, Mapping):
        return [f"{key}={json.dumps(value, default=str)}" for key, value in values.items()]
    return [values] if isinstance(values, str) else values
