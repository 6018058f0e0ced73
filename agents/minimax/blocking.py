"""When every move loses at once: which of them look like a defence."""

from typing import Any

from arena.agent.compiled import TURN
from arena.games.state import State, is_decided, moves_again, result_of_move
from arena.native import moveset
from arena.native.jit import portable
from arena.native.memory import Pointer, floats_at, record_at, words_at
from arena.native.moveset import MAX_MOVES

from .workspace import WORKSPACE

_FOR_A_BLOCK = 2.0 * MAX_MOVES  # more than any number of wins


def score_blocks(state: Any, turn_address: int) -> float:
    """Fill in `move_scores`: take one of the opponent's wins away, and leave as few as possible."""
    turn = record_at(turn_address, TURN)
    work = record_at(turn.memory, WORKSPACE)
    legal, scores = words_at(turn.legal), floats_at(work.move_scores)
    for place in range(turn.legal_count):
        scores[legal[place]] = 0
    for place in range(turn.legal_count):
        _count_wins_after(state[0], legal[place], scores)
    return 0


@portable
def _count_wins_after(state: State, move: int, scores: Pointer) -> None:
    child = state.play(move)
    if is_decided(child):
        return
    replies, opponents_win = child.legal(), -1 if moves_again(state, child) else 1
    while not moveset.is_empty(replies):
        reply = moveset.first(replies)
        replies = moveset.rest(replies)
        if result_of_move(child, child.play(reply)) == opponents_win:
            scores[move] -= 1
            # A win that only follows the same move of ours, as on top of our disc, is no threat.
            if reply != move and scores[reply] <= 0:
                scores[reply] += _FOR_A_BLOCK
