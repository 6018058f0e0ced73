"""What a game must provide: a state with its rules, and a description of its moves and board."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol, Self

from ..native.jit import portable
from ..native.moveset import MAX_MOVES, MoveSet, is_empty

# What a cell holds, seen from the side to move.
EMPTY, MOVER, WAITER, BLOCKED = 0, 1, 2, 3

Move = int | str
"""A move as users write it. Inside, a move is its index in `Game.moves`."""

Square = tuple[int, int]
"""Row and column, row 0 on top."""


class State(Protocol):
    """A `NamedTuple` of 64-bit integers whose methods run as Python and compiled.

    The two sides take turns. A state that is not lost and has no legal move is a draw.
    """

    def legal(self) -> MoveSet:
        """The moves of the side to move. Never trusted in a lost state."""

    def play(self, move: int) -> Self:
        """The state after a legal move."""

    def lost(self) -> bool:
        """Has the side to move lost?"""

    def cell(self, row: int, column: int) -> int:
        """EMPTY, MOVER, WAITER or BLOCKED."""

    def __iter__(self) -> Iterator[int]: ...


@portable
def is_over(state: State) -> bool:
    return state.lost() or is_empty(state.legal())


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A game. Each field is explained in docs/extending.md."""

    name: str
    title: str
    start: State
    moves: tuple[Move, ...]
    shape: tuple[int, int]
    move_at: Callable[[int, int], int | None]
    max_plies: int
    version: int = 1
    aliases: tuple[str, ...] = ()
    notation: str = ""
    short_moves: tuple[Move, ...] = ()
    centre_order: tuple[Move, ...] = ()
    stupid_order: tuple[Move, ...] = ()
    branch_free: bool = False
    pieces: Literal["discs", "marks", "tokens"] = "marks"
    lines: tuple[tuple[Square, ...], ...] = ()
    block: int = 0
    row_labels: tuple[str, ...] = ()
    column_labels: tuple[str, ...] = ()
    how_lost: str = ""
    why_illegal: str = "is not legal here"

    def __post_init__(self) -> None:
        if not 0 < len(self.moves) <= MAX_MOVES:
            raise ValueError(f"{self.name}: a game has 1 to {MAX_MOVES} moves")
        if not all(type(field) is int for field in self.start):
            raise ValueError(f"{self.name}: every field of a state must be an int")
        portable(type(self.start))

    def __repr__(self) -> str:
        return f"<Game {self.name}>"

    @cached_property
    def move_texts(self) -> tuple[str, ...]:
        return tuple(str(move) for move in self.moves)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {text.casefold(): index for index, text in enumerate(self.move_texts)}

    def index_of(self, move: object) -> int | None:
        """The index of a move given as a number or text, NumPy's kinds included."""
        return self._indices.get(str(move).strip().casefold())

    def describe_moves(self) -> str:
        return self.notation or f"one of {' '.join(self.move_texts)}"

    def squares(self) -> list[Square]:
        rows, columns = self.shape
        return [(row, column) for row in range(rows) for column in range(columns)]

    def centre_first(self) -> tuple[Move, ...]:
        """Every move, the most central first."""
        if self.centre_order:
            return self.centre_order
        centre = [(length - 1) / 2 for length in self.shape]
        distance = [math.inf] * len(self.moves)
        for square in self.squares():
            if (move := self.move_at(*square)) is not None:
                distance[move] = min(distance[move], math.dist(square, centre))
        return tuple(self.moves[i] for i in sorted(range(len(distance)), key=distance.__getitem__))


def straight_lines(shape: tuple[int, int], length: int) -> tuple[tuple[Square, ...], ...]:
    """Every `length` squares in a row, column or diagonal."""
    rows, columns = shape
    return tuple(
        tuple((row + down * step, column + right * step) for step in range(length))
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        for row in range(rows - down * (length - 1))
        for column in range(columns)
        if 0 <= column + right * (length - 1) < columns
    )
