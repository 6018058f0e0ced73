"""The one comparison: how far an agent, or an option's value, is ahead of another.

Who is ahead is judged against all opponents. But opponents that both sides nearly always beat
shrink that gap, so its size is measured against the *close* ones, the nearest to their strength.
"""

from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arena.model.experiment import Requirement

from .interval import ALPHA, AnySample, Estimate, Floats
from .pairs import Indices
from .scores import CLOSE, Breakdown, Matched, Opponents, Rows, Scores, Side, sensitivity

LOPSIDED = 0.85  # from this score on, an opponent can hardly tell two agents apart


class Relation(Enum):
    """What the games show the first side of a gap to be, beside the second."""

    SAME = auto()  # the same code and options, and so the same games
    AHEAD = auto()
    BEHIND = auto()
    LEVEL = auto()  # the gap is surely too small to matter
    SPLIT = auto()  # one side is ahead against the close opponents, and the rest make up for it
    NOT_FAR_AHEAD = auto()  # a sequential test has ruled out its upper bound, and no more
    NOT_FAR_BEHIND = auto()  # likewise for its lower bound
    OPEN = auto()


class Standard(NamedTuple):
    """What the evidence is held to."""

    alpha: float  # of a two-sided test
    within: float  # as a share: a smaller gap does not matter


class Margin(NamedTuple):
    """A lead in score against some opponents."""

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

    def rules_out(self, lead: float, alpha: float) -> bool:
        return bool(self.sample.p_value(0.5 + lead / self.scale)[0] < alpha)

    def is_above(self, lead: float, alpha: float) -> bool:
        return self.value > lead and self.rules_out(lead, alpha)

    def is_below(self, lead: float, alpha: float) -> bool:
        return self.value < lead and self.rules_out(lead, alpha)

    def is_within(self, lead: float, alpha: float) -> bool:
        return self.is_above(-lead, alpha) and self.is_below(lead, alpha)


