"""Noticing which of a user's files their code opens."""

import contextlib
import contextvars
import functools
import os
import re
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from . import variables
from .files import file_digest, is_library, name_of

_MOST_WRITES_REPORTED = 100  # of files that it has not read: some agents keep a log for each game
_CACHE_ENTRY = re.compile(r"/[0-9a-f]{20}/[^/]+-[0-9a-f]{20}[^/]*$")  # as native/cache.py names it
_NO_FILES = ("/proc", "/sys", "/dev")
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


class Opened:
    """What a user's code in this process has opened: files by their names from `home`."""

    def __init__(self, home: Path, code: Collection[Path]) -> None:
        self.home = home
        self.read, self.written, self.variables = set[str](), set[str](), set[str]()
        self._digests: dict[str, str] = {}  # as they were when they were read, by name
        self._values: dict[str, str] = {}  # likewise for the variables
        self.watching = FileWatch(home, (), self._note, code).auditing

    def data(self) -> dict[str, str]:
        """Give the digest of each file that was read and not written, by its path."""
        names = sorted(self._digests.keys() - self.written)
        return {str(self.home / name): self._digests[name] for name in names}

    def values(self) -> list[str]:
        """Give the digests of the variables that were read."""
        return sorted(self._values.values())

    @property
    def has_changed_variable(self) -> bool:
        return variables.digests(self.variables) != self._values

    def _note(self, how: str, name: str) -> None:
        getattr(self, how).add(name)
        if how == "variables":
            self._values |= variables.digests([name])
        elif how == "read" and (self.home / name).is_file():
            with contextlib.suppress(OSError):
                self._digests[name] = file_digest(self.home / name)


class FileWatch:
    """Reports each new file as "read" or "written", even one that is not there to be read.

    It reports the environment's "variables" too.

    `places` are the user's wherever they are: its packages, and what its options name. So is a file
    that its Python `code` names. A copy is watched from its `first_home` too, for the files that
    it still reads there.
    """

    def __init__(
        self,
        home: Path,
        places: Collection[Path],
        report: Callable[[str, str], None],
        code: Collection[Path] = (),
        first_home: str | None = None,
    ) -> None:
        self._home, self._places, self._report = home, places, report
        self._homes = [home, Path(first_home)] if first_home else [home]
        self._seen: dict[str, set[Path]] = {"read": set(), "written": set()}
        self._variables: set[str] = set()
        self._texts = [file.read_bytes() for file in code if file.is_file()]
        self._is_users = functools.cache(self._judge)  # an agent may open its log at every move

    def opened(
        self, file: Any, flags: int = os.O_RDONLY, *, by_relative_path: bool = False
    ) -> None:
        """`flags` are those of `os.open`."""
        # A descriptor or a bad name is for the function that was given it to deal with.
        with contextlib.suppress(TypeError, ValueError, OSError):
            given = os.fsdecode(file)
            path = Path(os.path.abspath(given))  # noqa: PTH100 - `resolve` would lose a link's name
            by_relative_path |= not Path(given).is_absolute()
            if self._is_users(path, by_relative_path=by_relative_path):
                if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                    self._note("read", path)
                if flags & (os.O_WRONLY | os.O_RDWR):
                    self._note("written", path)

    def ran(self, program: Path) -> None:
        """Count a program that plays for the agent, wherever it is installed."""
        self._note("read", program)

    def looked_up(self, variable: str) -> None:
        if variable not in self._variables:
            self._variables.add(variable)
            self._report("variables", variable)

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

    @functools.cached_property
    def _names_in_code(self) -> set[str]:
        """The last part of each path that may be written there."""
        return {
            os.fsdecode(name)
            for text in self._texts
            for name in re.findall(rb"([\w.-]+)[\"']", text)
        }

    def _judge(self, file: Path, *, by_relative_path: bool) -> bool:
        if "__pycache__" in file.parts:
            return False
        if any(map(file.is_relative_to, self._places)):
            return True
        if is_library(file) or _is_in_the_cache(file, self._home):
            return False
        if file.name in self._names_in_code and not any(map(file.is_relative_to, _NO_FILES)):
            return True
        return by_relative_path or any(_is_near(file, home) for home in self._homes)


def _is_near(file: Path, home: Path) -> bool:
    # The number of steps that its path has in common with home's.
    shared = sum(map(file.is_relative_to, (home, *home.parents)))
    inside = file.parent == home or shared == len(home.parts) > 1
    if any(map(_is_hidden, file.parts[shared : -1 if inside else None])):
        return False
    # In a system's folder such as /tmp, only the subfolder that holds home is the user's.
    systems = (folder for folder in _SYSTEM_FOLDERS if file.is_relative_to(folder))
    return inside or all(shared > len(folder.parts) for folder in systems)


def _is_in_the_cache(file: Path, home: Path) -> bool:
    """Say whether a file is in arena's compile cache, which the user may have moved near home."""
    cache = Path(os.environ.get("ARENA_CACHE_DIR") or home).absolute()
    is_an_entry = _CACHE_ENTRY.search(file.as_posix())  # a ladder's version lives beside those
    return bool(is_an_entry) or (file.is_relative_to(cache) and not home.is_relative_to(cache))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.endswith((".egg-info", ".dist-info"))


_audited = contextvars.ContextVar[FileWatch | None]("audited", default=None)


@functools.cache
def _install_audit_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (watch := _audited.get()):
            file, _, flags = arguments
            watch.opened(file, flags)
        elif event == "sqlite3.connect" and (watch := _audited.get()):
            watch.opened(_database_in(arguments[0]))

    def note_variable(name: str) -> None:
        if watch := _audited.get():
            watch.looked_up(name)

    sys.addaudithook(hook)
    variables.note_reads(note_variable)


def _database_in(name: Any) -> Any:
    """It may be a URI, such as file:book.db?mode=ro."""
    is_uri = isinstance(name, str) and name.startswith("file:")
    return unquote(urlsplit(name).path) if is_uri else name
