"""Declaring an agent type's options, once, for validation, `arena list` and the docs."""

import contextlib
import functools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from arena.common.text import find, pick, shorten, unknown
from arena.common.values import choice, items, number, whole_number
from arena.games import Game, Position
from arena.games.clock import TimeControl

_SECONDS_IN = {"": 1.0, "s": 1.0, "sec": 1.0, "ms": 0.001, "min": 60.0}
_LONGEST_SECONDS = 1e6
_TOO_LARGE_A_MARGIN = 10  # chess programs take it in milliseconds, so such a number means those


@dataclass(frozen=True)
class OptionContext:
    """The game and folder that options are checked against. Validators get it by `context_of`."""

    game: Game
    folder: Path  # where relative paths start
    on_a_clock: bool = False  # the agent has a game clock, its own or the config's


class Options(BaseModel):
    """An agent type's options. A subclass has one field, with a description, for each option."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    of_the_first_ply: ClassVar[tuple[str, ...]] = ()
    """The options that an opening leaves without effect."""

    @classmethod
    def is_a_count(cls, key: str, value: Any) -> bool:
        """Say whether an option that now has this value is best tuned in whole numbers."""
        return False

    @classmethod
    def read(cls, values: dict[str, Any], context: OptionContext) -> Self:
        return cls.model_validate(values, context=context)

    @classmethod
    def spelled(cls, key: str) -> str:
        """Give a key such as `Weights.2` with its option spelled as the field is, if it is one."""
        option, dot, path = key.partition(".")
        return f"{find(option, cls.model_fields) or option}{dot}{path}"

    @classmethod
    def heuristics(cls, game: Game) -> dict[str, str]:
        """Give the heuristics on offer in a game, each with a line for `arena list`."""
        return {}

    def effective(self, game: Game) -> dict[str, Any]:
        """Give every option's value, with the defaults that depend on the game filled in."""
        return self.model_dump(mode="json")

    @field_validator("*", mode="before")
    @classmethod
    def _spelled_loosely(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[str(info.field_name)].annotation
        choices = list(_choices(annotation))
        if get_origin(annotation) is Literal:
            means_none = "none" in choices and str(value).lower() in ("false", "off", "no")
            return choice("none" if means_none else value, choices)
        if choices and isinstance(value, str):
            with contextlib.suppress(ValueError):  # it may suit another type of the union
                return choice(value, choices)
        return value


class SearchOptions(Options):
    """The options of a search, which a game clock gives a budget as an option `time` would."""

    _on_a_clock: bool = PrivateAttr(default=False)

    @property
    def on_a_clock(self) -> bool:
        return self._on_a_clock

    @model_validator(mode="after")
    def _note_the_clock(self, info: ValidationInfo) -> Self:
        self._on_a_clock = context_of(info).on_a_clock
        return self


class Section(Options):
    """An option whose value is a mapping of further options."""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            raise ValueError(f"must be a mapping with the keys {', '.join(cls.model_fields)}")
        spelled = {pick("key", key, cls.model_fields): item for key, item in value.items()}
        return {key: item for key, item in spelled.items() if item is not None}


def _choices(annotation: Any) -> Iterator[Any]:
    for argument in get_args(annotation):
        if get_origin(annotation) is Literal:
            yield argument
        else:
            yield from _choices(argument)


def context_of(info: ValidationInfo) -> OptionContext:
    assert isinstance(info.context, OptionContext)
    return info.context


def _seconds(value: Any) -> float:
    if isinstance(value, str) and "," in value:
        raise ValueError(f"write seconds with a point and no comma, not {shorten(value)!r}")
    if isinstance(value, str) and (found := re.fullmatch(r"(.*?[\d.])\s*([a-z]*)", value.lower())):
        amount, unit = found.groups()
        if unit in _SECONDS_IN:
            return number(amount) * _SECONDS_IN[unit]
    return number(value)


def _margin(value: Any) -> float:
    if (seconds := _seconds(value)) >= _TOO_LARGE_A_MARGIN:
        raise ValueError(
            f"must be under {_TOO_LARGE_A_MARGIN} seconds; for milliseconds, write {seconds:g}ms"
        )
    return seconds


def _game_move(value: Any, info: ValidationInfo) -> str:
    game = context_of(info).game
    index = Position.parse(game).index_of(value) if game.is_chess else game.index_of(value)
    if index is None:
        raise ValueError(
            f"{shorten(str(value))!r} is not a move; a move is {game.describe_moves()}"
        )
    return game.move_texts[index]


@functools.cache
def named_orders(game: Game) -> dict[str, tuple[str, ...]]:
    centre_first = tuple(map(str, game.centre_first()))
    return {"left_to_right": game.move_texts, "centre_first": centre_first}


@functools.lru_cache(maxsize=64)
def order_ranks(game: Game, order: str | tuple[str, ...]) -> list[int]:
    """Give the place of each move in a validated order, as a list by move index."""
    texts = named_orders(game)[order] if isinstance(order, str) else order
    places = {text: place for place, text in enumerate(texts)}
    return [places.get(text, len(texts) + index) for index, text in enumerate(game.move_texts)]


def read_order(value: Any, game: Game, *others: str) -> str | tuple[str, ...]:
    """Read an order of the moves, or one of the words `others`. An order with a name gets it."""
    named = named_orders(game)
    if isinstance(value, str):
        if name := find(value, [*named, *others]):
            if name == "centre_first" and not (game.move_at or game.centre_order):
                raise ValueError(
                    f"{game.name} does not say where its moves lie, so none is central; "
                    "list the moves to try first"
                )
            return name
        if not any(game.index_of(item) is not None or item.isdigit() for item in items(value)):
            raise ValueError(unknown("order", value, [*named, *others]) + ", or a list of moves")
    order = _permutation([str(item).casefold() for item in items(value)], game)
    return next((name for name, moves in named.items() if moves == order), order)


def _permutation(listed: list[str], game: Game) -> tuple[str, ...]:
    """Check that every move is listed once. An external game has so many that some will do."""
    moves, counts = game.move_texts, Counter(listed)
    short = [str(move) for move in game.short_moves]
    names = short if short and set(listed) <= set(short) else [m.casefold() for m in moves]
    known = dict.fromkeys(names)
    faults = {
        "not moves": [name for name in listed if name not in known],
        "repeated": [name for name in known if counts[name] > 1],
        "missing": [name for name in known if name not in counts and not game.is_external],
    }
    if found := [f"{what}: {shorten(' '.join(which))}" for what, which in faults.items() if which]:
        raise ValueError(f"must list every move once ({'; '.join(found)})")
    places = {name: place for place, name in enumerate(listed)}
    chosen = [index for index, name in enumerate(names) if name in places]
    return tuple(moves[index] for index in sorted(chosen, key=lambda i: places[names[i]]))


def existing_file(path: Path | str, info: ValidationInfo) -> Path:
    file = (context_of(info).folder / Path(path).expanduser()).resolve()
    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    return file


Number = Annotated[float, BeforeValidator(number)]
Count = Annotated[int, BeforeValidator(whole_number), Field(ge=1, le=10**18)]
Seconds = Annotated[float, BeforeValidator(_seconds), Field(gt=0, le=_LONGEST_SECONDS)]
Margin = Annotated[float, BeforeValidator(_margin), Field(ge=0)]
GameClock = Annotated[str, BeforeValidator(lambda written: TimeControl.read(written).text)]
GameMove = Annotated[str, BeforeValidator(_game_move)]
Order = str | tuple[str, ...]
ExistingFile = Annotated[Path, AfterValidator(existing_file)]
