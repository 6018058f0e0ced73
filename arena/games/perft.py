"""Counting move sequences: the usual check of a game's rules against another program's."""

from collections.abc import Callable

from arena.common.errors import InputError
from arena.native import moveset
from arena.native.jit import kernel

from .position import Position, too_long
from .state import State, is_decided

# Longer counts return to Python between parts, where Ctrl-C is heard.
_PLIES_IN_ONE_CALL = 5
_LEAVES_IN_ONE_CALL = 10**7


def perft(position: Position, depth: int) -> int:
    """Count the move sequences of exactly `depth` plies. A finished game has no moves.

    In chess the count goes on through a later draw by rule, as that of every chess program does.
    """
    if depth < 0:
        raise InputError(f"the depth must be 0 or more, not {depth}")
    if len(position.history) + depth > position.game.max_plies:
        _check_max_plies(position)
        return 0
    if not depth or position.is_over:
        return int(not depth)
    return _in_parts(position, depth, position.game.kernel(_count, depth))


def _check_max_plies(position: Position) -> None:
    """Along one line. If it were wrong, a count of 0 would be too."""
    while position.legal:
        if len(position.history) >= position.game.max_plies:
            raise too_long(position.game)
        position = position.after(position.legal[0])


def _in_parts(position: Position, depth: int, count: Callable[[State, int], int]) -> int:
    moves = position.state.moves_for_perft() if position.game.is_chess else position.legal
    if depth > _PLIES_IN_ONE_CALL or len(moves) ** depth > _LEAVES_IN_ONE_CALL:
        return sum(_in_parts(position.after(move), depth - 1, count) for move in moves)
    return count(position.state, depth)


@kernel
def _count(state: State, depth: int) -> int:
    if is_decided(state):
        return 0
    moves = state.moves_for_perft()
    if depth == 1:
        return moveset.size(moves)
    total = 0
    while not moveset.is_empty(moves):
        total += _count(state.play(moveset.first(moves)), depth - 1)
        moves = moveset.rest(moves)
    return total
