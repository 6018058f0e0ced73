"""Whom a newcomer plays next, and when its place is known.

Most of its games are against the best so far, and they alone judge it: the best was picked by its
results, so its rating flatters it. The other games keep that from adding up to false progress.
It stops on the width of an interval, so that this covers as if the games had been fixed in advance.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..gaps import FIRST_LOOK
from ..interval import Floats, Z, elo, score_interval
from ..ratings import ELO_PER_UNIT, expected_score
from .ratings import Fit, Link

_OLDER_TRIED, _SEEDS_FOR_OLDER = 6, 24  # in the first round, and in all
_SETS_OF_SEEDS, _SEEDS_APART = 12, 250
_FOR_OTHERS = 1 / 3  # of the seeds against the best
_FEWEST_NEW_SEEDS = 6
_CAUTION = 0.8  # of the seeds that seem to be left, as the rest may prove needless
_PARTS_OF_A_ROUND = 4
_NEIGHBOURS, _NEIGHBOURS_WEIGHT = 4, 0.3  # in all, beside 1 for the first version and the last
_MOST_EFFORT = 8  # times the pairs that equals need
_FAR_BEHIND = 4  # standard errors; too many for stopping there to cause a false verdict
_SUSPECT = 0.1  # by which a score is below what the ratings predict


class Meeting(NamedTuple):
    """The newcomer's games against one older version."""

    link: Link
    seeds: int
    room: int  # the further seeds that would bring an independent pair
    is_clear: bool  # one of the two has been shown to beat the other


def first_seed(version: int) -> int:
    """Give the seed from which a version plays the older ones.

    On the same openings every step would have much the same luck, which would add up.
    """
    return (version - 1) % _SETS_OF_SEEDS * _SEEDS_APART


def first_round(able: Sequence[int], best: int) -> dict[int, int]:
    """Give the seeds against the best so far, the last, and a few of the older versions.

    `able` are the versions that can play, the oldest first.
    """
    rivals = sorted({able[-1], best})
    older = [version for version in able if version not in rivals]
    step = max(math.ceil(len(older) / _OLDER_TRIED), 1)
    tried = older[len(able) % step :: step]  # each newcomer tries others
    each = min(_SEEDS_FOR_OLDER // max(len(tried), 1), FIRST_LOOK)
    return dict.fromkeys(tried, each) | dict.fromkeys(rivals, FIRST_LOOK)


class Place(NamedTuple):
    """How well a version's place among the older ones is known."""

    doubt: float  # give or take so many Elo
    is_by_the_best: bool  # or else it is far behind that, and goes by the gap that is known best

    @classmethod
    def of(cls, fit: Fit, with_best: Link) -> "Place":
        score, low, high = score_interval(with_best.scores)
        if score + (high - score) * _FAR_BEHIND / Z < 0.5:
            return cls(Z * float(fit.errors(with_best.agent)[: with_best.agent].min()), False)
        doubt = float(elo(high) - elo(low)) / 2
        if math.isnan(doubt):  # a clean sweep has no Elo
            doubt = Z * ELO_PER_UNIT * math.sqrt(2)
        return cls(doubt, True)


class Placing:
    """What the games so far show of a newcomer, and what they still lack."""

    def __init__(
        self, earlier: Sequence[Link], met: Mapping[int, Meeting], best: int, wanted: float
    ) -> None:
        """`wanted` is the precision, in Elo, to which the newcomer is to be placed."""
        self._met, self._best, self._wanted = met, best, wanted
        self._fit = fit = Fit([*earlier, *(meeting.link for meeting in met.values())])
        self._place = Place.of(fit, met[best].link)
        self._expected = expected_score(fit.ratings[-1] - fit.ratings[:-1])
        self._information = 2 * self._expected * (1 - self._expected)  # in a pair, by opponent
        self._pairs_between_equals = 2 * (Z * ELO_PER_UNIT / wanted) ** 2
        # The pairs on which its place rests, by opponent.
        telling = [best] if self._place.is_by_the_best else list(met)
        self._pairs = {version: len(met[version].link.scores) for version in telling}

    @property
    def seeds_left(self) -> int:
        """About how many more seeds the newcomer needs, or 0 if its place is out of reach."""
        pairs = sum(self._pairs.values())
        needed = pairs * (self._place.doubt / self._wanted) ** 2
        # Between unequal versions the rare upsets are all that tells. There may soon be more.
        upsets = sum(count * self._information[n] for n, count in self._pairs.items())
        with_luck = needed * upsets / (upsets + 2 * math.sqrt(upsets) + 3)
        most = _MOST_EFFORT * self._pairs_between_equals
        return 0 if with_luck > most else max(math.ceil(min(needed, most) - pairs), 0)

    def next_round(self, able: Collection[int]) -> dict[int, int]:
        """Give the seeds to add against each opponent. There are none once it is placed."""
        room = {n: self._met[n].room if n in self._met else math.inf for n in sorted(able)}
        more = self._second_looks()
        if left := self.seeds_left:
            seeds = max(min(int(_CAUTION * left), sum(self._pairs.values())), _FEWEST_NEW_SEEDS)
            if not self._place.is_by_the_best:
                more |= self._most_telling(seeds, room)
            elif seeds := int(min(seeds, room[self._best])):
                more |= self._for_others(seeds, room) + Counter({self._best: seeds})
        return {n: int(min(seeds, room[n])) for n, seeds in sorted(more.items()) if room.get(n)}

    def _second_looks(self) -> Counter[int]:
        """Double the games against a version that it seems to lose to, against the ratings."""
        more = Counter[int]()
        for version, (link, seeds, _, is_clear) in self._met.items():
            score = link.scores.mean()
            is_behind = score < 0.5 or (score == 0.5 and seeds < FIRST_LOOK)
            is_suspect = is_behind and self._expected[version] - score > _SUSPECT and not is_clear
            if is_suspect and seeds < self._pairs_between_equals:
                more[version] = seeds
        return more

    def _for_others(self, seeds: int, room: Mapping[int, float]) -> Counter[int]:
        """Give the others their share beside these seeds. It shrinks if they tell less."""
        others = {n: left for n, left in room.items() if left and n != self._best}
        worth = self._information[list(others)].max(initial=0) / self._information[self._best]
        return self._most_telling(round(_FOR_OTHERS * min(worth, 1) ** 2 * seeds), others)

    def _most_telling(self, seeds: int, room: Mapping[int, float]) -> Counter[int]:
        """Share out seeds in parts. Each goes where it narrows the gaps that matter most."""
        inverse, weights = self._fit.inverse, self._weights()
        own = inverse[-1, :-1]
        covariance = inverse[:-1, :-1] - own - own[:, None] + inverse[-1, -1]  # of its gaps
        part, more = max(math.ceil(seeds / _PARTS_OF_A_ROUND), 2), Counter[int]()
        information = part * self._information
        while more.total() < seeds and (able := [n for n in room if more[n] < room[n]]):
            shrinking = information / (1 + information * covariance.diagonal())
            chosen = able[int(np.argmax((shrinking * (weights @ covariance**2))[able]))]
            more[chosen] += part
            covariance -= shrinking[chosen] * np.outer(covariance[chosen], covariance[chosen])
        return more

    def _weights(self) -> Floats:
        """Say how much its gap to each version matters: to the first, the last and the nearest."""
        weights = np.zeros(len(self._information))
        nearest = np.argsort(-self._information, kind="stable")[:_NEIGHBOURS]
        weights[nearest] = _NEIGHBOURS_WEIGHT / _NEIGHBOURS
        weights[0] += 1
        weights[-1] += 1
        return weights * self._information**2
