"""The keys of a config other than its game and agents."""

import contextlib
import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from arena.agent import agent_type
from arena.agent.options import (
    ExistingFile,
    Number,
    Options,
    Seconds,
    Section,
    items,
    number,
    whole_number,
)
from arena.common.errors import InputError
from arena.common.text import find, read_span, shorten, unknown
from arena.games import Game, Position
from arena.model.experiment import DEFAULT_WITHIN, AgentSpec, Sprt, digest

from .openings import Openings, at_random, from_book, random_openings, usual_plies

DEFAULT_SEEDS = 100
MAX_SEEDS = 1_000_000
LARGEST_SEED = 2**53  # exact in a spreadsheet and in JavaScript

_LEAST_WITHIN, _MOST_WITHIN = 0.1, 50
_USUAL_SPRT = Sprt()
_BYTES_IN = {"k": 2**10, "": 2**20, "m": 2**20, "g": 2**30, "t": 2**40}


def _seeds(value: Any) -> tuple[int, ...]:
    if (span := read_span(value)) is not None:
        _how_many(span.stop - span.start)
        return _listed_seeds(span)
    if isinstance(value, list):
        _how_many(len(value))
        return _listed_seeds([whole_number(seed) for seed in items(value)])
    try:
        count = whole_number(value)
    except ValueError as error:
        raise ValueError(
            f"{error}: give a count such as 200, or a list such as [1, 2, 3]"
        ) from None
    return tuple(range(_how_many(count)))


def _how_many(count: int) -> int:
    if not 1 <= count <= MAX_SEEDS:
        raise ValueError(f"there must be 1 to {MAX_SEEDS:,} seeds, not {count:,}")
    return count


def _listed_seeds(seeds: list[int] | range) -> tuple[int, ...]:
    if min(seeds) < 0 or max(seeds) > LARGEST_SEED:
        raise ValueError(f"a seed is a whole number from 0 to {LARGEST_SEED:,}")
    commonest, times = Counter(seeds).most_common(1)[0]
    if times > 1:
        raise ValueError(f"seed {commonest} is listed {times} times; list it once")
    return tuple(sorted(seeds))


def _bytes(value: Any) -> int:
    found = re.fullmatch(r"([\d.]+)\s*(?:([kmgt])(?:i?b)?)?", str(value).strip().lower())
    if not found:
        raise ValueError(f"must be a size such as 512 MB or 2 GB, not {shorten(str(value))!r}")
    size = int(number(found[1]) * _BYTES_IN[found[2] or ""])
    if not 2**20 <= size <= 2**44:
        raise ValueError(f"must be from 1 MB to 16 TB (a bare number is in MB), not {value}")
    return size


class OpeningsSection(Section):
    plies: Annotated[int, BeforeValidator(whole_number), Field(ge=0)] | None = None
    file: ExistingFile | None = None
    shuffle: bool | None = None
    first_column: Annotated[int, BeforeValidator(whole_number), Field(ge=0, le=1)] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.plies is not None and self.file is not None:
            raise ValueError("give plies or file, not both")
        if self.file is None and (self.shuffle or self.first_column is not None):
            raise ValueError("shuffle and first_column are for a book; name its `file`")
        return self

    def for_seeds(
        self, game: Game, seeds: Sequence[int], agents: Sequence[AgentSpec], *, all_played: bool
    ) -> Openings:
        """Unless the seeds are `all_played`, any few of them must be a fair sample of a book."""
        if self.file:
            shuffle = True if self.shuffle is None and not all_played else self.shuffle
            return from_book(game, self.file, seeds, self.first_column, shuffle=shuffle)
        if self.plies is None:
            return at_random(game, _plies_to_suit(game, agents), seeds, chosen=True)
        return at_random(game, self.plies, seeds)


def _plies_to_suit(game: Game, specs: Sequence[AgentSpec]) -> int:
    """The usual length of an opening, or else the nearest below it that every agent can take."""
    if _differ_only_at_the_start(specs):
        return 0
    usual = usual_plies(game)
    built = (spec.build(game) for spec in specs if spec.status == "ok")
    agents = [agent for agent in built if agent.outside or agent.is_plug_in]
    for plies in range(usual, -1, -1) if agents else ():
        opening = Position.parse(game, random_openings(game, plies, [0])[0])
        with contextlib.suppress(InputError):
            for agent in agents:
                agent.check_opening(opening)
            return plies
    return usual  # if it does not suit, the checks before the run say why


def _differ_only_at_the_start(specs: Sequence[AgentSpec]) -> bool:
    """Would an opening make two of these agents the same?"""
    keys: dict[str, str] = {}
    for spec in specs:
        if left_out := agent_type(spec.type).options_model.of_the_first_ply:
            rest = {name: value for name, value in spec.options.items() if name not in left_out}
            own = digest(spec.options)
            if keys.setdefault(digest(spec.type, rest), own) != own:
                return True
    return False


class SprtSection(Section):
    elo0: Annotated[Number, Field(ge=-1000, le=1000)] = _USUAL_SPRT.elo0
    elo1: Annotated[Number, Field(ge=-1000, le=1000)] = _USUAL_SPRT.elo1
    alpha: Annotated[Number, Field(gt=0, lt=0.5)] = _USUAL_SPRT.alpha
    beta: Annotated[Number, Field(gt=0, lt=0.5)] = _USUAL_SPRT.beta

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.elo0 >= self.elo1:
            raise ValueError(f"elo1 ({self.elo1:g}) must be above elo0 ({self.elo0:g})")
        return self


def switch(value: Any) -> Any:
    return ({} if value else None) if isinstance(value, bool) else value


def plies_or_file(value: Any) -> Any:
    if isinstance(value, int | str):
        return {"plies" if str(value).lstrip("-").isdigit() else "file": value}
    return value


def _until(value: Any) -> str | None:
    if value is False or find(value, ["none", "off", "no"]):
        return None
    if choice := find(value, ["clear", "best"]):
        return choice
    raise ValueError(unknown("choice", value, ["clear", "best"]))


def _points(value: Any) -> float:
    points = number(re.sub(r"\s*(%|points?)\s*$", "", value) if isinstance(value, str) else value)
    if not _LEAST_WITHIN <= points < _MOST_WITHIN:
        raise ValueError(
            f"is in points of score, so 3 means 50% against 53%. It must be at least "
            f"{_LEAST_WITHIN} and under {_MOST_WITHIN}, not {points:g}"
        )
    return points


class Settings(Options):
    seeds: Annotated[tuple[int, ...], BeforeValidator(_seeds)] = tuple(range(DEFAULT_SEEDS))
    openings: Annotated[OpeningsSection, BeforeValidator(plies_or_file)] = OpeningsSection()
    time_limit: Seconds | None = None
    memory_limit: Annotated[int, BeforeValidator(_bytes)] | None = None
    on_fault: Literal["forfeit", "random_move"] = "forfeit"
    sprt: Annotated[SprtSection | None, BeforeValidator(switch)] = None
    until: Annotated[Literal["clear", "best"] | None, BeforeValidator(_until)] = None
    within: Annotated[float, BeforeValidator(_points)] = DEFAULT_WITHIN
    anchor: Annotated[str, BeforeValidator(str)] | None = None
