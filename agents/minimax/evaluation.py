"""Calling the heuristic from compiled code."""

import numpy as np

from arena.games import State
from arena.native import moveset
from arena.native.jit import kernel
from arena.native.memory import call_at, floats_at
from arena.native.portable import portable

from .scores import DRAW, win_at
from .workspace import Workspace


@portable
def guess(state: State, work: Workspace, ply: int, last_move: int) -> float:
    """The heuristic's score of an unfinished state, for the side to move."""
    if work.heuristic == 0:
        return float(-work.outlook if ply & 1 else work.outlook)
    table = floats_at(work.heuristic_tables[ply & 1])
    return float(call_at(work.heuristic, (state, table, np.int64(last_move))))


@portable
def glance(state: State, work: Workspace, ply: int, move: int) -> float:
    """What a move is worth to the side that plays it, without a search."""
    child = state.play(move)
    if child.lost():
        return win_at(ply + 1)
    return DRAW if moveset.is_empty(child.legal()) else -guess(child, work, ply + 1, move)


@kernel
def static_score(state: State, work: Workspace, last_move: int) -> float:
    return guess(state, work, 0, last_move)


@kernel
def first_impression(state: State, work: Workspace, move: int) -> float:
    return glance(state, work, 0, move)
