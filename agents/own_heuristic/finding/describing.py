"""A reading in words, and as the options that select it."""

import json
from types import ModuleType
from typing import Any

import numpy as np

from arena.common.text import listing, shorten
from arena.games import Game

from ..calling.chess_board import ChessBoard
from ..calling.layout import USUAL_SYMBOLS, Layout, typed
from ..calling.leaf import has_gravity
from ..calling.reading import UDACITY_FORM, Built, Cells, Given, Reading, Role, Worked
from ..calling.replay import Part, Replica, Start
from ..loading import Found

Options = dict[str, Any]

_WHOSE = {
    "first": "the first player",
    "second": "the second player",
    "mover": "the side to move",
    "last_mover": "the side that has just moved",
}
_COLOURS = {"first": "White", "second": "Black"}
_PARTS: dict[object, str] = {
    "side": "taking the searching side's item",
    "difference": "taking the first item less the second",
}
_NO_TEXT_IN_YAML = ("true", "false", "null", "yes", "no", "on", "off")


def in_words(reading: Reading, found: Found, game: Game) -> str:
    """Describe a call, as in `score(board, 1 or 2), on a list with row 0 on top`."""
    name = found.name
    if isinstance(reading.owner, Built) and not isinstance(reading.owner.kind, ModuleType):
        name = f"{_argument(reading.owner, reading)}.{found.function.__name__}"
    words = [f"{name}({_arguments(reading.arguments, reading)})"]
    if reading.returns is not None:
        words.append(_PARTS.get(reading.returns, f"taking item {reading.returns}"))
    if isinstance(owner := reading.owner, Built):
        words += [
            f"after {own.method}({_arguments(own.arguments, reading)})" for own in owner.set_up
        ]
        set_ = [name for name, each in owner.attributes if isinstance(each, Role)]
        if set_ and isinstance(owner.kind, ModuleType):
            words.append(f"setting its {listing([f'`{name}`' for name in set_])}")
    if reading.arguments == UDACITY_FORM:
        words.append("on Udacity's Board")
    elif isinstance(board := reading.board, ChessBoard):
        words.append(f"on {board.in_words()}")
    elif isinstance(board, Replica):
        how = "plays every move" if board.is_carried else "leaves it"
        words.append(f"on {_own_board(board.driver.start)} as `{board.driver.move.__name__}` {how}")
    elif any(isinstance(each, Cells) for each in reading.supplies()):
        order = "in the order of sowing" if board.index == "side_pit" else "as drawn"
        words.append(f"on its own pits and stores, {order}")
    else:
        words.append(f"on {board.in_words(game)}")
    if reading.scores_for and Role.INFO not in reading.arguments:
        whose = _WHOSE | _COLOURS if game.is_chess else _WHOSE
        words.append(f"for {whose[reading.scores_for]}")
    return ", ".join(words) + (f" ({reading.remark})" if reading.remark else "")


def _own_board(start: Start) -> str:
    if not (start.guessed and callable(start.make)):
        return "your own board"
    given = (
        repr(each) if place in start.guessed else "..."
        for place, each in enumerate(start.arguments)
    )
    return f"{start.make.__name__}({', '.join(given)})"


def _arguments(arguments: tuple[Any, ...] | None, reading: Reading) -> str:
    return "..." if arguments is None else ", ".join(_argument(each, reading) for each in arguments)


def _argument(argument: Any, reading: Reading) -> str:
    if isinstance(argument, Built):
        return f"{argument.kind.__name__}({_arguments(argument.arguments, reading)})"
    if isinstance(argument, Given):
        return argument.name or shorten(repr(argument.value), 20)
    if isinstance(argument, Worked):
        return f"{argument.helper.__name__}({argument.instead_of or '...'})"
    if isinstance(argument, Cells):
        return "stores" if np.size(argument.numbers) <= 2 else "pits"
    if argument is Role.SIDE:
        are_plain = all(isinstance(side, str | int) for side in reading.sides)
        return " or ".join(shorten(repr(s), 24) for s in reading.sides) if are_plain else "a player"
    return "board" if isinstance(argument, Part) else str(argument).removeprefix("udacity_")


def options_of(reading: Reading, game: Game) -> Options:
    def written(argument: Any) -> Any:
        if isinstance(argument, Given):
            return argument.name or argument.value
        if isinstance(argument, Worked):
            return argument.helper.__name__
        return str(argument) if isinstance(argument, Role) else "board"

    board = reading.board
    is_plain = isinstance(board, Layout)
    colour = _COLOURS.get(str(reading.scores_for), "") if game.is_chess else ""
    return {
        "board.row_0": board.row_0 if is_plain or has_gravity(game) else None,
        "board.type": getattr(board, "type", None),
        "board.index": board.index,
        "board.symbols": list(board.symbols or USUAL_SYMBOLS),
        "arguments": list(map(written, reading.arguments)),
        "sides": list(reading.sides),
        "scores_for": colour.lower() or reading.scores_for,
        "returns": reading.returns,
    }


def for_a_config(options: Options) -> str:
    pairs = {key: f"{key.removeprefix('board.')}: {_in_yaml(v)}" for key, v in options.items()}
    board = ", ".join(pairs.pop(key) for key in options if key.startswith("board."))
    return ", ".join([f"board: {{{board}}}", *pairs.values()] if board else pairs.values())


def _in_yaml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_in_yaml, value))}]"
    is_a_word = isinstance(value, str) and len(value) > 1 and value.replace("_", "").isalpha()
    if is_a_word and value.lower() not in _NO_TEXT_IN_YAML:
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def for_a_command(options: Options) -> str:
    def written(value: Any) -> str:
        return "/".join(map(typed, value)) if isinstance(value, list) else str(value)

    return ",".join(f"{key}={written(value)}" for key, value in options.items())
