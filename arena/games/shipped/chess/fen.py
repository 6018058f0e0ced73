"""Forsyth-Edwards Notation: a position that is set up, with no moves that lead to it."""

import functools
import re

from arena.common.errors import InputError
from arena.common.text import shorten
from arena.native.bits import lowest_bit, popcount

from .board import Board
from .rules import Chess
from .squares import (
    BLACK,
    COLOURS,
    FILES,
    LAST_RANKS,
    LETTERS,
    NAMES,
    RANKS,
    WHITE,
    bit,
    forward,
    mask,
    square_at,
)

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

_SIDES = "wb"
_HOMES = {"K": ("e1", "h1"), "Q": ("e1", "a1"), "k": ("e8", "h8"), "q": ("e8", "a8")}
_MOST_PIECES, _MOST_PAWNS = 16, 8


@functools.lru_cache(maxsize=1024)
def read(fen: str) -> Chess:
    """Read a FEN of six fields. Raise `InputError` unless a game could go on from there."""
    placement, side, castling, en_passant, clock, move = fen.split()
    try:
        board = _board(_letters(placement), side, castling, en_passant)
        _check_pieces(board)
    except ValueError as error:
        raise InputError(f"the FEN {shorten(fen, 100)!r} {error}") from None
    return Chess(board, int(clock), 2 * max(int(move) - 1, 0) + board.side, 0, 0, 0, ())


def write(state: Chess) -> str:
    board = state.board
    rows = ("".join(letter_at(board, square_at(r, c)) for c in range(FILES)) for r in range(RANKS))
    placement = re.sub(" +", lambda gap: str(len(gap[0])), "/".join(rows))
    rights = (key for key, (_, rook) in _HOMES.items() if board.castling & bit(NAMES.index(rook)))
    en_passant = NAMES[lowest_bit(board.en_passant)] if board.en_passant else "-"
    counters = f"{state.clock} {state.ply // 2 + 1}"
    return f"{placement} {_SIDES[board.side]} {''.join(rights) or '-'} {en_passant} {counters}"


def letter_at(board: Board, square: int) -> str:
    """Give a capital for a piece of White's, a small letter for one of Black's, or a space."""
    letter = LETTERS[board.kind_at(square)]
    return letter if bit(square) & board.pieces_of(WHITE) else letter.lower()


def _letters(placement: str) -> str:
    """Give the letter on each square, from a1 on."""
    if stray := re.search("[^1-8pnbrqkPNBRQK/]", placement):
        raise ValueError(f"has {stray[0]!r}, which is no piece")
    rows = re.sub(r"\d", lambda count: " " * int(count[0]), placement).split("/")
    if len(rows) != RANKS or any(len(row) != FILES for row in rows):
        raise ValueError("does not have eight ranks of eight squares")
    return "".join(reversed(rows))


def _board(letters: str, to_move: str, castling: str, en_passant: str) -> Board:
    if to_move.lower() not in ("w", "b"):
        raise ValueError("needs w or b after the pieces, for the side to move")
    side, by_letter = _SIDES.index(to_move.lower()), dict.fromkeys(LETTERS + LETTERS.lower(), 0)
    for square, letter in enumerate(letters):
        by_letter[letter] |= bit(square)
    kinds = (sum(map(by_letter.__getitem__, own)) for own in ("Pp", "Nn", "BbQq", "RrQq", "Kk"))
    colours = [sum(map(by_letter.__getitem__, own)) for own in ("PNBRQK", "pnbrqk")]
    if by_letter["K"] == 0 or by_letter["k"] == 0 or letters.lower().count("k") > 2:
        raise ValueError("must have one king of each colour")
    board = Board(*kinds, colours[side], colours[1 - side], _rooks(letters, castling), 0, side)  # type: ignore[call-arg]
    return board if en_passant == "-" else _with_en_passant(board, en_passant)


def _rooks(letters: str, castling: str) -> int:
    """Mark the rooks that may castle."""
    rooks = set()
    for right in castling.strip("-"):
        king, rook = map(NAMES.index, _HOMES.get(right, ("a1", "a1")))
        if letters[king] + letters[rook] != ("KR" if right.isupper() else "kr"):
            raise ValueError(
                f"has the castling right {right}, but not that king and rook at home. "
                "Take it out; arena plays no Chess960"
            )
        rooks.add(rook)
    return mask(rooks)


def _with_en_passant(board: Board, name: str) -> Board:
    if not re.fullmatch("[a-h]3" if board.side == BLACK else "[a-h]6", name):
        raise ValueError(f"has {name!r} where - or an en passant square belongs")
    square = NAMES.index(name)
    has_pawn = bit(square - forward(board.side)) & board.pawns & board.waiter
    if not has_pawn or bit(square) & board.occupied():
        raise ValueError(f"has the en passant square {name}, which no pawn has just passed")
    passed = board._replace(en_passant=bit(square))
    return passed if passed.has_en_passant() else board


def _check_pieces(board: Board) -> None:
    for side, colour in enumerate(COLOURS):
        pieces = board.pieces_of(side)
        if popcount(pieces) > _MOST_PIECES or popcount(pieces & board.pawns) > _MOST_PAWNS:
            raise ValueError(f"gives {colour} more than sixteen pieces, or more than eight pawns")
    if board.pawns & LAST_RANKS:
        raise ValueError("has a pawn on the first or the last rank")
    king = lowest_bit(board.kings & board.waiter)
    if board.attackers(king, board.side, board.occupied()):
        raise ValueError(f"has {COLOURS[1 - board.side]} in check, though it is not to move")
