"""From a traced value to a program: plain arrays, which `machine` runs at every leaf.

A program has *slots*, each with a whole number, its place. The first slot is always 0, and the
inputs come next. Every operand is `numbers[start + places[slot]]`: so it is an entry of a table,
or with slot 0, a constant or the answer of an earlier step.

    a changed cell   moves the places of the lines that hold it, and the running totals over those
    the steps        do the rest, in order; but only those that a changed cell can reach
"""

import collections
import enum
import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .choices import picked
from .paths import values_of
from .symbols import Formula, Table, Untraceable, Variable
from .tables import Variables, listed

Array = np.ndarray[Any, Any]
Operand = tuple[int, int]  # a slot, and a start

_LEAST_RUNNING_TERMS = 7  # fewer are as quickly added up anew
_MOST_TERMS_A_STEP = 32
_MOST_NUMBERS = 2**24
_MOST_OPERANDS = 400_000


class Step(enum.IntEnum):
    ADD = 0  # its operands, in their order
    PICK = enum.auto()  # the first operand says which of the others
    TOTAL = enum.auto()  # a running total: the place of a slot, times a constant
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


_STEPS: dict[Callable[..., Any], Step] = {
    **{picked: Step.PICK, operator.mul: Step.MULTIPLY, operator.truediv: Step.DIVIDE},
    **{operator.lt: Step.LESS, operator.le: Step.AT_MOST, operator.eq: Step.EQUAL},
    **{operator.floordiv: Step.FLOOR_DIVIDE, operator.mod: Step.MODULO, operator.pow: Step.POWER},
    **{abs: Step.ABS, math.floor: Step.FLOOR, math.ceil: Step.CEIL, math.trunc: Step.TRUNCATE},
    **{round: Step.ROUND, math.sqrt: Step.SQRT, math.log: Step.LOG, math.exp: Step.EXP},
    math.tanh: Step.TANH,
}


class Program(NamedTuple):
    """It is in the state that it has when every input is 0, but for the answers of its steps."""

    places: Array  # by slot; step n has slot `first_step + n`
    numbers: Array  # the answer of step n is number n
    wholes: Array  # the entries of running totals
    total_links: Array  # by input: (a term's slot, the input's stride there, its total's slot)
    place_links: Array  # by input: (a slot, the input's stride there)
    steps: Array  # (a `Step`, its first operand); the next row says where its operands end
    operands: Array
    reach: Array  # by input: a bit for each step that depends on it
    result: Array  # an operand
    used: Array  # by input: whether the score depends on it


class _Terms:
    """A sum that is exact in any order: a constant, tables by their variables, and formulas."""

    def __init__(self) -> None:
        self.constant = 0.0
        self.tables: dict[Variables, Array] = {}
        self.formulas: list[tuple[float, Formula]] = []


def program_for(result: Any, inputs: Sequence[Variable], cells: int) -> Program:
    """The first `cells` inputs change a few at a time. The others may change at every leaf."""
    return _Builder(result, inputs, cells).program()


def terms_of(result: Any) -> list[Variables] | None:
    """List the variables of each term, if a number is a sum of tables that is exact in any order."""
    terms, waiting, seen = [], [result], set()
    while waiting:
        if type(node := waiting.pop()) is Formula and not _is_linear(node):
            return None
        if type(node) is Table:
            terms.append(node.variables)
        elif type(node) is Formula and id(node) not in seen:
            seen.add(id(node))
            waiting += node.operands
    return terms


