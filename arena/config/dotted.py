"""Reaching inside a value by a dotted path, such as `weights.2`. Lists count from 1."""

from collections.abc import Sequence
from typing import Any

from arena.common.text import plural, shorten


def get(value: Any, path: Sequence[str]) -> Any:
    for step in path:
        value = value.get(step) if isinstance(value, dict) else value[_index(value, step)]
    return value


def replaced(value: Any, path: Sequence[str], new: Any) -> Any:
    """A copy of `value` with `new` at `path`. Raises ValueError where the path leads nowhere."""
    if not path:
        return new
    step, rest = path[0], path[1:]
    if isinstance(value, dict) or (value is None and not step.isdecimal()):
        entries = dict(value or {})
        return entries | {step: replaced(entries.get(step), rest, new)}
    index = _index(value, step)
    return [*value[:index], replaced(value[index], rest, new), *value[index + 1 :]]


def _index(value: Any, step: str) -> int:
    if not isinstance(value, list | tuple):
        raise ValueError(f"{shorten(str(value))} has no part {step!r}")
    if not (step.isdecimal() and 1 <= int(step) <= len(value)):
        raise ValueError(
            f"there is no item {step!r}: the list has {plural(len(value), 'item')}, counted from 1"
        )
    return int(step) - 1
