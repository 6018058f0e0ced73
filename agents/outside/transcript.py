"""What a program prints, kept for its log."""

import contextlib
import os
import select
import sys
import threading
import time
from typing import IO

from arena.common.guard import EXIT_REPORT

_MOST_BYTES = 2**20  # from one `take` to the next
_SECONDS_TO_CATCH_UP = 1.0
_NAP_SECONDS = 0.0005


class Transcript:
    """Reading threads `add` to it. It outlives a program that is restarted."""

    def __init__(self) -> None:
        self._kept, self._left_out = bytearray(), 0
        self._changing = threading.Lock()
        self._is_reading = False
        self.pipe: IO[bytes] | None = None  # of the program that is running

    def add(self, output: bytes) -> None:
        with self._changing:
            room = _MOST_BYTES - len(self._kept)
            self._kept += output[:room]
            self._left_out += len(output[room:])

    def read_from(self, pipe: int, most: int) -> bytes:
        """Read as `os.read` does, and add what was read."""
        self._is_reading = _has_output(pipe, None)
        self.add(output := os.read(pipe, most))
        self._is_reading = False
        return output

    def _catch_up(self, pipe: int) -> None:
        """Wait until `read_from` has added all that was written to the pipe so far."""
        deadline = time.monotonic() + _SECONDS_TO_CATCH_UP
        while (_has_output(pipe, 0) or self._is_reading) and time.monotonic() < deadline:
            time.sleep(_NAP_SECONDS)

    def take(self) -> str:
        if self.pipe:
            with contextlib.suppress(OSError, ValueError):  # its program has ended
                self._catch_up(self.pipe.fileno())
        with self._changing:
            kept, left_out = self._kept, self._left_out
            self._kept, self._left_out = bytearray(), 0
        more = f"\n[and {left_out:,} more bytes, which were left out]\n" if left_out else ""
        return kept.decode(errors="replace").replace(EXIT_REPORT, "arena: ") + more


def _has_output(pipe: int, milliseconds: int | None) -> bool:
    """Windows cannot tell, so there a game's last lines may be logged with the next game."""
    if sys.platform == "win32":
        return False
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    return any(events & select.POLLIN for _, events in poll.poll(milliseconds))
