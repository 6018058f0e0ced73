"""Letting an agent think while the window goes on answering."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from .session import Answer, Question

_POLL_SECONDS = 0.02


class Background:
    """One question at a time. Only `close` ever waits."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._running: tuple[Question[Any], Future[Any]] | None = None
        self._then: Callable[[Any], None] | None = None

    @property
    def busy(self) -> bool:
        return self._running is not None

    def start(self, question: Question[Answer], then: Callable[[Answer], None]) -> None:
        assert not self.busy
        self._running, self._then = (question, self._thread.submit(question.ask)), then

    def abandon(self) -> None:
        """The answer is no longer wanted."""
        self._then = None

    def poll(self) -> None:
        """Hand over the answer, in the caller's thread, if it has come."""
        if self._running is None:
            return
        question, future = self._running
        if future.done():
            self._running = None
            if self._then:
                self._then(future.result())
        elif self._then is None:
            question.agent.interrupt()  # at every poll: a search that had not begun would miss it

    def close(self) -> None:
        self.abandon()
        while self._running:
            self.poll()
            wait([self._running[1]] if self._running else [], _POLL_SECONDS)
        self._thread.shutdown()
