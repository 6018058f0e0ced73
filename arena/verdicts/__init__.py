"""The statistics in plain sentences: what is true, how sure that is, and what it costs."""

from ..stats.findings import Findings
from .comparisons import on_agents, on_options
from .pairings import on_pairings
from .remarks import on_forfeits


def verdicts(findings: Findings) -> list[str]:
    if not findings.pairings["independent_pairs"].any():
        return ["No seed has been played in both seats, so there is nothing to judge."]
    # Several comparisons may call for the same remark, which is made once.
    parts = (on_agents, on_options, on_pairings, on_forfeits)
    return list(dict.fromkeys(verdict for part in parts for verdict in part(findings)))
