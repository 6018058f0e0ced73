"""A game file's rules, compiled into the functions that a `Handle` calls."""

import dis
from collections.abc import Sequence
from typing import Any

import numba

from arena.native.bits import add, lowest_bit, shift_left, word
from arena.native.callbacks import by_address
from arena.native.jit import portable
from arena.native.memory import record_at, shorts_at, words_at
from arena.native.moveset import WORD_BITS
from arena.usercode import compiling
from arena.usercode.definitions import Definitions

from .board import BoardState, FileRules
from .handle import (
    DRAWN,
    GOING_ON,
    NO_ANSWER,
    SEAT_WORTH,
    SPARE_SLOT,
    STACK,
    board_address,
    list_address,
)
from .stack import AGAIN_IN_PYTHON, Addresses, Stack

_kept: list[Any] = []  # compiled code lives only as long as its object


def compile_rules(rules: FileRules, sample: Sequence[BoardState]) -> Addresses | str:
    """Give their addresses; or, if these rules must run as Python, the reason."""
    for name in ("play", "winner"):
        if line := _line_returning_a_bool(rules.functions[name]):
            return f"{name} returns True or False in line {line}; return a number, or None"
    try:
        play, list_moves = map(compiling.callback, _callbacks(rules))
    except Exception as error:  # Numba fails in many ways, and none is the user's fault
        return compiling.why_not_compiled(error, rules.files)
    _kept.extend((play, list_moves))
    addresses = Addresses(play.address, list_moves.address, 0, *AGAIN_IN_PYTHON)
    stack = Stack(rules.layout, addresses, rules.most_plies)
    for state in sample:
        if differs := _disagreement(stack, addresses, state):
            return (
                f"{differs} answers differently once compiled, {rules.where(state.line)}. Compiled "
                "integers have 64 bits, and variables outside the functions never change"
            )
    return addresses


@portable
def _or_else(value: int | None, default: int) -> int:
    if value is None:
        return default
    return value | 0  # which refuses any other type


@portable
def _copy(stack: Any, slot: int, into: int, shape: tuple[int, int]) -> Any:
    source, target = words_at(board_address(stack, slot)), words_at(board_address(stack, into))
    for cell in range(shape[0] * shape[1]):
        target[cell] = source[cell]
    return numba.carray(target, shape)


@portable
def _take_marked(marks: Any, first: int, last: int, listed: Any) -> int:
    """List the moves whose bits are set between two words, and clear those. Gives their number."""
    count = 0
    for index in range(first, last + 1):
        while marks[index]:
            listed[count], count = WORD_BITS * index + lowest_bit(marks[index]), count + 1
            marks[index] &= add(marks[index], -1)
    return count


def _line_returning_a_bool(function: Any) -> int | None:
    """Find a line that returns True or False, which compiled code would take for 1 or 0."""
    steps = list(dis.get_instructions(function)) if hasattr(function, "__code__") else []
    for step, after in zip(steps, steps[1:] + steps[:1], strict=True):
        is_returned = step.opname == "RETURN_CONST" or after.opname == "RETURN_VALUE"
        if is_returned and isinstance(step.argval, bool) and step.opname.endswith("_CONST"):
            return step.positions and step.positions.lineno
    return None


def _callbacks(rules: FileRules) -> tuple[Any, Any]:
    """Each leaves no answer where Python must be asked. Only `play` changes a slot's board."""
    theirs = [rules.functions[name] for name in ("legal_moves", "play", "winner")]
    legal_moves, play, winner = map(compiling.Copies(Definitions({})).of, theirs)
    shape = rules.shape  # as a constant, it lets the compiler drop most checks of an index

    def play_move(address: int, slot: int, next_slot: int, move: int, seat: int) -> float:
        stack = record_at(address, STACK)
        try:
            seat = _or_else(play(_copy(stack, slot, next_slot, shape), move, seat), 3 - seat)
            won = winner(_copy(stack, next_slot, SPARE_SLOT, shape), seat)
            if 1 <= seat <= 2 and DRAWN <= _or_else(won, DRAWN) <= 2:
                stack.answer = SEAT_WORTH * seat + _or_else(won, GOING_ON)
        except Exception:
            pass
        return 0

    def list_moves(address: int, slot: int, into: int, seat: int) -> float:
        stack = record_at(address, STACK)
        marks, first, last = words_at(stack.marks), stack.moves, 0  # bits sort, and drop repeats
        try:
            for move in legal_moves(_copy(stack, slot, SPARE_SLOT, shape), seat):
                if not 0 <= move | 0 < stack.moves:
                    return 0
                index = word(move) // WORD_BITS
                marks[index] |= shift_left(1, word(move) % WORD_BITS)
                first, last = min(first, index), max(last, index)
        except Exception:
            return 0
        count = _take_marked(marks, first, last, shorts_at(list_address(stack, into)))
        if count > 0 or into == SPARE_SLOT:  # the waiting side need not have a move
            stack.answer = count
        return 0

    return play_move, list_moves


def _disagreement(stack: Stack, addresses: Addresses, state: BoardState) -> str | None:
    """Name the function that answers otherwise here when it is compiled, if one does."""

    def ask(address: int, *arguments: int) -> int:
        stack.record["answer"] = NO_ANSWER
        by_address(1 + len(arguments))(address)(stack.address, *arguments)
        return int(stack.record["answer"])

    stack.begin(state)
    if stack.listed(0, max(0, ask(addresses.list_moves, 0, 0, state.seat))) != state.legal():
        return "legal_moves"
    move = state.legal()[len(state.line) % len(state.legal())]
    child = state.play(move)
    seat, result = divmod(ask(addresses.play, 0, 1, move, state.seat), SEAT_WORTH)
    if (stack.board(1), seat) != (child.memory, child.seat):
        return "play"
    is_at_limit = len(child.line) >= state.rules.most_plies
    return None if result == child.result or is_at_limit else "winner"
