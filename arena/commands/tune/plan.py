"""Dividing a budget of games between the trials, the play-off and the check."""

import itertools
import logging
import math
from typing import NamedTuple

from arena.common.errors import InputError
from arena.common.text import plural
from arena.config.load import MAX_GAMES
from arena.model.experiment import Experiment

from .problem import Problem
from .space import grid_size

log = logging.getLogger(__name__)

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
        """At most: an agent that comes up twice plays once."""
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
    """Between agents without luck, a new seed with an old opening is an old game."""
    check, seen = plan.check, plan.seen_openings()
    fresh = [
        s for s, opening in zip(check.seeds, check.openings, strict=True) if opening not in seen
    ]
    may_repeat = any(pairing.repeat_threshold < math.inf for pairing in check.pairings)
    return problem.on_seeds(fresh) if may_repeat and len(fresh) >= _FEWEST_FRESH_SEEDS else check
