"""The swept options of an experiment, and short names for its variants."""

import json
from collections import Counter
from typing import NamedTuple

from ..experiment.model import AgentSpec, Experiment

Group = dict[str, AgentSpec]
"""Agents that share a value of one option, each under the text of its other options."""


class Sweep(NamedTuple):
    family: str
    option: str
    groups: dict[str, Group]  # by the option's value, as text

    @property
    def agents(self) -> list[AgentSpec]:
        return [agent for group in self.groups.values() for agent in group.values()]


def option_text(value: object) -> str:
    """A swept value as it could be written in a config."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def sweeps(experiment: Experiment) -> list[Sweep]:
    """Every option that takes several values among agents able to play."""
    found: dict[tuple[str, str], Sweep] = {}
    for agent in experiment.entrants:
        for option, value in agent.swept.items() if agent.status == "ok" else ():
            sweep = found.setdefault((agent.family, option), Sweep(agent.family, option, {}))
            others = option_text({k: v for k, v in agent.swept.items() if k != option})
            sweep.groups.setdefault(option_text(value), {})[others] = agent
    return [sweep for sweep in found.values() if len(sweep.groups) > 1]


def short_names(experiment: Experiment) -> dict[str, str]:
    """Each entrant's name; when only one agent is swept, its variants go by their options."""
    names = {entrant.name: entrant.name for entrant in experiment.entrants}
    variants = [entrant for entrant in experiment.entrants if entrant.swept]
    if len({variant.family for variant in variants}) != 1:
        return names
    short = names | {
        v.name: v.name.removeprefix(f"{v.family}[").removesuffix("]") for v in variants
    }
    return short if max(Counter(short.values()).values()) == 1 else names
