"""Counting move sequences: the usual check of a game's rules against another program's."""

from ..errors import InputError
from ..native import moveset
from ..native.jit import kernel
from .game import State
from .position import Position

# Longer counts return to Python between parts, where Ctrl-C is heard.
_PLIES_IN_ONE_CALL = 5


def perft(position: Position, depth: int) -> int:
    """The number of move sequences of exactly `depth` plies. A finished game has no moves."""
    if depth < 0:
        raise InputError(f"the depth must be 0 or more, not {depth}")
    if depth > position.plies_left:
        while position.plies_left and position.legal:  # a wrong max_plies would make 0 a lie
            position = position.after(position.legal[0])
        return 0
    if depth > _PLIES_IN_ONE_CALL:
        return sum(perft(position.after(move), depth - 1) for move in position.legal)
    return _count(position.state, depth) if depth else 1


@kernel
def _count(state: State, depth: int) -> int:
    if state.lost():
        return 0
    moves = state.legal()
    if depth == 1:
        return moveset.size(moves)
    total = 0
    while not moveset.is_empty(moves):
        total += _count(state.play(moveset.first(moves)), depth - 1)
        moves = moveset.rest(moves)
    return total
