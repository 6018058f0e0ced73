"""Whether an option's effect depends on the value of another option."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .contest import Contest
from .interval import ALPHA
from .pooling import Means
from .scores import Scores
from .sweeps import Sweep, option_text

_MOST_RIVALS = 5  # values that the best one is compared with


class Interaction(NamedTuple):
    """What an option's best value gains over a `rival`, by the value of another `option`."""

    rival: str
    option: str
    most: tuple[str, float]
    least: tuple[str, float]

    @property
    def spread(self) -> float:
        return self.most[1] - self.least[1]


def interaction(
    scores: Scores, sweep: Sweep, contest: Contest, sweeps: Sequence[Sweep]
) -> Interaction | None:
    """The widest beyond chance that matters: it is against the runner-up, or turns the lead."""
    others = [other for other in sweeps if other.family == sweep.family and other is not sweep]
    tests = sum(math.comb(len(other.groups), 2) for other in others)
    tests *= math.comb(len(sweep.groups), 2) * len(sweeps)
    found = (
        candidate
        for rival in list(contest.gaps)[:_MOST_RIVALS]
        for other in others
        for candidate, p_value in _widest(scores, contest, rival, other.option)
        if p_value * tests < ALPHA and candidate.spread >= contest.standard.within
        if rival == contest.runner_up or candidate.least[1] < 0
    )
    return max(found, key=lambda candidate: candidate.spread, default=None)


def _widest(
    scores: Scores, contest: Contest, rival: str, option: str
) -> Iterator[tuple[Interaction, float]]:
    gap, pairs = contest.gaps[rival], scores.pairs
    couples: dict[str, list[int]] = {}  # by the other option's value
    for number, agent in enumerate(gap.sides[0]):
        couples.setdefault(option_text(agent.swept[option]), []).append(number)
    series: dict[str, Means] = {}
    for value, numbers in couples.items():
        ours, theirs = ([side[number] for number in numbers] for side in gap.sides)
        series[value] = scores.matched(ours, theirs).difference.against(gap.shown.places).pooled()
    gains = {value: 2 * float(means.mean(pairs)[0]) - 1 for value, means in series.items()}
    if len(gains) < 2 or np.isnan(list(gains.values())).any():
        return
    most, least = max(gains, key=gains.__getitem__), min(gains, key=gains.__getitem__)
    a, b = series[most], series[least]
    both = Means((a.values - b.values + 1) / 2, a.repeated | b.repeated, a.averaged + b.averaged)
    found = Interaction(rival, option, (most, gains[most]), (least, gains[least]))
    yield found, float(both.sample(pairs).p_value()[0])
