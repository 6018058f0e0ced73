"""A user's heuristic for one of OpenSpiel's games: `score(state, player)`, always interpreted."""

import contextlib
import math
from typing import Any

import numpy as np

from arena.agent.base import HeuristicUse
from arena.common.errors import InputError
from arena.games import Position
from arena.games.external.handle import Handle
from arena.games.external.stack import state_at
from arena.native.callbacks import address_of_callback, by_address
from arena.native.memory import call_at, pointer_address, words_at
from arena.usercode.loading import takes

from ..heuristics.registry import Evaluator, Floats, compiled
from .base import Request, UserHeuristic
from .forms import as_score, bounded, how_it_fails
from .methods import Method

_SCORER, _TO_MOVE = range(2)  # the words of the table


def _bridge(state: Handle, table: Floats, last_move: int) -> float:
    words = words_at(pointer_address(table))
    return call_at(words[_SCORER], (state.stack, state.ply, words[_TO_MOVE]))


class SpielHeuristic(UserHeuristic):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        function, name = self._loaded.function, self._loaded.name
        if isinstance(function, Method) or not (takes(function, 2) or takes(function, 3)):
            raise InputError(f"{self._label} must take (state, player) or (state, player, weights)")
        self._function, self._takes_weights = function, takes(function, 3)
        call = f"{name}(state, player{', weights' * self._takes_weights})"
        self.use = HeuristicUse(self._label, call, "interpreted")
        self._scorer = by_address(3)(self._score)
        scorer = address_of_callback(self._scorer)
        searcher_moves, opponent_moves = np.array([[scorer, 1], [scorer, 2]]).view(np.float64)
        address = compiled(_bridge, request.game).address
        self.evaluator = Evaluator(address, (searcher_moves, opponent_moves))

    def _score(self, stack: int, ply: int, to_move: int) -> float:
        """For the side to move."""
        with contextlib.suppress(BaseException):  # ctypes would turn it into a silent zero
            state = state_at(stack, ply)
            score = as_score(self._call(state, state.seat if to_move == 1 else 3 - state.seat))
            return bounded(score if to_move == 1 else -score)
        return math.nan

    def _how_it_fails(self, position: Position, searcher: int) -> str:
        return how_it_fails(lambda: self._call(position.state, searcher), self._function)

    def _call(self, state: Any, seat: int) -> Any:
        more = (self._request.weights.copy(),) if self._takes_weights else ()
        return self._function(state.pyspiel.clone(), state.player(seat), *more)
