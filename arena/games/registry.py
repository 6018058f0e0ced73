"""Finding games by name: the four shipped ones, and those of the `arena.games` entry points."""

import functools
import logging

from ..errors import InputError
from ..text import find, unknown
from .connect4 import CONNECT4
from .game import Game
from .isolation import ISOLATION
from .nineboard import NINEBOARD
from .tictactoe import TICTACTOE

log = logging.getLogger(__name__)

_SHIPPED = {game.name: game for game in (CONNECT4, TICTACTOE, NINEBOARD, ISOLATION)}


@functools.cache
def all_games() -> dict[str, Game]:
    from importlib.metadata import entry_points  # a tenth of the time that an agent takes to start

    games = dict(_SHIPPED)
    for entry in entry_points(group="arena.games"):
        try:
            game = entry.load()
            if not isinstance(game, Game):
                raise TypeError("it is not an arena.games.Game")
            if games.setdefault(game.name, game) is not game:
                raise ValueError(f"the name {game.name!r} is taken")
        except Exception as error:  # a broken plug-in must not take the other games down
            log.warning("the game plug-in %s cannot be used: %s", entry.value, error)
    return games


def find_game(name: str) -> Game:
    if name in _SHIPPED:
        return _SHIPPED[name]
    games = all_games()
    for game in games.values():
        if find(name, (game.name, game.title, *game.aliases)):
            return game
    raise InputError(unknown("game", name, games))
