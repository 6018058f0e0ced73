"""Finding the winner: trials on common seeds, then a play-off of the best on further ones.

Nothing is saved but the games. Given the same scores the sampler asks the same questions, so
a search resumes by starting again and finding its first answers in the store.
"""

import contextlib
import itertools
import logging
import warnings
from collections.abc import Iterator, Sequence

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from arena.common.errors import InputError
from arena.common.text import plural
from arena.config.specs import BadOptions
from arena.model.experiment import Experiment, full_name

from .plan import GENERATION, Plan, StageRunner, Trial
from .problem import Choices, Dimension, Point, Problem, Range, Space, grid_size

log = logging.getLogger(__name__)

_MOST_IDLE_GENERATIONS = 10  # in a row without a new agent: the sampler has settled
_REFUSED_SCORE = 0.0  # steers the sampler away
_FEWEST_SMOOTH_VALUES = 20  # rounding to fewer whole numbers stalls CMA-ES


def search(problem: Problem, plan: Plan, runner: StageRunner, seed: int) -> tuple[list[Trial], int]:
    """Give the trials, the starting agent's first, and how many combinations were asked about."""
    agent = problem.agent
    values = {key: agent.starting_value(key) for key in problem.space}
    start = Trial(values, problem.starting_point(), agent.start)
    start.totals = runner.play(plan.search, [start.spec])
    space = problem.space
    source = Grid(space) if grid_size(space) < plan.trials else Study(space, seed)
    if start.point is not None:
        source.know(start.point, start.score)

    trials = {start.spec.key: start}  # by identity, so that an agent met again costs nothing
    refusals: dict[str, str] = {}
    seen = {frozenset(start.point.items())} if start.point is not None else set()
    idle = 0
    while len(trials) < plan.trials and idle < _MOST_IDLE_GENERATIONS and (points := source.ask()):
        asked: list[Trial | None] = []
        for point in points:
            if len(trials) < plan.trials:
                seen.add(frozenset(point.items()))
                trial = _trial(problem, point, refusals)
                if trial and start.point is None and trial.spec.key == start.spec.key:
                    start.point = point  # it plays as the start does, so the start may win
                asked.append(trial and trials.setdefault(trial.spec.key, trial))
        new = [trial for trial in trials.values() if not trial.totals]
        _play(runner, plan.search, new)
        source.tell([trial.score if trial else _REFUSED_SCORE for trial in asked])
        idle = 0 if new else idle + 1

    if refusals:
        example = ": ".join(next(iter(refusals.items())))
        message = f"the agent refused {plural(len(refusals), 'combination')}, such as {example}"
        if all(trial.point is None for trial in trials.values()):
            raise InputError(f"nothing under `tune` could be tried: {message}")
        log.warning("%s", message)
    return list(trials.values()), len(seen)


def play_off(trials: list[Trial], plan: Plan, runner: StageRunner) -> Trial:
    """Halve the field round by round, going by all its games so far. Ties go to the earlier."""
    finalists = [trial for trial in trials if trial.point is not None]
    for size, stage in plan.play_off:
        finalists = sorted(finalists, key=lambda trial: -trial.total.score)[:size]
        if len(finalists) > 1:
            _play(runner, stage, finalists)
    return max(finalists, key=lambda trial: trial.total.score)


def _trial(problem: Problem, point: Point, refusals: dict[str, str]) -> Trial | None:
    """Make a point's trial, or note the refusal if its values do not go together."""
    values = problem.values(point)
    try:
        return Trial(values, point, problem.agent.variant(values))
    except BadOptions as bad:
        refusals[full_name(problem.agent.name, values)] = bad.complaints[0][1]
        return None


def _play(runner: StageRunner, stage: Experiment, trials: list[Trial]) -> None:
    for trial, totals in zip(trials, runner.play(stage, [t.spec for t in trials]), strict=True):
        trial.totals.append(totals)


class Grid:
    """Proposes every combination in turn, where there are few."""

    def __init__(self, space: Space) -> None:
        draws = itertools.product(*map(_every_draw, space.values()))
        self._points: Iterator[Point] = (dict(zip(space, each, strict=True)) for each in draws)

    def know(self, point: Point, score: float) -> None:
        pass

    def ask(self) -> list[Point]:
        return list(itertools.islice(self._points, GENERATION))

    def tell(self, scores: Sequence[float]) -> None:
        pass


class Study:
    """Proposes the points that one of Optuna's samplers finds promising."""

    def __init__(self, space: Space, seed: int) -> None:
        self._distributions = {key: _distribution(dimension) for key, dimension in space.items()}
        self._asked: list[optuna.Trial] = []
        with _quietly():
            self._study = optuna.create_study(direction="maximize", sampler=_sampler(space, seed))

    def know(self, point: Point, score: float) -> None:
        """Learn the score of a point that was not asked for."""
        self._study.add_trial(
            optuna.create_trial(params=point, distributions=self._distributions, value=score)
        )

    def ask(self) -> list[Point]:
        with _quietly():
            self._asked = [self._study.ask(self._distributions) for _ in range(GENERATION)]
        return [trial.params for trial in self._asked]

    def tell(self, scores: Sequence[float]) -> None:
        """Learn the scores of the points last asked for, or of the first few of them."""
        with _quietly():
            for trial, score in zip(self._asked, scores, strict=False):
                self._study.tell(trial, score)


def _sampler(space: Space, seed: int) -> optuna.samplers.BaseSampler:
    """Choose a sampler. Both kinds go by ranks, so one lucky score misleads neither."""
    smooth = (isinstance(d, Range) and d.size >= _FEWEST_SMOOTH_VALUES for d in space.values())
    if len(space) > 1 and all(smooth):
        return optuna.samplers.CmaEsSampler(seed=seed, popsize=GENERATION)
    return optuna.samplers.TPESampler(
        seed=seed, n_startup_trials=2 * GENERATION, multivariate=True, constant_liar=True
    )


def _distribution(dimension: Dimension) -> BaseDistribution:
    if isinstance(dimension, Choices):
        return CategoricalDistribution(_every_draw(dimension))
    if dimension.whole:
        return IntDistribution(int(dimension.low), int(dimension.high), log=dimension.log)
    return FloatDistribution(dimension.low, dimension.high, log=dimension.log)


def _every_draw(dimension: Dimension) -> range:
    if isinstance(dimension, Choices):
        return range(dimension.size)
    return range(int(dimension.low), int(dimension.high) + 1)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Silence Optuna, which narrates every step and calls long-standing arguments experimental."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)
