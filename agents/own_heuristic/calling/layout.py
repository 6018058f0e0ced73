"""The `board` option: how a function expects its board, where that is plain data."""

import re
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import numpy.typing as npt
from pydantic import field_validator

from arena.agent.options import Section
from arena.common.errors import InputError
from arena.common.text import listing
from arena.common.values import items
from arena.games import BLOCKED, Game

from .leaf import Board, has_pits

USUAL_SYMBOLS = (0, 1, 2)

Symbol = bool | int | float | str | None
Type = Literal["array", "list", "tuple", "text", "bitboards"]
Index = Literal[
    "row_column",
    "column_row",
    "flat",
    "flat_columns",
    "padded_columns",
    "board_cell",
    "board_row_column",
    "nested_boards",
    "flat_boards",
    "ring",
    "ring_from_store",
    "side_pit",
]

_IN_WORDS = {
    "column_row": "by [column][row]",
    "flat": "row after row",
    "flat_columns": "column after column",
    "padded_columns": "column after column, each with a spare cell",
    "board_cell": "by [board][cell]",
    "board_row_column": "by [board][row][column]",
    "nested_boards": "by [board's row][board's column][row][column]",
    "flat_boards": "board after board",
    "ring": "as a ring of pits and stores",
    "ring_from_store": "as a ring that starts with the second player's store",
    "side_pit": "by [player][pit], with the store last",
}
_WORDS_FOR_SYMBOLS: dict[str, Symbol] = {"null": None, "none": None, "true": True, "false": False}
_WORDS_FOR_SYMBOLS |= {"space": " ", "nothing": ""}
_NUMBER = re.compile(r"(?P<text>text)?(?P<digits>-?\d+(\.\d+)?)")


def read_symbols(value: Any) -> Any:
    """Read a list as it is typed on the command line, such as 0/1/-1 or space/x/o."""
    return list(map(_read_symbol, items(value))) if isinstance(value, str) else value


def _read_symbol(word: str) -> Symbol:
    if not (number := _NUMBER.fullmatch(word)):
        return _WORDS_FOR_SYMBOLS.get(word, word)
    return number["digits"] if number["text"] else float(word) if "." in word else int(word)


def typed(symbol: Any) -> str:
    """Write a symbol so that `read_symbols` reads it."""
    if isinstance(symbol, str) and _NUMBER.fullmatch(symbol):
        return f"text{symbol}"
    words = (word for word, value in _WORDS_FOR_SYMBOLS.items() if repr(value) == repr(symbol))
    return next(words, str(symbol))


