"""Scores inside the search: floats, for the side to move.

    losses, later ones higher  <  heuristic scores, a draw being 0  <  wins, sooner ones higher

A win or loss is a whole multiple of a huge power of two, so its distance stays exact.
"""

import math

from arena.native.jit import portable

MAX_PLY = 250
ONE_PLY = 2.0**1000
DRAW = 0.0
NO_SCORE = math.nan

ABORTED = math.nan
"""The budget ran out or the heuristic failed. It passes straight up to the root."""


@portable
def win_at(ply: int) -> float:
    return (2 * MAX_PLY - ply) * ONE_PLY


@portable
def is_win(score: float) -> bool:
    return score >= ONE_PLY


@portable
def is_loss(score: float) -> bool:
    return score <= -ONE_PLY


@portable
def sooner(score: float, plies: int) -> float:
    """The same result, `plies` nearer."""
    if is_win(score):
        return score + plies * ONE_PLY
    return score - plies * ONE_PLY if is_loss(score) else score


@portable
def just_above(score: float) -> float:
    return score + (abs(score) * 2.0**-50 + 1e-300)


@portable
def plies_to_end(score: float) -> int:
    """0 for an infinite score, which rules that have failed leave behind."""
    return round(max(0.0, 2 * MAX_PLY - abs(score) / ONE_PLY))
