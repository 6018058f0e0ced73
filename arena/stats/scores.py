"""The pairs from any agent's side, and two agents' side by side against the same opponents."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from arena.model.experiment import AgentSpec, Experiment

from .interval import Floats
from .pairs import Flags, Indices, Pairs, sides
from .pooling import Rows, variety

EACH_OTHER = "(each other)"

Side = Sequence[AgentSpec]
"""One agent, or all those with one value of an option. Two sides are matched one to one."""


# A gap in strength shows in a score s in proportion to 4 s (1 - s), an opponent's *sensitivity*.
CLOSE = 0.75  # which it has from 25% to 75%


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
        """One that mostly repeats is left out only if a close one has far more variety."""
        places, each = np.unique(self.level.opponent), self.level.by_opponent()
        levels, varied, played = each.mean(pairs), variety(pairs, each), each.seeds > 0
        reference = varied[_closest(levels, varied > 0)].max(initial=0)
        pooled = played & (varied >= reference / 2)
        close = _closest(levels, pooled)
        return Opponents(places[pooled], places[close], places[played & ~pooled], levels[pooled])


def sensitivity(levels: Floats) -> Floats:
    return 4 * levels * (1 - levels)


def _closest(levels: Floats, among: Flags) -> Flags:
    each = sensitivity(levels)
    return np.asarray(among & (each >= CLOSE * each[among].max(initial=0)))


class Scores:
    def __init__(self, experiment: Experiment, pairs: Pairs) -> None:
        self.pairs = pairs
        self._place = {entrant.name: place for place, entrant in enumerate(experiment.entrants)}
        self._names = [*self._place, EACH_OTHER]
        self.each_other = len(self._place)  # in a round robin, one more common opponent

        # Each pairing from both sides, sorted by whose side it is.
        agents, opponents = sides(experiment)
        own = np.r_[agents, opponents]
        order = np.argsort(own, kind="stable")
        self._met = np.r_[opponents, agents][order]
        self._pairing = np.tile(np.arange(len(agents)), 2)[order]
        self._mirrored = order >= len(agents)
        self._starts = np.searchsorted(own[order], np.arange(len(self._place) + 1))

    def places(self, agents: Iterable[AgentSpec]) -> list[int]:
        """In `experiment.entrants`."""
        return [self._place[agent.name] for agent in agents]

    def names(self, places: Indices) -> list[str]:
        return [self._names[place] for place in places.tolist()]

    def pairings(self, agents: Iterable[AgentSpec]) -> Indices:
        return np.concatenate([self._pairing[self._own(agent)] for agent in agents])

    def of(self, agent: AgentSpec) -> Rows:
        own = self._own(agent)
        pairs, pairing = self.pairs, self._pairing[own]
        score = pairs.score[pairing]
        score = np.where(self._mirrored[own, None], 1 - score, score)
        return Rows(self._met[own], score, pairs.repeated[pairing], pairs.games[pairing])

    def matched(self, ours: Side, theirs: Side) -> Matched:
        parts = map(self._matched, ours, theirs)
        return Matched(*map(Rows.join, zip(*parts, strict=True)))

    def play_alike(self, ours: Side, theirs: Side) -> bool:
        """Have two sides played the very same games against their opponents?"""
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
