"""The swept options of an experiment."""

import json
from collections.abc import Container
from typing import NamedTuple

from arena.model.experiment import AgentSpec, Experiment
from arena.model.names import setting_label, swept_labels

Group = dict[str, AgentSpec]
"""Agents that share a value of one option, each under the text of its other options."""


class Sweep(NamedTuple):
    family: str
    option: str
    groups: dict[str, Group]  # by the option's value, as text

    @property
    def agents(self) -> list[AgentSpec]:
        return [agent for group in self.groups.values() for agent in group.values()]

    def labels(self, longest: int | None = None) -> dict[str, str]:
        """Give a short label for each of the option's values."""
        firsts = {value: next(iter(group.values())) for value, group in self.groups.items()}
        labels = swept_labels(list(firsts.values()), self.option, longest)
        return {value: labels[agent.name] for value, agent in firsts.items()}

    def values_of(self, agents: Container[str]) -> list[str]:
        """List the values that some of these agents have."""
        groups = self.groups.items()
        return [value for value, group in groups if any(a.name in agents for a in group.values())]

    def settings(self) -> dict[str, str]:
        """Give each value as `depth=5`, or by its label alone where that speaks for itself."""
        is_named = self.option in self.agents[0].named_values
        labels = self.labels()
        return {v: setting_label(self.option, labels[v], is_named=is_named) for v in labels}


def option_text(value: object) -> str:
    """Give a swept value as it could be written in a config."""
    return str(value) if type(value) in (str, int) else json.dumps(value, ensure_ascii=False)


def sweeps(experiment: Experiment) -> list[Sweep]:
    """Give every option that takes several values among agents able to play."""
    found: dict[tuple[str, str], Sweep] = {}
    for agent in experiment.entrants:
        if not agent.plays:
            continue
        texts = {option: option_text(value) for option, value in agent.swept.items()}
        for option, value in texts.items():
            sweep = found.setdefault((agent.family, option), Sweep(agent.family, option, {}))
            sweep.groups.setdefault(value, {})[str(texts | {option: ""})] = agent
    return [sweep for sweep in found.values() if len(sweep.groups) > 1]


def separate_sweeps(experiment: Experiment) -> list[Sweep]:
    """Give the sweeps whose values are not simply the agents, as they raise further questions."""
    agents = [agent for agent in experiment.agents if agent.plays]
    return [s for s in sweeps(experiment) if len(s.groups) < len(s.agents) or s.agents != agents]


def matching(ours: Group, theirs: Group) -> tuple[list[AgentSpec], list[AgentSpec]]:
    """Give the agents of two groups that are alike in all their other options, one to one."""
    shared = [rest for rest in ours if rest in theirs]
    return [ours[rest] for rest in shared], [theirs[rest] for rest in shared]
