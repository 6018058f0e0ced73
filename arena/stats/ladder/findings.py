"""What a ladder's games show: each version beside the best before it, and the trend."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from arena.model.experiment import Experiment

from ..contests import Comparisons
from ..findings import Findings
from ..frames import COUNTS, from_both_sides
from ..gaps import PairingGap, Relation
from ..interval import ALPHA, Estimate, elo
from ..pairs import Flags, Indices, Pairs, sides
from ..ratings import Ratings, bounds
from ..scores import Scores
from ..stopping import supply_of_openings
from .placing import Meeting, Place
from .ratings import Fit, Link, links_in

Verdict = Literal["better", "level", "worse", "open"]

_OLDER_OPPONENTS = 8  # about so many share a version's allowance for a false alarm
_FEWEST_LEVEL = 2  # versions after the one at which progress levels off
_SURELY_ABOVE = 3  # standard errors, as any of the later versions might seem so


class Step(NamedTuple):
    """A version's games against the best before it."""

    version: str
    best: str
    pairing: int
    gain: Estimate  # in Elo; infinite where the games set no limit
    verdict: Verdict


class Upset(NamedTuple):
    """A version beats the one before it, and loses to an older one."""

    version: str
    last: str
    older: str
    pairing: int  # against the older


class Plateau(NamedTuple):
    version: str
    later: int  # how many have come since, and were not steps back
    gain: Estimate  # of their mean rating


def meetings(
    ladder: Experiment, newcomer: int, games: Callable[[Experiment], pd.DataFrame]
) -> dict[int, Meeting]:
    """Sum up a version's pairings, by the places of its older opponents."""
    name, places = ladder.agents[newcomer].name, {name: n for n, name in enumerate(ladder.kept)}
    if not (plan := {names: count for names, count in ladder.plan.items() if names[0] == name}):
        return {}
    own, seeds = ladder.with_plan(plan), {places[older]: n for (_, older), n in plan.items()}
    pairs = Findings(own, games(own)).pairs
    cap = len(ladder.seeds) - ladder.kept[name].first_seed
    most = np.where(pairs.repeated, min(supply_of_openings(ladder), cap), cap).tolist()
    links = links_in(pairs, [newcomer] * len(seeds), list(seeds))
    return {
        link.opponent: Meeting(link, count, max(limit - count, 0), bool(is_clear))
        for link, count, limit, is_clear in zip(
            links, seeds.values(), most, _clear(pairs, np.arange(len(seeds))), strict=True
        )
    }


def _clear(pairs: Pairs, pairings: Indices) -> Flags:
    """Say which pairings have a winner, though each went on for as long as it seemed to have."""
    sample = replace(pairs, anytime=True).sample_of(pairings)
    matters = np.abs(sample.mean - 0.5) >= pairs.within
    return (sample.p_value() < ALPHA / _OLDER_OPPONENTS) & matters


