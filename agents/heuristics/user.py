"""A user's own heuristic, `score(board, weights, info)`: compiled if Numba can, else interpreted.

The search calls `_bridge`, which draws the board into the table and calls a *scorer* with it.
Compiled and interpreted scorers have the same C signature, so the search cannot tell them apart.
The table is 64-bit words:

    scorer | to_move | rows | columns | number of weights | board ... | weights ...
"""

import contextlib
import ctypes
import functools
import hashlib
import importlib.util
import inspect
import logging
import math
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from arena.agent.base import Observed
from arena.errors import InputError
from arena.games import MOVER, WAITER, Game, Position, State
from arena.native.jit import share_with_numba
from arena.native.memory import call_at, floats_at, pointer_address, words_at
from arena.text import shorten, split_reference, unknown

from ..alarm import Alarm
from ..userfiles import FileWatch, with_siblings
from .registry import Evaluator, Floats, compiled

log = logging.getLogger(__name__)

_SECONDS_TO_LOAD = 15  # then the user hears why nothing happens
_STILL_LOADING = "%s is still being imported: does code outside its functions loop, or wait?"
_SCORER, _TO_MOVE, _ROWS, _COLUMNS, _WEIGHT_COUNT, _BOARD = range(6)
_WORD_BYTES = 8
_LARGEST = 1e300  # even an infinite score stays below a win
_SCORER_TYPE = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64, ctypes.c_int64)

UserScore = Callable[[Any, Any, Any], Any]


class Info(NamedTuple):
    to_move: int  # 1 the searching side, 2 its opponent
    last_move: Any  # -1, or "" where moves are text, at the start of the game


def _bridge(state: State, table: Floats, last_move: int) -> float:
    address = pointer_address(table)
    words = words_at(address)
    swapped = words[_TO_MOVE] == 2
    for row in range(words[_ROWS]):
        for column in range(words[_COLUMNS]):
            content = state.cell(row, column)
            if swapped and MOVER <= content <= WAITER:
                content = MOVER + WAITER - content
            words[_BOARD + row * words[_COLUMNS] + column] = content
    score = call_at(words[_SCORER], (address, last_move))
    if abs(score) > _LARGEST:
        score = math.copysign(_LARGEST, score)
    return float(-score if swapped else score)


