"""Agents written in Python, which run inside a `host` process. This is arena's side of it."""

import contextlib
import json
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from arena.agent import Fault
from arena.agent.options import existing_file
from arena.common.errors import RulesError
from arena.common.processes import python_command
from arena.common.text import ARCHIVE_SUFFIXES, split_reference
from arena.games import Game, Position
from arena.usercode.files import named_in
from arena.usercode.source import Source

from .base import Outside, OutsideOptions
from .host.pipes import AT_EXIT, BROKEN_RULES, read_message
from .kinds.kind import Kind
from .program import Interrupted
from .watching import WatchedProgram

_START = (
    "import gc; gc.disable(); "
    "sys.dont_write_bytecode = False; "  # libraries need theirs; users' modules never use any
    "from arena_agents.outside.host import files; files.wrap_file_functions(); "
    "from arena_agents.outside.host.main import serve; serve()"
)
_SECONDS_TO_TIDY_UP, _SECONDS_AT_EXIT = 2.0, 60.0
_WARM_UP_SECONDS = 1.0  # what the agent is told that it has
_IF_IT_LOADS = (
    ". This was its first move: if it loads a model then, give the agent `load_once: true`, "
    "which does that before any clock runs"
)


def _existing(reference: str, info: ValidationInfo) -> str:
    path, name = split_reference(reference)
    file = existing_file(path, info)
    if file.name.lower().endswith(ARCHIVE_SUFFIXES):
        raise ValueError(
            f"{file.name} is an archive: unpack it into a folder of its own (tar -xf does), "
            "and give the main.py in it"
        )
    return f"{file}:{name}" if name else str(file)


Reference = Annotated[str, AfterValidator(_existing)]
"""`mine.py` or `mine.py:MyAgent`, made absolute."""


class HostedOptions(OutsideOptions):
    file: Reference | None = None
    load_once: bool = Field(
        False, description="Run its file once a process, not once a game: its globals carry over"
    )
    pickled: str | None = Field(
        None, description="Set by arena: a function or class that was given to arena.run"
    )
    imports: tuple[str, ...] = Field(
        (), description="Set by arena: where the modules behind module or pickled are"
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if not (self.file or self.pickled):
            raise ValueError("file is required, such as file: mine.py")
        return self

    def source(self) -> Source:
        file, name = split_reference(self.file or "")
        return Source(file, name, pickled=self.pickled or "", imports=self.imports)


OptionsT = TypeVar("OptionsT", bound=HostedOptions)


class Hosted(Outside[OptionsT]):
    kind: ClassVar[type[Kind]]

    def __init__(self, game: Game, options: OptionsT) -> None:
        self._source = options.source()
        self._keywords: dict[str, Any] = getattr(options, "options", {})
        super().__init__(game, options)
        self._has_moved = False  # in this game
        self._published: str | None = None  # in this turn
        self._has_exit_handlers = self._has_played = False  # in this process

    @classmethod
    def _plays_only(cls, game: Game) -> str:
        return cls.kind.plays_only(game)

    def _watched(self) -> WatchedProgram:
        source = self._source
        return WatchedProgram(
            source.home,
            source.files(),
            places=list(map(Path, source.imports)),
            named=list(named_in(self._keywords, self._folder)),
            is_opaque=source.is_opaque(),
        )

    def identity(self) -> dict[str, Any]:
        identity = super().identity() | {"file": self._source.name if self._source.file else None}
        if self._source.pickled:
            identity |= {"pickled": self._source.fingerprint, "imports": None}
        return identity

    def _hear(self, topic: str, text: str) -> None:
        if topic == "published":
            self._published = text
        elif topic == AT_EXIT:
            self._has_exit_handlers = True
        else:
            self.user_code.hear(topic, text)

    def rest(self) -> None:
        if self._program and self._program.running:
            with contextlib.suppress(Fault, Interrupted):
                self._tidy_up("forget")
        super().rest()

    def close(self) -> None:
        is_due = self.options.load_once and self._has_exit_handlers and self._has_played
        self._has_played = False
        if is_due and self._program and self._program.running:
            with contextlib.suppress(Fault, Interrupted):
                self.program.wake()
                self._send("exit")
                self.program.receive(_SECONDS_AT_EXIT)
        super().close()

    @property
    def _folder(self) -> Path:
        """Where it runs."""
        return self._source.home if self._source.file else Path.cwd()

    def _launch(self) -> None:
        self._start_program(python_command(_START), self._folder, self._reply_in)
        kind, load_once = f"{self.kind.__module__}:{self.kind.__name__}", self.options.load_once
        agent = {"source": self._source, "options": self._keywords, "load_once": load_once}
        self._set_up("set_up", kind, self.game.reference, agent)
        self.user_code.skip_files_so_far()  # so far, it has opened only arena and the game
        while self._set_up("trial"):
            pass
        if self.options.load_once:
            self._warm_up()

    def _warm_up(self) -> None:
        """Ask for an untimed move, for what it loads then. A fault will recur in a game."""
        self._request_move(Position.parse(self.game), _WARM_UP_SECONDS)
        self._await_start()

    def _enter_game(self) -> None:
        self._has_moved = False
        self._set_up("start", self.seed, self._seat)

    def _ask(self, position: Position, seconds: float) -> str:
        first, self._has_moved = not self._has_moved, True
        try:
            return self._answer(position, seconds)
        except Fault as fault:
            overran = fault.kind == "timeout" and not self.program.running
            if overran and first and not self.options.load_once:
                raise Fault("timeout", fault.detail + _IF_IT_LOADS) from None
            raise

    def _answer(self, position: Position, seconds: float) -> str:
        self._published = None
        self._request_move(position, seconds)
        if not self.kind.seconds_to_stop:
            return str(self._read(self._await_move(seconds)))
        if line := self.program.receive(seconds + self.kind.seconds_to_stop):
            return str(self._read(line))
        if self._published is None:
            cause = f"no move was published within the limit of {seconds:g} s"
            raise self.program.failure("timeout", cause)
        self.close()  # it will not be stopped
        return self._published

    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        self._has_played = True
        self._tidy_up("finish")

    def _tidy_up(self, request: str) -> None:
        """Close unless the host answers that it is fit for another game."""
        self._send(request)
        seconds = _SECONDS_AT_EXIT if self._has_exit_handlers else _SECONDS_TO_TIDY_UP
        reply = self.program.receive(seconds)
        if reply is None or self._read(reply) is False:
            self.close()

    def _set_up(self, *request: object) -> Any:
        self._send(*request)
        return self._read(self._await_start())

    def _request_move(self, position: Position, seconds: float) -> None:
        clock = self.read_clock(position)
        bank = seconds - clock.budget if clock else self._clock.bank
        self._send("choose", position.origin, list(position.history), seconds, bank, clock)

    def _send(self, *request: object) -> None:
        self.program.send(json.dumps(request), self.options.startup_time)

    def _reply_in(self, line: bytes) -> bytes | None:
        if line.startswith(b"["):
            with contextlib.suppress(ValueError, TypeError, KeyError):
                self._hear(*read_message(line))
                return b""
        return line if line.startswith((b'{"answer"', b'{"fault"')) else None

    def _read(self, line: bytes) -> Any:
        try:
            reply = read_message(line)
        except ValueError:
            raise self.program.failure("crash", "it wrote into arena's own pipe") from None
        if reply.get("fault") == BROKEN_RULES:
            raise RulesError(reply["detail"])
        if "fault" in reply:
            raise Fault(reply["fault"], reply["detail"])
        return reply["answer"]
