"""An external game's state as Python sees it, and how a kernel is called with one."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NoReturn, Self

from arena.games.line import Line

from .handle import GOING_ON, Handle
from .stack import IN_PYTHON, Addresses, Layout, Stack


class Rules:
    """What all the states of a game share."""

    def __init__(self, layout: Layout, most_plies: int) -> None:
        self.layout, self.most_plies = layout, most_plies
        self._idle: list[Stack] = []

    def addresses(self) -> Addresses:
        """Of the functions that compiled code calls."""
        return IN_PYTHON

    def call(self, kernel: Callable[..., Any], state: "ExternalState", *arguments: Any) -> Any:
        try:
            stack = self._idle.pop()
        except IndexError:
            stack = Stack(self.layout, self.addresses(), self.most_plies)
        try:
            answer = kernel(stack.begin(state), *arguments)
            if (line := stack.failed_line()) is not None:
                if stack.error:
                    raise stack.error
                self.explain_failure(state, line)
            return answer
        finally:
            self._idle.append(stack)

    def explain_failure(self, state: Any, line: list[int]) -> NoReturn:
        """A rule gave no answer after these moves, and left no exception."""
        raise KeyboardInterrupt  # which came before a callback could catch it


class ExternalState(ABC):
    """It has the methods of a `State` that Python calls."""

    __slots__ = ("line", "memory", "result", "rules", "seat")
    EXAMPLE = Handle(0, 0, 1, GOING_ON)

    rules: Any
    line: Line  # the moves from the start
    memory: bytes  # what its slot holds: words that, with the seat, tell it from any other state
    seat: int
    result: int
    is_cut_off = False  # a draw only because the game has reached its `MAX_PLIES`

    @abstractmethod
    def legal(self) -> list[int]:
        """Ascending, and empty once the game is over."""

    @abstractmethod
    def play(self, move: int) -> Self: ...

    # These read only `seat` and `result`, which a handle has too.
    lost: Any = Handle.lost
    mover_has_won: Any = Handle.mover_has_won
    seat_to_move: Any = Handle.seat_to_move

    def text(self) -> str:
        """Its picture, if it has no cells."""
        return ""

    def describe(self, move: int) -> str:
        """What a legal move does, if its number does not say."""
        return ""

    def caller(self, kernel: Callable[..., Any]) -> Callable[..., Any]:
        """A kernel that takes a `Handle`, as a function that takes states like this one."""
        self.rules.addresses()  # compiled now, before any clock runs
        return functools.partial(self.rules.call, kernel)

    def _identity(self) -> object:
        return self.memory, self.seat, self.rules.layout.draws_at_limit and len(self.line)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ExternalState) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())
