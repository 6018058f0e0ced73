"""Calling a function when time is up, from one thread that all alarms share.

Unlike a `threading.Timer`, an alarm costs a microsecond to set, and is punctual on Windows.
"""

import _thread
import ctypes
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, Self

# Windows ends a wait for a lock only on a tick of 16 ms. `sleep` is exact, but deaf to new alarms.
_TICK_SECONDS = 0.02 if sys.platform == "win32" else 0.0
_NAP_SECONDS = 0.0005
_IDLE_SECONDS = 0.25  # without an alarm; then the thread ends
_SECONDS_BETWEEN_COUNTS = 0.25  # of the time that a call has taken


class Alarm:
    """Rings after `seconds`, or never for None. `ring` must be quick, and must not raise."""

    def __init__(
        self, seconds: float | None, ring: Callable[[], None], *, repeats: bool = False
    ) -> None:
        self.ring = ring
        self.period = seconds if repeats else None
        self.due = math.inf if seconds is None else time.perf_counter() + seconds
        if seconds is not None:
            _timer.add(self)

    def cancel(self) -> None:
        """After this returns, it is not ringing and will not ring."""
        if self.due < math.inf:
            _timer.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()


class NeverReturned(BaseException):
    """Raised inside a user's function, from another thread."""


def raise_in(thread: int, error: type[BaseException]) -> None:
    """Raise an error at a thread's next step of Python. `thread` is from `threading.get_ident`."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


def stop_after(seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function, and raise `NeverReturned` inside it if it takes too long.

    One alarm counts down for all such calls, so this costs far less than an alarm for each, and a
    process that was paused loses no time.
    """
    thread = threading.get_ident()
    _timer.seconds_left[thread] = [seconds]
    if not _timer.is_counting:
        _timer.start_counting()
    try:
        return function(*arguments)
    finally:
        _timer.seconds_left.pop(thread, None)


class _Timer:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._alarms: set[Alarm] = set()
        self._changed = threading.Condition()
        self._wakes_at = math.inf
        self._is_running = self.is_counting = False
        self.seconds_left: dict[int, list[float]] = {}  # for the call that each thread is in

    def add(self, alarm: Alarm) -> None:
        with self._changed:
            self._alarms.add(alarm)
            if not self._is_running:
                self._is_running = True
                _thread.start_new_thread(self._run, ())  # unlisted, so it passes for no agent's
            elif alarm.due < self._wakes_at:
                self._wakes_at = alarm.due
                self._changed.notify()

    def remove(self, alarm: Alarm) -> None:
        with self._changed:
            self._alarms.discard(alarm)

    def start_counting(self) -> None:
        with self._changed:
            if not self.is_counting:
                self.is_counting = True
                Alarm(_SECONDS_BETWEEN_COUNTS, self._count_down)

    def _count_down(self) -> None:
        self.is_counting = False
        for thread, left in list(self.seconds_left.items()):
            left[0] -= _SECONDS_BETWEEN_COUNTS
            if left[0] < 0:
                raise_in(thread, NeverReturned)
            self.start_counting()

    def _run(self) -> None:
        while True:
            with self._changed:
                left = self._ring_those_due()
                if left == math.inf:
                    if not self._changed.wait(_IDLE_SECONDS) and not self._alarms:
                        self._is_running = False
                        return
                    continue
                if left > _TICK_SECONDS:
                    self._changed.wait(min(left, _IDLE_SECONDS) - _TICK_SECONDS)
                    continue
            time.sleep(min(left, _NAP_SECONDS))

    def _ring_those_due(self) -> float:
        """Ring the alarms that are due, and give the seconds until the next one."""
        now = time.perf_counter()
        for alarm in [alarm for alarm in self._alarms if alarm.due <= now]:
            if alarm.period is None:
                self._alarms.remove(alarm)
            else:
                alarm.due = now + alarm.period
            alarm.ring()
        # It keeps the time of a cancelled alarm, if that is soon: later ones then need not wake it.
        planned = self._wakes_at if 0 < self._wakes_at - now < _IDLE_SECONDS else math.inf
        self._wakes_at = min([planned, *(alarm.due for alarm in self._alarms)])
        return self._wakes_at - now


_timer = _Timer()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_timer.reset)  # a fork has none of the threads
