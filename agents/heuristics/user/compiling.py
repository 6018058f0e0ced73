"""A heuristic as a compiled scorer, which reads the table that `direct` draws."""

import inspect
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np

from arena.native import ordinary
from arena.native.memory import WORD_BYTES, floats_at, words_at

from .direct import BOARD, SEAT, TO_MOVE, WEIGHT_COUNT
from .forms import OURS, UDACITY, Call

_MOST_MOVES_IN_A_TUPLE = 128  # more would take Numba long to compile


class NotCompiled(Exception):
    """With the reason, in words that follow "because"."""


class Scorer(NamedTuple):
    code: Any  # with an `address`, which holds for as long as this is kept
    needs_frozen_lists: bool


def compile_scorer(call: Call, files: Sequence[Path]) -> Scorer:
    if reason := _obstacle(call):
        raise NotCompiled(reason)
    copies = ordinary.Copies()
    try:
        code = ordinary.callback(_scorer(call, copies.of(call.function)))
    except Exception as error:  # Numba fails in many ways, and none is the user's fault
        own_file = Path(call.function.__code__.co_filename)
        files = [files[0] if own_file in files else own_file, *files]
        raise NotCompiled(ordinary.why_not_compiled(error, files)) from None
    return Scorer(code, copies.has_frozen_a_list)


def _obstacle(call: Call) -> str | None:
    function, contents = call.function, call.layout.contents()
    code = getattr(inspect.unwrap(function), "__code__", None)
    it = f"the function in line {code.co_firstlineno}" if code else "it"
    if call.form is UDACITY:
        return f"{it} takes Udacity's Board, a Python object; have it take (board, piece)"
    if inspect.ismethod(function):
        return f"{it} is a method, and Numba cannot compile an object; make it a plain function"
    if not inspect.isfunction(function):
        return f"{it} is wrapped, as by a cache, and Numba needs a plain function; take that away"
    if contents is not None and contents.dtype.kind != "i":
        return f"{it} takes a board of other things than whole numbers; use 0, 1 and 2"
    return None


def _scorer(call: Call, function: Any) -> Any:
    arguments, new_info, piece, config = call.form, call.new_info, call.layout.piece, call.config
    order, contents = call.layout.order(call.game.shape), call.layout.contents()
    shape, cells, order = order.shape, order.size, order.ravel()
    has_symbols, symbols = contents is not None, np.arange(1) if contents is None else contents
    takes_weights, as_written = call.form is OURS, type(call.moves[0])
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
            return float(function(*arguments(board, weights, info, piece, config)))
        except Exception:
            return math.nan

    return scorer
