"""The functions behind `arena.run`, `arena.analyse` and the commands that play games."""

import importlib
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .agent import Analysis
from .common.errors import InputError
from .common.text import say
from .config.load import ConfigSource, load_experiment
from .config.overrides import Changes
from .config.roster import one_agent
from .games import Position
from .model.experiment import Experiment
from .model.store import open_store
from .report.file_names import log_files
from .report.files import OwnFiles, writing_in
from .report.outputs import Report, mark_out_of_date, run_files
from .running.analysis import analyse_position, ready_agent
from .running.session import RunOptions, Session

if TYPE_CHECKING:
    from .report.results import Results

log = logging.getLogger(__name__)

StrPath = str | os.PathLike[str]

_MANY_GAMES = 100_000  # whose statistics take seconds


def run(
    config: ConfigSource,
    out: StrPath | None = None,
    *,
    jobs: int | None = None,
    set: Changes = (),
    redo: Sequence[str] = (),
    redo_faults: bool = False,
    skip_broken: bool = False,
    scheduler: Any = None,
    progress: bool = True,
    report: bool = True,
) -> "Results":
    """Play the games of a config that the run folder lacks, and write its tables and plots.

    `config` is a path, a shipped config's name or a dict. The other arguments are the flags of
    `arena run`; `scheduler` may also be a Dask client, and `report=False` is `--no-report`.
    """
    options = RunOptions(
        jobs=jobs,
        scheduler=scheduler,
        redo=[redo] if isinstance(redo, str) else redo,
        redo_faults=redo_faults,
        skip_broken=skip_broken,
        progress=progress,
    )
    return run_experiment(load_experiment(config, set), out, options, report=report)


def analyse(position: Position, agent: Any, *, all_moves: bool = False, seed: int = 0) -> Analysis:
    """Ask an agent about a position. `agent` is a shipped name, a file or a dict of options."""
    if not isinstance(position, Position):
        raise InputError('give a position, such as arena.position("connect4", "3 3")')
    with ready_agent(one_agent(agent, position.game), position) as ready:
        return analyse_position(ready, position, all_moves=all_moves, seed=seed)


def run_folder(experiment: Experiment, out: StrPath | None) -> Path:
    return Path("results", experiment.name) if out is None else Path(out).expanduser()


def run_experiment(
    experiment: Experiment,
    out: StrPath | None,
    options: RunOptions,
    *,
    report: bool = True,
    show: Callable[["Results"], None] = lambda results: None,
) -> "Results":
    """Play an experiment and write its files. `show` gets the results before any is written."""
    folder = run_folder(experiment, out)
    options.games_to_redo(experiment)  # refuses a wrong name before a folder is made
    with writing_in(folder, run_files(experiment, report=report)) as own:
        with ThreadPoolExecutor(1) as background:  # gone before drawing, which may fork
            results, interrupt = _play(experiment, own, options, background, report=report)
            for warning in results.warnings:
                log.warning("%s", warning)
        if report:
            Report(results, own).write(announce=options.progress, first=lambda: show(results))
        else:
            show(results)
            Report(results, own).write_csv_only()
    if interrupt:
        raise interrupt
    return results


def _play(
    experiment: Experiment,
    own: OwnFiles,
    options: RunOptions,
    background: Executor,
    *,
    report: bool,
) -> tuple["Results", KeyboardInterrupt | None]:
    """Play the missing games, while the `background` imports what the results need.

    With `until` or `sprt`, Ctrl-C is a fair way to stop, so it still gives results.
    """
    logs = {name: own.claim(file) for name, file in log_files(experiment).items()}
    with open_store(own.folder, create=True) as store, Session(options, store, logs) as session:
        # With pandas, this takes as long as the workers do to start and to load the agents.
        background.submit(importlib.import_module, "arena.report.results")
        experiment = session.check(experiment)
        from .report.results import Results

        if report and session.schedule.most_left:
            importing = background.submit(_import_drawing)
            if experiment.is_timed:  # it must not take a core from an agent on the clock
                importing.result()
        mark_out_of_date(own, experiment)
        interrupt = None
        try:
            experiment = session.play(experiment)
        except KeyboardInterrupt as error:
            if not ((experiment.until or experiment.sprt) and session.has_begun):
                raise
            experiment, interrupt = store.experiment(), error
        games = session.schedule.stored + session.schedule.pace.games
        if options.progress and games >= _MANY_GAMES:
            say("Working out the results...")
        rule = None if interrupt else session.schedule.rule
        return Results(own.folder, experiment, store.games(experiment), rule), interrupt


def _import_drawing() -> None:
    """Import Matplotlib and Jinja, which take half a second, while the workers play."""
    from .report import page, plots  # noqa: F401
