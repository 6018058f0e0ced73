"""Scoring from traced programs inside a search. Each is told only of the squares that changed."""

import contextlib
import math
from typing import Any, cast

import numpy as np

from arena.games.shipped.chess import CHESS
from arena.games.shipped.chess.board import Board
from arena.games.shipped.chess.rules import Chess
from arena.games.shipped.chess.squares import (
    BISHOP,
    COLOURS,
    KING,
    KNIGHT,
    NO_PIECE,
    PAWN,
    QUEEN,
    ROOK,
    SQUARES,
    WHITE,
    all_but_first,
)
from arena.native.bits import item, lowest_bit, shift_right
from arena.native.callbacks import address_of_callback, by_address
from arena.native.jit import portable
from arena.native.memory import address_of, call_at, pointer_address, record_at, words_at

from ...heuristics.registry import Evaluator, Floats, compiled
from ...tracing.machine import MACHINE, Loaded, input_at, put_cell, put_input, score_of
from ...tracing.program import CellSum, as_a_cell_sum
from ..calling.call import bounded
from ..calling.reading import Reading
from ..running.frames import frames_of
from ..running.tables import Traced
from .direct import ChessDirect
from .probes import SIZES, Probe, measure

_BITBOARDS = 6  # that tell what is on a square
_UNIT, _CONSTANT, _VALUES = range(3)  # in the table of a sum; the values go by code, then square
_PROBE_WORDS = 5  # its input's number, its size, itself and its two numbers

# By a square's bit in each bitboard: 0 for none, White's pieces by their kind, and then Black's.
_KINDS = {1: PAWN, 2: KNIGHT, 4: BISHOP, 8: ROOK, 12: QUEEN, 16: KING}
_CODES = np.array([_KINDS.get(bits % 32, NO_PIECE) + KING * (bits // 32) for bits in range(64)])

MEMORY = np.dtype(
    [
        ("frame", "i8"),
        ("sign", "f8"),
        ("machine", "i8"),
        ("board", "i8"),  # the address of the bitboards that the machine has seen last
        ("probes", "i8"),  # the address of those that it uses
        ("probe_count", "i8"),
        ("ask", "i8"),  # Python, for a position in which the program gives no score
    ]
)


@portable
def _bitboards(board: Board) -> tuple[int, ...]:
    black = board.pieces_of(1 - WHITE)
    return board.pawns, board.knights, board.diagonal, board.straight, board.kings, black


@portable
def code_at(board: Board, square: int) -> int:
    bits, bitboards = 0, _bitboards(board)
    for place in range(_BITBOARDS):
        bits |= (shift_right(bitboards[place], square) & 1) << place
    return item(_CODES, bits)


def _look_up(state: Chess, table: Floats, last_move: int) -> float:
    memory, now = record_at(pointer_address(table), MEMORY), _bitboards(state.board)
    machine, before, changed = record_at(memory.machine, MACHINE), words_at(memory.board), 0
    for place in range(_BITBOARDS):
        changed |= now[place] ^ before[place]
        before[place] = now[place]
    while changed:
        square, changed = lowest_bit(changed), all_but_first(changed)
        put_cell(machine, square, code_at(state.board, square))
    probes, is_covered = words_at(memory.probes), True
    for at in range(0, _PROBE_WORDS * memory.probe_count, _PROBE_WORDS):
        value = measure(state, last_move, probes[at + 2], probes[at + 3], probes[at + 4])
        if value >= probes[at + 1]:
            is_covered = False
        elif value != input_at(machine, probes[at]):
            put_input(machine, probes[at], value)
    score = score_of(machine, memory.machine) if is_covered else math.nan
    if math.isnan(score):
        return call_at(memory.ask, (memory.frame, last_move))
    return bounded(float(memory.sign * score))


def _add_up(state: Chess, table: Floats, last_move: int) -> float:
    """Half of all functions are sums over the pieces, which are quickest to work out afresh."""
    board, words = state.board, words_at(pointer_address(table))
    kinds, total = board.by_kind(), words[_CONSTANT]
    for side in range(len(COLOURS)):
        for kind in range(KING):
            pieces, row = kinds[kind] & board.pieces_of(side), PAWN + kind + KING * side
            while pieces:
                total += words[_VALUES + SQUARES * row + lowest_bit(pieces)]
                pieces = all_but_first(pieces)
    return bounded(float(total * table[_UNIT]))


def _table_of(own: CellSum, sign: float) -> Floats:
    table = np.concatenate([[0, own.constant], own.values.T.ravel()]).view(np.float64)
    table[_UNIT] = sign * own.unit
    return table


def sum_of_squares(traced: Traced, reading: Reading) -> Evaluator | None:
    """Give a quicker evaluator, if the function is a sum of one value for each square."""
    sums = [as_a_cell_sum(program, 1 + 2 * KING) for program in traced.programs]
    if not all(sums):
        return None
    pairs = zip(traced.of_each_frame, frames_of(reading), strict=True)
    tables = [_table_of(cast(CellSum, sums[number]), frame.sign) for number, frame in pairs]
    return Evaluator(compiled(_add_up, CHESS).address, tables)


class ChessLookup:
    """Scores by traced programs, and calls the function under `watching` where they cannot."""

    def __init__(
        self, traced: Traced, reading: Reading, direct: ChessDirect, watching: Any
    ) -> None:
        self._direct, self._watching, frames = direct, watching, frames_of(reading)
        self._machines = list(map(Loaded, traced.programs))
        self._boards = np.zeros((len(self._machines), _BITBOARDS), np.int64)
        self._probes = [_probes_of(each, traced) for each in self._machines]
        self._ask = by_address(2)(self._call_the_function)
        memory = np.zeros(len(frames), MEMORY)
        for frame, number in enumerate(traced.of_each_frame):
            machine, probes = self._machines[number].address, self._probes[number]
            places = machine, address_of(self._boards[number]), address_of(probes), len(probes)
            memory[frame] = frame, frames[frame].sign, *places, address_of_callback(self._ask)
        tables = list(memory.view(np.float64).reshape(len(frames), -1))
        self.evaluator = Evaluator(compiled(_look_up, CHESS).address, tables)

    def _call_the_function(self, frame: int, last_move: int) -> float:
        with contextlib.suppress(BaseException), self._watching():
            return self._direct.score(frame, last_move)
        return math.nan


def _probes_of(machine: Loaded, traced: Traced) -> np.ndarray[Any, Any]:
    numbered, used = enumerate(traced.probes, SQUARES), machine.program.used
    rows = [(number, SIZES[Probe(each[0])], *each) for number, each in numbered if used[number]]
    return np.array(rows, np.int64).reshape(-1, _PROBE_WORDS)
