"""The generalised sequential probability ratio test (GSPRT) of one pairing."""

import math
from collections.abc import Hashable, Mapping
from typing import Literal

from arena.model.experiment import Pairing, Requirement, Sprt

from .gaps import PairingGap, Relation
from .interval import AnytimeSample, elo
from .pairs import Tally
from .scores import Scores

Decision = Literal["H0", "H1"]

_MOST_STEPS = 60
_TOLERANCE = 1e-9


def log_likelihood_ratio(counts: Mapping[float, int], elo0: float, elo1: float) -> float:
    """The evidence for `elo1` over `elo0`, from how often each pair score occurred."""
    return _misfit(counts, _expected_score(elo0)) - _misfit(counts, _expected_score(elo1))


def _expected_score(elo: float) -> float:
    score = (1 + math.tanh(elo * math.log(10) / 800)) / 2
    return min(max(score, _TOLERANCE), 1 - _TOLERANCE)


def _misfit(counts: Mapping[float, int], mean: float) -> float:
    """The log-likelihood lost by insisting on this mean: the most of sum n ln(1 + x (a - mean))."""
    cells = [(count, score - mean) for score, count in counts.items() if count]
    # The sum is concave in x, so Newton's method works, with halving when it leaves the bracket.
    low, high, x = (_TOLERANCE - 1) / (1 - mean), (1 - _TOLERANCE) / mean, 0.0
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
    return sum(count * math.log1p(x * gap) for count, gap in cells)


class SequentialTest:
    """Feed it a pairing's pairs in seed order. Once decided, it ignores the rest."""

    def __init__(self, sprt: Sprt, pairing: Pairing) -> None:
        self.sprt = sprt
        self.llr = 0.0
        self.pairs = 0
        self.decision: Decision | None = None
        self._lower = math.log(sprt.beta / (1 - sprt.alpha))
        self._upper = math.log((1 - sprt.beta) / sprt.alpha)
        self._tally = Tally(pairing.repeat_threshold)

    def add(self, board: Hashable, moves: Hashable, score: float) -> None:
        """Take one pair into account: where it began, its games' moves, and the agent's score."""
        if self.decision:
            return
        self.pairs += 1
        self._tally.add(board, moves, score)
        counts = self._tally.scores
        self.llr = log_likelihood_ratio(counts, self.sprt.elo0, self.sprt.elo1)
        if counts.total() > 1 and not self._lower < self.llr < self._upper:
            self.decision = "H1" if self.llr >= self._upper else "H0"
            del self._tally  # it holds every pair, and a run may have thousands of tests


class SequentialGap(PairingGap):
    """The gap of a pairing that a sequential test was stopping.

    Accepting one hypothesis only rules the other out. The games may show more than that, but
    only by a sample that holds wherever they stopped.
    """

    def __init__(self, scores: Scores, index: int, within: float, test: SequentialTest) -> None:
        super().__init__(scores, index, within)
        self._test = test

    def _sample(self) -> AnytimeSample:
        pairs, row = self._scores.pairs, self.pairings
        return AnytimeSample.of(*pairs.independent(pairs.score[row], pairs.repeated[row]))

    def _short_of_clear(self) -> Relation:
        sprt, decision = self._test.sprt, self._test.decision
        if decision == "H0":
            return Relation.NOT_FAR_AHEAD if sprt.elo1 > 0 else Relation.BEHIND
        if decision == "H1":
            return Relation.NOT_FAR_BEHIND if sprt.elo0 < 0 else Relation.AHEAD
        return Relation.OPEN

    def meets(self, require: Requirement) -> bool | None:
        shown = super().meets(require)
        if shown is None and require == "no-worse" and self._test.decision == "H1":
            least_allowed = elo(0.5 - self.standard.within)
            return True if self._test.sprt.elo0 >= least_allowed else None
        return shown
