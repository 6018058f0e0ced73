"""Declaring a heuristic, and turning one with its weights into something a search can call."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from arena.games import Game
from arena.native.jit import callback

Floats = npt.NDArray[np.float64]
Score = Callable[[Any, Floats, int], float]
"""(state, table, last move) to the score of an unfinished state, for the side to move."""

# Whole weights up to this size keep every total exact in a float.
_EXACT_WEIGHT = 10**11

DECISIVE = 1e14
"""For a result that a heuristic is sure of: above any total, below a win seen by the search."""


class Evaluator(NamedTuple):
    """A compiled `Score` with its tables: for the searcher to move, and for the opponent."""

    address: int
    tables: tuple[Floats, Floats]
    scale: float = 1  # scores are this many times too large


def side_by_side(mover: Floats, waiter: Floats) -> Floats:
    """The usual table: the weights of the side to move, then the other side's."""
    return np.concatenate([mover, waiter])


@dataclass(frozen=True)
class Heuristic:
    name: str
    about: str
    score: Score | None
    weights: tuple[float, ...] = ()  # the defaults
    table: Callable[[Floats, Floats], Floats] = side_by_side

    def evaluator(self, game: Game, own: Sequence[float], other: Sequence[float]) -> Evaluator:
        scale, weights = _made_whole([*own, *other])
        ours, theirs = weights[: len(own)], weights[len(own) :]
        address = compiled(self.score, game).address if self.score else 0
        return Evaluator(address, (self.table(ours, theirs), self.table(theirs, ours)), scale)


NONE = Heuristic("none", "Only wins and losses count.", None)

_registered: dict[Game, dict[str, Heuristic]] = {}
_defaults: dict[Game, Heuristic] = {}


def heuristic(
    game: Game,
    *,
    name: str | None = None,
    weights: tuple[float, ...] = (),
    table: Callable[[Floats, Floats], Floats] = side_by_side,
    about: str | None = None,
    default: bool = False,
) -> Callable[[Score], Score]:
    """Register a module-level `Score`. Its name and docstring describe it unless others do."""

    def register(score: Score) -> Score:
        described = about or (inspect.getdoc(score) or "").partition("\n")[0]
        entry = Heuristic(name or score.__name__, described, score, weights, table)
        _registered.setdefault(game, {})[entry.name] = entry
        if default:
            _defaults[game] = entry
        return score

    return register


def heuristics_for(game: Game) -> dict[str, Heuristic]:
    return {NONE.name: NONE, **_registered.get(game, {})}


def default_heuristic(game: Game) -> Heuristic:
    return _defaults.get(game, NONE)


@functools.cache
def compiled(score: Score, game: Game) -> Any:
    return callback(score, game.start, np.zeros(0), 0)


def _made_whole(weights: list[float]) -> tuple[int, Floats]:
    """Scale decimal weights to whole numbers, so that 0.1 + 0.2 ties with 0.3."""
    decimals = [Decimal(repr(float(weight))).normalize() for weight in weights]
    scale: int = 10 ** max([0, *(-int(weight.as_tuple().exponent) for weight in decimals)])
    if scale > 10**300 or any(abs(weight) * scale > _EXACT_WEIGHT for weight in decimals):
        return 1, np.array(weights, dtype=np.float64)
    return scale, np.array([float(weight * scale) for weight in decimals])
