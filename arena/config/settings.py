"""The keys of a config other than its game and agents."""

import re
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, ValidationInfo, model_validator

from arena.agent.options import (
    GameClock,
    Margin,
    Number,
    OptionContext,
    Options,
    Seconds,
    Section,
    context_of,
)
from arena.common.text import shorten, value_text
from arena.common.values import choice, items, number, read_span, whole_number
from arena.model.experiment import DEFAULT_CAP, DEFAULT_WITHIN, Limits, OnFault, Sprt, SprtModel

from .document import Map, plain
from .mistakes import Mistakes, explain
from .openings import OpeningsSection

DEFAULT_SEEDS = 100
MAX_SEEDS = 1_000_000
LARGEST_SEED = 2**53  # exact in a spreadsheet and in JavaScript

_LEAST_WITHIN, _MOST_WITHIN = 0.1, 50
_USUAL_SPRT = Sprt()
_MOST_NORMALIZED_ELO = 100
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


def _with_a_z(word: Any) -> str:
    return str(word).lower().replace("normalised", "normalized")


class SprtSection(Section):
    elo0: Annotated[Number, Field(ge=-1000, le=1000)] = _USUAL_SPRT.elo0
    elo1: Annotated[Number, Field(ge=-1000, le=1000)] = _USUAL_SPRT.elo1
    alpha: Annotated[Number, Field(gt=0, lt=0.5)] = _USUAL_SPRT.alpha
    beta: Annotated[Number, Field(gt=0, lt=0.5)] = _USUAL_SPRT.beta
    model: Annotated[SprtModel, BeforeValidator(_with_a_z)] = _USUAL_SPRT.model

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.elo0 >= self.elo1:
            raise ValueError(f"elo1 ({self.elo1:g}) must be above elo0 ({self.elo0:g})")
        if self.model == "normalized" and max(-self.elo0, self.elo1) > _MOST_NORMALIZED_ELO:
            raise ValueError(f"a bound in normalized Elo is at most {_MOST_NORMALIZED_ELO} in size")
        return self


_Whole = Annotated[int, BeforeValidator(whole_number), Field(ge=0)]


class DrawSection(Section):
    movenumber: _Whole = 40
    movecount: Annotated[_Whole, Field(ge=1)] = 8
    score: _Whole = 10


class ResignSection(Section):
    movecount: Annotated[_Whole, Field(ge=1)] = 3
    score: Annotated[_Whole, Field(ge=1)] = 600
    twosided: bool = False


def _switched(value: Any) -> Any:
    """Let true stand for a section at its defaults, and false for none."""
    return {} if value is True else None if value is False else value


class AdjudicateSection(Section):
    draw: Annotated[DrawSection | None, BeforeValidator(_switched)] = None
    resign: Annotated[ResignSection | None, BeforeValidator(_switched)] = None

    @model_validator(mode="after")
    def _has_scores_to_go_by(self, info: ValidationInfo) -> Self:
        if not (game := context_of(info).game).is_chess:
            raise ValueError(f"goes by scores in centipawns, so it is for chess, not {game.name}")
        if not (self.draw or self.resign):
            raise ValueError("needs `draw` or `resign`; `adjudicate: true` gives both")
        return self


def _until(value: Any) -> str | None:
    if value is False or str(value).lower() in ("none", "off", "no"):
        return None
    return choice(value, ["clear", "best"])


def read_points(value: Any) -> float:
    """Read the value of `within`, such as 3, "3%" or "3 points"."""
    points = number(re.sub(r"\s*(%|points?)\s*$", "", value) if isinstance(value, str) else value)
    if not _LEAST_WITHIN <= points < _MOST_WITHIN:
        raise ValueError(
            f"is in points of score, so 3 means 50% against 53%. It must be at least "
            f"{_LEAST_WITHIN} and under {_MOST_WITHIN}, not {points:g}"
        )
    return points


class Settings(Options):
    seeds: Annotated[tuple[int, ...], BeforeValidator(_seeds)] = tuple(range(DEFAULT_SEEDS))
    openings: OpeningsSection = OpeningsSection()
    time_limit: Seconds | None = None
    clock: GameClock | None = None
    time_margin: Margin | None = None
    adjudicate: AdjudicateSection | None = None
    memory_limit: Annotated[int, BeforeValidator(_bytes)] | None = None
    on_fault: OnFault = "forfeit"
    sprt: SprtSection | None = None
    until: Annotated[Literal["clear", "best"] | None, BeforeValidator(_until)] = None
    within: Annotated[float, BeforeValidator(read_points)] = DEFAULT_WITHIN
    anchor: Annotated[str, BeforeValidator(str)] | None = None
    baseline: Annotated[str, BeforeValidator(value_text)] | None = None

    @property
    def limits(self) -> Limits:
        return Limits(**self.model_dump(include=set(Limits.model_fields)))


def read_settings(config: Map, context: OptionContext, mistakes: Mistakes) -> Settings:
    """Validate a config's settings. A wrong one is noted and left at its default."""
    keys = Settings.model_fields
    given = {
        key: plain(value) for key, value in config.items() if key in keys and value is not None
    }
    try:
        settings = Settings.read(given, context)
    except ValidationError as error:
        for key, message in explain(error, keys):
            mistakes.add(config.where(key), key, message)
            given.pop(key, None)
        settings = Settings.read(given, context)
    if settings.until and settings.sprt:
        message = "`until` and `sprt` each decide when to stop; keep one"
        mistakes.add(config.where("until"), "until", message)
    if settings.until and "seeds" not in given:
        return settings.model_copy(update={"seeds": tuple(range(DEFAULT_CAP))})
    return settings
