"""A ladder's ratings: one Bradley-Terry fit of all its games, with the first version at 0.

A ladder is a long chain, so a small bias in each link adds up. The prior of `stats.ratings` would
pull distant versions together; Firth's gives imaginary games only to the pairings that a rating
rests on. The intervals are in closed form, since a newcomer needs them after every round.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..interval import Estimate, Floats, Z
from ..pairs import Flags, Indices, Pairs
from ..ratings import ELO_PER_UNIT, chained_to, expected_score

_MOST_STEPS = 200
_LONGEST_STEP = 2.0
_TOLERANCE = 1e-4
# Each version gets imaginary pairs, or games that all went one way would leave no doubt: between
# equals, a pair won and a pair lost; after a clean sweep, half a game lost. In games, squared.
_DOUBT_IF_LEVEL, _DOUBT_IF_SWEPT = 2.0, 0.5


class Link(NamedTuple):
    """The independent pairs of one pairing. Its versions go by their places on the ladder."""

    agent: int
    opponent: int  # the older of the two
    columns: Indices  # as in `Pairs`: pairings that have one in common began from the same board
    scores: Floats


def links_in(pairs: Pairs, agents: Sequence[int], opponents: Sequence[int]) -> list[Link]:
    scores, counted = pairs.independent(pairs.score, pairs.repeated)
    rows = zip(agents, opponents, scores, counted, strict=True)
    return [Link(a, b, np.flatnonzero(own), row[own]) for a, b, row, own in rows if own.any()]


class Fit:
    """The ratings of the versions up to the last that has played."""

    def __init__(self, links: Sequence[Link]) -> None:
        self._links = links
        self._agents = np.array([link.agent for link in links], dtype=np.intp)
        self._opponents = np.array([link.opponent for link in links], dtype=np.intp)
        self._games = np.array([2.0 * len(link.scores) for link in links])
        self._points = np.array([2 * link.scores.sum() for link in links])
        self.size = int(self._agents.max(initial=0)) + 1
        self.ratings = self._first_guess()
        for _ in range(_MOST_STEPS):
            if self._improve() < _TOLERANCE:
                break

    def gap(self, version: int, other: int) -> Estimate:
        """Give one version's lead in Elo. An end that the games do not limit is infinite."""
        value, low, high = self.lead(version, [other])
        has_floor, has_ceiling = self.bounded(other)
        return Estimate(
            value,
            low if has_floor[version] else -math.inf,
            high if has_ceiling[version] else math.inf,
        )

    def lead(self, version: int, others: Sequence[int]) -> Estimate:
        """Give one version's lead over the mean of others."""
        value = self.ratings[version] - self.ratings[others].mean()
        sway = self._sway[version] - self._sway[others].mean(axis=0)
        error = Z * math.sqrt(sway @ sway)
        return Estimate(float(value), float(value - error), float(value + error))

    def errors(self, version: int) -> Floats:
        """Give the standard error of a version's gap to each version."""
        return np.asarray(np.linalg.norm(self._sway - self._sway[version], axis=1))

    def bounded(self, other: int) -> tuple[Flags, Flags]:
        """Say which versions have a floor beside this one, and which a ceiling.

        One has a floor if it took points from it, or from a version that did.
        """
        took, gave = self._points > 0, self._points < self._games
        sides = self._agents, self._opponents
        start = np.arange(self.size) == other
        return chained_to(start, sides, took, gave), chained_to(start, sides, gave, took)

    def _first_guess(self) -> Floats:
        """Rate each version by its closest pairing with an older one."""
        ratings = np.zeros(self.size)
        won, lost = self._points + 0.5, self._games - self._points + 0.5
        closest = {self._agents[n]: n for n in np.argsort(won * lost / (won + lost), kind="stable")}
        for version, n in sorted(closest.items()):
            ratings[version] = ratings[self._opponents[n]] + ELO_PER_UNIT * np.log(won[n] / lost[n])
        return ratings

    def _improve(self) -> float:
        """Take one of Newton's steps, and give its length."""
        agents, opponents = self._agents, self._opponents
        self._expected = expected = expected_score(self.ratings[agents] - self.ratings[opponents])
        weights = self._games * expected * (1 - expected)
        information = np.zeros((self.size, self.size))
        information[agents, opponents] = information[opponents, agents] = -weights
        np.fill_diagonal(information, -information.sum(axis=1))
        self.inverse = inverse = np.zeros_like(information)  # of all but the first, which is fixed
        inverse[1:, 1:] = np.linalg.inv(information[1:, 1:])

        own = inverse.diagonal()
        self._leverage = weights * (own[agents] + own[opponents] - 2 * inverse[agents, opponents])
        surplus = self._points - self._games * expected + self._leverage * (0.5 - expected)
        step = inverse @ (
            np.bincount(agents, surplus, self.size) - np.bincount(opponents, surplus, self.size)
        )
        longest = float(np.abs(step[agents] - step[opponents]).max(initial=0))
        self.ratings = self.ratings + ELO_PER_UNIT * step / max(longest / _LONGEST_STEP, 1)
        return longest

    @cached_property
    def _sway(self) -> Floats:
        """How far each independent source of luck has moved each rating, as a row a version.

        A source is all the games from one opening, since like versions play it alike; or else a
        pairing's imaginary pairs.
        """
        openings = max((int(link.columns[-1]) + 1 for link in self._links), default=0)
        luck = np.zeros((self.size, openings + len(self._links)))
        evenness = 4 * self._expected * (1 - self._expected)
        doubt = self._leverage * (_DOUBT_IF_SWEPT + (_DOUBT_IF_LEVEL - _DOUBT_IF_SWEPT) * evenness)
        for n, link in enumerate(self._links):
            columns = np.append(link.columns, openings + n)
            surplus = np.append(2 * (link.scores - self._expected[n]), math.sqrt(max(doubt[n], 0)))
            luck[link.agent, columns] += surplus
            luck[link.opponent, columns] -= surplus
        return np.asarray(ELO_PER_UNIT * self.inverse @ luck)
