"""A null-window search to the end of any game: is a position's score at least some target?

A score is for the side to move: 0 for a draw, and WIN - n for a win at ply n, negated for a loss.
"""

from typing import Any

import numpy as np

from arena.games.state import ENDLESS_PLIES, State, hash_of, is_over, moves_again, result_of_move
from arena.native import moveset, rng
from arena.native.bits import word
from arena.native.jit import kernel, portable, subroutine
from arena.native.memory import record_at, words_at
from arena.native.moveset import NO_MOVE

WIN = 30_000
SOME_WIN = WIN // 2  # the least that a win is worth whose length is not known
DEEPEST = 250  # a longer line ends the search without an answer
_NEAR_THE_END = 5  # moves left, where sorting and the table cost more than they save
_FAR_FROM_THE_END = 13  # likewise, where a short search pays for itself in a better order
_MOVES_A_PLY_AHEAD, _MOST_PLIES_AHEAD = 3, 4

Work = Any  # a record of WORK
WORK = np.dtype(
    [
        ("nodes", "i8"),
        ("node_limit", "i8"),  # another thread may lower it to 0
        ("move", "i8"),  # the one that reached the target
        ("table", "i8"),  # its address
        ("table_entries", "i8"),
        ("salt", "i8"),  # in the low half of every key, which chooses no slot
        ("queues", "i8"),  # the address of a row for each ply
        ("row_bytes", "i8"),
    ]
)

# What is proven of a position: low <= score <= high, with plies counted from that position.
ENTRY = np.dtype([("key", "i8"), ("low", "i2"), ("high", "i2"), ("move", "i4")])
_ENTRY_BYTES = ENTRY.itemsize

# A move in a queue is one word, so the highest word is the most promising move:
#
#     63                 16 15        0
#     [     promise       ][   move   ]
_MOVE_BITS = 16
_MOVE_MASK = (1 << _MOVE_BITS) - 1
_BEST_BEFORE = 1 << 40  # the promise of the table's move


@kernel
def probe(state: State, address: int, target: int) -> int:
    """Give a bound on the score: a lower one if it reaches `target`, otherwise an upper one.

    Once the nodes are spent, the answer means nothing.
    """
    return _search(state, record_at(address, WORK), word(0), target)


@subroutine
def _search(state: State, work: Work, ply: int, target: int) -> int:
    # 1. Bounds that need no search. The first two limit the depth, if the target is a quick win.
    low, high = ply + 1 - WIN, WIN - ply - 1
    if ply > 0:
        sure = state.result_for_proof()
        low, high = (SOME_WIN if sure > 0 else low), (-SOME_WIN if sure < 0 else high)
        if not low < target <= high:
            return low if target <= low else high
        if 0 <= state.moves_to_the_end() <= _NEAR_THE_END:
            return _finish(state, work, ply, target)
    if ply >= DEEPEST:
        work.node_limit = 0
        return 0

    # 2. Bounds from earlier searches.
    key, hint = hash_of(state) ^ work.salt, NO_MOVE
    entry = _entry(work, key)
    if entry.key == key and _has_no_past(state):
        low, high = max(low, _sooner(entry.low, -ply)), min(high, _sooner(entry.high, -ply))
        hint = word(entry.move)
        if ply > 0 and not low < target <= high:
            return low if target <= low else high

    # 3. Queue the moves by their promise, unless one is known to reach the target.
    queue, count = words_at(work.queues + ply * work.row_bytes), 0
    best, best_move, moves = -WIN, NO_MOVE, state.legal()
    while not moveset.is_empty(moves) and best < target:
        move, moves = moveset.first(moves), moveset.rest(moves)
        child = state.play(move)
        work.nodes += 1
        if is_over(child):
            score = result_of_move(state, child) * (WIN - ply - 1)
        else:
            sign = 1 if moves_again(state, child) else -1
            promise = _BEST_BEFORE if move == hint else sign * _promise(child, work)
            queue[count], count = promise << _MOVE_BITS | move, count + 1
            score = _proven_enough(child, work, ply + 1, sign, target)
        best, best_move = max(best, score), move if score > best else best_move

    # 4. Search them, until one reaches the target.
    while count and best < target:
        move = _take_the_best(queue, count)
        count -= 1
        child = state.play(move)
        if moves_again(state, child):
            score = _search(child, work, ply + 1, target)
        else:
            score = -_search(child, work, ply + 1, 1 - target)
        if work.nodes >= work.node_limit:
            return 0
        best, best_move = max(best, score), move if score > best else best_move

    # 5. Tell the table.
    low, high = (max(low, best), high) if best >= target else (low, min(high, best))
    entry.key, entry.low, entry.high = key, _sooner(low, ply), _sooner(high, ply)
    entry.move = work.move = best_move
    return best


