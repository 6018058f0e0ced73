"""The `board` option: how a function expects its board, where that is not as arena draws it."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import numpy.typing as npt
from pydantic import field_validator

from arena.agent.options import Section
from arena.common.text import listing
from arena.common.values import items
from arena.games import BLOCKED

Board = npt.NDArray[np.int64]
Symbol = bool | int | float | str | None

_USUAL_SYMBOLS = (0, 1, 2)


class Layout(Section):
    """What is None is for arena to find out."""

    row_0: Literal["top", "bottom"] | None = None
    type: Literal["array", "list", "tuple"] | None = None
    index: Literal["row_column", "column_row", "flat"] = "row_column"
    symbols: tuple[Symbol, ...] | None = None  # empty, own, the opponent's, and perhaps blocked

    @field_validator("symbols", mode="before")
    @classmethod
    def _three_symbols(cls, value: Any) -> Any:
        if isinstance(value, str):  # as in 0/1/-1
            value = [int(s) if s.removeprefix("-").isdecimal() else s for s in items(value)]
        is_listed = isinstance(value, list | tuple) and len(value) in (3, 4)
        if not is_listed or len(set(map(repr, value))) < len(value):
            raise ValueError(
                "symbols must list three different values: an empty cell, the function's own "
                'piece and its opponent\'s, such as [0, 1, -1] or [" ", x, o]'
            )
        return value

    def with_(self, **changes: Any) -> "Layout":
        return self.model_copy(update=changes)

    @property
    def piece(self) -> Symbol:
        return (self.symbols or _USUAL_SYMBOLS)[1]

    @property
    def opponent(self) -> Symbol:
        return (self.symbols or _USUAL_SYMBOLS)[2]

    def swapped(self) -> tuple[Symbol, ...]:
        """Its symbols, with the function on the other side."""
        empty, own, other, *blocked = self.symbols or _USUAL_SYMBOLS
        return (empty, other, own, *blocked)

    def order(self, shape: tuple[int, int]) -> Board:
        """The function's board, with the number of arena's cell in each of its own."""
        cells = np.arange(shape[0] * shape[1]).reshape(shape)
        cells = cells[::-1] if self.row_0 == "bottom" else cells
        if self.index == "flat":
            return cells.ravel()
        return np.ascontiguousarray(cells.T if self.index == "column_row" else cells)

    def contents(self) -> npt.NDArray[Any] | None:
        """The symbol for each of arena's four, unless they are the same."""
        if self.symbols in (None, _USUAL_SYMBOLS):
            return None
        symbols = (*self.symbols, BLOCKED)[: BLOCKED + 1]
        are_numbers = all(type(symbol) in (int, float) for symbol in symbols)
        if self.type == "array" and all(isinstance(symbol, str) for symbol in symbols[:BLOCKED]):
            return np.array(symbols, str)
        return np.array(symbols, None if are_numbers else object)

    def converter(self, shape: tuple[int, int]) -> Callable[[Board], Any]:
        """From arena's board to a new one for the function."""
        order, contents = self.order(shape), self.contents()

        def convert(board: Board) -> Any:
            cells = board.take(order) if contents is None else contents[board.take(order)]
            if self.type == "tuple":
                return tuple(cells.tolist() if cells.ndim == 1 else map(tuple, cells.tolist()))
            return cells.tolist() if self.type == "list" else cells

        return convert

    def in_words(self) -> str:
        kind = "NumPy array" if self.type in (None, "array") else self.type
        words = [f"a flat {kind}" if self.index == "flat" else f"a {kind}"]
        if self.symbols:
            words.append(f"of {listing([repr(each) for each in self.symbols])}")
        if self.index == "column_row":
            words.append("by [column][row]")
        words.append("with row 0 at the bottom" if self.row_0 == "bottom" else "with row 0 on top")
        return " ".join(words)
