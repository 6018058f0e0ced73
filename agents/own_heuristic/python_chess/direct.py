"""Calling a function at every leaf, on a real `Board` that follows the search."""

import functools
import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from arena.games import Position, State
from arena.games.position import python_chess
from arena.games.shipped.chess import CHESS
from arena.native.callbacks import address_of_callback, by_address, let_other_threads_run
from arena.native.memory import call_at, pointer_address, words_at

from ...heuristics.registry import Evaluator, Floats, WayToTheLeaf, compiled
from ..calling.call import Call, as_score, bounded
from ..calling.chess_board import ChessBoard
from ..calling.leaf import Leaf
from ..running.frames import frames_of

_SCORER, _FRAME = range(2)  # the words of a table


def _bridge(state: State, table: Floats, last_move: int) -> float:
    words = words_at(pointer_address(table))
    return call_at(words[_SCORER], (words[_FRAME], last_move))


class ChessDirect:
    """`calls` has one for each seat."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._calls, self._frames = calls, frames_of(calls[0].reading)
        self._follower = _Follower(cast(ChessBoard, calls[0].reading.board))
        self.way_to_the_leaf: WayToTheLeaf = lambda: (None, [])
        self._scorer = by_address(2)(self.score)

    def evaluator(self) -> Evaluator:
        words = [[address_of_callback(self._scorer), frame] for frame in range(len(self._frames))]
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

    def at(self, root: Position, path: list[int]) -> Any:
        if not path:  # no `pop` could follow
            return self._form.made(root)
        if root is not self._root or not self._is_intact():
            self._begin(root)
        board, before, stack = self._board, self._path, self._stack
        shared = len(path) - 1
        while before[:shared] != path[:shared]:
            shared -= 1
        shared = min(shared, max(len(before) - 1, 0))
        for _ in range(len(before) - shared):
            board.pop()
            stack.pop()
        for move in path[shared:]:
            board.push(self._moves[move])
            stack.append(board.move_stack[-1])
        self._path = path
        return board

    def _begin(self, root: Position) -> None:
        self._root, self._board, self._path = root, self._form.made(root), []
        self._stack = list(self._board.move_stack)

    def _is_intact(self) -> bool:
        """Say whether its stack is as we left it, once a move that was left over is mended."""
        board, stack = self._board, self._stack
        while len(board.move_stack) > len(stack):
            board.pop()
        if self._path and len(board.move_stack) == len(stack) - 1:
            self._path = self._path[:-1]
            stack.pop()
        return bool(board.move_stack == stack)


@functools.cache
def _every_move() -> list[Any]:
    return list(map(python_chess().Move.from_uci, CHESS.move_texts))
