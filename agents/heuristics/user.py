"""A user's own heuristic, `score(board, weights, info)`: compiled if Numba can, else interpreted.

The search calls `_bridge`, which draws the board into the table and calls a *scorer* with it.
Compiled and interpreted scorers have the same C signature, so the search cannot tell them apart.
The table is 64-bit words:

    scorer | to_move | seat | rows | columns | number of weights | board ... | weights ...
"""

import ctypes
import functools
import inspect
import logging
import math
import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.games import Game, Position, State
from arena.native.callbacks import address_of_callback, by_address, let_other_threads_run
from arena.native.jit import portable, share_with_numba
from arena.native.memory import WORD_BYTES, call_at, floats_at, pointer_address, words_at
from arena.text import shorten, split_reference
from arena.userfiles import with_siblings

from .openspiel import SpielHeuristic
from .registry import Evaluator, Floats, compiled
from .user_function import LARGEST_SCORE, UserFunction, as_score

log = logging.getLogger(__name__)

_SCORER, _TO_MOVE, _SEAT, _ROWS, _COLUMNS, _WEIGHT_COUNT, _BOARD = range(7)
_MOST_MOVES_IN_A_TUPLE = 128  # more would take Numba long to compile


class Info(NamedTuple):
    to_move: int  # 1 the searching side, 2 its opponent
    last_move: Any  # -1, or "" where moves are text, at the start of the game


class InfoWithSeat(NamedTuple):
    """For a game in a file, whose board may not show which side is searching."""

    to_move: int
    last_move: Any
    seat: int


@portable
def _info(to_move: int, last_move: Any, seat: int) -> Info:
    return Info(to_move, last_move)


@portable
def _info_with_seat(to_move: int, last_move: Any, seat: int) -> InfoWithSeat:
    return InfoWithSeat(to_move, last_move, seat)


def _bridge(state: State, table: Floats, last_move: int) -> float:
    address = pointer_address(table)
    words = words_at(address)
    waits = words[_TO_MOVE] == 2
    words[_SEAT] = 3 - state.seat_to_move() if waits else state.seat_to_move()
    for row in range(words[_ROWS]):
        for column in range(words[_COLUMNS]):
            content = state.cell_for_waiter(row, column) if waits else state.cell(row, column)
            words[_BOARD + row * words[_COLUMNS] + column] = content

    score = call_at(words[_SCORER], (address, last_move))
    if abs(score) > LARGEST_SCORE:
        score = math.copysign(LARGEST_SCORE, score)
    return float(-score if waits else score)


