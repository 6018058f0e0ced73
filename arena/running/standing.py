"""How a run stands while it plays, in a few words for its progress line."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from arena.common.text import shorten
from arena.stats.stopping import SprtRule

from .schedule import Schedule

_LONGEST_NAME = 24


def standing(schedule: Schedule, labels: Mapping[str, str]) -> str:
    """Give a match's record, and its test's evidence; or else the agent that has scored most."""
    records: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(3, int))
    for queue in schedule.queues:
        agent, opponent = queue.pairing
        if agent.key != opponent.key:
            records[agent.key] += queue.record
            records[opponent.key] += queue.record[::-1]
    agents = {spec.key: spec.name for spec in reversed(schedule.experiment.agents)}
    scores = {
        key: (record[0] + record[1] / 2) / record.sum()
        for key, record in records.items()
        if key in agents and record.any()
    }
    if not scores:
        return ""
    rule, is_a_match = schedule.rule, len(schedule.rule.pairings) == 1
    key = rule.pairings[0].agent.key if is_a_match else max(scores, key=scores.__getitem__)
    name = shorten(labels[agents[key]], _LONGEST_NAME)
    lead = name if len(scores) == 1 or is_a_match else f"{name} leads"
    test = f", {rule.tests[0]}" if is_a_match and isinstance(rule, SprtRule) else ""
    wins, draws, losses = records[key]
    return f"{lead}: {wins:,}W {draws:,}D {losses:,}L, {scores[key]:.1%}{test}"
