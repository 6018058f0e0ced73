"""Scoring from tables inside the search, and keeping a sample of those scores to be checked.

One leaf differs from the next in a few cells. So the last board is kept, with its place in each
term's table and its total, and only the cells that changed are looked at.
"""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from arena.games import MOVER, WAITER, Game, State
from arena.native import rng
from arena.native.bits import add, lowest_bit
from arena.native.callbacks import address_of_callback, by_address, let_other_threads_run
from arena.native.jit import portable
from arena.native.memory import address_of, call_at, pointer_address, record_at, words_at
from arena.native.moveset import WORD_BITS
from arena.native.wide import words_of

from ..heuristics.registry import Evaluator, Floats, Score, compiled
from .bitboards import bitboards_of
from .direct import Direct, cell_for_searcher, searchers_seat
from .samples import Leaf
from .tables import LARGEST_TOTAL, MISSING, UNITS, NotASum, Tables

_MOST_WORDS = 6  # of one bitboard

# A sample is a row of words. Each move of a game has `_SAMPLES_A_MOVE` rows of its own.
_TO_MOVE, _LAST_MOVE, _SEAT, _TOTAL, _CELLS = range(5)
_SAMPLES_A_MOVE, _MOVES_SAMPLED = 16, 64

Memory = Any  # a record of MEMORY; each side to move has its own

MEMORY = np.dtype(
    [
        ("to_move", "i8"),
        ("cells", "i8"),
        # The tables, as `Terms` lays them out.
        ("entries", "i8"),
        ("links", "i8"),
        ("lowest_value", "i8"),
        ("values", "i8"),
        # The last board: its cells, its bitboards, its place in each term's table, and its total.
        ("board", "i8"),
        ("bitboards", "i8", (2, _MOST_WORDS)),
        ("cell_of_bit", "i8"),
        ("places", "i8"),
        ("total", "i8"),
        # Python, for a total with an entry missing.
        ("ask", "i8"),
        # This move's samples, its leaves so far, and the number of the next leaf to keep.
        ("samples", "i8"),
        ("leaves", "i8"),
        ("next_kept", "i8"),
    ]
)


@portable
def _digit(memory: Memory, content: int) -> int:
    digit = content - memory.lowest_value
    return int(digit if 0 <= digit < memory.values else memory.values)


@portable
def _put(memory: Memory, cell: int, content: int, step: int, links_a_cell: int) -> None:
    """`step` is the change in the cell's digit."""
    entries, links, places = (
        words_at(memory.entries),
        words_at(memory.links),
        words_at(memory.places),
    )
    words_at(memory.board)[cell], total = content, memory.total
    for link in range(links_a_cell):
        at = 2 * (links_a_cell * cell + link)
        term, stride = links[at], links[at + 1]
        old = places[term]
        places[term] = old + step * stride
        total += entries[old + step * stride] - entries[old]
    memory.total = total


@portable
def _keep_sample(memory: Memory, last_move: int, seat: int) -> None:
    """Ever more rarely, over a random earlier one, so that all leaves stand an equal chance."""
    seen, cells = memory.leaves, memory.cells
    row = seen if seen < _SAMPLES_A_MOVE else rng.below(rng.draw(0, seen), _SAMPLES_A_MOVE)
    samples, start = words_at(memory.samples), row * (_CELLS + cells)
    samples[start + _TO_MOVE], samples[start + _LAST_MOVE] = memory.to_move, last_move
    samples[start + _SEAT], samples[start + _TOTAL] = seat, memory.total
    for cell in range(cells):
        samples[start + _CELLS + cell] = words_at(memory.board)[cell]
    memory.next_kept = seen + 1 + seen // _SAMPLES_A_MOVE


@portable
def _score(state: State, memory: Memory, last_move: int) -> float:
    """Of the board that was just put, for the side to move."""
    seat = searchers_seat(state, memory.to_move)
    score = math.nan
    if memory.total >= LARGEST_TOTAL:
        score = call_at(memory.ask, (memory.to_move, last_move, seat))
    if memory.total < LARGEST_TOTAL:
        score = memory.total / UNITS
        if memory.leaves >= memory.next_kept:
            _keep_sample(memory, last_move, seat)
        memory.leaves += 1
    return float(score if memory.to_move == 1 else -score)


@functools.cache
def _by_cells(rows: int, columns: int, links_a_cell: int) -> Score:
    def look_up(state: State, table: Floats, last_move: int) -> float:
        memory = record_at(pointer_address(table), MEMORY)
        board, to_move = words_at(memory.board), memory.to_move
        for row in range(rows):
            for column in range(columns):
                cell = row * columns + column
                content = cell_for_searcher(state, to_move, row, column)
                if content != board[cell]:
                    step = _digit(memory, content) - _digit(memory, board[cell])
                    _put(memory, cell, content, step, links_a_cell)
        return _score(state, memory, last_move)

    return look_up


