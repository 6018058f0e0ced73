"""Heuristics: what a search makes of a position that it cannot follow to the end."""

# Importing registers them.
from . import chess, connect4, isolation, kalah, lines, othello, subboards  # noqa: F401
from .registry import (
    EVERY_GAME,
    BuiltIn,
    Evaluator,
    Heuristic,
    Scoring,
    default_heuristic,
    heuristic,
    heuristics_for,
    mobility,
)

heuristic(EVERY_GAME, weights=(1,))(mobility)  # last, so that a game may make it its default

__all__ = ["BuiltIn", "Evaluator", "Heuristic", "Scoring", "default_heuristic", "heuristics_for"]
