"""Differences between agents, and between the values of a swept option, paired by seed."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from arena.model.experiment import AgentSpec

from .contest import MOST_COMPARED_IN_FULL, Field
from .interval import ALPHA, Floats, holm
from .pairs import Flags, Indices, ratio
from .pooling import Breakdown, Rows, break_down
from .scores import Scores
from .sweeps import Sweep, matching

OVERALL = "(overall)"


class Comparison(NamedTuple):
    """An agent against a baseline, or one value of an option against another."""

    subject: str
    baseline: str
    sweep: Sweep | None
    opponents: list[str]  # a name for each entry of `breakdown`
    breakdown: Breakdown  # of (difference + 1) / 2
    costs: Floats  # by side: nodes and seconds a move


class Correction(NamedTuple):
    """What else a table's p-values must allow for, besides its own rows."""

    tables: int  # that share one allowance for false alarms
    questions: int = 0  # that `until: clear` asks in all, if they include this table's overall rows


class Comparisons:
    """Comparisons that are corrected together for their number."""

    def __init__(self, items: Sequence[Comparison], possible: int, correction: Correction) -> None:
        self.items = items
        self._samples = [item.breakdown.sample for item in items]
        self._ends = np.cumsum([0, *(len(sample.size) for sample in self._samples)])
        self._size = _joined(sample.size for sample in self._samples)
        # A leader is picked by its results, so the comparisons left out count as well.
        self.tests = round((self._size > 1).sum() * possible / max(len(items), 1))
        self._p_value = _joined(sample.p_value() for sample in self._samples)
        self._p_adjusted = np.minimum(correction.tables * holm(self._p_value, self.tests), 1)
        if correction.questions:
            last = self._ends[1:] - 1
            as_asked = correction.questions * self._p_value[last]
            self._p_adjusted[last] = np.minimum(self._p_adjusted[last], as_asked)

    def significant(self, index: int) -> Flags:
        """For one of `items`, against which opponents its difference is beyond chance."""
        return self._p_adjusted[self._ends[index] : self._ends[index + 1]] < ALPHA

    def table(self, **labels: Sequence[str]) -> pd.DataFrame:
        """A row for each comparison and opponent, after columns that label each comparison."""
        item = np.repeat(np.arange(len(self.items)), np.diff(self._ends))
        costs = np.array([each.costs for each in self.items]).reshape(-1, 2, 2)[item]
        intervals = [sample.interval() for sample in self._samples]
        low, high = (_joined(ends[end] for ends in intervals) for end in (0, 1))
        return pd.DataFrame(
            {
                **{name: np.array(texts, dtype=object)[item] for name, texts in labels.items()},
                "opponent": [name for each in self.items for name in each.opponents],
                "difference": 2 * _joined(sample.mean for sample in self._samples) - 1,
                "difference_low": 2 * low - 1,
                "difference_high": 2 * high - 1,
                "independent_pairs": self._size.astype(int),
                "pooled": [bool(flag) for each in self.items for flag in each.breakdown.pooled],
                "p_value": self._p_value,
                "p_adjusted": self._p_adjusted,
                "significant": self._p_adjusted < ALPHA,
                "nodes_ratio": ratio(costs[:, 0, 0], costs[:, 1, 0]),
                "seconds_ratio": ratio(costs[:, 0, 1], costs[:, 1, 1]),
            }
        )


def _joined(parts: Iterable[Floats]) -> Floats:
    return np.concatenate([np.empty(0), *parts])


class Comparer:
    """Makes the tables of comparisons, and the figures that plots need."""

    def __init__(self, scores: Scores, effort: pd.DataFrame, ratings: Floats) -> None:
        self._scores = scores
        self._effort = effort[["nodes", "seconds", "turns"]].to_numpy()
        self._ratings = np.nan_to_num(ratings.round(3), nan=-np.inf)

    def agents(self, field: Field, correction: Correction) -> Comparisons:
        return Comparisons(list(self._among(field, None)), math.comb(len(field), 2), correction)

    def options(self, sweeps: Sequence[Sweep], correction: Correction) -> Comparisons:
        items = [item for sweep in sweeps for item in self._among(sweep.groups, sweep)]
        possible = sum(math.comb(len(sweep.groups), 2) for sweep in sweeps)
        return Comparisons(items, possible, correction)

    def ranked(self, field: Field) -> list[str]:
        """By mean rating, the strongest first."""
        places = self._scores.places
        return sorted(field, key=lambda name: -self._ratings[places(field[name].values())].mean())

    def scores(self, agents: Iterable[AgentSpec], among: Indices | None = None) -> Breakdown:
        """The mean score of some agents, seed by seed."""
        return break_down(self._scores.pairs, Rows.join(list(map(self._scores.of, agents))), among)

    def cost(self, agents: Iterable[AgentSpec]) -> Floats:
        """Nodes and seconds a move, as the geometric mean over the agents.

        The ratio of two sides' costs then gives every matched couple the same weight.
        """
        totals = self._effort[self._scores.places(agents)]
        costs = ratio(totals[:, :2], totals[:, 2:])
        return np.asarray(np.prod(costs ** (1 / len(costs)), axis=0))

    def opponents(self, breakdown: Breakdown) -> list[str]:
        """A name for each entry."""
        names = self._scores.names(breakdown.opponents)
        return [*names, OVERALL] if len(names) > 1 else names

    def _among(self, field: Field, sweep: Sweep | None) -> Iterator[Comparison]:
        couples: Iterable[tuple[str, str]] = itertools.combinations(field, 2)
        if len(field) > MOST_COMPARED_IN_FULL:
            leader, *others = self.ranked(field)
            couples = [(other, leader) for other in others]
        for baseline, subject in couples:
            sides = matching(field[subject], field[baseline])
            if sides[0] and len((matched := self._scores.matched(*sides)).level.opponent):
                pairs = self._scores.pairs
                found = break_down(pairs, matched.difference, matched.opponents(pairs).pooled)
                costs = np.array([self.cost(side) for side in sides])
                names = self.opponents(found)
                yield Comparison(subject, baseline, sweep, names, found, costs)
