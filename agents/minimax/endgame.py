"""Endgames: positions of one game that a method of their own plays better than the search."""

from typing import Protocol

from arena.games import Game, Position

from .workspace import Workspace


class Endgame(Protocol):
    """It counts its nodes in `work`, and keeps to the limit there."""

    def compile(self, start: Position, work: Workspace) -> None: ...

    def has_begun(self, position: Position) -> bool: ...

    def solve(self, position: Position, work: Workspace, prove: bool) -> tuple[int, float | None]:
        """The best move found and, if asked to `prove`, its score: exact within the budget."""

    def every_score(self, position: Position, work: Workspace) -> dict[int, float]:
        """Each move's exact score, or nothing if that takes too long."""


ENDGAMES: dict[Game, Endgame] = {}
"""An endgame's own module adds it here."""
