"""The one scale on which the answer shows the agents: their scores against a yardstick.

The yardstick is the one close opponent, if that alone gives the same answer as all of them.
"""

from functools import reduce

import numpy as np
import pandas as pd

from .contests import Contest
from .frames import COUNTS, from_both_sides
from .gaps import Gap, Margin
from .interval import UNKNOWN, Estimate
from .pairs import Indices
from .scores import Means, Rows, Scores, Side

_DECIMALS = 9  # so that equal agents keep their order on every machine


class Scoreboard:
    def __init__(
        self, scores: Scores, pairings: pd.DataFrame, contest: Contest, to_baseline: list[Gap]
    ) -> None:
        self._scores, self._met, self._agents = scores, from_both_sides(pairings), contest.field
        gap = contest.nearest_gap
        if gap.mutual:
            self.yardstick = np.arange(scores.each_other)
        elif to_baseline:
            self.yardstick = _shared_opponents(to_baseline)
        else:
            means = self._means(gap.shown.places)
            is_close = max(means, key=means.__getitem__) in contest.candidates
            self.yardstick = (gap.shown if is_close else gap.overall).places
        self.means = self._means(self.yardstick)
        # Gaps leave out repeated games, and a round robin's scores do not.
        top = max(self.means, key=self.means.__getitem__)
        is_ruled_out = gap.mutual and top not in contest.candidates
        self.hangs_on_repeats = is_ruled_out and bool(contest.gaps[top].repeating)

    def margin(self, gap: Gap) -> Margin:
        """Give the margin of two agents that goes with their scores."""
        return gap.overall if gap.mutual else gap.against(self.yardstick)

    def score(self, agents: Side) -> Estimate:
        """Give some agents' score. Each pairing has equal weight, as in the standings."""
        pairs = self._scores.pairs
        if not agents:
            return UNKNOWN
        rows = Rows.join(list(map(self._scores.of, agents))).against(self.yardstick)
        each = pairs.mean(rows.values, rows.repeated)
        if np.isnan(each).all():
            return UNKNOWN
        # Beside varied games, those that repeat a few openings add no doubt about those openings.
        variety = Means(rows.values, rows.repeated, rows.exact, np.ones(len(each))).variety(pairs)
        varied = (variety >= variety.max() / 2) & ~np.isnan(each)
        sample = Rows._make(part[varied] for part in rows).pooled().sample(pairs)
        value, weight = float(np.nanmean(each)), varied.sum() / (~np.isnan(each)).sum()
        low, high = np.clip(value + weight * (np.ravel(sample.interval()) - sample.mean), 0, 1)
        return Estimate(value, float(low), float(high))

    def record(self, agent: str) -> list[int]:
        """Give an agent's wins, draws and losses."""
        met = self._against(self.yardstick)
        return met.loc[met["agent"] == agent, COUNTS].sum().tolist()

    def _against(self, opponents: Indices) -> pd.DataFrame:
        return self._met[self._met["opponent"].isin(self._scores.names(opponents))]

    def _means(self, opponents: Indices) -> dict[str, float]:
        means = self._against(opponents).groupby("agent")["score"].mean().round(_DECIMALS).dropna()
        return {name: means.get(name, -1) for name in self._agents}


def _shared_opponents(gaps: list[Gap]) -> Indices:
    """Give the one close opponent of all these gaps, or else those that none of them leaves out."""
    if all(np.array_equal(gap.shown.places, gaps[0].shown.places) for gap in gaps):
        return gaps[0].shown.places
    each = [gap.overall.places for gap in gaps]
    shared = reduce(np.intersect1d, each)
    return shared if len(shared) else reduce(np.union1d, each)
