"""The function behind `arena.tune` and `arena tune`."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.api import Folder
from arena.common.errors import InputError, import_extra
from arena.config.load import ConfigSource
from arena.config.overrides import Changes
from arena.report.names import TUNED_CONFIG
from arena.running.session import RunOptions

from .outcome import Tuning
from .plan import make_plan
from .problem import load_problem

log = logging.getLogger(__name__)

_LARGEST_SEED = 2**32 - 1  # that Optuna's samplers take


def tune(
    config: ConfigSource,
    out: Folder | None = None,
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
    out: Folder | None,
    options: RunOptions,
    games: int | None,
    seed: int,
    sets: Changes,
) -> Tuning:
    if not 0 <= seed <= _LARGEST_SEED:
        raise InputError(f"--seed must be from 0 to {_LARGEST_SEED:,}, not {seed}")
    for module in ("optuna", "cmaes"):
        import_extra(module, extra="tune", package="optuna cmaes")
    from .run import run_tuning

    problem = load_problem(config, sets)
    plan = make_plan(problem, games and int(games))
    # Apart from the folder of `arena run`, whose tables a tuning must not overwrite.
    name = f"{problem.experiment.name}+seed={seed}" if seed else problem.experiment.name
    folder = Path("results", "tuning", name) if out is None else Path(out).expanduser()
    written = (folder / TUNED_CONFIG).resolve()
    if not isinstance(config, Mapping) and Path(config).expanduser().resolve() == written:
        raise InputError(f"the tuned agent would overwrite {config}; choose another --out")
    try:
        tuning = run_tuning(problem, plan, folder, options, seed)
    except KeyboardInterrupt:
        log.info("Interrupted. The same command goes on from the games in %s.", folder)
        raise
    for warning in tuning.results.warnings:
        log.warning("%s", warning)
    return tuning
