"""Finding agent types through the `arena.agents` entry points, ours and anyone's alike."""

import functools
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from arena.common.errors import ArenaError
from arena.common.text import pick
from arena.native.jit import share_with_numba

from .base import Agent


@functools.cache
def _entries() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="arena.agents")}


def agent_type_names() -> list[str]:
    return list(_entries())


@functools.cache
def agent_type(name: str) -> type[Agent[Any]]:
    entry = _entries()[pick("agent type", name, _entries())]
    try:
        loaded = entry.load()
    except Exception as error:
        raise ArenaError(
            f"agent type {name!r} ({entry.value}) cannot be loaded: {error}"
        ) from error
    if not (isinstance(loaded, type) and issubclass(loaded, Agent)):
        raise ArenaError(f"agent type {name!r} ({entry.value}) is not an arena.agent.Agent")
    share_with_numba()
    return loaded
