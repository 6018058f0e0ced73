"""Where to look next: Optuna's samplers, or every combination when there are few."""

import contextlib
import itertools
import warnings
from collections.abc import Iterator, Sequence

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from .space import Choices, Dimension, Point, Range, Space, grid_size

GENERATION = 8  # trials played at once; fixed, so that the number of workers changes nothing
_FEWEST_SMOOTH_VALUES = 20  # rounding to fewer whole numbers stalls CMA-ES


class Grid:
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


def source_of_points(space: Space, trials: int, seed: int) -> Grid | Study:
    return Grid(space) if grid_size(space) < trials else Study(space, seed)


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
