"""Agents written for arena: a `choose(position, context)` function, or a class with that method."""

import ast
import copy
import functools
import importlib
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any

import numpy as np

from .kind import Failure, Kind, Player, Text, Turn, is_named

_ARENA_WORDS = re.compile(r"\b(choose|legal_moves)\b|\b(import|from) arena\b")
_SCORING = re.compile("score|eval|heuristic", re.IGNORECASE)


class Context:
    """The second argument of `choose`."""

    def __init__(self, rng: np.random.Generator, turn: Turn) -> None:
        self.rng, self.clock = rng, turn.clock
        self._deadline = perf_counter() + turn.seconds

    @property
    def time_left(self) -> float:
        """Seconds until this move is due."""
        return max(0.0, self._deadline - perf_counter())


class Python(Kind):
    """Your own choose(position, context), as a function or a method of a class."""

    wanted = (
        "write a function choose(position, context), or a class with that method. "
        "For another kind of agent, give its type, such as kaggle"
    )
    about_file = "A Python file. mine.py:MyAgent picks among several agents"
    about_options = "Keyword arguments for the class, or for each call of the function"

    @staticmethod
    def is_in(text: Text) -> bool:
        takes_position = any(is_named(last, 0, "pos") for last in text.functions[-1:])
        has_our_words = _ARENA_WORDS.search(text.code) and "kaggle" not in text.code
        # A heuristic is no agent, and loading it as ours says what to do with it.
        return bool(text.has_arena_agent or takes_position or has_our_words or _heuristics(text))

    @staticmethod
    def is_object(agent: object) -> bool:
        return True

    def load(self) -> Any:
        source = self.source
        module = self.import_file() if source.file else importlib.import_module(source.module)
        agents = _agents_in(module)
        if source.file and not agents:
            refuse_a_heuristic(Path(source.file), source.name)
        return self.pick(vars(module), agents)

    def player(self, agent: Any, seed: int, seat: int) -> Player:
        choose = _ready(agent, copy.deepcopy(self.options))
        rng = np.random.default_rng(seed)

        def play(turn: Turn) -> object:
            return choose(turn.position, Context(rng, turn))

        return play


def _heuristics(text: Text) -> list[ast.FunctionDef]:
    """List the functions that plainly score a board, in a file that has no sign of an agent."""
    scoring = (
        f for f in text.functions if _SCORING.search(f.name) and is_named(f, 0, "board|grid")
    )
    return [] if text.has_arena_agent or _ARENA_WORDS.search(text.code) else list(scoring)


@functools.cache  # an agent is loaded for every game
def refuse_a_heuristic(file: Path, name: str | None) -> None:
    if heuristics := _heuristics(Text(file, name)):
        function = heuristics[-1]
        raise Failure(
            f"{function.name} scores a board, where an agent chooses a move. To have arena search "
            f"with it, write minimax,heuristic={file.name}:{function.name}"
        )


def _agents_in(module: ModuleType) -> list[str]:
    """Name what is plainly an agent, or else what may be one."""
    members = vars(module)
    own = {n: v for n, v in members.items() if getattr(v, "__module__", "") == module.__name__}
    plain = ["choose"] if callable(members.get("choose")) else []
    plain += [name for name, value in own.items() if _is_agent_class(value)]
    functions = {n: v.__code__ for n, v in own.items() if inspect.isfunction(v)}
    return (
        plain
        or [n for n, code in functions.items() if code.co_varnames[1:2] in [("context",), ("ctx",)]]
        or [name for name, value in members.items() if _is_agent_class(value)]
    )


def _is_agent_class(value: object) -> bool:
    chooses = inspect.isclass(value) and inspect.isroutine(getattr(value, "choose", None))
    return chooses and value is not np.ndarray and not inspect.isabstract(value)


def _ready(agent: Any, options: dict[str, Any]) -> Callable[..., object]:
    """Give what to call with a position and a context."""
    name = getattr(agent, "__name__", type(agent).__name__)
    if inspect.isclass(agent):
        _check_call(agent, f"{name} cannot be built with these options", **options)
        agent, options = agent(**options), {}
    choose = getattr(agent, "choose", agent)
    if not callable(choose):
        raise Failure(f"{name} is no agent: {Python.wanted}")
    call = ", ".join(["position", "context", *(f"{key}=..." for key in options)])
    _check_call(choose, f"{name} cannot be called as choose({call})", None, None, **options)
    return functools.partial(choose, **options)


def _check_call(function: Any, complaint: str, /, *arguments: object, **options: object) -> None:
    try:
        inspect.signature(function).bind(*arguments, **options)
    except TypeError as error:
        raise Failure(f"{complaint}: {error}") from None
    except ValueError:
        pass  # compiled code may have no signature to check
