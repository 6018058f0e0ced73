"""How sure a mean score is: its interval and its p-value, for a fixed or a growing sample."""

import math
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float64]

ALPHA = 0.05
Z = 1.959964
_FEWEST_TO_TRUST = 10  # with fewer scores than this, their variance says too little
_STAKES = np.array([0.05, 0.1, 0.2, 0.4, 0.8])  # shares of the money; each gets a fifth of it
_HALVINGS = 22
_EDGE = 1e-12  # no bet on a mean of exactly 0 or 1 is fair


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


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
    sample = Sample(*np.array([[values.size], [values.mean()], [values.var()]]))
    low, high = sample.interval()
    return Estimate(float(values.mean()), float(low[0]), float(high[0]))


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


class AnytimeSample(NamedTuple):
    """Scores whose intervals hold however often one looks: a betting confidence sequence.

    A gambler bets, score after score, that the true mean is above m, and another that it is below.
    If it is m, the game is fair, and the chance that they ever multiply their money by 1/alpha is
    at most alpha. So their money is the evidence against m. (Waudby-Smith and Ramdas)
    """

    size: Floats
    mean: Floats
    question: npt.NDArray[np.intp]  # with the next two: how often each question had each score
    score: Floats
    times: npt.NDArray[np.intp]

    @classmethod
    def of(cls, scores: Floats, counted: npt.NDArray[np.bool_]) -> "AnytimeSample":
        """Sum up the `counted` cells of a grid that has a row of scores for each question."""
        rows, values = np.nonzero(counted)[0], scores[counted]
        distinct, kind = np.unique(values, return_inverse=True)
        cells, times = np.unique(rows * len(distinct) + kind, return_counts=True)
        question, kind = np.divmod(cells, max(len(distinct), 1))
        size = counted.sum(axis=1).astype(float)
        mean = np.bincount(rows, values, len(size)) / np.where(size, size, np.nan)
        return cls(size, mean, question, distinct[kind], times)

    def log_evidence(self, mean: Floats | float) -> Floats:
        m = np.clip(mean + np.zeros_like(self.mean), _EDGE, 1 - _EDGE)[self.question]
        up, down = self.score / m - 1, (1 - self.score) / (1 - m) - 1
        gains = np.concatenate([np.outer(up, _STAKES), np.outer(down, _STAKES)], axis=1)
        money = np.zeros((len(self.size), gains.shape[1]))
        np.add.at(money, self.question, self.times[:, None] * np.log1p(gains))
        return np.asarray(np.logaddexp.reduce(money, axis=1) - math.log(gains.shape[1]))

    def p_value(self, mean: Floats | float = 0.5) -> Floats:
        return np.where(self.size > 0, np.exp(-np.maximum(self.log_evidence(mean), 0)), np.nan)

    def interval(self) -> tuple[Floats, Floats]:
        """The means that the evidence has not ruled out. It grows on either side of the mean."""

        def end(edge: float) -> Floats:
            inside, outside = self.mean, self.mean * 0 + edge
            for _ in range(_HALVINGS):
                middle = (inside + outside) / 2
                ruled_out = self.log_evidence(middle) >= -math.log(ALPHA)
                inside = np.where(ruled_out, inside, middle)
                outside = np.where(ruled_out, middle, outside)
            return outside

        return end(0), end(1)


AnySample = Sample | AnytimeSample
