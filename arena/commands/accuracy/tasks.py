"""Spreading grading over workers, so that their number changes no answer."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from arena.common.progress import Progress
from arena.running.workers.pool import Pool

Item = TypeVar("Item")

_TASKS_AHEAD = 4  # for each worker


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def in_order(
    pool: Pool, function: Callable[..., list[Item]], tasks: Iterable[tuple[Any, ...]]
) -> Iterator[Item]:
    """Yield the items of each task's answer in order. Closing it drops the remaining tasks."""
    futures = (pool.submit(function, *task) for task in tasks)
    waiting = collections.deque(itertools.islice(futures, _TASKS_AHEAD * pool.workers))
    try:
        while waiting:
            waiting.extend(itertools.islice(futures, 1))
            yield from waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


def gather(items: Iterable[Item], most: int, *, unit: str, progress: bool) -> list[Item]:
    """Collect the first `most` items. Their costs vary, so the progress shows no time left."""
    gathered: list[Item] = []
    with Progress(most, shown=progress, unit=unit) as shown:
        for item in itertools.islice(items, most):
            gathered.append(item)
            shown.update(len(gathered), most)
    return gathered
