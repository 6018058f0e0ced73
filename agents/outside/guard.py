"""The parent of an outside program: caps its memory, and lets nothing that it starts live on.

A program stuck in C code cannot notice that arena has died, so this separate process does. It is
run as a script, without site-packages, to start quickly.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time

LAST_WORDS = "\0arena: "
"""Put before the guard's one line on stderr, which says how the program ended."""

_POLL_SECONDS = 0.1
_MEMORY_POLL_SECONDS = 0.02
_CENSUS_SECONDS = 0.5  # listing descendants is dear, so it is done less often than weighing them
_SWEEPS = 50
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def kill_family(guard: int) -> None:
    """Kill every descendant of a guard, and then the guard."""
    import psutil

    with contextlib.suppress(psutil.Error):
        # Some may be starting others meanwhile.
        for _ in range(_SWEEPS):
            alive = False
            for process in psutil.Process(guard).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    alive |= process.status() != psutil.STATUS_ZOMBIE
                    process.kill()
            if not alive:
                break
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(guard, signal.SIGTERM)
        else:
            os.killpg(guard, signal.SIGKILL)


def _guard(owner: int, memory_limit: int, command: list[str]) -> str:
    """Run the program until it, or its owner, ends. Returns what became of it."""
    tie_to_guard = None
    if sys.platform == "linux":
        prctl = ctypes.CDLL(None).prctl
        prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans become our children, not init's

        def tie_to_guard() -> None:
            prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)

    try:
        program = subprocess.Popen(command, stdin=0, stdout=1, stderr=2, preexec_fn=tie_to_guard)
    except OSError as error:
        return f"{command[0]} cannot be started: {error.strerror}"
    waiter = threading.Thread(target=program.wait, daemon=True)
    waiter.start()
    if not memory_limit:
        waiter.join(_POLL_SECONDS)  # a short game is over before psutil is needed
    return _watch(waiter, owner, memory_limit) or _ending(program.wait())


def _watch(waiter: threading.Thread, owner: int, memory_limit: int) -> str | None:
    """Wait for the program's end, or for a reason to end it."""
    import psutil

    family, counted = [], 0.0
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(owner)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            if not waiter.is_alive():
                return None
            if memory_limit and time.monotonic() - counted > _CENSUS_SECONDS:
                family, counted = psutil.Process().children(recursive=True), time.monotonic()
            used = 0
            for process in family:
                with contextlib.suppress(psutil.Error):
                    used += process.memory_info().rss
            if used > memory_limit:
                return f"it used more memory than the limit of {memory_limit / 2**20:,.0f} MB"
            waiter.join(_MEMORY_POLL_SECONDS if memory_limit else _POLL_SECONDS)
    return "arena has ended"


def _ending(status: int) -> str:
    if status >= 0:
        return f"its process exited with status {status}"
    return f"its process was killed by signal {-status} ({signal.strsignal(-status)})"


if __name__ == "__main__":
    _psutil_folder, _owner, _memory_limit, *_command = sys.argv[1:]
    sys.path.append(_psutil_folder)
    try:
        _verdict = _guard(int(_owner), int(_memory_limit), _command)
        os.write(2, f"{LAST_WORDS}{_verdict}\n".encode(errors="replace"))
    finally:
        kill_family(os.getpid())
