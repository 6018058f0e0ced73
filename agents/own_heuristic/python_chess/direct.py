"""Calling a function at every leaf, on a real `Board` that follows the search."""

import functools
import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from arena.games import Position
from arena.games.position import python_chess
from arena.games.shipped.chess import CHESS
from arena.games.shipped.chess.rules import Chess
from arena.games.shipped.chess.squares import BLACK, WHITE
from arena.native.callbacks import address_of_callback, by_address, let_other_threads_run
from arena.native.jit import portable
from arena.native.memory import address_of, call_at, pointer_address, words_at

from ...heuristics.registry import Evaluator, Floats, WayToTheLeaf, compiled
from ..calling.call import Call, as_score, bounded
from ..calling.chess_board import ChessBoard
from ..calling.leaf import Leaf
from ..calling.reading import Role
from ..running.frames import frames_of
from .probes import square_passed

_SCORER, _FRAME, _FIELDS = range(3)  # the words of a table
_FIELD_COUNT = 12


def _bridge(state: Chess, table: Floats, last_move: int) -> float:
    words = words_at(pointer_address(table))
    _write_fields(state, last_move, words_at(words[_FIELDS]))
    return call_at(words[_SCORER], (words[_FRAME], last_move))


@portable
def _write_fields(state: Chess, last_move: int, room: Any) -> None:
    """Write what `_Follower` puts into a `Board`."""
    board = state.board
    sides = board.pieces_of(BLACK), board.pieces_of(WHITE)
    passed = square_passed(board, last_move)
    fields = *board.by_kind(), *sides, board.castling, passed, state.clock, state.ply
    for place in range(_FIELD_COUNT):
        room[place] = fields[place]


class ChessDirect:
    """Scores a search's leaves by calling the function, with one of `calls` for each seat."""

    def __init__(self, calls: Sequence[Call]) -> None:
        reading = calls[0].reading
        self._calls, self._frames = calls, frames_of(reading)
        self._follower = _Follower(cast(ChessBoard, reading.board))
        form = reading.board, reading.arguments, reading.owner, reading.returns
        self._takes_only_a_board = form == (ChessBoard(), (Role.BOARD,), None, None)
        self.way_to_the_leaf: WayToTheLeaf = lambda: (None, [])
        self._scorer = by_address(2)(self.score)

    def evaluator(self) -> Evaluator:
        scorer, fields = address_of_callback(self._scorer), self._follower.address_for_fields()
        words = [[scorer, frame, fields] for frame in range(len(self._frames))]
        return Evaluator(compiled(_bridge, CHESS).address, list(np.array(words).view(np.float64)))

    def score(self, frame: int, last_move: int) -> float:
        """Give the score of the search's leaf for the side to move, or NaN where that fails."""
        try:
            let_other_threads_run()
            root, path = self.way_to_the_leaf()
            if root is None:  # so the compiled referee hands the game to Python
                return math.nan
            seat, side, to_move, sign = self._frames[frame]
            call, board = self._calls[seat - 1], self._follower.at(root, path)
            if self._takes_only_a_board:  # as most do, and the way below takes microseconds
                return bounded(sign * as_score(call.function(board)))
            leaf = Leaf(_NO_CELLS, to_move, side, last_move, seat, (), (), board)
            return bounded(sign * as_score(call.result(side, *call.arguments(leaf))))
        except BaseException:  # ctypes would turn it into a silent zero
            return math.nan


_NO_CELLS = np.zeros((0, 0), np.int64)


class _Follower:
    """One board, moved from leaf to leaf. A `pop` undoes whatever a function has done to it."""

    def __init__(self, form: ChessBoard) -> None:
        self._form, self._moves = form, _every_move()
        self._root: Position | None = None
        self._board: Any = None
        self._path: list[int] = []
        self._stack: list[Any] = []  # as the board's should be
        self._fields: Any = None
        self._is_plain = False  # before the last move: so that `_fields` tell all about the next

    def address_for_fields(self) -> int:
        """Give the place at which the search must from now on describe each leaf."""
        fields = np.zeros(_FIELD_COUNT, np.uint64)
        self._fields = fields.data
        return address_of(fields)

    def at(self, root: Position, path: list[int]) -> Any:
        if not path:  # no `pop` could follow
            return self._form.made(root)
        if root is not self._root or not self._is_intact():
            self._begin(root)
        board, before, stack = self._board, self._path, self._stack
        shared, last = len(path) - 1, self._moves[path[-1]]
        if self._is_plain and before and before[:-1] == path[:-1] and not last.promotion:
            self._put_fields()
            stack[-1] = board.move_stack[-1] = last
            self._path = path
            return board
        while before[:shared] != path[:shared]:
            shared -= 1
        shared = min(shared, max(len(before) - 1, 0))
        for _ in range(len(before) - shared):
            board.pop()
            stack.pop()
        for move in path[shared:]:
            self._is_plain = bool(self._fields) and not (board.promoted or self._form.kind)
            board.push(self._moves[move])
            stack.append(board.move_stack[-1])
        self._path = path
        return board

    def _put_fields(self) -> None:
        """Go to a sister of the last leaf, in a sixth of the time of `pop` and `push`."""
        b, (*kinds, black, white, castling, passed, clock, ply) = self._board, self._fields.tolist()
        b.pawns, b.knights, b.bishops, b.rooks, b.queens, b.kings = kinds
        b.occupied_co[:], b.occupied, b.promoted = (black, white), black | white, 0
        b.castling_rights, b.ep_square, b.halfmove_clock = castling, passed or None, clock
        b.turn, b.fullmove_number = ply % 2 == WHITE, ply // 2 + 1

    def _begin(self, root: Position) -> None:
        self._root, self._board, self._path = root, self._form.made(root), []
        self._stack = list(self._board.move_stack)

    def _is_intact(self) -> bool:
        """Say whether its stack is as we left it, once a move that was left over is mended."""
        board, stack = self._board, self._stack
        while len(board.move_stack) > len(stack):
            board.pop()
        # An empty stack need not have been popped: `set_piece_at` and its like clear it.
        if self._path and 0 < len(board.move_stack) == len(stack) - 1:
            self._path, self._is_plain = self._path[:-1], False
            stack.pop()
        return bool(board.move_stack == stack)


@functools.cache
def _every_move() -> list[Any]:
    return list(map(python_chess().Move.from_uci, CHESS.move_texts))
