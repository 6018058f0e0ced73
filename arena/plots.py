"""The plots of a run. Each takes its `Results` and returns a Matplotlib figure."""

from .report.plots.agents import (
    game_lengths,
    head_to_head,
    ratings,
    score_by_opponent,
    strength_against_cost,
)
from .report.plots.ladder import ladder
from .report.plots.options import option_curve, option_effect, option_grid, rating_curve

__all__ = [
    "game_lengths",
    "head_to_head",
    "ladder",
    "option_curve",
    "option_effect",
    "option_grid",
    "rating_curve",
    "ratings",
    "score_by_opponent",
    "strength_against_cost",
]
