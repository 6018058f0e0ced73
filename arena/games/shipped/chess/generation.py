"""Going through a board's legal moves: to list them, to count them, or to pick one."""

from typing import Any

from arena.native.bits import lowest_bit, popcount
from arena.native.jit import outlined, portable
from arena.native.memory import stack_words
from arena.native.moveset import NO_MOVE, nth_bit
from arena.native.rng import low_below

from .board import Board, Threats, promotes
from .moves import PROMOTIONS, move_between
from .squares import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, ahead, all_but_first

# The notes on each of the mover's men: its square, its targets, and the place of its first move.
_MEN = 16
_SQUARE, _TARGETS, _FIRST, _NOTES = (row * _MEN for row in range(4))


@outlined
def list_moves(board: Board, room: Any) -> int:
    """Write the legal moves in ascending order, and give their number."""
    threats, pieces, count = board.threats(), board.mover, 0
    while pieces:
        square, pieces = lowest_bit(pieces), all_but_first(pieces)
        kind = board.kind_at(square)
        targets = board.targets(kind, square, threats)
        if promotes(kind, targets):
            count, targets = _list_promotions(square, targets, room, count), 0
        while targets:
            room[count] = move_between(square, lowest_bit(targets))
            count, targets = count + 1, all_but_first(targets)
    return count


@portable
def _list_promotions(square: int, targets: int, room: Any, count: int) -> int:
    while targets:
        for choice in range(len(PROMOTIONS)):
            room[count + choice] = move_between(square, lowest_bit(targets)) + 1 + choice
        count, targets = count + len(PROMOTIONS), all_but_first(targets)
    return count


@outlined
def count_moves(board: Board, enough: int) -> int:
    """Count the legal moves, but stop once there are enough."""
    threats, pieces, count = board.threats(), board.mover, 0
    while pieces and count < enough:
        square, pieces = lowest_bit(pieces), all_but_first(pieces)
        kind = board.kind_at(square)
        count += _how_many(kind, board.targets(kind, square, threats))
    return count


@portable
def has_a_move(board: Board) -> bool:
    """A search asks this at every leaf, and nearly always a pawn can step."""
    threats = board.threats()
    steps = ahead(board.pawns & board.mover & ~threats.pinned, board.side)
    return steps & threats.allowed & ~board.waiter != 0 or count_moves(board, 1) != 0


@portable
def random_move(board: Board, bits: int) -> int:
    """In compiled code: pick a legal move without listing them, or give NO_MOVE."""
    notes, threats = stack_words(_NOTES), board.threats()
    # With the kind a constant at each call, the processor has hardly a branch to guess.
    men, count = _note(board, PAWN, threats, notes, 0, 0)
    men, count = _note(board, KNIGHT, threats, notes, men, count)
    men, count = _note(board, BISHOP, threats, notes, men, count)
    men, count = _note(board, ROOK, threats, notes, men, count)
    men, count = _note(board, QUEEN, threats, notes, men, count)
    men, count = _note(board, KING, threats, notes, men, count)
    if count == 0:
        return NO_MOVE
    wanted, chosen = low_below(bits, count), -1
    for man in range(men):
        chosen += notes[_FIRST + man] <= wanted
    origin, targets = notes[_SQUARE + chosen], notes[_TARGETS + chosen]
    place: int = wanted - notes[_FIRST + chosen]
    if promotes(board.kind_at(origin), targets):
        place, choice = divmod(place, len(PROMOTIONS))
        return move_between(origin, nth_bit(targets, place)) + 1 + choice
    return move_between(origin, nth_bit(targets, place))


@portable
def _note(
    board: Board, kind: int, threats: Threats, notes: Any, men: int, count: int
) -> tuple[int, int]:
    """Note the mover's pieces of a kind. Give the numbers of pieces and moves so far."""
    pieces = board.by_kind()[kind - 1] & board.mover
    while pieces:
        square, pieces = lowest_bit(pieces), all_but_first(pieces)
        targets = board.targets(kind, square, threats)
        notes[_SQUARE + men], notes[_TARGETS + men], notes[_FIRST + men] = square, targets, count
        men, count = men + 1, count + _how_many(kind, targets)
    return men, count


@portable
def _how_many(kind: int, targets: int) -> int:
    return popcount(targets) * (len(PROMOTIONS) if promotes(kind, targets) else 1)
