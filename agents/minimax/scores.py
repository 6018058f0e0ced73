"""Scores inside the search, and calling the heuristic. A score is a float, for the side to move.

    losses, later ones higher  <  heuristic scores, a draw being 0  <  wins, sooner ones higher

A win or loss is a whole multiple of a huge power of two, so its distance stays exact.
"""

import math

import numpy as np

from arena.games.state import State, is_over, moves_again, result_of_move
from arena.native.jit import kernel, portable
from arena.native.memory import call_at, floats_at, record_at

from .workspace import MAX_PLY, WORKSPACE, Workspace, side_to_move

ONE_PLY = 2.0**1000
SOME_WIN = ONE_PLY  # of a length that is not known
DRAW = 0.0
NO_SCORE = math.nan

# This score passes straight up to the root when the budget runs out or the heuristic fails.
ABORTED = math.nan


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
    """Bring a win or a loss `plies` nearer. Any other score stays as it is."""
    if is_win(score):
        return score + plies * ONE_PLY
    return score - plies * ONE_PLY if is_loss(score) else score


@portable
def just_above(score: float) -> float:
    return score + (abs(score) * 2.0**-50 + 1e-300)


@portable
def plies_to_end(score: float) -> int:
    """Count the plies to a win or a loss. Failed rules leave an infinite score, which gives 0."""
    return round(max(0.0, 2 * MAX_PLY - abs(score) / ONE_PLY))


@portable
def evaluate(state: State, work: Workspace, ply: int, last_move: int) -> float:
    """Give the heuristic's score of an unfinished state, for the side to move."""
    side = side_to_move(state, work, ply)
    if work.heuristic == 0:
        return float(-work.horizon_score if side else work.horizon_score)
    table = floats_at(work.heuristic_tables[side])
    return float(call_at(work.heuristic, (state, table, np.int64(last_move))))


@portable
def evaluate_child(state: State, child: State, work: Workspace, ply: int, move: int) -> float:
    """Give the heuristic's score after a move at `ply`, for the side that played it."""
    work.path[ply], work.leaf_ply = move, ply + 1
    score = evaluate(child, work, ply + 1, move)
    return score if moves_again(state, child) else -score


@portable
def final_score(state: State, child: State, ply: int) -> float:
    """Give the score of a move at `ply` that has ended the game."""
    result = result_of_move(state, child)
    return result * win_at(ply + 1) if result else DRAW


@portable
def evaluate_move(state: State, work: Workspace, ply: int, move: int) -> float:
    """Score a move without a search, for the side that plays it."""
    child = state.play(move)
    if is_over(child):
        return final_score(state, child, ply)
    return evaluate_child(state, child, work, ply, move)


@kernel
def static_score(state: State, workspace: int, last_move: int) -> float:
    work = record_at(workspace, WORKSPACE)
    work.leaf_ply = 0
    return evaluate(state, work, 0, last_move)
