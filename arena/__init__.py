"""Agent-against-agent evaluation for board-game AI. The public API is in docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

from .common.errors import ArenaError, InputError
from .common.version import VERSION as __version__

if TYPE_CHECKING:
    from .api import analyse as analyse
    from .api import run as run
    from .commands.accuracy.grading import grade as grade
    from .commands.ladder.run import ladder as ladder
    from .commands.tune.outcome import Tuning as Tuning
    from .commands.tune.run import tune as tune
    from .games.position import Position as Position
    from .games.position import position as position
    from .report.ladder.results import LadderResults as LadderResults
    from .report.results import Results as Results
    from .report.results import load as load

# Imported on first use, so that `arena --help` and workers do not wait for pandas or Numba.
_HOMES = {
    "LadderResults": "report.ladder.results",
    "Position": "games.position",
    "Results": "report.results",
    "Tuning": "commands.tune.outcome",
    "analyse": "api",
    "grade": "commands.accuracy.grading",
    "ladder": "commands.ladder.run",
    "load": "report.results",
    "position": "games.position",
    "run": "api",
    "tune": "commands.tune.run",
}

__all__ = ["ArenaError", "InputError", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name in ("plots", "stats"):
        return importlib.import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'arena' has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
