"""Calling the heuristic from compiled code."""

import numpy as np

from arena.games import State
from arena.native import moveset
from arena.native.jit import kernel, portable
from arena.native.memory import call_at, floats_at

from .scores import DRAW, win_at
from .workspace import Workspace


@portable
def evaluate(state: State, work: Workspace, ply: int, last_move: int) -> float:
    """The heuristic's score of an unfinished state, for the side to move."""
    if work.heuristic == 0:
        return float(-work.horizon_score if ply & 1 else work.horizon_score)
    table = floats_at(work.heuristic_tables[ply & 1])
    return float(call_at(work.heuristic, (state, table, np.int64(last_move))))


@portable
def evaluate_move(state: State, work: Workspace, ply: int, move: int) -> float:
    """What a move is worth to the side that plays it, without a search."""
    child = state.play(move)
    if child.lost():
        return win_at(ply + 1)
    return DRAW if moveset.is_empty(child.legal()) else -evaluate(child, work, ply + 1, move)


@kernel
def static_score(state: State, work: Workspace, last_move: int) -> float:
    return evaluate(state, work, 0, last_move)


@kernel
def static_move_score(state: State, work: Workspace, move: int) -> float:
    return evaluate_move(state, work, 0, move)