class Layout(Section):
    """What is None is for arena to find out."""

    row_0: Literal["top", "bottom"] | None = None
    type: Type | None = None
    index: Index | None = None
    symbols: tuple[Symbol, ...] | None = None  # empty, first player's, second's, perhaps a fourth

    @field_validator("symbols", mode="before")
    @classmethod
    def _three_symbols(cls, value: Any) -> Any:
        value = read_symbols(value)
        is_listed = isinstance(value, list | tuple) and len(value) in (3, 4)
        if not is_listed or len(set(map(repr, value[:3]))) < 3:
            raise ValueError(
                "symbols must list three different values: an empty cell, the first player's "
                'piece and the second\'s, such as [0, 1, -1] or [" ", x, o]'
            )
        return value

    def with_(self, **changes: Any) -> "Layout":
        return self.model_copy(update=changes)

    @property
    def pieces(self) -> tuple[Any, Any]:
        _, first, second, *_ = self.symbols or USUAL_SYMBOLS
        return first, second

    @property
    def has_usual_symbols(self) -> bool:
        return repr(self.symbols or USUAL_SYMBOLS) == repr(USUAL_SYMBOLS)  # in which True is not 1

    def order(self, game: Game) -> Board:
        """Give the function's board, with the number of arena's cell in each; -1 in a spare one."""
        cells = np.arange(game.shape[0] * game.shape[1]).reshape(game.shape)
        cells = cells[::-1] if self.row_0 == "bottom" else cells
        index = self.index or ("flat" if self.type in ("text", "bitboards") else "row_column")
        if index in ("ring", "ring_from_store", "side_pit"):
            return _by_pits(cells, index, game)
        if "board" in index:
            return _by_boards(cells, index, game)
        if index == "padded_columns":
            cells = np.pad(cells, ((0, 1), (0, 0)), constant_values=-1)
        cells = np.ascontiguousarray(cells if index in ("row_column", "flat") else cells.T)
        return cells if index in ("row_column", "column_row") else cells.ravel()

    def contents(self) -> npt.NDArray[Any] | None:
        """Give the symbol for each of arena's four, unless they are the same."""
        if self.type == "bitboards" or (self.has_usual_symbols and self.type != "text"):
            return None
        symbols = (*(self.symbols or USUAL_SYMBOLS), BLOCKED)[: BLOCKED + 1]
        if self.type == "text":
            return np.array(list(map(str, symbols)), object)
        if self.type == "array" and all(type(symbol) is str for symbol in symbols[:BLOCKED]):
            return np.array(symbols, str)
        return np.array(symbols, None if all(type(s) in (int, float) for s in symbols) else object)

    def converter(self, game: Game) -> Callable[[Board], Any]:
        """Make the function from arena's board to a new one of this layout."""
        order, written = self.order(game), self.writer()
        is_on_the_board = order >= 0 if order.min() < 0 else None

        def convert(board: Board) -> Any:
            cells = board.take(order)
            return written(cells if is_on_the_board is None else cells * is_on_the_board)

        return convert

    def writer(self) -> Callable[[Board], Any]:
        """Make the function that gives cells this layout's symbols and type."""
        contents, kind = self.contents(), self.type

        def written(cells: Board) -> Any:
            cells = cells if contents is None else contents[cells]
            if kind == "bitboards":
                return _bits(cells.ravel().tolist(), 1), _bits(cells.ravel().tolist(), 2)
            if kind == "text" or kind == "tuple":
                return _nested(cells.tolist(), cells.ndim, kind)
            return cells.tolist() if kind == "list" else cells

        return written

    def in_words(self, game: Game) -> str:
        kinds = {"array": "a NumPy array", "text": "text", "bitboards": "two bitboards"}
        words = [kinds.get(self.type or "array", f"a {self.type}")]
        if not self.has_usual_symbols:
            words.append(f"of {listing([repr(each) for each in self.symbols or ()])}")
        words.append(_IN_WORDS.get(self.index or "", ""))
        if not has_pits(game):
            words += ["with row 0", "at the bottom" if self.row_0 == "bottom" else "on top"]
        return " ".join(filter(None, words))


def _by_pits(cells: Board, index: str, game: Game) -> Board:
    if not has_pits(game):
        raise InputError(f"`index: {index}` is for kalah")
    sides = np.array([cells[1, 1:], cells[0, -2::-1]])
    return sides if index == "side_pit" else np.roll(sides.ravel(), index != "ring")


def _by_boards(cells: Board, index: str, game: Game) -> Board:
    if not (side := game.block):
        raise InputError(f"`index: {index}` is for nineboard and ultimate")
    nested = np.ascontiguousarray(cells.reshape(side, side, side, side).swapaxes(1, 2))
    shapes = {"board_cell": game.shape, "board_row_column": (-1, side, side), "flat_boards": (-1,)}
    return nested.reshape(shapes.get(index, nested.shape))


def _bits(cells: list[int], player: int) -> int:
    return int("".join(["01"[cell == player] for cell in reversed(cells)]), 2)


def _nested(items: list[Any], depth: int, kind: str) -> Any:
    if depth == 1:
        return "".join(items) if kind == "text" else tuple(items)
    rows = [_nested(row, depth - 1, kind) for row in items]
    return rows if kind == "text" else tuple(rows)