@functools.cache
def _by_bitboards(bitboards: Callable[[State], tuple[int, int]], links_a_cell: int) -> Score:
    """A piece's digit is its own number."""

    def look_up(state: State, table: Floats, last_move: int) -> float:
        memory, words = record_at(pointer_address(table), MEMORY), words_of(bitboards(state))
        size = len(words) // 2
        for index in range(size):
            mover, waiter = words[index], words[size + index]
            changed = (mover ^ memory.bitboards[0, index]) | (waiter ^ memory.bitboards[1, index])
            memory.bitboards[0, index], memory.bitboards[1, index] = mover, waiter
            own, other = (mover, waiter) if memory.to_move == 1 else (waiter, mover)
            while changed:
                bit, changed = lowest_bit(changed), changed & add(changed, -1)
                content = MOVER * ((own >> bit) & 1) + WAITER * ((other >> bit) & 1)
                cell = words_at(memory.cell_of_bit)[WORD_BITS * index + bit]
                _put(memory, cell, content, content - words_at(memory.board)[cell], links_a_cell)
        return _score(state, memory, last_move)

    return look_up


class Lookup:
    """Once an entry cannot be filled, it scores by calling the function."""

    def __init__(self, tables: Tables, game: Game, direct: Direct) -> None:
        self._doubt: NotASum | None = None
        self._tables, self._shape, self._direct = tables, game.shape, direct
        terms, cells = tables.terms, math.prod(game.shape)
        self._links, self._bitboards = terms.links(), bitboards_of(game)
        self._ask = by_address(3)(self._fill_and_score)
        self._boards = np.zeros((2, *game.shape), np.int64)
        self._places = np.array([terms.places(board) for board in self._boards])
        self._samples = np.zeros((_MOVES_SAMPLED, 2, _SAMPLES_A_MOVE, _CELLS + cells), np.int64)
        self._samples_at = address_of(self._samples) + np.add.outer(
            np.arange(_MOVES_SAMPLED) * self._samples[0].nbytes, [0, self._samples[0, 0].nbytes]
        )
        self._moves = 0

        memory = self._memory = np.zeros(2, MEMORY)
        memory["to_move"], memory["cells"] = (1, 2), cells
        memory["entries"] = [address_of(tables.entries(to_move)) for to_move in (1, 2)]
        memory["links"], links_a_cell = address_of(self._links), self._links.shape[1]
        memory["lowest_value"], memory["values"] = terms.values.start, len(terms.values)
        memory["board"] = list(map(address_of, self._boards))
        memory["places"] = list(map(address_of, self._places))
        memory["total"] = [tables.total(self._boards[0], to_move) for to_move in (1, 2)]
        memory["ask"], memory["samples"] = address_of_callback(self._ask), self._samples_at[0]
        if self._bitboards:
            look_up = _by_bitboards(self._bitboards.of, links_a_cell)
            memory["cell_of_bit"] = address_of(self._bitboards.cell_of_bit)
        else:
            look_up = _by_cells(*game.shape, links_a_cell)
        searcher_moves, opponent_moves = memory.view(np.float64).reshape(2, -1)
        self.evaluator = Evaluator(
            compiled(look_up, game).address, (searcher_moves, opponent_moves)
        )

    def new_move(self) -> None:
        memory = self._memory
        memory["samples"] = self._samples_at[self._moves % _MOVES_SAMPLED]
        memory["leaves"] = memory["next_kept"] = 0
        self._moves += 1

    def take_samples(self) -> Iterator[tuple[Leaf, float]]:
        """Leaves since the last time, with their scores: one of each move's, then another...

        Raises `NotASum` if an entry could not be filled.
        """
        if self._doubt:
            raise self._doubt
        rows = self._samples[: max(1, self._moves)].transpose(2, 0, 1, 3)
        kept = rows[rows[..., _TO_MOVE] > 0]
        rows[..., _TO_MOVE] = self._moves = 0
        for row in kept:
            to_move, last_move, seat, total = row[:_CELLS].tolist()
            yield Leaf(row[_CELLS:].reshape(self._shape), to_move, last_move, seat), total / UNITS

    def _fill_and_score(self, to_move: int, last_move: int, seat: int) -> float:
        """Mend the total; or, where that cannot be done, give the function's own score."""
        side, board = to_move - 1, self._boards[to_move - 1]
        try:
            let_other_threads_run()
            if not self._doubt and self._tables.terms.covers(board):
                self._memory["total"][side] = self._tables.total(board, to_move)
                return 0
        except NotASum as reason:
            self._doubt = reason
        except BaseException:  # ctypes would turn it into a silent zero
            return math.nan
        # Whatever the entries say, the next leaf comes here too.
        entries = self._tables.entries(to_move)[self._places[side]]
        self._memory["total"][side] = entries.sum() + MISSING
        return self._direct.score(Leaf(board, to_move, last_move, seat))
