"""Running a `connect4Player` as its course framework does: in a thread, until time is up."""

import functools
import inspect
import operator
import random
import sys
import threading
from time import perf_counter
from types import ModuleType
from typing import Any, cast

from arena.common.threads import raise_in
from arena.games.shipped.connect4 import COLUMNS

from .framework import Env, connect4Player, stand_in_for_framework
from .interface import Failure, Pipes, Player, Source, Turn, loaded_once
from .modules import run_file

_WANTED = "write a subclass of connect4Player with a method play(self, env, move)"
_SECONDS_BETWEEN_STOPS = 0.005


class Loader:
    def __init__(self, source: Source, pipes: Pipes) -> None:
        self._source, self._pipes = source, pipes
        sys.path[:0] = source.folders
        stand_in_for_framework()
        self._kind = loaded_once(source, source.unpickled if source.pickle else self._load)

    def _load(self) -> Any:
        module = run_file(self._source.file)
        return self._source.pick(vars(module), _players_in(module), _WANTED)

    def player(self, seed: int, seat: int) -> Player:
        kind = self._kind()
        if not (inspect.isclass(kind) and hasattr(kind, "play")):
            raise Failure(f"{self._source.name} is no player: {_WANTED}")
        # A third argument is CVDMode, but some subclasses give that place another meaning.
        third = list(inspect.signature(kind).parameters.values())[2:3]
        required = [p for p in third if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
        player = cast(Any, kind)(seat, seed, *[False] * len(required))
        player.opponent = connect4Player(3 - seat, seed=None)
        player.opponent.opponent = player
        return functools.partial(self._play, player, random.Random(seed))

    def _play(self, player: Any, luck: random.Random, turn: Turn) -> str:
        env = Env.at(turn.position, player, turn.seconds)
        deadline = perf_counter() + turn.seconds
        move = _Container(luck.choice(turn.position.legal), deadline, self._pipes)
        errors: list[BaseException] = []

        def think() -> None:
            try:
                player.play(env, move)
            except BaseException as error:
                if perf_counter() < deadline:
                    errors.append(error)

        thread = threading.Thread(target=think, daemon=True)
        thread.start()
        thread.join(turn.seconds)
        returned = not thread.is_alive() and perf_counter() < deadline
        move.close()
        _stop(thread)
        if errors:
            raise errors[0]
        if move.published is not None:
            return move.published
        if returned:
            cure = "set move[:] = [column] or move['move'] = column; a return value is ignored"
            raise Failure(f"play() ended without publishing a move: {cure}", "timeout")
        cause = f"no move was published within the limit of {turn.seconds:g} s"
        if move.late_by is not None:
            cause += f": the first came {move.late_by:.2g} s too late"
        raise Failure(cause, "timeout")


class _Container(list[Any]):
    """Where a player publishes: both the older frameworks' one-item list and the newer's dict."""

    def __init__(self, column: int, deadline: float, pipes: Pipes) -> None:
        super().__init__([column])
        self.published: str | None = None
        self.late_by: float | None = None  # the seconds, for its first move after the deadline
        self._deadline, self._pipes = deadline, pipes
        self._notes: dict[str, Any] = {}

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key != "move":
            return self._notes[key]
        return super().__getitem__(0 if key == "move" else key)

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, str) and key != "move":
            self._notes[key] = value
            return
        super().__setitem__(0 if key == "move" else key, value)
        if not self or (text := _column(self[0])) == self.published:
            return
        if (late_by := perf_counter() - self._deadline) >= 0:
            self.late_by = self.late_by or late_by
        elif not self._pipes.forked:
            self.published = text
            # The player may next get stuck where only a kill can stop it.
            self._pipes.notice("published", text)

    def close(self) -> None:
        """The turn is over, though a thread that the player started may go on publishing."""
        self._deadline = min(self._deadline, perf_counter())

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        """A copy, such as one made along with a player that keeps it, publishes nothing."""
        return list, (list(self),)

    def append(self, value: Any) -> None:
        self[len(self) :] = [value]

    def get(self, key: str, default: Any = None) -> Any:
        return self[0] if key == "move" else self._notes.get(key, default)

    def update(self, *entries: Any, **more: Any) -> None:
        for key, value in dict(*entries, **more).items():
            self[key] = value


def _column(value: Any) -> str:
    try:
        column = operator.index(value)
    except TypeError:
        return repr(value)[:100]
    # The framework indexes an array with it, so negative columns count from the right.
    return str(column + COLUMNS if -COLUMNS <= column < 0 else column)


def _players_in(module: ModuleType) -> list[str]:
    return [
        name
        for name, value in vars(module).items()
        if inspect.isclass(value) and value.__module__ == module.__name__ and hasattr(value, "play")
        if name != "connect4Player" and not name.startswith("human")
    ]


def _stop(thread: threading.Thread) -> None:
    """Raise SystemExit in the thread, again and again: a bare `except` swallows it."""
    while thread.is_alive():
        raise_in(thread.ident or 0, SystemExit)
        thread.join(_SECONDS_BETWEEN_STOPS)
