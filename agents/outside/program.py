"""A running outside program: lines in and out, with deadlines, and its last output."""

import collections
import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import IO, TypeVar

import psutil

from arena.agent import Fault
from arena.agent.base import FaultKind
from arena.common import guard
from arena.common.alarm import Alarm
from arena.common.processes import start_process
from arena.common.text import ending

from .output import LONGEST_LINE, Lines, Transcript

_OUTPUT_SHOWN = 2000  # characters
_OUTPUT_KEPT = 5 * _OUTPUT_SHOWN  # bytes: more than that, in any script
_LINES_KEPT = 200
_MOST_REPLIES_WAITING = 1000
_MOST_READS_AT_ONCE = 20  # of a program that never stops printing
_SECONDS_TO_DRAIN = 1.0
_TICK_SECONDS = 0.02  # between looks at a program, and for an interruption
_QUICK_SECONDS = 0.001
_SECONDS_TO_SETTLE = 1.0  # for what a program does after its game, before it is paused
_LISTING_SECONDS = 0.5  # listing descendants is dear, so it is done less often than measuring them
_ENVIRONMENT = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",  # an edit within the same second would go unnoticed
}

Answer = TypeVar("Answer")

Reader = Callable[[bytes], bytes | None]
"""Gives the reply in a line of stdout, None for mere output, or b"" for a line that it has used."""


class Interrupted(Exception):
    """Another thread has called off the wait for a reply."""


