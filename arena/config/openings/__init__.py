"""Where games start: a book of positions, or random ones that depend on the seed alone."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from arena.agent import agent_type
from arena.agent.options import ExistingFile, Section, context_of
from arena.common.errors import InputError
from arena.common.values import whole_number
from arena.config.mistakes import Mistakes, Where
from arena.games import Game, Opening, Position
from arena.model.experiment import (
    DEFAULT_CAP,
    AgentSpec,
    Experiment,
    OpeningSource,
    digest,
    have_run_out,
    transpositions,
)

from .dealing import random_openings, usual_plies
from .reading import read_positions

__all__ = [
    "Openings",
    "OpeningsSection",
    "from_book",
    "random_openings",
    "usual_plies",
    "with_every_seed",
]

_CHECKED_IN_CHESS = 500  # of a book's first positions, besides those that are played


class Openings(NamedTuple):
    """The opening of each seed, and where they came from, as an `Experiment` holds them."""

    openings: tuple[str, ...]
    source: OpeningSource


class OpeningsSection(Section):
    """What a config says under `openings`."""

    plies: Annotated[int, BeforeValidator(whole_number), Field(ge=0)] | None = None
    file: ExistingFile | None = None
    shuffle: bool | None = None
    first_column: Annotated[int, BeforeValidator(whole_number), Field(ge=0, le=1)] | None = None

    @model_validator(mode="after")
    def _one_source(self, info: ValidationInfo) -> Self:
        if self.plies is not None and self.file is not None and not context_of(info).game.is_chess:
            raise ValueError("give plies or file, not both")
        if self.file is None and (self.shuffle or self.first_column is not None):
            raise ValueError("shuffle and first_column are for a book; name its `file`")
        return self

    def for_seeds(
        self, game: Game, seeds: Sequence[int], agents: Sequence[AgentSpec], *, all_played: bool
    ) -> Openings:
        """Give each seed its opening.

        Unless the seeds are `all_played`, a book is shuffled, so that any few are a fair sample.
        """
        if self.file:
            shuffle = True if self.shuffle is None and not all_played else self.shuffle
            return from_book(
                game, self.file, seeds, self.first_column, shuffle=shuffle, plies=self.plies
            )
        plies = _plies_to_suit(game, agents) if self.plies is None else self.plies
        return _at_random(game, plies, seeds, chosen=self.plies is None)


def with_every_seed(experiment: Experiment) -> Experiment:
    """Deal the openings of its `later_seeds` too."""
    if not experiment.later_seeds:
        return experiment
    seeds, plies = experiment.seeds + experiment.later_seeds, Opening(experiment.openings[0]).plies
    dealt = _at_random(experiment.find_game(), plies, seeds, chosen=experiment.source.chosen)
    return experiment.model_copy(update={"seeds": seeds, "later_seeds": (), **dealt._asdict()})


def _at_random(game: Game, plies: int, seeds: Sequence[int], *, chosen: bool) -> Openings:
    # One seed more shows whether these are all. Past the cap, the deal would not be kept.
    dealt = [*seeds, seeds[-1] + 1] if seeds[-1] + 1 < DEFAULT_CAP else seeds
    openings = random_openings(game, plies, dealt)
    source = OpeningSource(chosen=chosen, is_census=have_run_out(dealt, openings))
    return Openings(tuple(openings[: len(seeds)]), source)


def _plies_to_suit(game: Game, specs: Sequence[AgentSpec]) -> int:
    """Give the usual length of an opening, or the nearest below it that every agent can take."""
    if _differ_only_at_the_start(specs):
        return 0
    usual = usual_plies(game)
    # Only an outside agent's protocol can rule an opening out, so one of each type is asked.
    by_type = {spec.type: spec for spec in specs if spec.traits.runs_as == "program"}
    agents = [spec.build(game) for spec in by_type.values()]
    if not agents:
        return usual
    for plies in range(usual, -1, -1):
        opening = Opening(random_openings(game, plies, [0])[0]).position(game)
        with contextlib.suppress(InputError):
            for agent in agents:
                agent.check_openings([opening])
            return plies
    return usual  # if it does not suit, the checks before the run say why


def _differ_only_at_the_start(specs: Sequence[AgentSpec]) -> bool:
    """Say whether an opening would make two of these agents the same."""
    keys: dict[str, str] = {}
    for spec in specs:
        if left_out := agent_type(spec.type).options_model.of_the_first_ply:
            rest = {name: value for name, value in spec.options.items() if name not in left_out}
            own = digest(spec.options)
            if keys.setdefault(digest(spec.type, rest), own) != own:
                return True
    return False


def from_book(
    game: Game,
    file: Path,
    seeds: Sequence[int],
    first_column: int | None = None,
    *,
    shuffle: bool | None = None,
    plies: int | None = None,
) -> Openings:
    """Seed n gets position n of the book, which starts over when it runs out.

    Neighbours in a book are often alike, so by default one that the seeds do not cover is shuffled.
    """
    positions = read_positions(
        game, file, first_column, "openings: {{..., first_column: {}}}", plies
    )
    book = list(positions)
    checked = book[:_CHECKED_IN_CHESS] if game.is_chess else book
    places = [seed % len(book) for seed in seeds]
    if shuffle is None:
        shuffle = len(set(places)) < len(book)
    if shuffle:  # by a hash, so that the order is the same everywhere and for any seeds
        book = [book[place] for place in sorted(range(len(book)), key=digest)]
    openings = _as_openings(positions, [*checked, *(book[place] for place in places)])
    used = {place: openings[book[place]] for place in places}
    texts = {place: str(position) for place, position in used.items()}
    source = OpeningSource(
        book=file.name,
        size=len(book),
        shuffled=shuffle,
        transpositions=transpositions(used.values()),
    )
    return Openings(tuple(texts[place] for place in places), source)


def _as_openings(book: Mapping[Where, Position], wanted: Iterable[Where]) -> dict[Where, Position]:
    mistakes, openings = Mistakes(), {}
    for where in dict.fromkeys(wanted):
        try:
            position = openings[where] = book[where]
        except InputError as error:
            mistakes.add(where, "", str(error).removeprefix(f"{where}: "))
            continue
        if not (position.history or position.game.is_chess):
            raise InputError(f"{where}: has no moves; remove the line, or start it with #")
        if position.is_over:
            can_be_cut = position.game.is_chess and position.history
            or_cut = ", or cut every line shorter with `plies`" if can_be_cut else ""
            raise InputError(
                f"{where}: the game is already over here, so this is no opening. Remove it{or_cut}"
            )
    mistakes.raise_any()
    return openings
