"""Bots written on python-chess: from a board to a move, or lichess-bot's homemade engines."""

import ast
import functools
import inspect
import math
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType, NoneType
from typing import Any

from arena.common.text import listing, shorten, unknown
from arena.games import Game, Position
from arena.games.position import python_chess
from arena.usercode.compatibility import parse_for_running
from arena.usercode.definitions import name_in
from arena.usercode.script import Script
from arena.usercode.source import with_its_project

from ...own_heuristic.finding import names
from ...own_heuristic.finding.passing import Calls
from . import lichess_framework
from .kind import Failure, Kind, Player, Text, Turn, parameters
from .python import refuse_a_heuristic

_IMPORTS_CHESS = re.compile(r"(?m)^\s*(import\s+([\w.]+\s*,\s*)*chess\b|from\s+chess\b)")
_CHOOSING = re.compile(
    r"(?i)(best|next|choose|select|pick|get|find|make|ai|bot|computer|engine)_?(\w+_?)?move$"
    r"|^(search|move|play|choose|think|__call__)$"
)
_WINDOW = {"alpha": -math.inf, "beta": math.inf}
_WHITE_TO_MOVE = "white_to_move"  # a value in `options`

Supply = Callable[[Any], Any]  # gives an argument, from the board


class PythonChess(Kind):
    """A python-chess bot: a function or method from a board to a move, or a lichess-bot engine."""

    wanted = "write a function from a chess.Board to a move, or name one as in bot.py:Bot.search"
    about_file = "A Python file, perhaps with a name: bot.py:best_move, bot.py:Bot.search"
    about_options = "Values by name, for the arguments of the function and of its class"

    _calls = Calls([], lambda name: [])  # in its own files, if it has any

    @staticmethod
    def plays_only(game: Game) -> str:
        if not game.is_chess:
            return "chess"
        python_chess()  # which says how to get it
        return ""

    @staticmethod
    def is_in(text: Text) -> bool:
        takes_a_board = "position" not in text.code or not text.has_arena_agent
        return bool(_IMPORTS_CHESS.search(text.code)) and takes_a_board

    @staticmethod
    def is_object(agent: object) -> bool:
        function = _method_of(agent) if inspect.isclass(agent) else agent
        has_chess = "chess" in getattr(function, "__globals__", ())
        return has_chess and not {"board", "fen"}.isdisjoint(parameters(function))

    def load(self) -> Any:
        file = Path(self.source.file)
        trees = {each: parse_for_running(each) for each in with_its_project(file)}
        if any(lichess_framework.is_used_in(tree) for tree in trees.values()):
            self.importer.stand_ins = lichess_framework.STAND_INS
            sys.modules.update(lichess_framework.modules())
        name = self.source.name or _only_bot_in(trees[file], file)
        script = Script(trees, [name])  # which leaves out a game against a person
        self.importer.run = script.run
        with script.running():
            module = self.import_file()
        self._calls = Calls(trees.values(), functools.partial(_constant, module))
        return _named(module, name, file)

    def player(self, agent: Any, seed: int, seat: int) -> Player:
        kind, function = agent if isinstance(agent, tuple) else _parts_of(agent)
        if kind and issubclass(kind, lichess_framework.MinimalEngine):
            return _played_by(lichess_framework.searcher(kind, self.options))
        return _played_by(_Bot(kind, function, self.options, self._calls).answer)


class _Bot:
    """Calls a bot, whose object lasts for a game, or for one move if it is built on the board."""

    def __init__(self, kind: Any, function: Any, options: dict[str, Any], calls: Calls) -> None:
        self._kind, self._function, self._options, self._calls = kind, function, options, calls
        own = names.parameters_of(function)[1 if kind else 0 :]
        of_its_class = names.parameters_of(kind) if kind else []
        taken = [each.name for each in own + of_its_class]
        if stray := [name for name in options if name not in taken]:
            raise Failure(f"{function.__name__}: {unknown('option', stray[0], taken)}")
        self._arguments = self._supplies(function, own)
        self._for_its_class = self._supplies(kind, of_its_class)
        self._takes_a_board = any(map(_is_a_board, own))
        self._is_built_on_it = any(map(_is_a_board, of_its_class)) and not self._takes_a_board
        self._object = None

    def answer(self, board: Any, turn: Turn) -> Any:
        if self._kind and (self._object is None or self._is_built_on_it):
            self._object = self._kind(**_given(self._for_its_class, board))
        if not (self._takes_a_board or self._is_built_on_it):
            self._put_in_place(board)
        owner = [self._object] if self._kind else []
        return self._function(*owner, **_given(self._arguments, board))

    def _put_in_place(self, board: Any) -> None:
        """Replace the board that its object holds, or else the global one."""
        function = getattr(self._function, "__func__", self._function)
        holders = (self._object, getattr(self._function, "__self__", None))
        for held in (*(vars(each) for each in holders if each is not None), function.__globals__):
            if found := [name for name, value in held.items() if isinstance(value, type(board))]:
                held[max(found, key=names.is_a_board)] = board
                return
        function.__globals__["board"] = board  # which only its main block makes

    def _supplies(self, code: Any, wanted: list[inspect.Parameter]) -> dict[str, Supply]:
        called = getattr(code, "__name__", "")
        supplies = {e.name: self._supply(called, place, e) for place, e in enumerate(wanted)}
        # A flag's default suits one colour alone, if it means that White is to move.
        needed = (e.name for e in wanted if names.is_required(e) or names.is_a_flag(e.name))
        if missing := [name for name in needed if not supplies[name]]:
            values = ", ".join(f"{name}: {_example(name)}" for name in missing)
            raise Failure(
                f"{called} needs {listing(missing)}. Give the agent `options: {{{values}}}`"
            )
        return {name: supply for name, supply in supplies.items() if supply}

    def _supply(self, called: str, place: int, parameter: inspect.Parameter) -> Supply | None:
        name = parameter.name
        if name in self._options:
            value = self._options[name]
            return lambda board: board.turn if value == _WHITE_TO_MOVE else value
        if _is_a_board(parameter):
            is_a_fen = names.is_a_fen(name) or parameter.annotation in (str, "str")
            return lambda board: board.fen() if is_a_fen else board
        passed = [each.value for each in self._calls.passed_to(called, place, name)]
        if names.is_a_colour(name):
            known = passed if names.is_required(parameter) else [*passed, parameter.default]
            if any(type(each) not in (bool, NoneType) for each in known):
                raise Failure(
                    f"{called} names its {name} otherwise than by chess.WHITE and chess.BLACK. "
                    "Add a function of a board to the file, which calls it for `board.turn`"
                )
            return lambda board: board.turn != ("black" in name.lower())
        if not names.is_required(parameter) or names.is_a_flag(name):
            return None
        if name in _WINDOW:
            return lambda board: _WINDOW[name]
        return (lambda board: passed[0]) if len(passed) == 1 else None


