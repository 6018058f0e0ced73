"""The evidence on one question: how far one agent or option's value is ahead of another.

Who is ahead is judged against all opponents. But opponents that both sides nearly always beat
shrink that gap, so its size is measured against the *close* ones, the nearest to their strength.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arena.model.experiment import Pairing

from .interval import ALPHA, Estimate, Floats
from .pairs import AnySample, Indices, Pairs
from .pooling import Rows
from .scores import CLOSE, Scores, Side, sensitivity

LOPSIDED = 0.85  # from this score on, an opponent can hardly tell two agents apart


class Margin(NamedTuple):
    """A lead in score against some opponents. Each `alpha` is that of a two-sided test."""

    sample: AnySample
    scale: int  # 2 where the sample is of (difference + 1) / 2, and 1 for a score's edge over 1/2
    scores: tuple[float, float]  # of the two sides
    places: Indices  # of the opponents, as `Scores` numbers them

    @property
    def value(self) -> float:
        return self.scale * (float(self.sample.mean[0]) - 0.5)

    @property
    def pairs(self) -> int:
        return int(self.sample.size[0])

    def estimate(self) -> Estimate:
        low, high = (self.scale * (float(end[0]) - 0.5) for end in self.sample.interval())
        return Estimate(self.value, low, high)

    def is_above(self, lead: float, alpha: float) -> bool:
        return self.value > lead and self._rules_out(lead, alpha)

    def is_below(self, lead: float, alpha: float) -> bool:
        return self.value < lead and self._rules_out(lead, alpha)

    def is_within(self, lead: float, alpha: float) -> bool:
        return self.is_above(-lead, alpha) and self.is_below(lead, alpha)

    def _rules_out(self, lead: float, alpha: float) -> bool:
        return bool(self.sample.p_value(0.5 + lead / self.scale)[0] < alpha)


class Standard(NamedTuple):
    """What the evidence is held to."""

    alpha: float
    within: float  # as a share: a smaller gap does not matter


@dataclass(frozen=True, kw_only=True)
class Gap:
    sides: tuple[Side, Side]
    overall: Margin
    close: Margin
    standard: Standard
    pairings: Indices  # where more games would tell more
    levels: Floats  # the sides' mean score against each opponent
    repeating: Sequence[str] = ()  # opponents left out, since their games repeat
    mutual: bool = True  # the two sides play each other

    @property
    def twins(self) -> bool:
        """The same code and options, and so the same games."""
        return all(ours.key == theirs.key for ours, theirs in zip(*self.sides, strict=True))

    @property
    def is_lopsided(self) -> bool:
        """Every opponent is too weak or too strong for a small gap to mean much."""
        return not self.twins and bool((np.abs(self.levels - 0.5) >= LOPSIDED - 0.5).all())

    @property
    def tolerance(self) -> float:
        """`within`, shrunk as a gap is when even the closest opponent is not close."""
        closest = float(sensitivity(self.levels).max(initial=0))
        scale = 1 if self.is_lopsided else min(closest / CLOSE, 1)
        return scale * self.standard.within

    @property
    def shown(self) -> Margin:
        """The margin to report: the close one, unless the lead was won against the others."""
        is_elsewhere = self.is_ahead and not self.close.is_above(0, ALPHA)
        return self.overall if self.mutual or is_elsewhere else self.close

    @property
    def is_ahead(self) -> bool:
        return self.overall.is_above(0, self.standard.alpha)

    @property
    def is_behind(self) -> bool:
        return self.overall.is_below(0, self.standard.alpha)

    @property
    def is_small(self) -> bool:
        margins, alpha = (self.overall, self.close), self.standard.alpha
        return self.twins or all(margin.is_within(self.tolerance, alpha) for margin in margins)

    @property
    def is_no_worse(self) -> bool:
        """The first side is not behind by more than `within`."""
        return self.twins or self.overall.is_above(-self.standard.within, self.standard.alpha)

    @property
    def is_worse(self) -> bool:
        return self.overall.is_below(-self.standard.within, self.standard.alpha)

    @property
    def is_split(self) -> bool:
        """One side is ahead against the close opponents, and the rest make up for it."""
        alpha, within = self.standard
        is_clear = self.close.is_above if self.overall.value <= 0 else self.close.is_below
        return is_clear(0, alpha) and self.overall.is_within(within, alpha)

    @property
    def is_settled(self) -> bool:
        return self.is_ahead or self.is_behind or self.is_small or self.is_split

    @property
    def leader_will_do(self) -> bool:
        """The side that is ahead so far is the better one, or else `within` of it."""
        margins, alpha = (self.overall, self.close), self.standard.alpha
        if self.overall.value >= 0:
            will_do = all(margin.is_above(-self.tolerance, alpha) for margin in margins)
        else:
            will_do = all(margin.is_below(self.tolerance, alpha) for margin in margins)
        return will_do or self.twins or self.is_split


def pairing_gap(pairs: Pairs, index: int, pairing: Pairing, standard: Standard) -> Gap:
    """An agent's edge over 50% against one opponent."""
    sample = pairs.sample(pairs.score[[index]], pairs.repeated[[index]])
    score = float(sample.mean[0])
    margin = Margin(sample, 1, (score, 1 - score), np.array([], np.intp))
    return Gap(
        sides=([pairing.agent], [pairing.opponent]),
        overall=margin,
        close=margin,
        standard=standard,
        pairings=np.array([index]),
        levels=np.array([0.5]),
    )


def gap_between(scores: Scores, ours: Side, theirs: Side, standard: Standard) -> Gap:
    """The difference between two sides' scores against their common opponents."""
    pairs, matched = scores.pairs, scores.matched(ours, theirs)
    opponents = matched.opponents(pairs)

    def margin(difference: Rows, among: Indices) -> Margin:
        sample = difference.against(among).pooled().sample(pairs)
        level = float(matched.level.against(among).pooled().mean(pairs)[0])
        half = float(sample.mean[0]) - 0.5
        return Margin(sample, 2, (level + half, level - half), among)

    overall = close = margin(matched.difference, opponents.pooled)
    if scores.each_other in opponents.close or len(opponents.close) < len(opponents.pooled):
        close = margin(_as_edges(matched.difference, scores.each_other), opponents.close)
    return Gap(
        sides=(ours, theirs),
        overall=overall,
        close=close,
        standard=standard,
        pairings=scores.pairings([*ours, *theirs]),
        levels=opponents.levels,
        repeating=scores.names(opponents.repeating),
        mutual=scores.each_other in matched.level.opponent,
    )


def _as_edges(difference: Rows, each_other: int) -> Rows:
    """Head to head, a point won is one lost by the other, so the gap there counts double."""
    mutual = (difference.opponent == each_other)[:, None]
    return difference._replace(
        values=np.where(mutual, (difference.values + 0.5) / 2, difference.values)
    )
