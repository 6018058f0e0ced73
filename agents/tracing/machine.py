"""Running a `Program` inside a search. It is compiled once, for every function."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.native.bits import add, lowest_bit
from arena.native.callbacks import by_address
from arena.native.jit import callback, portable
from arena.native.memory import Pointer, address_of, call_at, floats_at, record_at, words_at
from arena.native.moveset import WORD_BITS

from .program import Program, Step
from .scalars import LARGEST_ROUNDED

Machine = Any  # a record of MACHINE

MACHINE = np.dtype(
    [
        # The addresses of a program's arrays.
        *((name, "i8") for name in Program._fields),
        ("total_links_a_cell", "i8"),
        ("place_links_a_cell", "i8"),
        ("first_step", "i8"),  # the slot of step 0
        ("reach_words", "i8"),
        ("stale", "i8"),  # the address of a bit for each step that must be done again
        ("run_steps", "i8"),  # the address of that function
        # Most scores are one running total, and need no steps: its slot, or 0, and its factor.
        ("total", "i8"),
        ("unit", "f8"),
    ]
)

ADD, PICK, TOTAL, MULTIPLY, DIVIDE, LESS, AT_MOST, EQUAL, FLOOR_DIVIDE, MODULO, POWER, *_REST = map(
    int, Step
)
ABS, FLOOR, CEIL, TRUNCATE, ROUND, SQRT, LOG, EXP, TANH = _REST


class Loaded:
    """A copy of a program that a search may change. Its `address` holds while this is kept."""

    def __init__(self, program: Program) -> None:
        own = program._replace(places=program.places.copy(), numbers=program.numbers.copy())
        self._arrays, self.inputs, count = own, own.places[1:], len(program.steps) - 1
        bits = np.arange(program.reach.shape[1] * WORD_BITS) < count
        self._stale = np.packbits(bits, bitorder="little").view(np.int64)
        self._record = record = np.zeros(1, MACHINE)
        for name, array in own._asdict().items():
            record[name] = address_of(array)
        record["total_links_a_cell"] = program.total_links.shape[1]
        record["place_links_a_cell"] = program.place_links.shape[1]
        record["first_step"], record["stale"] = len(program.places) - count, address_of(self._stale)
        record["run_steps"] = callback(_run_steps, 0).address
        if count == 1 and program.steps[0, 0] == TOTAL and not program.result.any():
            record["total"], record["unit"] = (
                program.operands[0, 0],
                own.numbers[program.operands[1, 1]],
            )
        else:
            record["reach_words"] = program.reach.shape[1]
        self.address = address_of(record)

    def uses(self, number: int) -> bool:
        return bool(self._arrays.used[number])

    def score(self, codes: Sequence[int], cells: int) -> float:
        """Run it from Python, on a value for each input. The first `cells` are cells."""
        words, function = np.array(codes, np.int64), callback(_put_and_score, 0, 0, 0, 0).address
        return float(by_address(4)(function)(self.address, address_of(words), cells, len(words)))


def _put_and_score(address: int, codes: int, cells: int, count: int) -> float:
    machine = record_at(address, MACHINE)
    for number in range(count):
        if number < cells:
            put_cell(machine, number, words_at(codes)[number])
        else:
            put_input(machine, number, words_at(codes)[number])
    return score_of(machine, address)


@portable
def put_cell(machine: Machine, cell: int, code: int) -> None:
    places, wholes = words_at(machine.places), words_at(machine.wholes)
    change = code - places[1 + cell]
    links, count = words_at(machine.total_links), machine.total_links_a_cell
    for link in range(3 * count * cell, 3 * count * (cell + 1), 3):
        old = places[links[link]]
        places[links[link]] = new = old + change * links[link + 1]
        places[links[link + 2]] += wholes[new] - wholes[old]
    links, count = words_at(machine.place_links), machine.place_links_a_cell
    for link in range(2 * count * cell, 2 * count * (cell + 1), 2):
        places[links[link]] += change * links[link + 1]
    put_input(machine, cell, code)


@portable
def put_input(machine: Machine, number: int, code: int) -> None:
    """Set an input that is no cell."""
    places, reach, stale = (
        words_at(machine.places),
        words_at(machine.reach),
        words_at(machine.stale),
    )
    has_changed, words = -int(places[1 + number] != code), machine.reach_words
    places[1 + number] = code
    for word in range(words):
        stale[word] |= reach[number * words + word] & has_changed


@portable
def input_at(machine: Machine, number: int) -> int:
    return words_at(machine.places)[1 + number]  # type: ignore[no-any-return]


@portable
def score_of(machine: Machine, address: int) -> float:
    """Give the score after the inputs have been put, or NaN where the function must be called."""
    if machine.total:
        return words_at(machine.places)[machine.total] * machine.unit  # type: ignore[no-any-return]
    return call_at(machine.run_steps, (address,))


def _run_steps(address: int) -> float:
    machine = record_at(address, MACHINE)
    places, numbers = words_at(machine.places), floats_at(machine.numbers)
    steps, operands, stale = (
        words_at(machine.steps),
        words_at(machine.operands),
        words_at(machine.stale),
    )
    first_step = machine.first_step
    for word in range(machine.reach_words):
        waiting, stale[word] = stale[word], 0
        while waiting:
            step, waiting = WORD_BITS * word + lowest_bit(waiting), waiting & add(waiting, -1)
            kind, first, end = steps[2 * step], steps[2 * step + 1], steps[2 * step + 3]
            if kind == TOTAL:
                answer = places[operands[2 * first]] * _operand(
                    places, numbers, operands, first + 1
                )
            else:
                answer = _operand(places, numbers, operands, first)
                if kind == ADD:
                    for operand in range(first + 1, end):
                        answer += _operand(places, numbers, operands, operand)
                elif kind == PICK:
                    answer = _operand(places, numbers, operands, first + 1 + int(answer))
                else:
                    answer = _computed(kind, answer, _operand(places, numbers, operands, end - 1))
            numbers[step] = answer
            places[first_step + step] = int(answer if abs(answer) < LARGEST_ROUNDED else 0.0)
    return _operand(places, numbers, words_at(machine.result), 0)


@portable
def _operand(places: Pointer, numbers: Pointer, operands: Pointer, number: int) -> float:
    return numbers[operands[2 * number + 1] + places[operands[2 * number]]]  # type: ignore[no-any-return]


@portable
def _computed(kind: int, a: float, b: float) -> float:
    """A branch that the function does not take is computed too, so a whole number stays one."""
    if kind == MULTIPLY:
        return a * b
    if kind == DIVIDE:
        return a / b
    if kind <= EQUAL:
        return 1.0 * (a < b if kind == LESS else a <= b if kind == AT_MOST else a == b)
    if kind <= MODULO:
        return 0.0 if b == 0 else a // b if kind == FLOOR_DIVIDE else a % b
    if kind <= ABS:
        return a**b if kind == POWER else abs(a)  # type: ignore[no-any-return]
    if kind <= ROUND:
        a = a if abs(a) < LARGEST_ROUNDED else 0.0
        if kind <= CEIL:
            return np.floor(a) if kind == FLOOR else np.ceil(a)  # type: ignore[no-any-return]
        return np.trunc(a) if kind == TRUNCATE else np.rint(a)  # type: ignore[no-any-return]
    if kind <= LOG:
        return math.sqrt(a) if kind == SQRT else math.log(a)
    return math.exp(a) if kind == EXP else math.tanh(a)
