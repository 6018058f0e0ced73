"""Games that share their rules and differ by options, such as the size of the board."""

import dataclasses
import functools
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arena.common.errors import InputError
from arena.common.text import find, listing, plural, shorten, unknown

from .game import Game

# A plug-in may have the name of a game that was shipped after it. Their stored games must not mix.
FIRST_VERSION = 100


class Option(NamedTuple):
    default: int | str
    choices: Sequence[int] | Sequence[str]

    def describe(self) -> str:
        if isinstance(self.choices, range) and self.choices.step == 1:
            return f"from {self.choices[0]} to {self.choices[-1]}"
        return listing([str(choice) for choice in self.choices], conjunction="or")


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    build: Callable[..., Game]  # from every option's value
    options: Mapping[str, Option] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # games with own names
    standard: Game | None = None  # the game at the defaults, where it has quicker code of its own

    def game(self, given: Mapping[str, Any]) -> Game:
        values = self._defaults()
        for written, value in given.items():
            if (name := find(written, self.options)) is None:
                raise InputError(f"{self.name}: {unknown('option', written, self.options)}")
            values[name] = self._read(name, value)
        return _built(self, tuple(values.items()))

    def _defaults(self) -> dict[str, Any]:
        return {name: option.default for name, option in self.options.items()}

    def _read(self, name: str, value: Any) -> int | str:
        option = self.options[name]
        choices: dict[str, int | str] = {str(choice): choice for choice in option.choices}
        text = str(value).strip()
        if (choice := find(text, choices) if text[:1].isalpha() else text) not in choices:
            problem = f"{name} must be {option.describe()}, not {shorten(text, 20) or 'empty'}"
            raise InputError(f"{self.name}: {problem}")
        return choices[choice]

    def name_of(self, values: Mapping[str, Any]) -> str:
        """Options at their default drop out."""
        defaults = self._defaults()
        for name, preset in self.presets.items():
            if {**defaults, **preset} == values:
                return name
        return spelled(self.name, {k: v for k, v in values.items() if v != defaults[k]})


@functools.cache
def _built(family: Family, items: tuple[tuple[str, Any], ...]) -> Game:
    values = dict(items)
    name = family.name_of(values)
    if family.standard and name == family.name:
        return family.standard
    game = family.build(**values)
    return dataclasses.replace(
        game,
        name=name,
        family=family.name,
        reference=spelled(family.name, values) if values else f"{family.name}:",
        version=FIRST_VERSION + game.version - 1,
    )


def spelled(name: str, options: Mapping[str, Any]) -> str:
    """Such as `connect4:rows=7,columns=8`."""
    text = ",".join(f"{key}={value}" for key, value in options.items())
    return f"{name}:{text}" if text else name


def board_in_words(rows: int, columns: int) -> str:
    return f"{rows} by {columns}" if rows == columns else f"{plural(rows, 'row')} of {columns}"


def square_names(rows: int, columns: int) -> tuple[str, ...]:
    """a1, b1 and so on: a letter for the column, and a number for the row."""
    return tuple(f"{letter}{row + 1}" for row in range(rows) for letter in letters(columns))


def letters(count: int) -> tuple[str, ...]:
    return tuple(string.ascii_lowercase[:count])


def numbers(count: int) -> tuple[str, ...]:
    return tuple(str(number + 1) for number in range(count))
