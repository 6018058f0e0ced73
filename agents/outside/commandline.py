"""Agents that are programs: their command line, and which of its words are the user's files."""

import itertools
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import Field, ValidationInfo, field_validator

from arena.agent import Fault, Options
from arena.agent.options import context_of
from arena.usercode.source import with_siblings

from .base import Outside, OutsideOptions
from .program import Reader
from .watching import WatchedProgram


class CommandOptions(OutsideOptions):
    command: tuple[str, ...] = Field(
        description="The program and its arguments, as one line or a list. No shell is used"
    )
    folder: str = Field(
        "", validate_default=True, description="Where it runs. Default: the config's folder"
    )

    @field_validator("command", mode="before")
    @classmethod
    def _words(cls, value: Any) -> list[str]:
        if isinstance(value, str):
            # On Windows a backslash belongs to a path, and escapes nothing.
            value = shlex.split(value.replace("\\", "\\\\") if os.name == "nt" else value)
        if not (isinstance(value, list | tuple) and value):
            raise ValueError("must name a program, such as ./bot or python3 bot.py")
        return [os.path.expanduser(str(word)) for word in value]  # noqa: PTH111

    @field_validator("folder")
    @classmethod
    def _existing(cls, value: str, info: ValidationInfo) -> str:
        folder = (context_of(info).folder / Path(value).expanduser()).resolve()
        if not folder.is_dir():
            raise ValueError(f"there is no folder {folder}")
        return str(folder)


OptionsT = TypeVar("OptionsT", bound=CommandOptions)


class Executable(Outside[OptionsT]):
    options_model: ClassVar[type[Options]] = CommandOptions

    @property
    def folder(self) -> Path:
        return Path(self.options.folder)

    def _watched(self) -> WatchedProgram:
        return WatchedProgram(self.folder, self._files())

    def _files(self) -> list[Path]:
        return [file for word in self.options.command for file in self._named(word)]

    def identity(self) -> dict[str, Any]:
        words = [Path(word).name if self._named(word) else word for word in self.options.command]
        # With no file to go by, only the folder tells one `make play` from another.
        return {"command": words, "folder": None if self.user_code.files else self.options.folder}

    def _named(self, word: str) -> list[Path]:
        """List the files that a word of the command stands for."""
        path = os.path.normpath(self.folder / word)
        for suffix in ("", ".exe", ".class", ".py"):
            if os.path.isfile(path + suffix):  # noqa: PTH113 - unlike Path's, it never raises
                file = Path(path + suffix)
                if suffix == ".class":
                    return sorted(file.parent.glob("*.class"))
                return with_siblings(file) if file.suffix == ".py" else [file]
        return []

    def _start_command(self, reader: Reader) -> None:
        self._start_program(self._runnable(self.options.command), self.folder, reader)

    def _runnable(self, words: Sequence[str]) -> list[str]:
        """Give the command with its program found, in the folder or on the PATH."""
        beside = self.folder / words[0]
        if not os.path.isfile(beside) and os.path.isfile(f"{beside}.exe"):  # noqa: PTH113
            beside = Path(f"{beside}.exe")
        on_path = None if os.path.dirname(words[0]) else shutil.which(words[0])  # noqa: PTH120
        # Windows has no python3, or one that only opens its app store; others have no python.
        if words[0] in ("python", "python3") and (not on_path or "WindowsApps" in on_path):
            on_path = sys.executable
        if program := shutil.which(beside) or on_path:
            return [program, *words[1:]]
        if os.path.isfile(beside):  # noqa: PTH113
            cure = "put its interpreter first, as in python3 bot.py, or use chmod +x"
            raise Fault("crash", f"{beside} is not executable: {cure}")
        cause = f"there is no program {words[0]} in {self.folder} or on the PATH"
        paths = itertools.accumulate(words, "{} {}".format)
        if path := next(filter(self._named, paths), None):
            cause += f". A path with spaces needs quotes inside the command: \"'{path}'\""
        raise Fault("crash", cause)