@subroutine
def _finish(state: State, work: Work, ply: int, target: int) -> int:
    """Do as `_search` does for the last few moves, with no table and no sorting."""
    best, moves = -WIN, state.legal()
    while not moveset.is_empty(moves):
        move = state.move_for_proof(moves)
        child, moves = state.play(move), moveset.without(moves, move)
        work.nodes += 1
        if is_over(child):
            score = result_of_move(state, child) * (WIN - ply - 1)
        elif moves_again(state, child):
            score = _finish(child, work, ply + 1, target)
        else:
            score = -_finish(child, work, ply + 1, 1 - target)
        if score >= target:
            return score
        best = max(best, score)
    return best


@portable
def _promise(state: State, work: Work) -> int:
    """Guess how the side to move stands. The longer the proof ahead, the more care it takes."""
    far = state.moves_to_the_end() - _FAR_FROM_THE_END
    if far < 0:
        return state.prospects_for_proof()
    depth = min(2 + far // _MOVES_A_PLY_AHEAD, _MOST_PLIES_AHEAD)
    return state.prospects_for_proof() + _look_ahead(state, work, depth, word(-WIN), word(WIN))


@subroutine
def _look_ahead(state: State, work: Work, depth: int, alpha: int, beta: int) -> int:
    """Search by alpha-beta for the greatest lead in prospects."""
    moves = state.legal()
    while not moveset.is_empty(moves) and alpha < beta:
        child, moves = state.play(moveset.first(moves)), moveset.rest(moves)
        work.nodes += 1
        if depth == 1 or is_over(child):
            score = state.prospects_for_proof() - child.prospects_for_proof()
        else:
            score = -_look_ahead(child, work, depth - 1, -beta, -alpha)
        alpha = max(alpha, score)
    return alpha


@portable
def _proven_enough(child: State, work: Work, ply: int, sign: int, target: int) -> int:
    """Give the least that the table says a move is worth, if that reaches the target."""
    if 0 <= child.moves_to_the_end() <= _NEAR_THE_END + 2 or not _has_no_past(child):
        return -WIN
    key = hash_of(child) ^ work.salt
    entry = _entry(work, key)
    least = _sooner(entry.low if sign > 0 else -entry.high, -ply)
    return least if entry.key == key and least >= target else -WIN


@portable
def _take_the_best(queue: Any, count: int) -> int:
    best = 0
    for place in range(1, count):
        best = place if queue[place] > queue[best] else best
    move, queue[best] = queue[best] & _MOVE_MASK, queue[count - 1]
    return int(move)


@portable
def _sooner(score: int, plies: int) -> int:
    """Bring a win or a loss so many plies nearer."""
    return word(score) + (plies if score > 0 else -plies if score < 0 else 0)


@portable
def _has_no_past(state: State) -> bool:
    """Say whether the way here makes no difference. Otherwise the table is of no use."""
    return state.plies_free_of_history() == ENDLESS_PLIES


@portable
def _entry(work: Work, key: int) -> Any:
    return record_at(work.table + _ENTRY_BYTES * rng.below(key, work.table_entries), ENTRY)
