"""Scoring from traced programs inside the search.

One leaf differs from the next in a few cells. So each program keeps the last board that it has
seen, and is told only of the cells that have changed.
"""

import contextlib
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from arena.games import MOVER, WAITER, Game, State
from arena.native.bits import add, lowest_bit
from arena.native.callbacks import address_of_callback, by_address
from arena.native.jit import portable
from arena.native.memory import address_of, call_at, pointer_address, record_at, words_at
from arena.native.moveset import WORD_BITS
from arena.native.wide import words_of

from ...heuristics.registry import Evaluator, Floats, Score, compiled
from ...tracing.machine import MACHINE, Loaded, input_at, is_used, put_cell, put_input, score_of
from ..calling.call import bounded
from ..calling.reading import Reading
from .bitboards import bitboards_of
from .direct import Direct
from .frames import cell_in_frame, frames_of
from .inputs import FIRST_TOKEN, LAST_MOVE, SECOND_TOKEN, Inputs
from .tables import Traced

_MOST_WORDS = 7  # of one bitboard

Memory = Any  # a record of MEMORY; each frame has its own

MEMORY = np.dtype(
    [
        ("frame", "i8"),  # its number
        ("to_move", "i8"),
        ("sign", "f8"),
        ("machine", "i8"),
        ("cells", "i8"),
        ("uses_last_move", "i8"),
        ("uses_tokens", "i8"),
        # The address of the machine's last two bitboards; or of room for the cells, for Python.
        ("board", "i8"),
        ("cell_of_bit", "i8"),
        ("lowest_content", "i8"),
        ("contents", "i8"),
        ("ask", "i8"),  # Python, for a position in which the program gives no score
    ]
)


@portable
def _by_tables(memory: Memory, last_move: int, is_covered: bool) -> float:
    """Give the function's score of the board that was just put, or NaN."""
    machine = record_at(memory.machine, MACHINE)
    if memory.uses_last_move:
        put_input(machine, memory.cells + LAST_MOVE, max(last_move, 0))
        is_covered &= last_move >= 0
    return score_of(machine, memory.machine) if is_covered else math.nan


@functools.cache
def _by_cells(rows: int, columns: int, is_read_anew: bool) -> Score:
    def look_up(state: State, table: Floats, last_move: int) -> float:
        memory = record_at(pointer_address(table), MEMORY)
        machine, to_move, is_covered = record_at(memory.machine, MACHINE), memory.to_move, True
        for cell in range(rows * columns):
            if is_used(machine, cell):
                content = cell_in_frame(state, to_move, cell // columns, cell % columns)
                code = content - memory.lowest_content
                if not 0 <= code < memory.contents:
                    is_covered = False
                elif is_read_anew:
                    put_input(machine, cell, code)
                elif code != input_at(machine, cell):
                    put_cell(machine, cell, code)
        score = _by_tables(memory, last_move, is_covered)
        if math.isnan(score):
            for cell in range(rows * columns):
                content = cell_in_frame(state, to_move, cell // columns, cell % columns)
                words_at(memory.board)[cell] = content
            score = call_at(memory.ask, (memory.frame, last_move))
        return bounded(float(memory.sign * score))

    return look_up


@functools.cache
def _by_bitboards(bitboards: Callable[[State], Any], tokens: Callable[[State], Any]) -> Score:
    def look_up(state: State, table: Floats, last_move: int) -> float:
        memory, words = record_at(pointer_address(table), MEMORY), words_of(bitboards(state))
        machine, before = record_at(memory.machine, MACHINE), words_at(memory.board)
        size, cell_of_bit = len(words) // 2, words_at(memory.cell_of_bit)
        for index in range(size):
            mover, waiter = words[index], words[size + index]
            first, second = (mover, waiter) if memory.to_move == 1 else (waiter, mover)
            changed = (first ^ before[index]) | (second ^ before[size + index])
            before[index], before[size + index] = first, second
            while changed:
                bit, changed = lowest_bit(changed), changed & add(changed, -1)
                content = MOVER * ((first >> bit) & 1) + WAITER * ((second >> bit) & 1)
                put_cell(machine, cell_of_bit[WORD_BITS * index + bit], content)
        is_covered = True
        if memory.uses_tokens:
            mover, waiter = tokens(state)
            first, second = (mover, waiter) if memory.to_move == 1 else (waiter, mover)
            put_input(machine, memory.cells + FIRST_TOKEN, cell_of_bit[max(first, 0)])
            put_input(machine, memory.cells + SECOND_TOKEN, cell_of_bit[max(second, 0)])
            is_covered = min(first, second) >= 0
        score = _by_tables(memory, last_move, is_covered)
        if math.isnan(score):
            score = call_at(memory.ask, (memory.frame, last_move))
        return bounded(float(memory.sign * score))

    return look_up


class Lookup:
    """Scores by traced programs, and calls the function under `watching` where they cannot."""

    def __init__(
        self, traced: Traced, reading: Reading, game: Game, direct: Direct, watching: Any
    ) -> None:
        inputs = Inputs.of(game)
        self._inputs, self._direct, self._watching = inputs, direct, watching
        self._frames, self._bitboards = frames_of(reading), bitboards_of(game)
        machines = list(map(Loaded, traced.programs))
        boards = np.zeros((len(machines), max(inputs.cells, 2 * _MOST_WORDS)), np.int64)
        self._machines = [machines[number] for number in traced.of_each_frame]
        self._boards = [boards[number] for number in traced.of_each_frame]
        self._ask = by_address(2)(self._call_the_function)

        memory = np.zeros(len(self._frames), MEMORY)
        memory["frame"], memory["cells"] = range(len(self._frames)), inputs.cells
        memory["to_move"] = [frame.to_move for frame in self._frames]
        memory["sign"] = [frame.sign for frame in self._frames]
        memory["machine"] = [each.address for each in self._machines]
        others = np.array([each.program.used[inputs.cells :] for each in self._machines])
        memory["uses_last_move"] = others[:, LAST_MOVE]
        memory["uses_tokens"] = others[:, FIRST_TOKEN] | others[:, SECOND_TOKEN]
        memory["board"] = list(map(address_of, self._boards))
        memory["lowest_content"], memory["contents"] = inputs.contents.start, len(inputs.contents)
        memory["ask"] = address_of_callback(self._ask)
        if self._bitboards:
            look_up = _by_bitboards(self._bitboards.of, self._bitboards.tokens)
            memory["cell_of_bit"] = address_of(self._bitboards.cell_of_bit)
        else:
            look_up = _by_cells(*game.shape, not inputs.changing_cells)
        tables = list(memory.view(np.float64).reshape(len(self._frames), -1))
        self.evaluator = Evaluator(compiled(look_up, game).address, tables)

    def _call_the_function(self, frame: int, last_move: int) -> float:
        cells = self._machines[frame].program.places[1:] if self._bitboards else self._boards[frame]
        board = cells[: self._inputs.cells].reshape(self._inputs.game.shape)
        with contextlib.suppress(BaseException), self._watching():
            return self._direct.score(self._frames[frame], board, last_move)
        return math.nan
