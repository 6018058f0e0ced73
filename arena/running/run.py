"""A whole run: from an experiment to its stored games."""

import contextlib
import logging
import platform
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from ..errors import InputError
from ..experiment import AgentSpec, Experiment, depends_hint
from ..progress import Progress
from ..store import Store
from ..text import pick, plural
from ..version import VERSION
from ..workers.cores import available_cores
from ..workers.pool import LocalPool, Pool, worker_count
from .agent_checks import CouldBeSkipped, check_agents
from .dispatch import play_schedule
from .earlier_run import explain_ignored_edits, explain_replays, in_doubt, stored_agents
from .identity import Identities
from .pairing_queue import Redo
from .schedule import Schedule

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How to run an experiment. None of this changes a game."""

    jobs: int | None = None
    scheduler: Any = None  # a Dask scheduler's address, or a client
    redo: Sequence[str] = ()
    redo_faults: bool = False
    skip_broken: bool = False
    progress: bool = True

    def __post_init__(self) -> None:
        worker_count(self.jobs)

    def games_to_redo(self, experiment: Experiment) -> Redo:
        keys: dict[str, set[str]] = {}
        for spec in experiment.entrants:
            for name in (spec.family, spec.name):
                keys.setdefault(name, set()).add(spec.key)
        chosen = [keys[pick("agent to redo", name, keys)] for name in self.redo]
        return Redo(set().union(*chosen), self.redo_faults)


def play_missing(
    experiment: Experiment,
    store: Store,
    options: RunOptions,
    before_storing: Callable[[], None] | None = None,
) -> Experiment:
    """Play the games that the store lacks, and return the experiment as it was stored."""
    earlier = stored_agents(store)
    identities = Identities(earlier)
    experiment = identities.applied(experiment)
    schedule = Schedule(experiment, store, options.games_to_redo(experiment))
    expected = schedule.unfinished
    with contextlib.ExitStack() as pools:
        pool = pools.enter_context(open_pool(experiment, options, expected))
        # Local workers are starting meanwhile, and will find everything compiled.
        checked = identities.applied(_vetted(experiment, earlier, store, options))
        checked = checked.model_copy(update=_provenance())
        if before_storing:
            before_storing()
        if _standing(checked) != _standing(experiment):
            schedule = Schedule(checked, store, options.games_to_redo(checked))
        if options.progress and not schedule.unfinished:
            hint = depends_hint(checked.entrants)
            print(f"Nothing to play: every game is stored.{hint}", file=sys.stderr)
        with GameProgress(schedule, shown=options.progress and schedule.unfinished > 0) as bar:
            while True:
                if expected < min(schedule.unfinished, worker_count(options.jobs)):
                    pools.close()  # it was opened for fewer games than a new key calls for
                    expected = schedule.unfinished
                    pool = pools.enter_context(open_pool(checked, options, expected))
                explain_replays(checked, earlier, store)
                store.set_experiment(checked)
                finished = play_schedule(schedule, pool, store, identities, bar.show)
                earlier, checked = checked.entrants, identities.applied(checked)
                if finished:
                    break
                schedule = Schedule(checked, store, options.games_to_redo(checked))
    store.set_experiment(checked)
    explain_ignored_edits(checked, identities.edited)
    return checked


def _vetted(
    experiment: Experiment, earlier: Sequence[AgentSpec], store: Store, options: RunOptions
) -> Experiment:
    # On a cluster, an agent finds only the files that were sent with it.
    everyone = {spec.base_key for spec in experiment.entrants}
    tried = in_doubt(experiment.entrants, earlier, store) if options.scheduler is None else everyone
    try:
        return check_agents(experiment, skip_broken=options.skip_broken, tried=tried)
    except CouldBeSkipped as error:
        raise InputError(f"{error}\n--skip-broken plays on without such agents.") from None


def _standing(experiment: Experiment) -> list[object]:
    return [(spec.key, spec.status, spec.data, list(spec.own_data)) for spec in experiment.entrants]


@contextlib.contextmanager
def open_pool(experiment: Experiment, options: RunOptions, games: int) -> Iterator[Pool]:
    """Workers for about this many games of the experiment's agents."""
    if options.scheduler is not None and games:
        from ..cluster.client import cluster_pool

        with cluster_pool(options.scheduler, experiment) as cluster:
            yield cluster
        return
    workers, cores = min(worker_count(options.jobs), max(games, 1)), available_cores()
    timed = experiment.limits.time_limit or any(spec.timed for spec in experiment.entrants)
    if timed and workers > cores:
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


def _provenance() -> dict[str, Any]:
    from_cli = "arena.cli.app" in sys.modules
    return {
        "command": shlex.join(["arena", *sys.argv[1:]]) if from_cli else "arena.run(...) in Python",
        "versions": {
            "arena": VERSION,
            "python": platform.python_version(),
            "numba": metadata.version("numba"),
        },
    }


class GameProgress(Progress):
    """One count of games, though a run may go on under a new schedule."""

    def __init__(self, schedule: Schedule, *, shown: bool) -> None:
        super().__init__(schedule.unfinished, shown=shown)
        self._schedule, self._earlier = schedule, 0

    def show(self, schedule: Schedule) -> None:
        if schedule is not self._schedule:
            self._schedule, self._earlier = schedule, self._done
        done = self._earlier + schedule.pace.games
        self.update(done, done + schedule.unfinished, schedule.seconds_left)
