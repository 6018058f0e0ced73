"""Rules and notation: one file a game, and the interface that they share."""

from arena.native.jit import portable
from arena.native.wide import Wide

from .game import Game, Move
from .position import Opening, Position
from .registry import all_games, find_game
from .state import BLOCKED, EMPTY, MOVER, WAITER, State

__all__ = [
    "BLOCKED",
    "EMPTY",
    "MOVER",
    "WAITER",
    "Game",
    "Move",
    "Opening",
    "Position",
    "State",
    "Wide",
    "all_games",
    "find_game",
    "portable",
]
