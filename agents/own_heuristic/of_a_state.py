"""A heuristic in a game without cells. It gets the rules' own state, and runs interpreted."""

import contextlib
import inspect
import math
from collections.abc import Callable
from types import MethodType
from typing import Any

import numpy as np

from arena.agent.user_code import HeuristicUse
from arena.common.errors import InputError
from arena.games import Position
from arena.games.external.frameworks import EasyAi
from arena.games.external.handle import Handle
from arena.games.external.stack import state_at
from arena.native.callbacks import address_of_callback, by_address
from arena.native.memory import call_at, pointer_address, words_at
from arena.usercode.functions import takes

from ..heuristics.registry import Evaluator, Floats, compiled
from .base import UserHeuristic
from .calling.call import as_score, bounded, how_it_fails
from .finding import names
from .request import Request

_SCORER, _TO_MOVE = range(2)  # the words of the table


def _bridge(state: Handle, table: Floats, last_move: int) -> float:
    words = words_at(pointer_address(table))
    return call_at(words[_SCORER], (state.stack, state.ply, words[_TO_MOVE]))


class StateHeuristic(UserHeuristic):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._refuse_doubts()
        self._framework = getattr(request.game.start.rules, "framework", None)
        self._function = self._bound()
        self._arguments = self._arguments_taken()
        call = f"{self._loaded.name}({', '.join(self._arguments)})"
        call += "" if "player" in self._arguments else ", for the side to move"
        self.use = HeuristicUse(self._label, call, "interpreted")
        self._scorer = by_address(3)(self._score)
        scorer = address_of_callback(self._scorer)
        tables = list(np.array([[scorer, 1], [scorer, 2]]).view(np.float64))
        address = compiled(_bridge, request.game).address
        self.evaluator = Evaluator(address, tables)

    def _score(self, stack: int, ply: int, to_move: int) -> float:
        """Give the score for the side to move."""
        with contextlib.suppress(BaseException):  # ctypes would turn it into a silent zero
            state = state_at(stack, ply)
            score = as_score(self._call(state, state.seat if to_move == 1 else 3 - state.seat))
            return bounded(score if to_move == 1 else -score)
        return math.nan

    def _how_it_fails(self, position: Position, searcher: int) -> str:
        return how_it_fails(lambda: self._call(position.state, searcher), self._function)

    def _call(self, state: Any, seat: int) -> Any:
        """Give the score for a seat."""
        if "player" not in self._arguments:
            score = self._function(state.for_a_heuristic())
            return score if seat == state.seat else -score
        more = [self._request.weights.copy()] if "weights" in self._arguments else []
        return self._function(state.for_a_heuristic(), state.player(seat), *more)

    def _bound(self) -> Callable[..., Any]:
        """Give a method its object: the state itself, the game's, or else a new one."""
        function, owner = self._loaded.function, self._loaded.owner
        if owner is None:
            return function
        name = function.__name__
        if isinstance(self._request.game.start.for_a_heuristic(), owner):
            return function
        game = getattr(self._framework, "game", None)
        if not (isinstance(game, owner) or takes(owner, 0)):
            cure = f"put `bot = {owner.__name__}(...)` in the file, and name FILE:bot.{name}"
            raise InputError(f"{self._label}: arena cannot tell how to build its class: {cure}")
        return MethodType(function, game if isinstance(game, owner) else owner())

    def _arguments_taken(self) -> tuple[str, ...]:
        """A further argument that has a default keeps it, unless it is a player or the weights."""
        function, has_weights = self._function, bool(self._request.weights.size)
        given = [*inspect.signature(function).parameters, "", "", ""]
        if takes(function, 3) and (has_weights or given[2] == "weights" or not takes(function, 2)):
            return "state", "player", "weights"
        if has_weights:
            raise InputError(f"{self._label} takes no `weights`: it needs (state, player, weights)")
        wants_a_player = not takes(function, 1) or names.is_a_side(given[1])
        if takes(function, 2) and wants_a_player:
            return "state", "player"
        if takes(function, 1) and isinstance(self._framework, EasyAi):  # whose rule that is
            return ("state",)
        raise InputError(
            f"{self._label} must take (state, player) or (state, player, weights), and score the "
            "state for that player"
        )
