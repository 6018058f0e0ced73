"""A `connect4Player`, run as its course's framework does: in a thread, until time is up."""

import functools
import inspect
import operator
import os
import random
import re
import threading
from time import perf_counter
from typing import Any

from arena.common.alarm import raise_in
from arena.games import Game
from arena.games.clock import TimeControl
from arena.games.shipped.connect4 import COLUMNS

from .course_framework import MODULES, Env, connect4Player, do_without_a_display
from .kind import (
    Failure,
    Kind,
    Notify,
    Player,
    Text,
    Turn,
    classes_with,
    only_the_usual,
    parameters,
)

_COURSE_WORDS = re.compile(r"\bconnect4Player\b|def play\(\s*self,\s*env\b")
_SECONDS_BETWEEN_STOPS = 0.005


class Course(Kind):
    """A connect4Player subclass from the UC Davis ECS 170 course."""

    clock = TimeControl(1)  # short, since many of these players think until they are stopped
    seconds_to_stop = 0.5
    wanted = "write a subclass of connect4Player with a method play(self, env, move)"
    about_file = "The file and its class, such as players.py:alphaBetaAI"
    stand_ins = MODULES

    @staticmethod
    def plays_only(game: Game) -> str:
        return only_the_usual("connect4", game)

    @staticmethod
    def is_in(text: Text) -> bool:
        names_another_kind = text.name and (text.functions or text.has_class_that_chooses)
        return bool(_COURSE_WORDS.search(text.code)) and not names_another_kind

    @staticmethod
    def is_object(agent: object) -> bool:
        plays = parameters(getattr(agent, "play", None))[1:2] == ["env"]
        return inspect.isclass(agent) and plays and not hasattr(agent, "choose")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        do_without_a_display()

    def load(self) -> Any:
        module = self.import_file()
        players = [name for name in classes_with("play", module) if name != "connect4Player"]
        return self.pick(vars(module), [name for name in players if not name.startswith("human")])

    def player(self, kind: Any, seed: int, seat: int) -> Player:
        self.check_class(kind, "play")
        # A third argument is CVDMode, but some subclasses give that place another meaning.
        third = list(inspect.signature(kind).parameters.values())[2:3]
        required = [p for p in third if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
        player = kind(seat, seed, *[False] * len(required))
        player.opponent = connect4Player(3 - seat, seed=None)
        player.opponent.opponent = player
        return functools.partial(self._play, player, random.Random(seed))

    def _play(self, player: Any, luck: random.Random, turn: Turn) -> str:
        env = Env.at(turn.position, player, turn.budget)
        deadline = perf_counter() + turn.budget
        move = _Container(luck.choice(turn.position.legal), deadline, self.notify)
        errors: list[BaseException] = []

        def think() -> None:
            try:
                player.play(env, move)
            except BaseException as error:
                if perf_counter() < deadline:
                    errors.append(error)

        thread = threading.Thread(target=think, daemon=True)
        thread.start()
        thread.join(turn.budget)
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
        cause = f"no move was published within the limit of {turn.budget:g} s"
        if move.late_by is not None:
            cause += f": the first came {move.late_by:.2g} s too late"
        raise Failure(cause, "timeout")


class _Container(list[Any]):
    """Where a player publishes: both the older frameworks' one-item list and the newer's dict."""

    def __init__(self, column: int, deadline: float, notify: Notify) -> None:
        super().__init__([column])
        self.published: str | None = None
        self.late_by: float | None = None  # the seconds, for its first move after the deadline
        self._deadline, self._notify, self._process = deadline, notify, os.getpid()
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
        elif os.getpid() == self._process:  # and not in a fork that the player has made
            self.published = text
            # The player may next get stuck where only a kill can stop it.
            self._notify("published", text)

    def close(self) -> None:
        """The turn is over, though a thread that the player started may go on publishing."""
        self._deadline = min(self._deadline, perf_counter())

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        """Copy it as a plain list, so that a copy of its player publishes nothing."""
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


def _stop(thread: threading.Thread) -> None:
    """Raise SystemExit in the thread, again and again: a bare `except` swallows it."""
    while thread.is_alive():
        raise_in(thread.ident or 0, SystemExit)
        thread.join(_SECONDS_BETWEEN_STOPS)
