"""Running a player of Udacity's Isolation project as the course's `Board.play` does."""

import copy
import functools
import importlib
import inspect
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.common.text import unknown
from arena.usercode.files import with_siblings

from . import knights
from .interface import Failure, Pipes, Player, Source, Turn, loaded_once, move_on
from .modules import MissingModules, run_file

_WANTED = "write a class with a method get_move(self, game, time_left)"
_THIRD_VERSION = re.compile(r"def get_action\b")
_USUAL_PLAYERS = ("AlphaBetaPlayer", "CustomPlayer")  # those that the course's tournament tests


class Loader:
    def __init__(self, source: Source, pipes: Pipes) -> None:
        self._source, self._pipes = source, pipes
        sys.path[:0] = source.folders
        sys.meta_path.append(MissingModules(knights.MODULES))
        self._loaded = loaded_once(source, self._load)
        files = with_siblings(Path(source.file)) if source.file else []
        code = "".join(file.read_text("utf-8", errors="replace") for file in files)
        if _THIRD_VERSION.search(code) and "get_move" not in code:
            raise Failure(
                f"{source.label} is for the third version of Udacity's project, with "
                "get_action(state) and a queue. arena plays the first two, with get_move"
            )
        self._stand_in = (
            knights.FirstBoard if knights.FirstBoard.USED_IN.search(code) else knights.Board
        )

    def _load(self) -> tuple[Any, dict[str, Any]]:
        """The player's class, and the names beside it."""
        if self._source.pickle:
            return (kind := self._source.unpickled()), kind.get_move.__globals__
        module = run_file(self._source.file)
        return self._source.pick(vars(module), self._players_in(module), _WANTED), vars(module)

    def player(self, seed: int, seat: int) -> Player:
        (kind, names), options = self._loaded(), copy.deepcopy(self._source.options)
        if not (inspect.isclass(kind) and hasattr(kind, "get_move")):
            raise Failure(f"{self._source.name} is no player: {_WANTED}")
        if isinstance(options.get("score_fn"), str):
            options["score_fn"] = _score_function(options["score_fn"], names)
        method = inspect.signature(kind).parameters.get("method")
        if method and method.default == "minimax" and "method" not in options:
            options["method"] = "alphabeta"  # as the first version's tournament asks
            self._pipes.notice("changes", 'it is now built with method="alphabeta"')
        player: Any = kind(**options)
        players = (player, knights.Player()) if seat == 1 else (knights.Player(), player)
        # A student's own copy of the board may have methods that the player calls.
        new_board = getattr(importlib.import_module("isolation"), "Board", knights.Board)
        new_board = self._stand_in if new_board is knights.Board else new_board
        return functools.partial(_play, player, functools.partial(new_board, *players))

    def _players_in(self, module: ModuleType) -> list[str]:
        players = [
            name
            for name, value in vars(module).items()
            if inspect.isclass(value) and value.__module__ == module.__name__
            if hasattr(value, "get_move")
        ]
        usual = [name for name in _USUAL_PLAYERS if name in players]
        return players if self._source.name else usual[:1] or players


def _score_function(name: str, names: dict[str, Any]) -> Any:
    own = {key: value for key, value in names.items() if inspect.isfunction(value)}
    if name not in (functions := knights.SAMPLE_SCORES | own):
        raise Failure(unknown("score_fn", name, functions))
    return functions[name]


def _play(player: Any, new_board: Any, turn: Turn) -> str:
    game = turn.position.game
    board = new_board(width=game.shape[1], height=game.shape[0])
    for move in turn.position.history:
        board.apply_move(game.squares_of_moves[move][0])
    square, late = knights.ask(player, board, turn.seconds)
    if late > 0:
        limit = f"the limit is {1000 * turn.seconds:g} ms"
        raise Failure(f"its move came {late:.2g} ms late; {limit}", "timeout")
    if isinstance(square, list):
        raise Failure(f"it answered {square}, and the course takes only a tuple", "illegal_move")
    return move_on(square, turn.position)
