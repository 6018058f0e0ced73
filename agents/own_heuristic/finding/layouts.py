"""The plain boards that are worth trying for a function."""

from collections.abc import Iterator
from typing import Any

from arena.games import Game

from ..calling.layout import USUAL_SYMBOLS, Layout
from ..calling.leaf import has_gravity, has_pits
from .symbols import is_blank, pairs_of, words_in

_NUMBERS = [USUAL_SYMBOLS, (0, 1, -1), (-1, 0, 1), (None, 1, 2), (None, 0, 1), (-1, 1, 2)]
_MOST_ALPHABETS = 24


def alphabets(values: list[Any], stated: Layout, game: Game) -> list[Any]:
    """List the symbols that a board may hold, given the constants in a function."""
    if stated.symbols or game.pieces == "numbers" or game.is_external:
        return [stated.symbols]
    blanks, words = words_in(value for value in values if isinstance(value, str))
    lettered = [
        (blank, *pair)
        for pair in pairs_of(words)
        for blank in [*blanks, *([] if blanks else [" "]), None, 0]
    ]
    lettered += [(blank, 1, 2) for blank in blanks]
    found: list[Any] = [*_NUMBERS, *lettered[:_MOST_ALPHABETS]]
    if game.pieces == "tokens":  # which block the squares that they leave
        others = [*words, -1] if words else [3, -1]
        found = [
            (*each, b) if b != 3 else each for each in found for b in [3, *others] if b not in each
        ]
    return list(dict.fromkeys(found))


def tiers(stated: Layout, game: Game, *, has_numpy: bool) -> Iterator[list[Layout]]:
    """Give lists of layouts that are rivals. A later list is for when no earlier layout works."""
    grids = ["array", "list"] if has_numpy else ["list", "array"]
    if stated.index:
        indices = [[stated.index]]
    elif game.is_external:
        indices = [["row_column"]]
    elif has_pits(game):
        indices = [["row_column", "side_pit"], ["ring", "ring_from_store"]]
    elif game.block:
        indices = [
            ["row_column", "board_cell"],
            ["board_row_column"],
            ["nested_boards"],
            ["flat", "flat_boards"],
        ]
    else:
        indices = [["row_column"], ["column_row"], ["flat", *["flat_columns"] * has_gravity(game)]]
    ways_up = [stated.row_0] if stated.row_0 or not has_gravity(game) else ["top", "bottom"]

    def layouts(types: list[Any], indices: list[Any]) -> list[Layout]:
        return [
            stated.with_(type=t, index=i, row_0=way)
            for t in types
            for i in indices
            for way in ways_up
        ]

    is_a_grid = stated.type not in ("text", "bitboards")
    for own in indices if is_a_grid else ():
        if stated.type:
            yield layouts([stated.type], own)
        elif has_numpy:
            yield layouts(grids, own)
        else:
            yield from (layouts([kind], own) for kind in grids)
    for own in indices if not stated.type else ():
        yield layouts(["tuple"], own)
    if game.pieces == "numbers" or (game.is_external and not stated.type):
        return
    flat = [stated.index] if stated.index else indices[-1]
    if stated.type in (None, "text"):
        yield layouts(["text"], flat)
        yield layouts(["text"], indices[0])
    if stated.type in (None, "bitboards"):
        yield layouts(
            ["bitboards"], [*["padded_columns"] * (has_gravity(game) and not stated.index), *flat]
        )


def to_start_from(values: list[Any], game: Game, *, has_numpy: bool) -> list[Layout]:
    """List the empty boards to hand to move code that makes none."""
    symbols = [each for each in alphabets(values, Layout(), game) if each not in _NUMBERS[1:]]
    blanks = list(
        {
            repr(each and each[0]): each
            for each in symbols
            if not each or is_blank(each[0]) or each == USUAL_SYMBOLS
        }.values()
    )
    found = [
        layout for own in tiers(Layout(row_0="top"), game, has_numpy=has_numpy) for layout in own
    ]
    usual = [each for each in found if each.type in ("list", "array", "text")]
    return [each.with_(symbols=own) for each in usual[:10] for own in blanks[:2]]


def can_hold(layout: Layout, symbols: Any) -> bool:
    return layout.type != "text" or all(len(str(symbol)) == 1 for symbol in symbols or ())
