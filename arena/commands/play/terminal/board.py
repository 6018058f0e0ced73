"""A position as lines of text. Without colour, letters and brackets still tell everything."""

import os
from dataclasses import dataclass
from typing import TextIO

from arena.commands.play.wording import block_in_play, block_name, printable, short_text
from arena.games import BLOCKED, EMPTY, Game, Position
from arena.games.game import Square
from arena.games.picture import Cell, gaps, picture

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
    if not position.game.has_cells:
        return printable(position.text)
    text = "\n".join(line.rstrip() for line in _Board(position, look).lines())
    return text if look.unicode else text.translate(_AS_ASCII)


class _Board:
    def __init__(self, position: Position, look: Look) -> None:
        self._game = game = position.game
        self._look, self._cells, self._gaps = look, picture(position), gaps(position)
        self._in_play = block_in_play(position)
        self._labelled = bool(game.row_labels or game.column_labels)
        texts = [cell.label or self._empty_sign(cell) for cell in self._cells.values()]
        if game.move_at and not self._labelled:
            texts += [short_text(game, move) for move in game.squares_of_moves]
        least = 2 if game.pieces == "numbers" else 1  # so that few moves change the width
        self._width = max(least, *map(len, (*texts, *game.column_labels)))
        self._margin = max(map(len, game.row_labels), default=bool(self._gaps)) + 2
        # Without labels or blocks, a line around every cell shows the grid.
        is_open = self._labelled and game.pieces != "numbers"
        size = game.block or (max(game.shape) if is_open else 1)
        self._row_groups, self._column_groups = (
            [range(start, min(start + size, length)) for start in range(0, length, size)]
            for length in game.shape_as_drawn
        )

    def lines(self) -> list[str]:
        lines = self._labels(self._game.top_labels)
        for rows in self._row_groups:
            lines.append(self._rule("├┼┤" if rows[0] else "┌┬┐", above=rows[0]))
            lines += map(self._row, rows)
        return [*lines, self._rule("└┴┘"), *self._labels(self._game.column_labels)]

    def _labels(self, labels: tuple[str, ...]) -> list[str]:
        if not labels:
            return []
        groups = (
            "".join(printable(labels[column]).center(self._width + 2) for column in columns)
            for columns in self._column_groups
        )
        return [" " * (self._margin + 1) + " ".join(groups)]

    def _rule(self, corners: str, above: int | None = None) -> str:
        spans = [self._span(columns, above) for columns in self._column_groups]
        joints = [corners[0], *corners[1] * (len(spans) - 1), corners[2]]
        if self._gaps and above:  # a store spreads over both rows
            spans[0] = spans[-1] = " " * (self._width + 2)
            joints[:2], joints[-2:] = "│├", "┤│"
        painted = (self._look.paint(joint, _FAINT) for joint in joints)
        return " " * self._margin + "".join(map(str.__add__, painted, [*spans, ""]))

    def _span(self, columns: range, above: int | None) -> str:
        """A block's top edge carries its name, and its winner."""
        game, length = self._game, len(columns) * (self._width + 2)
        if not game.block or above is None:
            return self._look.paint("─" * length, _FAINT)
        cell = self._cells[above, columns[0]]
        move = game.index_of(cell.move)
        name = "" if move is None else block_name(game, move)
        if name and name == self._in_play:
            return self._look.paint(f"[{name}]".center(length, "="), _BOLD)
        if cell.owner:
            won = f" {self._look.mark(game, cell.owner)} won ".center(length, "─")
            return self._look.paint(won, _PLAYER_COLOURS[cell.owner])
        return self._look.paint((name and f" {name} ").center(length, "─"), _FAINT)

    def _row(self, row: int) -> str:
        game, bar = self._game, self._look.paint("│", _FAINT)
        margin = f"{printable(game.row_labels[row]) if game.row_labels else ''} ".rjust(
            self._margin
        )
        owners = {cell.owner for square, cell in self._cells.items() if square[0] == row} - {0}
        if self._gaps and not game.row_labels and len(owners) == 1:
            margin = f" {self._look.piece(game, owners.pop())} "
        groups = (
            "".join(self._cell((row, column)) for column in columns)
            for columns in self._column_groups
        )
        return margin + bar + bar.join(groups) + bar

    def _cell(self, square: Square) -> str:
        look, width, cell = self._look, self._width + 2, self._cells[square]
        left, right = "[]" if cell.last else "**" if cell.winning else "  "
        if square in self._gaps:
            return " " * width
        if cell.label:
            text = f"{left}{printable(cell.label).rjust(self._width)}{right}"
            return look.paint(text, _PLAYER_COLOURS[cell.owner]) if cell.owner else text
        if cell.content == BLOCKED:
            return look.paint("▒" * width if look.unicode else "#".center(width), _FAINT)
        if cell.content == EMPTY:
            sign = self._empty_sign(cell).center(width)
            return look.paint(sign, _FAINT) if "·" in sign else sign
        if cell.winning:
            reversed_colour = f"{_REVERSED};{_PLAYER_COLOURS[cell.content]}"
            mark = look.mark(self._game, cell.content)
            return look.paint(f"{left}{mark}{right}".center(width), reversed_colour)
        before, after = f"{left}?{right}".center(width).split("?")
        return before + look.piece(self._game, cell.content) + after

    def _empty_sign(self, cell: Cell) -> str:
        game, move = self._game, self._game.index_of(cell.move)
        if not cell.target:
            return "·"
        if move is not None and not self._labelled:
            return short_text(game, move)
        # In a game of lines, any empty cell or open column will do.
        return "·" if game.lines else "+"
