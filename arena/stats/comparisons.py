"""Differences between agents, and between the values of a swept option, paired by seed."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..experiment.model import AgentSpec, Experiment
from .interval import ALPHA, Floats, Sample, holm
from .pairings import sides
from .pairs import Flags, Indices, Pairs, ratio
from .standings import option_text

OVERALL = "(overall)"
EACH_OTHER = "(each other)"
MOST_COMPARED_IN_FULL = 40  # beyond this, only the leader is compared with the rest

_MEASURES = (
    *("opponent", "difference", "difference_low", "difference_high", "independent_pairs"),
    *("pooled", "p_value", "p_adjusted", "significant", "nodes_ratio", "seconds_ratio"),
)

Group = Mapping[str, AgentSpec]
"""Agents that share a value of one option, each under the text of its other options."""


class Sweep(NamedTuple):
    family: str
    option: str
    groups: dict[str, dict[str, AgentSpec]]  # by the option's value, as text


def sweeps(experiment: Experiment) -> list[Sweep]:
    """Every option that takes several values among agents able to play."""
    found: dict[tuple[str, str], Sweep] = {}
    for agent in experiment.entrants:
        for option, value in agent.swept.items() if agent.status == "ok" else ():
            sweep = found.setdefault((agent.family, option), Sweep(agent.family, option, {}))
            others = option_text({k: v for k, v in agent.swept.items() if k != option})
            sweep.groups.setdefault(option_text(value), {})[others] = agent
    return [sweep for sweep in found.values() if len(sweep.groups) > 1]


@dataclass(frozen=True)
class Breakdown:
    """Scores against each opponent, then pooled over those that gave varied games."""

    opponents: list[str]  # ending in OVERALL when there are several; the last is the summary
    sample: Sample
    pooled: Flags  # which opponents the summary rests on
    seeds: Indices


@dataclass(frozen=True)
class Comparison:
    """An agent against a baseline, or one value of an option against another."""

    subject: str
    baseline: str
    matched: list[tuple[AgentSpec, AgentSpec]]
    breakdown: Breakdown  # of (difference + 1) / 2
    nodes_ratio: float
    seconds_ratio: float


class Comparisons:
    """Comparisons that are corrected together for their number."""

    def __init__(self, items: Sequence[Comparison], unlisted: int) -> None:
        self.items = items
        samples = [np.array(item.breakdown.sample) for item in items]
        self.sample = Sample(*np.concatenate([np.empty((3, 0)), *samples], axis=1))
        self._ends = np.cumsum([0, *(sample.shape[1] for sample in samples)])
        testable = int((self.sample.size > 1).sum())
        # The leader was picked by its results, so the comparisons left out count as well.
        self.tests = round(testable * (1 + unlisted / max(len(items), 1)))
        self.p_value = self.sample.p_value()
        self.p_adjusted = holm(self.p_value, self.tests)

    def significant(self, index: int) -> Flags:
        """For one of `items`, against which opponents its difference is beyond chance."""
        return self.p_adjusted[self._ends[index] : self._ends[index + 1]] < ALPHA

    def table(self, labels: Mapping[str, Sequence[object]]) -> pd.DataFrame:
        """A row for each comparison and opponent, after columns that label each comparison."""
        item = np.repeat(np.arange(len(self.items)), np.diff(self._ends))
        measures = (
            [name for each in self.items for name in each.breakdown.opponents],
            *(2 * end - 1 for end in (self.sample.mean, *self.sample.interval())),
            self.sample.size.astype(int),
            [flag for each in self.items for flag in each.breakdown.pooled.tolist()],
            self.p_value,
            self.p_adjusted,
            self.p_adjusted < ALPHA,
            np.array([each.nodes_ratio for each in self.items])[item],
            np.array([each.seconds_ratio for each in self.items])[item],
        )
        columns = {name: np.array(values, dtype=object)[item] for name, values in labels.items()}
        return pd.DataFrame(columns | dict(zip(_MEASURES, measures, strict=True)))


class Comparer:
    """Looks at the pairs from any agent's side."""

    def __init__(self, experiment: Experiment, pairs: Pairs, effort: pd.DataFrame) -> None:
        self._experiment = experiment
        self._pairs = pairs
        self._names = np.array([entrant.name for entrant in experiment.entrants], dtype=object)
        self._place = {name: place for place, name in enumerate(self._names)}
        self._effort = effort[["nodes", "seconds", "turns"]].to_numpy()
        # Each pairing from both sides, sorted by whose side it is and then by whom they met.
        agents, opponents = sides(experiment)
        own, other = np.r_[agents, opponents], np.r_[opponents, agents]
        order = np.lexsort((other, own))
        self._met = other[order]
        self._score = np.concatenate([pairs.score, 1 - pairs.score])[order]
        self._repeated = np.concatenate([pairs.repeated, pairs.repeated])[order]
        self._starts = np.searchsorted(own[order], np.arange(len(self._names) + 1))

    def agents(self, ranking: Sequence[str]) -> Comparisons:
        """Every two of the experiment's `agents`."""
        groups = {a.name: {"": a} for a in self._experiment.agents if a.status == "ok"}
        items = list(self._among(groups, ranking))
        return Comparisons(items, math.comb(len(groups), 2) - len(items))

    def options(self, ranking: Sequence[str]) -> tuple[list[Sweep], Comparisons]:
        """Every two values of each swept option, and the sweep that each comparison is from."""
        swept = sweeps(self._experiment)
        found = [(sweep, item) for sweep in swept for item in self._among(sweep.groups, ranking)]
        unlisted = sum(math.comb(len(sweep.groups), 2) for sweep in swept) - len(found)
        return [sweep for sweep, _ in found], Comparisons([item for _, item in found], unlisted)

    def scores(self, agents: Sequence[AgentSpec]) -> Breakdown:
        """The mean score of some agents, seed by seed."""
        return self._breakdown([self._view(agent) for agent in agents])

    def cost(self, agents: Sequence[AgentSpec]) -> Floats:
        """Nodes and seconds a move."""
        totals = self._effort[[self._place[agent.name] for agent in agents]].sum(axis=0)
        return ratio(totals[:2], totals[2])

    def _among(self, groups: Mapping[str, Group], ranking: Sequence[str]) -> Iterator[Comparison]:
        couples = itertools.combinations(groups, 2)
        if len(groups) > MOST_COMPARED_IN_FULL:
            rank = {name: place for place, name in enumerate(ranking)}
            leader = min(groups, key=lambda g: np.mean([rank[a.name] for a in groups[g].values()]))
            return self._compare(groups, [(other, leader) for other in groups if other != leader])
        return self._compare(groups, list(couples))

    def _compare(
        self, groups: Mapping[str, Group], couples: Sequence[tuple[str, str]]
    ) -> Iterator[Comparison]:
        for baseline, subject in couples:
            ours, theirs = groups[subject], groups[baseline]
            matched = [(agent, theirs[rest]) for rest, agent in ours.items() if rest in theirs]
            views = [self._difference(*couple) for couple in matched]
            if views and len(views[0][0]):
                costs = (self.cost(side) for side in zip(*matched, strict=True))
                nodes, seconds = ratio(*costs).tolist()
                yield Comparison(subject, baseline, matched, self._breakdown(views), nodes, seconds)

    def _view(self, agent: AgentSpec) -> "_View":
        place = self._place[agent.name]
        rows = slice(self._starts[place], self._starts[place + 1])
        return _View(self._met[rows], self._score[rows], self._repeated[rows])

    def _difference(self, agent: AgentSpec, baseline: AgentSpec) -> "_View":
        ours, theirs = self._view(agent), self._view(baseline)
        # In a round robin they also meet each other, which stands in for one common opponent.
        couple = [self._place[agent.name], self._place[baseline.name]]
        our_met, their_met = (np.where(np.isin(v.met, couple), -1, v.met) for v in (ours, theirs))
        met, a, b = np.intersect1d(our_met, their_met, assume_unique=True, return_indices=True)
        values = (ours.values[a] - theirs.values[b] + 1) / 2
        return _View(met, values, ours.repeated[a] & theirs.repeated[b])

    def _breakdown(self, views: Sequence["_View"]) -> Breakdown:
        met, values, repeated = views[0] if len(views) == 1 else _average(views)
        names = [EACH_OTHER if place < 0 else self._names[place] for place in met.tolist()]
        seeds = (~np.isnan(values)).sum(axis=1)
        sample = self._pairs.sample(values, repeated)
        if len(names) <= 1:
            return Breakdown(names, sample, seeds > 0, seeds)
        # An opponent that mostly repeats itself would drag the others down to its few openings.
        variety = np.where(sample.size > 1, sample.size / np.maximum(seeds, 1), 0)
        pooled = (variety >= variety.max() / 2) & (seeds > 0)
        _, values, repeated = _average([_View(0 * met, values, repeated).only(pooled)], size=1)
        overall = self._pairs.sample(values, repeated)
        return Breakdown(
            [*names, OVERALL],
            Sample(*np.concatenate([sample, overall], axis=1)),
            np.append(pooled, True),
            np.append(seeds, (~np.isnan(values)).sum()),
        )


class _View(NamedTuple):
    """Scores by opponent and seed."""

    met: Indices  # places in `Experiment.entrants`
    values: Floats
    repeated: Flags

    def only(self, rows: Flags) -> "_View":
        return _View(self.met[rows], self.values[rows], self.repeated[rows])


def _average(views: Sequence[_View], size: int = 0) -> _View:
    """The mean of the rows of each opponent, on the seeds that all its played rows share.

    A mean that holds a repeated game counts as repeated, or that game would pass for many.
    """
    every = _View(*(np.concatenate(part) for part in zip(*views, strict=True)))
    met = np.unique(every.met) if len(every.met) else np.zeros(size, dtype=np.intp)
    played = every.only(~np.isnan(every.values).all(axis=1))
    row = np.searchsorted(met, played.met)
    totals = np.zeros((len(met), every.values.shape[1]))
    repeated = np.zeros(totals.shape, dtype=bool)
    np.add.at(totals, row, played.values)
    np.logical_or.at(repeated, row, played.repeated)
    return _View(met, ratio(totals, np.bincount(row, minlength=len(met))[:, None]), repeated)
