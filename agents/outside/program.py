"""A running outside program: lines in and out, with deadlines, and its last output."""

import contextlib
import enum
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

import psutil

from arena.agent import Fault
from arena.agent.base import FaultKind

from . import guard

_OUTPUT_KEPT = 2000  # bytes
_LONGEST_LINE = 2**16
_MOST_REPLIES_WAITING = 1000
_SECONDS_TO_DRAIN = 1.0
_ENVIRONMENT = {
    # Every core has a worker already.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "PYTHONHASHSEED": "0",  # the order of a set of strings must not differ between runs
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",  # an edit within the same second would go unnoticed
}


class Interrupted(Exception):
    """Another thread has called off the wait for a reply."""


class _Event(enum.Enum):
    HUNG_UP = enum.auto()
    INTERRUPTED = enum.auto()


class Program:
    """Threads read all that it writes, so printing never blocks it.

    `is_reply` tells which lines of its stdout are meant for us; the others are just output.
    It is None for a program that replies elsewhere.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: Path | None,
        memory_limit: int | None,
        is_reply: Callable[[bytes], object] | None,
    ) -> None:
        psutil_folder = Path(psutil.__file__).parents[1]
        settings = map(str, (psutil_folder, os.getpid(), memory_limit or 0))
        try:
            self._guard = subprocess.Popen(
                [sys.executable, "-I", "-S", guard.__file__, *settings, *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if is_reply else subprocess.STDOUT,
                cwd=folder,
                env=_ENVIRONMENT | dict(os.environ),
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except (OSError, ValueError) as error:
            raise Fault("crash", f"its process cannot be started: {error}") from None
        self._inbox: queue.SimpleQueue[bytes | _Event] = queue.SimpleQueue()
        self._errors = self._chatter = b""
        self._stopped = self._hung_up = False
        self._readers: list[threading.Thread] = []
        self._in_background(self._read_errors)
        if is_reply and self._guard.stdout:
            self.listen(self._guard.stdout, is_reply)

    @property
    def running(self) -> bool:
        return not self._stopped and self._readers[0].is_alive()

    def listen(self, stream: IO[bytes], is_reply: Callable[[bytes], object]) -> None:
        """Take replies from this stream, and close it at its end."""
        self._in_background(lambda: self._read_replies(stream, is_reply))

    def send(self, lines: str) -> None:
        """Write to its stdin. If it is dead, `receive` will say so."""
        assert self._guard.stdin
        try:
            self._guard.stdin.write(f"{lines}\n".encode())
            self._guard.stdin.flush()
        except (OSError, ValueError):
            return

    def receive(self, seconds: float) -> bytes | None:
        """The next reply, or None if none comes in time. Raises `Fault` if none ever will."""
        try:
            reply = self._inbox.get(timeout=0 if self._hung_up else max(0.0, seconds))
        except queue.Empty:
            if not self._hung_up:
                return None
            reply = _Event.HUNG_UP
        if isinstance(reply, bytes):
            return reply
        if reply is _Event.INTERRUPTED:
            raise Interrupted
        raise self.failure("crash", "it hung up", patience=_SECONDS_TO_DRAIN)

    def discard_replies(self) -> None:
        """Whatever came before a question is no answer to it."""
        for _ in range(self._inbox.qsize()):
            self._inbox.get_nowait()

    def discard_output(self) -> None:
        if self.running:
            self._errors = self._chatter = b""

    def interrupt(self) -> None:
        self._inbox.put(_Event.INTERRUPTED)

    def failure(self, kind: FaultKind, cause: str, patience: float = 0) -> Fault:
        """Stop it, and describe the fault: its last output, and then the cause."""
        self._readers[0].join(patience)
        self.stop()
        errors, _, ending = self._errors.decode(errors="replace").partition(guard.LAST_WORDS)
        output = f"{self._chatter.decode(errors='replace')}{errors}".strip()
        if ending and kind == "crash":
            cause = ending.splitlines()[0]
        return Fault(kind, f"its last output was:\n{output}\n{cause}" if output else cause)

    def stop(self, patience: float = 0) -> None:
        """Kill it and all that it started, after giving it some seconds to end by itself."""
        if self._stopped:
            return
        self._stopped = True
        assert self._guard.stdin
        if patience:
            with contextlib.suppress(OSError):
                self._guard.stdin.close()
            self._readers[0].join(patience)
        guard.kill_family(self._guard.pid)
        self._guard.wait()
        with contextlib.suppress(OSError):
            self._guard.stdin.close()
        for reader in self._readers:
            reader.join(_SECONDS_TO_DRAIN)

    def _in_background(self, read: Callable[[], None]) -> None:
        self._readers.append(threading.Thread(target=read, daemon=True))
        self._readers[-1].start()

    def _read_errors(self) -> None:
        stream = self._guard.stderr or self._guard.stdout
        assert stream
        with stream:
            while chunk := os.read(stream.fileno(), _LONGEST_LINE):
                self._errors = (self._errors + chunk)[-_OUTPUT_KEPT:]

    def _read_replies(self, stream: IO[bytes], is_reply: Callable[[bytes], object]) -> None:
        with stream, contextlib.suppress(OSError):
            while line := stream.readline(_LONGEST_LINE):
                if not is_reply(line):
                    self._chatter = (self._chatter + line)[-_OUTPUT_KEPT:]
                    continue
                self._inbox.put(line)
                while self._inbox.qsize() > _MOST_REPLIES_WAITING and not self._stopped:
                    time.sleep(0.001)
        self._hung_up = True
        self._inbox.put(_Event.HUNG_UP)
