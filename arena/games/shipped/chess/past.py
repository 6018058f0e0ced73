"""What a state cannot hold in a few words: the boards before it, and its list of moves.

In Python, a state's `past` is a tuple of the boards since the last capture or pawn move. In
compiled code it is the address of its *frame*, and the frame of its child comes next:

    ... | board, moves | board, moves | board, moves | ...
          2 plies ago    1 ply ago      ^ past

So a compiled state is valid until another move is played from its parent, as in any search.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from arena.native.jit import compiled_as
from arena.native.memory import (
    WORD_BYTES,
    address_of,
    load_state,
    shorts_at,
    store_state,
    untouched_zeros,
    words_at,
)
from arena.native.movelist import MOVE_BYTES, MoveList

from .board import Board
from .generation import list_moves

MOST_QUIET_PLIES = 100
MOST_PLIES = MOST_QUIET_PLIES * (16 * 6 + 30 + 1)  # after each pawn move and capture, and before
MOST_MOVES = 416  # fifteen queens and a king have fewer
SHORTEST_CYCLE = 4  # plies

_BOARD_WORDS = len(Board._fields)
_FRAME_BYTES = WORD_BYTES * _BOARD_WORDS + MOVE_BYTES * MOST_MOVES
_MOVER, _WAITER = map(Board._fields.index, ("mover", "waiter"))

Past = Any


def _moves_in_its_frame(board: Board, past: int) -> MoveList:
    room = past + WORD_BYTES * _BOARD_WORDS
    return MoveList(room, list_moves(board, shorts_at(room)))


@compiled_as(_moves_in_its_frame)
def moves_of(board: Board, past: Past) -> Any:
    room = [0] * MOST_MOVES
    return room[: list_moves(board, room)]


@compiled_as(lambda past: MoveList(past, 0))
def no_moves(past: Past) -> Any:
    return []


def _next_frame(past: int, board: Board, clock: int) -> int:
    store_state(board, words_at(past), 0, 1)
    return past + _FRAME_BYTES


@compiled_as(_next_frame)
def with_board(past: Past, board: Board, clock: int) -> Past:
    """Give the past after a move from this board, which leaves the clock so."""
    return (*past[1 - MOST_QUIET_PLIES :], board) if clock else ()


def _times_in_frames(past: int, board: Board, clock: int) -> int:
    times = 0
    for plies in range(SHORTEST_CYCLE, min(clock, MOST_QUIET_PLIES) + 1, 2):
        earlier = words_at(past - _FRAME_BYTES * plies)
        is_alike = earlier[_MOVER] | earlier[_WAITER] == board.occupied()
        if is_alike and load_state(board, earlier, 0, 1) == board:
            times += 1
    return times


@compiled_as(_times_in_frames)
def times_seen(past: Past, board: Board, clock: int) -> int:
    """Count the earlier occurrences of a board."""
    return past.count(board)  # type: ignore[no-any-return]


_idle: list[np.ndarray[Any, Any]] = []  # frames that no call is using


def new_frames() -> np.ndarray[Any, Any]:
    """Make room for a game, whose first frame comes after `MOST_QUIET_PLIES` others."""
    shape = MOST_QUIET_PLIES + MOST_PLIES + 1, _FRAME_BYTES // WORD_BYTES
    return untouched_zeros(shape, np.int64)


def with_frames(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """Turn a kernel that takes a compiled state into a function that takes one of Python's."""
    return functools.partial(_call, kernel)


def _call(kernel: Callable[..., Any], state: Any, *arguments: Any) -> Any:
    try:
        frames = _idle.pop()
    except IndexError:
        frames = new_frames()
    try:
        boards = frames[:MOST_QUIET_PLIES, :_BOARD_WORDS]
        boards[:] = 0  # a clock from a FEN reaches back further than the past does
        if state.past:
            boards[-len(state.past) :] = state.past
        return kernel(state._replace(past=address_of(frames[MOST_QUIET_PLIES])), *arguments)
    finally:
        _idle.append(frames)
