"""Holding an outside program to its `memory_limit`, while it plays and at no cost otherwise."""

import contextlib
import threading
import time
from collections.abc import Callable

import psutil

_POLL_SECONDS = 0.02
_LISTING_SECONDS = 0.5  # listing descendants is dear, so it is done less often than measuring them


class MemoryWatch:
    """Calls `exceeded`, once, if the descendants of process `root` hold more than `limit` bytes."""

    def __init__(self, root: int, limit: int, exceeded: Callable[[], None]) -> None:
        self._root, self._limit, self._exceeded = root, limit, exceeded
        self._ended = False
        self.active = threading.Event()
        self.active.set()
        threading.Thread(target=self._watch, daemon=True).start()

    def end(self) -> None:
        self._ended = True
        self.active.set()

    def _watch(self) -> None:
        descendants: list[psutil.Process] = []
        counted = 0.0
        with contextlib.suppress(psutil.NoSuchProcess):
            root = psutil.Process(self._root)
            while self.active.wait() and not self._ended:
                if not descendants or time.monotonic() - counted > _LISTING_SECONDS:
                    descendants, counted = root.children(recursive=True), time.monotonic()
                if sum(map(_resident_bytes, descendants)) > self._limit:
                    self._exceeded()
                    return
                time.sleep(_POLL_SECONDS)


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0
