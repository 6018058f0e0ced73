"""Reading a config into a tuning problem. Every mistake is found before any game."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arena.agent import OptionContext
from arena.common.errors import InputError
from arena.common.text import find, fold, listing
from arena.config import dotted
from arena.config.document import Map, plain
from arena.config.entries import read_entries
from arena.config.load import Config, experiment_of, read_document
from arena.config.mistakes import Mistakes
from arena.config.overrides import Changes
from arena.config.settings import OpeningsSection, Settings
from arena.config.specs import HARNESS_KEYS, BadOptions, resolve, with_harness_keys_spelled
from arena.games import Game
from arena.model.experiment import AgentSpec, Experiment

from .space import Choices, Dimension, Point, Range, Space, read_dimension

log = logging.getLogger(__name__)


class TunedAgent:
    """The agent being tuned, and the variants that can be made of it."""

    def __init__(self, name: str, written: Map, context: OptionContext) -> None:
        self.name, self._context = name, context
        self.definition = with_harness_keys_spelled(written, written.origin)
        self.definition.pop("sweep", None)  # one that `--set` has emptied
        self.ranges: Map = self.definition.pop("tune")
        self.start, agent = resolve(name, self.definition, context)
        self._options = agent.options.effective(context.game)

    def variant(self, values: Mapping[str, Any]) -> AgentSpec:
        """The agent with some options changed. Raises `BadOptions`."""
        definition = self.definition.merged()
        for key in values:
            for written in [k for k in definition if f"{self.spelled(k)}.".startswith(f"{key}.")]:
                del definition[written]
        definition.update(values)
        return resolve(self.name, definition, self._context)[0]

    def spelled(self, key: str) -> str:
        """A dotted key, with its option in the proper spelling."""
        head, *path = key.split(".")
        return ".".join([find(head, self._options) or head, *path])

    def starting_value(self, key: str) -> Any:
        """None where the option is unset, or the path leads nowhere."""
        try:
            return dotted.get(self._options, key.split("."))
        except ValueError:
            return None


@dataclass(frozen=True)
class Problem:
    experiment: Experiment  # the starting agent against the opponents
    agent: TunedAgent
    space: Space
    extremes: tuple[AgentSpec, ...]  # the agent at each end of a range, and with each choice
    openings: OpeningsSection

    @property
    def game(self) -> Game:
        return self.experiment.find_game()

    def values(self, point: Point) -> dict[str, Any]:
        return {key: dimension.value(point[key]) for key, dimension in self.space.items()}

    def starting_point(self) -> Point | None:
        """Where the starting agent lies in the space, if it does."""
        point = {}
        for key, dimension in self.space.items():
            value = self.agent.starting_value(key)
            if isinstance(dimension, Range):
                fitting = [value] if dimension.holds(value) else []
            else:
                # By identity, since a choice can be spelled in many ways.
                keys = [self.agent.variant({key: choice}).key for choice in dimension.values]
                fitting = [n for n, found in enumerate(keys) if found == self.agent.start.key]
                fitting.sort(key=lambda n: dimension.values[n] != value)
            if not fitting:
                return None
            point[key] = fitting[0]
        return point

    def on_seeds(self, seeds: Sequence[int]) -> Experiment:
        """The experiment with other seeds, and their openings."""
        agents = self.experiment.entrants
        openings = self.openings.for_seeds(self.game, seeds, agents, all_played=False)
        return self.experiment.model_copy(update={"seeds": tuple(seeds), **openings._asdict()})


def load_problem(config: Config, sets: Changes) -> Problem:
    written = read_document(config, sets)
    written.values.pop(find("until", written.values) or "", None)  # a tuning has its own budget
    experiment, document, mistakes = experiment_of(written), written.values, Mistakes()
    context = OptionContext(experiment.find_game(), written.folder)
    section = find("agents", document) or "agents"
    entries = read_entries(document[section], document.where(section), "agents", mistakes)
    name = _tuned_name(experiment, entries)
    agent = TunedAgent(name, entries[name], context)
    space = _read_space(agent, mistakes)
    extremes = [
        agent.variant({key: value})
        for key, dimension in space.items()
        for value in _ends(dimension)
    ]

    others = tuple(agent for agent in experiment.agents if agent.name != name)
    if others and experiment.opponents:
        log.warning("left out, having no `tune`: %s", listing([agent.name for agent in others]))
    rosters = {"agents": (agent.start,), "opponents": experiment.opponents or others}
    openings = plain(document.get(find("openings", document) or ""))
    return Problem(
        experiment.model_copy(update=rosters | {"sprt": None, "anchor": None, "missing": {}}),
        agent,
        space,
        tuple(extremes),
        Settings.read({} if openings is None else {"openings": openings}, context).openings,
    )


def _tuned_name(experiment: Experiment, entries: Map) -> str:
    tuned = [agent for agent in experiment.agents if agent.tune]
    names = list(dict.fromkeys(agent.family for agent in tuned))
    if not names:
        example = "tune: {weights.2: {low: 1, high: 100}}"
        raise InputError(
            f"{entries.origin}: agents: none has a `tune` key, so there is nothing to search. "
            f"Give one the ranges to try, such as `{example}`"
        )
    if not all(name in entries for name in names):
        raise InputError(
            f"{entries.origin}: agents: a pattern with * cannot have a `tune` key; name one file"
        )
    if len(names) > 1:
        raise InputError(
            f"{entries.where(names[1])}: agents: {listing(names)} each have a `tune` key; "
            "tune one agent at a time"
        )
    if tuned[0].swept:
        where = entries[names[0]].where(find("sweep", entries[names[0]]) or "")
        raise InputError(
            f"{where}: agents.{names[0]}.sweep: an agent cannot be swept and tuned at once; "
            "move these lists under `tune`, where they are choices"
        )
    return names[0]


def _read_space(agent: TunedAgent, mistakes: Mistakes) -> Space:
    space: Space = {}
    for written, value in agent.ranges.items():
        try:
            for key, dimension in _dimensions(agent, agent.spelled(written), plain(value)):
                if clash := next((other for other in space if _overlap(key, other)), None):
                    raise ValueError(f"overlaps with {clash}, which is tuned already; keep one")
                space[key] = _fitted(agent, key, dimension)
        except ValueError as error:
            path = f"agents.{agent.name}.tune.{written}"
            mistakes.add(agent.ranges.where(written), path, error)
    mistakes.raise_any()
    return space


def _dimensions(agent: TunedAgent, key: str, written: Any) -> Iterator[tuple[str, Dimension]]:
    if fold(key.partition(".")[0]) in HARNESS_KEYS:
        raise ValueError("cannot be tuned")
    dimension, current = read_dimension(written), agent.starting_value(key)
    if isinstance(dimension, Range) and isinstance(current, list):
        if not current:
            raise ValueError(f"has no items to tune; give the agent `{key}` to start from")
        yield from ((f"{key}.{n}", dimension) for n in range(1, len(current) + 1))
    else:
        yield key, dimension


def _overlap(key: str, other: str) -> bool:
    return f"{key}.".startswith(f"{other}.") or f"{other}.".startswith(f"{key}.")


def _fitted(agent: TunedAgent, key: str, dimension: Dimension) -> Dimension:
    """The dimension, once the agent is known to accept it. Raises ValueError."""
    ends = _ends(dimension)
    for value in ends:
        if refusal := _refusal(agent, key, value):
            raise ValueError(refusal)
    if isinstance(dimension, Range):
        if dimension.has_whole_ends and _refusal(agent, key, dimension.low + 0.5):
            return dimension.model_copy(update={"whole": True})
    elif len(ends) == 2 and all(type(end) in (int, float) for end in ends):
        low, high = ends
        if high - low > 1:
            message = "%s: a list is choices, so only %s and %s are tried. A range is %s"
            log.warning(message, key, low, high, f"{{low: {low}, high: {high}}}")
    return dimension


def _ends(dimension: Dimension) -> tuple[Any, ...]:
    return dimension.values if isinstance(dimension, Choices) else (dimension.low, dimension.high)


def _refusal(agent: TunedAgent, key: str, value: Any) -> str:
    try:
        agent.variant({key: value})
    except BadOptions as bad:
        own = (key, key.partition(".")[0], "")
        return "; ".join(text if at in own else f"{at}: {text}" for at, text in bad.complaints)
    return ""
