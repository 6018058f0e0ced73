"""Scores against several opponents: an agent's own, two agents' side by side, and pooled."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import numpy.typing as npt

from arena.model.experiment import AgentSpec, Experiment

from .interval import AnySample, Estimate, Floats
from .pairs import Flags, Indices, Pairs, ratio, sides

EACH_OTHER = "(each other)"
OVERALL = "(overall)"
CLOSE = 0.75  # the `sensitivity` of an opponent against which the score is 25% or 75%

Side = Sequence[AgentSpec]
"""One agent, or all those with one value of an option. Two sides are matched one to one."""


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
        """Average each group's rows, on the seeds that they share. Unplayed rows are ignored.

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

    def variety(self, pairs: Pairs) -> Floats:
        """Give the share of each row's seeds that are independent. One alone is no variety."""
        size = pairs.size(self.values, self.repeated)
        return np.where(size > 1, size / np.maximum(self.seeds, 1), 0)


class Breakdown(NamedTuple):
    """An entry for each opponent and, when there are several, a last one that pools them."""

    opponents: Indices
    sample: AnySample
    seeds: Indices
    pooled: Flags  # what the last entry rests on

    @classmethod
    def of(cls, pairs: Pairs, rows: Rows, among: Indices | None = None) -> Self:
        """The last entry pools the opponents `among`: by default, those that gave varied games."""
        opponents, each = np.unique(rows.opponent), rows.by_opponent()
        if len(opponents) <= 1:
            return cls(opponents, each.sample(pairs), each.seeds, each.seeds > 0)
        if among is None:
            # An opponent that mostly repeats itself would drag the others down to its few openings.
            variety = each.variety(pairs)
            among = opponents[variety >= variety.max() / 2]
        pooled = np.isin(opponents, among) & (each.seeds > 0)
        overall = rows.against(opponents[pooled]).pooled()
        entries = Means._make(map(np.concatenate, zip(each, overall, strict=True)))
        return cls(opponents, entries.sample(pairs), entries.seeds, np.append(pooled, True))

    def estimate(self, entry: int = -1) -> Estimate:
        low, high = self.sample.interval()
        return Estimate(float(self.sample.mean[entry]), float(low[entry]), float(high[entry]))


def first_player_score(pairs: Pairs) -> Breakdown:
    """Give the first seat's score, by pairing and pooled. Strength cancels out in a pair."""
    values = (pairs.as_first + 1 - pairs.as_second) / 2
    return Breakdown.of(pairs, Rows(np.arange(len(values)), values, pairs.repeated, pairs.games))


class Opponents(NamedTuple):
    """The common opponents of two sides, by what their games are good for."""

    pooled: Indices
    close: Indices  # of those, the ones that are nearly as sensitive as the best
    repeating: Indices  # left out
    levels: Floats  # the two sides' mean score against each of the pooled


class Matched(NamedTuple):
    """Two sides' scores, row by row against the same opponent."""

    difference: Rows  # as (ours - theirs + 1) / 2
    level: Rows  # (ours + theirs) / 2

    def opponents(self, pairs: Pairs) -> Opponents:
        """Sort the common opponents by what their games are good for.

        One that mostly repeats is left out only if a close one has far more variety.
        """
        places, each = np.unique(self.level.opponent), self.level.by_opponent()
        levels, varied = each.mean(pairs), each.variety(pairs)
        played = each.seeds > 0
        reference = varied[_closest(levels, varied > 0)].max(initial=0)
        pooled = played & (varied >= reference / 2)
        close = _closest(levels, pooled)
        return Opponents(places[pooled], places[close], places[played & ~pooled], levels[pooled])


def sensitivity(levels: Floats) -> Floats:
    """How much a gap in strength shows in the score, against opponents at these levels."""
    return 4 * levels * (1 - levels)


def _closest(levels: Floats, among: Flags) -> Flags:
    each = sensitivity(levels)
    return np.asarray(among & (each >= CLOSE * each[among].max(initial=0)))


class Scores:
    """The pairs, as seen from the side of any agent."""

    def __init__(self, experiment: Experiment, pairs: Pairs) -> None:
        self.pairs = pairs
        self._entrants = experiment.entrants
        self._place = {entrant.name: place for place, entrant in enumerate(experiment.entrants)}
        self._names = [*self._place, EACH_OTHER]
        self.each_other = len(self._place)  # in a round robin, one more common opponent

        # Each pairing from both sides, sorted by whose side it is.
        agents, opponents = self._sides = sides(experiment)
        own = np.r_[agents, opponents]
        order = np.argsort(own, kind="stable")
        self._met = np.r_[opponents, agents][order]
        self._pairing = np.tile(np.arange(len(agents)), 2)[order]
        self._mirrored = order >= len(agents)
        self._starts = np.searchsorted(own[order], np.arange(len(self._place) + 1))

    def places(self, agents: Iterable[AgentSpec]) -> list[int]:
        """Give the places of these agents in `experiment.entrants`."""
        return [self._place[agent.name] for agent in agents]

    def names(self, places: Indices) -> list[str]:
        return [self._names[place] for place in places.tolist()]

    def entry_names(self, breakdown: Breakdown) -> list[str]:
        names = self.names(breakdown.opponents)
        return [*names, OVERALL] if len(names) > 1 else names

    def sides_of(self, pairing: int) -> tuple[AgentSpec, AgentSpec]:
        agents, opponents = self._sides
        return self._entrants[agents[pairing]], self._entrants[opponents[pairing]]

    def pairings(self, agents: Iterable[AgentSpec]) -> Indices:
        return np.concatenate([self._pairing[self._own(agent)] for agent in agents])

    def of(self, agent: AgentSpec) -> Rows:
        own = self._own(agent)
        pairs, pairing = self.pairs, self._pairing[own]
        score = pairs.score[pairing]
        score = np.where(self._mirrored[own, None], 1 - score, score)
        return Rows(self._met[own], score, pairs.repeated[pairing], pairs.games[pairing])

    def breakdown(self, agents: Iterable[AgentSpec], among: Indices | None = None) -> Breakdown:
        """Give the mean score of some agents against each opponent, and against those `among`."""
        return Breakdown.of(self.pairs, Rows.join(list(map(self.of, agents))), among)

    def matched(self, ours: Side, theirs: Side) -> Matched:
        parts = map(self._matched, ours, theirs)
        return Matched(*map(Rows.join, zip(*parts, strict=True)))

    def play_alike(self, ours: Side, theirs: Side) -> bool:
        """Whether two sides have played the very same games against their opponents."""
        games = self.pairs.games
        return np.array_equal(games[self.pairings(ours)], games[self.pairings(theirs)])

    def _own(self, agent: AgentSpec) -> slice:
        place = self._place[agent.name]
        return slice(self._starts[place], self._starts[place + 1])

    def _matched(self, agent: AgentSpec, baseline: AgentSpec) -> Matched:
        ours, theirs = self.of(agent), self.of(baseline)
        met, a, b = np.intersect1d(
            np.where(ours.opponent == self._place[baseline.name], self.each_other, ours.opponent),
            np.where(theirs.opponent == self._place[agent.name], self.each_other, theirs.opponent),
            assume_unique=True,
            return_indices=True,
        )
        repeated = ours.repeated[a] & theirs.repeated[b]
        games = ours.games[a] ^ (theirs.games[b] >> 1)  # a hash of the two
        our_score, their_score = ours.values[a], theirs.values[b]
        return Matched(
            Rows(met, (our_score - their_score + 1) / 2, repeated, games),
            Rows(met, (our_score + their_score) / 2, repeated, games),
        )
