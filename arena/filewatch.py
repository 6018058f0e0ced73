"""Noticing which of a user's files their code opens."""

import contextlib
import contextvars
import functools
import os
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .userfiles import file_digest, is_library, name_of

_MOST_WRITES_REPORTED = 100  # of files that it has not read: some agents keep a log for each game
# What libraries read for themselves. An agent that lives in one of these keeps its own part of it.
_SYSTEM_FOLDERS = [
    Path(folder)
    for folder in (
        *("/usr", "/etc", "/proc", "/sys", "/dev", "/var", "/run", "/lib", "/lib64", "/bin"),
        *("/snap", "/nix", "/System", "/Library", "/private", "/opt/homebrew"),
        *map(os.path.expanduser, ("~/Library", "~/AppData")),
        *map(os.environ.get, ("SYSTEMROOT", "PROGRAMFILES", "PROGRAMDATA", "TMPDIR")),
        *("/tmp", sys.prefix, sys.base_prefix),
    )
    if folder
]


class Opened(NamedTuple):
    """Files by their names from `home`."""

    home: Path
    read: set[str]
    written: set[str]

    def data(self) -> dict[str, str]:
        """The digest of each file that was read and not written, by its path."""
        files = (self.home / name for name in sorted(self.read - self.written))
        return {str(file): file_digest(file) for file in files if file.is_file()}


@contextlib.contextmanager
def files_opened(home: Path) -> Iterator[Opened]:
    """What this thread opens meanwhile."""
    opened = Opened(home, set(), set())
    with FileWatch(home, (), lambda how, name: getattr(opened, how).add(name)).auditing():
        yield opened


class FileWatch:
    """Reports each new file as "read" or "written", even one that is not there to be read.

    `places` are the user's wherever they are: its packages, and what its options name.
    """

    def __init__(
        self, home: Path, places: Collection[Path], report: Callable[[str, str], None]
    ) -> None:
        self._home, self._places, self._report = home, places, report
        self._seen: dict[str, set[Path]] = {"read": set(), "written": set()}
        self._is_users = functools.cache(self._judge)  # an agent may open its log at every move

    def opened(self, file: Any, flags: int = os.O_RDONLY) -> None:
        """`flags` are those of `os.open`."""
        # A descriptor or a bad name is for the function that was given it to deal with.
        with contextlib.suppress(TypeError, ValueError, OSError):
            given = os.fsdecode(file)
            path = Path(os.path.abspath(given))  # noqa: PTH100 - `resolve` would lose a link's name
            if self._is_users(path, by_relative_path=not Path(given).is_absolute()):
                if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                    self._note("read", path)
                if flags & (os.O_WRONLY | os.O_RDWR):
                    self._note("written", path)

    @contextlib.contextmanager
    def auditing(self) -> Iterator[None]:
        """Hear meanwhile of every file that this thread opens."""
        _install_audit_hook()
        token = _audited.set(self)
        try:
            yield
        finally:
            _audited.reset(token)

    def _note(self, how: str, file: Path) -> None:
        if file in self._seen[how]:
            return
        self._seen[how].add(file)
        read, written = self._seen["read"], self._seen["written"]
        if how == "read":
            self._report(how, name_of(file, self._home))
        matters = file in read or file in self._places or len(written) <= _MOST_WRITES_REPORTED
        if file in written and matters:
            self._report("written", name_of(file, self._home))

    def _judge(self, file: Path, *, by_relative_path: bool) -> bool:
        if "__pycache__" in file.parts:
            return False
        if any(map(file.is_relative_to, self._places)):
            return True
        if is_library(file):
            return False
        # The number of steps that its path has in common with home's.
        shared = sum(map(file.is_relative_to, (self._home, *self._home.parents)))
        inside = file.parent == self._home or shared == len(self._home.parts) > 1
        if any(map(_is_hidden, file.parts[shared : -1 if inside else None])):
            return False
        # In a system's folder such as /tmp, only the subfolder that holds home is the user's.
        systems = (folder for folder in _SYSTEM_FOLDERS if file.is_relative_to(folder))
        return inside or by_relative_path or all(shared > len(folder.parts) for folder in systems)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.endswith((".egg-info", ".dist-info"))


_audited = contextvars.ContextVar[FileWatch | None]("audited", default=None)


@functools.cache
def _install_audit_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (watch := _audited.get()):
            file, _, flags = arguments
            watch.opened(file, flags)

    sys.addaudithook(hook)
