"""Pure functions of game records: no files and no printing. docs/methods.md has the method."""

from .interval import Estimate, elo, paired_difference, score_interval

__all__ = ["Estimate", "elo", "paired_difference", "score_interval"]
