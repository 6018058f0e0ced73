"""A heuristic as a compiled scorer, which reads the table that `direct` draws."""

import inspect
import math
from pathlib import Path
from typing import Any

import numba
import numpy as np

from arena.native.memory import WORD_BYTES, floats_at, words_at
from arena.usercode import compiling
from arena.usercode.definitions import Definitions
from arena.usercode.loading import Loaded

from ..calling.call import FAILURES, Call
from ..calling.layout import Layout
from ..calling.reading import Argument, Given, Role
from ..finding.samples import positions
from .direct import BOARD, SEAT, SIDE, TO_MOVE, WEIGHT_COUNT, Direct

_MOST_MOVES_IN_A_TUPLE = 128  # more would take Numba long to compile
_ROUNDING = 1e-6
_ROLES = (Role.BOARD, Role.WEIGHTS, Role.INFO, Role.SIDE, Role.OPPONENT, Role.MOVER, Role.CONFIG)


class NotCompiled(Exception):
    """A function cannot be compiled, for a reason whose words follow "because"."""


class Scorer:
    """A compiled heuristic, whose `address` holds for as long as this object is kept."""

    def __init__(self, call: Call, code: Loaded, *, is_kept_on_disk: bool) -> None:
        if reason := _obstacle(call):
            raise NotCompiled(reason)
        self._call = call
        try:
            function = compiling.Copies(Definitions(code.trees)).of(call.function)
            scorer = _scorer(call, function)
            self._code = compiling.callback(scorer, is_kept_on_disk=is_kept_on_disk)
        except Exception as error:  # Numba fails in many ways, and none is the user's fault
            own_file = Path(getattr(call.function, "py_func", call.function).__code__.co_filename)
            files = code.files if own_file in code.files else [own_file, *code.files]
            raise NotCompiled(compiling.why_not_compiled(error, files)) from None
        self.address: int = self._code.address

    def check(self, direct: Direct) -> None:
        """Raise `NotCompiled` if it is seen to take NumPy's arrays otherwise than Python does."""
        call = self._call
        for number, position in enumerate(positions(call.game)):
            leaf = call.reading.leaf_at(position, 1 + number % 2)
            try:
                compiled = direct.score_by(self.address, leaf)
                python, again = call(leaf), call(leaf)
            except FAILURES:
                continue
            if compiled == python or python != again or math.isnan(compiled + python):
                continue
            if math.isclose(compiled, python, rel_tol=_ROUNDING, abs_tol=_ROUNDING):
                cure = "NumPy adds fractions in another order. Add them in a loop"
                raise NotCompiled(f"its last digits differ once compiled: {cure}")
            raise NotCompiled(
                f"it gives {compiled:.15g} once compiled, and {python:.15g} as Python. Such code "
                "gets an array, and its globals never change"
            )


def _obstacle(call: Call) -> str | None:
    reading, function = call.reading, getattr(call.function, "py_func", call.function)
    layout = reading.board
    has_objects = reading.owner or reading.returns is not None
    if not isinstance(layout, Layout) or has_objects or not all(map(_is_plain, reading.arguments)):
        return "Numba compiles no objects: only a plain function such as score(board, piece)"
    if not inspect.isfunction(function) and not inspect.ismethod(function):
        return "Numba needs a plain function, without a cache or another wrapper"
    symbols = (*(layout.symbols or ()), *reading.sides)
    if layout.type in ("text", "bitboards") or not all(isinstance(each, int) for each in symbols):
        return "Numba needs a board of whole numbers, such as 0, 1 and 2"
    return None


def _is_plain(argument: Argument) -> bool:
    if isinstance(argument, Given):
        return isinstance(argument.value, int | float | None)
    return argument in _ROLES


def _picker(arguments: tuple[Any, ...]) -> Any:
    """Make the function that picks a heuristic's arguments, since Numba types a tuple whole."""
    words = (repr(each.value) if isinstance(each, Given) else each for each in arguments)
    text = f"lambda {', '.join(_ROLES)}: ({', '.join(words)},)"
    return numba.njit(forceinline=True)(eval(text, {"__name__": __name__}))


def _scorer(call: Call, function: Any) -> Any:
    layout, sides = call.reading.board, call.reading.sides
    assert isinstance(layout, Layout)
    new_info, config, arguments = call.new_info, call.config, _picker(call.reading.arguments)
    order, contents = layout.order(call.game), layout.contents()
    shape, cells, order = order.shape, math.prod(call.game.shape), order.ravel()
    has_symbols, symbols = contents is not None, np.arange(1) if contents is None else contents
    takes_weights, as_written = Role.WEIGHTS in call.reading.arguments, type(call.moves[0])
    moves = call.moves if len(call.moves) <= _MOST_MOVES_IN_A_TUPLE else np.array(call.moves)

    def scorer(address: int, last_move: int) -> float:
        words, copy = words_at(address), words_at(address + WORD_BYTES * (BOARD + cells))
        for cell in range(len(order)):
            content = words[BOARD + order[cell]]
            copy[cell] = symbols[content] if has_symbols else content
        place = floats_at(address + WORD_BYTES * (BOARD + 2 * cells))
        weights = numba.carray(place, words[WEIGHT_COUNT])
        if takes_weights:
            weights = weights.copy()
        try:
            info = new_info(words[TO_MOVE], as_written(moves[last_move]), words[SEAT])
            side, opponent = sides[words[SIDE] - 1], sides[2 - words[SIDE]]
            board, mover = numba.carray(copy, shape), sides[words[TO_MOVE] - 1]
            return float(function(*arguments(board, weights, info, side, opponent, mover, config)))
        except Exception:
            return math.nan

    return scorer
