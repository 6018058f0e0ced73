"""From a traced score to its program. Exact sums are regrouped by line, and nothing else is."""

import collections
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .choices import picked
from .covers import covers_of
from .paths import values_of
from .program import Array, Draft, Operand, Program, Step
from .symbols import Formula, Table, Variable
from .tables import MOST_ENTRIES, Variables, listed

_LEAST_RUNNING_TERMS = 7  # fewer are as quickly added up anew
_MOST_TERMS_A_STEP = 32

_STEPS: dict[Callable[..., Any], Step] = {
    picked: Step.PICK,
    operator.mul: Step.MULTIPLY,
    operator.truediv: Step.DIVIDE,
    operator.lt: Step.LESS,
    operator.le: Step.AT_MOST,
    operator.eq: Step.EQUAL,
    operator.floordiv: Step.FLOOR_DIVIDE,
    operator.mod: Step.MODULO,
    operator.pow: Step.POWER,
    abs: Step.ABS,
    math.floor: Step.FLOOR,
    math.ceil: Step.CEIL,
    math.trunc: Step.TRUNCATE,
    round: Step.ROUND,
    math.sqrt: Step.SQRT,
    math.log: Step.LOG,
    math.exp: Step.EXP,
    math.tanh: Step.TANH,
}


def program_for(score: Any, inputs: Sequence[Variable], cells: int) -> Program:
    """Translate a score, of whose inputs the first `cells` change only a few at a time."""
    translation = _Translation(score, inputs, cells)
    return translation.draft.finished(translation.operand(score))


def terms_of(score: Any) -> list[Variables] | None:
    """List the variables of each term, if a score is a sum of tables that is exact in any order."""
    terms, waiting, seen = [], [score], set()
    while waiting:
        if type(node := waiting.pop()) is Formula and not _is_linear(node):
            return None
        if type(node) is Table:
            terms.append(node.variables)
        elif type(node) is Formula and id(node) not in seen:
            seen.add(id(node))
            waiting += node.operands
    return terms


class _Terms:
    """A sum that is exact in any order: a constant, tables by their variables, and formulas."""

    def __init__(self) -> None:
        self.constant = 0.0
        self.tables: dict[Variables, Array] = {}
        self.formulas: list[tuple[float, Formula]] = []


