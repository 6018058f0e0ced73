"""Watching a thread from another, while it runs code that may be slow or may never return."""

import contextlib
import ctypes
import threading
from collections.abc import Callable, Iterator


class NeverReturned(BaseException):
    """Raised inside a user's function, from another thread."""


def raise_in(thread: int, error: type[BaseException]) -> None:
    """At its next step of Python. `thread` is an identifier, as from `threading.get_ident`."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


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
