"""The one search: negamax with optional alpha-beta, compiled once for each game."""

import math
from typing import Any

import numpy as np

from arena.games.state import State, is_decided, is_over, moves_again
from arena.native import moveset
from arena.native.jit import portable, subroutine
from arena.native.memory import record_at
from arena.native.moveset import NO_MOVE, MoveSet

from ..heuristics.registry import DECISIVE
from . import table
from .captures import horizon, urgency
from .ordering import next_move, note_cutoff, priority_row, usual_row
from .scores import ABORTED, DRAW, NO_SCORE, evaluate_move, final_score, just_above, sooner
from .workspace import IS_SEARCHED, MAX_PLY, STATIC, URGENCY, WORKSPACE, Workspace


def score_move(
    state_at: Any, workspace: int, move: int, depth: int, alpha: float, beta: float
) -> float:
    """Score one of the root's moves as `negamax` does, or give its STATIC score or URGENCY."""
    state, work = state_at[0], record_at(workspace, WORKSPACE)
    root: Any = np.int64(0)
    if depth == URGENCY:
        return urgency(state, move)
    if depth == IS_SEARCHED:
        return moveset.contains(state.moves_to_search(work.near, work.forcing), move)
    if depth == STATIC:
        _keep_line(work, root, move, False)
        return evaluate_move(state, work, root, move)
    moves = moveset.narrowed(state.legal(), move)
    if depth == 1:
        return last_ply(state, moves, work, root, alpha, beta)
    return negamax(state, moves, work, depth, root, alpha, beta)


@subroutine
def negamax(
    state: State, moves: MoveSet, work: Workspace, depth: int, ply: int, alpha: float, beta: float
) -> float:
    """Give the best score among `moves`, which are one or more, searching two plies or deeper.

    Between alpha and beta the result is exact. At or below alpha, the truth is no higher; at or
    above beta, no lower. The caller has counted this node.
    """
    # 1. Ask the table: for the score if it will do, or else for a move to try first.
    tabled = work.table_entries > 0 and ply > 0
    key, hint, horizons_before = 0, NO_MOVE, work.horizons
    work.lines[ply, 0] = NO_MOVE
    if tabled:
        key = table.key_of(state, work, ply)
        entry = table.slot_of(work, key)
        if entry.key == key and table.is_in_use(entry, work):
            work.table_hits += 1
            may_settle = table.holds(state, work, entry.depth) and not _on_pv(work, alpha, beta)
            if may_settle and table.settles(entry, depth, ply, alpha, beta):
                work.horizons += not entry.proven
                return table.stored_score(entry, ply)
            hint = table.stored_move(entry)
        elif table.is_in_use(entry, work):
            work.table_collisions += 1

    row = priority_row(state, moves, work, ply)
    best, best_move = -math.inf, NO_MOVE
    width = work.width
    while not moveset.is_empty(moves):
        # 2. Visit the next child, if the budget allows, and the width unless all so far lose.
        width -= 1
        if width < 0 and best > -DECISIVE:
            work.horizons += 1
            break
        if not _visit(work, ply):
            return ABORTED
        move = next_move(state, moves, work, ply, hint, row)
        moves = moveset.without(moves, move)
        child, work.path[ply] = state.play(move), move
        replies = moveset.typed(child.moves_to_search(work.near, work.forcing))

        # 3. Score it: by the rules, or by searching on. After an extra turn, the sign stays.
        floor, searched = max(alpha, best), not (is_decided(child) or moveset.is_empty(replies))
        sign = 1.0 if moves_again(state, child) else -1.0
        left = depth if _is_forced(replies, work, ply + depth) else depth - 1
        if not searched:
            score = _by_the_rules(state, child, work, ply)
        elif left == 1:
            low, high = _window(sign, floor, beta)
            score = sign * last_ply(child, replies, work, ply + 1, low, high)
        else:
            # A scout only asks whether a move beats the best so far, which it seldom does.
            ceiling = beta
            if work.scouting and best_move != NO_MOVE:
                ceiling = min(beta, just_above(floor))
            low, high = _window(sign, floor, ceiling)
            score = sign * negamax(child, replies, work, left, ply + 1, low, high)
            if ceiling < beta and floor < score < beta:
                work.nodes += work.nodes < work.node_limit
                low, high = _window(sign, floor, beta)
                score = sign * negamax(child, replies, work, left, ply + 1, low, high)

        # 4. Stop if the opponent would never allow it. Otherwise keep the best, without a branch.
        if not score < beta and (work.pruning or math.isnan(score)):
            if math.isnan(score):
                _keep_line(work, ply, move, searched)
                return ABORTED
            note_cutoff(state, work, depth, ply, move)
            best, best_move = score, move
            break
        if score > floor:
            _keep_line(work, ply, move, searched)
        best_move = move if score > best else best_move
        best = score if score > best else best

    # 5. Tell the table. When no move reached alpha, none is known to be best.
    if tabled:
        bound = table.bound_of(best, alpha, beta)
        move = hint if bound == table.AT_MOST else best_move
        guessed = work.horizons != horizons_before
        score = sooner(best, ply)
        if not table.holds(state, work, depth):
            score, bound = NO_SCORE, table.AT_MOST  # so only its move is of use
        table.remember(work, key, depth, score, bound, move, guessed)
    return best


