"""Short labels for agents and swept values, which stay distinct.

A *name* such as `Mine[heuristic=heur.py:table,depth=5]` is for scripts and the CSV files. Readers
get its *label*, "table with depth=5".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from arena.common.text import cut_middle, value_text

from .experiment import AgentSpec, Experiment

Labels = Mapping[str, str]

_PATH = re.compile(r"[^\W\d_].*[/\\]|[/\\].*[^\W\d_]|\.[A-Za-z]\w{0,10}(:[\w.]+)?$")
_SUFFIX = re.compile(r"\.[A-Za-z]\w{0,10}(?=$|[: ])")
_USUAL_MEMBERS = ("score", "choose")  # their file's name says more
_WITH_OPTIONS = re.compile(r"(.+?)\[([\w.-]+=.*)\]( \(\d+\))?")
_SHORT_ENOUGH = 30  # characters of a name such as minimax[depth=4]


def agent_labels(experiment: Experiment, longest: int | None = None) -> dict[str, str]:
    """By name. The variants of a lone sweep go by their options."""
    listed = experiment.listed_agents
    everyone = (*listed, *experiment.opponents)
    families = family_labels(experiment)
    by_options = is_lone_sweep(experiment)
    settings = _settings(everyone)
    labels = {}
    for place, agent in enumerate(everyone):
        without_family = by_options and place < len(listed) and agent.swept
        family = [] if without_family else [families[agent.family]]
        labels[agent.name] = joined([*family, *settings[agent.name]])
    return distinct(labels, longest)


def is_lone_sweep(experiment: Experiment) -> bool:
    agents = experiment.listed_agents
    return len({agent.family for agent in agents}) == 1 < len(agents)


def family_labels(experiment: Experiment) -> dict[str, str]:
    """An agent that was given no name is called after its options, or its command."""
    everyone = (*experiment.listed_agents, *experiment.opponents)
    labels = {agent.family: agent.family for agent in everyone}
    commands = [a.family for a in everyone if "command" in a.options and not a.is_submission]
    labels |= value_labels(c for c in commands if "/" in c and not _WITH_OPTIONS.fullmatch(c))
    by_kind: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for family in labels:
        if written := _WITH_OPTIONS.fullmatch(family):
            options = re.split(r",(?=[\w.-]+=)", written[2])
            by_kind[written[1]][family] = dict(option.split("=", 1) for option in options)
    for kind, options_of in by_kind.items():
        labels |= _by_telling_options(kind, options_of)
    return distinct(labels, None)


def swept_labels(
    agents: Sequence[AgentSpec], option: str, longest: int | None = None
) -> dict[str, str]:
    """Each agent's value of a swept option, by the agent's name."""
    texts = {agent.name: _text(agent.swept[option]) for agent in agents}
    named = {agent.name for agent in agents if option in agent.named_values}
    paths = value_labels(text for name, text in texts.items() if name not in named)
    labels = distinct({text: text for text in texts.values()} | paths, longest)
    return {name: labels[text] for name, text in texts.items()}


def value_labels(values: Iterable[str]) -> dict[str, str]:
    """A path goes by its last word, or else by the words that tell it from the others."""
    labels = {value: value for value in values}
    words = {value: _words(value) for value in labels if _PATH.search(value) and _words(value)}
    for shortened in (_last_words, _telling_words, _all_words):
        if len(set((tried := labels | shortened(words)).values())) == len(labels):
            return tried
    return labels


def setting_label(option: str, value: str, *, is_named: bool = False) -> str:
    """The option is left out where its value's name speaks for itself."""
    is_named |= option in ("heuristic", "move_order", "file", "folder", "type") and value != "none"
    if is_named and any(map(str.isalpha, value)):
        return value
    return f"{option.removeprefix('options.').removeprefix('constants.')}={value}"


def setting_labels(variants: Sequence[AgentSpec], option: str) -> dict[str, str]:
    """Likewise for each variant of one agent, by its name."""
    values = swept_labels(variants, option)
    return {
        agent.name: setting_label(option, values[agent.name], is_named=option in agent.named_values)
        for agent in variants
    }


def _settings(agents: Sequence[AgentSpec]) -> dict[str, list[str]]:
    """The swept options of each, in words."""
    swept: dict[tuple[str, str], list[AgentSpec]] = defaultdict(list)
    for agent in agents:
        for option in agent.swept:
            swept[agent.family, option].append(agent)
    settings: dict[str, list[str]] = defaultdict(list)
    for (_, option), variants in swept.items():
        for name, label in setting_labels(variants, option).items():
            settings[name].append(label)
    return settings


def _by_telling_options(kind: str, options_of: dict[str, dict[str, str]]) -> dict[str, str]:
    """Labels for agents of one kind, if their names are too long, or hold a path."""
    values: dict[str, list[str]] = defaultdict(list)
    for options in options_of.values():
        for option, value in options.items():
            values[option].append(value)
    with_paths = [option for option, own in values.items() if any(map(_PATH.search, own))]
    if not with_paths and max(map(len, options_of)) <= _SHORT_ENOUGH:
        return {}
    differing = [o for o, own in values.items() if own.count(own[0]) < len(options_of)]
    shown = {option: value_labels(values[option]) for option in differing or with_paths or values}
    labels = {}
    for family, options in options_of.items():
        settings = [setting_label(o, shown[o][value]) for o, value in options.items() if o in shown]
        number = family.rpartition("]")[2]  # of an agent that is listed twice
        labels[family] = joined([kind, *settings]) + number
    return labels


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) and len(str(value)) > 8 else value_text(value)


def joined(parts: list[str]) -> str:
    return (" with " if len(parts) == 2 and " with " not in parts[0] else " + ").join(parts)


def distinct(labels: dict[str, str], longest: int | None) -> dict[str, str]:
    """Those that came out alike are numbered."""
    if longest:
        labels = {name: cut_middle(label, longest) for name, label in labels.items()}
    uses = Counter(labels.values())
    numbered = enumerate(labels.items(), start=1)
    return {name: text if uses[text] == 1 else f"{text} #{n}" for n, (name, text) in numbered}


def _words(path: str) -> list[str]:
    """Its folders, its file without the suffix, and any name in the file."""
    file, colon, member = path.rpartition(".py:")
    words = re.split(r"[/\\]", file if colon else _SUFFIX.sub("", path))
    return [word for word in [*words, member if colon else ""] if word.strip(". ")]


def _last_words(words: dict[str, list[str]]) -> dict[str, str]:
    files = Counter(tuple(own[:-1]) for own in words.values())

    def last(own: list[str]) -> str:
        is_usual = own[-1] in _USUAL_MEMBERS and files[tuple(own[:-1])] == 1
        return own[-2] if is_usual and len(own) > 1 else own[-1]

    return {path: last(own) for path, own in words.items()}


def _telling_words(words: dict[str, list[str]]) -> dict[str, str]:
    uses = Counter(word for own in words.values() for word in set(own))
    return {
        path: " ".join(word for word in own if uses[word] < len(words)) or " ".join(own[-2:])
        for path, own in words.items()
    }


def _all_words(words: dict[str, list[str]]) -> dict[str, str]:
    return {path: " ".join(own) for path, own in words.items()}
