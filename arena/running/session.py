"""The owner of a run: its workers, its store, and what is known of its agents."""

import collections
import contextlib
import functools
import itertools
import platform
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from arena.common.errors import InputError, warn_once
from arena.common.processes import available_cores
from arena.common.progress import Progress
from arena.common.text import pick, plural, say
from arena.common.version import VERSION
from arena.config.openings import with_every_seed
from arena.model.experiment import AgentSpec, Experiment
from arena.model.names import agent_labels
from arena.model.store import Store

from .checks import CouldBeSkipped, WarmUp, check_agents, needs_loading, tried_agents
from .dispatch import play_schedule
from .earlier_run import EarlierRun
from .identity import Identities
from .learners import Learners
from .schedule import Redo, Schedule
from .standing import standing
from .workers.pool import Answer, LocalPool, Pool, result_of, worker_count

_TASKS_AHEAD = 4  # for each worker
_IF_IT_DOES_NOT_LEARN = "If copies of it can share that file, list it under its `writes`"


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

    @property
    def provenance(self) -> dict[str, Any]:
        """What an experiment records of the command that played it."""
        versions = {
            "arena": VERSION,
            "python": platform.python_version(),
            "numba": metadata.version("numba"),
        }
        return {"command": self.command, "versions": versions}

    def games_to_redo(self, experiment: Experiment) -> Redo:
        """Find the agents that `redo` names, each by its name, its family or its label."""
        keys: dict[str, set[str]] = {}
        for spec in experiment.entrants:
            for name in (spec.family, spec.name):
                keys.setdefault(name, set()).add(spec.key)
        labels = agent_labels(experiment)
        for spec in experiment.entrants:
            keys.setdefault(labels[spec.name], {spec.key})
        chosen = [keys[pick("agent to redo", name, keys)] for name in self.redo]
        return Redo(set().union(*chosen), self.redo_faults)


