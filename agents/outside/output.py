"""What a program prints: its lines as they come, and the transcript for its log."""

import contextlib
import os
import queue
import select
import sys
import threading
import time
from collections.abc import Callable
from typing import IO

from arena.common.guard import EXIT_REPORT

LONGEST_LINE = 2**16

_LINE_ENDS = (b"\n", b"\r")
_MOST_CHUNKS_WAITING = 16
_MOST_BYTES = 2**20  # from one `take` to the next
_SECONDS_TO_CATCH_UP = 1.0
_NAP_SECONDS = 0.0005


class Lines:
    """A stream's lines, which may end with LF, CR LF or CR.

    Whoever waits for them reads them. Handing them over from another thread would take as long as
    a shallow search does.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._chunk = stream, _chunk_reader(stream)
        self._unfinished, self._ended_with_cr = b"", False
        self.has_ended = False

    def read(self, seconds: float) -> list[bytes] | None:
        """Give the lines that the next output completes, or None if there is none in time."""
        if self.has_ended or (chunk := self._chunk(seconds)) is None:
            return None
        self.has_ended = not chunk
        text = self._unfinished + (chunk.removeprefix(b"\n") if self._ended_with_cr else chunk)
        lines, self._ended_with_cr = text.splitlines(keepends=True), chunk.endswith(b"\r")
        goes_on = chunk and not chunk.endswith(_LINE_ENDS) and len(lines[-1]) < LONGEST_LINE
        self._unfinished = lines.pop() if goes_on else b""
        return lines

    def close(self) -> None:
        self.has_ended = True
        if sys.platform != "win32":  # where its thread closes it
            self._stream.close()


def _chunk_reader(stream: IO[bytes]) -> Callable[[float], bytes | None]:
    """Make a function that waits so many seconds for output. It gives b"" at the end."""
    if sys.platform == "win32":
        return _threaded_reader(stream)
    pipe, poll = stream.fileno(), select.poll()
    poll.register(pipe, select.POLLIN)

    def read(seconds: float) -> bytes | None:
        try:
            return os.read(pipe, LONGEST_LINE) if poll.poll(1000 * seconds) else None
        except OSError:
            return b""

    return read


def _threaded_reader(stream: IO[bytes]) -> Callable[[float], bytes | None]:
    """Windows cannot wait for a pipe with a deadline."""
    chunks: queue.Queue[bytes] = queue.Queue(_MOST_CHUNKS_WAITING)

    def pump() -> None:
        with stream, contextlib.suppress(OSError):
            while chunk := stream.read1(LONGEST_LINE):  # type: ignore[attr-defined]
                chunks.put(chunk)
        chunks.put(b"")

    def read(seconds: float) -> bytes | None:
        with contextlib.suppress(queue.Empty):
            return chunks.get(timeout=seconds)
        return None

    threading.Thread(target=pump, daemon=True).start()
    return read


class Transcript:
    """All that an agent has printed. It outlives a program that is restarted."""

    def __init__(self) -> None:
        self._kept, self._left_out = bytearray(), 0
        self._changing = threading.Lock()
        self._is_reading = False
        # Of the program that is running: its stderr, and what reads the rest of its stdout.
        self.pipe: IO[bytes] | None = None
        self.read_the_rest: Callable[[], object] = lambda: None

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
        self.read_the_rest()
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
