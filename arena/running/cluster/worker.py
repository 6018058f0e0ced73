"""A run on a Dask worker: its files, and the same worker processes as a local run has.

Playing in processes of our own keeps Dask's threads off each other's GIL, and lets a run take
its agents and their children away when it leaves.
"""

import functools
import pickle
import shutil
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path
from typing import Any

from arena.agent import agent_type
from arena.common.alarm import Alarm
from arena.common.errors import ArenaError
from arena.common.version import VERSION
from arena.games import find_game
from arena.running.workers.batch import Batch
from arena.running.workers.pool import LocalPool

from . import files

_IDLE_SECONDS = 30  # then the run is presumed dead; if it is not, its next call starts afresh
_POLL_SECONDS = 0.5

_runs: dict[str, "_RemoteRun"] = {}
_changing = threading.Lock()


def versions(game: str, types: list[str]) -> str:
    """Describe all that must be equal for two machines to play the same games."""
    parts = [f"{game} {find_game(game).version}"] if game else []
    parts += [f"{kind} {agent_type(kind).version}" for kind in types]
    return f"arena {VERSION} ({', '.join(parts)})"


def handle(action: str, worker: Any, *arguments: Any) -> tuple[str, Any]:
    """Check, call or leave, as the client asks. A worker with other versions refuses."""
    if action == "leave":
        _leave(arguments[0])
        return "ok", None
    run, needs, wanted, call = pickle.loads(arguments[0])
    try:
        found = versions(*needs)
    except ArenaError as error:
        found = f"arena {VERSION} ({error})"
    if found != wanted:
        return "refused", (worker.name, found)
    if action == "check":
        return "ok", None
    with _changing:
        if run not in _runs:
            _runs[run] = _RemoteRun(run, worker.state.nthreads, worker.local_directory)
        remote_run = _runs[run]
        remote_run.enter(arguments[1:])
    function, arguments = pickle.loads(call)
    return "ok", remote_run.call(function, arguments, functools.partial(_is_wanted, worker))


def _is_wanted(worker: Any) -> bool:
    """Say whether this task is not cancelled, since Dask cannot stop one that is under way."""
    task = worker.state.tasks.get(worker.get_current_task())
    return task is not None and task.state != "cancelled"


class _RemoteRun:
    def __init__(self, run: str, processes: int, scratch: str) -> None:
        self._run, self._calls = run, 0
        self._root = Path(tempfile.mkdtemp(prefix="arena-", dir=scratch))
        self._pool = LocalPool(processes)
        self._pool.start()
        self._timer: Alarm | None = None

    def enter(self, packed_files: tuple[bytes, ...]) -> None:
        self._calls += 1
        if self._timer:
            self._timer.cancel()
        for packed in packed_files:
            files.unpack(packed, self._root)

    def call(
        self, function: Any, arguments: tuple[Any, ...], is_wanted: Callable[[], bool]
    ) -> bytes:
        moved = [files.relocated(a, self._root) if isinstance(a, Batch) else a for a in arguments]
        patience = _IDLE_SECONDS
        try:
            future = self._pool.submit(function, *moved)
            while wait([future], _POLL_SECONDS).not_done:
                if not is_wanted():
                    patience = 0
                    raise ArenaError("the cluster cancelled some games")
            return pickle.dumps((future.result(), None))
        except (ArenaError, RuntimeError) as error:
            return pickle.dumps((None, error))
        finally:
            with _changing:
                self._calls -= 1
                if not self._calls:
                    leaving = threading.Thread(target=_leave, args=[self._run], daemon=True)
                    self._timer = Alarm(patience, leaving.start)

    def close(self) -> None:
        self._pool.close()
        shutil.rmtree(self._root, ignore_errors=True)


def _leave(run: str) -> None:
    with _changing:
        remote_run = _runs.pop(run, None)
    if remote_run:
        remote_run.close()
