"""A whole run: from an experiment to its stored games."""

import contextlib
import logging
import platform
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from arena.common.environment import available_cores
from arena.common.errors import InputError
from arena.common.progress import Progress
from arena.common.text import plural, say
from arena.common.version import VERSION
from arena.model.experiment import Experiment
from arena.model.store import Store

from .agent_checks import CouldBeSkipped, check_agents, check_without_tables
from .dispatch import play_schedule
from .earlier_run import EarlierRun
from .options import RunOptions
from .schedule import Schedule
from .workers.pool import LocalPool, Pool, worker_count
from .workers.warm_up import WarmUp

log = logging.getLogger(__name__)


class Run:
    """Playing the games that a store lacks: `start`, then `play`, inside a `with`.

    Between the two, workers are getting ready and the store is as it was.
    """

    _experiment: Experiment
    _schedule: Schedule
    _pool: Pool

    def __init__(
        self,
        experiment: Experiment,
        store: Store,
        options: RunOptions,
        logs: Mapping[str, Path] = {},
    ) -> None:
        """`logs` are the files for what agents print, by their names."""
        self._store, self._options, self._logs = store, options, logs
        self._earlier = EarlierRun(store)
        self._identities = self._earlier.identities(experiment)
        self._open_pools = contextlib.ExitStack()
        self._warm_up: WarmUp | None = None
        self.has_begun = False  # the store describes this run
        self._reschedule(self._identities.applied(experiment))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open_pools.close()

    @property
    def games_to_play(self) -> int:
        """At most."""
        return self._schedule.most_left

    @property
    def games_in_all(self) -> int:
        return self._schedule.stored + self._schedule.pace.games + self.games_to_play

    def start(self) -> None:
        """Start the workers, and check the agents meanwhile."""
        self._open_pool()
        checked = self._identities.applied(self._checked()).model_copy(update=self._provenance())
        if forgotten := [
            s for s in checked.entrants if s.own_data and self._earlier.is_forgotten(s)
        ]:
            for spec in forgotten:
                self._identities.note_what_was_learnt(spec)
            checked = self._identities.applied(checked)
        if _scheduling_facts(checked) != _scheduling_facts(self._experiment):
            self._reschedule(checked)
        self._experiment = checked
        if self._options.scheduler is None:
            self._warm_up = WarmUp(self._pool, checked, self._schedule.agents_with_games)

    def play(self) -> Experiment:
        """Returns the experiment as it was stored."""
        if self._warm_up:
            self._warm_up.wait()
        if self._options.progress and not self.games_to_play:
            hint = " A log gets only new games: use --redo AGENT." if self._logs else ""
            say(f"Nothing to play: every game is stored.{hint}")
        shown = self._options.progress and self.games_to_play > 0
        with _GameProgress(self._schedule, shown=shown) as bar:
            while not self._play_schedule(bar):
                self._experiment = self._identities.applied(self._experiment)
                rechecked = check_without_tables(self._experiment, self._pool)
                self._reschedule(self._identities.applied(rechecked))
        self._open_pools.close()  # the workers' memory is needed for the results
        self._store_as_left()
        return self._experiment

    def _store_as_left(self) -> None:
        """With the files that agents write as they now are, so that the next run sees an edit."""
        self._experiment = self._identities.applied(self._experiment)
        self._store.set_experiment(self._experiment)

    def _play_schedule(self, bar: "_GameProgress") -> bool:
        """False if an agent has turned out to need another key."""
        if self._pool_games < min(self.games_to_play, worker_count(self._options.jobs)):
            self._open_pools.close()  # it was opened for fewer games than a new key calls for
            self._open_pool()
        self._earlier.explain_replays(self._experiment)
        self._store.set_experiment(self._experiment)
        self.has_begun = True
        self._earlier = EarlierRun(self._store, self._experiment)  # to any next schedule
        try:
            return play_schedule(
                self._schedule, self._pool, self._store, self._identities, bar.show, self._logs
            )
        except KeyboardInterrupt:
            self.close()
            self._store_as_left()
            raise

    def _reschedule(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._schedule = Schedule(experiment, self._store, self._options.games_to_redo(experiment))

    def _open_pool(self) -> None:
        self._pool_games = self.games_to_play
        pool = open_pool(self._experiment, self._options, self._pool_games)
        self._pool = self._open_pools.enter_context(pool)

    def _checked(self) -> Experiment:
        experiment, playing = self._experiment, self._schedule.agents_with_games
        tried = self._earlier.in_doubt(experiment.entrants)
        unchanged = self._earlier.unchanged(experiment, {spec.key for spec in playing})
        if self._options.scheduler is not None:  # there, an agent finds only the files sent along
            tried = {spec.base_key for spec in experiment.entrants}
        try:
            return check_agents(
                experiment,
                skip_broken=self._options.skip_broken,
                tried=tried,
                unchanged=unchanged,
                pool=self._pool,
            )
        except CouldBeSkipped as error:
            raise InputError(f"{error}\n--skip-broken plays on without such agents.") from None

    def _provenance(self) -> dict[str, Any]:
        versions = {
            "arena": VERSION,
            "python": platform.python_version(),
            "numba": metadata.version("numba"),
        }
        return {"command": self._options.command, "versions": versions}


def play_missing(experiment: Experiment, store: Store, options: RunOptions) -> Experiment:
    """A `Run`, with nothing to do between its steps."""
    with Run(experiment, store, options) as run:
        run.start()
        return run.play()


@contextlib.contextmanager
def open_pool(experiment: Experiment, options: RunOptions, games: int) -> Iterator[Pool]:
    """Workers for about this many games of the experiment's agents."""
    if options.scheduler is not None and games:
        from .cluster.client import cluster_pool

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


def _scheduling_facts(experiment: Experiment) -> list[object]:
    return [(spec.key, spec.status, spec.data, list(spec.own_data)) for spec in experiment.entrants]


class _GameProgress(Progress):
    """One count of games, though a run may go on under a new schedule."""

    def __init__(self, schedule: Schedule, *, shown: bool) -> None:
        super().__init__(schedule.most_left, shown=shown)
        self._schedule, self._done_before = schedule, 0

    def show(self, schedule: Schedule) -> None:
        if schedule is not self._schedule:
            self._schedule, self._done_before = schedule, self._done
        done = self._done_before + schedule.pace.games
        self.update(done, done + schedule.most_left, schedule.seconds_left)
