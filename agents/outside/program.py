"""A running outside program: lines in and out, with deadlines, and its last output."""

import contextlib
import enum
import os
import queue
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, TypeVar

import psutil

from arena.agent import Fault
from arena.agent.base import FaultKind
from arena.common import guard
from arena.common.alarm import Alarm
from arena.common.guard import EXIT_REPORT
from arena.common.processes import start_process
from arena.common.text import ending

_OUTPUT_SHOWN = 2000  # characters
_OUTPUT_KEPT = 5 * _OUTPUT_SHOWN  # bytes: more than that, in any script
_LONGEST_LINE = 2**16
_MOST_REPLIES_WAITING = 1000
_SECONDS_TO_DRAIN = 1.0
_QUICK_SECONDS, _SECONDS_FOR_A_QUICK_OPPONENT = 0.001, 0.02
_SECONDS_TO_SETTLE = 1.0  # for what a program does after its game, before it is paused
_SECONDS_TO_BE_IDLE = 0.02
_MEMORY_POLL_SECONDS = 0.02
_LISTING_SECONDS = 0.5  # listing descendants is dear, so it is done less often than measuring them
_ENVIRONMENT = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",  # an edit within the same second would go unnoticed
}

Answer = TypeVar("Answer")

Reader = Callable[[bytes], bytes | None]
"""Gives the reply in a line of stdout, None for mere output, or b"" for a line that it has used."""

_MOST_BYTES = 2**20  # from one `take` to the next
_SECONDS_TO_CATCH_UP = 1.0
_NAP_SECONDS = 0.0005


class Interrupted(Exception):
    """Another thread has called off the wait for a reply."""


class _Event(enum.Enum):
    HUNG_UP = enum.auto()
    INTERRUPTED = enum.auto()


