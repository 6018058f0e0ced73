"""How the score goes along a numeric option or numbered checkpoints: its trend, and its dips."""

import math
from typing import NamedTuple

from .contests import Field
from .findings import Findings
from .gaps import Gap, Relation, Standard
from .interval import ALPHA
from .series import in_order
from .sweeps import matching


class Step(NamedTuple):
    """The gap of one member of a field to another, both by their labels."""

    name: str
    other: str
    gap: Gap


class Trend(NamedTuple):
    overall: Step  # the last beside the first
    dips: list[Step]  # each beside the best before it, the deepest first


def trends(findings: Findings) -> list[Trend]:
    if findings.questions.of_pairings:
        return []
    fields = list(in_order(findings.experiment))
    found = [_trend(findings, field, ALPHA / len(fields)) for field in fields]
    # In a round robin, a gap that leaves out repeats would be on another scale than the scores.
    return [t for t in found if findings.experiment.opponents or not t.overall.gap.repeating]


def _trend(findings: Findings, field: Field, alpha: float) -> Trend:
    within, names = findings.pairs.within, list(field)

    def step(name: str, other: str, tests: int) -> Step:
        sides = matching(field[name], field[other])
        return Step(name, other, Gap(findings.scores, *sides, Standard(alpha / tests, within)))

    overall = step(names[-1], names[0], 1)
    best, dips = names[0], dict[str, Step]()  # the deepest after each peak
    for name in names[1:]:
        # The peak is picked by its results, so any couple might have been compared.
        fall = step(name, best, math.comb(len(names), 2))
        if fall.gap.overall.value > 0:
            best = name
        elif fall.gap.relation is Relation.BEHIND and fall.gap.shown.value <= -within:
            dips[best] = min(dips.get(best, fall), fall, key=_depth)
    news = [dip for dip in dips.values() if (dip.name, dip.other) != (overall.name, overall.other)]
    return Trend(overall, sorted(news, key=_depth))


def _depth(step: Step) -> float:
    return step.gap.shown.value
