"""Arena's processes: how many fit, how they start, and how they are paused and ended."""

import atexit
import contextlib
import ctypes
import gc
import math
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

# Every core already has a worker; libraries that start threads of their own would fight for them.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Over any other value, such as Dask's: a set of strings must have one order everywhere.
_HASH_ORDER = {"PYTHONHASHSEED": "0"}
_PR_SET_PDEATHSIG = 1
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def playing_environment() -> dict[str, str]:
    return _ONE_THREAD | dict(os.environ) | _HASH_ORDER


def python_command(code: str) -> list[str]:
    """Make the command that runs this code in a new Python, which finds the modules that we do."""
    search_path = [str(Path(entry).absolute()) for entry in sys.path]
    start = "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]"
    return [sys.executable, "-P", "-c", f"{start}; {code}", *search_path]


def start_process(
    command: Sequence[str], variables: Mapping[str, str] = {}, **how: Any
) -> "subprocess.Popen[bytes]":
    """Start one that plays, with pipes in and out. `variables` are defaults for its environment."""
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**variables, **playing_environment()},
        # Ctrl-C is for the parent alone, which then ends its children.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **how,
    )


def collect_less_often() -> None:
    """Searching libraries for garbage takes a quarter of the time to import them, and to exit."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def available_cores(root: Path = Path("/")) -> int:
    """Count those that this process may use, by its affinity and its Linux control groups."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *filter(None, map(_quota, _groups(root)))])


def _groups(root: Path) -> Iterator[Path]:
    """List its groups, and all above them. A container may see its own group as the top one."""
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except (OSError, ValueError):
        return
    for line in memberships:
        _, controllers, group = line.split(":", 2)  # version 2 names no controllers
        if not controllers or "cpu" in controllers.split(","):
            path = PurePosixPath(group.lstrip("/"))
            for mount in {controllers, controllers and "cpu"}:
                yield from (root / "sys/fs/cgroup" / mount / p for p in (path, *path.parents))


def _quota(group: Path) -> int | None:
    for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with contextlib.suppress(OSError, ValueError):  # no quota is "max" or -1
            quota, period = map(int, " ".join((group / f).read_text() for f in files).split())
            if quota > 0:
                return math.ceil(quota / period)
    return None


def die_with_parent(parent: int) -> None:
    """On Linux, end this process with its parent, whatever either is doing."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != parent:  # it has died already
            os._exit(1)


@contextlib.contextmanager
def without_interrupting() -> Iterator[None]:
    """On Linux, let a program on this core print all its lines before this thread reads any."""
    is_changed = False
    with contextlib.suppress(AttributeError, OSError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            is_changed = True
    try:
        yield
    finally:
        if is_changed:
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def take_standard_streams() -> tuple[int, int]:
    """Give new descriptors for stdin and stdout, which no printing or reading can disturb."""
    taken = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return taken
