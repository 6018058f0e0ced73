"""What the sampling agents share: working in rounds, between which they can be stopped."""

import math
from collections.abc import Iterator
from time import perf_counter

from arena.agent import Agent, Randomness
from arena.agent.base import OptionsT


class Sampler(Agent[OptionsT]):
    _interrupted = False

    @property
    def randomness(self) -> Randomness:
        return "seeded"

    def interrupt(self) -> None:
        self._interrupted = True

    def rounds(self, total: int, sizes: Iterator[int], *limits: float | None) -> Iterator[int]:
        """Split `total` into rounds, ending early at the shortest of the time limits."""
        self._interrupted = False
        deadline = perf_counter() + min(filter(None, limits), default=math.inf)
        while total > 0:
            yield (size := min(next(sizes), total))
            total -= size
            if self._interrupted or perf_counter() >= deadline:
                return
