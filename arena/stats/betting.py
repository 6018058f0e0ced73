"""Intervals and p-values that hold however often one looks: a betting confidence sequence.

A gambler bets, score after score, that the true mean is not m. If it is m, the game is fair, and
the chance of ever multiplying the money by 1/alpha is at most alpha. So the most money that the
gambler has had is the evidence against m. (Waudby-Smith and Ramdas)
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import numpy.typing as npt

from .interval import ALPHA, ROUNDING, Floats

_GAP_RATIO = 2.5  # between the gaps that one bet and the next are made for
_WIDE_GAP = 0.2  # from which the boldest bet is about the best
_FINE_ERRORS = 2  # standard errors
_SHARES = (0.3, 0.08)  # of the money, for `within` and the fine gap; the others share the rest
_MOST_RISKED = 0.9  # of a bet's money, on one score
_TIE_SHARES = (0.85, 0.05)  # likewise, where m is `within` from 1/2
_AT_A_FLOOR = 1 / 3  # of those shares, so that money is left to show a mean below it
_RECENT = 0.2  # of the scores: all those since the last look, when a run stops
_HALVINGS = 14
_EDGE = 1e-12  # no bet on a mean of exactly 0 or 1 is fair
_CELLS_AT_ONCE = 2**12


class AnytimeSample:
    """Independent scores from 0 to 1, in the order of their seeds, with a row for each question."""

    def __init__(
        self, scores: Floats, counted: npt.NDArray[np.bool_], within: float, has_floor: bool = False
    ) -> None:
        """The bets are made to tell soonest a mean of 1/2 from one that is `within` away.

        If it `has_floor`, a requirement also asks whether the mean is below 1/2 - `within`.
        """
        self.size = counted.sum(axis=1).astype(float)
        self.mean = scores.sum(axis=1, where=counted) / np.where(self.size, self.size, np.nan)
        self._gambler = partial(_Gambler, within=within, has_floor=has_floor)
        self._blocks = [
            (rows, scores[rows][counted[rows]].reshape(len(rows), -1))
            for rows in _of_equal_size(self.size)
        ]

    def p_value(self, mean: Floats | float = 0.5) -> Floats:
        means, p_values = mean + np.zeros_like(self.size), np.full(len(self.size), np.nan)
        for rows, scores in self._blocks:
            p_values[rows] = 1 / np.maximum(self._gambler(scores).money(means[rows]), 1)
        return p_values

    def interval(self) -> tuple[Floats, Floats]:
        low, high = np.full((2, len(self.size)), np.nan)
        for rows, scores in self._blocks:
            gambler = self._gambler(scores)
            low[rows], high[rows] = gambler.end(-1), gambler.end(+1)
        return low, high


def _of_equal_size(sizes: Floats) -> Iterator[npt.NDArray[np.intp]]:
    """Group the rows that can be worked out as one grid."""
    for size in set(sizes.tolist()) - {0}:
        rows = np.flatnonzero(sizes == size)
        step = math.ceil(_CELLS_AT_ONCE / size)
        yield from (rows[start : start + step] for start in range(0, len(rows), step))


class _Gambler:
    """Splits its money among several bets, each the best for a gap of some size."""

    def __init__(self, scores: Floats, within: float, has_floor: bool) -> None:
        self._scores, self._mean, self._within = scores, scores.mean(axis=1), within
        self._has_floor = has_floor
        variance, count = _variance_so_far(scores), np.arange(1, scores.shape[1] + 1)
        wider = [_GAP_RATIO * within]
        while _GAP_RATIO * wider[-1] < _WIDE_GAP:
            wider.append(_GAP_RATIO * wider[-1])
        # This gap shrinks as the scores add up, or the interval would stop narrowing.
        fine = np.minimum(within / _GAP_RATIO, _FINE_ERRORS * np.sqrt(variance / count))
        gaps: list[Floats | float] = [within, fine, *wider]
        stakes = [gap / (variance + gap**2) for gap in gaps]
        self._stakes = np.array([*stakes, np.full_like(variance, np.inf)])  # by bet, row and score
        others = len(wider) + 1
        self._shares = np.array([*_SHARES, *[(1 - sum(_SHARES)) / others] * others])[:, None, None]

    def money(self, mean: Floats | float, since: int = 0) -> Floats:
        """Give the most that the bets against this mean, in the scores' direction, have made."""
        m = np.clip(mean + np.zeros_like(self._mean), _EDGE, 1 - _EDGE)[:, None]
        is_up = self._mean[:, None] > m
        gains = np.where(is_up, 1, -1) * (self._scores - m)
        boldest = _MOST_RISKED / np.where(is_up, m, 1 - m)

        # A tie must rule out 1/2 +- `within` from the inside, so there those bets get the most.
        nearness = np.maximum(1 - np.abs(np.abs(m - 0.5) / self._within - 1), 0)
        if self._has_floor:
            nearness[m < 0.5] *= _AT_A_FLOOR
        each_way = (1 - nearness * sum(_TIE_SHARES)) / 2
        shares = each_way * self._shares
        for bet, share in enumerate(_TIE_SHARES):
            shares[bet] += nearness * share * (is_up == (m < 0.5))
        growth = np.minimum(self._stakes, boldest) * gains + 1
        with np.errstate(over="ignore"):
            money = (shares * growth.cumprod(axis=2)[..., since:]).sum(axis=0)
        return np.where(np.abs(self._mean - mean) < ROUNDING, 0, money.max(axis=1))

    def end(self, side: int) -> Floats:
        """Find the furthest mean, below the scores' or above, that is not ruled out."""
        inside, outside = self._mean, np.full_like(self._mean, side > 0)
        # The shares turn at these means, so the evidence is sure to grow only between them.
        turns = [0.5 + side * step * self._within for step in (-1, 0, 1)]
        # A bet that rules one of them out is as fair against all that lie beyond it.
        for turn in turns:
            is_between = (side * (turn - inside) > 0) & (side * (outside - turn) > 0)
            if is_between.any():
                is_ruled_out = self.money(turn) > 1 / ALPHA
                inside = np.where(is_between & ~is_ruled_out, turn, inside)
                outside = np.where(is_between & is_ruled_out, turn, outside)
        # Early luck could rule out a mean right beside today's. That is valid, but misleads.
        lately = math.floor((1 - _RECENT) * self._scores.shape[1])
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            ruled_out = self.money(middle, lately) > 1 / ALPHA
            inside = np.where(ruled_out, inside, middle)
            outside = np.where(ruled_out, middle, outside)
        return np.asarray(outside)


def _variance_so_far(scores: Floats) -> Floats:
    """Estimate each row's variance before each score, starting from the largest possible."""
    count = np.arange(1, scores.shape[1] + 1)
    total = np.cumsum(scores, axis=1) - scores
    squares = np.cumsum(scores**2, axis=1) - scores**2
    return np.asarray((squares - total**2 / np.maximum(count - 1, 1) + 1 / 4) / count)
