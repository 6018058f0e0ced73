"""A position as people write it: perhaps a FEN, and then moves, bare or as in a PGN."""

import re

from arena.common.errors import InputError
from arena.common.text import shorten

EPD_FIELDS = 4

_COUNTER = r"(?:\ +(\d{1,4})(?![\w./-]))?"
_FIELDS = (
    rf"(?<![\w/])(\w{{1,9}}(?:/\w{{1,9}}){{5,}})(?:\s+(\w+)\s+([\w-]+)\s+([\w-]+))?{_COUNTER * 2}"
)
_FEN, _LEADING_FEN = (
    re.compile(_FIELDS),
    re.compile(rf"(?i)\s*(?:position\s+)?(?:fen\s+)?{_FIELDS}"),
)
_COMMANDS = re.compile(r"(?i)^\s*(position\s+)?(startpos\b)?\s*(moves\b)?")
_WORDS = re.compile(
    r"""(?x)
    \{[^}]*\} | \$\d+ | e\.p\.               # a comment or a remark
    | (?:1-0|0-1|1/2-1/2|½-½|\*)(?![\w-])    # a result
    | \d+\s*[.…]+ | [.…]+ | \d+(?=\s+[A-Za-z])  # a move's number
    | ( [(){}] | [^\s(){},;$]+ )
    """
)
_JUDGEMENT = re.compile(r"[-+=/!?±∓⩲⩱∞]+")


def find_fen(text: str) -> re.Match[str] | None:
    return _FEN.search(text) if "/" in text else None


def split_fen(text: str) -> tuple[str, str]:
    """Give the FEN that a text starts with, with all six fields, or else ""; and the rest."""
    if not (found := _LEADING_FEN.match(text)):
        return "", text
    *fields, clock, move = found.groups()
    if None in fields:
        raise InputError(
            f"the FEN {shorten(text.strip(), 100)!r} needs the side to move, the castling rights "
            "and the en passant square after the pieces, as in: w KQkq -"
        )
    return " ".join([*fields, clock or "0", move or "1"]), text[found.end() :]


def main_line(text: str) -> list[str]:
    """List the moves, without their numbers, comments, variations and the result."""
    moves, depth = [], 0
    for word in filter(None, _WORDS.findall(_COMMANDS.sub("", text, count=1))):
        depth += (word == "(") - (word == ")")
        if word in "{}" or depth < 0:
            raise InputError(f"{shorten(text.strip())!r} has a {word} without its partner")
        if not (depth or word == ")" or _JUDGEMENT.fullmatch(word)):
            moves.append(word)
    if depth:
        raise InputError(f"{shorten(text.strip())!r} has a ( without its partner")
    return moves


def numbered(moves: list[str], first_ply: int) -> str:
    """Write moves with their numbers, as in `1. e4 e5 2. Nf3`."""
    number, lead = first_ply // 2 + 1, []
    if first_ply % 2 and moves:
        lead, moves, number = [f"{number}... {moves[0]}"], moves[1:], number + 1
    pairs = zip(moves[::2], [*moves[1::2], ""], strict=False)
    turns = [f"{n}. {white} {black}" for n, (white, black) in enumerate(pairs, number)]
    return " ".join(lead + turns).rstrip()
