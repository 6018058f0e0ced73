"""The transposition table: one entry a slot, found by a 64-bit hash of the whole state."""

from typing import Any

import numpy as np

from arena.games.state import State, hash_of
from arena.native import rng
from arena.native.bits import multiply, word
from arena.native.jit import portable
from arena.native.memory import record_at

from .scores import is_loss, is_win, plies_to_end, sooner
from .workspace import Workspace, side_to_move

# What an entry's score says of the true one.
AT_LEAST, AT_MOST = 1, 2
EXACT = AT_LEAST | AT_MOST

Entry = Any
ENTRY = np.dtype(
    [
        ("key", "i8"),
        ("score", "f8"),  # wins and losses count their plies from this position
        ("generation", "i2"),
        ("move", "u2"),  # plus one, so that 0 is none
        ("game", "u1"),  # one table serves many games, and is empty to each
        ("depth", "u1"),  # 0 in an empty slot
        ("bound", "u1"),
        ("proven", "?"),  # no guess went into it, so a deeper search would find the same
    ],
    align=True,
)
_ENTRY_BYTES = ENTRY.itemsize
_SPREAD = rng.draw(0, 0)


def new_table(megabytes: float) -> np.ndarray[Any, Any]:
    return np.zeros(max(1, int(megabytes * 2**20) // _ENTRY_BYTES), ENTRY)


@portable
def key_of(state: State, work: Workspace, ply: int) -> int:
    # A score depends on the horizon's score, and on whose turn it is if the sides' weights differ.
    viewpoint = 2 * work.horizon_score + side_to_move(state, work, ply)
    return hash_of(state) ^ multiply(viewpoint, _SPREAD)


@portable
def slot_of(work: Workspace, key: int) -> Entry:
    return record_at(work.table + _ENTRY_BYTES * rng.below(key, work.table_entries), ENTRY)


@portable
def is_in_use(entry: Entry, work: Workspace) -> bool:
    return bool(entry.depth > 0 and entry.game == work.game)


@portable
def settles(entry: Entry, depth: int, ply: int, alpha: float, beta: float) -> bool:
    """Say whether the entry can replace a search. A deeper one cannot: its result may differ."""
    if not (entry.depth == depth or (entry.proven and entry.depth < depth)):
        return False
    score = stored_score(entry, ply)
    return bool(
        entry.bound == EXACT or (score >= beta if entry.bound == AT_LEAST else score <= alpha)
    )


@portable
def holds(state: State, work: Workspace, depth: int) -> bool:
    """Say whether a search so deep scores alike by any way here. Repetitions may not let it."""
    return bool(depth + work.quiescence <= state.plies_free_of_history())


@portable
def stored_score(entry: Entry, ply: int) -> float:
    return sooner(entry.score, -ply)


@portable
def stored_move(entry: Entry) -> int:
    return word(entry.move) - 1


@portable
def bound_of(score: float, alpha: float, beta: float) -> int:
    return AT_MOST if score <= alpha else AT_LEAST if score >= beta else EXACT


@portable
def remember(
    work: Workspace, key: int, depth: int, score: float, bound: int, move: int, guessed: bool
) -> None:
    entry = slot_of(work, key)
    is_fresh = entry.game == work.game and entry.generation == work.generation
    if work.keep_deeper and is_fresh and entry.depth > depth:
        return
    decided = (is_win(score) and bound != AT_MOST) or (is_loss(score) and bound != AT_LEAST)
    decided = decided and plies_to_end(score) <= depth  # past the horizon, one may be quicker
    entry.key, entry.score, entry.generation = key, score, work.generation
    entry.depth, entry.bound, entry.proven = depth, bound, decided or not guessed
    entry.move, entry.game = move + 1, work.game
