"""Agent-against-agent evaluation for board-game AI. The public API is in docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import ArenaError, InputError
from .version import VERSION as __version__

if TYPE_CHECKING:
    from .accuracy import grade
    from .api import analyse, run
    from .games.position import Position, position
    from .results import Results, load
    from .tuning import Tuning, tune

# Imported on first use, so that `arena --help` and workers do not wait for pandas or Numba.
_HOMES = {
    "Position": "games.position",
    "Results": "results",
    "Tuning": "tuning",
    "analyse": "api",
    "grade": "accuracy",
    "load": "results",
    "position": "games.position",
    "run": "api",
    "tune": "tuning",
}

__all__ = [
    "ArenaError",
    "InputError",
    "Position",
    "Results",
    "Tuning",
    "__version__",
    "analyse",
    "grade",
    "load",
    "position",
    "run",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name in ("plots", "stats"):
        return importlib.import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'arena' has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
