"""Calling a heuristic at every leaf: compiled, or as Python.

The search calls `_draw_and_score`, which draws the board into a table and calls a *scorer*.
Compiled and interpreted scorers have the same C signature, so the search cannot tell them apart.
Each frame has a table, of 64-bit words:

    scorer | interpreter | the frame ... | rows | columns | weights | board ... | copy ... | ...
                                                           (how many)                      weights
"""

import math
from collections.abc import Sequence

import numpy as np

from arena.games import State
from arena.native.callbacks import address_of_callback, by_address, let_other_threads_run
from arena.native.memory import address_of, call_at, pointer_address, words_at

from ...heuristics.registry import Evaluator, Floats, WayToTheLeaf, compiled
from ..calling.call import Call, bounded
from ..calling.leaf import Board, Leaf
from .frames import Frame, cell_in_frame, frame_number, frames_of

SCORER, INTERPRETER, SEAT, SIDE, TO_MOVE, SIGN, ROWS, COLUMNS, WEIGHT_COUNT, BOARD = range(10)


def _draw_and_score(state: State, table: Floats, last_move: int) -> float:
    address = pointer_address(table)
    words = words_at(address)
    to_move, columns = words[TO_MOVE], words[COLUMNS]
    for row in range(words[ROWS]):
        for column in range(columns):
            words[BOARD + row * columns + column] = cell_in_frame(state, to_move, row, column)

    score = call_at(words[SCORER], (address, last_move))
    if math.isnan(score):  # compiled code is the stricter, as in a division by zero
        score = call_at(words[INTERPRETER], (address, last_move))
    return bounded(words[SIGN] * score)


class Direct:
    """Scores a search's leaves by calling the function, with one of `calls` for each seat."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._calls, self._game, weights = calls, calls[0].game, calls[0].weights
        self.way_to_the_leaf: WayToTheLeaf | None = None
        self._interpreter = by_address(2)(self._interpret)
        interpreter, shape = address_of_callback(self._interpreter), self._game.shape
        self._tables: dict[int, tuple[Frame, Board]] = {}
        for frame in frames_of(calls[0].reading):
            header = [interpreter, interpreter, *frame, *shape, len(weights)]
            words = np.concatenate([header, [0] * 2 * math.prod(shape), weights.view(np.int64)])
            self._tables[address_of(words)] = frame, words

    def evaluator(self, scorer: int | None) -> Evaluator:
        """Make the evaluator that calls the compiled scorer at this address, or else Python."""
        tables = [words for _, words in self._tables.values()]
        for words in tables:
            words[SCORER] = scorer or words[INTERPRETER]
        address = compiled(_draw_and_score, self._game).address
        return Evaluator(address, [words.view(float) for words in tables])

    def score(self, frame: Frame, board: Board, last_move: int) -> float:
        """Call it as Python, for the search: NaN where it fails."""
        try:
            let_other_threads_run()
            root, path = self.way_to_the_leaf() if self.way_to_the_leaf else (None, [])
            line = [*root.history, *path] if root else ()
            leaf = Leaf(board, frame.to_move, frame.side, last_move, frame.seat, line)
            return bounded(self._calls[frame.seat - 1](leaf))
        except BaseException:  # ctypes would turn it into a silent zero
            return math.nan

    def score_by(self, scorer: int, leaf: Leaf) -> float:
        """Give what a compiled scorer does, outside any search."""
        address, (_, words) = list(self._tables.items())[frame_number(leaf)]
        words[BOARD : BOARD + leaf.board.size] = leaf.board.ravel()
        return float(by_address(2)(scorer)(address, leaf.last_move))

    def _interpret(self, address: int, last_move: int) -> float:
        (frame, words), shape = self._tables[address], self._game.shape
        return self.score(frame, words[BOARD : BOARD + math.prod(shape)].reshape(shape), last_move)
