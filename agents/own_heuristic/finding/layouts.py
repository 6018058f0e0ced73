"""The plain boards that are worth trying for a function."""

from collections.abc import Iterator
from typing import Any

from arena.games import BLOCKED, Game

from ..calling.layout import USUAL_SYMBOLS, Layout
from ..calling.leaf import has_gravity, has_pits
from .symbols import is_blank, pairs_of, words_in

ODD_NUMBERS = [(-1, 0, 1), (None, 1, 2), (None, 0, 1), (-1, 1, 2)]

_NUMBERS = [USUAL_SYMBOLS, (0, 1, -1), *ODD_NUMBERS]
_MOST_ALPHABETS, _MOST_STARTS = 24, 10


def alphabets(
    values: list[Any], stated: Layout, game: Game, *, has_draws: bool = False
) -> list[Any]:
    """List the symbols that a board may hold, given the constants in a function.

    If it `has_draws`, a fourth is for a small board that is full.
    """
    if stated.symbols or game.pieces == "numbers" or game.is_external:
        return [stated.symbols]
    blanks, words = words_in(value for value in values if isinstance(value, str))
    empties = [*(blanks or [" "]), None, 0]
    lettered = [(empty, *pair) for pair in pairs_of(words) or [("X", "O")] for empty in empties]
    lettered = [each for each in lettered if each[0] not in each[1:]]
    if "0" in blanks:
        lettered.insert(0, ("0", "1", "2"))
    lettered += [(blank, 1, 2) for blank in blanks]
    found: list[Any] = [*_NUMBERS, *lettered[:_MOST_ALPHABETS]]
    if has_draws or game.pieces == "tokens":  # which block the squares that they leave
        found = [
            each if blocked == BLOCKED else (*each, blocked)
            for each in found
            for blocked in (BLOCKED, *words, -1, *each[:has_draws])
            if blocked not in each[has_draws:]
        ]
    return list(dict.fromkeys(found))


def tiers(stated: Layout, game: Game, *, has_numpy: bool) -> Iterator[list[Layout]]:
    """Give lists of layouts that are rivals. A later list is for when no earlier layout works."""
    ways_up = [stated.row_0] if stated.row_0 or not has_gravity(game) else ["top", "bottom"]
    for types, indices in _kinds(stated, game, has_numpy=has_numpy):
        yield [
            stated.with_(type=kind, index=index, row_0=way)
            for kind in types
            for index in indices
            for way in ways_up
        ]


def _kinds(stated: Layout, game: Game, *, has_numpy: bool) -> Iterator[tuple[list[Any], list[Any]]]:
    indices: list[list[Any]] = [[stated.index]] if stated.index else _indices(game)
    if stated.type is None:
        grids = [["array", "list"]] if has_numpy else [["list"], ["array"]]
        yield from ((types, own) for own in indices for types in grids)
        yield from ((["tuple"], own) for own in indices)
    elif stated.type not in ("text", "bitboards"):
        yield from (([stated.type], own) for own in indices)
    if game.pieces == "numbers" or (game.is_external and not stated.type):
        return
    nested, flat = indices[0], indices[-1]
    if stated.type in (None, "text"):
        yield from ((["text"], own) for own in (flat, nested))
    if stated.type in (None, "bitboards"):
        may_be_padded = has_gravity(game) and not stated.index
        yield ["bitboards"], ["padded_columns", *flat] if may_be_padded else flat


def _indices(game: Game) -> list[list[str]]:
    if game.is_external:
        return [["row_column"]]
    if has_pits(game):
        return [["row_column", "side_pit"], ["ring", "ring_from_store"]]
    if game.block:
        in_squares = [["row_column", "board_cell"], ["board_row_column"], ["nested_boards"]]
        return [*in_squares, ["flat", "flat_boards"]]
    flat = ["flat", "flat_columns"] if has_gravity(game) else ["flat"]
    return [["row_column"], ["column_row"], flat]


def to_start_from(values: list[Any], game: Game, *, has_numpy: bool) -> list[Layout]:
    """List the empty boards to hand to move code that makes none."""
    by_blank = {
        each and each[0]: each
        for each in alphabets(values, Layout(), game)
        if not each or each == USUAL_SYMBOLS or is_blank(each[0])
    }
    found = (each for own in tiers(Layout(row_0="top"), game, has_numpy=has_numpy) for each in own)
    usual = [each for each in found if each.type in ("list", "array", "text")][:_MOST_STARTS]
    return [each.with_(symbols=own) for each in usual for own in list(by_blank.values())[:2]]


def can_hold(layout: Layout, symbols: Any) -> bool:
    return layout.type != "text" or all(len(str(symbol)) == 1 for symbol in symbols or ())