class Gap:
    """The difference between two sides' scores against their common opponents, paired by seed.

    Nothing is worked out until it is asked for.
    """

    def __init__(self, scores: Scores, ours: Side, theirs: Side, standard: Standard) -> None:
        self._scores = scores
        self.sides = ours, theirs
        self.standard = standard

    # What was measured.

    @cached_property
    def overall(self) -> Margin:
        return self._margin(self._matched.difference, self._common.pooled)

    @cached_property
    def close(self) -> Margin:
        common, each_other = self._common, self._scores.each_other
        if each_other not in common.close and len(common.close) == len(common.pooled):
            return self.overall
        # Head to head, a point won is one lost by the other, so the gap there counts double.
        rows = self._matched.difference
        is_mutual = (rows.opponent == each_other)[:, None]
        edges = np.where(is_mutual, (rows.values + 0.5) / 2, rows.values)
        return self._margin(rows._replace(values=edges), common.close)

    @property
    def shown(self) -> Margin:
        """The margin to report: the close one, unless the lead was won against the others."""
        is_elsewhere = self.is_ahead and not self.close.is_above(0, ALPHA)
        return self.overall if self.mutual or is_elsewhere else self.close

    @cached_property
    def breakdown(self) -> Breakdown:
        """The sample of (difference + 1) / 2 against each opponent, and then overall."""
        # A table has hundreds of gaps, which would take much memory if each kept its rows.
        matched = self._scores.matched(*self.sides)
        pooled = matched.opponents(self._scores.pairs).pooled
        return Breakdown.of(self._scores.pairs, matched.difference, pooled)

    @property
    def opponents(self) -> list[str]:
        """A name for each entry of `breakdown`."""
        return self._scores.entry_names(self.breakdown)

    @property
    def levels(self) -> Floats:
        """The two sides' mean score against each opponent."""
        return self._common.levels

    @property
    def repeating(self) -> list[str]:
        """The opponents that are left out, since their games repeat."""
        return self._scores.names(self._common.repeating)

    @property
    def mutual(self) -> bool:
        """Whether the two sides play each other."""
        return self._scores.each_other in self._matched.level.opponent

    @cached_property
    def pairings(self) -> Indices:
        """The pairings in which more games would tell more."""
        ours, theirs = self.sides
        return self._scores.pairings([*ours, *theirs])

    @cached_property
    def _matched(self) -> Matched:
        return self._scores.matched(*self.sides)

    @cached_property
    def _common(self) -> Opponents:
        return self._matched.opponents(self._scores.pairs)

    def _margin(self, difference: Rows, among: Indices) -> Margin:
        pairs = self._scores.pairs
        sample = difference.against(among).pooled().sample(pairs)
        level = float(self._matched.level.against(among).pooled().mean(pairs)[0])
        half = float(sample.mean[0]) - 0.5
        return Margin(sample, 2, (level + half, level - half), among)

    # What follows from it.

    @cached_property
    def relation(self) -> Relation:
        if self.twins:
            return Relation.SAME
        if self._is_clear():
            return Relation.AHEAD if self.overall.value > 0 else Relation.BEHIND
        return self._short_of_clear()

    def _is_clear(self) -> bool:
        return self.overall.rules_out(0, self.standard.alpha)

    def _short_of_clear(self) -> Relation:
        """Give the relation, given that neither side is clearly ahead."""
        if self.is_small:
            return Relation.LEVEL
        return Relation.SPLIT if self._is_split() else Relation.OPEN

    def _is_split(self) -> bool:
        alpha, within = self.standard
        if self.overall.value <= 0:
            is_opposed = self.close.is_above(0, alpha)
        else:
            is_opposed = self.close.is_below(0, alpha)
        return is_opposed and self.overall.is_within(within, alpha)

    @property
    def is_ahead(self) -> bool:
        return self.relation is Relation.AHEAD

    @property
    def is_settled(self) -> bool:
        return self.relation is not Relation.OPEN

    @property
    def twins(self) -> bool:
        """Whether the two sides have the same code and options."""
        return all(ours.key == theirs.key for ours, theirs in zip(*self.sides, strict=True))

    @cached_property
    def is_small(self) -> bool:
        """Whether the gap is too small to matter, even if one side is clearly ahead."""
        margins, alpha = (self.overall, self.close), self.standard.alpha
        return self.twins or all(margin.is_within(self._tolerance, alpha) for margin in margins)

    @property
    def is_lopsided(self) -> bool:
        """Whether every opponent is too weak or too strong for a small gap to mean much."""
        return not self.twins and bool((np.abs(self.levels - 0.5) >= LOPSIDED - 0.5).all())

    @cached_property
    def leader_will_do(self) -> bool:
        """Whether the side that is ahead so far is the better one, or else `within` of it."""
        margins, alpha = (self.overall, self.close), self.standard.alpha
        if self.overall.value >= 0:
            will_do = all(margin.is_above(-self._tolerance, alpha) for margin in margins)
        else:
            will_do = all(margin.is_below(self._tolerance, alpha) for margin in margins)
        return will_do or self.twins or self._is_split()

    @cached_property
    def _tolerance(self) -> float:
        """This is `within`, shrunk as a gap is when even the closest opponent is not close."""
        closest = float(sensitivity(self.levels).max(initial=0))
        scale = 1 if self.is_lopsided else min(closest / CLOSE, 1)
        return scale * self.standard.within

    def meets(self, require: Requirement) -> bool | None:
        """Whether the first side is as required, or None if the games show neither."""
        if require == "better":
            return {Relation.AHEAD: True, Relation.BEHIND: False}.get(self.relation)
        alpha, within = self.standard
        if self.twins or self.overall.is_above(-within, alpha):
            return True
        return False if self.overall.is_below(-within, alpha) else None


class PairingGap(Gap):
    """An agent's edge over 50% against one opponent, as one of all the run's pairings."""

    levels = np.array([0.5])  # no third agent can hide the gap

    def __init__(
        self, scores: Scores, index: int, within: float, *, is_known_clear: bool = False
    ) -> None:
        """`is_known_clear` says that a sharper correction than Bonferroni's has found a lead."""
        agent, opponent = scores.sides_of(index)
        standard = Standard(ALPHA / len(scores.pairs.score), within)
        super().__init__(scores, [agent], [opponent], standard)
        self._is_known_clear = is_known_clear
        self.pairings = np.array([index])
        sample = self._sample()
        score = float(sample.mean[0])
        self.overall = self.close = Margin(sample, 1, (score, 1 - score), np.array([], np.intp))

    def _sample(self) -> AnySample:
        pairs = self._scores.pairs
        return pairs.sample(pairs.score[self.pairings], pairs.repeated[self.pairings])

    def _is_clear(self) -> bool:
        return self._is_known_clear or super()._is_clear()
