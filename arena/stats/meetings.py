"""Clear results against single opponents, which an overall gap may hide or oppose."""

from typing import NamedTuple

import numpy as np

from .findings import Findings
from .scores import EACH_OTHER


class Victory(NamedTuple):
    pairing: int
    winner: str
    loser: str
    wins: int
    losses: int
    score: float


def victories(findings: Findings) -> list[Victory]:
    """The clear head-to-head results of a round robin, the widest first."""
    if findings.experiment.opponents:
        return []
    rows = findings.pairings.loc[
        findings.clear_pairings, ["agent", "opponent", "wins", "losses", "score"]
    ]
    found = [
        Victory(index, agent, opponent, wins, losses, score)
        if score > 0.5
        else Victory(index, opponent, agent, losses, wins, 1 - score)
        for index, agent, opponent, wins, losses, score in rows.itertuples()
    ]
    return sorted(found, key=lambda victory: -victory.score)


def beaten_by(findings: Findings, loser: str) -> list[Victory]:
    return [victory for victory in victories(findings) if victory.loser == loser]


def opponents_that_differ(findings: Findings, ours: str, theirs: str) -> dict[str, float]:
    """Where two agents differ clearly and by enough to matter, with the lead of `ours` there."""
    comparisons = findings.comparisons
    for index, item in enumerate(comparisons.items):
        if {item.subject, item.baseline} == {ours, theirs}:
            leads = (2 * item.breakdown.sample.mean - 1) * (1 if item.subject == ours else -1)
            matters = np.abs(leads) >= findings.experiment.within / 100
            entries = np.flatnonzero((comparisons.significant(index) & matters)[:-1]).tolist()
            found = {item.opponents[entry]: float(leads[entry]) for entry in entries}
            unfit = {EACH_OTHER} | _met_once(findings, ours) | _met_once(findings, theirs)
            return {name: lead for name, lead in found.items() if name not in unfit}
    return {}


def _met_once(findings: Findings, agent: str) -> set[str]:
    """The opponents against which an agent has a single independent pair."""
    rows = findings.scores.of(findings.questions.agents[agent][""])
    size = findings.pairs.size(rows.values, rows.repeated)
    return set(findings.scores.names(rows.opponent[size <= 1]))
