"""Agents with the same code, data and options. They have one key, and so share their games."""

import json
import os
import re
from collections import defaultdict

import pandas as pd

from ..experiment import AgentSpec, Experiment
from ..records import faults_in


def twins(experiment: Experiment) -> list[list[AgentSpec]]:
    """In groups. An agent that also stands as an opponent is not its own twin."""
    places = {(agent.key, agent.files) for agent in experiment.agents}
    opponents = [o for o in experiment.opponents if (o.key, o.files) not in places]
    by_key = defaultdict(list)
    for agent in (*experiment.agents, *opponents):
        by_key[agent.key].append(agent)
    return [group for group in by_key.values() if len(group) > 1]


def with_own_paths(experiment: Experiment, table: pd.DataFrame) -> pd.DataFrame:
    """The games, with each fault's message naming its agent's files, not those of a twin."""
    groups = {a.key: group for group in twins(experiment) for a in group if a.files}
    if not groups:
        return table
    paths = {a.name: _paths(a, groups[a.key]) for a in experiment.entrants if a.key in groups}

    def rewritten(names: list[str], log: str) -> str:
        faults = faults_in(log)
        for fault in faults:
            own = paths.get(names[fault["seat"] - 1], {})
            fault["detail"] = _replaced(fault["detail"], own)
        return json.dumps(faults)

    games = zip(table["first"], table["second"], table["fault_log"], strict=True)
    return table.assign(fault_log=[log and rewritten(names, log) for *names, log in games])


def _paths(agent: AgentSpec, group: list[AgentSpec]) -> dict[str, str]:
    """Its own file or folder for each of its twins', the longest first."""
    own = {}
    for twin in group:
        for theirs, ours in zip(twin.files, agent.files, strict=False):
            own[theirs] = ours
            own[os.path.dirname(theirs)] = os.path.dirname(ours)  # noqa: PTH120
    return dict(sorted(own.items(), key=lambda item: -len(item[0])))


def _replaced(text: str, paths: dict[str, str]) -> str:
    if not (present := [re.escape(path) for path in paths if path in text]):
        return text
    return re.sub(rf"({'|'.join(present)})(?![\w-])", lambda found: paths[found[0]], text)
