"""The generalised sequential probability ratio test, with bounds in logistic or normalized Elo.

Each hypothesis is given the distribution of pair scores that fits the games best, among those that
agree with it. The evidence is the difference of their log-likelihoods. The methods are Michel Van
den Bergh's.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Literal

from arena.model.experiment import Pairing, Sprt

from .pairs import PAIR_SCORES, Tally

_MOST_STEPS = 60
_TOLERANCE = 1e-9
_CLOSE_ENOUGH = 1e-6  # for a probability
_NEXT_TO_NEVER = 1e-3  # the count of a score that has not occurred, as in fastchess and fishtest
_NORMALIZED_ELO = 800 / math.log(10) / math.sqrt(2)  # of a lead of one standard deviation of a pair

Decision = Literal["H0", "H1"]
Counts = Mapping[float, float]  # how often each pair score occurred


def log_likelihood_ratio(counts: Counts, sprt: Sprt) -> float:
    """Give the evidence for `elo1` over `elo0`."""
    misfit = _normalized_misfit if sprt.model == "normalized" else _logistic_misfit
    return misfit(counts, sprt.elo0) - misfit(counts, sprt.elo1)


def normalized_elo(counts: Counts) -> float:
    """Give the lead in standard deviations, on the scale of Elo. Without any spread it is NaN."""
    mean, deviation = _mean_and_deviation(list(counts), list(counts.values()))
    return _NORMALIZED_ELO * (mean - 0.5) / deviation if deviation > _TOLERANCE else math.nan


def _logistic_misfit(counts: Counts, elo: float) -> float:
    """Give the log-likelihood that is lost by insisting on this mean score."""
    mean = _expected_score(elo)
    cells = [(count, score - mean) for score, count in counts.items() if count]
    return _loss(cells, _tilt(cells, -mean, 1 - mean))


def _expected_score(elo: float) -> float:
    return min(max((1 + math.tanh(elo * math.log(10) / 800)) / 2, _TOLERANCE), 1 - _TOLERANCE)


def _normalized_misfit(counts: Counts, elo: float) -> float:
    """Give the log-likelihood that is lost by insisting on this ratio of lead to deviation."""
    counts = dict.fromkeys(PAIR_SCORES, _NEXT_TO_NEVER) | {s: n for s, n in counts.items() if n}
    scores, total, ratio = list(counts), sum(counts.values()), elo / _NORMALIZED_ELO
    fit = [1 / len(scores)] * len(scores)
    for _ in range(_MOST_STEPS):  # that condition is not linear, so each step approximates it
        mean, deviation = _mean_and_deviation(scores, fit)
        gaps = [s - 0.5 - ratio * (deviation + (s - mean) ** 2 / deviation) / 2 for s in scores]
        cells = list(zip(counts.values(), gaps, strict=True))
        tilt = _tilt(cells, min(gaps), max(gaps))
        before, fit = fit, [count / total / (1 + tilt * gap) for count, gap in cells]
        if math.dist(before, fit) < _CLOSE_ENOUGH:
            break
    return _loss(cells, tilt)


def _mean_and_deviation(scores: Sequence[float], weights: Sequence[float]) -> tuple[float, float]:
    cells, total = list(zip(scores, weights, strict=True)), sum(weights) or 1
    mean = sum(weight * score for score, weight in cells) / total
    return mean, math.sqrt(sum(weight * (score - mean) ** 2 for score, weight in cells) / total)


def _loss(cells: Sequence[tuple[float, float]], tilt: float) -> float:
    return sum(count * math.log1p(tilt * gap) for count, gap in cells)


def _tilt(cells: Sequence[tuple[float, float]], least_gap: float, greatest_gap: float) -> float:
    """Find the x that makes the sum of count * ln(1 + x gap) greatest."""
    # The sum is concave in x, so Newton's method works, with halving when it leaves the bracket.
    low, high, x = (_TOLERANCE - 1) / greatest_gap, (_TOLERANCE - 1) / least_gap, 0.0
    for _ in range(_MOST_STEPS):
        slope = curvature = 0.0
        for count, gap in cells:
            term = gap / (1 + x * gap)
            slope += count * term
            curvature += count * term * term
        low, high = (x, high) if slope > 0 else (low, x)
        if slope * slope <= _TOLERANCE * curvature or high - low < _TOLERANCE:
            break
        newton = x + slope / curvature
        x = newton if low < newton < high else (low + high) / 2
    return x


class SequentialTest:
    """The test of one pairing. Feed it the pairs in seed order; once decided, it ignores them."""

    def __init__(self, sprt: Sprt, pairing: Pairing) -> None:
        self.sprt = sprt
        self.llr = 0.0
        self.pairs = 0
        self.decision: Decision | None = None
        self.lower = math.log(sprt.beta / (1 - sprt.alpha))
        self.upper = math.log((1 - sprt.beta) / sprt.alpha)
        self._tally = Tally(pairing.repeat_threshold)

    def add(self, board: Hashable, moves: Hashable, score: float) -> None:
        """Take one pair into account: where it began, its games' moves, and the agent's score."""
        if self.decision:
            return
        self.pairs += 1
        self._tally.add(board, moves, score)
        counts = self._tally.scores
        self.llr = log_likelihood_ratio(counts, self.sprt)
        if counts.total() > 1 and not self.lower < self.llr < self.upper:
            self.decision = "H1" if self.llr >= self.upper else "H0"
            del self._tally  # it holds every pair, and a run may have thousands of tests

    def pairs_to_decide(self) -> int:
        """About how many pairs an undecided test takes in all, with its LLR as a random walk."""
        step = self._step()
        without_drift = (self.upper - self.llr) * (self.llr - self.lower) / step**2
        # Early drift is mostly luck. The prior is a truth within four times the bounds' gap.
        drift = abs(self.llr) / (self.pairs + 1 / (4 * step) ** 2)
        distance = self.upper - self.llr if self.llr > 0 else self.llr - self.lower
        more = min(without_drift, distance / drift) if drift > 0 else without_drift
        return self.pairs + max(1, math.ceil(more))

    def _step(self) -> float:
        """Give the standard deviation of one pair's effect on the LLR."""
        sprt, counts = self.sprt, self._tally.scores
        if sprt.model == "normalized":
            return (sprt.elo1 - sprt.elo0) / _NORMALIZED_ELO
        # An imaginary pair at each end gives the first few some spread.
        _, deviation = _mean_and_deviation([0, 1, *counts], [1, 1, *counts.values()])
        return max(_expected_score(sprt.elo1) - _expected_score(sprt.elo0), _TOLERANCE) / deviation

    def __str__(self) -> str:
        return f"LLR {self.llr:z.2f} ({self.lower:.2f}, {self.upper:.2f})"
