"""python-chess's `Board`, in plain Python for the tracer to read. None of it is ever really run.

A search scores no finished game, so the board is none. What is left out here is refused.
"""

from collections.abc import Iterator
from typing import Any

import chess

from arena.games.shipped.chess import squares

from .probes import SIZES, Probe

_ANY_PIECE = chess.Piece(chess.PAWN, chess.WHITE)
_CORNERS = {chess.WHITE: (chess.H1, chess.A1), chess.BLACK: (chess.H8, chess.A8)}
_IN_RANGE = [
    [other for other in chess.SQUARES if squares.in_range(square, other)]
    for square in chess.SQUARES
]
_FROM_THE_TOP = [chess.square_mirror(square) for square in chess.SQUARES]


# `inputs` has what these stand for.


def probe(which: Probe, first: Any = 0, second: Any = 0) -> Any:
    """Give the value of a probe."""


def mask_of(kind: Any, colour: Any) -> Any:
    """Give the bitboard of some pieces. None stands for any kind, or either colour."""


def mask_from(bits: list[Any]) -> Any:
    """Give the bitboard that has a condition for each square."""


def squares_in(mask: Any) -> Any:
    """List the squares of a bitboard, ascending."""


def present(conditions: list[Any], items: Any) -> Any:
    """List the items, each on the boards where its condition holds."""


def unknown(what: str) -> Any:
    """Give a value that must not decide the score."""


def _side(colour: Any) -> int:
    return squares.WHITE if colour else squares.BLACK


def _mask(value: Any) -> Any:
    """Read what python-chess takes for a set of squares."""
    if isinstance(value, chess.SquareSet):
        return value.mask
    if isinstance(value, int):
        return value & chess.BB_ALL
    mask = 0
    for square in value:
        mask |= chess.BB_SQUARES[square]
    return mask


class Squares(chess.SquareSet):
    def __init__(self, squares: Any = 0) -> None:
        self.mask = _mask(squares)

    def __iter__(self) -> Any:
        return squares_in(self.mask)

    def __len__(self) -> int:
        return int.bit_count(self.mask)

    def __bool__(self) -> bool:
        return bool(self.mask)

    def __contains__(self, square: Any) -> bool:
        return bool(self.mask & chess.BB_SQUARES[square])

    def __and__(self, other: Any) -> Any:
        return Squares(self.mask & _mask(other))

    def __or__(self, other: Any) -> Any:
        return Squares(self.mask | _mask(other))

    def __xor__(self, other: Any) -> Any:
        return Squares(self.mask ^ _mask(other))

    def __sub__(self, other: Any) -> Any:
        return Squares(self.mask & ~_mask(other))

    def __invert__(self) -> Any:
        return Squares(~self.mask)

    def __rand__(self, other: Any) -> Any:
        """Only a real set of squares comes first in `&`, since a number cannot."""
        return Squares(self.mask & other.mask)

    def mirror(self) -> Any:
        return Squares(mask_from([square in self for square in _FROM_THE_TOP]))

    def tolist(self) -> list[bool]:
        return [square in self for square in chess.SQUARES]

    intersection, union, difference = __and__, __or__, __sub__  # type: ignore[assignment]


class _Attacks(Squares):
    """What a piece attacks. Counting that takes one probe, and listing it one for each square."""

    def __init__(self, square: Any) -> None:
        self.square = square

    @property
    def mask(self) -> Any:  # type: ignore[override]
        square = self.square
        return mask_from([self.holds(square, other) for other in chess.SQUARES])

    def holds(self, square: Any, other: Any) -> bool:
        return other in _IN_RANGE[square] and bool(probe(Probe.ATTACKS, square, other))

    def __contains__(self, other: Any) -> bool:
        return self.holds(self.square, other)

    def __len__(self) -> int:
        return int(probe(Probe.REACH, self.square))

    def __bool__(self) -> bool:
        return len(self) > 0


