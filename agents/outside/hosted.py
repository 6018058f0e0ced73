"""Agents written in Python, which run inside a `host` process. This is arena's side of it."""

import contextlib
import functools
import json
import sys
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from arena.agent import Fault, OptionContext
from arena.agent.options import existing_file
from arena.common.errors import RulesError
from arena.common.text import ARCHIVE_SUFFIXES, split_reference
from arena.games import Game, Position
from arena.usercode.files import has_opaque_code, with_siblings

from . import objects
from .base import Outside, OutsideOptions
from .detection import kind_of, kind_of_object
from .host import kaggle
from .host.interface import BROKEN_RULES, read_message
from .program import Interrupted

_START = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "sys.dont_write_bytecode = False; "  # libraries need theirs; users' modules never use any
    "from arena_agents.outside.host import files; files.wrap_file_functions(); "
    "from arena_agents.outside.host.main import serve; serve()"
)
_SECONDS_TO_TIDY_UP = 2.0
_WARM_UP_SECONDS = 1.0  # what the agent is told that it has
_IF_IT_LOADS = (
    ". This was its first move: if it loads a model then, give the agent `load_once: true`, "
    "which does that before any clock runs"
)


def _located(reference: str, folder: Path) -> tuple[Path, str | None]:
    path, name = split_reference(reference)
    return (folder / Path(path).expanduser()).resolve(), name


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


OptionsT = TypeVar("OptionsT", bound=HostedOptions)


class Hosted(Outside[OptionsT]):
    kind: ClassVar[str]  # the module of `host` that loads it

    def __init__(self, game: Game, options: OptionsT) -> None:
        super().__init__(game, options)
        self._has_moved = False  # in this game

    @classmethod
    def adopt(cls, source: object, context: OptionContext) -> dict[str, Any] | None:
        if not isinstance(source, str):
            if kind_of_object(source) != cls.kind:
                return None
            return dict(zip(("pickled", "imports"), objects.pack(source), strict=True))
        file, name = _located(source, context.folder)
        kind = kind_of(file, name, kaggle_plays_this_game=context.game.family == kaggle.GAME)
        return {"file": source} if kind == cls.kind else None

    @property
    def observed_home(self) -> Path:
        return self._folder

    @property
    def _places(self) -> list[Path]:
        return list(map(Path, self.options.imports))

    @functools.cached_property
    def _is_opaque(self) -> bool:
        return has_opaque_code(objects.modules_used(self.options.pickled or "", self.files()))

    def identity(self) -> dict[str, Any]:
        identity = super().identity() | {"file": split_reference(self.options.file or "")[1]}
        if self.options.pickled:
            identity |= {"pickled": objects.unpack(self.options.pickled)[0], "imports": None}
        return identity

    def files(self) -> list[Path]:
        own = with_siblings(Path(split_reference(file)[0])) if (file := self.options.file) else []
        return own + objects.files_in(self.options.imports)

    def rest_between_games(self) -> None:
        if self._program and self._program.running:
            with contextlib.suppress(Fault, Interrupted):
                self._tidy_up("forget")
        super().rest_between_games()

    @property
    def _folder(self) -> Path:
        """Where it runs."""
        file = self.options.file
        return Path(split_reference(file)[0]).parent if file else Path.cwd()

    def _source(self) -> dict[str, Any]:
        """The fields of the host's `Source`."""
        file, name = split_reference(self.options.file or "")
        pickle = objects.unpack(self.options.pickled or "")[1]
        others = self.options.model_dump(include={"load_once", "imports"})
        return {"file": file, "name": name, "pickle": pickle, **others}

    def _launch(self) -> None:
        search_path = [str(Path(entry).absolute()) for entry in sys.path]
        command = [sys.executable, "-P", "-c", _START, *search_path]
        self._start_program(command, self._folder, self._reply_in)
        self._set_up(
            "load", self.kind, self.game.reference, str(self.observed_home), self._source()
        )
        assert self._open_log
        self._open_log.skip()  # so far, it has opened only arena and the game
        while self._set_up("trial"):
            pass
        if self.options.load_once:
            self._warm_up()

    def _warm_up(self) -> None:
        """An untimed move, for what it loads when first asked. A fault will recur in a game."""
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
        self._request_move(position, seconds)
        return str(self._read(self._await_move(seconds)))

    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        self._tidy_up("finish")

    def _tidy_up(self, request: str) -> None:
        """Close unless the host answers that it is fit for another game."""
        self._send(request)
        reply = self.program.receive(_SECONDS_TO_TIDY_UP)
        if reply is None or self._read(reply) is False:
            self.close()

    def _set_up(self, *request: object) -> Any:
        self._send(*request)
        return self._read(self._await_start())

    def _request_move(self, position: Position, seconds: float) -> None:
        self._send("choose", list(position.history), seconds, self._bank)

    def _send(self, *request: object) -> None:
        self.program.send(json.dumps(request), self.options.startup_time)

    def _reply_in(self, line: bytes) -> bytes | None:
        """A reply is a JSON object, and a notice is a list."""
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
