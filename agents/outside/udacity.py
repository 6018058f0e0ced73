"""Players of Udacity's Isolation project. `host/udacity.py` stands in for the course's runner."""

from typing import Any

from pydantic import Field, JsonValue

from arena.common.errors import InputError
from arena.games import Game

from .base import Clock
from .host.knights import MILLISECONDS_A_MOVE, is_their_game
from .hosted import Hosted, HostedOptions, Reference


class UdacityOptions(HostedOptions):
    file: Reference | None = Field(
        None,
        description="Its AlphaBetaPlayer plays, unless one is named: game_agent.py:MinimaxPlayer",
    )
    options: dict[str, JsonValue] = Field(
        {}, description="Keyword arguments for the class. score_fn is a function's name"
    )


class Udacity(Hosted[UdacityOptions]):
    """A game_agent.py from Udacity's knight Isolation project."""

    options_model = UdacityOptions
    kind = "udacity"
    clock = Clock(MILLISECONDS_A_MOVE / 1000)

    def __init__(self, game: Game, options: UdacityOptions) -> None:
        super().__init__(game, options)
        if not is_their_game(game):
            raise InputError(f"a udacity agent plays knights, not {game.name}")

    def _source(self) -> dict[str, Any]:
        return super()._source() | {"options": self.options.options}
