"""The symbols that a function may have for an empty cell and for the players."""

import collections
import enum
import itertools
from collections.abc import Iterable
from typing import Any

NUMBERED_SIDES = [(1, 2), (1, -1), (0, 1), (True, False)]

_BLANKS = (" ", ".", "-", "_", "", "0", "*", "+", "e", "E", "n", "N", "empty", "EMPTY", "\u00b7")
_BEGINNERS = ("x", "b", "r", "black", "red", "dark", "1", "a", "player1", "p1", "\u25cf")
_MOST_WORDS, _LONGEST_WORD = 5, 12
_COLOURS = (
    "x",
    "o",
    "b",
    "w",
    "r",
    "y",
    "black",
    "white",
    "red",
    "yellow",
    "blue",
    "dark",
    "light",
)


def is_blank(value: Any) -> bool:
    if isinstance(value, enum.Enum):
        return any(word in value.name.lower() for word in ("empty", "none", "blank", "free"))
    return isinstance(value, str) and value in _BLANKS


def words_in(values: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """Pick out the likeliest symbols for an empty cell, and for a player, that are no numbers."""
    counts: collections.Counter[Any] = collections.Counter()
    for value in values:
        if isinstance(value, enum.Enum):
            counts[value] += 3
        elif (
            isinstance(value, str)
            and len(value) <= _LONGEST_WORD
            and (len(value) < 2 or " " not in value.strip())
        ):
            is_a_pattern = len(value) > 2 and len(set(value)) <= min(3, len(value) - 1)
            counts.update(
                set(value)
                if is_a_pattern and (not value.isalpha() or len(set(value)) == 1)
                else [value]
            )
    ranked = sorted(counts, key=lambda word: (-_likeliness(word), -counts[word]))
    blanks = [word for word in ranked if is_blank(word)]
    return blanks[:3], [word for word in ranked if not is_blank(word)][:_MOST_WORDS]


def _likeliness(word: Any) -> int:
    if isinstance(word, enum.Enum):
        return 3
    return 2 * (word.lower() in _COLOURS) + (
        len(word) == 1 and (word.isalnum() or not word.isascii())
    )


def pairs_of(words: list[Any]) -> list[tuple[Any, Any]]:
    """Pair up words for the players, with the one that usually begins first."""
    pairs = [
        (b, a) if _begins(b) and not _begins(a) else (a, b)
        for a, b in itertools.combinations(words, 2)
        if type(a) is type(b) and (isinstance(a, enum.Enum) or (len(a) == 1) == (len(b) == 1))
    ]
    # A function may name one side alone, and take any other value for the other.
    alone = [(word, _other_than(word)) for word in words[:2] if type(word) is str]
    return pairs + [pair for pair in alone if not any(pair[0] in each for each in pairs)]


def _begins(word: Any) -> bool:
    return str(getattr(word, "name", word)).lower() in _BEGINNERS


def _other_than(word: str) -> str:
    usual = {
        "x": "o",
        "o": "x",
        "b": "w",
        "w": "b",
        "r": "y",
        "y": "r",
        "black": "white",
        "white": "black",
        "dark": "light",
        "light": "dark",
        "red": "yellow",
        "yellow": "red",
    }
    other = usual.get(word.lower(), "?" if len(word) == 1 else "other")
    return other.upper() if word.isupper() else other.title() if word.istitle() else other
