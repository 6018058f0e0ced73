"""From a config's entries to its agents: globs and sweeps are expanded, and names kept distinct."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from arena.agent import OptionContext
from arena.common.errors import InputError
from arena.common.text import shorten
from arena.games import Game
from arena.model.experiment import AgentSpec
from arena.usercode.importing import LOADING

from .document import Map, from_python
from .globs import GlobMatch, expand_glob
from .mistakes import Mistakes, Where
from .normalise import Entry, Roster, file_of, read_roster, unused_name
from .overrides import agent_argument
from .specs import missing_agent
from .sweeps import MAX_AGENTS, variants

log = logging.getLogger(__name__)

MAX_NAME_LENGTH = 200


def one_agent(agent: Any, game: Game) -> AgentSpec:
    """Give the agent that an AGENT argument or a mapping of options describes."""
    where, mistakes = Where("agent"), Mistakes()
    value = from_python(agent_argument(agent) if isinstance(agent, str) else agent, where)
    roster = read_roster(value, where, "", mistakes)
    with LOADING:  # another thread's heuristic loads in its own folder
        specs = playable(agents_of(roster, "", OptionContext(game, Path.cwd()), mistakes))
    mistakes.raise_any()
    if len(specs) != 1:
        raise InputError(f"one agent is needed here, but this describes {len(specs)}")
    return specs[0]


def agents_and_opponents(
    config: Map, context: OptionContext, mistakes: Mistakes
) -> tuple[list[AgentSpec], list[AgentSpec]]:
    """Expand both rosters. The agents include the submissions that are missing."""
    ours, theirs = config.get("agents", {}), config.get("opponents", {})
    if not ours:
        message = "is required: list at least one agent, such as [RandomAI, MonteCarloAI]"
        mistakes.add(config.where("agents"), "agents", message)
    agents = agents_of(ours, "agents", context, mistakes)
    taken = {agent.name: agent for agent in playable(agents)}
    opponents = []
    for opponent in playable(agents_of(theirs, "opponents", context, mistakes)):
        if namesake := taken.get(opponent.name):
            if namesake.key != opponent.key:
                entry = theirs.get(opponent.family)
                where = entry.definition.origin if entry else config.where("opponents")
                message = "an agent has this name and other options; rename one"
                mistakes.add(where, f"opponents.{opponent.name}", message)
            names = {"name": unused_name(opponent.name, taken), "family": f"{opponent.family} (2)"}
            opponent = opponent.model_copy(update=names)
        taken[opponent.name] = opponent
        opponents.append(opponent)
    # A submission is not missing if an opponent has its name.
    return [agent for agent in agents if taken.get(agent.name, agent) is agent], opponents


def playable(specs: list[AgentSpec]) -> list[AgentSpec]:
    return [spec for spec in specs if spec.plays]


def agents_of(
    roster: Roster, section: str, context: OptionContext, mistakes: Mistakes
) -> list[AgentSpec]:
    """Expand one roster. A submission that lacks its file gets the status "missing"."""
    specs: dict[str, AgentSpec] = {}
    detected: dict[str, dict[str, None]] = defaultdict(dict)  # names, in order, by their type
    for entry, match in _with_globs_expanded(roster, section, context.folder, mistakes):
        name, definition, path = entry.name, entry.definition, f"{section}.{entry.name}"
        if match and match.why_missing:
            missing = missing_agent(name, match.why_missing)
            specs[name] = missing.model_copy(update={"family_parts": entry.parts})
            continue
        if not _can_be_a_name(name):
            message = f"{name[:40]!r}: a name is one line of 1 to {MAX_NAME_LENGTH} characters"
            mistakes.add(definition.origin, section, message)
            continue
        from_entry = {"family_parts": entry.parts, "is_submission": match is not None}
        for spec in variants(entry, path, context, mistakes, room=MAX_AGENTS - len(specs)):
            if spec.name in specs:
                message = f"gives {spec.name} twice; remove the repeated value, or name the values"
                mistakes.add(definition.where("sweep"), path, message)
            specs[spec.name] = spec.model_copy(update=from_entry)
            if file_of(definition) and not definition.get("type") and spec.plays:
                detected[spec.type][name] = None
    for kind, names in detected.items():
        log.info("Detected type %s for %s", kind, shorten(", ".join(names), 200))
    return list(specs.values())


def _with_globs_expanded(
    roster: Roster, section: str, folder: Path, mistakes: Mistakes
) -> Iterable[tuple[Entry, GlobMatch | None]]:
    expanded: dict[str, tuple[Entry, GlobMatch | None]] = {}
    present: set[str] = set()  # a student whom one glob misses may be found by another
    for written in roster.values():
        path = f"{section}.{written.name}"
        for entry, match in expand_glob(written, folder, path, mistakes):
            if match and match.why_missing:
                expanded.setdefault(entry.name, (entry, match))
                continue
            if entry.name in present:
                cure = "a * in an entry's name stands for the match, as in '* minimax'"
                message = f"two agents are named {entry.name}; {cure}"
                mistakes.add(entry.definition.origin, path, message)
            present.add(entry.name)
            expanded.pop(entry.name, None)
            expanded[entry.name] = entry, match
    return expanded.values()


def _can_be_a_name(name: str) -> bool:
    """Say whether it is short enough, and free of control characters and stray bytes."""
    is_text = not any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
    return is_text and 0 < len(name.strip()) <= MAX_NAME_LENGTH