class _Builder:
    def __init__(self, result: Any, inputs: Sequence[Variable], cells: int) -> None:
        self._inputs = {variable: number for number, variable in enumerate(inputs)}
        self._cells = set(inputs[:cells])
        self._uses: collections.Counter[int] = collections.Counter()
        used = self._count_uses(result)
        self._covers = _covers(
            [each for each in used if self._cells.issuperset(each)], inputs[:cells]
        )

        # Slots are numbered as they are made. Steps' own are moved to the end afterwards.
        self._places: list[int] = [0] * (1 + len(inputs))
        self._reach: list[int] = [0, *(1 << number for number in range(len(inputs)))]
        self._total_links: list[list[tuple[int, ...]]] = [[] for _ in range(cells)]
        self._place_links: list[list[tuple[int, ...]]] = [[] for _ in range(cells)]
        self._numbers, self._wholes = _Pool(np.float64), _Pool(np.int64)
        self._steps: list[tuple[Step, int, list[Operand]]] = []
        self._answers: dict[int, int] = {}  # each step's number, by its slot
        self._made: dict[object, Any] = {}
        self._result = self._operand(result)

    def _count_uses(self, result: Any) -> set[Variables]:
        used, waiting = set(), [result]
        while waiting:
            node = waiting.pop()
            self._uses[id(node)] += 1
            if self._uses[id(node)] > 1:
                continue
            if type(node) is Formula:
                waiting += node.operands
            elif type(node) is Table and node.variables not in used:
                used.add(node.variables)
                waiting += node.variables
            elif type(node) is Variable and node.definition is not None:
                waiting.append(node.definition)
        return used

    # Operands. A step's answer is (0, ~slot), until the steps have been counted.

    def _operand(self, node: Any) -> Operand:
        if type(node) is Table:
            return self._entry(node.variables, _floats(node))
        if type(node) is not Formula:
            return self._entry((), np.array(float(node)))
        if id(node) not in self._made:
            self._made[id(node)] = self._of_a_formula(node)
        return self._made[id(node)]  # type: ignore[no-any-return]

    def _entry(self, variables: Variables, values: Array) -> Operand:
        cover = self._covers.get(variables, variables)
        return self._slot_of(cover), self._numbers.start_of(_spread(values, variables, cover))

    def _of_a_formula(self, node: Formula) -> Operand:
        if _is_linear(node):
            self._add_terms(terms := _Terms(), node, 1, is_top=True)
            return self._sum(terms)
        if isinstance(node.operation, type):
            return self._operand(node.operands[0])
        if node.operation is not operator.add:
            return self._step(_STEPS[node.operation], [*map(self._operand, node.operands)])
        later = [node.operands[1]]
        while _continues(node := node.operands[0]) and self._uses[id(node)] == 1:
            later.append(node.operands[1])
        return self._step(Step.ADD, [*map(self._operand, [node, *reversed(later)])])

    def _step(self, step: Step, operands: list[Operand]) -> Operand:
        slot = self._new_slot(0, functools.reduce(operator.or_, map(self._reach_of, operands)))
        self._answers[slot] = len(self._steps)
        self._steps.append((step, slot, operands))
        return 0, ~slot

    def _reach_of(self, operand: Operand) -> int:
        slot, start = operand
        return self._reach[slot if start >= 0 else ~start]

    def _new_slot(self, place: int, reach: int) -> int:
        self._places.append(place)
        self._reach.append(reach)
        return len(self._places) - 1

    def _slot_of(self, variables: Variables) -> int:
        """Give the slot whose place counts through all the choices of some variables."""
        if not variables:
            return 0
        if len(variables) == 1 and variables[0] in self._inputs:
            return 1 + self._inputs[variables[0]]
        if variables not in self._made:
            if self._cells.issuperset(variables):
                slot = self._linked(variables, 0, self._place_links)
            else:
                terms = _Terms()
                for variable, stride in zip(variables, _strides(variables), strict=True):
                    own = listed(variable, range(variable.size))
                    self._add_terms(
                        terms, own if variable in self._inputs else variable.definition, stride
                    )
                slot, start = answer = self._sum(terms)
                slot = ~(start if start < 0 else self._step(Step.ADD, [answer])[1])
            self._made[variables] = slot
        return self._made[variables]  # type: ignore[no-any-return]

    def _linked(self, cells: Variables, place: int, links: list[Any], *total: int) -> int:
        slot = self._new_slot(place, sum(1 << self._inputs[cell] for cell in cells))
        for cell, stride in zip(cells, _strides(cells), strict=True):
            links[self._inputs[cell]].append((slot, stride, *total))
        return slot

    # Sums.

    def _add_terms(self, terms: _Terms, node: Any, factor: float, *, is_top: bool = False) -> None:
        waiting = [(node, factor, is_top)]
        while waiting:
            node, factor, is_top = waiting.pop()
            if type(node) is Table:
                before = terms.tables.get(node.variables, 0)
                terms.tables[node.variables] = before + factor * _floats(node)
            elif type(node) is not Formula:
                terms.constant += factor * float(node)
            elif not _is_linear(node) or not (
                is_top or node.variables or self._uses[id(node)] == 1
            ):
                terms.formulas.append((factor, node))
            elif node.operation is operator.mul:
                waiting.append((node.operands[0], factor * float(node.operands[1]), False))
            else:
                waiting += [(operand, factor, False) for operand in node.operands]

    def _sum(self, terms: _Terms) -> Operand:
        covered = self._gathered(terms.tables)
        running = {
            cover: v for cover, v in covered.items() if cover and self._cells.issuperset(cover)
        }
        operands = []
        if len(running) >= _LEAST_RUNNING_TERMS:
            operands.append(self._running_total(running, terms.constant))
            covered = {cover: values for cover, values in covered.items() if cover not in running}
        elif covered:
            covered[next(iter(covered))] += terms.constant
        elif terms.constant or not terms.formulas:
            operands.append(self._operand(terms.constant))
        operands += [(self._slot_of(c), self._numbers.start_of(v)) for c, v in covered.items()]
        for factor, node in terms.formulas:
            own = self._operand(node)
            operands.append(
                own if factor == 1 else self._step(Step.MULTIPLY, [own, self._operand(factor)])
            )
        while len(operands) > 1:  # a part that no changed cell reaches is then not added up again
            starts = range(0, len(operands), _MOST_TERMS_A_STEP)
            operands = [self._step(Step.ADD, operands[n : n + _MOST_TERMS_A_STEP]) for n in starts]
        return operands[0]

    def _gathered(self, tables: dict[Variables, Array]) -> dict[Variables, Array]:
        """Add together the tables that lie in the same line."""
        covered: dict[Variables, Array] = {}
        for variables in sorted(tables, key=len, reverse=True):
            cover = self._covers.get(variables, variables)
            if len(variables) == 1:
                cover = (
                    next((each for each in covered if variables[0] in each), cover)
                    if len(covered) < 200
                    else cover
                )
            covered[cover] = covered.get(cover, 0) + _spread(tables[variables], variables, cover)
        return covered

    def _running_total(self, tables: dict[Variables, Array], constant: float) -> Operand:
        scale = 1
        while any(
            (np.asarray(values) * scale % 1).any() for values in (constant, *tables.values())
        ):
            scale *= 2
        at_first = round(scale * (constant + sum(values.flat[0] for values in tables.values())))
        total = self._new_slot(at_first, 0)
        for cells, values in tables.items():
            start = self._wholes.start_of(values * scale)
            self._reach[total] |= self._reach[self._linked(cells, start, self._total_links, total)]
        return self._step(Step.TOTAL, [(total, 0), self._operand(1 / scale)])

    def program(self) -> Program:
        count = len(self._steps)
        if self._numbers.size + self._wholes.size > _MOST_NUMBERS:
            raise Untraceable("its tables would be too large")
        others = [slot for slot in range(len(self._places)) if slot not in self._answers]
        order = [*others, *self._answers]
        moved = dict(zip(order, itertools.count()))

        def placed(operand: Operand) -> Operand:
            slot, start = operand
            return moved[slot], self._answers[~start] if start < 0 else count + start

        def linked(links: list[list[tuple[int, ...]]], width: int) -> Array:
            """Slot 0 and the start of `wholes` fill up the rows, at a stride of 0."""
            rows = np.zeros((len(links), max(map(len, links), default=0), width), np.int64)
            for row, own in zip(rows, links, strict=True):
                for link, (slot, stride, *total) in zip(row, own, strict=False):
                    link[:] = moved[slot], stride, *(moved[each] for each in total)
            return rows

        operands = [placed(operand) for _, _, own in self._steps for operand in own]
        if len(operands) > _MOST_OPERANDS:
            raise Untraceable("it takes too many steps")
        firsts = itertools.accumulate((len(own) for _, _, own in self._steps), initial=0)
        kinds = [step for step, _, _ in self._steps]
        return Program(
            places=np.array([self._places[slot] for slot in order], np.int64),
            numbers=np.concatenate([np.zeros(count), *self._numbers.parts]),
            wholes=np.concatenate([*self._wholes.parts, [0]]).astype(np.int64),
            total_links=linked(self._total_links, 3),
            place_links=linked(self._place_links, 2),
            steps=np.array([*zip([*kinds, 0], firsts, strict=True)], np.int64),
            operands=np.array(operands, np.int64).reshape(-1, 2),
            reach=self._reach_by_input(),
            result=np.array(placed(self._result), np.int64),
            used=np.array(
                [self._reach_of(self._result) >> n & 1 for n in range(len(self._inputs))]
            ),
        )

    def _reach_by_input(self) -> Array:
        size = (len(self._inputs) + 7) // 8
        rows = b"".join(self._reach[slot].to_bytes(size, "little") for slot in self._answers)
        bits = np.unpackbits(
            np.frombuffer(rows, np.uint8).reshape(-1, size), axis=1, bitorder="little"
        )
        padded = np.pad(bits[:, : len(self._inputs)].T, ((0, 0), (0, -len(bits) % 64)))
        return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view(np.int64)