class BoardHeuristic(UserFunction):
    SIGNATURES = (("board", "weights", "info"),)

    def __init__(self, reference: str, game: Game) -> None:
        super().__init__(reference, game)
        # Index -1 is the start of the game, where no move has been played.
        self._moves = (*game.moves, "" if isinstance(game.moves[0], str) else -1)
        if game.files and any(isinstance(move, str) for move in game.moves):
            self._moves = (*game.move_texts, "")  # Numba needs them all of one type
        self._info = _info_with_seat if game.is_external else _info
        if game.files and (guess := game.start.rules.guess):
            told = f"{self._label} {guess.for_a_heuristic(game.name)}"
            if guess.is_doubtful:
                self.notices.append(told)
            else:
                log.info("%s", told)
        try:
            self._scorer = self._compiled()
            self._address: int = self._scorer.address
        except Exception as error:  # Numba fails in many ways, and none is the user's fault
            reason = _why_not_compiled(error)
            self.notices.append(
                f"{self._label} runs interpreted, and much slower, because {reason}"
            )
            self._scorer = by_address(2)(self._interpreted)
            self._address = address_of_callback(self._scorer)

    def evaluator(self, weights: Sequence[float]) -> Evaluator:
        def table(to_move: int) -> Floats:
            header = [self._address, to_move, 0, *self._game.shape, len(weights)]
            words = np.array(header + [0] * math.prod(self._game.shape), dtype=np.int64)
            return np.concatenate([words.view(np.float64), np.array(weights, dtype=np.float64)])

        return Evaluator(compiled(_bridge, self._game).address, (table(1), table(2)))

    def _call_again(self, position: Position, searcher: int, weights: Floats) -> Any:
        board = np.array(position.cells(searcher)).reshape(self._game.shape)
        last_move = self._moves[position.history[-1] if position.history else -1]
        info = self._info(1 if position.to_move == searcher else 2, last_move, searcher)
        with np.errstate(divide="raise", invalid="raise"):
            return self._function(board, weights, info)

    def _compiled(self) -> Any:
        import numba.extending  # only now: reading a config does without it

        share_with_numba()
        for helper in _helpers(self._function):
            numba.extending.register_jitable(boundscheck=True)(helper)
        function, new_info = numba.njit(boundscheck=True)(self._function), self._info
        shape, cells = self._game.shape, math.prod(self._game.shape)
        is_short, as_written = len(self._moves) <= _MOST_MOVES_IN_A_TUPLE, type(self._moves[0])
        moves = self._moves if is_short else np.array(self._moves)

        def scorer(address: int, last_move: int) -> float:
            words = words_at(address)
            board = numba.carray(words_at(address + WORD_BYTES * _BOARD), shape)
            place = floats_at(address + WORD_BYTES * (_BOARD + cells))
            weights = numba.carray(place, words[_WEIGHT_COUNT]).copy()
            try:
                info = new_info(words[_TO_MOVE], as_written(moves[last_move]), words[_SEAT])
                return float(function(board, weights, info))
            except Exception:
                return math.nan

        with warnings.catch_warnings(action="ignore"):
            return numba.cfunc("float64(int64, int64)")(scorer)

    def _interpreted(self, address: int, last_move: int) -> float:
        end = _BOARD + math.prod(self._game.shape)
        header = (ctypes.c_int64 * _BOARD).from_address(address)
        size = WORD_BYTES * (end + header[_WEIGHT_COUNT])
        words = np.frombuffer(bytearray(ctypes.string_at(address, size)), dtype=np.int64)
        board, weights = words[_BOARD:end].reshape(self._game.shape), words[end:].view(np.float64)
        try:
            let_other_threads_run()
            info = self._info(header[_TO_MOVE], self._moves[last_move], header[_SEAT])
            with np.errstate(divide="raise", invalid="raise"):  # as when compiled
                return as_score(self._function(board, weights, info))
        except BaseException:  # ctypes would turn it into a silent zero
            return math.nan


def user_heuristic(reference: str, game: Game) -> UserFunction:
    """Loaded and compiled once a process, and again when one of its files has changed."""
    files = with_siblings(Path(split_reference(reference)[0]))
    return _cached(reference, game, tuple(file.read_bytes() for file in files))


@functools.cache
def _cached(reference: str, game: Game, sources: tuple[bytes, ...]) -> UserFunction:
    return (BoardHeuristic if game.has_cells else SpielHeuristic)(reference, game)


def _helpers(function: Callable[..., Any]) -> set[Callable[..., Any]]:
    """The user's other plain functions that this one can reach: they must be compiled too."""
    folder = Path(function.__code__.co_filename).parent
    found: set[Callable[..., Any]] = set()
    waiting = [function]
    while waiting:
        values = list(waiting.pop().__globals__.values())
        values += [v for m in values if inspect.ismodule(m) for v in vars(m).values()]
        for value in filter(inspect.isfunction, values):
            file = Path(value.__code__.co_filename)
            if (
                value not in found
                and file.is_relative_to(folder)
                and "site-packages" not in file.parts
            ):
                found.add(value)
                waiting.append(value)
    return found


def _why_not_compiled(error: Exception) -> str:
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    lines = [line.strip() for line in text.splitlines()]
    reason = next((line for line in lines if line and not line.startswith("Failed in")), "")
    place = re.search(r'File "[^"]*", (line \d+)', text)
    return f"Numba cannot compile {place[1] if place else 'it'}: {shorten(reason, 120)}"
