"""Calling a heuristic at every leaf: compiled, or as Python.

The search calls `_draw_and_score`, which draws the board into the table and calls a *scorer*.
Compiled and interpreted scorers have the same C signature, so the search cannot tell them apart.
The table is 64-bit words:

    scorer | interpreter | to_move | seat | rows | columns | weights | board ... | copy ... | ...
                                                           (how many)                      weights
"""

import math

import numpy as np

from arena.games import State
from arena.native.callbacks import address_of_callback, by_address, let_other_threads_run
from arena.native.jit import portable
from arena.native.memory import address_of, call_at, pointer_address, words_at

from ..heuristics.registry import Evaluator, Floats, compiled
from .forms import Call, bounded
from .samples import Leaf

SCORER, INTERPRETER, TO_MOVE, SEAT, ROWS, COLUMNS, WEIGHT_COUNT, BOARD = range(8)


@portable
def searchers_seat(state: State, to_move: int) -> int:
    """Where the rules have seats."""
    return state.seat_to_move() if to_move == 1 else 3 - state.seat_to_move()


@portable
def cell_for_searcher(state: State, to_move: int, row: int, column: int) -> int:
    return state.cell(row, column) if to_move == 1 else state.cell_for_waiter(row, column)


def _draw_and_score(state: State, table: Floats, last_move: int) -> float:
    address = pointer_address(table)
    words = words_at(address)
    to_move, columns = words[TO_MOVE], words[COLUMNS]
    words[SEAT] = searchers_seat(state, to_move)
    for row in range(words[ROWS]):
        for column in range(columns):
            words[BOARD + row * columns + column] = cell_for_searcher(state, to_move, row, column)

    score = call_at(words[SCORER], (address, last_move))
    if math.isnan(score):  # compiled code is the stricter, as in a division by zero
        score = call_at(words[INTERPRETER], (address, last_move))
    return bounded(score if to_move == 1 else -score)


class Direct:
    def __init__(self, call: Call) -> None:
        self._call, weights = call, call.weights
        self._interpreter = by_address(2)(self._interpret)
        interpreter, shape = address_of_callback(self._interpreter), call.game.shape
        self._tables = {}
        for to_move in (1, 2):
            header = [interpreter, interpreter, to_move, 0, *shape, len(weights)]
            words = np.concatenate([header, [0] * 2 * math.prod(shape), weights.view(np.int64)])
            self._tables[address_of(words)] = words

    def evaluator(self, scorer: int | None) -> Evaluator:
        """`scorer` is the address of a compiled one."""
        searcher_moves, opponent_moves = tables = self._tables.values()
        for words in tables:
            words[SCORER] = scorer or words[INTERPRETER]
        address = compiled(_draw_and_score, self._call.game).address
        return Evaluator(address, (searcher_moves.view(float), opponent_moves.view(float)))

    def score(self, leaf: Leaf) -> float:
        """As Python, for the search: NaN where it fails."""
        try:
            let_other_threads_run()
            return bounded(self._call(leaf))
        except BaseException:  # ctypes would turn it into a silent zero
            return math.nan

    def score_by(self, scorer: int, leaf: Leaf) -> float:
        """What a compiled scorer gives, outside any search."""
        address, words = list(self._tables.items())[leaf.to_move - 1]
        words[SEAT], words[BOARD : BOARD + leaf.board.size] = leaf.seat, leaf.board.ravel()
        return bounded(by_address(2)(scorer)(address, leaf.last_move))

    def _interpret(self, address: int, last_move: int) -> float:
        words, shape = self._tables[address], self._call.game.shape
        board = words[BOARD : BOARD + math.prod(shape)].reshape(shape)
        return self.score(Leaf(board, words.item(TO_MOVE), last_move, words.item(SEAT)))
