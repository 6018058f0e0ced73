"""Intervals that hold however often one looks: a betting confidence sequence.

A gambler bets, score after score, that the true mean is above m, and another that it is below.
If it is m, the game is fair, and the chance that they ever multiply their money by 1/alpha is at
most alpha. So their money is the evidence against m. (Waudby-Smith and Ramdas)
"""

import math
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from .interval import ALPHA, Floats

_STAKES = np.array([0.05, 0.1, 0.2, 0.4, 0.8])  # shares of the money; each gets a fifth of it
_HALVINGS = 22
_EDGE = 1e-12  # no bet on a mean of exactly 0 or 1 is fair


class AnytimeSample(NamedTuple):
    """Like `Sample`, but it keeps how often each question had each score."""

    size: Floats
    mean: Floats
    question: npt.NDArray[np.intp]
    score: Floats
    times: npt.NDArray[np.intp]

    @classmethod
    def of(cls, scores: Floats, counted: npt.NDArray[np.bool_]) -> "AnytimeSample":
        """From a row of scores for each question."""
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
