"""Asking a plug-in for its move, so that no mistake of its own costs more than a game."""

import contextlib
import os
import traceback
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..agent import Agent, Decision, Fault
from ..games import Position
from ..text import shorten

# Far above any true count, and small enough that a game's totals fit the table of games.
_MOST_NODES, _DEEPEST = 10**15, 10**5


class PlugIn:
    def __init__(self, agent: Agent[Any]) -> None:
        self._agent = agent
        self._failure: Fault | None = None

    def start(self, seed: int, seat: int) -> None:
        """A failure here is a fault at each of its turns."""
        try:
            with _as_crash():
                self._agent.start(seed, seat)
        except Fault as fault:
            self._failure = fault

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        """In Python's own integers: SQLite misreads NumPy's."""
        if self._failure:
            raise self._failure
        with _as_crash():
            answer: object = self._agent.choose(position, time_limit)
            if not isinstance(answer, tuple):
                raise Fault("crash", f"choose must return a Decision, not {shorten(repr(answer))}")
            move, nodes, depth, spent = answer
            if np.ndim(move) or move not in position.legal:
                raise Fault("illegal_move", f"move number {shorten(repr(move))} is not legal here")
            counts = _within(nodes, _MOST_NODES), _within(depth or 0, _DEEPEST)
            return Decision(int(move), *counts, bool(spent))


def _within(count: Any, most: int) -> int:
    return max(-most, min(int(count), most))


@contextlib.contextmanager
def _as_crash() -> Iterator[None]:
    process = os.getpid()
    try:
        yield
    except Fault:
        raise
    except (Exception, SystemExit):
        raise Fault("crash", traceback.format_exc().strip()) from None
    finally:
        if os.getpid() != process:
            os._exit(0)  # a fork has come back from its code, and would play the game too
