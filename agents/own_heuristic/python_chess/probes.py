"""What a traced function may ask beyond the squares. The rules work each out at every leaf."""

import enum

from arena.games.shipped.chess.board import Board, Threats, promotes
from arena.games.shipped.chess.generation import count_moves, has_a_move
from arena.games.shipped.chess.moves import PROMOTIONS, origin_of, target_of
from arena.games.shipped.chess.past import MOST_MOVES, MOST_QUIET_PLIES, times_seen
from arena.games.shipped.chess.rules import Chess
from arena.games.shipped.chess.squares import (
    FILES,
    KING,
    SQUARES,
    all_but_first,
    between,
    bishop_attacks,
    bit,
    pawn_attacks,
    rook_attacks,
)
from arena.native import moveset
from arena.native.bits import lowest_bit, popcount
from arena.native.jit import compiled_as, outlined, portable


class Probe(enum.IntEnum):
    """Each takes up to two numbers."""

    REACH = 0  # (square): how many squares its piece attacks
    ATTACKS = enum.auto()  # (square, target)
    ATTACKERS = enum.auto()  # (side, square): how many
    KING_SQUARE = enum.auto()  # (side)
    IS_CHECK = enum.auto()
    MAY_CASTLE = enum.auto()  # (the rook's square)
    IS_PINNED = enum.auto()  # (side, square)
    LEGAL_MOVES = enum.auto()  # (side, whether it is still this turn): how many
    PSEUDO_LEGAL_MOVES = enum.auto()  # likewise
    CLOCK = enum.auto()
    PLY = enum.auto()
    TIMES_SEEN = enum.auto()  # before now
    CAN_CLAIM_REPETITION = enum.auto()
    CAN_CLAIM_FIFTY_MOVES = enum.auto()
    GAP = enum.auto()  # (square): the digit of a FEN that ends there, or 0


SIZES = dict.fromkeys(Probe, 2) | {
    Probe.REACH: 28,
    Probe.ATTACKERS: 17,
    Probe.KING_SQUARE: SQUARES,
    Probe.LEGAL_MOVES: 128,
    Probe.PSEUDO_LEGAL_MOVES: 128,
    Probe.CLOCK: MOST_QUIET_PLIES,
    Probe.PLY: 700,
    Probe.GAP: FILES + 1,
}
"""A position in which a probe's value is not below its size is left to the function itself."""


@portable
def measure(state: Chess, last_move: int, probe: int, first: int, second: int) -> int:
    board = state.board
    if probe <= Probe.ATTACKS:
        attacks = board.attacks_of(board.kind_at(first), first)
        return popcount(attacks if probe == Probe.REACH else attacks & bit(second))
    if probe == Probe.ATTACKERS:
        return popcount(board.attackers(second, first, board.occupied()))
    if probe == Probe.KING_SQUARE:
        return lowest_bit(board.kings & board.pieces_of(first))
    if probe == Probe.IS_CHECK:
        return int(board.is_check())
    if probe == Probe.MAY_CASTLE:
        return popcount(board.castling & bit(first))
    if probe == Probe.IS_PINNED:
        return int(_is_pinned(board, first, second))
    if probe <= Probe.PSEUDO_LEGAL_MOVES:
        own = board if first == board.side else board.turned()
        own = own if second else own.turned().turned()  # a null move ends a chance of en passant
        if probe == Probe.LEGAL_MOVES:
            return count_moves(own, MOST_MOVES)
        is_its_turn = second != 0 and first == board.side
        return _pseudo_legal_moves(own, last_move if is_its_turn else -1)
    if probe <= Probe.PLY:
        return state.clock if probe == Probe.CLOCK else state.ply
    if probe == Probe.TIMES_SEEN:
        return times_seen(state.past, board, state.clock)
    if probe == Probe.GAP:
        return _gap(board.occupied(), first)
    return int(_can_claim(state, probe == Probe.CAN_CLAIM_REPETITION))


@portable
def _is_pinned(board: Board, side: int, square: int) -> bool:
    """As in python-chess, an empty square counts if a piece there would be pinned."""
    king, others = lowest_bit(board.kings & board.pieces_of(side)), board.occupied() & ~bit(square)
    seen = bishop_attacks(king, others) & board.diagonal
    sliders = (seen | (rook_attacks(king, others) & board.straight)) & board.pieces_of(1 - side)
    while sliders and not between(king, lowest_bit(sliders)) & bit(square):
        sliders = all_but_first(sliders)
    return sliders != 0


@outlined
def _pseudo_legal_moves(board: Board, last_move: int) -> int:
    """Count the moves that may leave the king in check. Castling must still be legal."""
    real, plain = board.threats(), board.turned().turned()
    careless, pieces, count = Threats(real.king, 0, 0, ~board.mover), board.mover, 0
    while pieces:
        square, pieces = lowest_bit(pieces), all_but_first(pieces)
        kind = board.kind_at(square)
        targets = plain.targets(kind, square, real if kind == KING else careless)
        targets |= board.attacks_of(KING, square) & ~board.mover if kind == KING else 0
        count += popcount(targets) * (len(PROMOTIONS) if promotes(kind, targets) else 1)
    passed = square_passed(board, last_move)
    takers = pawn_attacks(passed, 1 - board.side) & board.pawns & board.mover if passed else 0
    return count + popcount(takers)


@portable
def square_passed(board: Board, last_move: int) -> int:
    """Give python-chess's `ep_square`, which no pawn need be able to take; or else 0."""
    if last_move < 0:
        return lowest_bit(board.en_passant) if board.en_passant else 0
    origin, target = origin_of(last_move), target_of(last_move)
    is_a_double_step = abs(target - origin) == 2 * FILES and board.pawns & bit(target) != 0
    return (origin + target) // 2 if is_a_double_step else 0


@portable
def _gap(occupied: int, square: int) -> int:
    if square % FILES < FILES - 1 and not occupied & bit(square + 1):
        return 0
    length = 0
    while length <= square % FILES and not occupied & bit(square - length):
        length += 1
    return length


@compiled_as(lambda moves, place: moveset.nth(moves, place))
def _move_at(moves: list[int], place: int) -> int:
    return moves[place]


@outlined
def _can_claim(state: Chess, by_repetition: bool) -> bool:
    """Say whether a move would draw by that rule."""
    if state.repeats == 0 if by_repetition else state.clock < MOST_QUIET_PLIES - 1:
        return False
    moves = state.legal()
    for place in range(count_moves(state.board, MOST_MOVES)):
        child = state.play(_move_at(moves, place))
        if by_repetition and child.repeats > 1:
            return True
        if not by_repetition and child.clock and has_a_move(child.board):
            return True
    return False
