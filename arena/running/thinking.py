"""Asking one agent about positions, outside any run."""

import contextlib
import dataclasses
import logging
import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from time import perf_counter
from typing import Any, TypeVar

from ..agent import WIN_SCORE, Agent, Analysis, Fault
from ..errors import ArenaError
from ..experiment.model import AgentSpec, Limits
from ..games import Position
from .batch import prepared

log = logging.getLogger(__name__)
Answer = TypeVar("Answer")

_POLL_SECONDS = 0.05
_SECONDS_TO_STOP = 2.0


@contextlib.contextmanager
def ready_agent(spec: AgentSpec, opening: Position) -> Iterator[Agent[Any]]:
    """An agent prepared to play from `opening` on, whose warnings the user has heard."""
    with contextlib.closing(prepared(spec, opening.game, Limits())) as agent:
        agent.check_opening(opening)
        for warning in agent.warnings():
            log.warning("%s: %s", spec.name, warning)
        yield agent


def interruptibly(agent: Agent[Any], call: Callable[[], Answer]) -> Answer:
    """Run an agent's call so that Ctrl-C stops it: Python hears no signal inside compiled code."""
    future: Future[Answer] = Future()

    def answer() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    # A daemon, so that a heuristic that never returns cannot keep the process from ending.
    threading.Thread(target=answer, daemon=True).start()
    try:
        while wait([future], _POLL_SECONDS).not_done:
            pass
    finally:
        patience = perf_counter() + (_SECONDS_TO_STOP if agent.users_code else math.inf)
        while not future.done() and perf_counter() < patience:
            agent.interrupt()
            wait([future], _POLL_SECONDS)
    return future.result()


def analyse(agent: Agent[Any], position: Position, *, all_moves: bool, seed: int) -> Analysis:
    """What an agent, starting fresh, makes of a position."""
    if position.is_over:
        lost = position.winner is not None
        result: Any = "loss" if lost else "draw"
        score = -WIN_SCORE if lost else 0
        return Analysis(
            position=str(position), score=score, result=result, plies=0 if lost else None
        )

    def timed() -> Analysis:
        agent.start(seed, position.to_move)
        started = perf_counter()
        analysis = agent.analyse(position, all_moves)
        return dataclasses.replace(analysis, seconds=analysis.seconds or perf_counter() - started)

    try:
        return interruptibly(agent, timed)
    except Fault as fault:
        raise ArenaError(f"the agent gave no move in {str(position)!r}: {fault}") from None
