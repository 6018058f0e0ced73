"""The evidence on one question: how far one agent or option's value is ahead of another.

Who is ahead is judged against all opponents. But opponents that both sides nearly always beat
shrink that gap, so its size is measured against the *close* ones, the nearest to their strength.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..experiment import Pairing
from .interval import ALPHA, Estimate, Floats
from .pairs import AnySample, Indices, Pairs
from .pooling import Rows, varied
from .scores import Scores, Side

# A gap in strength shows in the score in proportion to s (1 - s), where s is the score itself.
_CLOSE = 0.75  # of that product for the closest opponent: scores from 25% to 75%, if that is even
LOPSIDED = 0.9  # from this score on, an opponent can hardly tell two agents apart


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


@dataclass(frozen=True)
class Gap:
    sides: tuple[Side, Side]
    overall: Margin
    close: Margin
    pairings: Indices  # where more games would tell more
    repeating: list[str]  # opponents left out, since their games repeat
    mutual: bool  # the two sides play each other
    standard: Standard

    @property
    def twins(self) -> bool:
        """The same code and options, and so the same games."""
        return all(ours.key == theirs.key for ours, theirs in zip(*self.sides, strict=True))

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
        alpha, within = self.standard
        return self.twins or all(m.is_within(within, alpha) for m in (self.overall, self.close))

    @property
    def is_lopsided(self) -> bool:
        """Even the closest opponents are too weak or too strong for a small gap to mean much."""
        level = sum(self.close.scores) / 2
        return not self.twins and max(level, 1 - level) >= LOPSIDED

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
        alpha, within = self.standard
        margins = (self.overall, self.close)
        if self.overall.value >= 0:
            will_do = all(margin.is_above(-within, alpha) for margin in margins)
        else:
            will_do = all(margin.is_below(within, alpha) for margin in margins)
        return will_do or self.twins or self.is_split


def pairing_gap(pairs: Pairs, index: int, pairing: Pairing, standard: Standard) -> Gap:
    """An agent's edge over 50% against one opponent."""
    sample = pairs.sample(pairs.score[[index]], pairs.repeated[[index]])
    score = float(sample.mean[0])
    margin = Margin(sample, 1, (score, 1 - score), np.array([], np.intp))
    return Gap(
        ([pairing.agent], [pairing.opponent]), margin, margin, np.array([index]), [], True, standard
    )


def gap_between(scores: Scores, ours: Side, theirs: Side, standard: Standard) -> Gap:
    """The difference between two sides' scores against their common opponents."""
    pairs, (difference, level) = scores.pairs, scores.matched(ours, theirs)
    opponents, each = np.unique(difference.opponent), difference.by_opponent()
    pooled = varied(pairs, each)
    levels = pairs.mean(*level.by_opponent()[:2])

    def margin(rows: Rows, among: Indices) -> Margin:
        sample = pairs.sample(*rows.against(among).pooled())
        middle = float(pairs.mean(*level.against(among).pooled()[:2])[0])
        half = float(sample.mean[0]) - 0.5
        return Margin(sample, 2, (middle + half, middle - half), among)

    overall = close = margin(difference, opponents[pooled])
    nearest = opponents[pooled][_closest(levels[pooled])]
    if scores.each_other in nearest:
        close = margin(_as_edges(difference, scores.each_other), nearest)
    elif len(nearest) < pooled.sum():
        close = margin(difference, nearest)
    repeating = scores.names(opponents[~pooled & (each.seeds > 0)])
    pairings, mutual = scores.pairings([*ours, *theirs]), scores.each_other in opponents
    return Gap((ours, theirs), overall, close, pairings, repeating, mutual, standard)


def _closest(levels: Floats) -> Indices:
    sensitivity = levels * (1 - levels)
    return np.flatnonzero(sensitivity >= _CLOSE * sensitivity.max(initial=0))


def _as_edges(difference: Rows, each_other: int) -> Rows:
    """Head to head, a point won is one lost by the other, so the gap there counts double."""
    mutual = (difference.opponent == each_other)[:, None]
    return difference._replace(
        values=np.where(mutual, (difference.values + 0.5) / 2, difference.values)
    )
