"""What a game file may say beside its rules."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from arena.common.errors import InputError
from arena.common.text import listing, shorten
from arena.games.game import Move, Square, straight_lines
from arena.native.moveset import MAX_MOVES

OPTIONAL_NAMES = (
    *("MOVE_NAMES", "MAX_PLIES", "BOARD_HOLDS", "DRAWN_SHAPE", "CELL_LABELS"),
    *("ROW_LABELS", "COLUMN_LABELS", "TITLE", "LINE_LENGTH", "COMPILE", "SCORED_FOR"),
)
LAST_MOVER = "last mover"

_PIECES = ("discs", "marks", "numbers")
_LARGEST_LIMIT = 100_000


class OptionalNames:
    """Each method checks one optional name of a game's file, and gives its value or default."""

    def __init__(self, values: Mapping[str, Any], file: str) -> None:
        self._values, self._file = values, file

    def title(self, default: str) -> str:
        return str(self._values.get("TITLE", default))

    def may_compile(self) -> bool:
        return bool(self._values.get("COMPILE", True))

    def _wrong(self, name: str, wanted: str) -> InputError:
        given = shorten(repr(self._values[name]), 40)
        return InputError(f"{self._file}: {name} must be {wanted}, not {given}")

    def moves(self) -> tuple[Move, ...]:
        given = self._values.get("MOVE_NAMES")
        if given is None:
            return tuple(range(MAX_MOVES))
        if isinstance(given, dict) and set(given) <= set(range(MAX_MOVES)):
            names = tuple(str(given[move]) if move in given else move for move in range(MAX_MOVES))
        elif isinstance(given, list | tuple) and 0 < len(given) <= MAX_MOVES:
            names = tuple(map(str, given))
        else:
            raise self._wrong("MOVE_NAMES", "a list of names, or a dict of them by move")
        for name, count in Counter(str(name).casefold() for name in names).items():
            if count > 1 or not re.fullmatch(r"\S+", name) or not name.isprintable():
                problem = "names two moves" if count > 1 else "is not one word"
                raise InputError(f"{self._file}: in MOVE_NAMES, {shorten(name)!r} {problem}")
        return names

    def max_plies(self) -> int:
        limit = self._values.get("MAX_PLIES")
        if limit is not None and limit not in range(1, _LARGEST_LIMIT + 1):
            raise self._wrong("MAX_PLIES", f"a whole number from 1 to {_LARGEST_LIMIT:,}")
        return int(limit or 0)

    def scored_for(self, sides: tuple[int, int]) -> Any:
        given, choices = self._values.get("SCORED_FOR"), ("side to move", LAST_MOVER, *sides)
        if given is not None and given not in choices:
            raise self._wrong("SCORED_FOR", listing([*map(repr, choices)], 4, conjunction="or"))
        return given

    def drawn(self, shape: tuple[int, int]) -> tuple[int, int]:
        rows, columns = shape
        given = self._values.get("DRAWN_SHAPE", (rows, columns))
        fitting = list(itertools.product(range(1, rows + 1), range(1, columns + 1)))
        if not isinstance(given, list | tuple) or tuple(given) not in fitting:
            raise self._wrong("DRAWN_SHAPE", f"(rows, columns), at most ({rows}, {columns})")
        return int(given[0]), int(given[1])

    def pieces(self) -> Any:
        given = self._values.get("BOARD_HOLDS")
        if given is not None and given not in _PIECES:
            raise self._wrong("BOARD_HOLDS", listing([*map(repr, _PIECES)], conjunction="or"))
        return given

    def lines(self, shape: tuple[int, int]) -> tuple[tuple[Square, ...], ...]:
        length = self._values.get("LINE_LENGTH")
        if length is not None and length not in range(2, max(shape) + 1):
            raise self._wrong("LINE_LENGTH", f"a whole number from 2 to {max(shape)}")
        return straight_lines(shape, int(length)) if length else ()

    def symbols(self) -> dict[int, str]:
        given = self._values.get("CELL_LABELS", {})
        if not isinstance(given, dict) or not all(isinstance(key, int) for key in given):
            raise self._wrong("CELL_LABELS", 'a dict from numbers to texts, such as {3: "K"}')
        return {content: str(label) for content, label in given.items()}

    def labels(self, name: str, count: int) -> tuple[str, ...]:
        given = self._values.get(name)
        if given is not None and not (isinstance(given, Sequence) and len(given) == count):
            raise self._wrong(name, f"a list of {count} labels")
        return tuple(map(str, given or ()))
