"""The one comparison: how far an agent, or an option's value, is ahead of another.

Who is ahead is judged against all opponents. But opponents that both sides nearly always beat
shrink that gap, so it counts as small only if it is against the *close* ones too, the nearest to
their strength. Under `until`, one that is clearly too weak or too strong rests, and is left out.
"""

import math
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arena.model.experiment import Requirement

from .interval import ALPHA, ROUNDING, Estimate, Floats
from .pairs import AnySample, Census, Indices
from .scores import Breakdown, Matched, Means, Opponents, Rows, Scores, Side, is_lopsided

FIRST_LOOK = 16  # seeds that `until` plays at least
_DOUBT = 0.5  # standard errors
_SEEDS_FOR_EVIDENCE = 2.2  # times variance / gap², for each unit of its logarithm; as simulated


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

    by_seed: Means
    sample: AnySample
    scale: int  # 2 where the sample is of (difference + 1) / 2, and 1 for a score's edge over 1/2
    places: Indices  # of the opponents, as `Scores` numbers them

    @property
    def value(self) -> float:
        return self.scale * (float(self.sample.mean[0]) - 0.5)

    @property
    def pairs(self) -> int:
        return int(self.sample.size[0])

    @property
    def is_exact(self) -> bool:
        return isinstance(self.sample, Census)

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
        return self.value < lead and self.is_above(-lead, alpha) and self.is_below(lead, alpha)


