"""Rules and notation: one file a game, and the interface that they share."""

from ..native.jit import portable
from .game import BLOCKED, EMPTY, MOVER, WAITER, Game, Move, State
from .position import Position
from .registry import all_games, find_game

__all__ = [
    "BLOCKED",
    "EMPTY",
    "MOVER",
    "WAITER",
    "Game",
    "Move",
    "Position",
    "State",
    "all_games",
    "find_game",
    "portable",
]
