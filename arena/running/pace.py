"""The time that a run has left, from the pace that it has kept: honest, or else absent."""

import collections
from collections.abc import Iterable
from statistics import fmean
from time import monotonic
from typing import NamedTuple

_SECONDS_OF_EVIDENCE = 3.0


class Work(NamedTuple):
    """What is left of one pairing."""

    agents: tuple[str, str]
    games: int
    seconds_per_game: float | None  # None until one has been played


class Pace:
    """Games' own seconds leave out starting agents and storing, so the clock sets their rate."""

    def __init__(self) -> None:
        self.games = 0
        self._seconds = 0.0
        self._started = self._latest = 0.0

    def start(self) -> None:
        self._started = self._started or monotonic()

    def add(self, games: int, seconds: float) -> None:
        self.games += games
        self._seconds += seconds
        self._latest = monotonic()

    def seconds_left(self, pairings: Iterable[Work]) -> float | None:
        elapsed = self._latest - self._started
        if elapsed < _SECONDS_OF_EVIDENCE or (work := _seconds_of(list(pairings))) is None:
            return None
        left = work * elapsed / self._seconds - (monotonic() - self._latest)
        return left if left > 0 else None  # a game is taking longer than all the rest should


def _seconds_of(pairings: list[Work]) -> float | None:
    """A pairing not yet timed is judged by its agents' other games. With none, nobody knows."""
    timings = collections.defaultdict(list)
    for agents, _, seconds in pairings:
        if seconds is not None:
            for agent in agents:
                timings[agent].append(seconds)
    typical = {agent: fmean(seconds) for agent, seconds in timings.items()}
    total = 0.0
    for agents, games, seconds in pairings:
        if seconds is not None:
            total += games * seconds
        elif typical.keys() >= set(agents):
            total += games * max(typical[agent] for agent in agents)
        elif games:
            return None
    return total
