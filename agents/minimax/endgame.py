"""Endgames: positions of one game that a method of their own plays better than the search."""

from collections.abc import Callable
from typing import Protocol

from arena.games import Game, Position

from .workspace import Workspace


class Endgame(Protocol):
    """Building one compiles it. It counts its nodes in `work`, and keeps to the limit there."""

    def has_begun(self, position: Position) -> bool: ...

    def solve(self, position: Position, prove: bool) -> tuple[int, float | None]:
        """The best move found and, if asked to `prove`, its score: exact within the budget."""

    def every_score(self, position: Position) -> dict[int, float]:
        """Each move's exact score, or nothing if that takes too long."""


ENDGAMES: dict[str, Callable[[Game, Workspace], Endgame]] = {}
"""By the family of games that it is for. An endgame's own module adds it here."""
