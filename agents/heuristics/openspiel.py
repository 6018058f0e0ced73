"""A user's heuristic for one of OpenSpiel's games: `score(state, player)`, always interpreted."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.games import Game, Position
from arena.games.external.handle import Handle
from arena.games.external.stack import state_at
from arena.native.callbacks import address_of_callback, by_address
from arena.native.memory import address_of, call_at, pointer_address, words_at
from arena.usermodules import takes

from .registry import Evaluator, Floats, compiled
from .user_function import LARGEST_SCORE, UserFunction, as_score


def _bridge(state: Handle, table: Floats, last_move: int) -> float:
    """The table holds only the scorer's address."""
    address = pointer_address(table)
    return call_at(words_at(address)[0], (state.stack, state.ply, address))


class SpielHeuristic(UserFunction):
    SIGNATURES = ("state", "player"), ("state", "player", "weights")

    def __init__(self, reference: str, game: Game) -> None:
        super().__init__(reference, game)
        self._takes_weights = takes(self._function, 3)
        self._scorer = by_address(3)(self._score)
        self._tables: dict[int, tuple[bool, Floats]] = {}  # by address

    def evaluator(self, weights: Sequence[float]) -> Evaluator:
        def table(searcher_moves: bool) -> Floats:
            words = np.array([address_of_callback(self._scorer)], np.int64).view(np.float64)
            self._tables[address_of(words)] = searcher_moves, np.array(weights, np.float64)
            return words

        return Evaluator(compiled(_bridge, self._game).address, (table(True), table(False)))

    def _score(self, stack: int, ply: int, table: int) -> float:
        """For the side to move."""
        with contextlib.suppress(BaseException):  # ctypes would turn it into a silent zero
            state, (searcher_moves, weights) = state_at(stack, ply), self._tables[table]
            seat = state.seat if searcher_moves else 3 - state.seat
            score = as_score(self._call(state, seat, weights))
            score = math.copysign(min(abs(score), LARGEST_SCORE), score)
            return score if searcher_moves else -score
        return math.nan

    def _call_again(self, position: Position, searcher: int, weights: Floats) -> Any:
        return self._call(position.state, searcher, weights)

    def _call(self, state: Any, seat: int, weights: Floats) -> Any:
        more = (weights.copy(),) if self._takes_weights else ()
        return self._function(state.pyspiel.clone(), state.player(seat), *more)
