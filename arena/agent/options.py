"""Declaring an agent type's options, once, for validation, `arena list` and the docs."""

import functools
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from arena.common.text import find, shorten, unknown
from arena.games import Game

_SECONDS_IN = {"": 1.0, "s": 1.0, "sec": 1.0, "ms": 0.001, "min": 60.0}
_LONGEST_SECONDS = 1e6


@dataclass(frozen=True)
class OptionContext:
    """What options are checked against. Validators find it in `info.context`."""

    game: Game
    folder: Path  # where relative paths start


class Options(BaseModel):
    """Subclass it with one described field an option. Choices may be spelled loosely."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    of_the_first_ply: ClassVar[tuple[str, ...]] = ()
    """The options that an opening leaves without effect."""

    @classmethod
    def read(cls, values: dict[str, Any], context: OptionContext) -> Self:
        return cls.model_validate(values, context=context)

    @classmethod
    def heuristics(cls, game: Game) -> dict[str, str]:
        """The heuristics that these options offer in a game, each with a line for `arena list`."""
        return {}

    def effective(self, game: Game) -> dict[str, Any]:
        """Every option's value, with the defaults that depend on the game filled in."""
        return self.model_dump(mode="json")

    @field_validator("*", mode="before")
    @classmethod
    def _spelled_loosely(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[str(info.field_name)].annotation
        choices = {str(choice): choice for choice in _choices(annotation)}
        if get_origin(annotation) is Literal:
            off = str(value).lower() in ("false", "off", "no")
            meant = "none" if off and "none" in choices else str(value)
            if (choice := find(meant, choices)) is None:
                raise ValueError(unknown("choice", value, choices))
            return choices[choice]
        choice = find(value, choices) if isinstance(value, str) else None
        return value if choice is None else choices[choice]


class Section(Options):
    """A mapping of options that is itself the value of one."""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            raise ValueError(f"must be a mapping with the keys {', '.join(cls.model_fields)}")
        read = {}
        for key, item in value.items():
            if (field := find(key, cls.model_fields)) is None:
                raise ValueError(unknown("key", key, cls.model_fields))
            if item is not None:
                read[field] = item
        return read


def _choices(annotation: Any) -> Iterator[Any]:
    for argument in get_args(annotation):
        if get_origin(annotation) is Literal:
            yield argument
        else:
            yield from _choices(argument)


def context_of(info: ValidationInfo) -> OptionContext:
    assert isinstance(info.context, OptionContext)
    return info.context


def number(value: Any) -> int | float:
    """A finite number, also when quoted or grouped like 1,000. Whole ones become ints."""
    if isinstance(value, str):
        text = value.strip().replace("\u2212", "-")
        if re.fullmatch(r"[-+]?[1-9]\d{0,2}([, ]\d{3})+", text):
            text = re.sub("[, ]", "", text)
        try:
            value = int(text) if text.lstrip("+-").isdigit() else float(text)
        except ValueError:
            raise ValueError(f"must be a number, not {shorten(value)!r}") from None
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"must be a number, not {shorten(str(value).lower())}")
    if isinstance(value, int):
        if abs(value) > 10**300:
            raise ValueError("is too large")
        return value
    if not math.isfinite(value):
        raise ValueError(f"must be a finite number, not {value}")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def whole_number(value: Any) -> int:
    read = number(value)
    if read != int(read):
        raise ValueError(f"must be a whole number, not {read}")
    return int(Decimal(str(read)))  # 1e23 as it was written, not as a float holds it


def items(value: Any) -> list[Any]:
    """A list, also when typed as `1/25/100` or `3, 2, 4`. One value is a list of one."""
    if isinstance(value, str):
        return [item for item in re.split(r"[\s,;/]+", value.strip("[]() ")) if item]
    if isinstance(value, dict):
        raise ValueError("must be a list, such as [1, 2, 3]")
    return list(value) if isinstance(value, list | tuple) else [value]


def _seconds(value: Any) -> float:
    if isinstance(value, str) and "," in value:
        raise ValueError(f"write seconds with a point and no comma, not {shorten(value)!r}")
    if isinstance(value, str) and (found := re.fullmatch(r"(.*?[\d.])\s*([a-z]*)", value.lower())):
        amount, unit = found.groups()
        if unit in _SECONDS_IN:
            return number(amount) * _SECONDS_IN[unit]
    return number(value)


def _game_move(value: Any, info: ValidationInfo) -> str:
    game = context_of(info).game
    index = game.index_of(value)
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
    """By move index: its place in a validated order."""
    texts = named_orders(game)[order] if isinstance(order, str) else order
    places = {text: place for place, text in enumerate(texts)}
    return [places.get(text, len(texts) + index) for index, text in enumerate(game.move_texts)]


def read_order(value: Any, game: Game, *others: str) -> str | tuple[str, ...]:
    """An order of the moves: by name if it has one, else as a list; or one of `others`."""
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
    """An external game has too many moves to list, so there the rest follow in natural order."""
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
GameMove = Annotated[str, BeforeValidator(_game_move)]
Order = str | tuple[str, ...]
ExistingFile = Annotated[Path, AfterValidator(existing_file)]
