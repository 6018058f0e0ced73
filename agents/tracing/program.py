"""A program: the plain arrays that `machine` runs at every leaf, and laying them out.

A program has *slots*, each with a whole number, its *place*. The first slot is always 0, and the
inputs come next. Every operand is `numbers[start + places[slot]]`. So it is an entry of a table;
or, with slot 0, a constant or the answer of an earlier step.

    a changed cell   moves the places of the lines that hold it, and the running totals over those
    the steps        do the rest, in order; but only those that a changed input can reach
"""

import enum
import functools
import itertools
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.native.moveset import WORD_BITS

from .symbols import Untraceable

Array = np.ndarray[Any, Any]

_MOST_NUMBERS = 2**24
_MOST_OPERANDS = 400_000


class Step(enum.IntEnum):
    ADD = 0  # its operands, in their order
    PICK = enum.auto()  # the first operand says which of the others
    TOTAL = enum.auto()  # a running total: the first operand's place, times the second
    MULTIPLY = enum.auto()
    DIVIDE = enum.auto()
    LESS = enum.auto()
    AT_MOST = enum.auto()
    EQUAL = enum.auto()
    FLOOR_DIVIDE = enum.auto()
    MODULO = enum.auto()
    POWER = enum.auto()
    ABS = enum.auto()
    FLOOR = enum.auto()
    CEIL = enum.auto()
    TRUNCATE = enum.auto()
    ROUND = enum.auto()
    SQRT = enum.auto()
    LOG = enum.auto()
    EXP = enum.auto()
    TANH = enum.auto()


class Program(NamedTuple):
    """A program's arrays as they are when every input is 0, before any step has been run."""

    places: Array  # by slot; the steps' come last, and each has its answer as a whole number
    numbers: Array  # the answer of step n is number n; then come the tables
    wholes: Array  # the tables of running totals
    total_links: Array  # by cell: (a term's slot, the cell's stride there, its total's slot)
    place_links: Array  # by cell: (a slot, the cell's stride there)
    steps: Array  # (a `Step`, its first operand); the next row says where its operands end
    operands: Array  # (a slot, a start)
    reach: Array  # by input: a bit for each step that depends on it
    result: Array  # an operand
    used: Array  # by input: whether the score depends on it


class CellSum(NamedTuple):
    """A score that is `unit * (constant + the sum of values[cell, code])`."""

    values: Array
    constant: int
    unit: float


def as_a_cell_sum(program: Program, codes: int) -> CellSum | None:
    """Give the program as a sum, if it is one running total whose terms each have one cell."""
    places, links = program.places, program.total_links
    if program.steps[:-1, 0].tolist() != [Step.TOTAL] or program.result.any():
        return None
    (total, _), (unit_slot, unit) = program.operands
    slots = links[..., 0][links[..., 0] != 0]
    if unit_slot or len(set(slots)) < len(slots):
        return None
    starts, strides = places[links[..., :1]], links[..., 1:2]
    values = program.wholes[starts + strides * np.arange(codes)] - program.wholes[starts]
    return CellSum(values.sum(axis=1), places[total], program.numbers[unit])


class Operand(NamedTuple):
    """An entry of the table at `start`, or without one, the answer of the step in this slot."""

    slot: int
    start: int | None = None


class _Step(NamedTuple):
    level: int  # it needs only steps of lower levels
    kind: Step
    size: int
    slot: int
    operands: list[Operand]


class _Pool:
    """Tables end to end, each once."""

    def __init__(self, kind: type) -> None:
        self._kind, self._starts = kind, dict[bytes, int]()
        self.parts: list[Array] = [np.zeros(0, kind)]
        self._size = 0

    def start_of(self, values: Any) -> int:
        flat: Array = np.asarray(values).astype(self._kind).ravel()
        start = self._starts.setdefault(flat.tobytes(), self._size)
        if start == self._size:
            self.parts.append(flat)
            self._size += flat.size
        if self._size > _MOST_NUMBERS:
            raise Untraceable("its tables would be too large")
        return start


