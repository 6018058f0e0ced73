"""The moves of a game so far. Adding one costs the same, however long the game is."""

from collections.abc import Iterator, Sequence
from typing import Any

Line = Sequence[int]

_LONGEST_TUPLE = 512  # longer than any shipped game


def extended(line: Line, move: int) -> Line:
    return (*line, move) if len(line) < _LONGEST_TUPLE else _LongLine(line, move)


class _LongLine(Sequence[int]):
    """It shares all but its last move with the line that it extends, and acts as a tuple."""

    __slots__ = ("_earlier", "_last", "_length")

    def __init__(self, earlier: Line, last: int) -> None:
        self._earlier, self._last, self._length = earlier, last, len(earlier) + 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[int]:
        line: Line = self
        latest_first = []
        while isinstance(line, _LongLine):
            latest_first.append(line._last)
            line = line._earlier
        return iter((*line, *reversed(latest_first)))

    def __getitem__(self, index: Any) -> Any:
        return self._last if index == -1 else tuple(self)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | _LongLine) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (list(self),)
