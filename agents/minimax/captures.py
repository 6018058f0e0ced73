"""Chess's captures: searching them first, and searching on at the horizon until none is left.

Every other game gets the plain functions at the top, which cost nothing once compiled.
"""

import math
from typing import Any

from arena.games.shipped.chess.moves import origin_of, promotion_of
from arena.games.shipped.chess.rules import Chess
from arena.games.shipped.chess.squares import KING, NO_PIECE, QUEEN
from arena.games.state import State, is_over
from arena.native import moveset
from arena.native.bits import word
from arena.native.jit import compiled_for, portable, subroutine
from arena.native.memory import shorts_at
from arena.native.movelist import MoveList
from arena.native.moveset import MoveSet

from .scores import ABORTED, evaluate, evaluate_child, final_score
from .workspace import MAX_PLY, Workspace

QUIET = 0


@portable
def urgency(state: State, move: int) -> int:
    """Give a capture's rank, of which the highest is searched first; or QUIET."""
    return QUIET


@portable
def put_captures_first(state: State, moves: MoveSet) -> int:
    """Bring the captures to the front by their urgency, and give their number."""
    return 0


@portable
def horizon(
    state: State, child: State, work: Workspace, ply: int, move: int, alpha: float, beta: float
) -> float:
    """Score a move that reaches the horizon, for the side that plays it."""
    return evaluate_child(state, child, work, ply, move)


@compiled_for(urgency, Chess)
def _urgency(state: Any, move: int) -> int:
    """The most valuable victim comes first, and then the least valuable attacker."""
    victim, promotion = state.board.captured(move), promotion_of(move)
    if promotion != NO_PIECE:  # a new queen counts as a capture, and no other promotion does
        return KING * (QUEEN + victim) if promotion == QUEEN else QUIET
    return (
        QUIET if victim == NO_PIECE else KING * victim + KING - state.board.kind_at(origin_of(move))
    )


@compiled_for(put_captures_first, Chess)
def _put_captures_first(state: Any, moves: MoveList) -> int:
    listed, count = shorts_at(moves.address), 0
    for place in range(moves.length):
        move = word(listed[place])
        own = urgency(state, move)
        if own != QUIET:
            while place > count or (place > 0 and urgency(state, word(listed[place - 1])) < own):
                listed[place] = listed[place - 1]
                place -= 1
            listed[place], count = move, count + 1
    return count


@compiled_for(horizon, Chess)
def _horizon(
    state: Any, child: Any, work: Workspace, ply: int, move: int, alpha: float, beta: float
) -> float:
    if not work.quiescence:
        return evaluate_child(state, child, work, ply, move)
    work.path[ply] = move
    low, high = (-beta, -alpha) if work.pruning else (-math.inf, math.inf)
    return -quiesce(child, work, ply + 1, low, high)


@subroutine
def quiesce(state: Any, work: Workspace, ply: int, alpha: float, beta: float) -> float:
    """Score an unfinished position by its captures alone, with the bounds of `negamax`."""
    # 1. The mover may stand on the heuristic's score, unless it is in check.
    best, has_room = -math.inf, ply < MAX_PLY - 1
    must_move = has_room and state.board.is_check()
    if not must_move:
        work.leaf_ply = ply
        best = evaluate(state, work, ply, work.path[ply - 1])
        if not (best < beta and has_room):
            return best

    # 2. Or it captures. In check, it tries every move.
    moves = state.legal()
    captures = put_captures_first(state, moves)
    for place in range(moveset.size(moves) if must_move else captures):
        if work.nodes >= work.node_limit:
            work.ran_out = True
            return ABORTED
        work.nodes += 1
        move = work.path[ply] = moveset.nth(moves, place)
        child = state.play(move)
        if is_over(child):
            score = final_score(state, child, ply)
        else:
            score = -quiesce(child, work, ply + 1, -beta, -max(alpha, best))
        if not score < beta:
            return score
        best = max(best, score)
    return best
