"""A heuristic as a compiled scorer, which reads the table that `direct` draws."""

import inspect
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np

from arena.native.jit import portable
from arena.native.memory import WORD_BYTES, floats_at, words_at
from arena.usercode import compiling

from .direct import BOARD, SEAT, TO_MOVE, WEIGHT_COUNT, Direct
from .forms import Call, Form
from .samples import samples

_MOST_MOVES_IN_A_TUPLE = 128  # more would take Numba long to compile
_ROUNDING = 1e-6


class NotCompiled(Exception):
    """With the reason, in words that follow "because"."""


class Scorer:
    """Its `address` holds for as long as it is kept. Raises `NotCompiled`."""

    def __init__(self, call: Call, files: Sequence[Path]) -> None:
        if reason := _obstacle(call):
            raise NotCompiled(reason)
        self._call = call
        try:
            self._code = compiling.callback(_scorer(call, compiling.Copies().of(call.function)))
        except Exception as error:  # Numba fails in many ways, and none is the user's fault
            own_file = Path(call.function.__code__.co_filename)
            files = files if own_file in files else [own_file, *files]
            raise NotCompiled(compiling.why_not_compiled(error, files)) from None
        self.address: int = self._code.address

    def check(self, direct: Direct) -> None:
        """Raise `NotCompiled` unless it gives the scores that Python does."""
        leaves = (sample.leaf for sample in samples(self._call.game))
        pairs = [(direct.score_by(self.address, leaf), direct.score(leaf)) for leaf in leaves]
        differing = [(a, b) for a, b in pairs if a != b and not math.isnan(a + b)]
        if not differing:
            return
        for compiled, python in differing:
            if not math.isclose(compiled, python, rel_tol=_ROUNDING, abs_tol=_ROUNDING):
                raise NotCompiled(
                    f"it gives {compiled:.15g} once compiled, and {python:.15g} as Python. Such "
                    "code gets an array, its integers have 64 bits, and its globals never change"
                )
        cure = "NumPy adds fractions in another order. Add them in a loop, or use whole numbers"
        raise NotCompiled(f"its last digits differ once compiled: {cure}")


def _obstacle(call: Call) -> str | None:
    function, contents = call.function, call.layout.contents()
    code = getattr(inspect.unwrap(function), "__code__", None)
    it = f"the function in line {code.co_firstlineno}" if code else "it"
    if call.form is Form.UDACITY:
        return f"{it} takes Udacity's Board, a Python object; have it take (board, piece)"
    if inspect.ismethod(function):
        return f"{it} is a method, and Numba cannot compile an object; make it a plain function"
    if not inspect.isfunction(function):
        return f"{it} is wrapped, as by a cache, and Numba needs a plain function; take that away"
    if contents is not None and contents.dtype.kind != "i":
        return f"{it} takes a board of other things than whole numbers; use 0, 1 and 2"
    return None


# Numba types a tuple by its length, so each form picks its arguments in a function of its own.


@portable
def _ours(board: Any, weights: Any, info: Any, piece: Any, config: Any) -> Any:
    return board, weights, info


@portable
def _kaggle(board: Any, weights: Any, info: Any, piece: Any, config: Any) -> Any:
    return board, piece, config


@portable
def _with_piece(board: Any, weights: Any, info: Any, piece: Any, config: Any) -> Any:
    return board, piece


@portable
def _board_alone(board: Any, weights: Any, info: Any, piece: Any, config: Any) -> Any:
    return (board,)


_PICKERS = {
    Form.OURS: _ours,
    Form.KAGGLE: _kaggle,
    Form.WITH_PIECE: _with_piece,
    Form.BOARD_ALONE: _board_alone,
}


def _scorer(call: Call, function: Any) -> Any:
    new_info, piece, config = call.new_info, call.layout.piece, call.config
    first, second = call.sides or (piece, piece)
    arguments = _PICKERS[call.form]
    order, contents = call.layout.order(call.game.shape), call.layout.contents()
    shape, cells, order = order.shape, order.size, order.ravel()
    has_symbols, symbols = contents is not None, np.arange(1) if contents is None else contents
    takes_weights, as_written = call.form is Form.OURS, type(call.moves[0])
    moves = call.moves if len(call.moves) <= _MOST_MOVES_IN_A_TUPLE else np.array(call.moves)

    def scorer(address: int, last_move: int) -> float:
        words, copy = words_at(address), words_at(address + WORD_BYTES * (BOARD + cells))
        for cell in range(cells):
            content = words[BOARD + order[cell]]
            copy[cell] = symbols[content] if has_symbols else content
        place = floats_at(address + WORD_BYTES * (BOARD + 2 * cells))
        weights = numba.carray(place, words[WEIGHT_COUNT])
        if takes_weights:
            weights = weights.copy()
        try:
            info = new_info(words[TO_MOVE], as_written(moves[last_move]), words[SEAT])
            board = numba.carray(copy, shape)
            own = second if words[SEAT] == 2 else first
            return float(function(*arguments(board, weights, info, own, config)))
        except Exception:
            return math.nan

    return scorer
