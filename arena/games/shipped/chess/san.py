"""Standard Algebraic Notation, such as e4, Nbd7, exd8=Q+ and O-O."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from arena.common.errors import InputError
from arena.common.text import listing, shorten
from arena.native.bits import item, lowest_bit
from arena.native.jit import kernel, portable

from .board import promotes
from .generation import has_a_move
from .moves import PROMOTIONS, move_between, origin_of, promotion_of, target_of
from .rules import Chess
from .squares import FILES, KING, LETTERS, NAMES, NO_PIECE, PAWN, all_but_first, bit

# All that decides how a move is written fits in one number, its *spelling*:
#     mate | check | capture | rank shown | file shown | kind of piece (3 bits) | move (11 bits)
_KIND_SHIFT = 11
_FILE, _RANK, _CAPTURE, _CHECK, _MATE = (1 << place for place in range(14, 19))

_MOVE = re.compile(r"([PNBRQK])?([a-h])?([1-8])?[-x:]?([a-h][1-8])[=/(]?([NBRQnbrq])?\)?")
_CASTLING = re.compile(r"(?i)[O0]-?[O0](-?[O0])?")
_REMARK = re.compile(r"(e\.?p\.?)?[+#!?]*$")
_PLAIN_SIGNS = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟\u2013\u2011\u00d7", "KQRBNPKQRBNP--x")


def write(state: Chess, move: int) -> str:
    """Write a legal move."""
    return text_of(_spelling(state, move, state.play(move)))


@kernel
def spell(state: Chess, moves: Any) -> None:
    """Replace each of an array of moves, which follow one another, by its spelling."""
    for place in range(len(moves)):
        move = item(moves, place)
        child = state.play(move)
        moves[place], state = _spelling(state, move, child), child


@portable
def _spelling(state: Chess, move: int, child: Chess) -> int:
    board, origin, target = state.board, origin_of(move), target_of(move)
    kind = board.kind_at(origin)
    spelling = move | kind << _KIND_SHIFT
    if board.captured(move) != NO_PIECE:
        spelling |= _CAPTURE | (_FILE if kind == PAWN else 0)
    if child.board.is_check():
        spelling |= _CHECK if has_a_move(child.board) else _MATE
    twins = board.by_kind()[kind - 1] & board.mover & ~bit(origin)
    rivals = _able(state, twins, target) if twins and kind != PAWN else 0
    shares_file = shares_rank = False
    spelling |= _FILE if rivals else 0
    while rivals:
        rival, rivals = lowest_bit(rivals), all_but_first(rivals)
        shares_file |= rival % FILES == origin % FILES
        shares_rank |= rival // FILES == origin // FILES
    if shares_file:
        return spelling | _RANK if shares_rank else spelling & ~_FILE | _RANK
    return spelling


@portable
def _able(state: Chess, pieces: int, target: int) -> int:
    """Mark those of the mover's pieces that may go to a square."""
    able, threats = 0, state.board.threats()
    while pieces:
        square, pieces = lowest_bit(pieces), all_but_first(pieces)
        targets = state.board.targets(state.board.kind_at(square), square, threats)
        able |= bit(square) if targets & bit(target) else 0
    return able


@functools.cache
def text_of(spelling: int) -> str:
    move, kind = spelling % (1 << _KIND_SHIFT), spelling % _FILE >> _KIND_SHIFT
    origin, target, promotion = origin_of(move), target_of(move), promotion_of(move)
    threat = "#" if spelling & _MATE else "+" if spelling & _CHECK else ""
    if kind == KING and abs(target - origin) == 2:
        return ("O-O" if target > origin else "O-O-O") + threat
    file, rank = tuple(NAMES[origin])
    parts = (
        LETTERS[kind] if kind != PAWN else "",
        file if spelling & _FILE else "",
        rank if spelling & _RANK else "",
        "x" if spelling & _CAPTURE else "",
        NAMES[target],
        f"={LETTERS[promotion]}" if promotion else "",
    )
    return "".join(parts) + threat


def read(state: Chess, text: str) -> int | None:
    """Give the legal move that a text means, as people type it, or None if it is not legal.

    Raise `InputError` if the text is no move, or could mean several.
    """
    word = _bare(text)
    if castling := _CASTLING.fullmatch(word) or _as_king_takes_rook(state, word):
        rank = "18"[state.board.side]
        word = f"Ke{rank}{'c' if castling[1] else 'g'}{rank}"
    found = [each for form in _forms(word) if (each := _MOVE.fullmatch(form))]
    if not found:
        raise InputError(f"{shorten(text, 30)!r} is not a move; write one such as e4, Nf3 or e7e8q")
    readings = (_meant(state, *each.groups("")) for each in found if not state.is_drawn())
    moves = next(filter(None, readings), [])
    if len(moves) > 1:
        choices = listing([write(state, move) for move in moves], 4, "or")
        raise InputError(f"{shorten(text, 30)} may be {choices}; say which")
    return moves[0] if moves else None


def is_a_move(text: str) -> bool:
    """Say whether a text has the form of one."""
    word = _bare(text)
    return bool(_CASTLING.fullmatch(word)) or any(map(_MOVE.fullmatch, _forms(word)))


def _bare(text: str) -> str:
    return _REMARK.sub("", text.strip().translate(_PLAIN_SIGNS), count=1)


def _as_king_takes_rook(state: Chess, word: str) -> re.Match[str] | None:
    """Polyglot books write castling so, as in e1h1."""
    rank, board = "18"[state.board.side], state.board
    is_at_home = board.kings & board.mover & bit(NAMES.index(f"e{rank}"))
    return re.fullmatch(f"e{rank}(?:h|(a)){rank}", word) if is_at_home else None


def _forms(word: str) -> Iterator[str]:
    """Give a move as it stands, and then with its letters in other cases, as in nf3 and E2E4."""
    yield from dict.fromkeys((word, word.capitalize(), word.lower()))


def _meant(state: Chess, letter: str, file: str, rank: str, to: str, promotion: str) -> list[int]:
    board, target, pieces = state.board, NAMES.index(to), state.board.mover
    if letter or not (file and rank):
        pieces &= board.by_kind()[LETTERS.index(letter or "P") - 1]
    pieces &= _squares_named(file or ("" if letter else to[0]), rank)
    able = _able(state, pieces, target)
    moves: list[int] = []
    while able:
        origin, able = lowest_bit(able), all_but_first(able)
        plain = move_between(origin, target)
        choices = range(plain + 1, plain + 1 + len(PROMOTIONS))
        moves += choices if promotes(board.kind_at(origin), bit(target)) else [plain]
    return [m for m in moves if promotion.upper() in ("", LETTERS[promotion_of(m)])]


@functools.cache
def _squares_named(file: str, rank: str) -> int:
    """Mark the squares of a file and a rank. Either may be empty, for any."""
    return sum(bit(n) for n, name in enumerate(NAMES) if file in name[0] and rank in name[1])
