"""Isolation heuristics, for any board and piece, through the methods of `Isolation`."""

from arena.games.shipped.isolation import ISOLATION, NOWHERE, Isolation
from arena.native.jit import portable
from arena.native.wide import popcount

from .registry import Floats, heuristic, mobility

heuristic(ISOLATION.name, weights=(1,), default=True)(mobility)


@heuristic(ISOLATION.name, weights=(1,))
def territory(state: Isolation, table: Floats, last_move: int) -> float:
    """The squares that it reaches in fewer moves than the opponent."""
    taken = state.taken
    our_reach, their_reach = state.reach(state.mover, taken), state.reach(state.waiter, taken)
    ours = theirs = settled = taken & 0
    while True:
        fresh = (our_reach | their_reach) & ~settled
        ours |= fresh & ~their_reach
        theirs |= fresh & ~our_reach
        settled |= fresh
        if fresh == 0 or settled == ~taken:
            break
        our_reach = state.one_move_on(our_reach, taken)
        their_reach = state.one_move_on(their_reach, taken)
    return float(popcount(ours) * table[0] - popcount(theirs) * table[1])


@portable
def _squared_distance(state: Isolation, square: int) -> float:
    if square == NOWHERE:
        return 0.0
    rows, columns = state.shape()
    up, across = square // columns - (rows - 1) / 2, square % columns - (columns - 1) / 2
    return float(up * up + across * across)


@heuristic(ISOLATION.name, weights=(1,))
def centre(state: Isolation, table: Floats, last_move: int) -> float:
    """Minus the square of the piece's distance from the centre."""
    ours, theirs = _squared_distance(state, state.mover), _squared_distance(state, state.waiter)
    return float(theirs * table[1] - ours * table[0])
