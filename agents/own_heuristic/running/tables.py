"""A heuristic as programs of tables: traced once, and kept on disk for every worker."""

import contextlib
import functools
import math
import operator
import pickle
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from arena.native import cache
from arena.usercode.definitions import Definitions

from ...tracing import machine, tables, trace
from ...tracing.interpreter import Tracer
from ...tracing.program import Program
from ...tracing.symbols import Unknown, Untraceable, Variable
from ...tracing.translating import program_for, terms_of
from ..calling.call import FAILURES, Call
from ..calling.reading import Role
from ..finding.samples import positions
from .frames import Frame, frame_number, frames_of
from .inputs import Inputs

if TYPE_CHECKING:
    from ..python_chess.inputs import ChessInputs

AnyInputs: TypeAlias = "Inputs | ChessInputs"

_MOST_EFFORT = 1_600_000  # about fifteen seconds
_EFFORT_WORTH_KEEPING = 10_000
_VARIANTS_ON_DISK, _VARIANTS_IN_MEMORY = 16, 4
_POSITIONS_COMPARED = 12
_LONGEST_LINE_IN_0_2 = 7
_OWN_CODE = Path(__file__).parents[2]
_ADVICE = {
    "earlier call": "If it remembers scores, take its cache out: tables are faster",
    "(key|cache|memo|hash|bytes).* many": "If that is a key, take its cache out: tables are faster",
    "is given too many": "Hand over at most nine cells of one line at a time",
    "loop whose end": "Give the loop a fixed length, as in `for step in range(8)` with a `break`",
    "order depends": "Go through all the possible items instead, and skip those that are absent",
    "moves one by one": "A count of them, as in `board.legal_moves.count()`, can be traced",
    "known to be pure": "Move that call out of the function",
}


class Traced(NamedTuple):
    """The programs of a function, or why it has none."""

    programs: list[Program]
    of_each_frame: list[int]
    is_a_sum_of_lines: bool = False  # so that the tables of release 0.2 were right too
    refusal: str = ""
    probes: Sequence[tuple[int, int, int]] = ()  # in chess: what the inputs after the cells are


_recent: dict[object, Traced] = {}


def traced(
    call: Call, inputs: AnyInputs, definitions: Definitions, function: object, variant: object
) -> Traced:
    """Trace a function, or find it by its own key and that of its constants and weights.

    A tuning has variants without end, so those share a few places on the disk.
    """
    key, code = repr((function, variant)), cache.folder_digest(_OWN_CODE)
    place = (function, code, zlib.crc32(key.encode()) % _VARIANTS_ON_DISK)
    if key not in _recent:
        saved = cache.read("tables", place)
        kept: dict[str, Traced] = pickle.loads(zlib.decompress(saved)) if saved else {}
        if not (found := kept.get(key)):
            found = _trace(call, inputs, definitions)
            if _MOST_EFFORT - tables.Effort.left > _EFFORT_WORTH_KEEPING:
                cache.write("tables", place, zlib.compress(pickle.dumps({key: found}), 1))
        while len(_recent) >= _VARIANTS_IN_MEMORY:
            del _recent[next(iter(_recent))]
        _recent[key] = found
    return _recent[key]


def _trace(call: Call, inputs: AnyInputs, definitions: Definitions) -> Traced:
    tables.start_afresh(_MOST_EFFORT)
    try:
        with trace.room_to_recurse():
            variables = inputs.variables()
            cases, scores = _scores(call, definitions, inputs, variables)
            programs = [
                program_for(each, variables, inputs.changing_cells) for each in scores.values()
            ]
            is_a_sum = all(_is_a_sum_of_lines(each, inputs, variables) for each in scores.values())
        probes = () if isinstance(inputs, Inputs) else list(inputs.probes)
        found = Traced(programs, list(map(list(scores).index, cases)), is_a_sum, probes=probes)
        _compare(found, call, inputs)
        return found
    except Untraceable as error:
        why = f"in {error.place}, {error}" if error.place else str(error)
        advice = (f". {text}" for cause, text in _ADVICE.items() if re.search(cause, why, re.I))
        return Traced([], [], refusal=why + next(advice, ""))
    finally:
        tables.of_this_trace.clear()


def _scores(
    call: Call, definitions: Definitions, inputs: AnyInputs, variables: Sequence[Variable]
) -> tuple[list[Frame], dict[Frame, Any]]:
    """Give each frame's case, and each different case's score.

    The turn and the seat are left unknown until the function is seen to need them.
    """
    reading, frames = call.reading, frames_of(call.reading)
    unknown: dict[str, Any] = {name: Unknown(Untraceable(name)) for name in ("to_move", "seat")}
    if reading.is_of_python_chess:  # whose board holds the turn
        del unknown["to_move"]
        if not (reading.takes_a_side or Role.OWN_TURN in reading.roles()):
            frames = [frame._replace(side=1) for frame in frames]

    def arguments_in(case: Frame, tracer: Tracer) -> Any:
        leaf = inputs.leaf(variables, case._replace(**unknown), tracer)
        return [leaf.side, *tracer.call(call.arguments, leaf)]

    while True:
        blanks = dict.fromkeys(("sign", *unknown), 0)
        cases = [frame._replace(**blanks) for frame in frames]
        makers = {case: functools.partial(arguments_in, case) for case in cases}
        try:
            scores = trace.scores_of(
                call.result, list(makers.values()), definitions, inputs.model_of
            )
            return cases, dict(zip(makers, scores, strict=True))
        except Untraceable as error:
            if unknown.pop(str(error), None) is None:
                raise


def _is_a_sum_of_lines(score: Any, inputs: AnyInputs, variables: Sequence[Variable]) -> bool:
    game, cells, terms = inputs.game, set(variables[: inputs.cells]), terms_of(score)
    if terms is None or not all(map(cells.issuperset, terms)):
        return False
    larger = [term for term in terms if len(term) > 1]
    if max(game.shape) > _LONGEST_LINE_IN_0_2 or game.block:
        return not larger
    return all(functools.reduce(operator.and_, (cell.groups for cell in term)) for term in larger)


def _compare(found: Traced, call: Call, inputs: AnyInputs) -> None:
    """The proof rests on models of Python, NumPy and Numba. This notices one that has changed.

    Tables that leave most positions to the function itself are right, but of no use.
    """
    machines, left = list(map(machine.Loaded, found.programs)), 0
    for number, position in enumerate(positions(call.game)[:_POSITIONS_COMPARED]):
        leaf, own = call.reading.leaf_at(position, 1 + number % 2), math.nan
        with contextlib.suppress(*FAILURES):
            own = call(leaf)
        codes = inputs.codes(leaf)
        by_tables = machines[found.of_each_frame[frame_number(leaf)]].score(codes) if codes else own
        if math.isnan(by_tables):
            left += not math.isnan(own)
        elif by_tables != own:
            raise Untraceable(f"its trace differs from it in the position {position.in_brief()!r}")
    if 2 * left > _POSITIONS_COMPARED:
        raise Untraceable("its numbers are too large for tables to hold exactly")
