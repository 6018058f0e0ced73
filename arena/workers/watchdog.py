"""Ending a worker in which a heuristic or a plug-in never returns, with an error that names it.

Nothing can interrupt such code, and it may even keep every other thread from running. So a thread
watches the mover's progress, and while it can run it keeps putting off `faulthandler`'s timer,
which needs no Python to end the process. Either one writes a last report in place of a reply.
"""

import contextlib
import faulthandler
import os
import threading
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import Any

from .. import referee
from ..agent import Agent
from ..environment import die_with_parent
from .messages import REPORT_START

SECONDS_FOR_A_CALL = 15.0  # of a heuristic, beyond the time limit
_SECONDS_FOR_ANYTHING = 60.0  # for that without a limit, and for a plug-in's move beyond one
_TICK_SECONDS = 0.25
_PARENT = os.getppid()

reply_pipe: int | None = None  # set by a worker


@contextlib.contextmanager
def watching(agents: Sequence[Agent[Any]], time_limit: float | None) -> Iterator[None]:
    patience = {agent: seconds for agent in agents if (seconds := _patience(agent, time_limit))}
    if reply_pipe is None or not patience:
        yield
        return
    if not all(agent.is_plug_in for agent in patience):  # a plug-in may have children to end first
        die_with_parent(_PARENT)
    done = threading.Event()
    watcher = threading.Thread(target=_watch, args=(patience, reply_pipe, done), daemon=True)
    _put_off_timer(patience, reply_pipe)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        faulthandler.cancel_dump_traceback_later()


def _patience(agent: Agent[Any], time_limit: float | None) -> float | None:
    if not agent.users_code:
        return None
    if agent.is_plug_in:  # without a limit, it may be thinking
        return time_limit and time_limit + _SECONDS_FOR_ANYTHING
    return time_limit + SECONDS_FOR_A_CALL if time_limit else _SECONDS_FOR_ANYTHING


def _put_off_timer(patience: dict[Agent[Any], float], pipe: int) -> None:
    faulthandler.dump_traceback_later(max(patience.values()), exit=True, file=pipe)


def _watch(patience: dict[Agent[Any], float], pipe: int, done: threading.Event) -> None:
    seen: object = None
    since = monotonic()
    while not done.wait(_TICK_SECONDS):
        _put_off_timer(patience, pipe)
        if (seat := referee.last_asked) is None or (agent := seat.agent) not in patience:
            continue
        if (progress := (seat, seat.turns, agent.users_code_progress())) != seen:
            seen, since = progress, monotonic()
        elif monotonic() - since > patience[agent]:
            os.write(pipe, REPORT_START + str(agent.users_code).encode(errors="replace"))
            os._exit(1)