class _Translation:
    def __init__(self, score: Any, inputs: Sequence[Variable], cells: int) -> None:
        self.draft = Draft(len(inputs), cells)
        self._inputs = {variable: number for number, variable in enumerate(inputs)}
        self._cells = set(inputs[:cells])
        self._uses, used = _uses_in(score)
        self._covers = covers_of(filter(self._cells.issuperset, used), inputs[:cells])
        self._operands: dict[int, Operand] = {}  # by a formula's id
        self._slots: dict[Variables, int] = {(): 0}
        self._totals: dict[Operand, Array] = {}  # the values that each running total can have

    def operand(self, node: Any) -> Operand:
        if type(node) is Table:
            cover = self._covers.get(node.variables, node.variables)
            values = _spread(_floats(node), node.variables, cover)
            return self.draft.entry(self._slot_of(cover), values)
        if type(node) is not Formula:
            return self.draft.entry(0, float(node))
        if id(node) not in self._operands:
            self._operands[id(node)] = self._of_a_formula(node)
        return self._operands[id(node)]

    def _of_a_formula(self, node: Formula) -> Operand:
        if _is_linear(node):
            terms = _Terms()
            self._add_terms(terms, node, 1, is_whole=True)
            return self._sum(terms)
        if isinstance(node.operation, type):
            return self.operand(node.operands[0])
        if node.operation is not operator.add:
            return self.draft.step(_STEPS[node.operation], [*map(self.operand, node.operands)])
        later = [node.operands[1]]
        while _rounds_a_sum(node := node.operands[0]) and self._is_own(node):
            later.append(node.operands[1])
        return self.draft.step(Step.ADD, [*map(self.operand, [node, *reversed(later)])])

    def _slot_of(self, variables: Variables) -> int:
        """Give the slot whose place counts through all the choices of some variables."""
        if len(variables) == 1 and variables[0] in self._inputs:
            return 1 + self._inputs[variables[0]]
        if variables not in self._slots and self._cells.issuperset(variables):
            self._slots[variables] = self.draft.place(self._strides(variables))
        elif variables not in self._slots:
            terms = _Terms()
            for each, stride in zip(variables, _strides(variables), strict=True):
                value = listed(each, range(each.size)) if each in self._inputs else each.definition
                self._add_terms(terms, value, stride)
            self._slots[variables] = self._slot_with(self._sum(terms))
        return self._slots[variables]

    def _slot_with(self, whole: Operand) -> int:
        """Give a slot whose place is an operand's value."""
        values = self._totals.get(whole, ())
        is_its_place = whole.start is None or (len(values) > 1 and tuple(values[:2]) == (0, 1))
        return whole.slot if is_its_place else self.draft.step(Step.ADD, [whole]).slot

    def _strides(self, cells: Variables) -> dict[int, int]:
        return dict(zip(map(self._inputs.__getitem__, cells), _strides(cells), strict=True))

    # Exact sums.

    def _add_terms(self, terms: _Terms, node: Any, factor: float, is_whole: bool = False) -> None:
        """Take a sum apart, but for the large parts that something else uses too."""
        waiting = [(node, factor, is_whole)]
        while waiting:
            node, factor, is_whole = waiting.pop()
            if type(node) is Table:
                before = terms.tables.get(node.variables, 0)
                terms.tables[node.variables] = before + factor * _floats(node)
            elif type(node) is not Formula:
                terms.constant += factor * float(node)
            elif not _is_linear(node) or not (is_whole or node.variables or self._is_own(node)):
                terms.formulas.append((factor, node))
            elif node.operation is operator.mul:
                waiting.append((node.operands[0], factor * float(node.operands[1]), False))
            else:
                waiting += [(operand, factor, False) for operand in node.operands]

    def _is_own(self, node: Formula) -> bool:
        return self._uses[id(node)] == 1

    def _sum(self, terms: _Terms) -> Operand:
        tables, operands = self._by_cover(terms.tables), []
        running = {own: tables[own] for own in tables if own and self._cells.issuperset(own)}
        if len(running) >= _LEAST_RUNNING_TERMS:
            operands.append(self._running_total(running, terms.constant))
            tables = {own: values for own, values in tables.items() if own not in running}
        elif tables:
            tables[next(iter(tables))] += terms.constant
        elif terms.constant or not terms.formulas:
            operands.append(self.operand(terms.constant))
        operands += [self.draft.entry(self._slot_of(own), values) for own, values in tables.items()]
        operands += [self._scaled(self.operand(node), factor) for factor, node in terms.formulas]
        while len(operands) > 1:  # a part that no changed cell reaches is then not added up again
            starts = range(0, len(operands), _MOST_TERMS_A_STEP)
            parts = [operands[start : start + _MOST_TERMS_A_STEP] for start in starts]
            operands = [self.draft.step(Step.ADD, part) for part in parts]
        return operands[0]

    def _scaled(self, operand: Operand, factor: float) -> Operand:
        if factor == 1:
            return operand
        if operand in self._totals:
            return self.draft.entry(operand.slot, factor * self._totals[operand])
        return self.draft.step(Step.MULTIPLY, [operand, self.operand(factor)])

    def _by_cover(self, tables: dict[Variables, Array]) -> dict[Variables, Array]:
        """Add together the tables that have one cover. A lone cell joins any that holds it."""
        covered: dict[Variables, Array] = {}
        homes: dict[Variables, Variables] = {}
        for variables in sorted(tables, key=len, reverse=True):
            cover = homes.get(variables) or self._covers.get(variables, variables)
            covered[cover] = covered.get(cover, 0) + _spread(tables[variables], variables, cover)
            for each in cover:
                homes.setdefault((each,), cover)
        return covered

    def _running_total(self, tables: dict[Variables, Array], constant: float) -> Operand:
        scale = 1
        while any((np.asarray(each) * scale % 1).any() for each in (constant, *tables.values())):
            scale *= 2
        terms = [(self._strides(cells), values * scale) for cells, values in tables.items()]
        low, high = (int(sum(end(values) for _, values in terms)) for end in (np.min, np.max))
        if high - low > MOST_ENTRIES:
            slot = self.draft.running_total(int(constant * scale), terms)
            return self.draft.step(Step.TOTAL, [Operand(slot, 0), self.operand(1 / scale)])
        values = constant + np.arange(low, high + 1) / scale  # a table then saves that step
        total = self.draft.entry(self.draft.running_total(-low, terms), values)
        self._totals[total] = values
        return total


def _uses_in(score: Any) -> tuple[collections.Counter[int], set[Variables]]:
    """Count the uses of each formula, by its id, and list the variables of each table."""
    uses, used, waiting = collections.Counter[int](), set(), [score]
    while waiting:
        uses[id(node := waiting.pop())] += 1
        if type(node) is Formula and uses[id(node)] == 1:
            waiting += node.operands
        elif type(node) is Table and node.variables not in used:
            used.add(node.variables)
            waiting += [each.definition for each in node.variables]
    return uses, used


def _is_linear(node: Formula) -> bool:
    is_scaled = node.operation is operator.mul and type(node.operands[1]) not in (Table, Formula)
    is_step = is_scaled or node.operation is operator.add or isinstance(node.operation, type)
    return bool(node.facts.scale) and is_step


def _rounds_a_sum(node: Any) -> bool:
    return type(node) is Formula and node.operation is operator.add and not node.facts.scale


def _floats(table: Table) -> Array:
    values: Array = np.array([float(value) for value in values_of(table)])
    return values[table.content.codes]  # type: ignore[no-any-return]


def _strides(variables: Variables) -> list[int]:
    return [math.prod(v.size for v in variables[place + 1 :]) for place in range(len(variables))]


def _spread(values: Array, variables: Variables, cover: Variables) -> Array:
    shape = [variable.size if variable in variables else 1 for variable in cover]
    return np.broadcast_to(values.reshape(shape), [variable.size for variable in cover])
