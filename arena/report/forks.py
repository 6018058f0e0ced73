"""Doing independent jobs on other cores, in copies of this process, where copying it is safe.

A copy has Matplotlib and the results already; a new process would take longer to load them than
to draw. Elsewhere nothing is done here, and the caller does every job itself.
"""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from arena.common.processes import available_cores, die_with_parent

Job = TypeVar("Job")

_MOST_FORKS = 8


@contextlib.contextmanager
def in_forks(work: Callable[[Job], None], jobs: Sequence[Job]) -> Iterator[list[Job]]:
    """Work on the jobs during the `with`. After it, the list holds those that were done."""
    count = min(available_cores(), len(jobs), _MOST_FORKS)
    shares: dict[int, Sequence[Job]] = {}  # by process
    done: list[Job] = []
    try:
        for number in range(count if count > 1 and _can_fork() else 0):
            share = jobs[number::count]
            with contextlib.suppress(OSError):  # no room for another process
                shares[_fork(work, share)] = share
        yield done
        for process in list(shares):
            _, status = os.waitpid(process, 0)
            share = shares.pop(process)
            done += share if status == 0 else []
    finally:
        for process in shares:
            with contextlib.suppress(OSError):
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)


def _can_fork() -> bool:
    """A copy would wait for ever for a lock that another thread held, as may any on macOS."""
    hears_of_children = sys.platform == "linux" and not signal.getsignal(signal.SIGCHLD)
    return hears_of_children and threading.active_count() == 1


def _fork(work: Callable[[Job], None], jobs: Sequence[Job]) -> int:
    """A failure is silent: it recurs, and is explained, when the caller does the job."""
    parent = os.getpid()
    if child := os.fork():
        return child
    try:
        die_with_parent(parent)  # whose lock on the folder ends with it
        for job in jobs:
            work(job)
        os._exit(0)
    finally:
        os._exit(1)
