"""A heuristic as programs of tables: traced once, and kept on disk for every worker."""

import functools
import math
import pickle
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.native import cache
from arena.usercode.definitions import Definitions

from ...tracing import machine, tables, trace
from ...tracing.interpreter import Tracer
from ...tracing.program import Program
from ...tracing.symbols import Unknown, Untraceable, Variable
from ...tracing.translating import program_for, terms_of
from ..calling.call import FAILURES, Call
from ..calling.leaf import Leaf
from ..finding.samples import positions
from .frames import Frame, frames_of
from .inputs import Inputs

_MOST_EFFORT = 2_500_000  # about twenty seconds
_EFFORT_WORTH_KEEPING = 10_000
_VARIANTS_ON_DISK, _VARIANTS_IN_MEMORY = 16, 4
_POSITIONS_COMPARED = 12
_LONGEST_LINE_IN_0_2 = 7


class Traced(NamedTuple):
    """The programs of a function, or why it has none."""

    programs: list[Program]
    of_each_frame: list[int]
    is_a_sum_of_lines: bool = False  # so that the tables of release 0.2 were right too
    refusal: str = ""


_recent: dict[object, Traced] = {}


def traced(call: Call, definitions: Definitions, function: object, variant: object) -> Traced:
    """The keys are of the function as it was written, and of its constants and weights.

    A tuning has variants without end, so those share a few places on the disk.
    """
    key, code = repr((function, variant)), cache.folder_digest(*_OWN_FOLDERS)
    place = (function, code, zlib.crc32(key.encode()) % _VARIANTS_ON_DISK)
    if key not in _recent:
        saved = cache.read("tables", place)
        saved_key, found = pickle.loads(zlib.decompress(saved)) if saved else (None, None)
        if saved_key != key:
            found = _trace(call, definitions)
            if _MOST_EFFORT - tables.Effort.left > _EFFORT_WORTH_KEEPING:
                cache.write("tables", place, zlib.compress(pickle.dumps((key, found)), 1))
        while len(_recent) >= _VARIANTS_IN_MEMORY:
            del _recent[next(iter(_recent))]
        _recent[key] = found
    return _recent[key]


_OWN_FOLDERS = (
    Path(__file__).parents[1],
    Path(trace.__file__).parent,
    Path(__file__).parents[2] / "outside",
)


def _trace(call: Call, definitions: Definitions) -> Traced:
    inputs, frames = Inputs.of(call.game), frames_of(call.reading)
    tables.start_afresh(_MOST_EFFORT)
    try:
        with trace.room_to_recurse():
            variables = inputs.variables()
            cases, scores = _scores(call, definitions, inputs, variables)
            programs = [program_for(score, variables, inputs.changing_cells) for score in scores]
            is_a_sum = all(_is_a_sum_of_lines(score, inputs, variables) for score in scores)
        found = Traced(
            programs, [list(dict.fromkeys(cases)).index(case) for case in cases], is_a_sum
        )
        _compare(found, call, inputs, frames)
        return found
    except Untraceable as error:
        return Traced([], [], refusal=f"in {error.place}, {error}" if error.place else str(error))
    finally:
        tables.of_this_trace.clear()


def _scores(
    call: Call, definitions: Definitions, inputs: Inputs, variables: Sequence[Variable]
) -> tuple[list[Frame], list[Any]]:
    """Give each frame's case, and each different case's score.

    The turn and the seat are left unknown until the function is seen to need them.
    """
    unknown = {name: Unknown(Untraceable(name)) for name in ("to_move", "seat")}
    while True:
        cases = [
            frame._replace(sign=1, **dict.fromkeys(unknown, 0)) for frame in frames_of(call.reading)
        ]
        leaves = (
            functools.partial(_leaf, inputs, variables, case._replace(**unknown))
            for case in dict.fromkeys(cases)
        )  # type: ignore[arg-type]
        calls = [
            trace.Call(
                call.function, lambda tracer, leaf=leaf: tracer.call(call.arguments, leaf(tracer))
            )
            for leaf in leaves
        ]  # type: ignore[misc]
        try:
            return cases, trace.scores_of(calls, definitions)
        except Untraceable as error:
            if unknown.pop(str(error), None) is None:
                raise


def _leaf(inputs: Inputs, variables: Sequence[Variable], frame: Frame, tracer: Tracer) -> Leaf:
    contents = _as_numpys(inputs.contents)
    cells = [tables.listed(variable, contents) for variable in variables[: inputs.cells]]
    last_move, *tokens = (
        tables.listed(each, range(each.size)) for each in variables[inputs.cells :]
    )
    board = tracer.new_array(cells, inputs.game.shape, np.int64)
    return Leaf(board, frame.to_move, frame.side, last_move, frame.seat, (), tuple(tokens))


@functools.cache
def _as_numpys(contents: range) -> list[Any]:
    return list(np.array(contents, np.int64))


def _is_a_sum_of_lines(score: Any, inputs: Inputs, variables: Sequence[Variable]) -> bool:
    game, cells, terms = inputs.game, set(variables[: inputs.cells]), terms_of(score)
    if terms is None or not all(map(cells.issuperset, terms)):
        return False
    if max(game.shape) > _LONGEST_LINE_IN_0_2 or game.block:
        return all(len(term) <= 1 for term in terms)
    return all(
        len(term) <= 1 or functools.reduce(int.__and__, (c.groups for c in term)) for term in terms
    )


def _compare(found: Traced, call: Call, inputs: Inputs, frames: list[Frame]) -> None:
    """The proof rests on models of Python, NumPy and Numba. This notices one that has changed."""
    machines = list(map(machine.Loaded, found.programs))
    for number, position in enumerate(positions(call.game)[:_POSITIONS_COMPARED]):
        seat = 1 + number % 2
        leaf = Leaf.of(position, seat, call.reading.side_of(seat))
        if codes := inputs.codes(leaf):
            own = machines[found.of_each_frame[2 * seat - 1 - (leaf.to_move == leaf.side)]]
            by_tables = own.score(codes)
            try:
                is_same = math.isnan(by_tables) or by_tables == call(leaf)
            except FAILURES:
                is_same = False
            if not is_same:
                raise Untraceable(f"its trace differs from it in the position {str(position)!r}")
