"""Reading a config into a tuning problem. Every mistake is found before any game."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..agent import Setting
from ..errors import InputError
from ..experiment.document import Map, plain
from ..experiment.entries import read_entries
from ..experiment.load import Config, experiment_of, read_document
from ..experiment.mistakes import Mistakes
from ..experiment.model import AgentSpec, Experiment
from ..experiment.openings import book_openings, random_openings
from ..experiment.settings import OpeningsSection, Settings
from ..experiment.specs import HARNESS_KEYS, BadOptions
from ..games import Game, find_game
from ..stats.wording import listing
from ..text import find, fold
from .space import Choices, Dimension, Point, Range, Space, read_dimension
from .subject import Subject

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Problem:
    experiment: Experiment  # the starting agent against the opponents
    subject: Subject
    space: Space
    extremes: tuple[AgentSpec, ...]  # the agent at each end of a range, and with each choice
    openings: OpeningsSection

    @property
    def game(self) -> Game:
        return find_game(self.experiment.game)

    def values(self, point: Point) -> dict[str, Any]:
        return {key: dimension.value(point[key]) for key, dimension in self.space.items()}

    def starting_point(self) -> Point | None:
        """Where the starting agent lies in the space, if it does."""
        point = {}
        for key, dimension in self.space.items():
            value = self.subject.starting_value(key)
            if isinstance(dimension, Range):
                fitting = [value] if dimension.holds(value) else []
            else:
                # By identity, since a choice can be spelled in many ways.
                keys = [self.subject.variant({key: choice}).key for choice in dimension.values]
                fitting = [n for n, found in enumerate(keys) if found == self.subject.start.key]
                fitting.sort(key=lambda n: dimension.values[n] != value)
            if not fitting:
                return None
            point[key] = fitting[0]
        return point

    def on_seeds(self, seeds: Sequence[int]) -> Experiment:
        """The experiment with other seeds, and their openings."""
        if self.openings.file:
            openings = book_openings(self.game, self.openings.file, seeds)
        else:
            openings = random_openings(self.game, self.openings.plies or 0, seeds)
        update = {"seeds": tuple(seeds), "openings": tuple(openings)}
        return self.experiment.model_copy(update=update)


def load_problem(config: Config, sets: Sequence[str]) -> Problem:
    written = read_document(config, sets)
    experiment, document, mistakes = experiment_of(written), written.values, Mistakes()
    setting = Setting(find_game(experiment.game), written.folder)
    section = find("agents", document) or "agents"
    entries = read_entries(document[section], document.where(section), "agents", mistakes)
    name = _tuned_name(experiment, entries)
    subject = Subject(name, entries[name], setting)
    space = _read_space(subject, mistakes)
    extremes = [
        subject.variant({key: value})
        for key, dimension in space.items()
        for value in _ends(dimension)
    ]

    others = tuple(agent for agent in experiment.agents if agent.name != name)
    if others and experiment.opponents:
        log.warning("left out, having no `tune`: %s", listing([agent.name for agent in others]))
    rosters = {"agents": (subject.start,), "opponents": experiment.opponents or others}
    openings = plain(document.get(find("openings", document) or ""))
    return Problem(
        experiment.model_copy(update=rosters | {"sprt": None, "anchor": None}),
        subject,
        space,
        tuple(extremes),
        Settings.read({} if openings is None else {"openings": openings}, setting).openings,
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


def _read_space(subject: Subject, mistakes: Mistakes) -> Space:
    space: Space = {}
    for written, value in subject.ranges.items():
        try:
            for key, dimension in _dimensions(subject, subject.spelled(written), plain(value)):
                if clash := next((other for other in space if _overlap(key, other)), None):
                    raise ValueError(f"overlaps with {clash}, which is tuned already; keep one")
                space[key] = _fitted(subject, key, dimension)
        except ValueError as error:
            path = f"agents.{subject.name}.tune.{written}"
            mistakes.add(subject.ranges.where(written), path, error)
    mistakes.raise_any()
    return space


def _dimensions(subject: Subject, key: str, written: Any) -> Iterator[tuple[str, Dimension]]:
    if fold(key.partition(".")[0]) in HARNESS_KEYS:
        raise ValueError("cannot be tuned")
    dimension, current = read_dimension(written), subject.starting_value(key)
    if isinstance(dimension, Range) and isinstance(current, list):
        if not current:
            raise ValueError(f"has no items to tune; give the agent `{key}` to start from")
        yield from ((f"{key}.{n}", dimension) for n in range(1, len(current) + 1))
    else:
        yield key, dimension


def _overlap(key: str, other: str) -> bool:
    return f"{key}.".startswith(f"{other}.") or f"{other}.".startswith(f"{key}.")


def _fitted(subject: Subject, key: str, dimension: Dimension) -> Dimension:
    """The dimension, once the agent is known to accept it. Raises ValueError."""
    ends = _ends(dimension)
    for value in ends:
        if refusal := _refusal(subject, key, value):
            raise ValueError(refusal)
    if isinstance(dimension, Range):
        if dimension.has_whole_ends and _refusal(subject, key, dimension.low + 0.5):
            return dimension.model_copy(update={"whole": True})
    elif len(ends) == 2 and all(type(end) in (int, float) for end in ends):
        low, high = ends
        if high - low > 1:
            message = "%s: a list is choices, so only %s and %s are tried. A range is %s"
            log.warning(message, key, low, high, f"{{low: {low}, high: {high}}}")
    return dimension


def _ends(dimension: Dimension) -> tuple[Any, ...]:
    return dimension.values if isinstance(dimension, Choices) else (dimension.low, dimension.high)


def _refusal(subject: Subject, key: str, value: Any) -> str:
    try:
        subject.variant({key: value})
    except BadOptions as bad:
        own = (key, key.partition(".")[0], "")
        return "; ".join(text if at in own else f"{at}: {text}" for at, text in bad.complaints)
    return ""