class Draft:
    """A program in the making. Of its inputs, the first `cells` have links."""

    def __init__(self, inputs: int, cells: int) -> None:
        self._inputs = inputs
        self._places = [0] * (1 + inputs)
        self._reach = [0, *(1 << number for number in range(inputs))]  # by slot: its inputs
        self._total_links: list[list[tuple[int, ...]]] = [[] for _ in range(cells)]
        self._place_links: list[list[tuple[int, ...]]] = [[] for _ in range(cells)]
        self._numbers, self._wholes = _Pool(np.float64), _Pool(np.int64)
        self._wholes.start_of(0)  # which the links that only fill up a row read
        self._steps: dict[int, _Step] = {}  # by slot
        self._operands = 0

    def entry(self, slot: int, values: Any) -> Operand:
        return Operand(slot, self._numbers.start_of(values))

    def step(self, kind: Step, operands: Sequence[Operand]) -> Operand:
        self._operands += len(operands)
        if self._operands > _MOST_OPERANDS:
            raise Untraceable("it takes too many steps")
        slots = [operand.slot for operand in operands]
        level = 1 + max((self._steps[s].level for s in slots if s in self._steps), default=0)
        slot = self._new_slot(0, functools.reduce(operator.or_, (self._reach[s] for s in slots)))
        self._steps[slot] = _Step(level, kind, len(operands), slot, list(operands))
        return Operand(slot)

    def place(self, strides: dict[int, int]) -> int:
        """Make a slot whose place follows some cells, each by its stride."""
        slot = self._new_slot(0, sum(1 << cell for cell in strides))
        for cell, stride in strides.items():
            self._place_links[cell].append((slot, stride))
        return slot

    def running_total(self, constant: int, terms: Sequence[tuple[dict[int, int], Array]]) -> int:
        """Make a slot whose place is a sum of whole numbers, from tables over cells."""
        total = self._new_slot(constant + sum(int(values.flat[0]) for _, values in terms), 0)
        for strides, values in terms:
            slot = self._new_slot(self._wholes.start_of(values), 0)
            for cell, stride in strides.items():
                self._total_links[cell].append((slot, stride, total))
                self._reach[total] |= 1 << cell
        return total

    def _new_slot(self, place: int, reach: int) -> int:
        self._places.append(place)
        self._reach.append(reach)
        return len(self._places) - 1

    def finished(self, result: Operand) -> Program:
        # Like steps go together, so that the processor foresees the branches of each.
        steps = sorted(self._steps.values())
        others = [slot for slot in range(len(self._places)) if slot not in self._steps]
        order = [*others, *(step.slot for step in steps)]
        moved = {slot: number for number, slot in enumerate(order)}

        def placed(operand: Operand) -> tuple[int, int]:
            if operand.start is None:
                return 0, moved[operand.slot] - len(others)
            return moved[operand.slot], len(steps) + operand.start

        firsts = itertools.accumulate((step.size for step in steps), initial=0)
        operands = [placed(operand) for step in steps for operand in step.operands]
        return Program(
            places=np.array([self._places[slot] for slot in order], np.int64),
            numbers=np.concatenate([np.zeros(len(steps)), *self._numbers.parts]),
            wholes=np.concatenate(self._wholes.parts),
            total_links=_in_even_rows(self._total_links, moved, 3),
            place_links=_in_even_rows(self._place_links, moved, 2),
            steps=np.array([*zip([*(step.kind for step in steps), 0], firsts, strict=True)]),
            operands=np.array(operands, np.int64).reshape(-1, 2),
            reach=self._reach_by_input([self._reach[step.slot] for step in steps]),
            result=np.array(placed(result), np.int64),
            used=np.array([self._reach[result.slot] >> n & 1 for n in range(self._inputs)]),
        )

    def _reach_by_input(self, by_step: list[int]) -> Array:
        size = (self._inputs + 7) // 8
        rows = np.frombuffer(b"".join(each.to_bytes(size, "little") for each in by_step), np.uint8)
        bits = np.unpackbits(rows.reshape(-1, size), axis=1, bitorder="little")[:, : self._inputs]
        padded = np.pad(bits.T, ((0, 0), (0, -len(bits) % WORD_BITS)))
        return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view(np.int64)


def _in_even_rows(links: list[list[tuple[int, ...]]], moved: dict[int, int], width: int) -> Array:
    """Fill up each cell's links with ones that do nothing, so that their loop has one length."""
    rows = np.zeros((len(links), max(map(len, links), default=0), width), np.int64)
    for row, own in zip(rows, links, strict=True):
        for link, (slot, stride, *total) in zip(row, own, strict=False):
            link[:] = moved[slot], stride, *(moved[each] for each in total)
    return rows
