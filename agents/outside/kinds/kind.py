"""What a kind of Python agent declares: its game, its clock, how it is recognised, its player."""

import ast
import contextlib
import inspect
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from arena.common.text import shorten, unknown
from arena.games import Game, Position
from arena.games.clock import USUAL_CLOCK, Reading, TimeControl
from arena.usercode.importing import Importer, Namespace, free_name
from arena.usercode.source import Source, parse_leniently


class Turn(NamedTuple):
    position: Position
    seconds: float  # for this move
    bank: float  # the part of them that later moves could use instead
    clock: Reading | None = None

    @property
    def budget(self) -> float:
        """The seconds to give an agent that spends all that it gets."""
        return self.seconds - self.bank


Player = Callable[[Turn], object]
"""Answers with a move. It is made for one game."""

Notify = Callable[[str, str], None]
"""Tells arena something at once, by its topic and its text."""


class Failure(Exception):
    """A fault that is explained in words, where a traceback would only show the host."""

    def __init__(self, detail: str, kind: str = "crash") -> None:
        super().__init__(detail)
        self.kind = kind


class Text:
    """What a file holds, as far as can be told without running it."""

    def __init__(self, file: Path, name: str | None) -> None:
        code = file.read_bytes() if file.is_file() else b""
        self.name = name  # of the agent, if the user gave one
        self.code = code.decode(errors="replace").lstrip("\ufeff")
        statements = parse_leniently(code).body
        self.definitions: dict[str, ast.FunctionDef | ast.ClassDef] = {
            each.name: each
            for each in statements
            if isinstance(each, ast.FunctionDef | ast.ClassDef)
        }
        # Those that may be the agent.
        self.candidates = self.definitions
        if name in self.definitions:
            self.candidates = {name: self.definitions[name]}
        self.functions = [f for f in self.candidates.values() if isinstance(f, ast.FunctionDef)]

    @property
    def has_class_that_chooses(self) -> bool:
        return any(method(each, "choose") for each in self.candidates.values())

    @property
    def has_arena_agent(self) -> bool:
        """Whether something in it has the names of arena's own `choose(position, context)`."""
        takes_context = any(is_named(each, 1, "(context|ctx)$") for each in self.functions)
        return "choose" in self.candidates or self.has_class_that_chooses or takes_context


class Kind(ABC):
    """A subclass describes an agent type. An object of it loads one agent, inside the host.

    The first line of its docstring describes the type in `arena list`.
    """

    clock: ClassVar[TimeControl] = USUAL_CLOCK
    seconds_to_stop: ClassVar[float] = 0  # for one that is stopped, and plays what it has published
    wanted: ClassVar[str]  # what an agent looks like, for a file that holds none
    about_file: ClassVar[str]  # describes the option `file`
    about_options: ClassVar[str] = ""  # describes `options`, if it takes any
    stand_ins: ClassVar[Mapping[str, Namespace]] = {}  # for its framework's modules

    @staticmethod
    def plays_only(game: Game) -> str:
        """Name the game that it was made for, unless it can play this one."""
        return ""

    @staticmethod
    @abstractmethod
    def is_in(text: Text) -> bool:
        """Say whether a file plainly holds such an agent."""

    @staticmethod
    def is_object(agent: object) -> bool:
        """Say whether a function or a class that was given to `arena.run` is such an agent."""
        return False

    def __init__(
        self, source: Source, options: dict[str, Any], importer: Importer, notify: Notify
    ) -> None:
        self.source, self.options, self.importer, self.notify = source, options, importer, notify
        importer.stand_ins = self.stand_ins
        self.add_to_path(source.folders)

    def add_to_path(self, folders: list[str]) -> None:
        sys.path[:0] = folders

    @abstractmethod
    def load(self) -> Any:
        """Run the user's file or module, and give the agent in it."""

    @abstractmethod
    def player(self, agent: Any, seed: int, seat: int) -> Player:
        """Make the loaded agent ready for one game."""

    def import_file(self) -> ModuleType:
        """Import the file under its own name, as its siblings would."""
        return self.importer.import_file(free_name(Path(self.source.file).stem))

    def pick(self, namespace: Namespace, agents: Collection[str]) -> Any:
        """Give the agent that the user named, or the only one."""
        label, name = self.source.label, self.source.name
        if name in namespace:
            return namespace[name]
        if not agents:
            raise Failure(f"{label} holds no agent: {self.wanted}")
        if name:
            raise Failure(f"{label}: {unknown('agent', name, agents)}")
        if len(agents) > 1:
            choices = ", ".join(f"{label}:{each}" for each in agents)
            raise Failure(f"{label} holds several agents; pick one of {choices}")
        return namespace[next(iter(agents))]

    def check_class(self, agent: Any, method: str) -> None:
        if not (inspect.isclass(agent) and hasattr(agent, method)):
            raise Failure(f"{self.source.name} is no player: {self.wanted}")


def only_the_usual(name: str, game: Game) -> str:
    """Answer `plays_only` for a framework that knows one board of one game."""
    if game.name == name:
        return ""
    return f"{name} on its usual board" if game.family == name else name


def classes_with(method: str, module: ModuleType) -> list[str]:
    """Name the classes of a module, and not those that it imports, that have this method."""
    return [
        name
        for name, value in vars(module).items()
        if inspect.isclass(value) and value.__module__ == module.__name__ and hasattr(value, method)
    ]


def move_on(square: Any, position: Position) -> str:
    """Give the move for an answer `(row, column)`."""
    game = position.game
    legal = {game.squares_of_moves[move][0]: game.move_texts[move] for move in position.legal}
    with contextlib.suppress(TypeError, KeyError):
        return legal[tuple(square)]
    choices = shorten(" ".join(map(str, sorted(legal))), 200)
    detail = f"it answered {shorten(repr(square))}, and the legal (row, column) are {choices}"
    raise Failure(detail, "illegal_move")


def method(definition: ast.stmt | None, name: str) -> ast.FunctionDef | None:
    members = definition.body if isinstance(definition, ast.ClassDef) else []
    return next((m for m in members if isinstance(m, ast.FunctionDef) and m.name == name), None)


def is_named(function: ast.FunctionDef, place: int, pattern: str) -> bool:
    """Say whether the name of a function's argument starts as the pattern does."""
    return any(re.match(pattern, a.arg.lstrip("_")) for a in function.args.args[place : place + 1])


def required_arguments(function: ast.FunctionDef) -> int:
    return len(function.args.args) - len(function.args.defaults)


def parameters(function: object) -> list[str]:
    return list(inspect.signature(function).parameters) if inspect.isfunction(function) else []
