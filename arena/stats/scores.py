"""Scores against several opponents: an agent's own, two agents' side by side, and pooled."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import numpy.typing as npt

from arena.model.experiment import AgentSpec, Experiment

from .betting import AnytimeSample
from .interval import ALPHA, Estimate, Floats
from .pairs import AnySample, Flags, Indices, Pairs, ratio, sides

EACH_OTHER = "(each other)"
OVERALL = "(overall)"
CLOSE = 0.75  # the `sensitivity` of an opponent against which the score is 25% or 75%
LOPSIDED = 0.85  # from this score on, an opponent can hardly tell two agents apart

Side = Sequence[AgentSpec]
"""One agent, or all those with one value of an option. Two sides are matched one to one."""


class Rows(NamedTuple):
    """Scores by opponent and seed. An opponent may have several rows."""

    opponent: Indices
    values: Floats
    repeated: Flags
    exact: Flags
    games: npt.NDArray[np.int64]  # equal for rows that come from the same games

    @classmethod
    def join(cls, parts: Sequence["Rows"]) -> "Rows":
        if len(parts) == 1:
            return parts[0]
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
        played = ~np.isnan(self.values).all(axis=1)
        if len(group) == 1 and played.all():  # as for each of a sweep's thousands of gaps
            return Means(self.values, self.repeated, self.exact, np.ones(1))
        own, seeds = group[played], self.values.shape[1]
        count = functools.partial(np.bincount, minlength=groups)
        cells = (own[:, None] * seeds + np.arange(seeds)).ravel()
        totals = np.bincount(cells, self.values[played].ravel(), groups * seeds)
        rows = count(own)
        repeated = count(own, self.repeated[played]) > 0
        exact = (count(own, self.exact[played]) == rows) & (rows > 0)
        # Rows with the same games are one row. With its group added in, a hash stands for both.
        firsts = np.unique(self.games[played] + own, return_index=True)[1]
        means = ratio(totals.reshape(groups, seeds), rows[:, None])
        return Means(means, repeated, exact, count(own[firsts]).astype(float))


class Means(NamedTuple):
    """Means of rows, seed by seed."""

    values: Floats
    repeated: Flags
    exact: Flags
    averaged: Floats  # how many different rows each is the mean of

    @property
    def seeds(self) -> Indices:
        return np.asarray((~np.isnan(self.values)).sum(axis=1))

    def mean(self, pairs: Pairs) -> Floats:
        return pairs.mean(self.values, self.repeated)

    def sample(self, pairs: Pairs, scale: int = 1) -> AnySample:
        return pairs.sample(*self, scale)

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
    def of(cls, pairs: Pairs, rows: Rows, among: Indices | None = None, scale: int = 1) -> Self:
        """Break rows down by opponent, and pool those `among` or else those with varied games."""
        opponents, each = np.unique(rows.opponent), rows.by_opponent()
        if len(opponents) <= 1:
            return cls(opponents, each.sample(pairs, scale), each.seeds, each.seeds > 0)
        if among is None:
            # One that repeats itself, or was rested, would drag the others down to its few pairs.
            size = each.variety(pairs) * each.seeds
            among = opponents[size >= size.max() / 2]
        pooled = np.isin(opponents, among) & (each.seeds > 0)
        overall = rows.against(opponents[pooled]).pooled()
        entries = Means._make(map(np.concatenate, zip(each, overall, strict=True)))
        return cls(opponents, entries.sample(pairs, scale), entries.seeds, np.append(pooled, True))

    def estimate(self, entry: int = -1) -> Estimate:
        low, high = self.sample.interval()
        return Estimate(float(self.sample.mean[entry]), float(low[entry]), float(high[entry]))


def first_player_score(pairs: Pairs) -> Breakdown:
    """Give the first seat's score, by pairing and pooled. Strength cancels out in a pair."""
    values = (pairs.as_first + 1 - pairs.as_second) / 2
    rows = Rows(np.arange(len(values)), values, pairs.repeated, pairs.exact, pairs.games)
    return Breakdown.of(pairs, rows)


class Opponents(NamedTuple):
    """The common opponents of two sides, by what their games are good for."""

    pooled: Indices
    close: Indices  # of those, the ones that are nearly as sensitive as the best
    repeating: Indices  # left out
    resting: Indices  # left out too, as clearly too weak or too strong
    levels: Floats  # the two sides' mean score against each of the pooled


class Matched(NamedTuple):
    """Two sides' scores, row by row against the same opponent."""

    difference: Rows  # as (ours - theirs + 1) / 2
    level: Rows  # (ours + theirs) / 2
    may_rest: bool  # whether the run stops playing an opponent that tells little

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
        repeating = played & ~pooled
        resting = pooled & ~close & is_lopsided(levels) & self.may_rest
        if resting.any():
            resting[resting] = self._are_clearly_lopsided(pairs, places[resting])
        pooled &= ~resting
        return Opponents(
            places[pooled], places[close], places[repeating], places[resting], levels[pooled]
        )

    def _are_clearly_lopsided(self, pairs: Pairs, opponents: Indices) -> Flags:
        """Say of each opponent whether both sides' scores against it are surely lopsided."""
        level, difference = (
            rows.against(opponents).by_opponent() for rows in (self.level, self.difference)
        )
        half, verdicts = difference.values - 0.5, np.ones(len(opponents), dtype=bool)
        for values in (level.values + half, level.values - half):
            scores, counted = pairs.independent(values, level.repeated)
            for row, is_exact in enumerate(level.exact):
                own = scores[row, counted[row]]
                verdicts[row] &= bool(is_lopsided(own.mean())) and (
                    is_exact or _is_surely_lopsided(own.tobytes(), pairs.within)
                )
        return verdicts