class _Attackers(_Attacks):
    def __init__(self, board: "Board", colour: Any, square: Any) -> None:
        self.board, self.colour, self.square = board, colour, square

    def holds(self, square: Any, other: Any) -> bool:
        if other not in _IN_RANGE[square] or self.board.color_at(other) != self.colour:
            return False
        return bool(probe(Probe.ATTACKS, other, square))

    def __len__(self) -> int:
        return int(probe(Probe.ATTACKERS, _side(self.colour), self.square))


class _PieceMap:
    def __init__(self, board: "Board") -> None:
        self.cells = board.cells

    def items(self) -> Any:
        return self._each([(square, self._at(square)) for square in chess.SQUARES])

    def keys(self) -> Any:
        return self._each(list(chess.SQUARES))

    def values(self) -> Any:
        return self._each([self._at(square) for square in chess.SQUARES])

    def get(self, square: Any, default: Any = None) -> Any:
        return self.cells[square] if square in self else default

    def _at(self, square: Any) -> Any:
        return self.cells[square] or _ANY_PIECE  # for a square that is listed only if it has one

    def _each(self, items: list[Any]) -> Any:
        return present([cell is not None for cell in self.cells[::-1]], items[::-1])

    def __getitem__(self, square: Any) -> Any:
        if square not in self:
            raise KeyError
        return self._at(square)

    def __contains__(self, square: Any) -> bool:
        return 0 <= square < len(self.cells) and self.cells[square] is not None

    def __len__(self) -> int:
        return int.bit_count(mask_of(None, None))

    def __getattr__(self, name: str) -> Any:
        return unknown(f"`{name}` of the piece map")

    __iter__ = keys


class _Moves:
    """Moves that can be counted, but not looked at."""

    def __init__(self, which: Probe, board: "Board") -> None:
        self.which, self.board = which, board

    def count(self) -> Any:
        return probe(self.which, _side(self.board.turn), not self.board.passes)

    def __bool__(self) -> bool:
        return bool(self.count() > 0)

    def __iter__(self) -> Any:
        count, most, move = self.count(), SIZES[self.which], unknown("the moves one by one")
        return present([count > place for place in range(most)], [move] * most)

    def __contains__(self, move: Any) -> Any:
        return unknown("the moves one by one")


class _Placement:
    """The first field of a FEN."""

    def __init__(self, board: "Board") -> None:
        self.cells = board.cells

    def __iter__(self) -> Iterator[str]:
        for place, square in enumerate(_FROM_THE_TOP):
            if place and chess.square_file(square) == 0:
                yield "/"
            if self.cells[square] is not None:
                yield self.cells[square].symbol()
            if gap := probe(Probe.GAP, square):
                yield str(gap)

    def count(self, letter: str) -> Any:
        if len(letter) != 1 or not letter.isalpha():
            return unknown("the digits of a FEN")
        return sum([cell.symbol() == letter for cell in self.cells if cell is not None])

    def __contains__(self, letter: str) -> Any:
        return self.count(letter) > 0

    def __getattr__(self, name: str) -> Any:
        return unknown(f"a FEN with `{name}`")


class _Fen:
    def __init__(self, board: "Board") -> None:
        self.board = board.copy()

    def split(self, separator: str = " ") -> Any:
        rest = unknown("the later fields of a FEN")
        fields = [_Placement(self.board), "w" if self.board.turn else "b", rest, rest, rest, rest]
        return fields if separator == " " else rest

    def __getattr__(self, name: str) -> Any:
        return unknown(f"a FEN with `{name}`")


def _never(self: "Board") -> bool:
    return False


def _pieces(kind: int | None) -> Any:
    return property(lambda self: mask_of(kind, None))


