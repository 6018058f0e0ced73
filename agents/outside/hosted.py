"""Agents written in Python, which run inside a `host` process. This is arena's side of it."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator, ValidationInfo

from arena.agent import Fault, Setting
from arena.agent.options import setting_of
from arena.games import Position
from arena.text import split_reference

from ..userfiles import with_siblings
from .base import Outside, OutsideOptions
from .detection import kind_of
from .host.interface import read_message
from .program import Program

_START = (
    "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "sys.dont_write_bytecode = False; "  # libraries need theirs; users' modules never use any
    "from arena_agents.outside.host.main import serve; serve()"
)
_SECONDS_TO_TIDY_UP = 2.0


def _located(reference: str, folder: Path) -> tuple[Path, str | None]:
    path, name = split_reference(reference)
    return (folder / Path(path).expanduser()).resolve(), name


def _existing(reference: str, info: ValidationInfo) -> str:
    file, name = _located(reference, setting_of(info).folder)
    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    return f"{file}:{name}" if name else str(file)


Reference = Annotated[str, AfterValidator(_existing)]
"""`mine.py` or `mine.py:MyAgent`, made absolute."""


class HostedOptions(OutsideOptions):
    file: Reference | None = None


OptionsT = TypeVar("OptionsT", bound=HostedOptions)


class Hosted(Outside[OptionsT]):
    kind: ClassVar[str]  # the module of `host` that loads it

    @classmethod
    def adopt(cls, source: object, setting: Setting) -> dict[str, Any] | None:
        if isinstance(source, str) and kind_of(*_located(source, setting.folder)) == cls.kind:
            return {"file": source}
        return None

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"file": split_reference(self.options.file or "")[1]}

    def files(self) -> list[Path]:
        file = self.options.file
        return with_siblings(Path(split_reference(file)[0])) if file else []

    def _source(self) -> dict[str, Any]:
        """The fields of the host's `Source`."""
        file, name = split_reference(self.options.file or "")
        return {"file": file, "name": name}

    def _launch(self) -> None:
        source = self._source()
        search_path = [str(Path(entry).absolute()) for entry in sys.path]
        self._program = Program(
            [sys.executable, "-P", "-c", _START, *search_path],
            Path(source["file"]).parent if source["file"] else None,
            self.memory_limit,
            is_reply=lambda line: line.startswith(b"{"),
        )
        self._send("load", self.kind, self.game.name, source)
        self._read(self._await_start())

    def _enter_game(self) -> None:
        self._send("start", self.seed, self._seat)
        self._read(self._await_start())

    def _ask(self, position: Position, seconds: float) -> str:
        self._request_move(position, seconds)
        return str(self._read(self._await_move(seconds))["answer"])

    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        self._send("finish")
        reply = self.program.receive(_SECONDS_TO_TIDY_UP)
        if reply is None or not self._read(reply)["answer"]:
            self.close()

    def _request_move(self, position: Position, seconds: float) -> None:
        self._send("choose", tuple(position.state), position.history, seconds, self._bank)

    def _send(self, *request: object) -> None:
        self.program.send(json.dumps(request))

    @staticmethod
    def _read(line: bytes) -> dict[str, Any]:
        reply: dict[str, Any] = read_message(line)
        if "fault" in reply:
            raise Fault(reply["fault"], reply["detail"])
        return reply
