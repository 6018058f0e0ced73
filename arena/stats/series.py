"""Agents along the axis of a curve: by the value of an option, or by a number in their names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.common.text import in_natural_order, number_in, split_at_numbers
from arena.model.experiment import AgentSpec, Experiment
from arena.model.names import agent_labels, family_labels, joined, setting_labels

from .sweeps import Group, Sweep, sweeps

_FEWEST_NUMBERED = 3
_PEOPLE = re.compile(r"(?i)(stud?(ent)?|team|group|user)s?(?![a-z])")  # numbered, but no progress

Line = dict[float, list[AgentSpec]]
"""The agents at each place along the axis."""


class Series(NamedTuple):
    axis: str
    ticks: dict[float, str]  # every place, with its label
    lines: dict[str, Line]  # by label
    left_out: Sequence[str] = ()  # values that have no place, such as a depth of "full"


def options_with_curves(experiment: Experiment) -> list[tuple[str, str | None]]:
    """Give each numeric option, with each other option that could give it its lines."""
    found: list[tuple[str, str | None]] = []
    for option in dict.fromkeys(sweep.option for sweep in sweeps(experiment)):
        if any(map(_numbers, own := sweeps_of(experiment, option))):
            others: Sequence[str | None] = other_options(experiment, own) or (None,)
            found += [(option, other) for other in others]
    return found


def sweeps_of(experiment: Experiment, option: str) -> list[Sweep]:
    """Give the sweeps of an option. Opponents' sweeps count only if no agent sweeps it too."""
    every = [sweep for sweep in sweeps(experiment) if sweep.option == option]
    agents = {agent.family for agent in experiment.agents}
    return [sweep for sweep in every if sweep.family in agents] or every


def other_options(experiment: Experiment, own: Sequence[Sweep]) -> list[str]:
    families = {sweep.family for sweep in own}
    options = dict.fromkeys(s.option for s in sweeps(experiment) if s.family in families)
    return [option for option in options if option != own[0].option]


def over_option(experiment: Experiment, own: Sequence[Sweep], by: Sequence[str]) -> Series:
    """Give a line for each swept agent, and each of its values of the options `by`."""
    families = family_labels(experiment)
    ticks: dict[float, str] = {}
    lines: dict[str, Line] = defaultdict(lambda: defaultdict(list))
    left_out: dict[str, None] = {}
    for sweep in own:
        places, values = _numbers(sweep) or _numbered_values(sweep), sweep.labels()
        family = [families[sweep.family]] if len(own) > 1 else []
        settings = [setting_labels(sweep.agents, o) for o in by if o in sweep.agents[0].swept]
        for value, group in sweep.groups.items():
            if value not in places:
                left_out[values[value]] = None
                continue
            ticks[places[value]] = values[value]
            for agent in group.values():
                label = joined([*family, *(each[agent.name] for each in settings)])
                lines[label][places[value]].append(agent)
    return Series(own[0].option, dict(sorted(ticks.items())), lines, list(left_out))


def numbered_agents(experiment: Experiment) -> Series | None:
    """Put numbered agents, such as checkpoints or versions, in order along an axis.

    A numeric option counts too in a round robin, where ratings are the measure.
    """
    agents = [agent for agent in experiment.agents if agent.plays]
    for sweep in sweeps(experiment):
        has_order = _numbered_values(sweep) or (_numbers(sweep) and not experiment.opponents)
        if has_order and sweep.agents[0] in agents and len(sweep.groups) >= _FEWEST_NUMBERED:
            return over_option(experiment, [sweep], other_options(experiment, [sweep]))

    plain = _plain_agents(experiment)
    if not (groups := _numbered(plain)):
        return None
    ticks = {
        place: label if len(groups) == 1 else f"{place:,.10g}"
        for places in groups.values()
        for label, place in places.items()
    }
    lines = {
        pattern: {place: [plain[label]] for label, place in places.items()}
        for pattern, places in groups.items()
    }
    return Series("", dict(sorted(ticks.items())), lines)


def in_order(experiment: Experiment) -> Iterator[dict[str, Group]]:
    """Give each field of agents or of an option's values that has an order, in that order."""
    agents = {agent.name for agent in experiment.agents if agent.plays}
    for sweep in sweeps(experiment):
        places, labels = _numbers(sweep) or _numbered_values(sweep), sweep.settings()
        if len(places) >= _FEWEST_NUMBERED and sweep.agents[0].name in agents:
            is_alone = len(sweep.agents) == len(agents)
            whose = [] if is_alone else [family_labels(experiment)[sweep.family]]
            values = sorted(places, key=places.__getitem__)
            yield {joined([*whose, labels[value]]): sweep.groups[value] for value in values}
    plain = _plain_agents(experiment)
    for places in _numbered(plain).values():
        yield {label: {"": plain[label]} for label in sorted(places, key=places.__getitem__)}


def _plain_agents(experiment: Experiment) -> dict[str, AgentSpec]:
    labels = agent_labels(experiment)
    return {labels[a.name]: a for a in experiment.agents if a.plays and not a.swept}


def _numbers(sweep: Sweep) -> dict[str, float]:
    """Give the values that are numbers, or names of numbers, if there are several."""
    numbers = {}
    for text, group in sweep.groups.items():
        agent = next(iter(group.values()))
        value = agent.named_values.get(sweep.option, agent.swept[sweep.option])
        if type(value) in (int, float):
            numbers[text] = value
    are_distinct = len(set(numbers.values())) == len(numbers)
    return numbers if are_distinct and len(numbers) > 1 else {}


def _numbered_values(sweep: Sweep) -> dict[str, float]:
    """Give the places of values such as step_100."""
    words = {label: value for value, label in sweep.labels().items() if _has_letters(label)}
    places = max(_numbered(words).values(), key=len, default={})
    return {words[label]: place for label, place in places.items()}


def _has_letters(label: str) -> bool:
    return any(map(str.isalpha, label)) and not re.fullmatch(r"[\d.e+/-]+", label)


def _numbered(labels: Iterable[str]) -> dict[str, dict[str, float]]:
    """Place the labels that differ only in their numbers, grouped under a pattern like step_*."""
    parts = split_at_numbers(in_natural_order(labels))
    by_words = defaultdict(list)
    for label, own in parts.items():
        by_words[tuple(own[::2])].append(label)
    found: dict[str, dict[str, float]] = {}
    for group in sorted(by_words.values(), key=len, reverse=True):
        if len(group) < _FEWEST_NUMBERED or _PEOPLE.match(group[0]):
            continue
        columns = list(zip(*(parts[label] for label in group), strict=True))
        pattern = "".join(column[0] if len(set(column)) == 1 else "*" for column in columns)
        if numbers := _telling_numbers(columns):
            found[pattern] = dict(zip(group, numbers, strict=True))
        elif not found:  # v1.9, v1.10 and v2.0 have an order, but no distances to share
            return {pattern: {label: place for place, label in enumerate(group)}}
    return found


def _telling_numbers(columns: list[tuple[str, ...]]) -> list[float]:
    """Find the one column of numbers that tells the labels apart, if the rest are constant."""
    varying = [list(map(number_in, column)) for column in columns if len(set(column)) > 1]
    is_telling = len(varying) == 1 and len(set(varying[0])) == len(varying[0])
    return varying[0] if is_telling else []