class UserHeuristic:
    def __init__(self, reference: str, game: Game) -> None:
        path, name = split_reference(reference)
        self._label = f"{Path(path).name}:{name}"
        self._game = game
        self.observed = Observed()
        slow = functools.partial(log.warning, _STILL_LOADING, Path(path).name)
        watch = FileWatch(Path(path).parent, (), self._note_file)
        with Alarm(_SECONDS_TO_LOAD, slow), watch.auditing():
            module = _load(Path(path))
        self._function = _function_in(module, str(name), Path(path))
        # Index -1 is the start of the game, where no move has been played.
        self._moves = (*game.moves, "" if isinstance(game.moves[0], str) else -1)
        self.notice: str | None = None
        try:
            self._scorer = self._compiled()
            self._address: int = self._scorer.address
        except Exception as error:  # Numba fails in many ways, and none is the user's fault
            reason = _why_not_compiled(error)
            self.notice = f"{self._label} runs interpreted, and much slower, because {reason}"
            self._scorer = _SCORER_TYPE(self._interpreted)
            self._address = ctypes.cast(self._scorer, ctypes.c_void_p).value or 0

    def evaluator(self, weights: Sequence[float]) -> Evaluator:
        def table(to_move: int) -> Floats:
            header = [self._address, to_move, *self._game.shape, len(weights)]
            words = np.array(header + [0] * math.prod(self._game.shape), dtype=np.int64)
            return np.concatenate([words.view(np.float64), np.array(weights, dtype=np.float64)])

        return Evaluator(compiled(_bridge, self._game).address, (table(1), table(2)))

    def failure(self, position: Position, searcher: int, weights: Sequence[float]) -> InputError:
        """Run it again as plain Python where it failed, to learn why."""
        board = position.board
        if searcher == 2:
            board = np.array([0, 2, 1, 3])[board]
        last_move = self._moves[position.history[-1] if position.history else -1]
        info = Info(1 if position.to_move == searcher else 2, last_move)
        try:
            with np.errstate(divide="raise", invalid="raise"):
                value = self._function(board, np.array(weights, dtype=np.float64), info)
            what = f"returned {shorten(repr(value))}, which is no score,"
            with contextlib.suppress(TypeError, ValueError):
                what = "returned NaN" if math.isnan(_as_score(value)) else "failed"
        except (Exception, SystemExit) as error:
            what = f"raised {_described(error, self._function.__code__.co_filename)}"
        return InputError(f"the heuristic {self._label} {what} in the position {str(position)!r}")

    def _note_file(self, how: str, name: str) -> None:
        self.observed = self.observed.plus(Observed(**{how: frozenset([name])}))

    def _compiled(self) -> Any:
        import numba.extending  # only now: reading a config does without it

        share_with_numba()
        for helper in _helpers(self._function):
            numba.extending.register_jitable(boundscheck=True)(helper)
        function, moves = numba.njit(boundscheck=True)(self._function), self._moves
        shape, cells = self._game.shape, math.prod(self._game.shape)

        def scorer(address: int, last_move: int) -> float:
            words = words_at(address)
            board = numba.carray(words_at(address + _WORD_BYTES * _BOARD), shape)
            place = floats_at(address + _WORD_BYTES * (_BOARD + cells))
            weights = numba.carray(place, words[_WEIGHT_COUNT]).copy()
            try:
                return float(function(board, weights, Info(words[_TO_MOVE], moves[last_move])))
            except Exception:
                return math.nan

        with warnings.catch_warnings(action="ignore"):
            return numba.cfunc("float64(int64, int64)")(scorer)

    def _interpreted(self, address: int, last_move: int) -> float:
        end = _BOARD + math.prod(self._game.shape)
        header = (ctypes.c_int64 * _BOARD).from_address(address)
        size = _WORD_BYTES * (end + header[_WEIGHT_COUNT])
        words = np.frombuffer(bytearray(ctypes.string_at(address, size)), dtype=np.int64)
        board, weights = words[_BOARD:end].reshape(self._game.shape), words[end:].view(np.float64)
        try:
            info = Info(header[_TO_MOVE], self._moves[last_move])
            with np.errstate(divide="raise", invalid="raise"):  # as when compiled
                return _as_score(self._function(board, weights, info))
        except BaseException:  # ctypes would turn it into a silent zero
            return math.nan


def _as_score(value: Any) -> float:
    if isinstance(value, str | bytes):
        raise TypeError
    return float(value)


def user_heuristic(reference: str, game: Game) -> UserHeuristic:
    """Loaded and compiled once a process, and again when one of its files has changed."""
    files = with_siblings(Path(split_reference(reference)[0]))
    return _cached(reference, game, tuple(file.read_bytes() for file in files))


@functools.cache
def _cached(reference: str, game: Game, sources: tuple[bytes, ...]) -> UserHeuristic:
    return UserHeuristic(reference, game)


def _load(file: Path) -> ModuleType:
    source = file.read_bytes()
    module = ModuleType(f"arena_heuristic_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    known = set(sys.modules)
    sys.path.insert(0, str(file.parent))
    importlib.invalidate_caches()
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{file}: {_described(error, str(file))}") from None
    finally:
        sys.path.remove(str(file.parent))
        # Another user's file may have a sibling of the same name.
        siblings = set(map(str, with_siblings(file)))
        for name in set(sys.modules) - known:
            if getattr(sys.modules[name], "__file__", None) in siblings:
                del sys.modules[name]
    return module


def _function_in(module: ModuleType, name: str, file: Path) -> UserScore:
    functions = {
        key: plain
        for key, value in vars(module).items()
        if inspect.isfunction(plain := getattr(value, "py_func", value))  # maybe compiled already
    }
    if name not in functions:
        raise InputError(f"{file}: {unknown('function', name, functions)}")
    try:
        inspect.signature(functions[name]).bind(None, None, None)
    except TypeError:
        raise InputError(f"{file}: {name} must take (board, weights, info)") from None
    return functions[name]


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


def _described(error: BaseException, file: str) -> str:
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
    ]
    return f"{type(error).__name__}: {error}" + (f" (line {frames[-1].lineno})" if frames else "")


def _why_not_compiled(error: Exception) -> str:
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    lines = [line.strip() for line in text.splitlines()]
    reason = next((line for line in lines if line and not line.startswith("Failed in")), "")
    place = re.search(r'File "[^"]*", (line \d+)', text)
    return f"Numba cannot compile {place[1] if place else 'it'}: {shorten(reason, 120)}"
