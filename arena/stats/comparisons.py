"""Differences between agents, and between the values of a swept option, paired by seed."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..experiment import AgentSpec, Experiment
from .interval import ALPHA, Floats, Sample, holm
from .pairings import sides
from .pairs import Flags, Indices, Pairs, ratio
from .pooling import Breakdown, Rows, break_down
from .sweeps import Group, Sweep

OVERALL = "(overall)"
EACH_OTHER = "(each other)"
MOST_COMPARED_IN_FULL = 40  # beyond this, only the leader is compared with the rest


class Comparison(NamedTuple):
    """An agent against a baseline, or one value of an option against another."""

    subject: str
    baseline: str
    sweep: Sweep | None
    sides: tuple[Sequence[AgentSpec], Sequence[AgentSpec]]  # matched one to one
    opponents: list[str]  # a name for each entry of `breakdown`
    breakdown: Breakdown  # of (difference + 1) / 2
    costs: Floats  # by side: nodes and seconds a move


class Comparisons:
    """Comparisons corrected together for their number, and for being one of several `tables`."""

    def __init__(self, items: Sequence[Comparison], possible: int, tables: int) -> None:
        self.items = items
        samples = [np.array(item.breakdown.sample) for item in items]
        self._sample = Sample(*np.concatenate([np.empty((3, 0)), *samples], axis=1))
        self._ends = np.cumsum([0, *(sample.shape[1] for sample in samples)])
        # A leader is picked by its results, so the comparisons left out count as well.
        self.tests = round((self._sample.size > 1).sum() * possible / max(len(items), 1))
        self._p_value = self._sample.p_value()
        self._p_adjusted = np.minimum(tables * holm(self._p_value, self.tests), 1)

    def significant(self, index: int) -> Flags:
        """For one of `items`, against which opponents its difference is beyond chance."""
        return self._p_adjusted[self._ends[index] : self._ends[index + 1]] < ALPHA

    def table(self, **labels: Sequence[str]) -> pd.DataFrame:
        """A row for each comparison and opponent, after columns that label each comparison."""
        item = np.repeat(np.arange(len(self.items)), np.diff(self._ends))
        costs = np.array([each.costs for each in self.items]).reshape(-1, 2, 2)[item]
        low, high = self._sample.interval()
        return pd.DataFrame(
            {
                **{name: np.array(texts, dtype=object)[item] for name, texts in labels.items()},
                "opponent": [name for each in self.items for name in each.opponents],
                "difference": 2 * self._sample.mean - 1,
                "difference_low": 2 * low - 1,
                "difference_high": 2 * high - 1,
                "independent_pairs": self._sample.size.astype(int),
                "pooled": [bool(flag) for each in self.items for flag in each.breakdown.pooled],
                "p_value": self._p_value,
                "p_adjusted": self._p_adjusted,
                "significant": self._p_adjusted < ALPHA,
                "nodes_ratio": ratio(costs[:, 0, 0], costs[:, 1, 0]),
                "seconds_ratio": ratio(costs[:, 0, 1], costs[:, 1, 1]),
            }
        )


class Comparer:
    """Looks at the pairs from any agent's side."""

    def __init__(
        self, experiment: Experiment, pairs: Pairs, effort: pd.DataFrame, ratings: Floats
    ) -> None:
        self._pairs = pairs
        self._place = {entrant.name: place for place, entrant in enumerate(experiment.entrants)}
        self._names = [*self._place, EACH_OTHER]
        self._effort = effort[["nodes", "seconds", "turns"]].to_numpy()
        self._ratings = np.nan_to_num(ratings.round(3), nan=-np.inf)
        # Each pairing from both sides, sorted by whose side it is.
        agents, opponents = sides(experiment)
        own = np.r_[agents, opponents]
        order = np.argsort(own, kind="stable")
        self._met = np.r_[opponents, agents][order]
        self._score = np.concatenate([pairs.score, 1 - pairs.score])[order]
        self._repeated = np.concatenate([pairs.repeated, pairs.repeated])[order]
        self._starts = np.searchsorted(own[order], np.arange(len(self._place) + 1))

    def agents(self, agents: Iterable[AgentSpec], tables: int) -> Comparisons:
        groups = {agent.name: {"": agent} for agent in agents if agent.status == "ok"}
        return Comparisons(list(self._among(groups, None)), math.comb(len(groups), 2), tables)

    def options(self, sweeps: Sequence[Sweep], tables: int) -> Comparisons:
        items = [item for sweep in sweeps for item in self._among(sweep.groups, sweep)]
        return Comparisons(items, sum(math.comb(len(sweep.groups), 2) for sweep in sweeps), tables)

    def ranked(self, groups: Mapping[str, Group]) -> list[str]:
        """The groups by their mean rating, the strongest first."""
        return sorted(groups, key=lambda g: -self._ratings[self._places(groups[g].values())].mean())

    def scores(self, agents: Iterable[AgentSpec], among: Indices | None = None) -> Breakdown:
        """The mean score of some agents, seed by seed."""
        return break_down(self._pairs, Rows.join([self._rows(agent) for agent in agents]), among)

    def cost(self, agents: Iterable[AgentSpec]) -> Floats:
        """Nodes and seconds a move."""
        totals = self._effort[self._places(agents)].sum(axis=0)
        return ratio(totals[:2], totals[2])

    def opponents(self, breakdown: Breakdown) -> list[str]:
        """A name for each entry."""
        names = [self._names[place] for place in breakdown.opponents.tolist()]
        return [*names, OVERALL] if len(names) > 1 else names

    def _places(self, agents: Iterable[AgentSpec]) -> list[int]:
        return [self._place[agent.name] for agent in agents]

    def _among(self, groups: Mapping[str, Group], sweep: Sweep | None) -> Iterator[Comparison]:
        couples: Iterable[tuple[str, str]] = itertools.combinations(groups, 2)
        if len(groups) > MOST_COMPARED_IN_FULL:
            leader, *others = self.ranked(groups)
            couples = [(other, leader) for other in others]
        for baseline, subject in couples:
            shared = [rest for rest in groups[subject] if rest in groups[baseline]]
            ours, theirs = ([groups[side][rest] for rest in shared] for side in (subject, baseline))
            parts = list(map(self._difference, ours, theirs))
            if parts and len(parts[0].opponent):
                found = break_down(self._pairs, Rows.join(parts))
                costs = np.array([self.cost(ours), self.cost(theirs)])
                names = self.opponents(found)
                yield Comparison(subject, baseline, sweep, (ours, theirs), names, found, costs)

    def _rows(self, agent: AgentSpec) -> Rows:
        place = self._place[agent.name]
        own = slice(self._starts[place], self._starts[place + 1])
        return Rows(self._met[own], self._score[own], self._repeated[own])

    def _difference(self, agent: AgentSpec, baseline: AgentSpec) -> Rows:
        ours, theirs = self._rows(agent), self._rows(baseline)
        # In a round robin they also meet each other, which stands in for one common opponent.
        each_other = len(self._names) - 1
        met, a, b = np.intersect1d(
            np.where(ours.opponent == self._place[baseline.name], each_other, ours.opponent),
            np.where(theirs.opponent == self._place[agent.name], each_other, theirs.opponent),
            assume_unique=True,
            return_indices=True,
        )
        values = (ours.values[a] - theirs.values[b] + 1) / 2
        return Rows(met, values, ours.repeated[a] & theirs.repeated[b])