def _given(supplies: dict[str, Supply], board: Any) -> dict[str, Any]:
    return {name: supply(board) for name, supply in supplies.items()}


def _is_a_board(parameter: inspect.Parameter) -> bool:
    is_marked = "Board" in str(parameter.annotation) or names.is_a_fen(parameter.name)
    return is_marked or (names.is_a_board(parameter.name) and names.is_required(parameter))


def _example(name: str) -> str:
    if names.is_a_flag(name):
        return f"{_WHITE_TO_MOVE} or true"
    return "3" if names.is_a_depth(name) else "..."


def _constant(module: ModuleType, name: str) -> list[Any]:
    value = getattr(module, name, None)
    return [value] if isinstance(value, int | float | str) else []


def _only_bot_in(tree: ast.Module, file: Path) -> str:
    """Name the one engine in a file, or else the one function that is named as choosing a move."""
    classes = [each for each in tree.body if isinstance(each, ast.ClassDef)]
    functions = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}
    for kind in classes:
        methods = (each for each in kind.body if isinstance(each, ast.FunctionDef))
        functions |= {f"{kind.name}.{e.name}": e for e in methods if not _is_abstract(e)}
    if lichess_framework.is_used_in(tree):
        engines = [name.partition(".")[0] for name in functions if name.endswith(".search")]
        found = [name for name in engines if name not in lichess_framework.EXAMPLES] or engines
    else:
        found = [name for name, each in functions.items() if _CHOOSING.search(each.name)]
    if not found:
        refuse_a_heuristic(file, None)
        raise Failure(f"{file.name} holds no bot that arena can tell: {PythonChess.wanted}")
    if len(found) > 1:
        choices = ", ".join(f"{file.name}:{name}" for name in found)
        raise Failure(f"{file.name} holds several bots; pick one of {choices}")
    return found[0]


def _is_abstract(method: ast.FunctionDef) -> bool:
    return "abstractmethod" in map(name_in, method.decorator_list)


def _named(module: ModuleType, name: str, file: Path) -> tuple[Any, Any]:
    """Give the class that must be built, if any, and the function."""
    head, _, method = name.partition(".")
    if not hasattr(module, head):
        known = [key for key, value in vars(module).items() if inspect.isfunction(value)]
        raise Failure(f"{file.name}: {unknown('bot', head, known)}")
    owner = getattr(module, head)
    if not method:
        return _parts_of(owner)
    if not callable(function := getattr(owner, method, None)):
        raise Failure(f"{file.name}: {head} has no method {method}")
    is_plain = inspect.isfunction(inspect.getattr_static(owner, method))
    return owner if is_plain and inspect.isclass(owner) else None, function


def _parts_of(agent: Any) -> tuple[Any, Any]:
    if not inspect.isclass(agent):
        return None, agent if inspect.isroutine(agent) else agent.__call__
    if (method := _method_of(agent)) is None:
        raise Failure(f"name the method of {agent.__name__} that gives its move, as in Bot.search")
    return agent, method


def _method_of(kind: type) -> Any:
    methods = dict(inspect.getmembers(kind, inspect.isfunction))
    if issubclass(kind, lichess_framework.MinimalEngine):
        return methods.get("search")
    found = [function for name, function in methods.items() if _CHOOSING.search(name)]
    return found[0] if len(found) == 1 else methods.get("__call__")


def _played_by(answer: Callable[[Any, Turn], Any]) -> Player:
    def play(turn: Turn) -> str:
        board = turn.position.chess_board
        return _move_in(answer(board, turn), board, turn.position)

    return play


def _move_in(answer: Any, board: Any, position: Position) -> str:
    """Find the move in a `Move`, a `PlayResult`, a text, or a pair with its score."""
    parts = answer if isinstance(answer, tuple | list) else [getattr(answer, "move", answer)]
    moves = [each for each in parts if isinstance(each, python_chess().Move | str)]
    if answer is None and len(board.move_stack) == len(position.history) + 1:
        moves = board.move_stack[-1:]  # it has played its move on the board
    if len(moves) != 1:
        what = "resigned" if getattr(answer, "resigned", False) else f"gave {shorten(repr(answer))}"
        raise Failure(f"it {what}, which is no move", "illegal_move")
    return str(moves[0])