@functools.lru_cache(maxsize=512)  # a resting opponent's scores are the same at every look
def _is_surely_lopsided(packed: bytes, within: float) -> bool:
    scores = np.frombuffer(packed)[None]
    limit = LOPSIDED if scores.mean() > 0.5 else 1 - LOPSIDED
    return bool(AnytimeSample(scores, np.isfinite(scores), within).p_value(limit)[0] < ALPHA)


def is_lopsided(scores: Floats) -> Flags:
    return np.asarray(np.abs(scores - 0.5) >= LOPSIDED - 0.5)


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
        self._may_rest = pairs.anytime and bool(experiment.opponents)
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
        self._rows: dict[str, Rows] = {}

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

    def pairings(self, agents: Iterable[AgentSpec], without: Indices | None = None) -> Indices:
        """Give the pairings of these agents, `without` those against some opponents."""
        own: Indices = np.concatenate(
            [np.arange(*self._starts[p : p + 2]) for p in self.places(agents)]
        )
        return self._pairing[own if without is None else own[~np.isin(self._met[own], without)]]

    def clear_wins(self, agents: Side) -> Flags:
        """Say in a grid which of these agents beats which, clearly and by `within` or more."""
        pairs, places = self.pairs, self.places(agents)
        between = np.flatnonzero(np.isin(self._sides, places).all(axis=0))
        sample = pairs.sample_of(between)
        is_clear = sample.p_value() < ALPHA / len(pairs.score)
        lead = np.where(is_clear, sample.mean - 0.5, 0)
        row = {place: number for number, place in enumerate(places)}
        ours, theirs = ([row[place] for place in side[between]] for side in self._sides)
        leads = np.zeros((len(places), len(places)))
        leads[ours, theirs], leads[theirs, ours] = lead, -lead
        return leads >= pairs.within

    def of(self, agent: AgentSpec) -> Rows:
        if agent.name not in self._rows:
            self._rows[agent.name] = self._rows_of(agent)
        return self._rows[agent.name]

    def _rows_of(self, agent: AgentSpec) -> Rows:
        place = self._place[agent.name]
        own = slice(self._starts[place], self._starts[place + 1])
        pairs, pairing = self.pairs, self._pairing[own]
        score = pairs.score[pairing]
        score = np.where(self._mirrored[own, None], 1 - score, score)
        repeated, exact = pairs.repeated[pairing], pairs.exact[pairing]
        return Rows(self._met[own], score, repeated, exact, pairs.games[pairing])

    def breakdown(self, agents: Iterable[AgentSpec], among: Indices | None = None) -> Breakdown:
        """Give the mean score of some agents against each opponent, and against those `among`."""
        return Breakdown.of(self.pairs, Rows.join(list(map(self.of, agents))), among)

    def matched(self, ours: Side, theirs: Side) -> Matched:
        """Line up two sides' scores, couple by couple and opponent by opponent."""
        our_rows, our_keys = self._keyed(ours, theirs)
        their_rows, their_keys = self._keyed(theirs, ours)
        keys, a, b = np.intersect1d(our_keys, their_keys, assume_unique=True, return_indices=True)
        one, other = Rows._make(p[a] for p in our_rows), Rows._make(p[b] for p in their_rows)
        level = Rows(
            keys % (self.each_other + 1),
            (one.values + other.values) / 2,
            one.repeated & other.repeated,
            one.exact & other.exact,
            one.games ^ (other.games >> 1),  # a hash of the two
        )
        difference = level._replace(values=(one.values - other.values + 1) / 2)
        return Matched(difference, level, self._may_rest)

    def _keyed(self, agents: Side, rivals: Side) -> tuple[Rows, Indices]:
        """Give some agents' rows, each with a number made of its couple and its opponent."""
        parts = list(map(self.of, agents))
        rows = Rows.join(parts)
        couple = np.repeat(np.arange(len(parts)), [len(part.opponent) for part in parts])
        is_rival = rows.opponent == np.array(self.places(rivals))[couple]
        opponent = np.where(is_rival, self.each_other, rows.opponent)
        return rows, couple * (self.each_other + 1) + opponent

    def play_alike(self, agent: AgentSpec, other: AgentSpec) -> bool:
        """Whether two agents have played the very same games, on the seeds that both played."""
        pairs, ours, theirs = self.pairs, self.pairings([agent]), self.pairings([other])
        if len(mutual := np.intersect1d(ours, theirs)):
            differences = self.matched([agent], [other]).difference.values - 0.5
            return bool(
                pairs.same_in_both_seats[mutual].all() and not np.nan_to_num(differences).any()
            )
        shared = ~np.isnan(pairs.score[ours] + pairs.score[theirs])
        return bool(shared.any() and (pairs.moves[ours] == pairs.moves[theirs])[shared].all())
