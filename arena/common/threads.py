"""Watching a thread from another, while it runs code that may be slow or may never return."""

import _thread
import contextlib
import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

_TICK_SECONDS = 0.25


class NeverReturned(BaseException):
    """Raised inside a user's function, from another thread."""


def raise_in(thread: int, error: type[BaseException]) -> None:
    """At its next step of Python. `thread` is an identifier, as from `threading.get_ident`."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


class CallWatch:
    """Raises `NeverReturned` inside a call that takes too long. It costs a call next to nothing."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._ticks: dict[int, list[int]] = {}  # of the call that each thread is in
        self._watching_in: int | None = None  # a process: a fork has none of the threads
        self._is_used = False

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        thread = threading.get_ident()
        self._ticks[thread], self._is_used = [0], True
        if self._watching_in != (process := os.getpid()):
            self._watching_in = process
            _thread.start_new_thread(self._watch, ())  # so that it passes for no agent's thread
        try:
            return function(*arguments)
        finally:
            self._ticks.pop(thread, None)

    def _watch(self) -> None:
        """It counts ticks, so a process that was paused loses no time. It ends when idle."""
        while self._is_used or self._ticks:
            self._is_used = False
            time.sleep(_TICK_SECONDS)
            for thread, ticks in list(self._ticks.items()):
                ticks[0] += 1
                if ticks[0] * _TICK_SECONDS > self.seconds:
                    raise_in(thread, NeverReturned)
        self._watching_in = None


@contextlib.contextmanager
def every(seconds: float, call: Callable[[], None]) -> Iterator[None]:
    """Meanwhile, from a thread that has ended when this does."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            call()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextlib.contextmanager
def if_slower_than(seconds: float, call: Callable[[], None]) -> Iterator[None]:
    timer = threading.Timer(seconds, call)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
