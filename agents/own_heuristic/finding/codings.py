"""The ways in which people write a move."""

import itertools
from collections.abc import Sequence
from typing import Any

from arena.games import Game

from ..calling.leaf import has_gravity, has_pits
from ..calling.replay import Coding
from . import names

# The letters are explained in `Coding`.
_OF_A_SQUARE = ("r c", "n", "m", "t")
_IN_SMALL_BOARDS = (
    "b k",
    "N",
    "R C i j",
    "b i j",
    "(RC) (ij)",
    "b (ij)",
    "R C k",
    "i j R C",
    "k b",
)
_FROM_A_SQUARE = ("(yx) (rc)", "y x r c")


def codings_for(game: Game, parameters: Sequence[str], classes: Sequence[type]) -> list[Coding]:
    """List the codings for a move that is given as these parameters, the likeliest first."""
    if has_pits(game):
        return _of_a_pit(game.shape[1] - 2, len(parameters))
    if has_gravity(game):
        forms, turns = ["c", "r c", "c r"], [(False, False), (True, False)]
    else:
        forms = [
            *_OF_A_SQUARE,
            *_IN_SMALL_BOARDS * bool(game.block),
            *_FROM_A_SQUARE * (game.pieces == "tokens"),
        ]
        flips = (False, True) if game.family == "othello" or game.pieces == "tokens" else (False,)
        turns = list(itertools.product(flips, (False, True)))
    packs = [
        tuple,
        list,
        *(
            kind
            for kind in classes
            if names.is_a_last_move(kind.__name__)
            or kind.__name__.lower() in ("point", "position", "coord", "coordinate", "square")
        ),
    ]
    codings = []
    for offset, (is_flipped, is_transposed), form in itertools.product((0, 1), turns, forms):
        count = len(form.split())
        if (is_flipped and form == "c") or (offset and form in ("m", "t")):
            continue
        own: list[Any] = (
            [None] if count == len(parameters) else packs if len(parameters) == 1 else []
        )
        codings += [Coding(form, offset, is_flipped, is_transposed, pack) for pack in own]
    return codings


def _of_a_pit(pits: int, count: int) -> list[Coding]:
    """Each side counts its own pits, either way, or else they go on round the board."""
    up, down = [(0, 1), (1, 1)], [(pits - 1, -1), (pits, -1)]
    onward = [(pits + n, 1) for n in (0, 1, 2)] + [(2 * pits + n, -1) for n in (-1, 0, 1)]
    pairs = [
        *itertools.product(up + down, up + down + onward),
        *itertools.product(onward, up + down),
    ]
    forms = {1: ["p"], 2: ["s p", "S p"]}.get(count, [])
    return [Coding(form, pits=(*first, *second)) for form in forms for first, second in pairs]
