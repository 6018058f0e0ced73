"""A position as lines of text. Without colour, letters and brackets still tell everything."""

import os
from dataclasses import dataclass
from typing import TextIO

from ...games import BLOCKED, EMPTY, Game, Position
from ...games.picture import Cell, picture
from ..wording import block_in_play, block_name, short_text

_PLAYER_COLOURS = {1: "1;38;5;33", 2: "1;38;5;214"}  # blue and orange suit colour-blind eyes
_BOLD, _FAINT, _REVERSED = "1", "38;5;244", "7"
_FANCY = "●·▒─│┌┬┐├┼┤└┴┘"
_AS_ASCII = str.maketrans(_FANCY, "o.#-|+++++++++")


@dataclass(frozen=True)
class Look:
    """What a stream can show."""

    colour: bool = False
    unicode: bool = False

    @classmethod
    def of(cls, stream: TextIO) -> "Look":
        # The old Windows console prints colour codes as they are; the newer ones name themselves.
        capable = os.name != "nt" or bool({"WT_SESSION", "TERM_PROGRAM", "TERM"} & set(os.environ))
        refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        encoding = (stream.encoding or "").lower()
        return cls(stream.isatty() and capable and not refused, encoding.startswith("utf"))

    def paint(self, text: str, colour: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if self.colour else text

    def mark(self, game: Game, player: int) -> str:
        discs = game.pieces == "discs" and self.colour and self.unicode
        return "●" if discs else "XO"[player - 1]

    def piece(self, game: Game, player: int) -> str:
        return self.paint(self.mark(game, player), _PLAYER_COLOURS[player])


def text_board(position: Position, look: Look) -> str:
    text = "\n".join(line.rstrip() for line in _Board(position, look).lines())
    return text if look.unicode else text.translate(_AS_ASCII)


class _Board:
    def __init__(self, position: Position, look: Look) -> None:
        self._game = game = position.game
        self._look, self._cells = look, picture(position).cells
        self._in_play = block_in_play(position)
        self._labelled = bool(game.row_labels or game.column_labels)
        shorts = [short_text(game, move) for move in range(len(game.moves))]
        self._width = max(map(len, game.column_labels or shorts))
        self._margin = max(map(len, game.row_labels), default=0) + 2
        # Without labels or blocks, a line around every cell shows the grid.
        size = game.block or (max(game.shape) if self._labelled else 1)
        self._row_groups, self._column_groups = (
            [range(start, min(start + size, length)) for start in range(0, length, size)]
            for length in game.shape
        )

    def lines(self) -> list[str]:
        lines: list[str] = []
        for rows in self._row_groups:
            lines.append(self._rule("├┼┤" if lines else "┌┬┐", above=rows[0]))
            lines += map(self._row, rows)
        lines.append(self._rule("└┴┘"))
        if labels := self._game.column_labels:
            groups = (
                "".join(labels[column].center(self._width + 2) for column in columns)
                for columns in self._column_groups
            )
            lines.append(" " * (self._margin + 1) + " ".join(groups))
        return lines

    def _rule(self, corners: str, above: int | None = None) -> str:
        left, middle, right = (self._look.paint(corner, _FAINT) for corner in corners)
        spans = (self._span(columns, above) for columns in self._column_groups)
        return " " * self._margin + left + middle.join(spans) + right

    def _span(self, columns: range, above: int | None) -> str:
        """A block's top edge carries its name."""
        game, length = self._game, len(columns) * (self._width + 2)
        move = game.move_at(above, columns[0]) if game.block and above is not None else None
        name = "" if move is None else block_name(game, move)
        if name and name == self._in_play:
            return self._look.paint(f"[{name}]".center(length, "="), _BOLD)
        return self._look.paint((name and f" {name} ").center(length, "─"), _FAINT)

    def _row(self, row: int) -> str:
        label = self._game.row_labels[row] if self._game.row_labels else ""
        bar = self._look.paint("│", _FAINT)
        groups = (
            "".join(self._cell(self._cells[row][column]) for column in columns)
            for columns in self._column_groups
        )
        return f"{label} ".rjust(self._margin) + bar + bar.join(groups) + bar

    def _cell(self, cell: Cell) -> str:
        look, width = self._look, self._width + 2
        if cell.content == BLOCKED:
            return look.paint("▒" * width if look.unicode else "#".center(width), _FAINT)
        if cell.content == EMPTY:
            sign = self._empty_sign(cell).center(width)
            return look.paint(sign, _FAINT) if "·" in sign else sign
        left, right = "[]" if cell.last else "**" if cell.winning else "  "
        if cell.winning:
            reversed_colour = f"{_REVERSED};{_PLAYER_COLOURS[cell.content]}"
            mark = look.mark(self._game, cell.content)
            return look.paint(f"{left}{mark}{right}".center(width), reversed_colour)
        before, after = f"{left}?{right}".center(width).split("?")
        return before + look.piece(self._game, cell.content) + after

    def _empty_sign(self, cell: Cell) -> str:
        move = self._game.index_of(cell.move)
        if move is None or not cell.target:
            return "·"
        if not self._labelled:
            return short_text(self._game, move)
        return "·" if self._game.pieces == "discs" else "+"