class LadderFindings(Findings):
    """The statistics of a ladder, whose versions have not all met and are compared by rating."""

    @cached_property
    def names(self) -> list[str]:
        return list(self.experiment.kept)

    @cached_property
    def links(self) -> list[Link]:
        return links_in(self.pairs, *(side.tolist() for side in sides(self.experiment)))

    @cached_property
    def fit(self) -> Fit:
        return Fit(self.links)

    @cached_property
    def ratings(self) -> Ratings:
        fit, waiting = self.fit, len(self.names) - self.fit.size
        ends = [fit.lead(version, [0]) for version in range(fit.size)] + [(math.nan,) * 3] * waiting
        value, low, high = np.array(ends).T
        return Ratings(self.names[0], value, low, high, bounds(*fit.bounded(0)) + [""] * waiting)

    @cached_property
    def ranking(self) -> list[str]:
        return self.names[::-1]

    @cached_property
    def best_first(self) -> list[str]:
        return self.ranking

    @cached_property
    def could_be_best(self) -> set[str]:
        best = self.names.index(self.best())
        behind = self.fit.ratings[best] - self.fit.ratings > _SURELY_ABOVE * self.fit.errors(best)
        return set(self.names) - {self.names[version] for version in np.flatnonzero(behind)}

    @cached_property
    def comparisons(self) -> Comparisons:
        return self._compare({}, are_asked=False)

    def best(self, but_for: str = "") -> str:
        """Name the version with the highest rating. Among equals it is the oldest."""
        rated = zip(self.names, self.fit.ratings.tolist(), strict=False)
        return max((each for each in rated if each[0] != but_for), key=lambda each: each[1])[0]

    @cached_property
    def steps(self) -> dict[str, Step]:
        """The step of each placed version after the first, by the version's name."""
        anytime = Scores(self.experiment, replace(self.pairs, anytime=True))
        sample, steps = self.pairs.by_pairing, {}
        scores = np.array([sample.mean, *sample.interval()])
        gains = elo(scores)
        gains = np.where(np.isnan(gains), np.where(scores > 0.5, np.inf, -np.inf), gains)
        for name, version in self.experiment.kept.items():
            if not (version.is_placed and version.best_before):
                continue
            pairing = self._pairings[name, version.best_before]
            gain = Estimate(*gains[:, pairing].tolist())
            # So many games as `--require` plays can show a gap that is too small to matter.
            gap = PairingGap(anytime, pairing, tests=1)
            verdict = "level" if gap.relation is Relation.LEVEL else _verdict(gain, version.elo)
            steps[name] = Step(name, version.best_before, pairing, gain, verdict)
        return steps

    def place(self, step: Step) -> Place:
        if self.pairs.exact[step.pairing]:
            return Place(doubt=0, is_by_the_best=True)
        return Place.of(self.fit, self.links[step.pairing])

    def score_range(self, name: str, other: str) -> tuple[float, float]:
        """Give the interval of one version's score against another that it has played."""
        met = from_both_sides(self.pairings)
        own = met[(met["agent"] == name) & (met["opponent"] == other)].iloc[0]
        return own["score_low"], own["score_high"]

    def gap(self, name: str, other: str) -> Estimate:
        return self.fit.gap(self.names.index(name), self.names.index(other))

    @cached_property
    def falls(self) -> list[Step]:
        """The first of each run of steps back, where that is beyond the luck of so many steps."""
        p_values = self.pairs.by_pairing.p_value()
        falls, has_fallen = [], False
        for step in self.steps.values():
            is_worse = step.verdict == "worse"
            is_sure = is_worse and p_values[step.pairing] < ALPHA / len(self.steps)
            if is_sure and not has_fallen:
                falls.append(step)
            has_fallen = is_sure or (has_fallen and is_worse)
        return falls

    @cached_property
    def plateau(self) -> Plateau | None:
        """The first version that the later ones have not improved on."""
        fit, kept = self.fit, self.experiment.kept
        standing = [0] + [
            self.names.index(name) for name, step in self.steps.items() if step.verdict != "worse"
        ]
        for n, version in enumerate(standing[:-_FEWEST_LEVEL]):
            later = standing[n + 1 :]
            leads = fit.ratings[later] - fit.ratings[version]
            gain = fit.lead(version, later).negated()
            has_risen = (leads > _SURELY_ABOVE * fit.errors(version)[later]).any()
            ends_well = self.steps[self.names[later[-1]]].verdict == "better"
            is_small = gain.low <= 0 and gain.value < kept[self.names[version]].elo / 2
            if is_small and not (has_risen or ends_well):
                return Plateau(self.names[version], len(later), gain)
        return None

    @cached_property
    def upsets(self) -> list[Upset]:
        """The versions that beat the one before and lose to an older one, the newest first."""
        scores = self.pairs.by_pairing
        behind = np.flatnonzero(scores.mean < 0.5)
        lost = set(behind[_clear(self.pairs, behind)].tolist())
        lost |= {step.pairing for step in self.steps.values() if step.verdict == "worse"}
        low, upsets = scores.interval()[0], {}
        for pairing in sorted(lost, key=lambda pairing: -scores.mean[pairing]):
            name, older = self.experiment.listed_pairings[pairing]
            last = self.names[self.names.index(name) - 1]
            with_last = self._pairings.get((name, last))
            if with_last is not None and low[with_last] > 0.5:
                upsets[name] = Upset(name, last, older, pairing)  # the worst loss stays
        return [upsets[name] for name in self.ranking if name in upsets]

    @cached_property
    def _pairings(self) -> dict[tuple[str, str], int]:
        return {names: n for n, names in enumerate(self.experiment.listed_pairings)}

    @cached_property
    def ladder_table(self) -> pd.DataFrame:
        fit, kept = self.fit, self.experiment.kept
        has_floor, has_ceiling = (np.resize(each, len(kept)) for each in fit.bounded(0))
        value, low, high = self.ratings.value, self.ratings.low, self.ratings.high
        return pd.DataFrame(
            {
                "agent": self.names,
                "added": [version.added.isoformat(timespec="seconds") for version in kept.values()],
                "games": self.effort["games"].to_numpy(int),
                "rating": value,
                "rating_low": np.where(has_floor | np.isnan(value), low, -np.inf),
                "rating_high": np.where(has_ceiling | np.isnan(value), high, np.inf),
            }
        )

    @cached_property
    def step_table(self) -> pd.DataFrame:
        records = self.outcomes.sum(axis=1)
        rows = [
            (step.version, step.best, *records[step.pairing], *step.gain, step.verdict)
            for step in self.steps.values()
        ]
        columns = ["agent", "best_before", *COUNTS, "gain", "gain_low", "gain_high", "verdict"]
        return pd.DataFrame(rows, columns=columns)


def _verdict(gain: Estimate, wanted: float) -> Verdict:
    if gain.low > 0 or gain.high < 0:
        return "better" if gain.low > 0 else "worse"
    return "level" if gain.high - gain.low <= 2 * wanted else "open"
