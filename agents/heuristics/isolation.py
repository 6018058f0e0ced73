"""Isolation heuristics, on the bitboard drawn in `arena.games.isolation`."""

from arena.games.isolation import ISOLATION, SIDE, Isolation, queen_moves
from arena.native.bits import popcount, shift_left, shift_right, word
from arena.native.jit import portable

from .registry import Floats, heuristic

NOT_FILE_A = word(0xFEFEFEFEFEFEFEFE)
NOT_FILE_H = word(0x7F7F7F7F7F7F7F7F)


@heuristic(ISOLATION, weights=(1,), default=True)
def mobility(state: Isolation, table: Floats, last_move: int) -> float:
    """The number of legal moves."""
    ours = popcount(queen_moves(state.mover, state.taken))
    theirs = popcount(queen_moves(state.waiter, state.taken))
    return float(ours * table[0] - theirs * table[1])


@portable
def _slide(squares: int, step: int, free_going_up: int, free_going_down: int) -> int:
    """Slide all of `squares` both ways along an axis, doubling the distance in each round."""
    up = down = squares
    for doubling in range(3):
        distance = step << doubling
        up |= free_going_up & shift_left(up, distance)
        down |= free_going_down & shift_right(down, distance)
        free_going_up &= shift_left(free_going_up, distance)
        free_going_down &= shift_right(free_going_down, distance)
    return up | down


@portable
def _one_move_on(squares: int, free: int) -> int:
    """These squares, and all that a queen on any of them reaches."""
    east, west = free & NOT_FILE_A, free & NOT_FILE_H  # no wrapping round the edge
    straight = _slide(squares, 1, east, west) | _slide(squares, SIDE, free, free)
    return straight | _slide(squares, SIDE + 1, east, west) | _slide(squares, SIDE - 1, west, east)


@heuristic(ISOLATION, weights=(1,))
def territory(state: Isolation, table: Floats, last_move: int) -> float:
    """The squares that it reaches in fewer moves than the opponent."""
    free = ~state.taken
    our_reach = queen_moves(state.mover, state.taken)
    their_reach = queen_moves(state.waiter, state.taken)
    ours = theirs = settled = 0
    while True:
        fresh = (our_reach | their_reach) & ~settled
        ours |= fresh & ~their_reach
        theirs |= fresh & ~our_reach
        settled |= fresh
        if fresh == 0 or settled == free:
            break
        our_reach, their_reach = _one_move_on(our_reach, free), _one_move_on(their_reach, free)
    return float(popcount(ours) * table[0] - popcount(theirs) * table[1])
