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

from arena.agent import WIN_SCORE, Agent, Analysis, Fault
from arena.agent.base import code_in_process
from arena.common.alarm import Alarm
from arena.common.errors import ArenaError
from arena.games import Position
from arena.model.experiment import AgentSpec

log = logging.getLogger(__name__)
Answer = TypeVar("Answer")

_POLL_SECONDS = 0.05
_SECONDS_TO_STOP = 2.0
_SECONDS_TO_LOAD = 15


@contextlib.contextmanager
def ready_agent(spec: AgentSpec, opening: Position) -> Iterator[Agent[Any]]:
    """Give an agent that is prepared to play from `opening` on, and say its warnings."""
    with contextlib.closing(spec.build(opening.game)) as agent:
        with saying_if_slow(agent):
            agent.prepare()
            if agent.traits.runs_as == "program":
                agent.try_opening(opening)
        code = agent.user_code
        if code and code.use:
            log.info("%s", code.use)
        for warning in (*(code.notices if code else ()), *agent.check_openings([opening])):
            log.warning("%s: %s", spec.name, warning)
        yield agent


def saying_if_slow(agent: Agent[Any]) -> Alarm:
    """Tell the user why nothing happens, while an agent is being prepared."""
    code = code_in_process(agent)
    message = (
        "%s is still being loaded. Studying a new heuristic can take a minute, once. If it takes "
        "longer: does code outside its functions loop, or wait?"
    )
    return Alarm(_SECONDS_TO_LOAD if code else None, lambda: log.warning(message, code))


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
        may_loop = code_in_process(agent) or agent.game.files
        patience = perf_counter() + (_SECONDS_TO_STOP if may_loop else math.inf)
        while not future.done() and perf_counter() < patience:
            agent.interrupt()
            wait([future], _POLL_SECONDS)
    return future.result()


def analyse_position(
    agent: Agent[Any], position: Position, *, all_moves: bool, seed: int
) -> Analysis:
    """Find what an agent, starting fresh, makes of a position."""
    if position.is_over:
        if position.winner is None:
            return Analysis(position=str(position), score=0, result="draw")
        if position.winner == position.to_move:
            return Analysis(position=str(position), score=WIN_SCORE, result="win", plies=0)
        return Analysis(position=str(position), score=-WIN_SCORE, result="loss", plies=0)

    def timed() -> Analysis:
        agent.start(seed, position.to_move)
        started = perf_counter()
        analysis = agent.analyse(position, all_moves)
        return dataclasses.replace(analysis, seconds=analysis.seconds or perf_counter() - started)

    try:
        return interruptibly(agent, timed)
    except Fault as fault:
        raise ArenaError(f"the agent gave no move in {position.in_words()!r}: {fault}") from None
