"""The plots of a run. Each takes its `Results` and returns a Matplotlib figure."""

from .report.plots.agents import game_lengths, ratings, strength_against_cost
from .report.plots.curves import option_curve, rating_curve
from .report.plots.options import option_effect, option_grid
from .report.plots.pairings import head_to_head, score_by_opponent

__all__ = [
    "game_lengths",
    "head_to_head",
    "option_curve",
    "option_effect",
    "option_grid",
    "rating_curve",
    "ratings",
    "score_by_opponent",
    "strength_against_cost",
]
