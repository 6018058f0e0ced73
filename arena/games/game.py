"""A game: its first state, which has the rules, and a description of its moves and board."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from arena.native.jit import Function, specialised
from arena.native.moveset import MAX_MOVES

from .external.state import ExternalState
from .state import State, complete_state

Move = int | str
"""A move as users write it. Inside, a move is its index in `Game.moves`."""

Square = tuple[int, int]
"""Row and column, row 0 on top."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A game. Each field is explained in docs/extending.md."""

    name: str
    title: str
    start: Any  # a `State`, which may leave the optional methods out
    moves: tuple[Move, ...]
    shape: tuple[int, int]
    move_at: Callable[[int, int], int | None] | None
    max_plies: int
    version: int = 1
    aliases: tuple[str, ...] = ()
    notation: str = ""
    short_moves: tuple[Move, ...] = ()
    centre_order: tuple[Move, ...] = ()
    stupid_order: tuple[Move, ...] = ()
    branch_free: bool = False
    pieces: Literal["discs", "marks", "tokens", "numbers", "chessmen"] = "marks"
    lines: tuple[tuple[Square, ...], ...] = ()
    block: int = 0
    row_labels: tuple[str, ...] = ()
    column_labels: tuple[str, ...] = ()
    how_lost: str = ""
    counted: str = ""
    effect: Callable[[Any, int], str] | None = None
    why_illegal: str = "is not legal here"
    top_labels: tuple[str, ...] = ()
    label_at: Callable[[Any, int, int], str] | None = None
    owner_at: Callable[[Any, int, int], int] | None = None

    # The rest is not for plug-ins.
    family: str = ""  # the shipped rules that it follows, on whatever board
    lines_win: bool = False  # every full line ends the game, so no position that is scored has one
    exact_lines: bool = False  # a line does not win if it is part of a longer one
    reference: str = ""  # what finds it in another process, where its name may not
    files: Mapping[str, str] = field(default_factory=dict)  # the user's, with their digests
    sample: int = 0  # a checksum of a file's random games, which each process must find alike
    drawn_shape: tuple[int, int] | None = None  # where only the top left of the board is drawn
    lists_every_move: bool = True  # or else only a state can name its moves, as a class's does
    tokens: str = "♛♕"  # what the window draws on each player's token
    # Where compiled code has a state of another form: an example, and what hands it a kernel.
    start_as_compiled: Any = None
    caller: Callable[[Any], Any] | None = None

    def __post_init__(self) -> None:
        if not 0 < len(self.moves) <= MAX_MOVES:
            raise ValueError(f"{self.name}: a game has 1 to {MAX_MOVES} moves")
        if not self.is_external:
            complete_state(self.compiled_start, self.name, has_pieces=self.pieces != "numbers")
        object.__setattr__(self, "reference", self.reference or self.name)

    def __repr__(self) -> str:
        return f"<Game {self.name}>"

    @property
    def is_external(self) -> bool:
        """Are its rules a user's file or another library's, which compiled code calls?"""
        return isinstance(self.start, ExternalState)

    @cached_property
    def is_chess(self) -> bool:
        """Is it chess, which people write in FEN, SAN and PGN, and program with python-chess?"""
        return self.family == "chess"

    @cached_property
    def is_simple(self) -> bool:
        """Do the sides take turns, and is every win a loss for the side to move?"""
        kind = type(self.start)
        return kind.seat_to_move is State.seat_to_move and kind.mover_has_won is State.mover_has_won

    @property
    def compiled_start(self) -> State:
        """A state of the class that compiled code is given."""
        own: State = self.start_as_compiled or self.start
        return self.start.EXAMPLE if self.is_external else own

    def kernel(self, kernel: Function, *examples: Any) -> Function:
        """Compile a kernel that takes a state of this game, and then arguments like these."""
        compiled = specialised(kernel, self.compiled_start, *examples)
        caller = self.start.caller if self.is_external else self.caller
        return caller(compiled) if caller else compiled

    @cached_property
    def move_texts(self) -> tuple[str, ...]:
        return tuple(str(move) for move in self.moves)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {text.casefold(): index for index, text in enumerate(self.move_texts)}

    def index_of(self, move: object) -> int | None:
        """Give the index of a move given as a number or text, NumPy's kinds included."""
        return self._indices.get(str(move).strip().casefold())

    def describe_moves(self) -> str:
        return self.notation or f"one of {' '.join(self.move_texts)}"

    @property
    def has_cells(self) -> bool:
        """Without them, a position's picture is its `text`."""
        return 0 not in self.shape

    @property
    def shape_as_drawn(self) -> tuple[int, int]:
        return self.drawn_shape or self.shape

    def squares(self) -> list[Square]:
        """List the squares that are drawn."""
        rows, columns = self.shape_as_drawn
        return [(row, column) for row in range(rows) for column in range(columns)]

    @cached_property
    def squares_of_moves(self) -> dict[int, list[Square]]:
        """The squares that stand for each move. A move such as `pass` has none, and is left out."""
        found: dict[int, list[Square]] = {}
        for square in self.squares():
            if self.move_at and (move := self.move_at(*square)) is not None:
                found.setdefault(move, []).append(square)
        return found

    def centre_first(self) -> tuple[Move, ...]:
        """List every move, the most central first."""
        if self.centre_order:
            return self.centre_order
        centre = [(length - 1) / 2 for length in self.shape]
        distance = [math.inf] * len(self.moves)
        for move, squares in self.squares_of_moves.items():
            distance[move] = min(math.dist(square, centre) for square in squares)
        return tuple(self.moves[i] for i in sorted(range(len(distance)), key=distance.__getitem__))


def straight_lines(shape: tuple[int, int], length: int) -> tuple[tuple[Square, ...], ...]:
    """List every `length` squares in a row, column or diagonal."""
    rows, columns = shape
    return tuple(
        tuple((row + down * step, column + right * step) for step in range(length))
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        for row in range(rows - down * (length - 1))
        for column in range(columns)
        if 0 <= column + right * (length - 1) < columns
    )
