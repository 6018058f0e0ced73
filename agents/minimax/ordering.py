"""Move ordering: the transposition table's move goes first, then captures, killers, the rest."""

from arena.games import State
from arena.native import moveset
from arena.native.jit import portable
from arena.native.memory import WORD_BYTES, Pointer, floats_at
from arena.native.moveset import NO_MOVE, MoveSet

from .captures import QUIET, put_captures_first, urgency
from .scores import evaluate_move
from .workspace import KILLERS_KEPT, MAX_PLY, SIDES, Workspace, side_to_move

_NATURAL, _KILLERS_THEN_NATURAL = -1, -2  # in place of a row


@portable
def _priorities(work: Workspace, row: int) -> Pointer:
    return floats_at(work.priorities + row * work.row_bytes)


@portable
def usual_row(state: State, moves: MoveSet, work: Workspace, ply: int) -> int:
    """Give the row of priorities that holds the move order and history, if one is needed."""
    if work.captures_first:
        put_captures_first(state, moves)
    if work.natural_order:
        return _KILLERS_THEN_NATURAL if work.use_killers else _NATURAL
    return side_to_move(state, work, ply)


@portable
def priority_row(state: State, moves: MoveSet, work: Workspace, ply: int) -> int:
    """Give the row that orders this node's moves. Under `best_first`, fill it in first."""
    if not work.best_first:
        return usual_row(state, moves, work, ply)
    while not moveset.is_empty(moves):
        move = moveset.first(moves)
        _priorities(work, SIDES + ply)[move] = evaluate_move(state, work, ply, move)
        moves = moveset.rest(moves)
    return SIDES + ply


@portable
def next_move(state: State, moves: MoveSet, work: Workspace, ply: int, hint: int, row: int) -> int:
    """Pick the next of `moves` to search. A hint or a killer counts only if it is among them."""
    if hint != NO_MOVE and moveset.contains(moves, hint):
        return hint
    if row == _NATURAL or _is_early(state, work, moveset.first(moves)):
        return moveset.first(moves)
    if work.use_killers:
        for slot in range(KILLERS_KEPT):
            killer = int(work.killers[ply, slot])
            if killer != NO_MOVE and moveset.contains(moves, killer):
                return killer
    best = moveset.first(moves)
    if row == _KILLERS_THEN_NATURAL:
        return best
    priorities = _priorities(work, row)
    highest = priorities[best]
    moves = moveset.rest(moves)
    while not moveset.is_empty(moves):
        move = moveset.first(moves)
        priority = priorities[move]
        best = move if priority > highest else best
        highest = priority if priority > highest else highest
        moves = moveset.rest(moves)
    return best


@portable
def _is_early(state: State, work: Workspace, move: int) -> bool:
    return bool(work.captures_first and urgency(state, move) != QUIET)


@portable
def note_cutoff(state: State, work: Workspace, depth: int, ply: int, move: int) -> None:
    work.cutoffs += 1
    if _is_early(state, work, move):
        return
    if work.use_killers and work.killers[ply, 0] != move:
        work.killers[ply, 1] = work.killers[ply, 0]
        work.killers[ply, 0] = move
    if work.use_history:
        _priorities(work, side_to_move(state, work, ply))[move] += depth * depth


@portable
def forget_cutoffs(work: Workspace) -> None:
    if work.use_killers:
        for ply in range(MAX_PLY):
            work.killers[ply, 0] = work.killers[ply, 1] = NO_MOVE
    if work.use_history:
        for move in range(work.row_bytes // WORD_BYTES):
            usual = floats_at(work.usual_priorities)[move]
            _priorities(work, 0)[move] = _priorities(work, 1)[move] = usual
