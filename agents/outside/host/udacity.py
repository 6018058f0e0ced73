"""Running a player of Udacity's Isolation project as the course's `Board.play` does."""

import copy
import functools
import importlib
import inspect
import sys
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any

from arena.text import unknown
from arena.usermodules import takes

from . import knights
from .interface import Failure, Pipes, Player, Source, Turn, loaded_once, move_on
from .modules import MissingModules, run_file

_WANTED = "write a class with a method get_move(self, game, time_left)"
_USUAL_PLAYERS = ("AlphaBetaPlayer", "CustomPlayer")  # those that the course's tournament tests


class Loader:
    def __init__(self, source: Source, pipes: Pipes) -> None:
        self._source = source
        sys.path.insert(0, str(Path(source.file).parent))
        sys.meta_path.append(MissingModules(knights.MODULES))
        self._module = loaded_once(source, functools.partial(run_file, source.file))

    def player(self, seed: int, seat: int) -> Player:
        module, options = self._module(), copy.deepcopy(self._source.options)
        kind = self._source.pick(vars(module), self._players_in(module), _WANTED)
        if not (inspect.isclass(kind) and hasattr(kind, "get_move")):
            raise Failure(f"{self._source.name} is no player: {_WANTED}")
        if isinstance(options.get("score_fn"), str):
            options["score_fn"] = _score_function(options["score_fn"], module)
        player: Any = kind(**options)
        players = (player, knights.Player()) if seat == 1 else (knights.Player(), player)
        # A student's own copy of the board may have methods that the player calls.
        new_board = getattr(importlib.import_module("isolation"), "Board", knights.Board)
        is_older = not takes(player.get_move, 2)  # until 2017 it was given its legal moves too
        return functools.partial(_play, player, functools.partial(new_board, *players), is_older)

    def _players_in(self, module: ModuleType) -> list[str]:
        players = [
            name
            for name, value in vars(module).items()
            if inspect.isclass(value) and value.__module__ == module.__name__
            if hasattr(value, "get_move")
        ]
        usual = [name for name in _USUAL_PLAYERS if name in players]
        return players if self._source.name else usual[:1] or players


def _score_function(name: str, module: ModuleType) -> Any:
    own = {key: value for key, value in vars(module).items() if inspect.isfunction(value)}
    if name not in (functions := knights.SAMPLE_SCORES | own):
        raise Failure(unknown("score_fn", name, functions))
    return functions[name]


def _play(player: Any, new_board: Any, is_older: bool, turn: Turn) -> str:
    game = turn.position.game
    board = new_board(width=game.shape[1], height=game.shape[0])
    for move in turn.position.history:
        board.apply_move(game.squares_of_moves[move][0])
    legal_moves = board.get_legal_moves()
    deadline = perf_counter() + turn.seconds

    def time_left() -> float:
        return 1000 * (deadline - perf_counter())

    square = player.get_move(board, *[legal_moves] * is_older, time_left)
    if (late := -time_left()) > 0:
        limit = f"the limit is {1000 * turn.seconds:g} ms"
        raise Failure(f"its move came {late:.2g} ms late; {limit}", "timeout")
    if isinstance(square, list):
        raise Failure(f"it answered {square}, and the course takes only a tuple", "illegal_move")
    return move_on(square, turn.position)
