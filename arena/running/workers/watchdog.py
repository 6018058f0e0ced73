"""Ending a worker in which a heuristic or a plug-in never returns, with an error that names it.

Nothing can interrupt such code, and it may even keep every other thread from running. So a thread
watches the mover's progress, and while it can run it keeps putting off `faulthandler`'s timer,
which needs no Python to end the process. Either one writes a last report in place of a reply.
"""

import contextlib
import faulthandler
import os
from collections.abc import Callable, Iterator, Sequence
from time import monotonic
from typing import Any

from arena.agent import Agent
from arena.agent.base import code_in_process
from arena.common.alarm import Alarm
from arena.common.processes import die_with_parent
from arena.games.clock import Clock, TimeControl
from arena.running import referee

from .pool import REPORT_START

SECONDS_FOR_A_CALL = 15.0  # of a heuristic, beyond the time limit
_SECONDS_FOR_ANYTHING = 60.0  # for that without a limit, and for a plug-in's move beyond one
_TICK_SECONDS = 0.25
_PARENT = os.getppid()

reply_pipe: int | None = None  # set by a worker


@contextlib.contextmanager
def watching(
    agents: Sequence[Agent[Any]], controls: Sequence[TimeControl | None]
) -> Iterator[None]:
    seats = zip(agents, controls, strict=True)
    patience = {
        agent: seconds for agent, control in seats if (seconds := _patience(agent, control))
    }
    if reply_pipe is None or not patience:
        yield
        return
    if any(agent.user_code for agent in patience):  # a plug-in may have children to end first
        die_with_parent(_PARENT)
    _put_off_timer(patience, reply_pipe)
    try:
        with Alarm(_TICK_SECONDS, _watcher(agents, patience, reply_pipe), repeats=True):
            yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def prepare_watched(agent: Agent[Any]) -> None:
    """Prepare an agent, whose heuristic is tried out then. A plug-in may take any time to load."""
    if not agent.user_code:
        agent.prepare()
        return
    limit = agent.user_code.facts.time_limit
    with watching([agent], [TimeControl(limit) if limit else None]):
        agent.prepare()


def _patience(agent: Agent[Any], control: TimeControl | None) -> float | None:
    time_limit = Clock(control).allowed if control else None
    if not code_in_process(agent):
        return None
    if agent.traits.runs_as == "plug-in":  # without a limit, it may be thinking
        return time_limit and time_limit + _SECONDS_FOR_ANYTHING
    return time_limit + SECONDS_FOR_A_CALL if time_limit else _SECONDS_FOR_ANYTHING


def _put_off_timer(patience: dict[Agent[Any], float], pipe: int) -> None:
    faulthandler.dump_traceback_later(max(patience.values()), exit=True, file=pipe)


def _watcher(
    agents: Sequence[Agent[Any]], patience: dict[Agent[Any], float], pipe: int
) -> Callable[[], None]:
    seen: object = None
    since = monotonic()

    def look() -> None:
        nonlocal seen, since
        _put_off_timer(patience, pipe)
        seat = referee.last_asked
        agent = seat.agent if seat and seat.agent in agents else next(iter(patience))
        if agent not in patience:
            return
        on_its_clock = agent.game_clock.allowed if agent.game_clock else 0  # which may have grown
        progress = seat, seat and seat.turns, agent.user_code and agent.user_code.progress()
        if progress != seen:
            seen, since = progress, monotonic()
        elif monotonic() - since > max(patience[agent], on_its_clock + SECONDS_FOR_A_CALL):
            os.write(pipe, REPORT_START + code_in_process(agent).encode(errors="replace"))
            os._exit(1)

    return look
