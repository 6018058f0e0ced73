"""A heuristic that is a method, and so needs an object of its class."""

import inspect
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from arena.common.errors import InputError
from arena.games import Game

from .layout import Layout

NAMES_OF_A_PLAYER = (
    r"player|piece|mark|colou?r|side|position|symbol|token|dis[ck]|chip|turn|^(id|me|p|num\w*)$"
)


def _meanings(layout: Layout, game: Game) -> dict[str, Any]:
    """What a constructor gets for an argument. The first pattern that fits its name decides."""
    return {
        r"rows|height": game.shape[0],
        r"col(s|umn)|width": game.shape[1],
        r"board|grid|state": layout.converter(game.shape)(np.zeros(game.shape, np.int64)),
        r"opp|enemy|other|human": layout.opponent,
        r"depth|ply|plies|level|difficulty": 1,  # of its own search, which is not used
        r"^name$": "arena",
        NAMES_OF_A_PLAYER: layout.piece,
    }


class Method(NamedTuple):
    owner: type
    name: str

    def of_a_new_object(self, layout: Layout, game: Game) -> tuple[Callable[..., Any], str]:
        """With the call that makes it, in words."""
        meanings = _meanings(layout, game)
        arguments = [
            meanings[self._pattern(name, game) or NAMES_OF_A_PLAYER] for name in self._names
        ]
        shown = ("board" if np.ndim(value) else repr(value) for value in arguments)
        call = f"{self.owner.__name__}({', '.join(shown)}).{self.name}"
        return getattr(self.owner(*arguments), self.name), call

    def doubts(self, game: Game) -> list[str]:
        """A lone argument that is not known is taken for the player's number. More are an error."""
        strange = [name for name in self._names if self._pattern(name, game) is None]
        owner = self.owner.__name__
        cure = f"put `bot = {owner}(...)` in the file, and name the heuristic FILE:bot.{self.name}"
        if strange and len(self._names) > 1:
            raise InputError(f"arena cannot tell what to give {owner} for `{strange[0]}`: {cure}")
        return [
            f"{owner} gets the player's number for `{n}`. If it wants more, {cure}" for n in strange
        ]

    @property
    def _names(self) -> list[str]:
        parameters = inspect.signature(self.owner).parameters.values()
        return [p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]

    def _pattern(self, name: str, game: Game) -> str | None:
        return next(
            (key for key in _meanings(Layout(), game) if re.search(key, name.lower())), None
        )
