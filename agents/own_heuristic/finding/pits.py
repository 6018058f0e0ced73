"""Kalah's pits and stores, where a program keeps them in variables of their own."""

import re
from typing import Any

import numpy as np

from arena.games import Game, Position

from ..calling.layout import Layout
from ..calling.leaf import has_pits
from ..calling.reading import Cells
from . import names

_ARRAYS = (list, tuple, np.ndarray)


class Pits:
    """By `side_pit`, the first player's come first, and each row is in the order of sowing.

    By `row_column`, the upper row comes first, and each is as drawn.
    """

    def __init__(self, layout: Any, game: Game) -> None:
        self._rows: list[list[int]] = []
        if has_pits(game) and isinstance(layout, Layout) and layout.type == "list":
            self._seeds, order = Position.parse(game).cell(1, 1), layout.order(game).tolist()
            if layout.index == "side_pit":
                self._rows, self._stores = [row[:-1] for row in order], [row[-1] for row in order]
            elif layout.index == "row_column":
                self._rows, self._stores = [row[1:-1] for row in order], [order[0][0], order[1][-1]]

    def for_arguments(self, given: list[str]) -> dict[str, list[Cells]]:
        """Give what `pits` and `stores` may be, if there are both."""
        stores = [name for name in given if names.is_a_store(name)]
        pits = [name for name in given if names.is_a_board(name) and name not in stores]
        if not (self._rows and len(stores) == len(pits) == 1):
            return {}
        shapes = [self._rows[0] + self._rows[1], self._rows]
        return {pits[0]: [Cells(each) for each in shapes], stores[0]: [Cells(self._stores)]}

    def for_attributes(self, fields: dict[str, Any]) -> dict[str, Cells]:
        """Go by what a new object holds: a full row or two, and empty stores."""
        if not self._rows:
            return {}
        rows = {name: own for name, own in fields.items() if self._is_full(own)}
        stores = {n: own for n, own in fields.items() if names.is_a_store(n) and _is_empty(own)}
        found = _spread(stores, np.array(self._stores))
        if len(rows) == len(stores) == 2:
            rows = {name: rows[name] for name in _paired_with(list(stores), list(rows))}
        elif rows and len(rows) != len(stores):
            return {}  # nothing says whose store is whose
        return found and found | _spread(rows, np.array(self._rows))

    def _is_full(self, value: Any) -> bool:
        sizes = len(self._rows[0]), 2 * len(self._rows[0])
        cells = np.array(value if isinstance(value, _ARRAYS) else (), object)
        return cells.size in sizes and all(_is_whole(each, self._seeds) for each in cells.flat)


def _is_whole(value: Any, number: int) -> bool:
    return isinstance(value, int | np.integer) and value == number


def _is_empty(value: Any) -> bool:
    is_a_pair = isinstance(value, _ARRAYS) and len(value) == 2
    return all(_is_whole(each, 0) for each in (value if is_a_pair else [value]))


def _spread(variables: dict[str, Any], cells: Any) -> dict[str, Cells]:
    """Share out both players' cells among one variable, or among one for each."""
    parts = cells if len(variables) == 2 else [cells] * (len(variables) == 1)
    return {
        name: Cells(part.reshape(np.shape(own)).tolist(), isinstance(own, np.ndarray))
        for (name, own), part in zip(variables.items(), parts, strict=False)
        if part.size == np.size(own)
    }


def _paired_with(stores: list[str], rows: list[str]) -> list[str]:
    """Order two rows as their stores, by the words that they share. Give none if no word tells."""

    def shared(order: list[str]) -> int:
        return sum(len(_words(a) & _words(b)) for a, b in zip(stores, order, strict=True))

    return [] if shared(rows) == shared(rows[::-1]) else max(rows, rows[::-1], key=shared)


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]|\d", name)}
