"""Findings on opponents that tell the agents apart badly, or not at all."""

from collections.abc import Iterator

import numpy as np

from arena.stats.gaps import LOPSIDED
from arena.stats.scores import EACH_OTHER

from .phrases import Phrases

_CURES = {"too weak": "a stronger opponent", "too strong": "a weaker opponent"}


def none_close(say: Phrases) -> Iterator[str]:
    """The cure, where the best agents cannot be told apart for want of a fit opponent."""
    findings, contest = say.findings, say.findings.contest
    gap = contest.nearest_gap
    if not (contest.is_lopsided and gap.is_lopsided and gap.overall.pairs > 1):
        return
    if gap.repeating:
        yield f"The games against {say.names(gap.repeating)} repeat: add more `openings` for them."
        return
    mismatch = say.mismatch(gap)
    cure = _CURES.get(mismatch, "an opponent between these in strength")
    bound = findings.ratings.bound[findings.scores.places(gap.sides[0])[0]]
    bounds = f"Against such an opponent, the ratings are only {bound} bounds. " if bound else ""
    yield f"{bounds}Add {cure}: it will show more than further seeds would."


def left_out(say: Phrases) -> Iterator[str]:
    findings, contest = say.findings, say.findings.contest
    gap, table = contest.nearest_gap, findings.pairings
    if gap.overall.pairs <= 1 or any(none_close(say)):
        return
    if repeating := [name for name in gap.repeating if name != EACH_OTHER]:
        yield f"The games against {say.names(repeating)} repeat, so the lead leaves them out."
    rows = table[table["agent"].isin([contest.leader, contest.runner_up])]
    lowest = rows.groupby("opponent", sort=False)["score"].min()
    unused = findings.scores.names(np.setdiff1d(gap.overall.places, gap.shown.places))
    if weak := [name for name in unused if lowest[name] >= LOPSIDED]:
        yield (
            f"{say.names(weak)} {'is' if len(weak) == 1 else 'are'} too weak to tell the best "
            f"agents apart, so the lead is measured {say.against(gap)}."
        )


def weak_anchor(say: Phrases) -> Iterator[str]:
    findings = say.findings
    ratings, agents = findings.ratings, say.experiment.agents
    names = [a.name for a, bound in zip(agents, ratings.bound, strict=False) if bound == "lower"]
    if not (names and ratings.anchor) or len(say.experiment.pairings) == 1:
        return
    if findings.questions.of_pairings or not any(none_close(say)):
        yield (
            f"{say.name(ratings.anchor)} took no point from {say.names(names, 'or')}, so a rating "
            "measured from it is only a lower bound. A stronger opponent as `anchor` would fix it."
        )
