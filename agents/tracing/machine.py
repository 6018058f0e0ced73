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
        *((name, "i8") for name in Program._fields),  # the addresses of its arrays
        ("total_links_a_cell", "i8"),
        ("place_links_a_cell", "i8"),
        ("first_step", "i8"),  # the slot of step 0
        ("reach_words", "i8"),  # for each input; 0 if it has no steps
        ("stale", "i8"),  # the address of a bit for each step that must be done again
        ("run_steps", "i8"),  # the address of that function
    ]
)


class Loaded:
    """A copy of a program that a search may change. Its `address` holds while this is kept."""

    def __init__(self, program: Program) -> None:
        own = program._replace(places=program.places.copy(), numbers=program.numbers.copy())
        self.program, steps, words = own, len(program.steps) - 1, program.reach.shape[1]
        bits = np.arange(words * WORD_BITS) < steps
        self._stale = np.packbits(bits, bitorder="little").view(np.int64)
        self._record = record = np.zeros(1, MACHINE)
        for name, array in own._asdict().items():
            record[name] = address_of(array)
        record["total_links_a_cell"] = program.total_links.shape[1]
        record["place_links_a_cell"] = program.place_links.shape[1]
        record["first_step"], record["reach_words"] = len(program.places) - steps, words
        record["stale"] = address_of(self._stale)
        record["run_steps"] = callback(_run_steps, 0).address if steps else 0
        self.address = address_of(record)

    def score(self, codes: Sequence[int]) -> float:
        """Run it from Python, on a value for each input."""
        words, function = np.array(codes, np.int64), callback(_put_and_score, 0, 0, 0, 0).address
        cells = len(self.program.total_links)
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
    """Set an input that has no links."""
    places, words = words_at(machine.places), machine.reach_words
    has_changed, places[1 + number] = -int(places[1 + number] != code), code
    for word in range(words):
        reached = words_at(machine.reach)[number * words + word]
        words_at(machine.stale)[word] |= reached & has_changed


@portable
def input_at(machine: Machine, number: int) -> int:
    return int(words_at(machine.places)[1 + number])


@portable
def is_used(machine: Machine, number: int) -> bool:
    return bool(words_at(machine.used)[number])


@portable
def score_of(machine: Machine, address: int) -> float:
    """Give the score after the inputs have been put, or NaN where the function must be called."""
    if machine.run_steps:
        call_at(machine.run_steps, (address,))
    places, numbers = words_at(machine.places), floats_at(machine.numbers)
    return _operand(places, numbers, words_at(machine.result), 0)


def _run_steps(address: int) -> float:
    machine = record_at(address, MACHINE)
    places, numbers = words_at(machine.places), floats_at(machine.numbers)
    steps, operands = words_at(machine.steps), words_at(machine.operands)
    stale, first_step = words_at(machine.stale), machine.first_step
    for word in range(machine.reach_words):
        waiting, stale[word] = stale[word], 0
        while waiting:
            step, waiting = WORD_BITS * word + lowest_bit(waiting), waiting & add(waiting, -1)
            kind, first, end = steps[2 * step], steps[2 * step + 1], steps[2 * step + 3]
            numbers[step] = answer = _answer(kind, places, numbers, operands, first, end)
            places[first_step + step] = int(_bounded(answer))
    return 0


@portable
def _answer(
    kind: int, places: Pointer, numbers: Pointer, operands: Pointer, first: int, end: int
) -> float:
    if kind == Step.ADD:
        total = _operand(places, numbers, operands, first)
        for operand in range(first + 1, end):
            total += _operand(places, numbers, operands, operand)
        return total
    last = _operand(places, numbers, operands, end - 1)
    if kind == Step.TOTAL:
        return float(places[operands[2 * first]] * last)
    value = _operand(places, numbers, operands, first)
    if kind == Step.PICK:
        return _operand(places, numbers, operands, first + 1 + int(value))
    return _of_two(kind, value, last) if kind <= Step.POWER else _of_one(kind, value)


@portable
def _operand(places: Pointer, numbers: Pointer, operands: Pointer, number: int) -> float:
    return float(numbers[operands[2 * number + 1] + places[operands[2 * number]]])


# The branches that the function does not take are computed too, and their whole numbers may serve
# as places. So each stays within its bounds, even after a division by zero.


@portable
def _bounded(number: float) -> float:
    return number if abs(number) < LARGEST_ROUNDED else 0.0


@portable
def _of_two(kind: int, a: float, b: float) -> float:
    if kind <= Step.DIVIDE:
        return a * b if kind == Step.MULTIPLY else a / b
    if kind <= Step.EQUAL:
        return 1.0 * (a < b if kind == Step.LESS else a <= b if kind == Step.AT_MOST else a == b)
    if kind == Step.POWER:
        return float(a**b)
    return 0.0 if b == 0 else a // b if kind == Step.FLOOR_DIVIDE else a % b


@portable
def _of_one(kind: int, a: float) -> float:
    if kind == Step.ABS:
        return abs(a)
    if kind <= Step.CEIL:
        return float(np.floor(_bounded(a)) if kind == Step.FLOOR else np.ceil(_bounded(a)))
    if kind <= Step.ROUND:
        return float(np.trunc(_bounded(a)) if kind == Step.TRUNCATE else np.rint(_bounded(a)))
    if kind <= Step.LOG:
        return math.sqrt(a) if kind == Step.SQRT else math.log(a)
    return math.exp(a) if kind == Step.EXP else math.tanh(a)
