"""Finding a game from the text that names it.

connect4                          a shipped game, or one of the `arena.games` entry points
connect4:rows=7,columns=8         with options
mygame.py                         a user's file
openspiel:hex:board_size=7        one of OpenSpiel's
"""

import dataclasses
import functools
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.common.errors import InputError
from arena.common.text import find, fold, shorten, unknown

from .family import Family
from .game import Game
from .shipped.connect4 import CONNECT4
from .shipped.connectx import CONNECTX
from .shipped.isolation import ISOLATION
from .shipped.kalah import KALAH
from .shipped.knights import ANY_ISOLATION
from .shipped.mnk import MNK
from .shipped.nineboard import NINEBOARD
from .shipped.othello import OTHELLO
from .shipped.tictactoe import TICTACTOE
from .shipped.ultimate import ULTIMATE

log = logging.getLogger(__name__)

FAMILIES = (CONNECTX, ANY_ISOLATION, MNK, OTHELLO, KALAH, ULTIMATE)
OTHER_GAMES = "a file such as mygame.py, or openspiel:NAME"

# No plug-in can have these names. One that has a later game's name keeps it.
_FIRST_GAMES = {game.name: game for game in (CONNECT4, TICTACTOE, NINEBOARD, ISOLATION)}


@functools.cache
def _named_games() -> dict[str, Game]:
    """The first games and the plug-ins."""
    from importlib.metadata import entry_points  # a tenth of the time that an agent takes to start

    games = dict(_FIRST_GAMES)
    for entry in entry_points(group="arena.games"):
        try:
            game = entry.load()
            if not isinstance(game, Game):
                raise TypeError("it is not an arena.games.Game")
            if game.family:  # made from a shipped game, whose heuristics need not suit it
                game = dataclasses.replace(game, family="", reference="")
            if games.setdefault(game.name, game) is not game:
                raise ValueError(f"the name {game.name!r} is taken")
        except Exception as error:  # a broken plug-in must not take the other games down
            log.warning("the game plug-in %s cannot be used: %s", entry.value, error)
    return games


def all_games() -> dict[str, Game]:
    """Every game that has a name of its own."""
    games = dict(_FIRST_GAMES)
    for family in FAMILIES:
        games[family.name] = family.game({})
        games |= {name: family.game(options) for name, options in family.presets.items()}
    return games | _named_games()


def find_game(name: str, options: Mapping[str, Any] | None = None, folder: Path = Path()) -> Game:
    """`options` add to those in the name, and a file is looked for from `folder`."""
    name, options = str(name).strip(), options or {}
    if not options and name in _FIRST_GAMES:
        return _FIRST_GAMES[name]
    if name.lower().endswith(".py"):
        from .external.file import game_in_file

        _refuse_options(Path(name).name, options)
        return game_in_file(folder / Path(name).expanduser())
    head, colon, rest = name.partition(":")
    if fold(head) == "openspiel":
        from .external.openspiel import openspiel_game

        inner, _, rest = (rest, "", "") if "(" in rest else rest.partition(":")
        return openspiel_game(inner.strip(), _with_written(rest, options))
    # A colon or an option asks for a shipped family. Without, a plug-in of that name comes first.
    found = _family_named(head)
    if found and (colon or options):
        return found[0].game({**found[1], **_with_written(rest, options)})
    if game := _named(name) or _named(head):
        _refuse_options(game.name, options if _named(name) else _with_written(rest, options))
        return game
    if found:
        return found[0].game(found[1])
    raise InputError(f"{unknown('game', head, all_games())}; or give {OTHER_GAMES}")


def _named(name: str) -> Game | None:
    games = _named_games().values()
    return next(
        (game for game in games if find(name, (game.name, game.title, *game.aliases))), None
    )


def _family_named(name: str) -> tuple[Family, Mapping[str, Any]] | None:
    for family in FAMILIES:
        title = [family.standard.title] if family.standard else []
        if find(name, (family.name, *title, *family.aliases)):
            return family, {}
        if preset := find(name, family.presets):
            return family, family.presets[preset]
    return None


def _with_written(text: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `rows=7,columns=8`, and then the others."""
    written: dict[str, Any] = {}
    for item in filter(str.strip, text.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (key and equals):
            raise InputError(f"write a game's option as rows=7, not {shorten(item.strip())!r}")
        if find(key, written):
            raise InputError(f"the game's option {key} is given twice; keep one")
        written[key] = value
    return {key: value for key, value in written.items() if not find(key, options)} | {**options}


def _refuse_options(game: str, options: Mapping[str, Any]) -> None:
    if options:
        raise InputError(f"{game} has no options; remove {', '.join(map(str, options))}")
