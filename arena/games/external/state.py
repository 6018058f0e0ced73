"""An external game's state as Python sees it, and how a kernel is called with one."""

import functools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, Self

from arena.games.state import ENDLESS_PLIES, Line, State
from arena.native import rng
from arena.native.memory import WORD_BYTES

from .handle import GOING_ON, Handle
from .stack import IN_PYTHON, Addresses, Layout, Stack

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


class Rules:
    """What all the states of a game share."""

    def __init__(self, layout: Layout, max_plies: int = 0) -> None:
        """A game is drawn after `max_plies`. Without that, one that seems endless is an error."""
        self.layout = layout._replace(draws_at_limit=max_plies > 0)
        self.most_plies = max_plies or ENDLESS_PLIES
        self.modules: dict[Path, ModuleType] = {}  # the user's, which a heuristic may import too
        self._idle: list[Stack] = []

    def addresses(self) -> Addresses:
        """Give the addresses of the functions that compiled code calls."""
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
        """Raise the reason why a rule gave no answer after these moves, and left no exception."""
        raise KeyboardInterrupt  # which came before a callback could catch it


class ExternalState(ABC):
    """A state of an external game, with those methods of a `State` that Python calls."""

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
        """List the moves in ascending order. There are none once the game is over."""

    @abstractmethod
    def play(self, move: int) -> Self: ...

    moves_to_the_end = State.moves_to_the_end

    # These read only `seat` and `result`, which a handle has too.
    lost: Any = Handle.lost
    mover_has_won: Any = Handle.mover_has_won
    seat_to_move: Any = Handle.seat_to_move

    def text(self) -> str:
        """Give its picture, if it has no cells."""
        return ""

    def full_text(self) -> str:
        """Give a text that tells it from other boards, if it has no cells."""
        return self.text()

    def random_game(self, key: int) -> Iterator[Self]:
        """Give this state, and then each of a random game from here."""
        state = self
        yield state
        while moves := state.legal():
            state = state.play(rng.choice(moves, key, len(state.line)))
            yield state

    def describe(self, move: int) -> str:
        """Say what a legal move does, if its number does not say."""
        return ""

    def caller(self, kernel: Callable[..., Any]) -> Callable[..., Any]:
        """Turn a kernel that takes a `Handle` into a function that takes states like this one."""
        self.rules.addresses()  # compiled now, before any clock runs
        return functools.partial(self.rules.call, kernel)

    def _identity(self) -> object:
        return self.memory, self.seat, self.rules.layout.draws_at_limit and len(self.line)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ExternalState) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())


class ObjectState(ExternalState):
    """A state that is an object of another library's, or of the user's. It has no cells.

    Arena cannot see all that the rules remember in it, so only the same moves give the same state.
    """

    __slots__ = ("_key", "value")

    def __init__(self, rules: Rules, value: Any, line: Line, key: int) -> None:
        self.rules, self.value, self.line, self._key = rules, value, line, key
        self.memory = key.to_bytes(WORD_BYTES, signed=True)

    def key_after(self, move: int) -> int:
        return rng.draw(self._key, move)

    @abstractmethod
    def player(self, seat: int) -> Any:
        """Give the rules' own name for a seat."""

    @abstractmethod
    def for_a_heuristic(self) -> Any:
        """Give the rules' own state, which the caller may treat as their own searches would."""

    def cell(self, row: int, column: int) -> int:
        raise IndexError("it has no cells")

    cell_for_waiter = cell
    cells_as_array = State.cells_as_array


def tidied(picture: str) -> str:
    """Take the terminal's codes and the outer empty lines from what a game has printed."""
    return _COLOUR_CODE.sub("", picture).strip("\n")
