"""Reading a config into an agent and the ranges to search. Mistakes are found before any game."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from arena.agent import OptionContext
from arena.common.errors import InputError
from arena.common.text import find, fold, listing, shorten, unknown
from arena.common.values import number
from arena.config.document import Map, plain, value_at
from arena.config.load import ConfigSource, experiment_of, read_config
from arena.config.mistakes import Mistakes, Where, explain
from arena.config.normalise import FIXED_KEYS, Entry, Roster
from arena.config.openings import OpeningsSection
from arena.config.overrides import Changes
from arena.config.settings import read_settings
from arena.config.specs import BadOptions, resolve
from arena.games import Game
from arena.model.experiment import AgentSpec, Experiment

_STEPS = 1000  # finer values would only make the tuned YAML harder to read
_SYNONYMS = {"min": "low", "from": "low", "max": "high", "to": "high"}

_End = Annotated[int | float, BeforeValidator(number)]

log = logging.getLogger(__name__)


class Range(BaseModel):
    model_config = ConfigDict(frozen=True)

    low: _End
    high: _End
    log: bool = False
    whole: bool = False

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"low ({self.low}) must be below high ({self.high})")
        if self.log and self.low <= 0:
            raise ValueError(f"a logarithmic range must start above 0, not at {self.low}")
        if self.whole and not self.has_whole_ends:
            raise ValueError("a range of whole numbers needs whole numbers as low and high")
        if not math.isfinite(self.high - self.low):
            raise ValueError("this range is too wide")
        return self

    @property
    def has_whole_ends(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def size(self) -> float:
        return self.high - self.low + 1 if self.whole else math.inf

    def holds(self, value: Any) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        return self.low <= value <= self.high and (not self.whole or value == int(value))

    def position(self, value: float) -> float:
        """Place a value on this range's scale, from 0 at the low end to 1 at the high end."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value(self, drawn: float) -> float:
        """Give the value that a sampler's draw stands for."""
        width = drawn * math.log(self.high / self.low) if self.log else self.high - self.low
        decimals = -math.floor(math.log10(width) - math.log10(_STEPS))
        rounded = round(drawn) if self.whole else round(drawn, decimals)
        return number(min(max(rounded, self.low), self.high))


class Choices(NamedTuple):
    values: tuple[Any, ...]

    @property
    def size(self) -> int:
        return len(self.values)

    def value(self, drawn: float) -> Any:
        """Give the choice at a drawn index. A sampler cannot draw a list, which a choice may be."""
        return self.values[int(drawn)]


Dimension = Range | Choices
Space = dict[str, Dimension]
Point = dict[str, float]  # a draw for each option


def grid_size(space: Space) -> float:
    """Count the combinations. There are infinitely many where a range has fractions."""
    return math.prod(dimension.size for dimension in space.values())


def read_dimension(written: Any) -> Dimension:
    """Read a range or a list of choices, or raise ValueError."""
    if isinstance(written, dict):
        return _read_range(written)
    if not isinstance(written, list):
        raise ValueError(
            "must be a range such as {low: 1, high: 100}, or a list of choices, "
            f"not {shorten(str(written))}"
        )
    if len(written) < 2:
        raise ValueError("a list of choices needs at least two")
    for index, value in enumerate(written):
        if value in written[:index]:
            raise ValueError(f"lists {shorten(str(value))} twice; remove the repeated value")
    return Choices(tuple(written))


def _read_range(written: dict[str, Any]) -> Range:
    fields: dict[str, Any] = {}
    for key, value in written.items():
        field = find(key, Range.model_fields) or _SYNONYMS.get(fold(key))
        if field is None:
            raise ValueError(unknown("key", key, Range.model_fields))
        if field in fields:
            raise ValueError(f"{field} is given twice, in different spellings; keep one")
        fields[field] = value
    try:
        return Range(**fields)
    except ValidationError as error:
        complaints = (f"{key} {words}".strip() for key, words in explain(error, fields))
        raise ValueError("; ".join(complaints)) from None