class Program:
    """Threads read all that it writes, so printing never blocks it.

    `reader` is None for a program that replies elsewhere than on stdout. Its guard writes to the
    descriptor `open_log` which files it opens.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        memory_limit: int | None,
        reader: Reader | None,
        transcript: "Transcript | None",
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
        self._inbox: queue.SimpleQueue[bytes | _Event] = queue.SimpleQueue()
        self._errors = self._chatter = b""
        self._stopped = self._hung_up = False
        self._paused: list[int] = []  # processes
        self._killed_for: Fault | None = None
        self._pause: Alarm | None = None
        self._waiting_since: float | None = None  # for its opponent
        self._last_wait = _QUICK_SECONDS  # the longest of late: it halves at each turn
        self._memory_limit = memory_limit or 0
        self._memory_watch: Alarm | None = None
        self._processes, self._listed = list[int](), 0.0  # whose memory counts, and since when
        self._readers: list[threading.Thread] = []
        if transcript:
            transcript.pipe = self._error_stream
        self._in_background(self._read_errors)
        self.wake()
        if reader and self._guard.stdout:
            self.listen(self._guard.stdout, reader)

    @property
    def running(self) -> bool:
        return not (self._stopped or self._killed_for) and self._readers[0].is_alive()

    def listen(self, stream: IO[bytes], reader: Reader) -> None:
        """Take replies from this stream, and close it at its end."""
        self._in_background(lambda: self._read_replies(stream, reader))

    def send(self, lines: str, seconds: float) -> None:
        """Write to its stdin. If it is dead, or does not read in time, `receive` will say so."""
        assert self._guard.stdin
        self.wake()
        with Alarm(seconds, self._not_reading), contextlib.suppress(OSError, ValueError):
            self._guard.stdin.write(f"{lines}\n".encode())
            self._guard.stdin.flush()

    def rest(self) -> None:
        """Stop watching it until `wake`, and soon give it no processor time."""
        self._stop_watching_memory()
        self._pause_after(_SECONDS_TO_SETTLE)

    def pause(self) -> None:
        """Give it no processor time until `wake`, so that it cannot think on another's clock."""
        self._waiting_since = time.perf_counter()
        if self._last_wait < _QUICK_SECONDS:  # pausing would take as long as the opponent does
            self._pause_after(_SECONDS_FOR_A_QUICK_OPPONENT)
        else:
            self._pause_now()

    def _pause_after(self, seconds: float) -> None:
        if not self._pause:
            self._pause = Alarm(seconds, self._pause_now)

    def _pause_now(self) -> None:
        if not self._paused:  # the guard itself goes on watching
            self._paused = guard.descendants(self._guard.pid)
            _each(self._paused, psutil.Process.suspend)

    def wake(self) -> None:
        if self._waiting_since:
            waited, self._waiting_since = time.perf_counter() - self._waiting_since, None
            self._last_wait = max(waited, self._last_wait / 2)
        if self._memory_limit and not (self._memory_watch or self._stopped):
            self._memory_watch = Alarm(_MEMORY_POLL_SECONDS, self._check_memory, repeats=True)
        if self._pause:
            self._pause.cancel()
            self._pause = None
        if self._paused:
            _each(self._paused, psutil.Process.resume)
            self._paused = []

    def receive(self, seconds: float) -> bytes | None:
        """Give the next reply, or None if none comes in time. Raises `Fault` if none ever will."""
        if self._killed_for:
            raise self.failure("crash", "it was killed")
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

    def wait_until_idle(self, seconds: float) -> None:
        """Wait for a program that never says that it is ready, until it waits for its input."""
        deadline, before = time.monotonic() + seconds, None
        while self.running and time.monotonic() < deadline:
            activity = _each(guard.descendants(self._guard.pid), _activity)
            if activity and activity == before:
                return
            before = activity
            time.sleep(_SECONDS_TO_BE_IDLE)

    def discard_replies(self) -> None:
        """Drop whatever came before a question, since it is no answer to it."""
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
        errors, _, exit_report = self._errors.decode(errors="replace").partition(guard.EXIT_REPORT)
        streams = (self._chatter.decode(errors="replace"), errors)
        output = "".join(ending(text, _OUTPUT_SHOWN) for text in streams).strip()
        if self._killed_for:
            kind, cause = self._killed_for.kind, self._killed_for.detail
        elif exit_report and kind == "crash":
            cause = exit_report.splitlines()[0]
        return Fault(kind, f"its last output was:\n{output}\n{cause}" if output else cause)

    def ends_within(self, seconds: float) -> bool:
        """Close its input, and wait for it to end by itself."""
        assert self._guard.stdin
        self.wake()
        with contextlib.suppress(OSError):
            self._guard.stdin.close()
        self._readers[0].join(seconds)
        return not self.running

    def stop(self) -> None:
        """Kill it and all that it started."""
        if self._stopped:
            return
        self._stopped = True
        self.wake()
        self._stop_watching_memory()
        assert self._guard.stdin
        guard.kill_process_tree(self._guard.pid)
        self._guard.wait()
        with contextlib.suppress(OSError):
            self._guard.stdin.close()
        for reader in self._readers:
            reader.join(_SECONDS_TO_DRAIN)

    def _check_memory(self) -> None:
        if not self._processes or time.monotonic() - self._listed > _LISTING_SECONDS:
            self._processes, self._listed = guard.descendants(self._guard.pid), time.monotonic()
        used = _each(self._processes, psutil.Process.memory_info)
        if sum(memory.rss for memory in used) > self._memory_limit:
            limit = f"{self._memory_limit / 2**20:,.0f} MB"
            self._kill_for(Fault("crash", f"it used more memory than the limit of {limit}"))

    def _stop_watching_memory(self) -> None:
        if self._memory_watch:
            self._memory_watch.cancel()
            self._memory_watch = None

    def _not_reading(self) -> None:
        self._kill_for(Fault("timeout", "it has stopped reading its input: read every line"))

    def _kill_for(self, fault: Fault) -> None:
        """Kill it from another thread. Whoever waits for it finds it gone, and is told why."""
        self._killed_for = fault
        guard.kill_process_tree(self._guard.pid)

    def _in_background(self, read: Callable[[], None]) -> None:
        self._readers.append(threading.Thread(target=read, daemon=True))
        self._readers[-1].start()

    @property
    def _error_stream(self) -> IO[bytes]:
        stream = self._guard.stderr or self._guard.stdout
        assert stream
        return stream

    def _read_errors(self) -> None:
        with self._error_stream as stream:
            read = self._transcript.read_from if self._transcript else os.read
            while chunk := read(stream.fileno(), _LONGEST_LINE):
                self._errors = (self._errors + chunk)[-_OUTPUT_KEPT:]

    def _read_replies(self, stream: IO[bytes], reader: Reader) -> None:
        with stream, contextlib.suppress(OSError):
            for line in _lines(stream):
                if (reply := reader(line)) is None:
                    self._chatter = (self._chatter + line)[-_OUTPUT_KEPT:]
                    if self._transcript:
                        self._transcript.add(line)
                elif reply:
                    self._inbox.put(reply)
                while self._inbox.qsize() > _MOST_REPLIES_WAITING and not self._stopped:
                    time.sleep(0.001)
        self._hung_up = True
        self._inbox.put(_Event.HUNG_UP)


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Give each line as soon as it has ended, with LF, CR LF or CR."""
    unfinished, ended_with_cr = b"", False
    while chunk := stream.read1(_LONGEST_LINE):  # type: ignore[attr-defined]
        lines = (unfinished + chunk.removeprefix(b"\n" * ended_with_cr)).splitlines(keepends=True)
        ended_with_cr = chunk.endswith(b"\r")
        is_whole = chunk.endswith((b"\n", b"\r")) or len(lines[-1]) >= _LONGEST_LINE
        unfinished = b"" if is_whole else lines.pop()
        yield from lines
    if unfinished:
        yield unfinished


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
