"""Scores against several opponents: each on its own, then pooled seed by seed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .interval import Estimate, Floats, Sample
from .pairs import Flags, Indices, Pairs, ratio


class Rows(NamedTuple):
    """Scores by opponent and seed. An opponent may have several rows."""

    opponent: Indices
    values: Floats
    repeated: Flags

    @classmethod
    def join(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(*(np.concatenate(part) for part in zip(*parts, strict=True)))


class Breakdown(NamedTuple):
    """An entry for each opponent and, when there are several, a last one that pools them."""

    opponents: Indices
    sample: Sample
    seeds: Indices
    pooled: Flags  # what the last entry rests on

    def estimate(self, entry: int = -1) -> Estimate:
        return Estimate(*(float(end[entry]) for end in (self.sample.mean, *self.sample.interval())))


def break_down(pairs: Pairs, rows: Rows, among: Indices | None = None) -> Breakdown:
    """Pool the opponents `among`; by default, those that gave varied games."""
    opponents, group = np.unique(rows.opponent, return_inverse=True)
    values, repeated = _average(rows, group, len(opponents))
    sample, seeds = pairs.sample(values, repeated), (~np.isnan(values)).sum(axis=1)
    if len(opponents) <= 1:
        return Breakdown(opponents, sample, seeds, seeds > 0)
    # An opponent that mostly repeats itself would drag the others down to its few openings.
    variety = np.where(sample.size > 1, sample.size / np.maximum(seeds, 1), 0)
    wanted = variety >= variety.max() / 2 if among is None else np.isin(opponents, among)
    pooled = wanted & (seeds > 0)
    kept = Rows._make(part[pooled[group]] for part in rows)
    values, repeated = _average(kept, np.zeros_like(kept.opponent), 1)
    return Breakdown(
        opponents,
        Sample(*np.concatenate([sample, pairs.sample(values, repeated)], axis=1)),
        np.append(seeds, (~np.isnan(values)).sum()),
        np.append(pooled, True),
    )


def _average(rows: Rows, group: Indices, groups: int) -> tuple[Floats, Flags]:
    """The mean of each group's rows, on the seeds that they share. Unplayed rows are ignored.

    A mean that holds a repeated game counts as repeated, or that game would pass for many.
    """
    played = ~np.isnan(rows.values).all(axis=1)
    totals = np.zeros((groups, rows.values.shape[1]))
    repeated = np.zeros(totals.shape, dtype=bool)
    np.add.at(totals, group[played], rows.values[played])
    np.logical_or.at(repeated, group[played], rows.repeated[played])
    return ratio(totals, np.bincount(group[played], minlength=groups)[:, None]), repeated


def first_player_score(pairs: Pairs) -> Breakdown:
    """What the first seat scores, by pairing and pooled. Strength cancels out within a pair."""
    as_second = 2 * pairs.score - pairs.as_first
    values = (pairs.as_first + 1 - as_second) / 2
    return break_down(pairs, Rows(np.arange(len(values)), values, pairs.repeated))
