"""Kalah heuristics, on the holes drawn in `arena.games.shipped.kalah`."""

from typing import Any

from arena.games.shipped.kalah import KALAH
from arena.native.jit import portable

from .registry import Floats, heuristic, weighed

Kalah = Any  # each size has a class of its own


@portable
def _features(state: Kalah) -> tuple[int, int, int]:
    """Count the mover's seeds in its store and in its pits, and its pits that give a turn."""
    pits, on_its_side, turns = state.pits(), 0, 0
    for pit in range(pits):
        count = state.seeds_in(pit)
        on_its_side += count
        turns += count % (2 * pits + 1) == pits - pit
    return state.seeds_in(pits), on_its_side, turns


@heuristic(KALAH.name, weights=(1,), default=True)
def stores(state: Kalah, table: Floats, last_move: int) -> float:
    """The seeds in its store."""
    return weighed(_features(state)[:1], _features(state.turned())[:1], table)


@heuristic(KALAH.name, weights=(1,))
def seeds(state: Kalah, table: Floats, last_move: int) -> float:
    """The seeds in the pits on its side."""
    return weighed(_features(state)[1:2], _features(state.turned())[1:2], table)


@heuristic(KALAH.name, weights=(1,))
def extra_turns(state: Kalah, table: Floats, last_move: int) -> float:
    """The pits whose last seed would reach its store."""
    return weighed(_features(state)[2:], _features(state.turned())[2:], table)


@heuristic(KALAH.name, weights=(4, 1, 2))
def combined(state: Kalah, table: Floats, last_move: int) -> float:
    """Its store; the seeds on its side; and the pits that would give an extra turn."""
    return weighed(_features(state), _features(state.turned()), table)