class _Pool:
    """Tables end to end, each once."""

    def __init__(self, kind: type) -> None:
        self.parts: list[Array] = []
        self.size, self._kind, self._starts = 0, kind, dict[bytes, int]()

    def start_of(self, values: Array) -> int:
        flat = np.asarray(values).astype(self._kind).ravel()
        start = self._starts.setdefault(flat.tobytes(), self.size)
        if start == self.size:
            self.parts.append(flat)
            self.size += flat.size
        if self.size > _MOST_NUMBERS:
            raise Untraceable("its tables would be too large")
        return start


def _is_linear(node: Formula) -> bool:
    is_scaled = node.operation is operator.mul and type(node.operands[1]) not in (Table, Formula)
    is_step = is_scaled or node.operation is operator.add or isinstance(node.operation, type)
    return bool(node.facts.scale) and is_step


def _continues(node: Any) -> bool:
    return type(node) is Formula and node.operation is operator.add and not node.facts.scale


def _floats(table: Table) -> Array:
    return np.array([float(value) for value in values_of(table)])[table.content.codes]


def _strides(variables: Variables) -> list[int]:
    return [math.prod(v.size for v in variables[place + 1 :]) for place in range(len(variables))]


def _spread(values: Array, variables: Variables, cover: Variables) -> Array:
    shape = [variable.size if variable in variables else 1 for variable in cover]
    return np.broadcast_to(values.reshape(shape), [variable.size for variable in cover])


