"""A worker process: runs the calls that arrive on stdin, and dies when stdin closes.

That is how it outlives no parent, even one killed with `kill -9`.
"""

import contextlib
import faulthandler
import logging
import os
import pickle
import queue
import threading
import time
import traceback
from typing import IO, Any, NoReturn

from arena.common.errors import ArenaError
from arena.common.guard import kill_descendants
from arena.common.processes import take_standard_streams

from . import watchdog
from .batch import close_agents
from .pool import receive, send

_SECONDS_TO_TIDY_UP = 11.0  # enough for two programs to save their files


def serve() -> NoReturn:
    reading, writing = take_standard_streams()
    requests, replies = os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
    watchdog.reply_pipe = replies.fileno()
    faulthandler.enable(replies)
    warnings = _Warnings()
    inbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    busy, process = threading.Event(), os.getpid()
    threading.Thread(target=_listen, args=(requests, inbox, busy), daemon=True).start()
    with contextlib.suppress(OSError):  # the parent is gone
        while (request := inbox.get()) is not None:
            busy.set()
            reply = pickle.dumps((*_answer(request), warnings.take()))
            busy.clear()
            if os.getpid() != process:
                os._exit(0)  # a fork made by a user's code must not answer too
            send(replies, reply)
    close_agents()
    _die()


def _listen(
    requests: IO[bytes], inbox: "queue.SimpleQueue[bytes | None]", busy: threading.Event
) -> None:
    with contextlib.suppress(EOFError, OSError):
        while True:
            inbox.put(receive(requests))
    inbox.put(None)
    if not busy.is_set():
        time.sleep(_SECONDS_TO_TIDY_UP)
    _die()


class _Warnings(logging.Handler):
    """Keeps arena's warnings for the parent, which says each one once for all of its workers."""

    def __init__(self) -> None:
        super().__init__()
        self._messages: list[str] = []
        logging.getLogger("arena").addHandler(self)
        logging.getLogger("arena").propagate = False

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self._messages.append(record.getMessage())

    def take(self) -> list[str]:
        messages, self._messages = self._messages, []
        return messages


def _answer(request: bytes) -> tuple[Any, BaseException | None]:
    try:
        function, arguments = pickle.loads(request)
        return function(*arguments), None
    except ArenaError as error:
        return None, error
    except MemoryError:
        return None, ArenaError("a worker ran out of memory: use fewer --jobs or smaller tables")
    except Exception:
        return None, RuntimeError(f"in a worker:\n{traceback.format_exc()}")


def _die() -> NoReturn:
    kill_descendants(os.getpid())
    os._exit(0)
