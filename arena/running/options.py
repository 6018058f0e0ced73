"""How and where to run an experiment. None of this changes a game."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..environment import available_cores
from ..experiment import Experiment
from ..text import pick, plural
from ..workers.pool import LocalPool, Pool, worker_count
from .pairing_queue import Redo

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    jobs: int | None = None
    scheduler: Any = None  # a Dask scheduler's address, or a client
    redo: Sequence[str] = ()
    redo_faults: bool = False
    skip_broken: bool = False
    progress: bool = True
    command: str = "arena.run(...) in Python"  # for the report to name

    def __post_init__(self) -> None:
        worker_count(self.jobs)

    def games_to_redo(self, experiment: Experiment) -> Redo:
        keys: dict[str, set[str]] = {}
        for spec in experiment.entrants:
            for name in (spec.family, spec.name):
                keys.setdefault(name, set()).add(spec.key)
        chosen = [keys[pick("agent to redo", name, keys)] for name in self.redo]
        return Redo(set().union(*chosen), self.redo_faults)


@contextlib.contextmanager
def open_pool(experiment: Experiment, options: RunOptions, games: int) -> Iterator[Pool]:
    """Workers for about this many games of the experiment's agents."""
    if options.scheduler is not None and games:
        from ..cluster.client import cluster_pool

        with cluster_pool(options.scheduler, experiment) as cluster:
            yield cluster
        return
    workers, cores = min(worker_count(options.jobs), max(games, 1)), available_cores()
    if experiment.is_timed and workers > cores:
        log.warning(
            "%d workers share %s, so agents that play against a clock get less done in "
            "their time and may lose on it; leave --jobs out for a fair result",
            workers,
            plural(cores, "core"),
        )
    with LocalPool(workers) as pool:
        # Where some agents may prove broken, their games are no reason to start workers.
        if games and not options.skip_broken:
            pool.start()
        yield pool
