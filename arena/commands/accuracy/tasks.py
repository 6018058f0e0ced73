"""Spreading grading over workers, so that their number changes no answer."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TypeVar

from arena.common.progress import Progress

Item = TypeVar("Item")


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def gather(items: Iterable[Item], most: int, *, unit: str, progress: bool) -> list[Item]:
    """Collect the first `most` items. Their costs vary, so the progress shows no time left."""
    gathered: list[Item] = []
    with Progress(most, shown=progress, unit=unit) as shown:
        for item in itertools.islice(items, most):
            gathered.append(item)
            shown.update(len(gathered), most)
    return gathered
