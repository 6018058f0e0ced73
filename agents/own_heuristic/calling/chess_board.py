"""The board of a function that is written on python-chess."""

from dataclasses import dataclass
from typing import Any

from arena.games import Position

from .leaf import Leaf


@dataclass(frozen=True)
class ChessBoard:
    kind: type | None = None  # the user's own subclass of `Board`
    as_fen: bool = False

    # It has none of the choices of a `Layout`.
    symbols = index = row_0 = None

    def at(self, leaf: Leaf) -> Any:
        board = self.made(leaf.position) if isinstance(leaf.position, Position) else leaf.position
        return board.fen() if self.as_fen else board

    def made(self, position: Position) -> Any:
        """Give a new board. A subclass plays the moves itself, for whatever it keeps up to date."""
        plain = position.chess_board
        if self.kind is None:
            return plain
        board = self.kind(position.origin) if position.origin else self.kind()
        for move in plain.move_stack:
            board.push(move)
        return board

    def in_words(self) -> str:
        return "a FEN" if self.as_fen else f"a {getattr(self.kind, '__name__', 'chess.Board')}"
