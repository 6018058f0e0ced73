"""The state that compiled code has of any external game, so that one search serves them all.

A handle is a place on a stack. Playing fills the next place, so a state is valid until another
move is played from its parent, as in any depth-first search. The rules are called by address:

    play(stack, slot, next slot, move, seat)     answers SEAT_WORTH * next seat + result
    list_moves(stack, slot, list's slot, seat)   answers the number of moves
    hash_text(stack, slot)                       answers a hash that is not negative

Where a file's compiled rule gives no answer, as after an overflow, it is asked again as Python.
Compiled code cannot raise. After a failure, every move ends the game, and the caller is told.
"""

from typing import Any, NamedTuple

import numpy as np

from arena.games.state import MOVER, UNKNOWN, WAITER, complete_state
from arena.native import rng
from arena.native.bits import word
from arena.native.jit import portable
from arena.native.memory import WORD_BYTES, call_at, record_at, shorts_at, words_at
from arena.native.movelist import MOVE_BYTES, MoveList

DRAWN, GOING_ON = 0, 3  # a result is one of these, or the seat that won
SEAT_WORTH = 4
NO_ANSWER = NO_FAILURE = -1

# Only a playout goes deeper than any search, and it looks two plies ahead at most: it goes round
# the last three slots. One more is spare.
_SLOTS_FOR_A_SEARCH, _SLOTS_FOR_A_PLAYOUT = 256, 3
SPARE_SLOT = _SLOTS_FOR_A_SEARCH + _SLOTS_FOR_A_PLAYOUT
SLOTS = SPARE_SLOT + 1

STACK = np.dtype(
    [
        # The rules. Any but the first two may be 0.
        ("play", "i8"),
        ("list_moves", "i8"),
        ("hash_text", "i8"),
        ("play_again", "i8"),
        ("list_moves_again", "i8"),
        ("answer", "i8"),
        ("lists_for_waiter", "i8"),  # can the rules list the moves of the side not to move?
        # Memory: a board and a list of moves for each slot, and the move at each ply.
        ("boards", "i8"),
        ("lists", "i8"),
        ("line", "i8"),
        ("marks", "i8"),  # a bit for each move, all clear between calls
        ("cells", "i8"),  # words in a board
        ("columns", "i8"),
        ("moves", "i8"),  # room in a list
        # In this top left part of a board, 1 and 2 are the players' pieces.
        ("piece_rows", "i8"),
        ("piece_columns", "i8"),
        # From the bottom of the stack: the game is drawn there, or else has failed to end.
        ("plies_left", "i8"),
        ("draws_at_limit", "i8"),
        ("failed_at", "i8"),  # after this many moves of the line
    ]
)


@portable
def slot_at(ply: int) -> int:
    return ply if ply < _SLOTS_FOR_A_SEARCH else _SLOTS_FOR_A_SEARCH + ply % _SLOTS_FOR_A_PLAYOUT


@portable
def board_address(stack: Any, slot: int) -> int:
    return stack.boards + WORD_BYTES * stack.cells * slot  # type: ignore[no-any-return]


@portable
def list_address(stack: Any, slot: int) -> int:
    return stack.lists + MOVE_BYTES * stack.moves * slot  # type: ignore[no-any-return]


@portable
def seen_by(seat: int, content: int, row: int, column: int, layout: Any) -> int:
    """Give a cell's content with this seat's pieces as 1. `layout` is a `Layout`, or a stack."""
    is_piece = row < layout.piece_rows and column < layout.piece_columns
    if seat == 2 and is_piece and MOVER <= content <= WAITER:
        return MOVER + WAITER - content
    return content


@portable
def _ask(stack: Any, rule: int, again: int, arguments: tuple[int, ...], plies: int) -> int:
    stack.answer = NO_ANSWER
    if stack.failed_at == NO_FAILURE:
        call_at(rule, arguments)
        if stack.answer == NO_ANSWER:
            stack.failed_at = plies
            if again != 0:  # which takes that back if it can answer
                call_at(again, arguments)
    return stack.answer  # type: ignore[no-any-return]


class Handle(NamedTuple):
    stack: int  # its address
    ply: int  # from the bottom of the stack
    seat: int
    result: int

    def legal(self) -> MoveList:
        return self.moves_of(self.seat, slot_at(self.ply))

    def moves_of(self, seat: int, into: int) -> MoveList:
        stack, count = record_at(self.stack, STACK), 0
        if self.result == GOING_ON:
            arguments = (self.stack, slot_at(self.ply), word(into), seat)
            answer = _ask(stack, stack.list_moves, stack.list_moves_again, arguments, self.ply)
            count = max(0, answer)
        return MoveList(list_address(stack, into), count)

    def play(self, move: int) -> "Handle":
        stack, ply = record_at(self.stack, STACK), self.ply + 1
        if stack.failed_at == NO_FAILURE:
            shorts_at(stack.line)[self.ply] = move
        arguments = (self.stack, slot_at(self.ply), slot_at(ply), word(move), self.seat)
        answer = _ask(stack, stack.play, stack.play_again, arguments, ply)
        if answer == NO_ANSWER:
            return Handle(self.stack, ply, self.seat, DRAWN)
        seat, result = answer // SEAT_WORTH, answer % SEAT_WORTH
        if result == GOING_ON and ply >= stack.plies_left:
            result = DRAWN
            if not stack.draws_at_limit:
                stack.failed_at = ply
        return Handle(self.stack, ply, seat, result)

    def lost(self) -> bool:
        return self.result == 3 - self.seat

    def mover_has_won(self) -> bool:
        return self.result == self.seat

    def seat_to_move(self) -> int:
        return self.seat

    def is_out_of_moves(self) -> bool:
        return self.result != GOING_ON

    def cell(self, row: int, column: int) -> int:
        return self.cell_for(self.seat, row, column)

    def cell_for_waiter(self, row: int, column: int) -> int:
        return self.cell_for(3 - self.seat, row, column)

    def cell_for(self, seat: int, row: int, column: int) -> int:
        stack = record_at(self.stack, STACK)
        board = words_at(board_address(stack, slot_at(self.ply)))
        return seen_by(seat, board[row * stack.columns + column], row, column, stack)

    def move_counts(self) -> tuple[int, int]:
        if not record_at(self.stack, STACK).lists_for_waiter:
            return UNKNOWN, UNKNOWN
        return self.legal().length, self.moves_of(3 - self.seat, SPARE_SLOT).length

    def identifying_words(self) -> tuple[int, ...]:
        stack = record_at(self.stack, STACK)
        board, hashed = words_at(board_address(stack, slot_at(self.ply))), 0
        for cell in range(stack.cells):
            hashed ^= rng.draw(board[cell], cell)
        return hashed, self.seat, (stack.plies_left - self.ply) * stack.draws_at_limit

    def hash_of_text(self) -> int:
        stack = record_at(self.stack, STACK)
        if stack.hash_text == 0:
            return 0
        return _ask(stack, stack.hash_text, word(0), (self.stack, slot_at(self.ply)), self.ply)


complete_state(Handle(0, 0, 1, GOING_ON), "a handle", has_pieces=True)
