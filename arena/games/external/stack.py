"""The memory behind `Handle`s, and the rules that call back into Python."""

import functools
import hashlib
import sys
from array import array
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from arena.native.callbacks import address_of_callback, by_address, let_other_threads_run
from arena.native.memory import address_of, untouched_zeros
from arena.native.moveset import WORD_BITS

from .handle import NO_ANSWER, NO_FAILURE, SEAT_WORTH, SLOTS, SPARE_SLOT, STACK, Handle, slot_at

if TYPE_CHECKING:
    from .state import ExternalState

_HASH_BYTES = 7


class Layout(NamedTuple):
    """The fields of STACK that a game decides."""

    cells: int
    columns: int
    moves: int
    piece_rows: int = 0
    piece_columns: int = 0
    lists_for_waiter: bool = False
    draws_at_limit: bool = False


class Addresses(NamedTuple):
    play: int
    list_moves: int
    hash_text: int = 0
    play_again: int = 0
    list_moves_again: int = 0


_stacks: dict[int, "Stack"] = {}  # by address


class Stack:
    """The memory for one call of a kernel at a time, kept for as long as the process lives."""

    def __init__(self, layout: Layout, rules: Addresses, most_plies: int) -> None:
        self._boards = np.zeros((SLOTS, layout.cells), np.int64)
        self._lists = untouched_zeros((SLOTS, layout.moves), np.uint16)
        self._line = np.zeros(most_plies + SLOTS, np.uint16)
        self._marks = np.zeros(layout.moves // WORD_BITS + 1, np.int64)
        self._board_bytes, self._board_size = self._boards.data.cast("B"), self._boards[0].nbytes
        self._most_plies = most_plies
        self._states: list[Any] = [None] * SLOTS  # unless the rules are compiled
        self.error: BaseException | None = None

        memory = np.zeros(1, STACK)
        self.address, self.record = address_of(memory), memory[0]
        for name, value in (layout._asdict() | rules._asdict()).items():
            self.record[name] = value
        self.record["boards"] = address_of(self._boards)
        self.record["lists"] = address_of(self._lists)
        self.record["line"] = address_of(self._line)
        self.record["marks"] = address_of(self._marks)
        self._answer = memory["answer"].data
        _stacks[self.address] = self
        _silence_interrupts()

    def begin(self, state: "ExternalState") -> Handle:
        if self.record["failed_at"] != NO_FAILURE:
            self._marks[:] = 0
        self._put(0, state)
        self._first = state
        self.record["plies_left"] = self._most_plies - len(state.line)
        self.record["failed_at"], self.error = NO_FAILURE, None
        return Handle(self.address, 0, state.seat, state.result)

    def failed_line(self) -> list[int] | None:
        """Give the moves that led to a failure, if there was one."""
        plies = self.record["failed_at"]
        return None if plies == NO_FAILURE else list(self._line[:plies].tolist())

    def board(self, slot: int) -> bytes:
        return bytes(self._boards[slot])

    def listed(self, slot: int, count: int) -> list[int]:
        return list(self._lists[slot, :count].tolist())

    def _put(self, slot: int, state: "ExternalState") -> None:
        self._states[slot], start = state, slot * self._board_size
        self._board_bytes[start : start + self._board_size] = state.memory

    def play(self, slot: int, next_slot: int, move: int, seat: int) -> int:
        child: ExternalState = self._states[slot].play(move)
        self._put(next_slot, child)
        return SEAT_WORTH * child.seat + child.result

    def list_moves(self, slot: int, into: int, seat: int) -> int:
        state = self._states[slot]
        moves = state.legal() if seat == state.seat else state.waiter_moves()
        self._lists[into].data[: len(moves)] = array("H", moves)
        return len(moves)

    def play_again(self, slot: int, next_slot: int, move: int, seat: int) -> int:
        self._restore(slot, seat, self.record["failed_at"] - 1)
        return self._answered(self.play(slot, next_slot, move, seat))

    def list_moves_again(self, slot: int, into: int, seat: int) -> int:
        self._restore(slot, 3 - seat if into == SPARE_SLOT else seat, self.record["failed_at"])
        return self._answered(self.list_moves(slot, into, seat))

    def _restore(self, slot: int, seat: int, plies: int) -> None:
        """Make the Python state of a slot, since compiled rules keep only its board."""
        first: Any = self._first
        line = (*first.line, *self._line[:plies].tolist())
        self._states[slot] = type(first)(first.rules, self._boards[slot], seat, line)

    def _answered(self, answer: int) -> int:
        self._marks[:], self.record["failed_at"] = 0, NO_FAILURE
        return answer

    def hash_text(self, slot: int) -> int:
        text = self._states[slot].full_text().encode(errors="replace")
        return int.from_bytes(hashlib.blake2b(text, digest_size=_HASH_BYTES).digest())


def state_at(stack: int, ply: int) -> Any:
    """Give the Python state that a handle stands for, in a game whose rules are not compiled."""
    return _stacks[stack]._states[slot_at(ply)]


def _calling_back(method: Callable[..., int]) -> Any:
    def callback(address: int, *arguments: int) -> float:
        stack = _stacks[address]
        try:
            stack._answer[0] = method(stack, *arguments)
            let_other_threads_run()
        except BaseException as error:  # ctypes would print it, and go on
            stack.error, stack._answer[0] = error, NO_ANSWER
        return 0

    return by_address(method.__code__.co_argcount)(callback)


@functools.cache
def _silence_interrupts() -> None:
    """Hide a Ctrl-C that comes before a callback's `try`: the caller sees the missing answer."""
    usual = sys.unraisablehook

    def hook(unraisable: Any) -> None:
        trace = unraisable.exc_traceback
        is_ours = trace and trace.tb_frame.f_globals is globals()
        if not (is_ours and unraisable.exc_type is KeyboardInterrupt):
            usual(unraisable)

    sys.unraisablehook = hook


_CALLBACKS = [_calling_back(method) for method in (Stack.play, Stack.list_moves, Stack.hash_text)]
IN_PYTHON = Addresses(*map(address_of_callback, _CALLBACKS))
_AGAIN = [_calling_back(method) for method in (Stack.play_again, Stack.list_moves_again)]
AGAIN_IN_PYTHON = list(map(address_of_callback, _AGAIN))
