"""The symbols that a function may have for an empty cell and for the players."""

import collections
import enum
import itertools
import re
from collections.abc import Callable, Iterable
from typing import Any

Pair = tuple[Any, Any]  # for the first player and the second

NUMBERED_SIDES: list[Pair] = [(1, 2), (1, -1), (0, 1), (True, False)]

_LETTERS = ("e", "E", "n", "N")
_BLANKS = (" ", ".", "-", "_", "", "0", "*", "+", "\u00b7", *_LETTERS)
_FOR_NOTHING = ("empty", "none", "blank", "free")
_BEGINNERS = ("x", "b", "r", "black", "red", "dark", "1", "a", "player1", "p1", "\u25cf")
_USUAL = {"x": "o", "b": "w", "r": "y", "black": "white", "dark": "light", "red": "yellow"}
_OTHER = _USUAL | {second: first for first, second in _USUAL.items()}
_COLOURS = {*_OTHER, "blue"}
_MOST_BLANKS, _MOST_WORDS, _LONGEST_WORD = 3, 5, 16


def is_blank(value: Any) -> bool:
    name = value.name if isinstance(value, enum.Enum) else value if type(value) is str else "?"
    return value in _BLANKS or any(word in name.lower() for word in _FOR_NOTHING)


def words_in(values: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """Pick out the likeliest symbols for an empty cell, and for a player, that are no numbers."""
    counts: collections.Counter[Any] = collections.Counter()
    for value in values:
        if isinstance(value, enum.Enum):
            counts[value] += 3
        elif isinstance(value, str) and len(value) <= _LONGEST_WORD and not _is_a_phrase(value):
            counts.update(sorted(set(value)) if _is_a_pattern(value) else [value])
    ranked = sorted(counts, key=lambda word: (-_likeliness(word), -counts[word]))
    blanks = list(filter(is_blank, ranked))
    sure = [each for each in blanks if each not in _LETTERS] or blanks  # N may be for noir
    return blanks[:_MOST_BLANKS], [word for word in ranked if word not in sure][:_MOST_WORDS]


def _is_a_phrase(text: str) -> bool:
    """Say whether text is a phrase, a part of one such as `_open`, or a word for `float`."""
    if text.lower().lstrip("+-") in ("inf", "infinity", "nan"):
        return True
    is_a_part = text.strip("_") != text and not _is_a_pattern(text) and text != "_"
    return " " in text.strip() or is_a_part


def _is_a_pattern(text: str) -> bool:
    """Say whether text looks like a row of cells, such as `xxx` or `.xx.`."""
    letters = len(set(text))
    if re.fullmatch("#[0-9a-fA-F]{6}", text):  # a colour
        return False
    return len(text) > max(2, letters) and letters <= 3 and (letters == 1 or not text.isalpha())


def _likeliness(word: Any) -> int:
    if isinstance(word, enum.Enum):
        return 3
    is_a_letter = len(word) == 1 and (word.isalnum() or not word.isascii())
    return 2 * (_first_word(word) in _COLOURS) + is_a_letter


def pairs_of(words: list[Any]) -> list[Pair]:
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
    return _first_word(getattr(word, "name", word)) in _BEGINNERS


def _first_word(name: str) -> str:
    return name.lower().partition("_")[0]


def _other_than(word: str) -> str:
    other = _OTHER.get(word.lower(), "?" if len(word) == 1 else "other")
    return other.upper() if word.isupper() else other.title() if word.istitle() else other


def may_be_a_side(value: Any) -> bool:
    """Say whether a value could be a side, unlike a weight named `turn_bonus` or a table."""
    if isinstance(value, int | float):
        return value in (-1, 0, 1, 2)
    return not isinstance(value, list | dict)


def is_among(value: Any, values: Iterable[Any]) -> bool:
    """As `in`, but 1 is not True."""
    return any(type(each) is type(value) and each == value for each in values)


def distinct(values: Iterable[Any], key: Callable[[Any], object] = repr) -> list[Any]:
    """Drop repeats by a key, which can tell 1 from True and needs no hashable values."""
    return list({key(each): each for each in values}.values())


def beginning_with(firsts: list[Any], pairs: Iterable[Pair]) -> list[Pair]:
    """Turn round each pair whose second is one of these."""
    return [(b, a) if is_among(b, firsts) else (a, b) for a, b in pairs]