class TunedAgent:
    """The agent being tuned, and the variants that can be made of it."""

    def __init__(self, entry: Entry, context: OptionContext) -> None:
        self.name, self._context = entry.name, context
        self.definition = entry.definition.merged()
        self.definition.pop("sweep", None)  # one that `--set` has emptied
        self.ranges: Map = self.definition.pop("tune")
        start, agent = resolve(self.name, self.definition, context)
        self.start = start.model_copy(update={"family_parts": entry.parts})
        self.spelled, self.is_a_count = agent.options.spelled, agent.options.is_a_count
        self._options = agent.options.effective(context.game)

    def variant(self, values: Mapping[str, Any]) -> AgentSpec:
        """Give the agent with some options changed, or raise `BadOptions`."""
        definition = self.definition.merged()
        for key in values:
            for written in [k for k in definition if f"{self.spelled(k)}.".startswith(f"{key}.")]:
                del definition[written]
        definition.update(values)
        return resolve(self.name, definition, self._context)[0]

    def starting_value(self, key: str) -> Any:
        """Give an option's value before tuning, or None if it is unset or there is none."""
        try:
            return value_at(self._options, key.split("."))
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
        """Find the starting agent's point in the space, or None if it lies outside."""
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
        """Give the experiment with other seeds, and their openings."""
        agents = self.experiment.entrants
        openings = self.openings.for_seeds(self.game, seeds, agents, all_played=False)
        return self.experiment.model_copy(update={"seeds": tuple(seeds), **openings._asdict()})


def load_problem(source: ConfigSource, sets: Changes) -> Problem:
    config = read_config(source, sets)
    config.values.pop("until", None)  # a tuning has its own budget
    experiment, mistakes = experiment_of(config), config.mistakes
    context = OptionContext(experiment.find_game(), config.folder, bool(experiment.limits.clock))
    entry = _tuned_entry(experiment, config.values["agents"], config.values.where("agents"))
    agent = TunedAgent(entry, context)
    space = _read_space(agent, mistakes)
    extremes = [
        agent.variant({key: value})
        for key, dimension in space.items()
        for value in _ends(dimension)
    ]

    others = tuple(other for other in experiment.agents if other.name != agent.name)
    if others and experiment.opponents:
        log.warning("left out, having no `tune`: %s", listing([agent.name for agent in others]))
    rosters = {"agents": (agent.start,), "opponents": experiment.opponents or others}
    return Problem(
        experiment.model_copy(
            update=rosters | {"sprt": None, "anchor": None, "baseline": None, "missing": {}}
        ),
        agent,
        space,
        tuple(extremes),
        read_settings(config.values, context, mistakes).openings,
    )


def _tuned_entry(experiment: Experiment, roster: Roster, where: Where) -> Entry:
    """Find the one entry that has a `tune` key. `where` is the place of `agents`."""
    tuned = [agent for agent in experiment.agents if agent.tune]
    names = list(dict.fromkeys(agent.family for agent in tuned))
    if not names:
        example = "tune: {weights.2: {low: 1, high: 100}}"
        raise InputError(
            f"{where}: agents: none has a `tune` key, so there is nothing to search. "
            f"Give one the ranges to try, such as `{example}`"
        )
    if not all(name in roster for name in names):
        raise InputError(
            f"{where}: agents: a pattern with * cannot have a `tune` key; name one file"
        )
    if len(names) > 1:
        where = roster[names[1]].definition.origin
        raise InputError(
            f"{where}: agents: {listing(names)} each have a `tune` key; tune one agent at a time"
        )
    if tuned[0].swept:
        where = roster[names[0]].definition.where("sweep")
        raise InputError(
            f"{where}: agents.{names[0]}.sweep: an agent cannot be swept and tuned at once; "
            "move these lists under `tune`, where they are choices"
        )
    return roster[names[0]]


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
    if key.partition(".")[0] in ("type", *FIXED_KEYS):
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
    """Check that the agent accepts a dimension, and make it whole if it takes no fractions."""
    ends = _ends(dimension)
    for value in ends:
        if refusal := _refusal(agent, key, value):
            raise ValueError(refusal)
    if isinstance(dimension, Range):
        is_a_count = agent.is_a_count(key, agent.starting_value(key))
        is_a_count &= "whole" not in dimension.model_fields_set
        if dimension.has_whole_ends and (is_a_count or _refusal(agent, key, dimension.low + 0.5)):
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
