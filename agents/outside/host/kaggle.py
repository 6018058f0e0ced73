"""Running a ConnectX submission as Kaggle's runner does."""

import ast
import functools
import inspect
import sys
from pathlib import Path
from types import CodeType
from typing import Any, cast

from .interface import Failure, Pipes, Player, Source, Turn, loaded_once
from .modules import MainModule

GAME = "connect4"
SECONDS_PER_MOVE, OVERAGE_SECONDS = 2, 60

_FOLDER_ON_KAGGLE = "/kaggle_simulations/agent"
_CONFIGURATION = {"agentTimeout": 60, "episodeSteps": 1000, "runTimeout": 1200}


class Struct(dict[str, Any]):
    """Readable by key or by attribute."""

    def __init__(self, **entries: Any) -> None:
        super().__init__(entries)
        self.__dict__ = self

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy must be built by `__init__` too, or it would have keys and no attributes."""
        return type(self), (), None, None, iter(dict.items(self))


class Loader:
    def __init__(self, source: Source, pipes: Pipes) -> None:
        self._source = source
        sys.path += source.folders
        self._agent = loaded_once(source, source.unpickled if source.pickle else self._load)

    def player(self, seed: int, seat: int) -> Player:
        return functools.partial(self._play, self._agent())

    def _load(self) -> Any:
        namespace: dict[str, Any] = {}
        MainModule.script = namespace
        exec(_compiled(Path(self._source.file)), namespace)
        callables = [name for name, value in namespace.items() if callable(value)]
        candidates = callables if self._source.name else callables[-1:]
        wanted = "its last function must be like agent(observation, configuration)"
        agent = self._source.pick(namespace, candidates, wanted)
        if (
            inspect.isfunction(agent)
            and agent.__code__.co_argcount - len(agent.__defaults__ or ()) > 2
        ):
            label = self._source.label
            raise Failure(
                f"{agent.__name__} needs more than (observation, configuration). Kaggle plays a "
                f"file's last function: move the agent to the end, or name it as {label}:NAME"
            )
        return agent

    def _play(self, agent: Any, turn: Turn) -> int:
        position, seconds = turn.position, round(turn.seconds - turn.bank, 6)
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
        configuration = Struct(**board, **_CONFIGURATION, **times, __raw_path__=self._source.file)
        count = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2
        column = agent(*(observation, configuration)[:count])
        if column is None:
            return 0
        if type(column) is bool or not isinstance(column, int):
            detail = f"it answered {column!r}, and Kaggle takes only a Python int: use int(...)"
            raise Failure(detail, "illegal_move")
        return int(column)


@functools.cache
def _compiled(file: Path) -> CodeType:
    # Unlike `ast.parse`, this adds no frame of its own to the user's syntax error.
    tree = cast(ast.Module, compile(file.read_bytes(), file, "exec", ast.PyCF_ONLY_AST))
    redirect_paths(tree, file.parent)
    return compile(tree, file, "exec", dont_inherit=True)


def redirect_paths(tree: ast.Module, folder: Path) -> None:
    """Make paths into a submission's folder on Kaggle lead to its folder here."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = node.value.replace(_FOLDER_ON_KAGGLE, folder.as_posix())
