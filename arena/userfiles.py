"""Which files are part of a user's code: the modules that it imports, and the data it opens."""

import ast
import contextlib
import contextvars
import functools
import hashlib
import importlib.util
import os
import sys
import sysconfig
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

_MOST_FILES_COMPARED = 2000


def file_digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def folder_digest(folder: Path) -> str:
    """Of its files' names and contents, but for hidden ones. A huge one is like no other."""
    hashed, count = hashlib.sha256(), 0
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "__pycache__")
        for file in (Path(root, name) for name in sorted(files) if not name.startswith(".")):
            if (count := count + 1) > _MOST_FILES_COMPARED:
                return str(folder)
            with contextlib.suppress(OSError):
                content = file_digest(file) if file.is_file() else None
                hashed.update(ascii((name_of(file, folder), content)).encode())
    return hashed.hexdigest()


def changed_file(digests: Mapping[str, str]) -> str | None:
    """The first of these files that is gone, or no longer has its digest."""
    for file, digest in digests.items():
        if not Path(file).is_file() or file_digest(Path(file)) != digest:
            return file
    return None


def with_siblings(file: Path) -> list[Path]:
    """A file, then the modules beside it that it imports, directly or not. Nothing is run."""
    found, waiting = {file: None}, [file]
    while waiting:
        for module in _imported(waiting.pop(), file.parent):
            if module not in found:
                found[module] = None
                waiting.append(module)
    return list(found)


def _imported(file: Path, root: Path) -> Iterator[Path]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # loading the file will say what is wrong with it
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _modules_along(root, alias.name)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(file.parents):
            start = file.parents[node.level - 1] if node.level else root
            for alias in node.names:
                yield from _modules_along(start, f"{node.module or ''}.{alias.name}")


def _modules_along(folder: Path, dotted: str) -> Iterator[Path]:
    for part in filter(None, dotted.split(".")):
        candidates = (folder / part / "__init__.py", folder / f"{part}.py")
        yield from (file for file in candidates if file.is_file())
        folder /= part


_MOST_WRITES_REPORTED = 100  # of files that it has not read: some agents keep a log for each game
_LONGEST_PATH = 4096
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
_INSTALLED = {"site-packages", "dist-packages"}
_BUILT_IN_AGENTS = getattr(
    importlib.util.find_spec("arena_agents"), "submodule_search_locations", ()
)
# Also behind links: Homebrew's Python names its library by one, and imports from its target.
_LIBRARIES = {
    place
    for folder in (sysconfig.get_path("stdlib"), str(Path(__file__).parent), *_BUILT_IN_AGENTS)
    for place in (Path(folder), Path(folder).resolve())
}


def is_library(file: Path) -> bool:
    return not _INSTALLED.isdisjoint(file.parts) or any(
        place.is_relative_to(library) for place in (file, file.resolve()) for library in _LIBRARIES
    )


def named_in(options: Any, folder: Path) -> Iterator[Path]:
    """The files and folders that an agent's options name, if it runs in `folder`."""
    if isinstance(options, dict | list):
        for item in options.values() if isinstance(options, dict) else options:
            yield from named_in(item, folder)
    elif isinstance(options, str) and options.strip("./\\") and len(options) < _LONGEST_PATH:
        path = os.path.normpath(folder / os.path.expanduser(options))  # noqa: PTH111
        if os.path.exists(path):  # noqa: PTH110 - unlike Path's, it never raises
            yield Path(path)


def name_of(file: Path, home: Path) -> str:
    """From the agent's home, so that it holds in a copy of that folder too."""
    try:
        return Path(os.path.relpath(file, home)).as_posix()
    except ValueError:  # on another drive
        return file.as_posix()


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
        read, written = self._seen.values()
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
        shared = sum(map(file.is_relative_to, (self._home, *self._home.parents)))
        inside = file.parent == self._home or shared == len(self._home.parts) > 1
        if any(map(_is_hidden, file.parts[shared : -1 if inside else None])):
            return False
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
