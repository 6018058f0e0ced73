"""How sure a mean score is: its interval and its p-value, for a sample of a fixed size."""

import math
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float64]

ALPHA = 0.05
Z = 1.959964
_FEWEST_TO_TRUST = 10  # with fewer scores than this, their variance says too little
ROUNDING = 1e-9  # what sums of scores may be off by


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def negated(self) -> "Estimate":
        """Give a lead as it looks from the other side."""
        return Estimate(-self.value, -self.high, -self.low)


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


class Sample(NamedTuple):
    """Independent scores from 0 to 1, whose number was fixed beforehand.

    Each field has one entry for each question.
    """

    size: Floats
    mean: Floats  # NaN where there is no score
    variance: Floats
    averaged: Floats | float = 1.0  # how many different pairs each score is the mean of

    @property
    def effective_size(self) -> Floats:
        """How many coin tosses would be as informative. An imaginary score keeps it finite."""
        size, mean, variance, averaged = self
        imaginary = np.where(size < _FEWEST_TO_TRUST, 1, 1 / np.maximum(averaged, 1))
        return size * (size * mean * (1 - mean) + imaginary) / (size * variance + imaginary)

    def interval(self) -> tuple[Floats, Floats]:
        """Wilson's 95% interval with a continuity correction. It never has zero width."""
        m = self.effective_size

        def end(sign: int) -> Floats:
            x = np.clip(self.mean + sign / (2 * m), 0, 1)
            spread = Z * np.sqrt(x * (1 - x) / m + Z**2 / (4 * m**2))
            wilson = (x + Z**2 / (2 * m) + sign * spread) / (1 + Z**2 / m)
            return np.where(x == (sign > 0), x, wilson)

        return end(-1), end(+1)

    def p_value(self, mean: Floats | float = 0.5) -> Floats:
        """Test a true mean. The p-value is below ALPHA just when the interval leaves it out."""
        m = self.effective_size
        z = np.maximum(np.abs(self.mean - mean) - 1 / (2 * m), 0) * np.sqrt(m / (mean * (1 - mean)))
        return np.array([math.erfc(each) for each in z / math.sqrt(2)])


def score_interval(scores: npt.ArrayLike) -> Estimate:
    """Give the mean of independent scores from 0 to 1, such as one for each seed."""
    values = np.asarray(scores, dtype=float)
    if not values.size:
        return Estimate(math.nan, 0.0, 1.0)
    return estimate_of(values.size, values.mean(), values.var())


def estimate_of(size: int, mean: float, variance: float) -> Estimate:
    """Give the mean of a single sample, with its interval."""
    low, high = Sample(*np.array([[size], [mean], [variance]])).interval()
    return Estimate(float(mean), float(low[0]), float(high[0]))


def paired_difference(scores: npt.ArrayLike, baseline: npt.ArrayLike) -> Estimate:
    """How much higher `scores` are than `baseline`, both being by seed in the same order."""
    differences = np.subtract(scores, baseline, dtype=float)
    return Estimate(*(2 * end - 1 for end in score_interval((differences + 1) / 2)))


def elo(score: npt.ArrayLike) -> Floats:
    """Give the rating difference that a score stands for; NaN at 0 and 1, where none is finite."""
    score = np.asarray(score, dtype=float)
    inside = np.where((score > 0) & (score < 1), score, np.nan)
    return np.asarray(400 * np.log10(inside / (1 - inside)))[()]  # a float for a single score


def holm(p_values: Floats, tests: int) -> Floats:
    """P-values corrected for being among `tests`. Tests that are not listed count as failed."""
    order = np.argsort(p_values)  # NaN goes last, and stays NaN
    factors = np.maximum(tests - np.arange(len(order)), 1)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * factors), 1)
    return adjusted
