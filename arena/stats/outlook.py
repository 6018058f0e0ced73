"""What would settle a run's open gaps: a change to its config, and how many games."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.games import Opening

from .findings import Findings
from .gaps import Gap
from .pairs import Indices

_MANY_AGENTS = 16  # from which a race saves about half the games
_FEWEST_MORE = 1.5  # times the seeds so far, since they have not been enough
_ROOM = 3  # times the seeds expected, for a new cap

Changes = dict[str, int | str | None]
"""New values for keys of the config. None removes a key."""


class Plan(NamedTuple):
    changes: Changes
    games: int  # about, with those so far


def plan_to_settle(findings: Findings, gaps: Sequence[Gap]) -> Plan:
    """Never simply add seeds: repeated looks find gaps that are not there."""
    experiment, questions, ended = findings.experiment, findings.questions, findings.rule.ended
    seeds = _seeds_to_settle(findings, gaps)
    changes: Changes = {}
    if ended == "cap" or (experiment.sprt and not all(gap.is_settled for gap in gaps)):
        cap = _ROOM * int(seeds.max())
        changes["seeds"] = round(cap, 1 - len(str(cap)))
    elif ended == "settled":  # the rule asked another question
        changes["until"] = "best" if experiment.until == "clear" else "clear"
    elif not experiment.until:
        is_large = len(experiment.agents) >= _MANY_AGENTS and not questions.of_baseline
        asks_of_options = bool(questions.options) and not questions.of_agents
        changes = {"until": "best" if is_large or asks_of_options else "clear", "seeds": None}
        if experiment.sprt:
            changes["sprt"] = None
    if not changes or any(runs_out(findings, gap, int(seeds.max())) for gap in gaps):
        changes |= more_openings(findings)
    return Plan(changes, 2 * int(seeds.sum()))


def _seeds_to_settle(findings: Findings, gaps: Sequence[Gap]) -> Indices:
    played = findings.pairs.played
    seeds = played.copy()
    for gap in gaps:
        far = None if gap.mutual else np.setdiff1d(gap.overall.places, gap.close.places)
        own = np.intersect1d(
            gap.pairings, findings.scores.pairings(itertools.chain(*gap.sides), far)
        )
        least = math.ceil(_FEWEST_MORE * played[own].min())
        seeds[own] = np.maximum(seeds[own], max(gap.seeds_to_settle, least))
    return seeds


def runs_out(findings: Findings, gap: Gap, seeds: int = 0) -> bool:
    """Whether a gap's games repeat for want of openings, or would within so many seeds."""
    experiment, source = findings.experiment, findings.experiment.source
    if not (gap.overall.by_seed.repeated.all() and findings.is_finished):
        return False
    boards = len(set(experiment.boards()))
    has_run_out = boards < len(experiment.seeds) or boards == source.size or source.is_census
    return has_run_out or 0 < source.size < seeds


def more_openings(findings: Findings) -> Changes:
    """Go over to longer random openings, or else to those that arena chooses."""
    experiment = findings.experiment
    plies = Opening(experiment.openings[0]).plies
    is_random = experiment.source.chosen or (plies and not experiment.source.book)
    return {"openings": plies + 2 if is_random else None}
