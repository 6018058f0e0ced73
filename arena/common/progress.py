"""Progress on stderr: a bar in a terminal or notebook, plain lines anywhere else."""

import sys
from collections.abc import Callable
from time import monotonic
from typing import Self

from tqdm import tqdm

from .text import say

_SECONDS_BETWEEN_LINES = 10
_SECONDS_BETWEEN_REDRAWS = 0.2
_MOST_TIME_SHARE = 0.1  # since the standing of a run of many pairings is slow to work out
_BAR = "{percentage:3.0f}%|{bar}| {n:,}/{total:,} {unit} [{elapsed}{postfix}]"


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # it is redrawn by `update`, and needs no thread


class Progress:
    """A count of work done, whose caller estimates the time left, as games differ in cost."""

    def __init__(self, total: int, *, shown: bool, unit: str = "games") -> None:
        live = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._bar = _Bar(total=total, unit=unit, bar_format=_BAR, disable=not (shown and live))
        self._shown, self._live, self._unit = shown, live, unit
        self._done, self._total = 0, total
        self._stage: object = None
        self._done_before_stage = 0
        self._started = self._reported = monotonic()
        self._least_pause = _SECONDS_BETWEEN_REDRAWS if live else _SECONDS_BETWEEN_LINES
        self._pause: float = self._least_pause

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._report(None)
        self._bar.close()

    def standing(self) -> str:
        """Give any words on the results so far."""
        return ""

    def done_before(self, stage: object) -> int:
        """Give the count at which the current stage began, so that one bar can span several."""
        if stage is not self._stage:
            self._stage, self._done_before_stage = stage, self._done
        return self._done_before_stage

    def update(
        self, done: int, total: int, seconds_left: Callable[[], float | None] = lambda: None
    ) -> None:
        self._done, self._total = done, total
        if self._shown and (began := monotonic()) - self._reported >= self._pause:
            self._report(seconds_left())
            self._pause = max(self._least_pause, (monotonic() - began) / _MOST_TIME_SHARE)

    def _report(self, seconds_left: float | None) -> None:
        if not self._shown:
            return
        self._reported = monotonic()
        left = "" if seconds_left is None else f"{tqdm.format_interval(seconds_left + 0.5)} left"
        left = ", ".join(filter(None, [left, self.standing()]))
        if self._live:
            self._bar.n, self._bar.total = self._done, self._total
            self._bar.set_postfix_str(left)
        else:
            elapsed = tqdm.format_interval(self._reported - self._started)
            line = f"{self._done:,} of {self._total:,} {self._unit} in {elapsed}"
            say(f"{line}, {left}" if left else line)
