"""Telling whether random moves have given material away."""

from typing import Any

from arena.native import moveset
from arena.native.bits import popcount
from arena.native.jit import portable, subroutine

from .board import Board
from .squares import NO_PIECE, QUEEN

_WORTH = (1, 3, 3, 5, 9)  # in pawns
_PLIES = 3  # enough for a fork, or a check that wins a loose piece


@portable
def is_level(state: Any) -> bool:
    """Say whether material is equal, and neither side can force a lead within a few moves."""
    level = _lead(state.board)
    for plies in range(_PLIES + 1):  # most fail a short look
        if level != 0 or _reaches(state, level + 1, plies) or not _reaches(state, level, plies):
            return False
    return True


@portable
def _lead(board: Board) -> int:
    lead, kinds = 0, board.by_kind()
    for kind in range(len(_WORTH)):
        pieces = kinds[kind]
        lead += _WORTH[kind] * (popcount(pieces & board.mover) - popcount(pieces & board.waiter))
    return lead


@subroutine
def _reaches(state: Any, lead: int, plies: int) -> bool:
    """Say whether the mover can force such a lead, with so many plies and then only captures."""
    board = state.board
    is_free = plies > 0 or board.is_check()
    if not is_free and _lead(board) >= lead:
        return True
    moves = state.legal()
    if moveset.is_empty(moves):
        return lead <= 0 and not state.lost()
    # The larger the victim, the sooner a move is tried. Quiet moves come last, if at all.
    for victim in range(QUEEN, NO_PIECE - is_free, -1):
        if not is_free and _lead(board) + _WORTH[victim - 1] < lead:
            break
        for place in range(moveset.size(moves)):
            move = moveset.nth(moves, place)
            is_due = board.captured(move) == victim
            if is_due and not _reaches(state.play(move), 1 - lead, plies - 1):
                return True
    return False
