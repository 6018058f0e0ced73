"""A whole tuning in one folder: the search, the play-off, the check and their files."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from arena.api import StrPath
from arena.common.errors import InputError, import_extra
from arena.common.progress import Progress
from arena.config.load import ConfigSource
from arena.config.normalise import unused_name
from arena.config.overrides import Changes
from arena.model.experiment import AgentSpec, Experiment
from arena.model.store import open_store
from arena.report.file_names import TUNED_CONFIG, TUNING
from arena.report.files import OwnFiles, write_csv, write_text, writing_in
from arena.report.outputs import Report, run_files
from arena.report.plots.parts import write_png
from arena.report.results import Results
from arena.running.session import RunOptions, Session

from .outcome import (
    Tuning,
    config_text,
    gain,
    importances,
    replayed_seeds,
    trial_table,
    tuned_definition,
    untried,
    verdict,
    warn_of_repeats,
    warn_of_trials,
)
from .plan import Plan, StageRunner, Trial, make_plan
from .plots import options_plot, search_plot
from .problem import Problem, load_problem

log = logging.getLogger(__name__)

_LARGEST_SEED = 2**32 - 1  # that Optuna's samplers take


def tune(
    config: ConfigSource,
    out: StrPath | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    set: Changes = (),
    scheduler: Any = None,
    progress: bool = True,
) -> Tuning:
    """Search the ranges under an agent's `tune:` key, and check the winner on fresh seeds.

    `config` is a path, a shipped config's name or a dict. The other arguments are the flags of
    `arena tune`; `scheduler` may also be a Dask client. The same call resumes an interrupted one.
    """
    options = RunOptions(jobs=jobs, scheduler=scheduler, progress=progress)
    return tune_config(config, out, options, games, seed, set)


def tune_config(
    config: ConfigSource,
    out: StrPath | None,
    options: RunOptions,
    games: int | None,
    seed: int,
    sets: Changes,
) -> Tuning:
    if not 0 <= seed <= _LARGEST_SEED:
        raise InputError(f"--seed must be from 0 to {_LARGEST_SEED:,}, not {seed}")
    for module in ("optuna", "cmaes"):
        import_extra(module, extra="tune", package="optuna cmaes")

    problem = load_problem(config, sets)
    plan = make_plan(problem, games and int(games))
    # Apart from the folder of `arena run`, whose tables a tuning must not overwrite.
    name = f"{problem.experiment.name}+seed={seed}" if seed else problem.experiment.name
    folder = Path("results", "tuning", name) if out is None else Path(out).expanduser()
    written = (folder / TUNED_CONFIG).resolve()
    if not isinstance(config, Mapping) and Path(config).expanduser().resolve() == written:
        raise InputError(f"the tuned agent would overwrite {config}; choose another --out")
    try:
        tuning = _run(problem, plan, folder, options, seed)
    except KeyboardInterrupt:
        log.info("Interrupted. The same command goes on from the games in %s.", folder)
        raise
    for warning in tuning.results.warnings:
        log.warning("%s", warning)
    return tuning


def _run(problem: Problem, plan: Plan, folder: Path, options: RunOptions, seed: int) -> Tuning:
    from .search import play_off, search  # which needs the extra

    everyone = plan.search.model_copy(update={"agents": (problem.agent.start, *problem.extremes)})
    warn_of_repeats(plan)
    wanted = [*run_files(plan.check), *TUNING, TUNED_CONFIG]
    with writing_in(folder, wanted) as own:
        with open_store(folder, create=True) as store:
            with Session(options, store) as session:
                to_try = (problem.agent.start, *everyone.opponents)
                session.check(everyone, tasks=plan.games, to_try=to_try)
                session.wait_until_ready()
                with Progress(plan.games, shown=options.progress) as bar:
                    runner = StageRunner(session, store, bar, plan.games)
                    trials, combinations = search(problem, plan, runner, seed)
                    winner = play_off(trials, plan, runner)
                    check = _check(problem, plan, winner.spec)
                    runner.play(check, check.agents)
                    runner.finish()
                check = session.identities.applied(check)
            # No game is missing by now; this makes the folder an ordinary run of the check.
            with Session(replace(options, progress=False), store) as session:
                check = session.play(session.check(check))
            results = Results(folder, check, store.games(check))
        warn_of_trials(trials, runner.first_fault)
        inside = [(trial.point, trial.score) for trial in trials if trial.point is not None]
        tuning = Tuning(
            options=winner.values,
            agent=tuned_definition(problem, winner.spec),
            difference=gain(results),
            verdict=verdict(results, plan),
            importance=importances(problem.space, *zip(*inside, strict=True)),
            trials=trial_table(trials, winner),
            results=results,
            untried=untried(problem, combinations),
        )
        _write(own, tuning, problem, trials, winner, fair=not replayed_seeds(results, plan))
    return tuning


def _check(problem: Problem, plan: Plan, winner: AgentSpec) -> Experiment:
    start = problem.agent.start
    name = unused_name(f"{start.name}-tuned", [spec.name for spec in plan.check.entrants])
    tuned = winner.model_copy(update={"name": name, "family": name, "family_parts": None})
    check = plan.check.model_copy(update={"agents": (start, tuned)})
    return check.model_copy(update={"config": config_text(problem, check)})


def _write(
    own: OwnFiles, tuning: Tuning, problem: Problem, trials: list[Trial], winner: Trial, fair: bool
) -> None:
    course = search_plot(problem.agent.name, trials, winner, tuning.difference, fair=fair)
    options = options_plot(problem.space, trials, winner, tuning.importance)
    own.sync(
        {
            TUNED_CONFIG: partial(write_text, [tuning.results.experiment.config]),
            "trials.csv": partial(write_csv, tuning.trials),
            "tuning.txt": partial(write_text, [f"{tuning}\n"]),
            "plots/search.png": partial(write_png, course),
            "plots/importance.png": partial(write_png, options),
        }
    )
    Report(tuning.results, own).write()