class Session:
    """Every command that uses workers goes through one: `check`, and then `play` or `map`.

    Only `play` needs a store. `logs` are the files for what agents print, by the agents' names.
    A ladder brings its own `identities`, and takes nothing from the run that the store describes.
    """

    def __init__(
        self,
        options: RunOptions,
        store: Store | None = None,
        logs: Mapping[str, Path] = {},
        identities: Identities | None = None,
    ) -> None:
        self._options, self._store, self._logs = options, store, logs
        self._is_remote = options.scheduler is not None
        self._earlier = EarlierRun(None if identities else store)
        self.identities = identities or self._earlier.identities()
        self._learners = Learners()
        self._schedule: Schedule | None = None
        self._local: LocalPool | None = None
        self._cluster: Pool | None = None
        self._open_pools = contextlib.ExitStack()
        self._warm_up: WarmUp | None = None
        self.has_begun = False  # the store describes this run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the workers. Any later call starts new ones."""
        self._local = self._cluster = self._warm_up = None
        self._open_pools.close()

    @property
    def schedule(self) -> Schedule:
        """The schedule of the experiment that was last planned or played."""
        assert self._schedule
        return self._schedule

    def plan(self, experiment: Experiment) -> Schedule:
        """Find which games the store lacks, as far as is known before any agent runs."""
        for spec in experiment.entrants:
            self.identities.note_what_was_learnt(spec)
        return self._reschedule(self.identities.applied(self._earlier.handed_on(experiment)))

    def check(
        self, experiment: Experiment, *, tasks: int = 0, to_try: Collection[AgentSpec] = ()
    ) -> Experiment:
        """Start the workers and check the agents. Give the experiment with their true keys.

        `tasks` is about how many the workers will get, if those are not the experiment's games.
        Outside agents that are `to_try` play a little, to show which files they read.
        """
        experiment = self.plan(experiment).experiment
        to_load = sum(map(needs_loading, experiment.entrants))
        self._open(experiment, tasks or self.schedule.most_left, to_load)
        # On a cluster an agent finds only the files sent along, so all must show what they read.
        tried = {spec.base_key for spec in (experiment.entrants if self._is_remote else to_try)}
        tried |= self._earlier.in_doubt(experiment.entrants)
        try:
            checked = check_agents(
                experiment, self._workers_here(), tried, self._options.skip_broken
            )
        except CouldBeSkipped as error:
            advice = "" if tasks else "\n--skip-broken plays on without such agents."
            raise InputError(f"{error}{advice}") from None
        checked = self.identities.applied(checked)
        if forgotten := list(filter(self._earlier.has_learnt_unseen, checked.entrants)):
            for spec in forgotten:
                self.identities.note_what_was_learnt(spec)
            checked = self.identities.applied(checked)

        if _scheduling_facts(checked) == _scheduling_facts(experiment):
            self.schedule.experiment = checked
        else:
            self._reschedule(checked)
        self._earlier.explain_replays(checked)
        if not self._is_remote:
            playing = checked.entrants if tasks else self.schedule.agents_with_games
            self._warm_up = WarmUp(self._workers_here(), checked, playing)
        return checked

    def loaded(self, experiment: Experiment) -> Experiment:
        """Give the experiment with its broken agents marked. Unlike `check`, this says nothing."""
        return tried_agents(experiment, self._workers_here())

    def play(
        self, experiment: Experiment, show: Callable[[Schedule], None] | None = None
    ) -> Experiment:
        """Play the games that the store lacks. Give the experiment with the keys that they have.

        It becomes the folder's run, unless the caller has a `show` for its progress: then it is
        one stage of something larger.
        """
        if not self._schedule or self._schedule.experiment is not experiment:
            self._reschedule(self.identities.applied(experiment))
        self.wait_until_ready()
        if show:
            return self._play_until_keys_hold(show, lambda: None)
        is_shown = self._options.progress and self.schedule.most_left > 0
        if self._options.progress and not is_shown:
            hint = " A log gets only new games: use --redo AGENT." if self._logs else ""
            say(f"Nothing to play: every game is stored.{hint}")
        try:
            with _GameProgress(self.schedule, shown=is_shown) as bar:
                self._play_until_keys_hold(bar.show, self._describe_in_store)
        except KeyboardInterrupt:
            if self.has_begun:
                self._leave()
            raise
        return self._leave()

    def map(
        self, function: Callable[..., Answer], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Answer]:
        """Call a function in the workers, and give its answers in the order of the tasks.

        Tasks that a closed iterator never needed are dropped.
        """
        self.wait_until_ready()
        pool = self._workers_here()
        futures = (pool.submit(function, *task) for task in tasks)
        waiting = collections.deque(itertools.islice(futures, _TASKS_AHEAD * pool.workers))
        try:
            while waiting:
                waiting.extend(itertools.islice(futures, 1))
                yield result_of(waiting.popleft())
        finally:
            for future in waiting:
                future.cancel()

    def wait_until_ready(self) -> None:
        """Wait for the workers to compile what the checked agents need."""
        warm_up, self._warm_up = self._warm_up, None
        if warm_up:
            warm_up.wait()

    def _play_until_keys_hold(
        self, show: Callable[[Schedule], None], begin: Callable[[], object]
    ) -> Experiment:
        """Play, and plan anew whenever an agent needs another key or the run more seeds."""
        assert self._store
        while True:
            schedule = self.schedule
            pool = self._open(schedule.experiment, schedule.most_left)
            begin()
            keys_hold = play_schedule(
                schedule, pool, self._store, self.identities, self._learners, show, self._logs
            )
            if keys_hold and not schedule.needs_later_seeds:
                return schedule.experiment
            show(self._reschedule(self.identities.applied(schedule.experiment)))
            self._earlier.explain_replays(self.schedule.experiment)

    def _describe_in_store(self) -> Experiment:
        assert self._store
        experiment = self.schedule.experiment.model_copy(update=self._options.provenance)
        self._store.set_experiment(experiment)
        self._earlier, self.has_begun = EarlierRun(self._store, experiment), True
        return experiment

    def _leave(self) -> Experiment:
        """Record the files that agents write as they now are, so that the next run sees an edit."""
        self.close()  # the workers' memory is needed for the results, too
        self.schedule.experiment = self.identities.applied(self.schedule.experiment)
        return self._describe_in_store()

    def _reschedule(self, experiment: Experiment) -> Schedule:
        self._schedule = Schedule(experiment, self._store, self._options.games_to_redo(experiment))
        if self._schedule.needs_later_seeds:
            return self._reschedule(with_every_seed(experiment))
        return self._schedule

    def _open(self, experiment: Experiment, tasks: int, checks: int = 0) -> Pool:
        """Give enough workers for about so many tasks, on the cluster if there is one."""
        jobs = self._options.jobs or max(1, worker_count(None) // experiment.threads)
        learner = self._learners.first_among(experiment.entrants)
        if learner and self._is_remote:
            raise InputError(f"{learner}, so it cannot play on a cluster. {_IF_IT_DOES_NOT_LEARN}")
        if learner and jobs > 1:
            warn_once(f"{learner}, so the run plays one game at a time. {_IF_IT_DOES_NOT_LEARN}")
            jobs = 1
            if self._local and self._local.workers > 1:
                self.close()
        if self._is_remote and tasks and not self._cluster:
            from .cluster.client import cluster_pool

            cluster = cluster_pool(self._options.scheduler, experiment)
            self._cluster = self._open_pools.enter_context(cluster)
        wanted = min(jobs, max(1, checks, 0 if self._is_remote else tasks))
        pool = self._workers_here(wanted)
        pool.workers = max(pool.workers, wanted)
        if not self._cluster:
            _warn_if_crowded(experiment, pool)
            if tasks:
                pool.start()
        return self._cluster or pool

    def _workers_here(self, count: int | None = None) -> LocalPool:
        if not self._local:
            self._local = self._open_pools.enter_context(LocalPool(count or self._options.jobs))
        return self._local


def _warn_if_crowded(experiment: Experiment, pool: LocalPool) -> None:
    if experiment.is_timed and pool.workers * experiment.threads > (cores := available_cores()):
        crowd, cure = f"{pool.workers} workers", "leave --jobs out"
        if experiment.threads > cores:
            crowd, cure = f"an engine's {experiment.threads} threads", "give it fewer"
        warn_once(
            f"{crowd} share {plural(cores, 'core')}, so agents that play against a clock get less "
            f"done in their time and may lose on it; {cure} for a fair result"
        )


def _scheduling_facts(experiment: Experiment) -> list[object]:
    return [
        (spec.key, spec.checked.status, spec.seen.data, list(spec.seen.own_data))
        for spec in experiment.entrants
    ]


class _GameProgress(Progress):
    """One count of games, though a run may go on under a new schedule."""

    def __init__(self, schedule: Schedule, *, shown: bool) -> None:
        super().__init__(schedule.most_left, shown=shown)
        self._schedule = schedule

    @functools.cached_property
    def _labels(self) -> dict[str, str]:
        return agent_labels(self._schedule.experiment)

    def standing(self) -> str:
        is_playing = self._schedule.unfinished  # at the end, the answer follows
        return standing(self._schedule, self._labels) if is_playing else ""

    def show(self, schedule: Schedule) -> None:
        self._schedule = schedule
        done = self.done_before(schedule) + schedule.pace.games
        self.update(done, done + schedule.most_left, schedule.seconds_left)
