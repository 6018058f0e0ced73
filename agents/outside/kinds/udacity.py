"""A player of Udacity's Isolation project, run as the course's `Board.play` does."""

import ast
import copy
import functools
import importlib
import inspect
import re
from collections.abc import Mapping
from typing import Any

from arena.common.text import unknown
from arena.games import Game
from arena.games.clock import TimeControl

from . import udacity_framework as framework
from .kind import Failure, Kind, Player, Text, Turn, classes_with, method, move_on, parameters

_THIRD_VERSION = re.compile(r"def get_action\b")
_USUAL_PLAYERS = ("AlphaBetaPlayer", "CustomPlayer")  # those that the course's tournament tests


class Udacity(Kind):
    """A game_agent.py from Udacity's knight Isolation project."""

    clock = TimeControl(framework.MILLISECONDS_A_MOVE / 1000)
    wanted = "write a class with a method get_move(self, game, time_left)"
    about_file = "Its AlphaBetaPlayer plays, unless one is named: game_agent.py:MinimaxPlayer"
    about_options = "Keyword arguments for the class. score_fn is a function's name"
    stand_ins = framework.MODULES

    @staticmethod
    def plays_only(game: Game) -> str:
        return "" if framework.is_their_game(game) else "knights"

    @staticmethod
    def is_in(text: Text) -> bool:
        gets_moves = any(_gets_moves(each, text.definitions) for each in text.candidates.values())
        is_third_version = re.search(r"(?s)def get_action\b.*\bqueue\.put\b", text.code)
        return bool(gets_moves or is_third_version) and not text.has_arena_agent

    @staticmethod
    def is_object(agent: object) -> bool:
        gets_moves = "time_left" in parameters(getattr(agent, "get_move", None))
        return inspect.isclass(agent) and gets_moves and not hasattr(agent, "choose")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        files = self.source.files() if self.source.file else []
        self._code = "".join(file.read_text("utf-8", errors="replace") for file in files)
        is_first_version = framework.FirstBoard.USED_IN.search(self._code)
        self._board = framework.FirstBoard if is_first_version else framework.Board
        self._names: dict[str, Any] = {}  # of the file, once it has loaded

    def load(self) -> Any:
        if _THIRD_VERSION.search(self._code) and "get_move" not in self._code:
            raise Failure(
                f"{self.source.label} is for the third version of Udacity's project, with "
                "get_action(state) and a queue. arena plays the first two, with get_move"
            )
        module = self.import_file()
        self._names, players = vars(module), classes_with("get_move", module)
        usual = [name for name in _USUAL_PLAYERS if name in players and not self.source.name]
        return self.pick(self._names, usual[:1] or players)

    def player(self, kind: Any, seed: int, seat: int) -> Player:
        self.check_class(kind, "get_move")
        options = copy.deepcopy(self.options)
        if isinstance(options.get("score_fn"), str):
            names = self._names or kind.get_move.__globals__
            options["score_fn"] = _score_function(options["score_fn"], names)
        search = inspect.signature(kind).parameters.get("method")
        if search and search.default == "minimax" and "method" not in options:
            options["method"] = "alphabeta"  # as the first version's tournament asks
            self.notify("changes", 'it is now built with method="alphabeta"')
        player = kind(**options)
        players = (player, framework.Side()) if seat == 1 else (framework.Side(), player)
        # A student's own copy of the board may have methods that the player calls.
        new_board = getattr(importlib.import_module("isolation"), "Board", framework.Board)
        new_board = self._board if new_board is framework.Board else new_board
        return functools.partial(_play, player, functools.partial(new_board, *players))


def _gets_moves(definition: ast.stmt | None, others: Mapping[str, ast.stmt]) -> bool:
    """Say whether it is a class with `get_move(self, game, time_left)`, perhaps a parent's."""
    if not isinstance(definition, ast.ClassDef):
        return False
    own = method(definition, "get_move")
    if own and any(argument.arg == "time_left" for argument in own.args.args):
        return True
    others = {name: other for name, other in others.items() if other is not definition}
    return any(_gets_moves(others.get(ast.unparse(parent)), others) for parent in definition.bases)


def _score_function(name: str, names: dict[str, Any]) -> Any:
    own = {key: value for key, value in names.items() if inspect.isfunction(value)}
    if name not in (functions := framework.SAMPLE_SCORES | own):
        raise Failure(unknown("score_fn", name, functions))
    return functions[name]


def _play(player: Any, new_board: Any, turn: Turn) -> str:
    game = turn.position.game
    board = new_board(width=game.shape[1], height=game.shape[0])
    for move in turn.position.history:
        board.apply_move(game.squares_of_moves[move][0])
    square, late = framework.ask(player, board, turn.budget)
    if late > 0 and not turn.clock:  # whose flag decides instead
        limit = f"the limit is {1000 * turn.budget:g} ms"
        raise Failure(f"its move came {late:.2g} ms late; {limit}", "timeout")
    if isinstance(square, list):
        raise Failure(f"it answered {square}, and the course takes only a tuple", "illegal_move")
    return move_on(square, turn.position)
