"""Telling whether random moves have given material away."""

from typing import Any

from arena.native import moveset
from arena.native.bits import popcount, word
from arena.native.jit import portable, subroutine

from .board import Board
from .squares import NO_PIECE

_WORTH = (1, 3, 3, 5, 9)  # in pawns
_PLIES = 3  # enough for a fork, or a check that wins a loose piece


@portable
def is_level(state: Any) -> bool:
    """Say whether material is equal, and neither side can force a lead within a few moves."""
    level, plies = _lead(state.board), word(_PLIES)  # a literal would compile the recursion twice
    return level == 0 and _reaches(state, level, plies) and not _reaches(state, level + 1, plies)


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
    board, moves = state.board, state.legal()
    if moveset.is_empty(moves):
        return lead <= 0 and not state.lost()
    is_free = plies > 0 or board.is_check()
    if not is_free and _lead(board) >= lead:
        return True
    while not moveset.is_empty(moves):
        move, moves = moveset.first(moves), moveset.rest(moves)
        is_tried = is_free or board.captured(move) != NO_PIECE
        if is_tried and not _reaches(state.play(move), 1 - lead, plies - 1):
            return True
    return False
