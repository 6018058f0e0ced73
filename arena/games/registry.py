"""Finding a game from the text that names it.

connect4                          a shipped game, or one of the `arena.games` entry points
connect4:rows=7,columns=8         with options
mygame.py                         a user's file
mygame.py:Othello:n=6             a class in it, and the arguments that it is built with
openspiel:hex:board_size=7        one of OpenSpiel's
"""

import dataclasses
import functools
import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.common.errors import InputError
from arena.common.text import find, fold, shorten, unknown

from .family import Family, refuse_options
from .game import Game
from .shipped.chess import CHESS
from .shipped.connectx import CONNECTX
from .shipped.isolation import ISOLATION
from .shipped.kalah import KALAH
from .shipped.mnk import MNK
from .shipped.nineboard import NINEBOARD
from .shipped.othello import OTHELLO
from .shipped.tictactoe import TICTACTOE
from .shipped.ultimate import ULTIMATE

log = logging.getLogger(__name__)

FAMILIES = (
    CONNECTX,
    Family.of_one(TICTACTOE),
    Family.of_one(NINEBOARD),
    ISOLATION,
    MNK,
    OTHELLO,
    KALAH,
    ULTIMATE,
    Family.of_one(CHESS),
)
OTHER_GAMES = "a file such as mygame.py, or openspiel:NAME"
_IN_A_FILE = re.compile(r"(?is)(.+?\.py)(?::([^\W\d]\w*))?(?::([^\W\d]\w*\s*=.*))?")


@functools.cache
def plug_in_games() -> dict[str, Game]:
    """Load the games of other packages, and warn of each that cannot be used."""
    from importlib.metadata import entry_points  # a tenth of the time that an agent takes to start

    games: dict[str, Game] = {}
    for entry in entry_points(group="arena.games"):
        try:
            game = entry.load()
            if not isinstance(game, Game):
                raise TypeError("it is not an arena.games.Game")
            if any(family.options_named(game.name) is not None for family in FAMILIES):
                raise ValueError(f"{game.name!r} names a shipped game; give it another name")
            if game.family:  # made from a shipped game, whose heuristics need not suit it
                game = dataclasses.replace(game, family="", reference="")
            if games.setdefault(game.name, game) is not game:
                raise ValueError(f"the name {game.name!r} is taken")
        except Exception as error:  # a broken plug-in must not take the other games down
            log.warning("the game plug-in %s cannot be used: %s", entry.value, error)
    return games


def all_games() -> dict[str, Game]:
    """Give every game that has a name of its own."""
    games = {}
    for family in FAMILIES:
        games[family.name] = family.game({})
        games |= {name: family.game(options) for name, options in family.presets.items()}
    return games | plug_in_games()


def find_game(name: str, options: Mapping[str, Any] | None = None, folder: Path = Path()) -> Game:
    """Find a game. `options` add to those in the name, and a file's path starts from `folder`."""
    name, options = str(name).strip(), options or {}
    if written := _IN_A_FILE.fullmatch(name):
        from .external.file import game_in_file

        file, owner, rest = written.groups("")
        return game_in_file(folder / Path(file).expanduser(), owner, _all_options(rest, options))

    head, _, rest = name.partition(":")
    if fold(head) == "openspiel":
        from .external.openspiel import openspiel_game

        if "(" in rest:  # OpenSpiel's own form, as in hex(board_size=7)
            return openspiel_game(rest.strip(), options)
        inner, _, rest = rest.partition(":")
        return openspiel_game(inner.strip(), _all_options(rest, options))

    for family in FAMILIES:
        if (preset := family.options_named(head)) is not None:
            return family.game({**preset, **_all_options(rest, options)})

    if game := _plug_in_named(name):  # its name or title may hold a colon
        refuse_options(game.name, options)
        return game
    if game := _plug_in_named(head):
        refuse_options(game.name, _all_options(rest, options))
        return game
    raise InputError(f"{unknown('game', head, all_games())}; or give {OTHER_GAMES}")


def _plug_in_named(name: str) -> Game | None:
    for game in plug_in_games().values():
        if find(name, (game.name, game.title, *game.aliases)):
            return game
    return None


def _all_options(text: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Read options written as `rows=7,columns=8`, and lay the other `options` over them."""
    written: dict[str, Any] = {}
    for item in filter(str.strip, text.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (key and equals):
            raise InputError(
                f"write a game's option as rows=7 or heaps=3/4/5, not {shorten(item.strip())!r}"
            )
        if find(key, written):
            raise InputError(f"the game's option {key} is given twice; keep one")
        written[key] = value
    return {key: value for key, value in written.items() if not find(key, options)} | {**options}
