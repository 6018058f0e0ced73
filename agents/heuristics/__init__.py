"""Heuristics: what a search makes of a position that it cannot follow to the end."""

from . import connect4, isolation, subboards  # noqa: F401  (importing registers them)
from .registry import Evaluator, Heuristic, default_heuristic, heuristics_for

__all__ = ["Evaluator", "Heuristic", "default_heuristic", "heuristics_for"]
