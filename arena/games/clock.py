"""A player's time: the rule that gives it, and what is left of it in one game."""

import math
import re
from typing import NamedTuple

from arena.common.text import shorten

from .position import Position

_NUMBER = r"(?:\d{1,6}(?:\.\d*)?|\.\d+)"
_WRITTEN = re.compile(rf"(?:([1-9]\d{{0,3}})/)?(?:(\d{{1,4}}):)?({_NUMBER})s?(?:\+({_NUMBER})s?)?")

_MOVES_PLANNED_FOR = 30
_SECONDS_IN_RESERVE = 0.05  # for a busy machine
_SHARE_OF_THE_INCREMENT, _LARGEST_SHARE = 0.8, 0.5
_LEAST_BUDGET = 0.0002


class TimeControl(NamedTuple):
    per_move: float  # seconds; on a game clock, the increment
    bank: float = 0  # for the whole game; a move that takes longer draws on it
    saves: bool = False  # the unused time of a move is added to the bank
    moves: int = 0  # after so many, the bank is given again
    longest_move: float = math.inf

    @classmethod
    def read(cls, written: object) -> "TimeControl":
        """Read a game clock as chess programs write it, `[moves/]seconds[+increment]`."""
        text = re.sub(r"\s*([/+]|s\b)\s*", r"\1", str(written).strip())
        if found := _WRITTEN.fullmatch(text):
            moves, minutes, seconds, increment = map(float, found.groups("0"))
            if minutes or seconds or increment:
                return cls(increment, 60 * minutes + seconds, saves=True, moves=int(moves))
        raise ValueError(
            "must be seconds for the game and for each move, such as 10+0.1, or moves in so many "
            f"seconds, such as 40/60; not {shorten(str(written))!r}"
        )

    @property
    def text(self) -> str:
        """A game clock in the form that `read` takes, which is PGN's too."""
        bank, increment = (f"{s:f}".rstrip("0").rstrip(".") for s in (self.bank, self.per_move))
        period = f"{self.moves}/{bank}" if self.moves else bank
        return f"{period}+{increment}" if self.per_move else period


USUAL_CLOCK = TimeControl(10)
"""For an outside agent, where neither the config nor its kind sets one."""


class Reading(NamedTuple):
    """The game clocks as a move begins, in seconds. What does not apply is None."""

    left: float
    increment: float
    moves_to_go: int | None  # until it gets more time, this one included
    opponent_left: float | None
    opponent_increment: float | None
    budget: float  # a sensible share of `left` to spend on this move

    def by_seat(self, mover: int) -> tuple[tuple[float, float], tuple[float, float]]:
        """Give each seat's time and increment. An opponent without a clock gets the mover's."""
        own = other = self.left, self.increment
        if self.opponent_left is not None:
            other = self.opponent_left, self.opponent_increment or 0
        return (own, other) if mover == 1 else (other, own)


class Clock:
    """One seat's time in one game."""

    def __init__(self, control: TimeControl) -> None:
        self.control = control
        self.reset()

    def reset(self) -> None:
        self.bank, self._moves_made = self.control.bank, 0
        self.least_left = self.left  # as any move was made
        self.has_run_out = False  # in the last move
        self.opponent: Clock | None = None

    @property
    def left(self) -> float:
        return self.control.per_move + self.bank

    @property
    def allowed(self) -> float:
        """The seconds that the next move may take."""
        return min(self.left, self.control.longest_move)

    def charge(self, seconds: float) -> None:
        """Account for a move that took so long."""
        control = self.control
        self.least_left = max(0, min(self.least_left, self.left - seconds))
        self.has_run_out = seconds >= self.left
        unused = control.per_move - seconds
        if unused < 0 or control.saves:
            self.bank = max(0, self.bank + unused)
        self._moves_made += 1
        if control.moves and self._moves_made % control.moves == 0:
            self.bank += control.bank

    def read(self, position: Position) -> Reading:
        control, other = self.control, self.opponent
        to_go = control.moves - self._moves_made % control.moves if control.moves else None
        to_the_end = max(1, math.ceil((position.game.max_plies - len(position.history)) / 2))
        budget = self._budget(min(to_go or _MOVES_PLANNED_FOR, to_the_end))
        left, increment = (other.left, other.control.per_move) if other else (None, None)
        return Reading(self.left, control.per_move, to_go, left, increment, budget)

    def _budget(self, moves: int) -> float:
        """Spread the bank over so many moves, and never risk more than half of what is left."""
        share = max(0, self.bank - _SECONDS_IN_RESERVE) / moves
        share += _SHARE_OF_THE_INCREMENT * self.control.per_move
        most = _LARGEST_SHARE * min(self.left - _SECONDS_IN_RESERVE, self.allowed)
        return max(_LEAST_BUDGET, min(share, most))


def limit_in_words(seconds: float, clock: Clock | None) -> str:
    """Say what allowed a move so many seconds."""
    if clock and seconds < clock.control.longest_move:
        return f"the {seconds:.3g} s that were left on its clock"
    return f"the limit of {seconds:.4g} s"
