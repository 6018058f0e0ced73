"""How the pieces move. Two boards are equal where the rule of repetition takes them to be."""

from typing import NamedTuple

from arena.native.bits import lowest_bit, popcount, shift_right
from arena.native.jit import portable

from .moves import origin_of, promotion_of, target_of
from .squares import (
    BISHOP,
    DARK_SQUARES,
    FILES,
    KING,
    KNIGHT,
    LAST_RANKS,
    NO_PIECE,
    PAWN,
    QUEEN,
    ROOK,
    ahead,
    all_but_first,
    all_pawn_attacks,
    between,
    bishop_attacks,
    bit,
    diagonals,
    forward,
    fourth_rank,
    king_attacks,
    knight_attacks,
    pawn_attacks,
    rank_and_file,
    ray,
    rook_attacks,
)

EVERY_SQUARE = -1


class Threats(NamedTuple):
    """What the safety of the mover's king asks of its moves."""

    king: int  # its square
    checkers: int
    pinned: int
    allowed: int  # the squares to which a piece other than the king may go


@portable
class Board(NamedTuple):
    # The pieces of both sides, by kind. A queen is both diagonal and straight.
    pawns: int
    knights: int
    diagonal: int
    straight: int
    kings: int
    # The same pieces, by side.
    mover: int
    waiter: int
    castling: int  # the rooks that keep that right
    en_passant: int  # the square behind a pawn, if it can be taken so
    side: int  # to move: WHITE or BLACK

    # The pieces.

    def occupied(self) -> int:
        return self.mover | self.waiter

    def pieces_of(self, side: int) -> int:
        return self.mover if side == self.side else self.waiter

    def by_kind(self) -> tuple[int, int, int, int, int, int]:
        """Give the pawns, knights, bishops, rooks, queens and kings."""
        queens = self.diagonal & self.straight
        bishops, rooks = self.diagonal ^ queens, self.straight ^ queens
        return self.pawns, self.knights, bishops, rooks, queens, self.kings

    def kind_at(self, square: int) -> int:
        piece = bit(square)
        if piece & self.pawns:
            return PAWN
        if piece & self.knights:
            return KNIGHT
        if piece & self.diagonal:
            return QUEEN if piece & self.straight else BISHOP
        return ROOK if piece & self.straight else KING if piece & self.kings else NO_PIECE

    def lacks_material(self) -> bool:
        """Say whether neither side could ever mate."""
        if self.pawns | self.straight:
            return False
        if self.knights:
            return popcount(self.knights | self.diagonal) == 1
        return self.diagonal & DARK_SQUARES == 0 or self.diagonal & ~DARK_SQUARES == 0

    # Attacks.

    def attacks_of(self, kind: int, square: int) -> int:
        """Mark what the piece on a square, which is of this kind, attacks or defends."""
        if kind == PAWN:
            return pawn_attacks(square, self.side ^ _holds(self.waiter, square))
        if kind == KNIGHT:
            return knight_attacks(square)
        if kind == BISHOP:
            return bishop_attacks(square, self.occupied())
        if kind == ROOK:
            return rook_attacks(square, self.occupied())
        if kind == QUEEN:
            return bishop_attacks(square, self.occupied()) | rook_attacks(square, self.occupied())
        return king_attacks(square) if kind == KING else 0

    def attackers(self, square: int, side: int, occupied: int) -> int:
        """Mark the pieces of a side that attack a square, if only `occupied` is in the way."""
        found = pawn_attacks(square, 1 - side) & self.pawns
        found |= (knight_attacks(square) & self.knights) | (king_attacks(square) & self.kings)
        found |= bishop_attacks(square, occupied) & self.diagonal
        found |= rook_attacks(square, occupied) & self.straight
        return found & self.pieces_of(side)

    def attacked_by(self, side: int, occupied: int) -> int:
        """Mark all that the pieces of a side attack, if only `occupied` is in the way."""
        own = self.pieces_of(side)
        attacked = all_pawn_attacks(self.pawns & own, side)
        attacked |= king_attacks(lowest_bit(self.kings & own))
        knights, diagonal, straight = self.knights & own, self.diagonal & own, self.straight & own
        while knights:
            attacked |= knight_attacks(lowest_bit(knights))
            knights = all_but_first(knights)
        while diagonal:
            attacked |= bishop_attacks(lowest_bit(diagonal), occupied)
            diagonal = all_but_first(diagonal)
        while straight:
            attacked |= rook_attacks(lowest_bit(straight), occupied)
            straight = all_but_first(straight)
        return attacked

    def threats(self) -> Threats:
        king, pinned = lowest_bit(self.kings & self.mover), 0
        near = (pawn_attacks(king, self.side) & self.pawns) | (knight_attacks(king) & self.knights)
        in_line = (diagonals(king) & self.diagonal) | (rank_and_file(king) & self.straight)
        checkers, in_line = near & self.waiter, in_line & self.waiter
        while in_line:
            slider, in_line = lowest_bit(in_line), all_but_first(in_line)
            shield = between(king, slider) & self.occupied()
            checkers |= 0 if shield else bit(slider)
            pinned |= 0 if all_but_first(shield) else shield
        allowed = EVERY_SQUARE
        if checkers:  # take the one checker or block it; two leave only the king's moves
            lines = checkers | between(king, lowest_bit(checkers))
            allowed = 0 if all_but_first(checkers) else lines
        return Threats(king, checkers, pinned, allowed & ~self.mover)

    def is_check(self) -> bool:
        return self.threats().checkers != 0

    # The legal moves.

    def targets(self, kind: int, square: int, threats: Threats) -> int:
        """Mark the squares to which the mover's piece on a square may go."""
        if kind == KING:
            return self.king_targets(threats)
        allowed = threats.allowed
        if bit(square) & threats.pinned:
            allowed &= ray(threats.king, square)
        if kind != PAWN:
            return self.attacks_of(kind, square) & allowed
        attacks = pawn_attacks(square, self.side)
        targets = (self.pushes(square) | (attacks & self.waiter)) & allowed
        if attacks & self.en_passant and self.may_take_en_passant(square):
            return targets | self.en_passant
        return targets

    def allows(self, move: int) -> bool:
        """Say whether one move is legal, without listing them all."""
        origin, target = origin_of(move), bit(target_of(move))
        if not bit(origin) & self.mover:
            return False
        kind = self.kind_at(origin)
        if promotes(kind, target) != (promotion_of(move) != NO_PIECE):
            return False
        return self.targets(kind, origin, self.threats()) & target != 0

    def pushes(self, pawn: int) -> int:
        empty = ~self.occupied()
        single = ahead(bit(pawn), self.side) & empty
        return single | (ahead(single, self.side) & empty & fourth_rank(self.side))

    def may_take_en_passant(self, pawn: int) -> bool:
        """Two pawns leave their squares at once, so look at the king afresh."""
        taken = bit(lowest_bit(self.en_passant) - forward(self.side))
        occupied = self.occupied() ^ bit(pawn) ^ taken ^ self.en_passant
        king = lowest_bit(self.kings & self.mover)
        return self.attackers(king, 1 - self.side, occupied) & ~taken == 0

    def king_targets(self, threats: Threats) -> int:
        king = threats.king
        steps = king_attacks(king) & ~self.mover
        if steps == 0:
            return 0
        occupied = self.occupied() ^ bit(king)  # it cannot hide behind itself
        danger = self.attacked_by(1 - self.side, occupied)
        targets, rooks = steps & ~danger, 0 if threats.checkers else self.castling & self.mover
        while rooks:
            rook, rooks = lowest_bit(rooks), all_but_first(rooks)
            way = 1 if rook > king else -1
            passed, target = bit(king + way), bit(king + 2 * way)
            is_barred = (between(king, rook) & occupied) | ((passed | target) & danger)
            targets |= 0 if is_barred else target
        return targets

    def captured(self, move: int) -> int:
        """Give the kind of piece that a move takes."""
        is_en_passant = self.en_passant == bit(target_of(move))
        if is_en_passant and _holds(self.pawns, origin_of(move)):
            return PAWN
        return self.kind_at(target_of(move))

    # Playing.

    def after(self, move: int) -> "Board":
        origin, target = origin_of(move), target_of(move)
        old, new = bit(origin), bit(target)
        pawns, knights = _moved(self.pawns, old, new), _moved(self.knights, old, new)
        diagonal, straight = _moved(self.diagonal, old, new), _moved(self.straight, old, new)
        kings = _moved(self.kings, old, new)
        own, other = self.mover ^ old ^ new, self.waiter & ~new
        castling, passed = self.castling & ~(old | new), 0
        if old & self.pawns:
            behind = bit(target - forward(self.side))
            if new == self.en_passant:
                pawns, other = pawns ^ behind, other ^ behind
            elif abs(target - origin) == 2 * FILES:
                passed = behind
            elif new & LAST_RANKS:
                kind, pawns = promotion_of(move), pawns ^ new
                knights |= new if kind == KNIGHT else 0
                diagonal |= new if kind in (BISHOP, QUEEN) else 0
                straight |= new if kind in (ROOK, QUEEN) else 0
        elif castling & self.mover and old & self.kings:
            castling &= ~self.mover
            if abs(target - origin) == 2:
                corner = origin + 3 if target > origin else origin - 4
                rook = bit(corner) | bit((origin + target) // 2)
                straight, own = straight ^ rook, own ^ rook
        pieces = pawns, knights, diagonal, straight, kings, other, own
        if passed and not Board(*pieces, castling, passed, 1 - self.side).has_en_passant():
            passed = 0
        return Board(*pieces, castling, passed, 1 - self.side)

    def has_en_passant(self) -> bool:
        square = lowest_bit(self.en_passant)
        takers = pawn_attacks(square, 1 - self.side) & self.pawns & self.mover
        while takers and not self.may_take_en_passant(lowest_bit(takers)):
            takers = all_but_first(takers)
        return takers != 0

    def turned(self) -> "Board":
        """Give the same pieces with the other side to move."""
        kinds = self.pawns, self.knights, self.diagonal, self.straight, self.kings
        return Board(*kinds, self.waiter, self.mover, self.castling, 0, 1 - self.side)


@portable
def _holds(pieces: int, square: int) -> int:
    return shift_right(pieces, square) & 1


@portable
def _moved(pieces: int, old: int, new: int) -> int:
    """Take any piece from the new square, and move there one that is on the old square."""
    return (pieces & ~(old | new)) | (new if pieces & old else 0)


@portable
def promotes(kind: int, targets: int) -> bool:
    return kind == PAWN and targets & LAST_RANKS != 0