def _covers(used: list[Variables], cells: Sequence[Variable]) -> dict[Variables, Variables]:
    """Give each set of cells a larger one that holds it, so that a changed cell moves few places.

    That is its whole line if others share the line, or else the largest set that is used anyway.
    """
    members: dict[int, list[Variable]] = collections.defaultdict(list)
    for cell in cells:
        for group in _bits(cell.groups):
            members[group].append(cell)
    covers: dict[Variables, Variables] = {}
    holding: dict[Variable, list[Variables]] = collections.defaultdict(list)
    for own in sorted((each for each in used if len(each) > 1), key=_by_size):
        covers[own] = next((each for each in holding[own[0]] if set(each).issuperset(own)), own)
        for cell in own if covers[own] is own else ():
            holding[cell].append(own)
    in_line = collections.defaultdict(list)
    for own in dict.fromkeys(covers.values()):
        shared = [g for g in _bits(own[0].groups) if all(cell.groups >> g & 1 for cell in own)]
        in_line[max(shared, key=lambda group: len(members[group]), default=-1)].append(own)
    in_line.pop(-1, None)
    wider = {own: merged for sets in in_line.values() for own, merged in _merged(sets).items()}
    return {own: wider.get(cover, cover) for own, cover in covers.items()}


def _merged(sets: list[Variables]) -> dict[Variables, Variables]:
    """Join neighbours along a line, for as long as their table stays small."""
    runs: list[tuple[set[Variable], list[Variables]]] = []
    for own in sorted(sets, key=lambda own: own[0].number):
        if not runs or math.prod(cell.size for cell in runs[-1][0].union(own)) > _LONGEST_RUN:
            runs.append((set(), []))
        runs[-1][0].update(own)
        runs[-1][1].append(own)
    by_number = operator.attrgetter("number")
    return {own: tuple(sorted(cells, key=by_number)) for cells, owns in runs for own in owns}


_LONGEST_RUN = 3**8


def _by_size(variables: Variables) -> tuple[int, ...]:
    return -len(variables), *(variable.number for variable in variables)


def _bits(mask: int) -> Iterator[int]:
    return (bit for bit in range(mask.bit_length()) if mask >> bit & 1)
