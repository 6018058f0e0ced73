"""Isolation on any board, with knights or queens. Its `wide` bitboards are as drawn in `grid`."""

from typing import NamedTuple

from arena.common.errors import InputError
from arena.games.family import Family, GameOption, board_in_words, letters, numbers, square_names
from arena.games.game import Game
from arena.games.state import BLOCKED, EMPTY, MOVER, WAITER
from arena.native.bits import word
from arena.native.jit import portable
from arena.native.wide import Wide, popcount

from .isolation import ISOLATION

NOWHERE = -1  # the square of a piece that is not yet on the board
_SIDES = range(1, 12)


class Board(NamedTuple):
    columns: int
    squares: int  # all of them
    not_first_file: int
    not_last_file: int


@portable
def _sideways(squares: int, board: Board) -> tuple[int, int]:
    return (squares << 1) & board.not_first_file, (squares >> 1) & board.not_last_file


@portable
def _up_and_down(squares: int, ranks: int, board: Board) -> int:
    step = ranks * board.columns
    return ((squares << step) | (squares >> step)) & board.squares


@portable
def _jumps(squares: int, board: Board) -> int:
    east, west = _sideways(squares, board)
    far = _sideways(east, board)[0] | _sideways(west, board)[1]
    return _up_and_down(east | west, 2, board) | _up_and_down(far, 1, board)


@portable
def _steps(squares: int, board: Board) -> int:
    east, west = _sideways(squares, board)
    return east | west | _up_and_down(squares | east | west, 1, board)


@portable
def _slide(squares: int, step: int, free_going_up: int, free_going_down: int) -> int:
    reach, up, down = squares & 0, squares, squares
    while up | down != 0:
        up, down = (up << step) & free_going_up, (down >> step) & free_going_down
        reach |= up | down
    return reach


@portable
def _slides(squares: int, free: int, board: Board) -> int:
    east, west, up = free & board.not_first_file, free & board.not_last_file, board.columns
    straight = _slide(squares, 1, east, west) | _slide(squares, up, free, free)
    return straight | _slide(squares, up + 1, east, west) | _slide(squares, up - 1, west, east)


def _build(rows: int, columns: int, piece: str, start: str) -> Game:
    size, is_knight = rows * columns, piece == "knight"
    if size < 2:
        raise InputError("the board needs a square for each piece")
    everywhere, first_file = (1 << size) - 1, sum(1 << (columns * rank) for rank in range(rows))
    masks = everywhere, everywhere & ~first_file, everywhere & ~(first_file << (columns - 1))
    board, first_square = Board(columns, *(Wide(mask, size) for mask in masks)), Wide(1, size)

    class Pieces(NamedTuple):
        """A state with the same methods as `Isolation`, where they are explained."""

        taken: int = Wide(0, size)
        mover: int = NOWHERE
        waiter: int = NOWHERE

        def legal(self) -> int:
            return self.reach(self.mover, self.taken)

        def play(self, move: int) -> "Pieces":
            return Pieces(self.taken | self.bit(move), self.waiter, move)

        def lost(self) -> bool:
            return self.legal() == 0

        def cell(self, row: int, column: int) -> int:
            square = columns * (rows - 1 - row) + column
            if square == self.mover or square == self.waiter:
                return MOVER if square == self.mover else WAITER
            return BLOCKED if word(self.taken >> square) & 1 else EMPTY

        def move_counts(self) -> tuple[int, int]:
            return popcount(self.legal()), popcount(self.reach(self.waiter, self.taken))

        def bit(self, square: int) -> int:
            return first_square << square

        def reach(self, square: int, taken: int) -> int:
            if square == NOWHERE:
                return board.squares & ~taken
            return self.one_move_on(self.bit(square), taken) & ~taken

        def one_move_on(self, squares: int, taken: int) -> int:
            free = board.squares & ~taken
            if is_knight:
                return squares | (_jumps(squares, board) & free)
            return squares | _slides(squares, free, board)

        def neighbours(self, squares: int) -> int:
            return _jumps(squares, board) if is_knight else _steps(squares, board)

        def are_knights(self) -> bool:
            return is_knight

        def shape(self) -> tuple[int, int]:
            return rows, columns

    first = Pieces() if start == "free" else Pieces(1 | 1 << (size - 1), 0, size - 1)
    if first.lost():
        raise InputError(f"on {board_in_words(rows, columns)}, the first {piece} has no move")
    squares = square_names(rows, columns)
    return Game(
        name="isolation",
        title=f"Isolation with {piece}s on {board_in_words(rows, columns)}",
        version=100,
        start=first,
        moves=squares,
        notation=f"the square to go to, from a1 to {squares[-1]}",
        shape=(rows, columns),
        move_at=lambda row, column: columns * (rows - 1 - row) + column,
        max_plies=size - popcount(first.taken),
        pieces="tokens",
        tokens="♞♘" if is_knight else ISOLATION.tokens,
        row_labels=numbers(rows)[::-1],
        column_labels=letters(columns),
        how_lost=ISOLATION.how_lost,
        why_illegal=ISOLATION.why_illegal,
    )


ANY_ISOLATION = Family(
    "isolation",
    _build,
    {
        "rows": GameOption(8, _SIDES),
        "columns": GameOption(8, _SIDES),
        "piece": GameOption("queen", ("queen", "knight")),
        "start": GameOption("corners", ("corners", "free")),
    },
    presets={"knights": {"rows": 7, "columns": 7, "piece": "knight", "start": "free"}},
    standard=ISOLATION,
)
