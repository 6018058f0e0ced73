"""Worker processes on this machine.

They are started as plain programs, not through `multiprocessing`: that needs no `fork`, no
`__main__` guard in the user's script, and no helper process that could be left behind.

Each message through a worker's pipes is its length, and then its bytes. A worker that is stuck or
crashes writes a last report in place of a reply, and ends.
"""

import contextlib
import logging
import pickle
import queue
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from time import monotonic
from typing import IO, Any, Protocol, Self, TypeVar

from arena.common.errors import ArenaError, CodeFailure, InputError, warn_once
from arena.common.processes import available_cores, python_command, start_process
from arena.usercode.functions import culprit_in

REPORT_START = b"Timeout "  # as `faulthandler` begins its own
_LENGTH_BYTES = len(REPORT_START)  # eight: as a length, that would be impossibly large
_CRASH_START = b"Fatal Py"

log = logging.getLogger(__name__)
Answer = TypeVar("Answer")

MAX_JOBS = 1024
_TRIES = 3
_POLL_SECONDS = 0.25
_SECONDS_TO_EXIT = 13  # a little longer than a worker takes to tidy up
_KILLED = -9  # the exit status of a process that the system ends for its memory
_START = (
    "from arena.common.processes import collect_less_often; collect_less_often(); "
    "from arena.running.workers.process import serve; serve()"
)


class Crashed(EOFError):
    """A worker has died. Its text names the user's function that was running, if one was."""


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES) + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    if (header := pipe.read(_LENGTH_BYTES)) == REPORT_START:
        raise _stuck_error(pipe.read().decode(errors="replace"))
    if header == _CRASH_START:
        raise Crashed(culprit_in(pipe.read().decode(errors="replace")))
    length = int.from_bytes(header)
    message = pipe.read(length)
    if not length or len(message) < length:
        raise EOFError
    return message


def _stuck_error(report: str) -> ArenaError:
    """Make the error from what a worker wrote after REPORT_START."""
    culprit = report
    if report.startswith("("):
        culprit = culprit_in(report) or "a heuristic or a plug-in"
    return CodeFailure(
        f"{culprit} does not return, so the run was stopped; the finished games are stored. "
        "Look for an endless loop, and load anything slow at the top of its file"
    )


class Pool(Protocol):
    """Somewhere to run module-level functions: this machine, or a cluster."""

    @property
    def workers(self) -> int: ...

    def submit(self, function: Callable[..., Answer], *arguments: Any) -> Future[Answer]: ...


def result_of(task: Future[Answer]) -> Answer:
    """Wait for a task's result. Unlike a plain wait, this hears Ctrl-C on Windows too."""
    while wait([task], _POLL_SECONDS).not_done:
        pass
    return task.result()


def worker_count(jobs: int | None) -> int:
    if jobs is not None and jobs not in range(1, MAX_JOBS + 1):
        raise InputError(f"--jobs must be from 1 to {MAX_JOBS}, not {jobs!r}")
    return int(jobs or available_cores())


class _Process:
    def __init__(self) -> None:
        self._popen = start_process(python_command(_START))

    def call(self, request: bytes) -> bytes:
        assert self._popen.stdin and self._popen.stdout
        send(self._popen.stdin, request)
        return receive(self._popen.stdout)

    def hang_up(self) -> None:
        assert self._popen.stdin
        with contextlib.suppress(OSError):
            self._popen.stdin.close()

    def end(self, deadline: float) -> int:
        self.hang_up()
        try:
            self._popen.wait(max(0, deadline - monotonic()))
        except subprocess.TimeoutExpired:
            self._popen.kill()
        assert self._popen.stdout
        self._popen.stdout.close()
        return self._popen.wait()


_spare: list[_Process] = []


@contextlib.contextmanager
def spare_worker() -> Iterator[None]:
    """Start a worker on an idle core now, for a pool that may be opened meanwhile to take over."""
    if available_cores() > 1:
        _spare.append(_Process())
    try:
        yield
    finally:
        while _spare:
            _spare.pop().end(deadline=0)


class LocalPool:
    """Workers start with the first call, or with `start`. One that dies is replaced."""

    def __init__(self, jobs: int | None = None) -> None:
        self.workers = worker_count(jobs)
        self._calls: queue.SimpleQueue[tuple[Future[Any], bytes] | None] = queue.SimpleQueue()
        self._processes: list[_Process] = []
        self._changing, self._warning = threading.Lock(), threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._changing:
            self._closed = True
        for process in self._processes:
            self._calls.put(None)
            process.hang_up()
        deadline = monotonic() + _SECONDS_TO_EXIT
        for process in self._processes:
            process.end(deadline)

    def start(self) -> None:
        for slot in range(len(self._processes), self.workers):
            self._processes.append(_spare.pop() if _spare else _Process())
            threading.Thread(target=self._feed, args=(slot,), daemon=True).start()

    def submit(self, function: Callable[..., Answer], *arguments: Any) -> Future[Answer]:
        self.start()
        future: Future[Answer] = Future()
        self._calls.put((future, pickle.dumps((function, arguments))))
        return future

    def _feed(self, slot: int) -> None:
        while (call := self._calls.get()) is not None:
            future, request = call
            if not future.set_running_or_notify_cancel():
                continue
            try:
                answer, error, warnings = pickle.loads(self._call(slot, request))
            except Exception as failure:
                answer, error, warnings = None, failure, []
            for warning in warnings:
                with self._warning:  # or two threads could both find it unsaid
                    warn_once(warning)
            if error is None:
                future.set_result(answer)
            else:
                future.set_exception(error)

    def _call(self, slot: int, request: bytes) -> bytes:
        for _ in range(_TRIES):
            try:
                return self._processes[slot].call(request)
            except ArenaError:  # it was stuck, and has ended itself
                self._replace(slot)
                raise
            except (EOFError, OSError, ValueError) as error:
                culprit = str(error) if isinstance(error, Crashed) else ""
                status = self._replace(slot)
                log.warning("a worker died (exit status %s); another takes over its work", status)
        if culprit:
            cause = f"because {culprit} crashes"
        elif status == _KILLED:
            cause = "perhaps for lack of memory: try again with fewer --jobs"
        else:
            cause = "perhaps because a game's rules, a heuristic or a plug-in crashes or exits"
        raise (CodeFailure if culprit else ArenaError)(
            f"workers died {_TRIES} times on the same work, {cause}. What was finished is stored"
        )

    def _replace(self, slot: int) -> int:
        """Start a new worker in a slot, and give the exit status of the old one."""
        with self._changing:
            if self._closed:
                raise ArenaError("the workers were stopped")
            status = self._processes[slot].end(monotonic() + _SECONDS_TO_EXIT)
            self._processes[slot] = _Process()
        return status
