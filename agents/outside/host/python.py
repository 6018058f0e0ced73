"""Running a `choose(position, context)` function, or a class with that method."""

import copy
import functools
import importlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any

import numpy as np

from ..detection import heuristics_in
from .interface import Failure, Pipes, Player, Source, Turn, loaded_once
from .modules import run_file

_WANTED = "write a function choose(position, context), or a class with that method"


class Context:
    """The second argument of `choose`."""

    def __init__(self, rng: np.random.Generator, seconds: float) -> None:
        self.rng = rng
        self._deadline = perf_counter() + seconds

    @property
    def time_left(self) -> float:
        """Seconds until this move is due."""
        return max(0.0, self._deadline - perf_counter())


class Loader:
    def __init__(self, source: Source, pipes: Pipes) -> None:
        self._source = source
        self._agent = loaded_once(source, self._load)
        sys.path[:0] = source.folders

    def player(self, seed: int, seat: int) -> Player:
        choose = _ready(self._agent(), copy.deepcopy(self._source.options))
        rng = np.random.default_rng(seed)

        def play(turn: Turn) -> object:
            return choose(turn.position, Context(rng, turn.seconds))

        return play

    def _load(self) -> Any:
        source = self._source
        if source.pickle:
            return source.unpickled()
        module = run_file(source.file) if source.file else importlib.import_module(source.module)
        agents = _agents_in(module)
        if source.file and not agents:
            _refuse_a_heuristic(Path(source.file), source.name)
        return source.pick(vars(module), agents, _WANTED)


@functools.cache  # an agent is loaded for every game
def _refuse_a_heuristic(file: Path, name: str | None) -> None:
    if found := [each for each in heuristics_in(file) if not name or each == name]:
        raise Failure(
            f"{found[-1]} scores a board, where an agent chooses a move. To have arena search "
            f"with it, write minimax,heuristic={file.name}:{found[-1]}"
        )


def cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    """Unpickles a function that had `functools.cache`, with an empty cache."""
    maxsize: int | None = parameters["maxsize"]
    return functools.lru_cache(maxsize, bool(parameters["typed"]))(function)


def set_attributes(value: object, attributes: dict[str, Any]) -> None:
    """Unpickles an object that has a `__getattr__`. It may be its own `__dict__`."""
    if attributes is value:
        object.__setattr__(value, "__dict__", value)
    else:
        vars(value).update(attributes)


def _agents_in(module: ModuleType) -> list[str]:
    """The names of what is plainly an agent, or else of what may be one."""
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
    """What to call with a position and a context."""
    name = getattr(agent, "__name__", type(agent).__name__)
    if inspect.isclass(agent):
        _check_call(agent, f"{name} cannot be built with these options", **options)
        agent, options = agent(**options), {}
    choose = getattr(agent, "choose", agent)
    if not callable(choose):
        raise Failure(f"{name} is no agent: {_WANTED}")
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
