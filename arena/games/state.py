"""The rules of a game, as the methods of its states."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, Self

import numpy as np
import numpy.typing as npt

from arena.native.jit import portable
from arena.native.moveset import NO_MOVE, first, is_empty, nth, rest, size
from arena.native.rng import draw, low_below
from arena.native.wide import Wide, words_of

# What a cell holds, seen from the side to move.
EMPTY, MOVER, WAITER, BLOCKED = 0, 1, 2, 3

BY_TURNS = 0  # in place of a seat: the two sides simply take turns
UNKNOWN = -1  # in place of a count of moves
REASONS = ("", "checkmate", "stalemate", "repetition", "fifty_moves", "material")
NO_REASON, CHECKMATE, STALEMATE, REPETITION, FIFTY_MOVES, MATERIAL = range(len(REASONS))
ENDLESS_PLIES = 10_000  # a game that goes on this much longer than it should is taken never to end

_OPTIONAL = (
    "mover_has_won",
    "seat_to_move",
    "cell_for_waiter",
    "cells_as_array",
    "move_counts",
    "is_out_of_moves",
    "identifying_words",
    "hash_of_text",
    "move_at_random",
    "moves_for_perft",
    "plies_free_of_history",
    "is_a_fair_opening",
    "reason_for_the_end",
    "can_win_in_one",
    "moves_to_search",
    "result_for_proof",
    "moves_to_the_end",
    "prospects_for_proof",
    "move_for_proof",
)

Line = Sequence[int]
Cells = npt.NDArray[np.int64]

_LONGEST_TUPLE = 512  # longer than any shipped game


class State(Protocol):
    """A `NamedTuple` of integers whose methods run as Python and compiled.

    A state that is neither lost nor won and has no legal move is a draw.
    """

    def legal(self) -> Any:
        """Give the moves of the side to move, as a `moveset`. Never trusted once a side has won."""

    def play(self, move: int) -> Self:
        """Give the state after a legal move."""

    def lost(self) -> bool:
        """Say whether the side to move has lost."""

    def cell(self, row: int, column: int) -> int:
        """EMPTY, MOVER, WAITER or BLOCKED; on a board of numbers, the number."""

    def __iter__(self) -> Iterator[int]: ...

    # A game may leave the rest out. It then gets these, which cost nothing once compiled.
    # Released plug-ins have methods of their own, so a new name must be one that none would use.

    def mover_has_won(self) -> bool:
        """Say whether the side to move has won, as it may where pieces are counted at the end."""
        return False

    def seat_to_move(self) -> int:
        """1 or 2, in a game where a side may move twice in a row."""
        return BY_TURNS

    def cell_for_waiter(self, row: int, column: int) -> int:
        """Give the cell as the side that is not to move sees it."""
        content = self.cell(row, column)
        return MOVER + WAITER - content if MOVER <= content <= WAITER else content

    def cells_as_array(self, seat: int) -> Cells | None:
        """In Python: give `Position.board` when this seat is to move, if there is a quick way."""
        return None

    def move_counts(self) -> tuple[int, int]:
        """How many moves the mover has, and how many the other side would have."""
        return UNKNOWN, UNKNOWN

    def is_out_of_moves(self) -> bool:
        """Say whether there is no move. Some rules can tell without listing them."""
        return is_empty(self.legal())

    def identifying_words(self) -> tuple[int, ...]:
        """In compiled code: equal only where the rest of the game is the same."""
        return words_of(self)

    def hash_of_text(self) -> int:
        """Give compiled code a number that tells boards apart in a game that has no cells."""
        return 0

    def move_at_random(self, bits: int) -> int:
        """In compiled code: pick a legal move by the low half of some bits, or give NO_MOVE."""
        moves = self.legal()
        return NO_MOVE if is_empty(moves) else nth(moves, low_below(bits, size(moves)))

    def moves_for_perft(self) -> Any:
        """Give the moves that other programs count, where those go on after a draw."""
        return self.legal()

    def plies_free_of_history(self) -> int:
        """Say for how many plies the way to this position cannot change a result."""
        return ENDLESS_PLIES

    def is_a_fair_opening(self) -> bool:
        """In compiled code: say whether random moves have given nothing away."""
        return True

    def reason_for_the_end(self) -> int:
        """Give the place among `REASONS` of the rule that has ended the game."""
        return NO_REASON

    def can_win_in_one(self) -> bool:
        """In compiled code: say whether a move of an unfinished position wins at once."""
        moves = self.legal()
        while not is_empty(moves):
            if result_of_move(self, self.play(first(moves))) > 0:
                return True
            moves = rest(moves)
        return False

    def moves_to_search(self, near: int, forcing: bool) -> Any:
        """In compiled code: give the moves that minimax's options of those names leave."""
        return self.legal()

    # What makes a proof quicker, in compiled code. Only the first can change one.

    def result_for_proof(self) -> int:
        """Give 1 if the mover can surely force a win, -1 if the other side can, or else 0."""
        return 0

    def moves_to_the_end(self) -> int:
        """Say about how many moves the game has left, if the board shows that."""
        return UNKNOWN

    def prospects_for_proof(self) -> int:
        """Guess how well the side to move stands. Having few moves also makes a proof short."""
        return size(self.legal())

    def move_for_proof(self, moves: Any) -> int:
        """Pick one of some legal moves to try first, at almost no cost."""
        return first(moves)


def _same_cell(state: State, row: int, column: int) -> int:
    return state.cell(row, column)


def complete_state(start: Any, game: str, *, has_pieces: bool) -> None:
    """Give a state's class the methods that it leaves out, and let compiled code call them all."""
    words = (word for field in start for word in (field if hasattr(field, "_fields") else [field]))
    if not all(type(word) in (int, Wide) for word in words):
        raise ValueError(f"{game}: every field of a state must be an int")
    kind = type(start)
    defaults = {name: getattr(State, name) for name in _OPTIONAL}
    if not has_pieces:
        defaults["cell_for_waiter"] = _same_cell
    for name, method in defaults.items():
        if not hasattr(kind, name):
            setattr(kind, name, method)
    portable(kind)


@portable
def is_decided(state: State) -> bool:
    return state.lost() or state.mover_has_won()


@portable
def is_over(state: State) -> bool:
    return is_decided(state) or state.is_out_of_moves()


@portable
def moves_again(state: State, child: State) -> bool:
    """Say whether the same side is to move in `child` as in `state`."""
    return state.seat_to_move() != BY_TURNS and state.seat_to_move() == child.seat_to_move()


@portable
def result_of_move(state: State, child: State) -> int:
    """1 if the move to `child` has won the game for the side that played it, -1 if lost, else 0."""
    result = -1 if child.lost() else 1 if child.mover_has_won() else 0
    return result if moves_again(state, child) else -result


@portable
def hash_of(state: State) -> int:
    """In compiled code: give a key for a transposition table."""
    key = 0
    for index, field in enumerate(state.identifying_words()):
        key ^= draw(field, index)
    return key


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
