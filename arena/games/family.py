"""Games that share their rules and differ by options, such as the size of the board."""

import dataclasses
import functools
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arena.common.errors import InputError
from arena.common.text import find, listing, pick, plural, shorten, value_text
from arena.common.values import choice

from .game import Game


class GameOption(NamedTuple):
    default: int | str
    choices: Sequence[int | str]
    about: str = ""  # a sentence for `arena list`, where the name does not say enough

    def describe(self) -> str:
        if isinstance(self.choices, range):
            return f"from {self.choices[0]} to {self.choices[-1]}"
        return listing([value_text(each) for each in self.choices], conjunction="or")


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    build: Callable[..., Game]  # from every option's value
    options: Mapping[str, GameOption] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # games with own names
    standard: Game | None = None  # the game at the defaults, where it has quicker code of its own

    @classmethod
    def of_one(cls, game: Game) -> "Family":
        """Make the family of a game that has no options."""
        return cls(game.name, lambda: game, aliases=game.aliases, standard=game)

    def options_named(self, name: str) -> Mapping[str, Any] | None:
        """Give the options that a name stands for, or None if it names no game of this family."""
        titles = [self.standard.title] if self.standard else []
        if find(name, [self.name, *titles, *self.aliases]):
            return {}
        preset = find(name, self.presets)
        return self.presets[preset] if preset else None

    def game(self, given: Mapping[str, Any]) -> Game:
        """Give the game with these options, as a user wrote them. The rest keep their defaults."""
        if not self.options:
            refuse_options(self.name, given)
        values = self._defaults()
        try:
            for written, value in given.items():
                name = pick("option", written, self.options)
                values[name] = self._read(name, value)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        return _built(self, tuple(values.items()))

    def _defaults(self) -> dict[str, Any]:
        return {name: option.default for name, option in self.options.items()}

    def _read(self, name: str, value: Any) -> int | str:
        option = self.options[name]
        try:
            return choice(value, option.choices)
        except ValueError:
            given = shorten(str(value).strip(), 20) or "empty"
            raise InputError(f"{name} must be {option.describe()}, not {given}") from None

    def name_of(self, values: Mapping[str, Any]) -> str:
        """Give the one name of a game: a preset's, or ours with the options that were changed."""
        defaults = self._defaults()
        for name, preset in self.presets.items():
            if {**defaults, **preset} == values:
                return name
        changed = {key: value_text(own) for key, own in values.items() if own != defaults[key]}
        return spelled(self.name, changed)


@functools.cache
def _built(family: Family, items: tuple[tuple[str, Any], ...]) -> Game:
    values = dict(items)
    name = family.name_of(values)
    if family.standard and name == family.name:
        return family.standard
    return dataclasses.replace(
        family.build(**values), name=name, family=family.name, reference=name
    )


def refuse_options(game: str, options: Mapping[str, Any]) -> None:
    if options:
        raise InputError(f"{game} has no options; remove {', '.join(map(str, options))}")


def spelled(name: str, options: Mapping[str, Any]) -> str:
    """Write a game with its options, as in `connect4:rows=7,columns=8`."""
    text = ",".join(f"{key}={value}" for key, value in options.items())
    return f"{name}:{text}" if text else name


def board_in_words(rows: int, columns: int) -> str:
    return f"{rows} by {columns}" if rows == columns else f"{plural(rows, 'row')} of {columns}"


def square_names(rows: int, columns: int) -> tuple[str, ...]:
    """Name the squares a1, b1 and so on, with a letter for the column and a number for the row."""
    return tuple(f"{letter}{row + 1}" for row in range(rows) for letter in letters(columns))


def letters(count: int) -> tuple[str, ...]:
    return tuple(string.ascii_lowercase[:count])


def numbers(count: int) -> tuple[str, ...]:
    return tuple(str(number + 1) for number in range(count))
