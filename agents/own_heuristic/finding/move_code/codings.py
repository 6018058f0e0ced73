"""The ways in which people write a move. `Coding` explains the letters."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from arena.games import Game, Position

from ...calling.leaf import has_gravity, has_pits
from ...calling.replay import Coding

_OF_A_DISC = ["c", "r c", "c r"]
_OF_A_SQUARE = ["r c", "n", "m", "t"]
_IN_SMALL_BOARDS = [
    "b k",
    "N",
    "R C i j",
    "b i j",
    "(RC) (ij)",
    "b (ij)",
    "R C k",
    "i j R C",
    "k b",
]
_FROM_A_SQUARE = ["(yx) (rc)", "y x r c", "d"]


def codings_for(game: Game, count: int, keys: Sequence[Any] = ()) -> list[Coding]:
    """List the codings for a move that is given as so many arguments, the likeliest first."""
    if has_pits(game):
        return _of_a_pit(game.shape[1] - 2, count, keys)
    has_tokens = game.pieces == "tokens"
    forms = _OF_A_SQUARE + _IN_SMALL_BOARDS * bool(game.block) + _FROM_A_SQUARE * has_tokens
    forms = _OF_A_DISC if has_gravity(game) else forms
    may_be_flipped = has_gravity(game) or has_tokens or game.family == "othello"
    flips = (False, True) if may_be_flipped else [False]
    turns = [False] if has_gravity(game) else (False, True)
    codings = []
    for offset, is_flipped, is_turned, form in itertools.product((0, 1), flips, turns, forms):
        if not ((is_flipped and form == "c") or (offset and form in ("m", "t", "d"))):
            own: Any = [None] if count == len(form.split()) else (tuple, list) * (count == 1)
            codings += [Coding(form, offset, is_flipped, is_turned, pack) for pack in own]
    return codings


def keys_of_pits(boards: Iterable[Any], game: Game) -> list[Any]:
    """Give the names of Kalah's pits, if a dict holds them."""
    seeds = Position.parse(game).cell(1, 1)
    for board in (each for each in boards if isinstance(each, dict) and has_pits(game)):
        keys = [key for key, value in board.items() if type(value) is int and value == seeds]
        if len(keys) == 2 * (game.shape[1] - 2):
            return keys
    return []


def _of_a_pit(pits: int, count: int, keys: Sequence[Any]) -> list[Coding]:
    """Each side counts its own pits, either way, or else they go on round the board."""

    def either_way(*rows: Iterable[Any]) -> list[tuple[Any, ...]]:
        return [tuple(row)[::step] for step in (1, -1) for row in rows]

    own = either_way(range(pits), range(1, pits + 1))
    onward = either_way(*(range(pits + n, 2 * pits + n) for n in (0, 1, 2)))
    named = itertools.product(either_way(keys[:pits]), either_way(keys[pits:])) if keys else ()
    pairs = [*named, *itertools.product(own, own + onward), *itertools.product(onward, own)]
    forms = {1: ["p"], 2: ["s p", "S p"]}.get(count, [])
    return [Coding(form, pits=pair) for form in forms for pair in pairs]
