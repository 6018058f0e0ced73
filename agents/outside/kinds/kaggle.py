"""A ConnectX submission, run as Kaggle's runner does."""

import functools
import inspect
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.games import Game
from arena.games.clock import TimeControl

from .kind import Failure, Kind, Player, Text, Turn, is_named, parameters, required_arguments

GAME = "connect4"
SECONDS_PER_MOVE, OVERAGE_SECONDS = 2, 60
_CONFIGURATION = {"agentTimeout": 60, "episodeSteps": 1000, "runTimeout": 1200}
_OBSERVATION = "obs(erv|[^a-z]|$)"  # how an agent names its first argument


class Struct(dict[str, Any]):
    """Readable by key or by attribute."""

    def __init__(self, **entries: Any) -> None:
        super().__init__(entries)
        self.__dict__ = self

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy must be built by `__init__` too, or it would have keys and no attributes."""
        return type(self), (), None, None, iter(dict.items(self))


class Kaggle(Kind):
    """A Kaggle ConnectX submission file."""

    clock = TimeControl(SECONDS_PER_MOVE, bank=OVERAGE_SECONDS)
    wanted = "its last function must be like agent(observation, configuration)"
    about_file = "The submission. Its last function plays, unless named: main.py:my_agent"

    @staticmethod
    def plays_only(game: Game) -> str:
        return "" if game.family == GAME else GAME

    @staticmethod
    def is_in(text: Text) -> bool:
        agents = [f for f in text.functions if f.name != "choose" and is_named(f, 0, _OBSERVATION)]
        # As the last function, it may well have a helper that is called `choose`.
        is_last = bool(agents) and agents[-1] is text.functions[-1]
        is_before_a_helper = bool(agents) and required_arguments(text.functions[-1]) > 2
        return is_last or (is_before_a_helper and not text.has_arena_agent)

    @staticmethod
    def is_object(agent: object) -> bool:
        return any(re.match(_OBSERVATION, first.lstrip("_")) for first in parameters(agent)[:1])

    def add_to_path(self, folders: list[str]) -> None:
        sys.path += folders  # on Kaggle, an installed module comes before the submission's own

    def load(self) -> Any:
        # It is no module there, and so has no name.
        script = self.importer.modules["arena_user_submission"] = ModuleType("submission")
        (namespace := vars(script)).clear()
        self.importer.run_file(Path(self.source.file), namespace)
        callables = [name for name, value in namespace.items() if callable(value)]
        agent = self.pick(namespace, callables if self.source.name else callables[-1:])
        is_function = inspect.isfunction(agent)
        if is_function and agent.__code__.co_argcount - len(agent.__defaults__ or ()) > 2:
            label = self.source.label
            raise Failure(
                f"{agent.__name__} needs more than (observation, configuration). Kaggle plays a "
                f"file's last function: move the agent to the end, or name it as {label}:NAME"
            )
        return agent

    def player(self, agent: Any, seed: int, seat: int) -> Player:
        return functools.partial(self._play, agent)

    def _play(self, agent: Any, turn: Turn) -> int:
        position, seconds = turn.position, round(turn.budget, 6)
        observation = Struct(
            remainingOverageTime=turn.bank,
            step=len(position.history),
            board=position.board.ravel().tolist(),
            mark=position.to_move,
        )
        # Agents take up to a second off `timeout`, and break if too little is left.
        times = {"actTimeout": seconds, "timeout": max(seconds, SECONDS_PER_MOVE)}
        rows, columns = position.game.shape
        board = {"rows": rows, "columns": columns, "inarow": len(position.game.lines[0])}
        configuration = Struct(**board, **_CONFIGURATION, **times, __raw_path__=self.source.file)
        count = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2
        column = agent(*(observation, configuration)[:count])
        if column is None:
            return 0
        if type(column) is bool or not isinstance(column, int):
            detail = f"it answered {column!r}, and Kaggle takes only a Python int: use int(...)"
            raise Failure(detail, "illegal_move")
        return int(column)
