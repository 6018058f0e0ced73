"""Scores against several opponents: each on its own, then pooled seed by seed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from .interval import Estimate, Floats
from .pairs import AnySample, Flags, Indices, Pairs, ratio


class Rows(NamedTuple):
    """Scores by opponent and seed. An opponent may have several rows."""

    opponent: Indices
    values: Floats
    repeated: Flags
    games: npt.NDArray[np.int64]  # equal for rows that come from the same games

    @classmethod
    def join(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(*(np.concatenate(part) for part in zip(*parts, strict=True)))

    def against(self, opponents: Indices) -> "Rows":
        kept = np.isin(self.opponent, opponents)
        return Rows._make(part[kept] for part in self)

    def by_opponent(self) -> "Means":
        opponents, group = np.unique(self.opponent, return_inverse=True)
        return self._means(group, len(opponents))

    def pooled(self) -> "Means":
        return self._means(np.zeros_like(self.opponent), 1)

    def _means(self, group: Indices, groups: int) -> "Means":
        """The mean of each group's rows, on the seeds that they share. Unplayed rows are ignored.

        A mean that holds a repeated game counts as repeated, or that game would pass for many.
        """
        played = np.flatnonzero(~np.isnan(self.values).all(axis=1))
        totals = np.zeros((groups, self.values.shape[1]))
        repeated = np.zeros(groups, dtype=bool)
        different: list[set[int]] = [set() for _ in range(groups)]
        for row, own in zip(played.tolist(), group[played].tolist(), strict=True):
            totals[own] += self.values[row]
            repeated[own] |= self.repeated[row]
            different[own].add(self.games[row])
        means = ratio(totals, np.bincount(group[played], minlength=groups)[:, None])
        return Means(means, repeated, np.array([len(games) for games in different], dtype=float))


class Means(NamedTuple):
    """Means of rows, seed by seed."""

    values: Floats
    repeated: Flags
    averaged: Floats  # how many different rows each is the mean of

    @property
    def seeds(self) -> Indices:
        return np.asarray((~np.isnan(self.values)).sum(axis=1))

    def mean(self, pairs: Pairs) -> Floats:
        return pairs.mean(self.values, self.repeated)

    def sample(self, pairs: Pairs) -> AnySample:
        return pairs.sample(self.values, self.repeated, self.averaged)


class Breakdown(NamedTuple):
    """An entry for each opponent and, when there are several, a last one that pools them."""

    opponents: Indices
    sample: AnySample
    seeds: Indices
    pooled: Flags  # what the last entry rests on

    def estimate(self, entry: int = -1) -> Estimate:
        return Estimate(*(float(end[entry]) for end in (self.sample.mean, *self.sample.interval())))


def variety(pairs: Pairs, each: Means) -> Floats:
    """The share of each row's seeds that are independent. A single one is no variety at all."""
    size = pairs.size(each.values, each.repeated)
    return np.where(size > 1, size / np.maximum(each.seeds, 1), 0)


def break_down(pairs: Pairs, rows: Rows, among: Indices | None = None) -> Breakdown:
    """Pool the opponents `among`; by default, those that gave varied games."""
    opponents, each = np.unique(rows.opponent), rows.by_opponent()
    if len(opponents) <= 1:
        return Breakdown(opponents, each.sample(pairs), each.seeds, each.seeds > 0)
    # An opponent that mostly repeats itself would drag the others down to its few openings.
    varied = variety(pairs, each)
    wanted = varied >= varied.max() / 2 if among is None else np.isin(opponents, among)
    pooled = wanted & (each.seeds > 0)
    overall = rows.against(opponents[pooled]).pooled()
    entries = Means._make(map(np.concatenate, zip(each, overall, strict=True)))
    return Breakdown(opponents, entries.sample(pairs), entries.seeds, np.append(pooled, True))


def first_player_score(pairs: Pairs) -> Breakdown:
    """What the first seat scores, by pairing and pooled. Strength cancels out within a pair."""
    as_second = 2 * pairs.score - pairs.as_first
    values = (pairs.as_first + 1 - as_second) / 2
    return break_down(pairs, Rows(np.arange(len(values)), values, pairs.repeated, pairs.games))
