"""Which options mattered: how much of the spread in the trials' scores each one explains."""

from collections.abc import Sequence

import numpy as np

from arena.stats.interval import Floats

from .space import Choices, Dimension, Point, Space

_DEGREE = 3  # of the curve fitted to a range: enough for a peak that is off centre
_FEWEST_SPARE_TRIALS = 5  # beyond those that the fit uses up, to tell an effect from noise


def importances(
    space: Space, points: Sequence[Point], scores: Sequence[float]
) -> dict[str, float | None]:
    """Measure how much adjusted R² a fit loses without each option. Too few trials give None.

    The sampler moves all options together as scores rise, so an option fitted alone would get
    credit for the others. The adjustment leaves about 0 to one that only fits the noise.
    """
    target = np.array(scores)
    columns = {key: _columns(space[key], [point[key] for point in points]) for key in space}
    full = _unexplained(list(columns.values()), target)
    if full is None:
        return dict.fromkeys(space)
    rests = {key: [part for other, part in columns.items() if other != key] for key in space}
    return {
        key: min(max((_unexplained(rest, target) or 0) - full, 0), 1) for key, rest in rests.items()
    }


def _columns(dimension: Dimension, draws: Sequence[float]) -> Floats:
    if isinstance(dimension, Choices):
        return np.equal.outer(draws, range(dimension.size)).astype(float)
    return np.vander([dimension.position(draw) for draw in draws], _DEGREE + 1)


def _unexplained(columns: Sequence[Floats], target: Floats) -> float | None:
    """Give the share of the variance that a least-squares fit leaves unexplained."""
    design = np.column_stack([np.ones(len(target)), *columns])
    weights, _, rank, _ = np.linalg.lstsq(design, target)
    if len(target) - rank < _FEWEST_SPARE_TRIALS:
        return None
    if not np.ptp(target):
        return 1.0
    left = np.square(target - design @ weights).sum() / (len(target) - rank)
    return float(left / target.var(ddof=1))
