"""A user's heuristic, whatever it is given: loading it, and explaining how it has failed."""

import contextlib
import functools
import inspect
import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from arena.agent.base import Observed
from arena.errors import InputError
from arena.games import Game, Position
from arena.text import shorten, split_reference, unknown
from arena.userfiles import FileWatch
from arena.usermodules import described, load_module, takes

from ..alarm import Alarm
from .registry import Evaluator, Floats

log = logging.getLogger(__name__)

LARGEST_SCORE = 1e300  # even an infinite score stays below a win
_SECONDS_TO_LOAD = 15  # then the user hears why nothing happens
_STILL_LOADING = "%s is still being imported: does code outside its functions loop, or wait?"


class UserFunction(ABC):
    SIGNATURES: ClassVar[tuple[tuple[str, ...], ...]]  # the arguments that it may take

    def __init__(self, reference: str, game: Game) -> None:
        path, name = split_reference(reference)
        self._label = f"{Path(path).name}:{name}"
        self._game = game
        self.observed = Observed()
        self.notices: list[str] = []
        slow = functools.partial(log.warning, _STILL_LOADING, Path(path).name)
        watch = FileWatch(Path(path).parent, (), self._note_file)
        with Alarm(_SECONDS_TO_LOAD, slow), watch.auditing():
            module = load_module(Path(path))
        self._function = _function_in(module, str(name), Path(path))
        if not any(takes(self._function, len(names)) for names in self.SIGNATURES):
            wanted = " or ".join(f"({', '.join(names)})" for names in self.SIGNATURES)
            raise InputError(f"{path}: {name} must take {wanted}")

    @abstractmethod
    def evaluator(self, weights: Sequence[float]) -> Evaluator: ...

    @abstractmethod
    def _call_again(self, position: Position, searcher: int, weights: Floats) -> Any:
        """As plain Python, with what the search gave it here."""

    def failure(self, position: Position, searcher: int, weights: Sequence[float]) -> InputError:
        """Run it again where it failed, to learn why."""
        try:
            value = self._call_again(position, searcher, np.array(weights, dtype=np.float64))
            what = f"returned {shorten(repr(value))}, which is no score,"
            with contextlib.suppress(TypeError, ValueError):
                what = "returned NaN" if math.isnan(as_score(value)) else "failed"
        except (Exception, SystemExit) as error:
            what = f"raised {described(error, self._function)}"
        return InputError(f"the heuristic {self._label} {what} in the position {str(position)!r}")

    def _note_file(self, how: str, name: str) -> None:
        self.observed = self.observed.plus(Observed(**{how: frozenset([name])}))


def as_score(value: Any) -> float:
    if isinstance(value, str | bytes):
        raise TypeError
    return float(value)


def _function_in(module: ModuleType, name: str, file: Path) -> Callable[..., Any]:
    functions = {
        key: plain
        for key, value in vars(module).items()
        if inspect.isfunction(plain := getattr(value, "py_func", value))  # maybe compiled already
    }
    if name not in functions:
        raise InputError(f"{file}: {unknown('function', name, functions)}")
    return functions[name]
