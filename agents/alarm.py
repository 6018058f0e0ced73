"""Calling a function when time is up, from one thread that all alarms share.

Unlike a `threading.Timer`, an alarm costs a microsecond to set, and is punctual on Windows.
"""

import math
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Self

# Windows ends a wait for a lock only on a tick of 16 ms. `sleep` is exact, but deaf to new alarms.
_TICK_SECONDS = 0.02 if sys.platform == "win32" else 0.0
_NAP_SECONDS = 0.0005
_IDLE_SECONDS = 0.25  # without an alarm; then the thread ends, so that the process may fork


class Alarm:
    """Rings once after `seconds`, or never for None. `ring` must be quick, and must not raise."""

    def __init__(self, seconds: float | None, ring: Callable[[], None]) -> None:
        self.ring = ring
        self.due = math.inf if seconds is None else time.perf_counter() + seconds
        if seconds is not None:
            _clock.add(self)

    def cancel(self) -> None:
        """After this returns, it is not ringing and will not ring."""
        if self.due < math.inf:
            _clock.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()


class _Clock:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._alarms: set[Alarm] = set()
        self._changed = threading.Condition()
        self._wakes_at = math.inf
        self._thread: threading.Thread | None = None

    def add(self, alarm: Alarm) -> None:
        with self._changed:
            self._alarms.add(alarm)
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, daemon=True)
                self._thread.start()
            elif alarm.due < self._wakes_at:
                self._wakes_at = alarm.due
                self._changed.notify()

    def remove(self, alarm: Alarm) -> None:
        with self._changed:
            self._alarms.discard(alarm)

    def _run(self) -> None:
        while True:
            with self._changed:
                left = self._ring_those_due()
                if left == math.inf:
                    if not self._changed.wait(_IDLE_SECONDS) and not self._alarms:
                        self._thread = None
                        return
                    continue
                if left > _TICK_SECONDS:
                    self._changed.wait(min(left, _IDLE_SECONDS) - _TICK_SECONDS)
                    continue
            time.sleep(min(left, _NAP_SECONDS))

    def _ring_those_due(self) -> float:
        """Returns the seconds until the next one."""
        now = time.perf_counter()
        for alarm in [alarm for alarm in self._alarms if alarm.due <= now]:
            self._alarms.remove(alarm)
            alarm.ring()
        # It keeps the time of a cancelled alarm, if that is soon: later ones then need not wake it.
        planned = self._wakes_at if 0 < self._wakes_at - now < _IDLE_SECONDS else math.inf
        self._wakes_at = min([planned, *(alarm.due for alarm in self._alarms)])
        return self._wakes_at - now


_clock = _Clock()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_clock.reset)  # a fork has none of the threads
