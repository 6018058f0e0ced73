"""Counting move sequences: the usual check of a game's rules against another program's."""

from collections.abc import Callable

from ..errors import InputError
from ..native import moveset
from ..native.jit import kernel
from .position import Position
from .state import State, is_decided

# Longer counts return to Python between parts, where Ctrl-C is heard.
_PLIES_IN_ONE_CALL = 5
_LEAVES_IN_ONE_CALL = 10**7


def perft(position: Position, depth: int) -> int:
    """The number of move sequences of exactly `depth` plies. A finished game has no moves."""
    if depth < 0:
        raise InputError(f"the depth must be 0 or more, not {depth}")
    if depth > position.plies_left:
        while position.plies_left and position.legal:  # a wrong max_plies would make 0 a lie
            position = position.after(position.legal[0])
        return 0
    return _in_parts(position, depth, position.game.kernel(_count, depth)) if depth else 1


def _in_parts(position: Position, depth: int, count: Callable[[State, int], int]) -> int:
    if depth > _PLIES_IN_ONE_CALL or len(position.legal) ** depth > _LEAVES_IN_ONE_CALL:
        return sum(_in_parts(position.after(move), depth - 1, count) for move in position.legal)
    return count(position.state, depth)


@kernel
def _count(state: State, depth: int) -> int:
    if is_decided(state):
        return 0
    moves = state.legal()
    if depth == 1:
        return moveset.size(moves)
    total = 0
    while not moveset.is_empty(moves):
        total += _count(state.play(moveset.first(moves)), depth - 1)
        moves = moveset.rest(moves)
    return total
