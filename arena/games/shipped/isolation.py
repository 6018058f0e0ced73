"""Isolation: two queens or knights, each blocking the square that it leaves.

The bitboards are as drawn in `grid`. They are `wide`, but for the usual game's, which is one word:

8   56 57 58 59 60 61 62 63     bit 63 is the sign: see `native.bits`
    ...
1    0  1  2  3  4  5  6  7
     a  b  c  d  e  f  g  h
"""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from arena.common.errors import InputError
from arena.games.family import Family, GameOption, board_in_words, letters, numbers, square_names
from arena.games.game import Game
from arena.games.state import BLOCKED, EMPTY, MOVER, WAITER, Cells
from arena.native import bits, wide
from arena.native.bits import lowest_bit, word
from arena.native.jit import portable
from arena.native.wide import Wide, popcount

from .grid import RAYS, cell_reader, file_mask, place_of, rays_from

Isolation = Any  # each board has a class of its own

NOWHERE = -1  # the square of a piece that is not yet on the board
_SIDES = range(1, 12)
_DOUBLINGS = 4  # enough to slide across any board
_USUAL = 8, 8, "queen", "corners"


def _build(rows: int, columns: int, piece: str, start: str) -> Game:
    size, is_knight, starts_free = rows * columns, piece == "knight", start == "free"
    if size < 2:
        raise InputError("the board needs a square for each piece")
    is_a_word = (rows, columns, piece, start) == _USUAL
    arithmetic = bits if is_a_word else wide
    add, highest_bit = arithmetic.add, arithmetic.highest_bit
    shift_left: Callable[[int, int], int] = arithmetic.shift_left
    shift_right: Callable[[int, int], int] = arithmetic.shift_right

    def constant(squares: int) -> int:
        return word(squares) if is_a_word else Wide(squares, size)

    everywhere, place = (1 << size) - 1, partial(place_of, rows=rows, columns=columns)
    one, all_squares = constant(1), constant(everywhere)
    not_first_file = constant(everywhere & ~file_mask(0, rows, columns))
    not_last_file = constant(everywhere & ~file_mask(columns - 1, rows, columns))
    ray = wide.table([constant(r) for at in range(size) for r in rays_from(at, rows, columns)])
    read_cells = cell_reader((rows, columns), place)

    @portable
    def queen_moves(square: int, taken: int) -> int:
        reach = taken & 0
        for axis in range(0, RAYS, 2):
            up, down = ray(RAYS * square + axis), ray(RAYS * square + axis + 1)
            # Subtracting the nearest obstacle below from the obstacles above borrows through
            # exactly the squares that lie between the two.
            above = up & taken
            from_below = shift_left(~(taken & 0), highest_bit((down & taken) | 1))
            reach |= (above ^ add(above, from_below)) & (up | down)
        return reach

    @portable
    def slide(squares: int, step: int, free_going_up: int, free_going_down: int) -> int:
        """Slide all of `squares` both ways along an axis, doubling the distance in each round."""
        up = down = squares
        for doubling in range(_DOUBLINGS):
            distance = step << doubling
            if distance < size and 1 << doubling < max(rows, columns):
                up |= free_going_up & shift_left(up, distance)
                down |= free_going_down & shift_right(down, distance)
                free_going_up &= shift_left(free_going_up, distance)
                free_going_down &= shift_right(free_going_down, distance)
        return up | down

    @portable
    def sideways(squares: int) -> tuple[int, int]:
        return shift_left(squares, 1) & not_first_file, shift_right(squares, 1) & not_last_file

    @portable
    def up_and_down(squares: int, ranks: int) -> int:
        step = ranks * columns
        return (shift_left(squares, step) | shift_right(squares, step)) & all_squares

    @portable
    def neighbours(squares: int) -> int:
        east, west = sideways(squares)
        if is_knight:
            far = sideways(east)[0] | sideways(west)[1]
            return up_and_down(east | west, 2) | up_and_down(far, 1)
        return east | west | up_and_down(squares | east | west, 1)

    next_to = wide.table([constant(neighbours(1 << square)) for square in range(size)])

    class Pieces(NamedTuple):
        taken: int = constant(0)  # blocked squares, and the two that the pieces stand on
        mover: int = NOWHERE  # a square
        waiter: int = NOWHERE

        def legal(self) -> Any:
            return as_moves(self.reach(self.mover, self.taken))

        def play(self, move: int) -> "Pieces":
            return Pieces(self.taken | self.bit(move), self.waiter, move)

        def lost(self) -> bool:
            return self.reach(self.mover, self.taken) == 0

        def cell(self, row: int, column: int) -> int:
            square = place_of(row, column, rows, columns)
            if square == self.mover or square == self.waiter:
                return MOVER if square == self.mover else WAITER
            return BLOCKED if word(self.taken >> square) & 1 else EMPTY

        def cells_as_array(self, seat: int) -> Cells:
            # A blocked square is 3, and so in both sets.
            not_waiter, not_mover = (
                self.taken & ~(square != NOWHERE and 1 << square)
                for square in (self.waiter, self.mover)
            )
            return read_cells(not_waiter, not_mover, seat)

        def move_counts(self) -> tuple[int, int]:
            ours, theirs = self.reach(self.mover, self.taken), self.reach(self.waiter, self.taken)
            return popcount(ours), popcount(theirs)

        def prospects_for_proof(self) -> int:
            ours, theirs = self.move_counts()
            return 2 * ours - theirs

        def result_for_proof(self) -> int:
            if not self.are_walled_apart():
                return 0
            if self.some_route(self.mover) > popcount(self.region(self.waiter)):
                return 1
            return -int(self.some_route(self.waiter) >= popcount(self.region(self.mover)))

        # What heuristics and the endgame ask of the pieces.

        def bit(self, square: int) -> int:
            return shift_left(one, square)

        def reach(self, square: int, taken: int) -> int:
            """Mark the squares to which a piece on this square can go."""
            if starts_free and square == NOWHERE:
                return all_squares & ~taken
            return (next_to(square) if is_knight else queen_moves(square, taken)) & ~taken

        def one_move_on(self, squares: int, taken: int) -> int:
            """Mark these squares, and all that a piece on any of them reaches in one move."""
            free = all_squares & ~taken
            if is_knight:
                return squares | (neighbours(squares) & free)
            east, west = free & not_first_file, free & not_last_file  # no wrapping round the edge
            straight = slide(squares, 1, east, west) | slide(squares, columns, free, free)
            rising = slide(squares, columns + 1, east, west)
            return straight | rising | slide(squares, columns - 1, west, east)

        def region(self, square: int) -> int:
            """Find the free squares that a piece on this square could ever reach."""
            region, grown = self.taken & 0, self.bit(square)
            while grown != region:
                region = grown
                grown |= neighbours(region) & ~self.taken
            return region & ~self.taken

        def are_walled_apart(self) -> bool:
            if self.mover == NOWHERE or self.waiter == NOWHERE:
                return False
            return self.region(self.mover) & next_to(self.waiter) == 0

        def most_cramped(self, moves: int, taken: int) -> int:
            """Pick the move with the fewest onward moves, but some. Later it would be cut off."""
            best, fewest = 0, size + 1
            while moves:
                move = lowest_bit(moves)
                onward = popcount(self.reach(move, taken)) or size
                if onward < fewest:
                    best, fewest = move, onward
                moves ^= self.bit(move)
            return best

        def some_route(self, square: int) -> int:
            """Count the moves of a long route from a square, if the other piece stood still."""
            taken, length = self.taken, 0
            while next_to(square) & ~taken:
                square = self.most_cramped(next_to(square) & ~taken, taken)
                taken, length = taken | self.bit(square), length + 1
            return length

        def are_knights(self) -> bool:
            return is_knight

        def shape(self) -> tuple[int, int]:
            return rows, columns

    as_moves = _in_two_words if is_a_word else _as_they_are
    first = Pieces() if starts_free else Pieces(int(constant(1 | 1 << (size - 1))), 0, size - 1)
    if first.lost():
        raise InputError(f"on {board_in_words(rows, columns)}, the first {piece} has no move")
    squares = square_names(rows, columns)
    return Game(
        name="isolation",
        family="isolation",
        title=f"Isolation with {piece}s on {board_in_words(rows, columns)}",
        version=100,
        start=first,
        moves=squares,
        notation=f"the square to go to, from a1 to {squares[-1]}",
        shape=(rows, columns),
        move_at=place,
        max_plies=size - popcount(first.taken),
        pieces="tokens",
        tokens="♞♘" if is_knight else "♛♕",
        row_labels=numbers(rows)[::-1],
        column_labels=letters(columns),
        how_lost="cannot move",
        why_illegal="is out of reach",
    )


@portable
def _in_two_words(squares: int) -> Any:
    return squares, 0


@portable
def _as_they_are(squares: int) -> Any:
    return squares


ISOLATION = Family(
    "isolation",
    _build,
    {
        "rows": GameOption(8, _SIDES),
        "columns": GameOption(8, _SIDES),
        "piece": GameOption("queen", ("queen", "knight")),
        "start": GameOption("corners", ("corners", "free")),
    },
    presets={"knights": {"rows": 7, "columns": 7, "piece": "knight", "start": "free"}},
    standard=dataclasses.replace(_build(*_USUAL), title="Isolation", version=1),
)
