"""The parent of an outside program: says how it ended, and lets nothing that it starts live on.

A program stuck in C code cannot notice that arena has died, so this separate process does. It is
run as a script, without site-packages, to start quickly.
"""

import contextlib
import ctypes
import os
import queue
import signal
import subprocess
import sys
import threading

EXIT_REPORT = "\0arena: "
"""Put before the guard's one line on stderr, which says how the program ended."""

_POLL_SECONDS = 0.25
_MOST_KILLED = 100_000
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def kill_descendants(root: int) -> None:
    killed: set[int] = set()
    # Some may be starting others meanwhile.
    while len(killed) < _MOST_KILLED and (new := set(descendants(root)) - killed):
        killed |= new
        for process in new:
            with contextlib.suppress(OSError):
                os.kill(process, getattr(signal, "SIGKILL", signal.SIGTERM))


def kill_process_tree(guard: int) -> None:
    """Kill every descendant of a guard, and then the guard."""
    kill_descendants(guard)
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(guard, signal.SIGTERM)
        else:
            os.killpg(guard, signal.SIGKILL)


def descendants(root: int) -> list[int]:
    """Linux lists each thread's children, where psutil would search all the machine's processes."""
    if not os.path.exists(f"/proc/{root}/task/{root}/children"):  # noqa: PTH110
        import psutil

        with contextlib.suppress(psutil.Error):
            return [process.pid for process in psutil.Process(root).children(recursive=True)]
        return []
    tree = [root]
    for process in tree:  # which grows
        with contextlib.suppress(OSError):
            for thread in os.listdir(f"/proc/{process}/task"):  # noqa: PTH208
                with open(f"/proc/{process}/task/{thread}/children") as children:  # noqa: PTH123
                    tree += map(int, children.read().split())
    return tree[1:]


def _guard(owner: int, log: int, command: list[str]) -> str:
    """Run the program until it, or its owner, ends. Returns what became of it."""
    opens = __import__("opens")  # beside this file, which is in no package here
    listeners: queue.SimpleQueue[int | None] = queue.SimpleQueue()
    ending: list[str] = []

    # A thread of its own, since the filter holds up the thread that sets it, too.
    def run() -> None:
        listeners.put(listener := opens.filter_this_thread())
        if listener is None and log >= 0:
            os.write(log, opens.UNSEEN + b"\0")
        ending.append(_run(command))

    runner = threading.Thread(target=run, daemon=True)
    runner.start()
    if (listener := listeners.get()) is not None:
        threading.Thread(target=opens.serve, args=(listener, log), daemon=True).start()
    while runner.is_alive():
        if _has_ended(owner):
            return "arena has ended"
        runner.join(_POLL_SECONDS)
    return ending[0]


def _run(command: list[str]) -> str:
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
    return _ending(program.wait())


def _has_ended(owner: int) -> bool:
    if sys.platform != "win32" and os.getppid() == owner:
        return False
    import psutil

    try:
        return psutil.Process(owner).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _ending(status: int) -> str:
    if status >= 0:
        return f"its process exited with status {status}"
    return f"its process was killed by signal {-status} ({signal.strsignal(-status)})"


if __name__ == "__main__":
    _psutil_folder, _owner, _log, *_command = sys.argv[1:]
    sys.path += [_psutil_folder, os.path.dirname(__file__)]  # noqa: PTH120
    try:
        _report = _guard(int(_owner), int(_log), _command)
        os.write(2, f"{EXIT_REPORT}{_report}\n".encode(errors="replace"))
    finally:
        kill_process_tree(os.getpid())
