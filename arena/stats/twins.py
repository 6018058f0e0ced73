"""Agents with the same code, data and options. They have one key, and so share their games."""

import functools
import json
import re
from collections import defaultdict
from pathlib import Path

import pandas as pd

from arena.model.experiment import AgentSpec, Experiment
from arena.model.records import faults_in
from arena.usercode.files import is_library


def twins(experiment: Experiment) -> list[list[AgentSpec]]:
    """Group the agents that are the same. One that is an opponent too is not its own twin."""
    places = {(agent.key, agent.files) for agent in experiment.agents}
    opponents = [o for o in experiment.opponents if (o.key, o.files) not in places]
    by_key = defaultdict(list)
    for agent in (*experiment.agents, *opponents):
        by_key[agent.key].append(agent)
    return [group for group in by_key.values() if len(group) > 1]


def with_own_paths(experiment: Experiment, table: pd.DataFrame) -> pd.DataFrame:
    """The games, with each fault's message naming its agent's files, not those of a twin.

    The twin that played them may have been changed or withdrawn since.
    """
    agents = {agent.name: agent for agent in experiment.entrants if agent.home or agent.files}
    if not agents:
        return table

    @functools.cache
    def rewritten(names: tuple[str, ...], log: str) -> str:
        faults = faults_in(log)
        for fault in faults:
            if agent := agents.get(names[fault["seat"] - 1]):
                fault["detail"] = _as_its_own(fault["detail"], fault.get("origin"), agent)
        return json.dumps(faults)

    games = zip(table["first"], table["second"], table["fault_log"], strict=True)
    return table.assign(fault_log=[log and rewritten((a, b), log) for a, b, log in games])


def _as_its_own(text: str, origin: str | None, agent: AgentSpec) -> str:
    """Rewrite the paths in a fault's message, from those of its `origin` to those of this agent.

    Before release 0.3 a fault had no `origin`, but its traceback starts in the agent's file.
    """
    own = agent.origin if agent.home else Path(agent.files[0])
    if not origin:
        files = map(Path, re.findall(r'File "([^"<]*\.py)"', text))
        first = next((file for file in files if not is_library(file)), own)
        is_its_own = own.suffix != ".py" or str(first) in (*agent.files, *agent.data)
        origin = str(own if is_its_own else first)
    if (theirs := Path(origin)) == own:
        return text
    paths = {str(theirs): str(own), str(theirs.parent): str(own.parent)}
    names = {theirs.stem: own.stem, theirs.parent.name: own.parent.name}  # of a module or folder
    patterns = [rf"{re.escape(path)}(?![\w-])" for path in paths]
    patterns += [rf"(?<![\w-]){re.escape(name)}(?=\.\w|['/\\])" for name in names if name]
    return re.sub("|".join(patterns), lambda found: (paths | names)[found[0]], text)
