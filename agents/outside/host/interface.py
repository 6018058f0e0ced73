"""What the host needs from each kind of Python agent."""

import base64
import contextlib
import functools
import json
import os
import pickle
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from arena.common.environment import take_standard_streams
from arena.common.text import shorten, unknown
from arena.games import Position

BROKEN_RULES = "rules"  # in place of a kind of fault: the game's own code has failed

Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Source:
    """Where an agent comes from: a file, a module or a pickle."""

    file: str
    name: str | None
    module: str = ""
    pickle: str = ""
    imports: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    load_once: bool = False

    @property
    def label(self) -> str:
        return self.module or Path(self.file).name

    @property
    def folders(self) -> list[str]:
        """Where its own modules are."""
        places = [self.file] if self.file else self.imports
        return list(dict.fromkeys(str(Path(place).parent) for place in places))

    def unpickled(self) -> Any:
        return pickle.loads(base64.b64decode(self.pickle))

    def pick(self, namespace: dict[str, Any], agents: Collection[str], wanted: str) -> Any:
        """The named agent, or the only one. `wanted` says what an agent looks like."""
        if self.name in namespace:
            return namespace[self.name]
        if not agents:
            raise Failure(f"{self.label} holds no agent: {wanted}")
        if self.name:
            raise Failure(f"{self.label}: {unknown('agent', self.name, agents)}")
        *others, last = agents
        if others:
            choices = ", ".join(f"{self.label}:{name}" for name in agents)
            raise Failure(f"{self.label} holds several agents; pick one of {choices}")
        return namespace[last]


class Turn(NamedTuple):
    position: Position
    seconds: float  # for this move
    bank: float  # the part of them that later moves could use instead


Player = Callable[[Turn], object]
"""Answers with a move. It is made for one game."""


class Failure(Exception):
    """A fault that is explained in words, where a traceback would only show the host."""

    def __init__(self, detail: str, kind: str = "crash") -> None:
        super().__init__(detail)
        self.kind = kind


def move_on(square: Any, position: Position) -> str:
    """The move of an answer `(row, column)`."""
    game = position.game
    legal = {game.squares_of_moves[move][0]: game.move_texts[move] for move in position.legal}
    with contextlib.suppress(TypeError, KeyError):
        return legal[tuple(square)]
    choices = shorten(" ".join(map(str, sorted(legal))), 200)
    detail = f"it answered {shorten(repr(square))}, and the legal (row, column) are {choices}"
    raise Failure(detail, "illegal_move")


def loaded_once(source: Source, load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    return functools.cache(load) if source.load_once else load


_decode = json.JSONDecoder().raw_decode


def read_message(line: bytes) -> Any:
    """One line of JSON. For lines this short, `json.loads` spends most of its time on checks."""
    return _decode(line.decode())[0]


class Pipes:
    """The pipes to arena, moved off stdin and stdout so that the agent cannot disturb them."""

    def __init__(self) -> None:
        reading, self._replies = take_standard_streams()
        self.requests = os.fdopen(reading, "rb")
        self._process = os.getpid()

    @property
    def forked(self) -> bool:
        """Is this a copy of the host that the agent has made?"""
        return os.getpid() != self._process

    def reply(self, **fields: object) -> None:
        """Answer the last request."""
        if self.forked:
            os._exit(0)  # it came back from the agent's code, and would answer a second time
        self._write(fields)

    def notice(self, topic: str, text: str) -> None:
        """Say something unasked. It is sent at once, so that it outlives a crash or a timeout."""
        self._write([topic, text])

    def _write(self, message: object) -> None:
        os.write(self._replies, f"{json.dumps(message)}\n".encode())
