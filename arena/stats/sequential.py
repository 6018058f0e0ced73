"""The sequential test (GSPRT) that stops a pairing as soon as it is decided."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from arena.model.experiment import Experiment, Pairing, Sprt

from .pairs import agent_points, pair_starts

if TYPE_CHECKING:
    import pandas as pd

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


@dataclass(slots=True)
class _Opening:
    """The pairs played from one opening."""

    pairs: int = 0
    points: float = 0.0
    lines: Counter[tuple[str, str]] = field(default_factory=Counter)
    commonest: int = 0

    def add(self, moves: tuple[str, str], score: float) -> None:
        self.pairs += 1
        self.points += score
        self.lines[moves] += 1
        self.commonest = max(self.commonest, self.lines[moves])

    @property
    def mean(self) -> float:
        return self.points / self.pairs

    def repeats(self, threshold: float) -> bool:
        return self.pairs > 1 and self.commonest / self.pairs >= threshold


class SequentialTest:
    """Feed it a pairing's pairs in seed order. Once decided, it ignores the rest."""

    def __init__(self, sprt: Sprt, pairing: Pairing) -> None:
        self.lower = math.log(sprt.beta / (1 - sprt.alpha))
        self.upper = math.log((1 - sprt.beta) / sprt.alpha)
        self.llr = 0.0
        self.pairs = 0
        self.decision: Decision | None = None
        self._sprt = sprt
        self._threshold = pairing.repeat_threshold
        self._openings: dict[str, _Opening] = {}
        self._scores: Counter[float] = Counter()  # of the pairs
        self._means: Counter[float] = Counter()  # of the openings
        self._repeating = 0  # while any opening repeats, the means are the evidence

    def add(self, opening: str, moves: tuple[str, str], score: float) -> None:
        """One pair: its games with the agent first and second, and the agent's mean score."""
        if self.decision:
            return
        self.pairs += 1
        self._scores[score] += 1
        if not math.isinf(self._threshold):
            self._add_to_opening(self._openings.setdefault(opening, _Opening()), moves, score)
        counts = self._means if self._repeating else self._scores
        self.llr = log_likelihood_ratio(counts, self._sprt.elo0, self._sprt.elo1)
        if counts.total() > 1 and not self.lower < self.llr < self.upper:
            self.decision = "H1" if self.llr >= self.upper else "H0"
            self._openings.clear()

    def _add_to_opening(self, opening: _Opening, moves: tuple[str, str], score: float) -> None:
        if opening.pairs:
            self._means -= Counter([opening.mean])
            self._repeating -= opening.repeats(self._threshold)
        opening.add(moves, score)
        self._means[opening.mean] += 1
        self._repeating += opening.repeats(self._threshold)


def replay_tests(experiment: Experiment, sprt: Sprt, table: "pd.DataFrame") -> list[SequentialTest]:
    """Each pairing's test, fed with its games."""
    tests = [SequentialTest(sprt, pairing) for pairing in experiment.pairings]
    pairing, seed, opening, moves = (
        table[column].to_numpy() for column in ("pairing", "seed", "opening", "moves")
    )
    points = agent_points(table)
    for row in pair_starts(table).tolist():
        test = tests[pairing[row]]
        if seed[row] == experiment.seeds[test.pairs]:  # the test waits at a missing seed
            score = float(points[row] + points[row + 1]) / 2
            test.add(opening[row], (moves[row], moves[row + 1]), score)
    return tests