@subroutine
def last_ply(
    state: State, moves: MoveSet, work: Workspace, ply: int, alpha: float, beta: float
) -> float:
    """Do as `negamax` does, at depth 1. Most time is spent here, where a table would not pay."""
    row, best, best_move = usual_row(state, moves, work, ply), -math.inf, NO_MOVE
    while not moveset.is_empty(moves):
        if not _visit(work, ply):
            return ABORTED
        move = next_move(state, moves, work, ply, NO_MOVE, row)
        moves = moveset.without(moves, move)
        child = state.play(move)
        if is_over(child):
            score = _by_the_rules(state, child, work, ply)
        else:
            work.horizons += 1
            score = horizon(state, child, work, ply, move, max(alpha, best), beta)
        if not score < beta and (work.pruning or math.isnan(score)):
            note_cutoff(state, work, 1, ply, move)
            best, best_move = score, move
            break
        best_move = move if score > best else best_move
        best = score if score > best else best
    _keep_line(work, ply, best_move, False)
    return best


@portable
def _visit(work: Workspace, ply: int) -> bool:
    if work.nodes >= work.node_limit:
        work.lines[ply, 0], work.ran_out = NO_MOVE, True
        return False
    work.nodes += 1
    return True


@portable
def _is_forced(moves: MoveSet, work: Workspace, last_ply: int) -> bool:
    """Say whether there is only one move, and `forcing` makes it cost no depth."""
    return bool(work.forcing and moveset.size(moves) == 1 and last_ply < MAX_PLY - 1)


@portable
def _window(sign: float, alpha: float, beta: float) -> tuple[float, float]:
    """Give alpha and beta as the side that moves next sees them."""
    return (alpha, beta) if sign > 0 else (-beta, -alpha)


@portable
def _by_the_rules(state: State, finished: State, work: Workspace, ply: int) -> float:
    score = final_score(state, finished, ply)
    if score == DRAW:
        work.draws += 1
    return score


@portable
def _on_pv(work: Workspace, alpha: float, beta: float) -> bool:
    """Say whether a node is on the principal variation, which is searched to keep it whole."""
    return bool(work.scouting and not beta <= just_above(just_above(alpha)))


@portable
def _keep_line(work: Workspace, ply: int, move: int, searched: bool) -> None:
    work.lines[ply, 0] = move
    length = 1
    while searched and work.lines[ply + 1, length - 1] != NO_MOVE:
        work.lines[ply, length] = work.lines[ply + 1, length - 1]
        length += 1
    work.lines[ply, length] = NO_MOVE
