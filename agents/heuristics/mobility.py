"""The heuristic that every game has."""

from arena.games.state import UNKNOWN, State, is_decided, moves_again
from arena.native import moveset
from arena.native.jit import portable

from .registry import Floats


@portable
def _average_replies(state: State) -> float:
    """After the moves that leave it to the opponent."""
    moves, total, count = state.legal(), 0, 0
    while not moveset.is_empty(moves):
        child = state.play(moveset.first(moves))
        if not moves_again(state, child):
            total += 0 if is_decided(child) else moveset.size(child.legal())
            count += 1
        moves = moveset.rest(moves)
    return total / count if count else 0.0


def mobility(state: State, table: Floats, last_move: int) -> float:
    """The number of legal moves."""
    ours, theirs = state.move_counts()
    if ours == UNKNOWN:
        return float(moveset.size(state.legal()) * table[0] - _average_replies(state) * table[1])
    return float(ours * table[0] - theirs * table[1])
