"""Short labels for agents and swept values, which stay distinct.

A *name* such as `Mine[heuristic=heur.py:table,depth=5]` is for scripts and the CSV files. Readers
get its *label*, "table with depth=5".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from arena.common.text import cut_middle, value_text

from .experiment import AgentSpec, Experiment, NameParts

Labels = Mapping[str, str]

_PATH = re.compile(r"[^\W\d_].*[/\\]|[/\\].*[^\W\d_]|\.[A-Za-z]\w{0,10}(:[\w.]+)?$")
_SUFFIX = re.compile(r"\.[A-Za-z]\w{0,10}(?=$|[: ])")
_USUAL_MEMBERS = ("score", "choose")  # their file's name says more
_SHORT_ENOUGH = 30  # characters of a name such as minimax[depth=4]


def agent_labels(experiment: Experiment, longest: int | None = None) -> dict[str, str]:
    """Give each agent's label, by its name. The variants of a lone sweep go by their options."""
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
    """Say whether the agents are all variants of one."""
    agents = experiment.listed_agents
    return len(agents) > 1 and len({agent.family for agent in agents}) == 1


def family_labels(experiment: Experiment) -> dict[str, str]:
    """Label each family. One whose name arena made up goes by its options, or its command."""
    labels: dict[str, str] = {}
    commands = []
    by_base: dict[str, dict[str, NameParts]] = defaultdict(dict)
    for agent in experiment.listed_entrants:
        family, parts = agent.family, agent.family_parts
        labels[family] = family
        if parts and parts.options:
            by_base[parts.base][family] = parts
        elif "command" in agent.options and "/" in family and not agent.is_submission:
            commands.append(family)
    labels |= value_labels(commands)
    for families in by_base.values():
        labels |= _by_telling_options(families)
    return distinct(labels, None)


def swept_labels(
    agents: Sequence[AgentSpec], option: str, longest: int | None = None
) -> dict[str, str]:
    """Label each agent's value of a swept option, by the agent's name."""
    texts = {agent.name: _text(agent.swept[option]) for agent in agents}
    named = {agent.name for agent in agents if option in agent.named_values}
    paths = value_labels(text for name, text in texts.items() if name not in named)
    labels = distinct({text: text for text in texts.values()} | paths, longest)
    return {name: labels[text] for name, text in texts.items()}


def value_labels(values: Iterable[str]) -> dict[str, str]:
    """Label each value. A path goes by its last word, or by the words that tell it from others."""
    labels = {value: value for value in values}
    words = {value: _words(value) for value in labels if _PATH.search(value) and _words(value)}
    for shortened in (_last_words, _telling_words, _all_words):
        tried = labels | shortened(words)
        if len(set(tried.values())) == len(labels):
            return tried
    return labels


def setting_label(option: str, value: str, *, is_named: bool = False) -> str:
    """Write `depth=5`, or the value alone where its name speaks for itself."""
    is_named |= option in ("heuristic", "move_order", "file", "folder", "type") and value != "none"
    if is_named and any(map(str.isalpha, value)):
        return value
    return f"{option.removeprefix('options.').removeprefix('constants.')}={value}"


def setting_labels(variants: Sequence[AgentSpec], option: str) -> dict[str, str]:
    """Give the `setting_label` of one swept option for each variant, by the variant's name."""
    values = swept_labels(variants, option)
    return {
        agent.name: setting_label(option, values[agent.name], is_named=option in agent.named_values)
        for agent in variants
    }


def _settings(agents: Sequence[AgentSpec]) -> dict[str, list[str]]:
    """Give the labels of all the swept options of each agent, by its name."""
    swept: dict[tuple[str, str], list[AgentSpec]] = defaultdict(list)
    for agent in agents:
        for option in agent.swept:
            swept[agent.family, option].append(agent)
    settings: dict[str, list[str]] = defaultdict(list)
    for (_, option), variants in swept.items():
        for name, label in setting_labels(variants, option).items():
            settings[name].append(label)
    return settings


def _by_telling_options(families: dict[str, NameParts]) -> dict[str, str]:
    """Label families with one base by the options that differ, if a name is long or has a path."""
    values: dict[str, list[str]] = defaultdict(list)
    for parts in families.values():
        for option, value in parts.options.items():
            values[option].append(value)
    with_paths = [option for option, own in values.items() if any(map(_PATH.search, own))]
    if not with_paths and max(map(len, families)) <= _SHORT_ENOUGH:
        return {}
    differing = [option for option, own in values.items() if own.count(own[0]) < len(families)]
    shown = {option: value_labels(values[option]) for option in differing or with_paths or values}
    labels = {}
    for family, parts in families.items():
        settings = [
            setting_label(option, shown[option][value])
            for option, value in parts.options.items()
            if option in shown
        ]
        number = family.removeprefix(str(parts))  # of an agent that is listed twice
        labels[family] = joined([parts.base, *settings]) + number
    return labels


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) and len(str(value)) > 8 else value_text(value)


def joined(parts: list[str]) -> str:
    """Join two parts of a label as "a with b", and more as "a + b + c"."""
    return (" with " if len(parts) == 2 and " with " not in parts[0] else " + ").join(parts)


def distinct(labels: dict[str, str], longest: int | None) -> dict[str, str]:
    """Cut the labels to a length, if one is given, and number those that come out alike."""
    if longest:
        labels = {name: cut_middle(label, longest) for name, label in labels.items()}
    uses = Counter(labels.values())
    numbered = enumerate(labels.items(), start=1)
    return {name: text if uses[text] == 1 else f"{text} #{n}" for n, (name, text) in numbered}


def _words(path: str) -> list[str]:
    """Split a path into its folders, its file without the suffix, and any name in the file."""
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
