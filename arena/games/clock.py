"""A player's time: the rule that gives it, and what is left of it in one game."""

from typing import NamedTuple


class TimeControl(NamedTuple):
    per_move: float  # seconds
    bank: float = 0  # for the whole game; a move that takes longer draws on it
    saves: bool = False  # the unused time of a move is added to the bank


USUAL_CLOCK = TimeControl(10)
"""For an outside agent, where neither the config's `time_limit` nor its kind sets one."""


class Clock:
    """One seat's time in one game."""

    def __init__(self, control: TimeControl) -> None:
        self._control = control
        self.bank = control.bank

    @property
    def allowed(self) -> float:
        """The seconds that the next move may take."""
        return self._control.per_move + self.bank

    def charge(self, seconds: float) -> None:
        """Account for a move that took so long."""
        unused = self._control.per_move - seconds
        if unused < 0 or self._control.saves:
            self.bank = max(0, self.bank + unused)