class Gap:
    """The difference between two sides' scores against their common opponents, paired by seed.

    Nothing is worked out until it is asked for.
    """

    def __init__(
        self,
        scores: Scores,
        ours: Side,
        theirs: Side,
        standard: Standard,
        *,
        is_known_clear: bool = False,
    ) -> None:
        """`is_known_clear` says that a sharper correction than Bonferroni's has found a lead."""
        self._scores, self._is_known_clear = scores, is_known_clear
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
        """The margin to report: against the one close opponent, if that tells the same story."""
        if self.mutual or len(self.close.places) > 1 or self.relation is Relation.SPLIT:
            return self.overall
        agrees = {Relation.AHEAD: self.close.is_above, Relation.BEHIND: self.close.is_below}
        is_elsewhere = self.relation in agrees and not agrees[self.relation](0, ALPHA)
        return self.overall if is_elsewhere else self.close

    def against(self, opponents: Indices) -> Margin:
        return self._margin(self._matched.difference, opponents)

    def scores_in(self, margin: Margin) -> tuple[float, float]:
        """Give the two sides' scores in the games that a margin rests on."""
        middle = self._matched.level.against(margin.places).pooled().mean(self._scores.pairs)[0]
        return middle + margin.value / 2, middle - margin.value / 2

    @cached_property
    def breakdown(self) -> Breakdown:
        """The sample of (difference + 1) / 2 against each opponent, and then overall."""
        # A table has hundreds of gaps, which would take much memory if each kept its rows.
        matched = self._scores.matched(*self.sides)
        has_several = len(set(matched.level.opponent.tolist())) > 1
        pooled = matched.opponents(self._scores.pairs).pooled if has_several else None
        return Breakdown.of(self._scores.pairs, matched.difference, pooled, scale=2)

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
    def has_unequal_seeds(self) -> bool:
        """Whether either side has games against the opponents shown that the gap leaves out."""
        rows = [self._scores.of(agent) for side in self.sides for agent in side]
        shown = rows if self.mutual else [each.against(self.shown.places) for each in rows]
        return len(set(np.isnan(Rows.join(shown).values).sum(axis=1).tolist())) > 1

    @property
    def mutual(self) -> bool:
        """Whether the two sides play each other."""
        return self._scores.each_other in self._matched.level.opponent

    @cached_property
    def pairings(self) -> Indices:
        """The pairings in which more games would tell more."""
        ours, theirs = self.sides
        return self._scores.pairings([*ours, *theirs], without=self._common.resting)

    @cached_property
    def _matched(self) -> Matched:
        return self._scores.matched(*self.sides)

    @cached_property
    def _common(self) -> Opponents:
        return self._matched.opponents(self._scores.pairs)

    def _margin(self, difference: Rows, among: Indices) -> Margin:
        by_seed = difference.against(among).pooled()
        return Margin(by_seed, by_seed.sample(self._scores.pairs, scale=2), 2, among)

    # What follows from it.

    @cached_property
    def relation(self) -> Relation:
        if self.twins:
            return Relation.SAME
        if self._is_clear():
            return Relation.AHEAD if self.overall.value > 0 else Relation.BEHIND
        return self._short_of_clear()

    def _is_clear(self) -> bool:
        if self.overall.is_exact:  # any gap would be clear, however little it mattered
            return abs(self.overall.value) > ROUNDING and not self.is_small
        return self._is_known_clear or self.overall.rules_out(0, self.standard.alpha)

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
    def is_decided(self) -> bool:
        """Whether one side is shown to be ahead, or neither by enough to matter."""
        return self.is_settled and self.relation not in (
            Relation.NOT_FAR_AHEAD,
            Relation.NOT_FAR_BEHIND,
        )

    @property
    def twins(self) -> bool:
        """Whether the two sides have the same code and options."""
        return all(ours.key == theirs.key for ours, theirs in zip(*self.sides, strict=True))

    @property
    def play_alike(self) -> bool:
        """Whether the two sides have played the very same games."""
        return all(map(self._scores.play_alike, *self.sides))

    @cached_property
    def is_small(self) -> bool:
        """Whether the gap is too small to matter, even if one side is clearly ahead."""
        alpha, within = self.standard
        return self.twins or all(m.is_within(within, alpha) for m in (self.overall, self.close))

    @property
    def is_lopsided(self) -> bool:
        """Whether every opponent is too weak or too strong for a small gap to mean much."""
        return not self.twins and bool(is_lopsided(self.levels).all())

    @cached_property
    def leader_will_do(self) -> bool:
        """Whether the side that is ahead so far is the better one, or else `within` of it."""
        margins, (alpha, within) = (self.overall, self.close), self.standard
        if self.overall.value >= 0:
            will_do = all(margin.is_above(-within, alpha) for margin in margins)
        else:
            will_do = all(margin.is_below(within, alpha) for margin in margins)
        return will_do or self.twins or self._is_split()

    @property
    def seeds_to_settle(self) -> int:
        """About how many seeds `until` would take in all, if the gap is what it seems to be."""
        (alpha, within), margin = self.standard, self.overall if self.mutual else self.close
        values = margin.by_seed.values[~np.isnan(margin.by_seed.values)]
        count = len(values) + 1  # with an imaginary score, as the bets begin
        variance = (((values - margin.sample.mean) ** 2).sum() + 1 / 4) / count
        # A gap that has not been shown is likelier to be smaller than it seems than larger.
        seeming = abs(margin.value) / margin.scale - _DOUBT * math.sqrt(variance / count)
        gap = np.fmax(seeming, within / margin.scale)
        per_unit = max(_SEEDS_FOR_EVIDENCE * variance / gap**2, 1 / gap)
        return max(math.ceil(per_unit * math.log(2 / alpha)), FIRST_LOOK)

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
        self, scores: Scores, index: int, *, is_known_clear: bool = False, tests: int | None = None
    ) -> None:
        """So many `tests` share one allowance for false alarms; by default, all the pairings."""
        agent, opponent = scores.sides_of(index)
        standard = Standard(ALPHA / (tests or len(scores.pairs.score)), scores.pairs.within)
        super().__init__(scores, [agent], [opponent], standard, is_known_clear=is_known_clear)
        pairs, row = scores.pairs, np.array([index])
        self.pairings = row
        by_seed = Means(pairs.score[row], pairs.repeated[row], pairs.exact[row], np.ones(1))
        places = np.array(scores.places([opponent]))
        self.overall = self.close = Margin(by_seed, self._sample(by_seed), 1, places)

    def _sample(self, by_seed: Means) -> AnySample:
        return by_seed.sample(self._scores.pairs)
