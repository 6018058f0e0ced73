"""The state of a game of chess: a board, and the rules that end a game in a draw."""

from typing import Any, NamedTuple

import numpy as np

from arena.games.state import (
    CHECKMATE,
    FIFTY_MOVES,
    MATERIAL,
    NO_REASON,
    REPETITION,
    STALEMATE,
    Cells,
)
from arena.native import rng
from arena.native.bits import multiply, shift_right
from arena.native.jit import portable
from arena.native.moveset import NO_MOVE

from .board import Board
from .fairness import is_level
from .generation import count_moves, has_a_move, random_move
from .moves import origin_of, target_of
from .past import (
    MOST_MOVES,
    MOST_QUIET_PLIES,
    SHORTEST_CYCLE,
    Past,
    moves_of,
    no_moves,
    times_seen,
    with_board,
)
from .squares import FILES, KING, PAWN, RANKS, SQUARES, bit, square_at

_SCATTER = rng.draw(0, 0) | 1
_PLACE_BITS = 6  # that choose one bit of a word
_DRAWING_REPEATS = 2  # the third occurrence


@portable
def _mark_of(board: Board) -> int:
    """Give two bits of a word, by a hash: the marks of several boards make a Bloom filter."""
    hashed = multiply(board.occupied() ^ shift_right(board.mover, 1), _SCATTER)
    first, second = divmod(shift_right(hashed, SQUARES - 2 * _PLACE_BITS), SQUARES)
    return bit(first) | bit(second)


_KINDS, _SIGNS = np.array([*range(PAWN, KING + 1), 0]), np.array([1, -1])
_SQUARE_AT = np.array([[square_at(row, file) for file in range(FILES)] for row in range(RANKS)])


class Chess(NamedTuple):
    board: Board
    clock: int  # the plies since the last capture or pawn move
    ply: int  # as a FEN counts them, from 0
    repeats: int  # the most that any board has come back, since the clock began
    marks: int  # of the boards since then with this side to move. Only a marked one is looked for
    waiters_marks: int  # and with the other side to move
    past: Past

    def legal(self) -> Any:
        return no_moves(self.past) if self.is_drawn() else moves_of(self.board, self.past)

    def play(self, move: int) -> "Chess":
        before, board = self.board, self.board.after(move)
        resets = (bit(origin_of(move)) & before.pawns) | (bit(target_of(move)) & before.waiter)
        kept = -int(resets == 0)  # all ones, unless no earlier board can come back
        clock, repeats = (self.clock + 1) & kept, self.repeats & kept
        marks, others = self.waiters_marks & kept, (self.marks | _mark_of(before)) & kept
        past = with_board(self.past, before, clock)
        if _mark_of(board) & ~marks == 0:
            repeats = max(repeats, times_seen(past, board, clock))
        return Chess(board, clock, self.ply + 1, repeats, marks, others, past)

    def lost(self) -> bool:
        return self.board.is_check() and not has_a_move(self.board)

    def is_drawn(self) -> bool:
        """Say whether the game is drawn even if there is a move. Mate comes first."""
        is_stuck = (self.repeats >= _DRAWING_REPEATS) | (self.clock >= MOST_QUIET_PLIES)
        return is_stuck or self.board.lacks_material()

    def is_out_of_moves(self) -> bool:
        return self.is_drawn() or not has_a_move(self.board)

    def reason_for_the_end(self) -> int:
        if self.board.lacks_material():
            return MATERIAL
        if not has_a_move(self.board):
            return CHECKMATE if self.board.is_check() else STALEMATE
        if self.clock >= MOST_QUIET_PLIES:
            return FIFTY_MOVES
        return REPETITION if self.repeats >= _DRAWING_REPEATS else NO_REASON

    def seat_to_move(self) -> int:
        return 1 + self.board.side

    def cell(self, row: int, column: int) -> int:
        """Give the kind of piece, which is negative if it is the waiter's."""
        square = square_at(row, column)
        kind = self.board.kind_at(square)
        return kind if bit(square) & self.board.mover else -kind

    def cell_for_waiter(self, row: int, column: int) -> int:
        return -self.cell(row, column)

    def cells_as_array(self, seat: int) -> Cells:
        board = self.board
        sets = np.array([*board.by_kind(), board.waiter if seat == 1 else board.mover], "<i8")
        bits = np.unpackbits(sets.view(np.uint8), bitorder="little").reshape(7, -1)
        kinds: Cells = _KINDS @ bits * _SIGNS.take(bits[-1])
        return kinds.take(_SQUARE_AT)

    def move_counts(self) -> tuple[int, int]:
        return count_moves(self.board, MOST_MOVES), count_moves(self.board.turned(), MOST_MOVES)

    def identifying_words(self) -> tuple[int, ...]:
        return self.board[:]

    def plies_free_of_history(self) -> int:
        if self.repeats:
            return 0
        until_fifty_moves = MOST_QUIET_PLIES - 1 - self.clock
        # An earlier board must come back twice, and the second time is a cycle after the first.
        return min(until_fifty_moves, SHORTEST_CYCLE) if self.clock else until_fifty_moves

    def move_at_random(self, bits: int) -> int:
        return NO_MOVE if self.is_drawn() else random_move(self.board, bits)

    def moves_for_perft(self) -> Any:
        return moves_of(self.board, self.past)

    def is_a_fair_opening(self) -> bool:
        return is_level(self)
