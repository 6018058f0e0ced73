"""The stages of a tuning: dividing a budget of games between them, and playing each."""

import itertools
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from arena.common.errors import InputError
from arena.common.progress import Progress
from arena.common.text import plural
from arena.config.load import MAX_GAMES
from arena.model.experiment import AgentSpec, Experiment
from arena.model.records import faults_in
from arena.model.store import Store
from arena.running.schedule import Schedule
from arena.running.session import Session
from arena.stats.pairs import agent_faults, agent_points

from .problem import Point, Problem, grid_size

log = logging.getLogger(__name__)

GENERATION = 8  # trials played at once; fixed, so that the number of workers changes nothing
# A share is what one trial costs: a pair of games for each seed and opponent.
_DEFAULT_SHARES = 100
_FEWEST_SHARES = 40
_PLAY_OFF_PART = _CHECK_PART = 1 / 5
_FINALISTS = (8, 4, 2)  # in each round of the play-off
_MOST_TRIALS = 1000  # beyond this, the sampler costs more than most games do
_MOST_SEEDS = 100_000  # of a round or of the check
_FEWEST_FRESH_SEEDS = 20  # a smaller check would say too little


class Round(NamedTuple):
    finalists: int
    experiment: Experiment


class Plan(NamedTuple):
    """Each stage is an experiment with seeds of its own, whose agents are still to be chosen."""

    trials: int
    search: Experiment
    play_off: list[Round]
    check: Experiment

    @property
    def games(self) -> int:
        """The most games that it takes. An agent that comes up twice plays only once."""
        stages = [(self.trials, self.search), *self.play_off, (2, self.check)]
        return sum(agents * games_each(stage) for agents, stage in stages)

    def seen_openings(self) -> set[str]:
        """Give the openings that had a say in choosing the winner."""
        stages = [self.search, *(each.experiment for each in self.play_off)]
        return {opening for stage in stages for opening in stage.openings}


def games_each(experiment: Experiment) -> int:
    return 2 * len(experiment.seeds) * len(experiment.opponents)


def make_plan(problem: Problem, games: int | None) -> Plan:
    given = problem.experiment
    per_seed = 2 * len(given.opponents)
    if games is None:
        games = min(_DEFAULT_SHARES * games_each(given), MAX_GAMES)
    if not _FEWEST_SHARES * per_seed <= games <= MAX_GAMES:
        raise InputError(
            f"--games must be from {_FEWEST_SHARES * per_seed:,} to {MAX_GAMES:,} with "
            f"{plural(len(given.opponents), 'opponent')}, not {games:,}"
        )
    budget = games // per_seed  # from here on, in seeds played by one agent
    common = given.seeds[: budget // _FEWEST_SHARES]
    if len(common) < len(given.seeds):
        log.warning(
            "to fit enough trials into %s games, each plays only %s of the %s",
            f"{games:,}",
            f"{len(common):,}",
            plural(len(given.seeds), "seed"),
        )

    taken = set(given.seeds)
    unused = (seed for seed in itertools.count() if seed not in taken)

    def stage(part: float, agents: int) -> Experiment:
        count = min(max(int(budget * part / agents), 1), _MOST_SEEDS)
        return problem.on_seeds(list(itertools.islice(unused, count)))

    combinations = grid_size(problem.space)
    sizes = [size for size in _FINALISTS if size < 2 * combinations]
    play_off = [Round(size, stage(_PLAY_OFF_PART / len(sizes), size)) for size in sizes]
    plan = Plan(0, problem.on_seeds(common), play_off, stage(_CHECK_PART, 2))
    plan = plan._replace(check=_without_replays(problem, plan))
    affordable = (games - plan.games) // games_each(plan.search)
    # The starting agent is a trial too, and may be none of the combinations.
    return plan._replace(trials=int(min(affordable, combinations + 1, _MOST_TRIALS)))


def games_for_grid(problem: Problem) -> int | None:
    """Give a budget under which every combination is a trial, unless there are too many."""
    trials = grid_size(problem.space) + 1
    games = math.ceil(trials / (1 - _PLAY_OFF_PART - _CHECK_PART)) * games_each(problem.experiment)
    return games if trials <= _MOST_TRIALS and games <= MAX_GAMES else None


def _without_replays(problem: Problem, plan: Plan) -> Experiment:
    """Leave out the check's seeds with a known opening, whose games would be repeats."""
    check, seen = plan.check, plan.seen_openings()
    fresh = [
        s for s, opening in zip(check.seeds, check.openings, strict=True) if opening not in seen
    ]
    may_repeat = any(pairing.repeat_threshold < math.inf for pairing in check.pairings)
    return problem.on_seeds(fresh) if may_repeat and len(fresh) >= _FEWEST_FRESH_SEEDS else check


class Totals(NamedTuple):
    games: int
    points: float
    faults: int

    @property
    def score(self) -> float:
        return self.points / self.games


@dataclass
class Trial:
    values: dict[str, Any]
    point: Point | None  # None for a starting agent outside the ranges, which cannot win
    spec: AgentSpec
    totals: list[Totals] = field(default_factory=list)  # on the common seeds, then by round

    @property
    def score(self) -> float:
        return self.totals[0].score

    @property
    def total(self) -> Totals:
        return Totals(*map(sum, zip(*self.totals, strict=True)))


class StageRunner:
    """Plays a few agents against the opponents, stage after stage, under one progress bar."""

    def __init__(self, session: Session, store: Store, bar: Progress, planned: int) -> None:
        self._session, self._store = session, store
        self._bar, self._planned = bar, planned
        self.games = 0  # that the stages so far asked for, whether played now or stored before
        self.first_fault = ""  # of any agent that is no opponent
        self._first: AgentSpec | None = None

    def play(self, stage: Experiment, agents: Sequence[AgentSpec]) -> list[Totals]:
        """Play what the store lacks, and give each agent's totals over all the opponents."""
        identities = self._session.identities
        for spec in agents:
            # A variant is likely to read what the first agent read, so it need not find that out.
            self._first = self._first or spec
            identities.learn(spec, identities.of(self._first).seen.observed)
        self.games += len(agents) * games_each(stage)
        experiment = stage.model_copy(update={"agents": tuple(agents)})
        experiment = self._session.play(experiment, self._show)

        table = self._store.games(experiment)
        agent = table["pairing"].to_numpy() // len(experiment.opponents)
        own_faults = agent_faults(table)
        if own_faults.any() and not self.first_fault:
            game = table[own_faults > 0].iloc[0]
            seat = 1 if game["agent_first"] else 2
            log = faults_in(game["fault_log"])
            self.first_fault = next((f["detail"] for f in log if f["seat"] == seat), "")
        points, faults = (np.bincount(agent, each) for each in (agent_points(table), own_faults))
        return [
            Totals(games_each(stage), float(won), int(failed))
            for won, failed in zip(points, faults, strict=True)
        ]

    def finish(self) -> None:
        """Fill the progress bar, since a small space of options may not use the whole plan."""
        self._bar.update(self.games, self.games)

    def _show(self, schedule: Schedule) -> None:
        # No time left: what the agents still to be tried will cost is not known.
        self._bar.update(self.games - schedule.unfinished, self._planned)