class Program:
    """A thread reads its stderr, and one repeating alarm watches it, so that a move sets none.

    `reader` is None for a program that replies elsewhere than on stdout. Its guard writes to the
    descriptor `open_log` which files it opens.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        memory_limit: int | None,
        reader: Reader | None,
        transcript: Transcript | None,
        open_log: int,
    ) -> None:
        logs = () if sys.platform == "win32" else (open_log,)
        self._transcript = transcript
        psutil_folder = Path(psutil.__file__).parents[1]
        settings = map(str, (psutil_folder, os.getpid(), open_log if logs else -1))
        try:
            self._guard = start_process(
                [sys.executable, "-I", "-S", guard.__file__, *settings, *command],
                _ENVIRONMENT,
                stderr=subprocess.PIPE if reader else subprocess.STDOUT,
                pass_fds=logs,
                cwd=folder,
            )
        except (OSError, ValueError) as error:
            raise Fault("crash", f"its process cannot be started: {error}") from None
        assert self._guard.stdin
        self._input = self._guard.stdin
        self._lines: Lines | None = None
        self._replies = collections.deque[bytes](maxlen=_MOST_REPLIES_WAITING)
        self._chatter, self._errors = collections.deque[bytes](maxlen=_LINES_KEPT), b""
        self._stopped = self._interrupted = False
        self._killed_for: Fault | None = None
        self._memory_limit = memory_limit or 0
        self._processes, self._listed = list[int](), 0.0  # whose memory counts, and since when
        self._last_wait = _QUICK_SECONDS  # the longest of late: it halves at each turn

        self._watch: Alarm | None = None
        self._rest: Alarm | None = None
        self._shared = threading.Lock()  # with those alarms, for the next three
        self._paused: list[int] = []  # processes
        self._waiting_since = 0.0  # for its opponent
        self._writing_until = 0.0

        if transcript:
            transcript.pipe, transcript.read_the_rest = self._error_stream, self._read_the_rest
        self._error_reader = threading.Thread(target=self._read_errors, daemon=True)
        self._error_reader.start()
        self.wake()
        if reader and self._guard.stdout:
            self.listen(self._guard.stdout, reader)

    @property
    def running(self) -> bool:
        return not (self._stopped or self._killed_for) and self._error_reader.is_alive()

    # Lines in and out.

    def listen(self, stream: IO[bytes], reader: Reader) -> None:
        """Take replies from this stream, and close it in the end."""
        self._reader, self._lines = reader, Lines(stream)

    def send(self, lines: str, seconds: float) -> None:
        """Write to its stdin. If it is dead, or does not read in time, `receive` will say so."""
        if self._waiting_since:
            self.wake()
        self._writing_until = perf_counter() + seconds
        try:
            self._input.write(f"{lines}\n".encode())
            self._input.flush()
        except (OSError, ValueError):
            pass
        finally:
            with self._shared:
                self._writing_until = 0

    def receive(self, seconds: float, word: bytes = b"") -> bytes | None:
        """Give the next reply that starts with `word`, or None if none comes in time.

        Raises `Fault` if none ever will.
        """
        deadline, is_in_time = perf_counter() + seconds, True
        while not self._killed_for:
            while self._replies:
                if (reply := self._replies.popleft()).startswith(word):
                    return reply
            if self._interrupted:
                self._interrupted = False
                raise Interrupted
            if self._lines and self._lines.has_ended:
                raise self.failure("crash", "it hung up", patience=_SECONDS_TO_DRAIN)
            if not is_in_time:
                return None
            left = deadline - perf_counter()
            if is_in_time := left > 0:
                self._read(min(left, _TICK_SECONDS))
            else:  # this process may be the one that is late
                self._read_the_rest()
        raise self.failure("crash", "it was killed")

    def discard_replies(self) -> None:
        """Drop whatever came before a question, since it is no answer to it."""
        self._read_the_rest()
        self._replies.clear()
        self._interrupted = False

    def discard_output(self) -> None:
        if self.running:
            self._errors = b""
            self._chatter.clear()

    def interrupt(self) -> None:
        self._interrupted = True

    def _read(self, seconds: float) -> bool:
        """Sort its next lines into replies and chatter, and say whether it has printed anything."""
        if not self._lines or self._lines.has_ended:
            time.sleep(seconds)
            return False
        lines = self._lines.read(seconds)
        for line in lines or ():
            if reply := self._reader(line):
                self._replies.append(reply)
            elif reply is None:
                self._chatter.append(line)
                if self._transcript:
                    self._transcript.add(line)
        return lines is not None

    def _read_the_rest(self) -> None:
        for _ in range(_MOST_READS_AT_ONCE):
            if not self._read(0):
                return

    @property
    def _error_stream(self) -> IO[bytes]:
        stream = self._guard.stderr or self._guard.stdout
        assert stream
        return stream

    def _read_errors(self) -> None:
        with self._error_stream as stream:
            read = self._transcript.read_from if self._transcript else os.read
            while chunk := read(stream.fileno(), LONGEST_LINE):
                self._errors = (self._errors + chunk)[-_OUTPUT_KEPT:]

    # Its share of the machine.

    def pause(self) -> None:
        """Give it no processor time until `wake`, so that it cannot think on another's clock."""
        if self._stopped:
            return
        self._waiting_since = perf_counter()
        # For a quicker opponent, pausing would take as long as its move. `_look` does it if not.
        if self._last_wait >= _QUICK_SECONDS:
            self._pause_now()

    def rest(self) -> None:
        """Stop watching it until `wake`, and soon give it no processor time."""
        self._stop_watching()
        self._waiting_since = perf_counter()
        self._rest = Alarm(_SECONDS_TO_SETTLE, self._pause_now)

    def wake(self) -> None:
        if self._waiting_since:
            with self._shared:
                waited, self._waiting_since = perf_counter() - self._waiting_since, 0
            self._last_wait = max(waited, self._last_wait / 2)
            if self._paused:
                _suspend(self._paused, is_suspended=False)
                self._paused = []
        if not (self._watch or self._stopped):
            self._stop_watching()
            self._watch = Alarm(_TICK_SECONDS, self._look, repeats=True)

    def wait_until_idle(self, seconds: float) -> None:
        """Wait for a program that never says that it is ready, until it waits for its input."""
        deadline, before = perf_counter() + seconds, None
        while self.running and perf_counter() < deadline:
            activity = _each(guard.descendants(self._guard.pid), _activity)
            if activity and activity == before:
                return
            before = activity
            time.sleep(_TICK_SECONDS)
            self._read_the_rest()

    def _pause_now(self) -> None:
        with self._shared:
            if self._waiting_since and not self._paused:  # the guard itself goes on watching
                self._paused = guard.descendants(self._guard.pid)
                _suspend(self._paused, is_suspended=True)

    def _look(self) -> None:
        with self._shared:
            if self._writing_until:  # it may be unable to read until its own output is read
                self._read_the_rest()
            is_deaf = 0 < self._writing_until < perf_counter()
        if is_deaf:
            self._kill_for(Fault("timeout", "it has stopped reading its input: read every line"))
        if 0 < self._waiting_since < perf_counter() - _QUICK_SECONDS:
            self._pause_now()
        if self._memory_limit:
            self._check_memory()

    def _check_memory(self) -> None:
        if not self._processes or perf_counter() - self._listed > _LISTING_SECONDS:
            self._processes, self._listed = guard.descendants(self._guard.pid), perf_counter()
        used = _each(self._processes, psutil.Process.memory_info)
        if sum(memory.rss for memory in used) > self._memory_limit:
            limit = f"{self._memory_limit / 2**20:,.0f} MB"
            self._kill_for(Fault("crash", f"it used more memory than the limit of {limit}"))

    def _stop_watching(self) -> None:
        for alarm in filter(None, (self._watch, self._rest)):
            alarm.cancel()
        self._watch = self._rest = None

    # Its end.

    def failure(self, kind: FaultKind, cause: str, patience: float = 0) -> Fault:
        """Stop it, and describe the fault: its last output, and then the cause."""
        self._error_reader.join(patience)
        self.stop()
        errors, _, exit_report = self._errors.decode(errors="replace").partition(guard.EXIT_REPORT)
        streams = (b"".join(self._chatter)[-_OUTPUT_KEPT:].decode(errors="replace"), errors)
        output = "".join(ending(text, _OUTPUT_SHOWN) for text in streams).strip()
        if self._killed_for:
            kind, cause = self._killed_for.kind, self._killed_for.detail
        elif exit_report and kind == "crash":
            cause = exit_report.splitlines()[0]
        return Fault(kind, f"its last output was:\n{output}\n{cause}" if output else cause)

    def ends_within(self, seconds: float) -> bool:
        """Close its input, and wait for it to end by itself."""
        self.wake()
        with contextlib.suppress(OSError):
            self._input.close()
        deadline = perf_counter() + seconds
        while self._lines and not self._lines.has_ended and self.running:
            if (left := deadline - perf_counter()) < 0:
                break
            self._read(min(left, _TICK_SECONDS))
        self._error_reader.join(max(0, deadline - perf_counter()))
        return not self.running

    def stop(self) -> None:
        """Kill it and all that it started."""
        if self._stopped:
            return
        self._stopped = True
        self._stop_watching()
        self.wake()
        guard.kill_process_tree(self._guard.pid)
        self._guard.wait()
        with contextlib.suppress(OSError):
            self._input.close()
        self._error_reader.join(_SECONDS_TO_DRAIN)
        self._read_the_rest()
        if self._lines:
            self._lines.close()

    def _kill_for(self, fault: Fault) -> None:
        """Kill it from another thread. Whoever waits for it finds it gone, and is told why."""
        self._killed_for = fault
        guard.kill_process_tree(self._guard.pid)


def _suspend(processes: list[int], *, is_suspended: bool) -> None:
    if sys.platform == "win32":
        _each(processes, psutil.Process.suspend if is_suspended else psutil.Process.resume)
        return
    for process in processes:  # psutil would read two files for each
        with contextlib.suppress(OSError):
            os.kill(process, signal.SIGSTOP if is_suspended else signal.SIGCONT)


def _activity(process: psutil.Process) -> object:
    """Give what stays the same while a process waits. Windows calls every process running."""
    is_busy = process.status() == psutil.STATUS_RUNNING and sys.platform != "win32"
    return time.monotonic() if is_busy else (process.cpu_times(), process.num_ctx_switches())


def _each(processes: list[int], method: Callable[[psutil.Process], Answer]) -> list[Answer]:
    """Call a method of each process that is still there."""
    answers = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            answers.append(method(psutil.Process(process)))
    return answers