class Board(chess.Board):
    def __init__(self, cells: tuple[Any, ...], turn: bool) -> None:
        self.cells, self.turn, self.mover = cells, turn, turn
        self.passes: tuple[Any, ...] = ()  # the turn before each null move
        self.chess960 = False

    def __getattr__(self, name: str) -> Any:
        return unknown(f"the board's `{name}`")

    # The pieces.

    pawns, knights, bishops, rooks, queens, kings = map(_pieces, chess.PIECE_TYPES)
    occupied = _pieces(None)

    @property
    def occupied_co(self) -> Any:  # type: ignore[override]
        return mask_of(None, chess.BLACK), mask_of(None, chess.WHITE)

    def piece_at(self, square: Any) -> Any:
        return self.cells[square]

    def piece_type_at(self, square: Any) -> Any:
        piece = self.cells[square]
        return piece and piece.piece_type

    def color_at(self, square: Any) -> Any:
        piece = self.cells[square]
        return piece and piece.color

    def pieces_mask(self, piece_type: Any, color: Any) -> Any:
        assert piece_type in chess.PIECE_TYPES
        return mask_of(piece_type, (False, True)[color])

    def pieces(self, piece_type: Any, color: Any) -> Any:
        return Squares(self.pieces_mask(piece_type, color))

    def piece_map(self, *, mask: Any = None) -> Any:
        return _PieceMap(self) if mask is None else unknown("a part of the piece map")

    def piece_count(self) -> int:
        return int.bit_count(self.occupied)

    def king(self, color: Any) -> Any:
        return probe(Probe.KING_SQUARE, _side(color))

    # Attacks and moves.

    def attacks(self, square: Any) -> Any:
        return _Attacks(square)

    def attacks_mask(self, square: Any) -> Any:
        return _Attacks(square).mask

    def attackers(self, color: Any, square: Any) -> Any:  # type: ignore[override]
        return _Attackers(self, color, square)

    def attackers_mask(self, color: Any, square: Any) -> Any:  # type: ignore[override]
        return _Attackers(self, color, square).mask

    def is_attacked_by(self, color: Any, square: Any) -> bool:  # type: ignore[override]
        return bool(_Attackers(self, color, square))

    def is_pinned(self, color: Any, square: Any) -> bool:
        return bool(probe(Probe.IS_PINNED, _side(color), square))

    def is_check(self) -> bool:
        return self.turn == self.mover and bool(probe(Probe.IS_CHECK))

    @property
    def legal_moves(self) -> Any:
        return _Moves(Probe.LEGAL_MOVES, self)

    @property
    def pseudo_legal_moves(self) -> Any:
        return _Moves(Probe.PSEUDO_LEGAL_MOVES, self)

    def generate_legal_moves(self) -> Any:  # type: ignore[override]
        return iter(self.legal_moves)

    def generate_pseudo_legal_moves(self) -> Any:  # type: ignore[override]
        return iter(self.pseudo_legal_moves)

    def has_kingside_castling_rights(self, color: Any) -> bool:
        return bool(probe(Probe.MAY_CASTLE, _CORNERS[color][0]))

    def has_queenside_castling_rights(self, color: Any) -> bool:
        return bool(probe(Probe.MAY_CASTLE, _CORNERS[color][1]))

    def has_castling_rights(self, color: Any) -> bool:
        return self.has_kingside_castling_rights(color) or self.has_queenside_castling_rights(color)

    # The end of the game. Only a function that has passed the turn can see one.

    is_checkmate = is_insufficient_material = is_variant_end = _never
    is_variant_win = is_variant_loss = is_variant_draw = _never
    is_seventyfive_moves = is_fivefold_repetition = _never

    def has_insufficient_material(self, color: Any) -> bool:
        """Say whether that side could not mate even with the other's help."""
        own, others = self.occupied_co[color], self.occupied_co[not color]
        if own & (self.pawns | self.rooks | self.queens):
            return False
        if own & self.knights:
            return int.bit_count(own) == 2 and not others & ~(self.kings | self.queens)
        on_both = self.bishops & chess.BB_DARK_SQUARES and self.bishops & chess.BB_LIGHT_SQUARES
        return not (own & self.bishops and (on_both or self.pawns | self.knights))

    def is_stalemate(self) -> bool:
        return not self.is_as_given() and not self.is_check() and not self.legal_moves

    def is_fifty_moves(self) -> Any:
        return self.if_as_given(False)

    def is_repetition(self, count: int = 3) -> Any:
        return self.if_as_given(count < 3 and probe(Probe.TIMES_SEEN) >= count - 1)

    def can_claim_threefold_repetition(self) -> Any:
        return self.if_as_given(bool(probe(Probe.CAN_CLAIM_REPETITION)))

    def can_claim_fifty_moves(self) -> Any:
        return self.if_as_given(bool(probe(Probe.CAN_CLAIM_FIFTY_MOVES)))

    def can_claim_draw(self) -> Any:
        return self.can_claim_fifty_moves() or self.can_claim_threefold_repetition()

    def is_game_over(self, *, claim_draw: bool = False) -> Any:
        return self.is_stalemate() or (claim_draw and self.can_claim_draw())

    def result(self, *, claim_draw: bool = False) -> str:
        return "1/2-1/2" if self.is_game_over(claim_draw=claim_draw) else "*"

    def outcome(self, *, claim_draw: bool = False) -> Any:
        if self.is_stalemate():
            return _Draw(chess.Termination.STALEMATE)
        if claim_draw and self.can_claim_fifty_moves():
            return _Draw(chess.Termination.FIFTY_MOVES)
        if claim_draw and self.can_claim_threefold_repetition():
            return _Draw(chess.Termination.THREEFOLD_REPETITION)
        return None

    # The counters.

    @property
    def halfmove_clock(self) -> Any:  # type: ignore[override]
        return self.if_as_given(probe(Probe.CLOCK))

    @property
    def fullmove_number(self) -> Any:  # type: ignore[override]
        return unknown("a counter after a null move") if self.passes else probe(Probe.PLY) // 2 + 1

    def ply(self) -> Any:
        return self.if_as_given(probe(Probe.PLY))

    def is_as_given(self) -> bool:
        return self.turn == self.mover and not self.passes

    def if_as_given(self, value: Any) -> Any:
        return value if self.is_as_given() else unknown("the game's past after passing the turn")

    # Changes.

    def push(self, move: Any) -> None:
        if not move:
            self.passes, self.turn = (*self.passes, self.turn), not self.turn
        else:
            bool(unknown("the board after another move"))

    def pop(self) -> Any:
        if not self.passes:
            bool(unknown("the board before its last move"))
        self.passes, self.turn = self.passes[:-1], self.passes[-1]
        return chess.Move.null()

    def copy(self, *, stack: Any = True) -> Any:
        board = Board(self.cells, self.mover) if stack is True else _Bare(self.cells, self.mover)
        board.turn, board.passes = self.turn, self.passes
        return board

    def __copy__(self) -> Any:
        return self.copy(stack=False)

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy()

    # Text.

    def __str__(self) -> str:
        letters = [self.cells[s].symbol() if self.cells[s] else "." for s in _FROM_THE_TOP]
        return "\n".join(" ".join(letters[start : start + 8]) for start in range(0, 64, 8))

    def fen(self) -> Any:  # type: ignore[override]
        return _Fen(self)

    def board_fen(self) -> Any:  # type: ignore[override]
        return _Placement(self)


class _Bare(Board):
    """A copy without the moves that led to it."""

    def is_repetition(self, count: int = 3) -> Any:
        return count < 2

    def can_claim_threefold_repetition(self) -> Any:
        return False

    def copy(self, *, stack: Any = True) -> Any:
        return super().copy(stack=False)


class _Draw:
    def __init__(self, termination: chess.Termination) -> None:
        self.termination, self.winner = termination, None

    def result(self) -> str:
        return "1/2-1/2"


def _board_from(fen: Any = None) -> Any:
    if isinstance(fen, _Fen) and fen.board.is_as_given():
        return fen.board.copy(stack=False)
    return unknown("another board")


def _first_square(mask: Any) -> Any:
    return next(iter(squares_in(mask)), -1)


def _last_square(mask: Any) -> Any:
    return next(iter(squares_in(mask)[::-1]), -1)


IN_PLACE_OF: dict[Any, Any] = {
    chess.Board: _board_from,
    chess.SquareSet: Squares,
    chess.scan_forward: lambda mask: iter(squares_in(mask)),
    chess.scan_reversed: lambda mask: iter(squares_in(mask)[::-1]),
    chess.lsb: _first_square,
    chess.msb: _last_square,
}
