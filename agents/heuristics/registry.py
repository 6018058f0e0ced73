"""Declaring heuristics and preparing them for a search, and `mobility`, which every game has."""

import contextlib
import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from arena.agent.user_code import UserCode
from arena.games import Game, Position
from arena.games.state import UNKNOWN, State, is_decided, moves_again
from arena.native import moveset
from arena.native.jit import callback, portable

Floats = npt.NDArray[np.float64]
Score = Callable[[Any, Floats, int], float]
"""Scores an unfinished state for the side to move, given a table of weights and the last move."""

WayToTheLeaf = Callable[[], tuple[Position | None, list[int]]]
"""Gives a search's root, unless it is in the compiled referee, and the moves from there."""

# Whole weights up to this size keep every total exact in a float.
_EXACT_WEIGHT = 10**11

DECISIVE = 1e14
"""The score of a sure result. It is above any total, and below a win that the search has seen."""


_KINDS_OF_MATERIAL = 5  # whose weights come first in the chess heuristics, from the pawn up


class Evaluator(NamedTuple):
    """A compiled `Score`, with one table for the searcher to move and one for its opponent.

    Two more may follow, for a searcher that has the second seat.
    """

    address: int
    tables: Sequence[Floats]
    scale: float = 1  # scores are this many times too large


def side_by_side(mover: Floats, waiter: Floats) -> Floats:
    """Make the usual table: the weights of the side to move, and then the other side's."""
    return np.concatenate([mover, waiter])


@portable
def weighed(mover: tuple[int, ...], waiter: tuple[int, ...], table: Floats) -> float:
    """Weigh each side's counts by the usual table, and give the difference."""
    ours, theirs = mover[0] * table[0], waiter[0] * table[len(mover)]
    for feature in range(1, len(mover)):
        ours += mover[feature] * table[feature]
        theirs += waiter[feature] * table[len(mover) + feature]
    return float(ours - theirs)


@dataclass(frozen=True)
class Heuristic:
    name: str
    about: str
    score: Score | None
    weights: tuple[float, ...] = ()  # the defaults
    table: Callable[[Floats, Floats], Floats] = side_by_side
    is_default: bool = False


class Scoring(ABC):
    """How one agent scores the positions at its horizon."""

    user_code: UserCode | None = None
    needs_python = False  # at every move, once it has its evaluator

    @abstractmethod
    def evaluator(self) -> Evaluator:
        """Compile or load the heuristic, and give it in the form that the search calls."""

    def identity(self) -> dict[str, Any]:
        """Give what stands in a key for the option `heuristic`, if its name does not."""
        return {}

    def worth_of_a_pawn(self) -> float:
        """In chess: give what a pawn scores, or 0 if that is not known."""
        return 0

    def follow(self, nodes_so_far: Callable[[], int], way: WayToTheLeaf) -> None:  # noqa: B027
        """Learn how to ask the search for its nodes, and for the way to its latest leaf."""

    def searching(self) -> contextlib.AbstractContextManager[None]:
        """Give the context in which the search for one move runs."""
        return contextlib.nullcontext()

    def failure(self, position: Position, searcher: int) -> Exception:
        """Make the error that explains why the heuristic gave no score in this position."""
        return RuntimeError(f"the heuristic gave no score in {position.in_brief()!r}")


@dataclass
class BuiltIn(Scoring):
    heuristic: Heuristic
    game: Game
    own_weights: Sequence[float]
    other_weights: Sequence[float]

    def worth_of_a_pawn(self) -> float:
        counts_material = self.game.is_chess and len(self.own_weights) >= _KINDS_OF_MATERIAL
        return max(0, self.own_weights[0]) if counts_material else 0

    def evaluator(self) -> Evaluator:
        score, table = self.heuristic.score, self.heuristic.table
        scale, weights = _made_whole([*self.own_weights, *self.other_weights])
        ours, theirs = np.split(weights, [len(self.own_weights)])
        address = compiled(score, self.game).address if score else 0
        return Evaluator(address, (table(ours, theirs), table(theirs, ours)), scale)


NONE = Heuristic("none", "Only wins and losses count.", None)
EVERY_GAME = None

Offer = Callable[[Game], Iterable[Heuristic]]
_offers: list[Offer] = []
_own_offers: dict[Game, list[Offer]] = {}  # which come before any other of the same name


def offered_by_rules(offer: Offer) -> Offer:
    """Register a function that looks at any game, and gives the heuristics that suit it."""
    _offers.append(offer)
    return offer


def heuristic(
    games: Game | str | None,
    *,
    name: str | None = None,
    weights: tuple[float, ...] | Callable[[Game], tuple[float, ...]] = (),
    table: Callable[[Floats, Floats], Floats] = side_by_side,
    about: str | None = None,
    default: bool = False,
) -> Callable[[Score], Score]:
    """Register a `Score` for one game, for a family of them, or for EVERY_GAME.

    Its name and docstring describe it unless others do.
    """

    def register(score: Score) -> Score:
        described = about or (inspect.getdoc(score) or "").partition("\n")[0]

        def offer(game: Game) -> Iterator[Heuristic]:
            if games in (game, game.family, EVERY_GAME):
                usual = weights(game) if callable(weights) else weights
                yield Heuristic(name or score.__name__, described, score, usual, table, default)

        (_own_offers.setdefault(games, []) if isinstance(games, Game) else _offers).append(offer)
        return score

    return register


@functools.cache
def heuristics_for(game: Game) -> dict[str, Heuristic]:
    found = {NONE.name: NONE}
    for offer in (*_own_offers.get(game, ()), *_offers):
        for entry in offer(game):
            found.setdefault(entry.name, entry)
    return found


def default_heuristic(game: Game) -> Heuristic:
    return next((entry for entry in heuristics_for(game).values() if entry.is_default), NONE)


def compiled(score: Score, game: Game) -> Any:
    return callback(score, game.compiled_start, np.zeros(0), 0)


def _made_whole(weights: list[float]) -> tuple[int, Floats]:
    """Scale decimal weights to whole numbers, so that 0.1 + 0.2 ties with 0.3."""
    decimals = [Decimal(repr(float(weight))).normalize() for weight in weights]
    scale: int = 10 ** max([0, *(-int(weight.as_tuple().exponent) for weight in decimals)])
    if scale > 10**300 or any(abs(weight) * scale > _EXACT_WEIGHT for weight in decimals):
        return 1, np.array(weights, dtype=np.float64)
    return scale, np.array([float(weight * scale) for weight in decimals])


@portable
def _average_replies(state: State) -> float:
    """Average the opponent's number of moves, over the moves that pass the turn."""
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
