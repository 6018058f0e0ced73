"""The games that GTP engines play: how each is set up, names its moves, and in Go is counted."""

import re
import string
from collections.abc import Container
from typing import Any, NamedTuple

from arena.games import Game, Position

_WITHOUT_I = string.ascii_lowercase.replace("i", "")
_OF_OPENSPIEL = re.compile(r"openspiel:(go|hex)(:|$)")
_FIVE = 5
_EMPTY, _BLACK, _WHITE = "+XO"  # in OpenSpiel's picture


class Board(NamedTuple):
    set_up: tuple[str, ...]  # commands
    vertices: tuple[str, ...]  # by move; "" for a forced pass, which engines make for themselves
    is_go: bool = False


def plays_only(game: Game) -> str:
    kind = _kind(game)
    if kind == "go" and _parameters(game)["handicap"] > 1:
        return "Go without a handicap"
    if kind == "mnk" and (game.shape[0] != game.shape[1] or len(game.lines[0]) != _FIVE):
        return "five in a row on a square board"
    if kind in ("go", "hex", "mnk", "othello"):
        return ""
    return "othello, gomoku, openspiel:go or openspiel:hex"


def board_of(game: Game) -> Board:
    kind, size = _kind(game), game.shape[0]
    if kind == "othello":
        return Board(_empty(size), tuple(text.replace("pass", "") for text in game.move_texts))
    if kind == "mnk":
        return Board(_empty(size), _vertices(size, _WITHOUT_I[:size]))
    known = _parameters(game)
    if kind == "go":
        size = known["board_size"]
        vertices = (*_vertices(size, _WITHOUT_I[:size]), "pass")
        return Board((*_empty(size), f"komi {known['komi']:g}"), vertices, is_go=True)
    rows, columns = known["num_rows"], known["num_cols"]
    vertices = (*_vertices(rows, string.ascii_lowercase[:columns]), "swap-pieces")
    return Board(
        _empty(rows if rows == columns else f"{columns} {rows}"), vertices[: len(game.moves)]
    )


def _kind(game: Game) -> str:
    return found[1] if (found := _OF_OPENSPIEL.match(game.name)) else game.family


def _parameters(game: Game) -> dict[str, Any]:
    return dict(Position.parse(game).pyspiel_state.get_game().get_parameters())


def _empty(size: object) -> tuple[str, ...]:
    return f"boardsize {size}", "clear_board"


def _vertices(rows: int, letters: str) -> tuple[str, ...]:
    return tuple(f"{letter}{row + 1}" for row in range(rows) for letter in letters)


def is_go_to_be_counted(end: Position) -> bool:
    """Say whether two passes or its length have ended a game of Go. A repetition is a draw."""
    if _kind(end.game) != "go":
        return False
    passing, longest = len(end.game.moves) - 1, _parameters(end.game)["max_game_length"]
    return end.history[-2:] == (passing, passing) or len(end.history) >= longest


def winner_by_area(end: Position, dead: Container[int]) -> int:
    """Take the dead stones off, and count stones and the points that only one colour reaches."""
    rows = re.findall(r"(?m)^ *\d+ ([+XO]+)$", end.text)[::-1]
    size = len(rows)
    points = {
        (row, column): _EMPTY if size * row + column in dead else rows[row][column]
        for row in range(size)
        for column in range(size)
    }
    lead = len(_reached(points, _BLACK)) - len(_reached(points, _WHITE))
    lead -= _parameters(end.game)["komi"]
    return 1 if lead > 0 else 2 if lead < 0 else 0


def _reached(points: dict[tuple[int, int], str], colour: str) -> set[tuple[int, int]]:
    """Give a colour's stones, and the empty points that are joined to them."""
    found = [point for point, stone in points.items() if stone == colour]
    reached = set(found)
    for row, column in found:  # which grows
        for near in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if points.get(near) == _EMPTY and near not in reached:
                reached.add(near)
                found.append(near)
    return reached
