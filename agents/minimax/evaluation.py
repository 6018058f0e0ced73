"""Calling the heuristic from compiled code."""

import numpy as np

from arena.games.state import State, is_over, moves_again, result_of_move
from arena.native.jit import kernel, portable
from arena.native.memory import call_at, floats_at, record_at

from .scores import DRAW, win_at
from .workspace import WORKSPACE, Workspace, side_to_move


@portable
def evaluate(state: State, work: Workspace, ply: int, last_move: int) -> float:
    """The heuristic's score of an unfinished state, for the side to move."""
    side = side_to_move(state, work, ply)
    if work.heuristic == 0:
        return float(-work.horizon_score if side else work.horizon_score)
    table = floats_at(work.heuristic_tables[side])
    return float(call_at(work.heuristic, (state, table, np.int64(last_move))))


@portable
def evaluate_child(state: State, child: State, work: Workspace, ply: int, move: int) -> float:
    """The heuristic's score after a move at `ply`, for the side that played it."""
    score = evaluate(child, work, ply + 1, move)
    return score if moves_again(state, child) else -score


@portable
def final_score(state: State, child: State, ply: int) -> float:
    """The score of a move at `ply` that has ended the game."""
    result = result_of_move(state, child)
    return result * win_at(ply + 1) if result else DRAW


@portable
def evaluate_move(state: State, work: Workspace, ply: int, move: int) -> float:
    """What a move is worth to the side that plays it, without a search."""
    child = state.play(move)
    if is_over(child):
        return final_score(state, child, ply)
    return evaluate_child(state, child, work, ply, move)


@kernel
def static_score(state: State, workspace: int, last_move: int) -> float:
    return evaluate(state, record_at(workspace, WORKSPACE), 0, last_move)
