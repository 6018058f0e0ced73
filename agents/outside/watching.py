"""What an outside agent is seen to read, write and print, by its host or by its guard."""

import functools
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

from arena.agent.user_code import Observed, UserCode
from arena.common import opens
from arena.usercode.files import INTERPRETER, name_of
from arena.usercode.watching import FileWatch

from .output import Transcript

_INTERPRETERS = ("python", "python3", "java", "node")
_COMPILED_MODULE = re.compile(rb"__pycache__/([^/.]+)\.[^/]+\.pyc$")
_SYSTEM_TOOLS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")


class WatchedProgram(UserCode):
    """Gathers what is seen of an outside agent, over all of its processes."""

    def __init__(
        self,
        home: Path,
        files: list[Path],
        *,
        places: Collection[Path] = (),  # the user's files and folders, wherever they are
        named: Collection[Path] = (),  # in its options; compiled libraries open such files unseen
        is_opaque: bool = True,  # it may read in ways that Python does not see
    ) -> None:
        self.home, self.files = home, files
        self._places, self._is_opaque = [*places, *named], is_opaque
        self._heard: dict[str, set[str]] = {topic: set() for topic in Observed._fields}
        self._heard["read"] = {name_of(file, home) for file in named if file.is_file()}
        self.declared: Collection[str] = ()  # the files that it says it writes
        self.transcript: Transcript | None = None
        self._open_log: OpenLog | None = None  # of the process that is running

    def hear(self, topic: str, text: str) -> None:
        self._heard[topic].add(text)

    def begin_process(self) -> int:
        """Give the descriptor to which the guard of a new process logs its files."""
        self._open_log = OpenLog(self._watch, self.home)
        return self._open_log.descriptor

    def skip_files_so_far(self) -> None:
        assert self._open_log
        self._open_log.skip()

    def end_process(self) -> None:
        if self._open_log:
            self._read_open_log()
            self._open_log.close()
            self._open_log = None

    def take_output(self) -> str:
        return self.transcript.take() if self.transcript else ""

    def _seen(self) -> Observed:
        self._read_open_log()
        heard = Observed(**{topic: frozenset(names) for topic, names in self._heard.items()})
        declared = frozenset(name_of(self.home / file, self.home) for file in self.declared)
        unseen = heard.unseen | {"variables"} if self._is_opaque else frozenset()
        read, written = heard.read - declared, heard.written | declared
        return heard._replace(read=read, written=written, unseen=unseen)

    @functools.cached_property
    def _watch(self) -> FileWatch:
        code = [file for file in self.files if file.suffix == ".py"]
        return FileWatch(self.home, self._places, self.hear, code, self.facts.first_home)

    def _read_open_log(self) -> None:
        if self._open_log:
            self._open_log.read()
            if self._open_log.has_gaps:
                self.hear("unseen", "files")


@functools.lru_cache(maxsize=64)  # some programs start anew for each game
def _installations(home: Path) -> tuple[bytes, ...]:
    """List where interpreters keep their own files: beside a `bin` on the PATH, or its target."""
    programs = [Path(found).resolve() for found in map(shutil.which, _INTERPRETERS) if found]
    bins = [*map(Path, os.get_exec_path()), *(program.parent for program in programs)]
    prefixes = {folder.parent for folder in bins if folder.name == "bin"}
    prefixes |= {Path(sys.prefix), Path(sys.base_prefix)}
    folders = [p for p in prefixes - {Path.home()} if not home.is_relative_to(p)]
    return tuple(os.fsencode(f"{folder}/") for folder in (*folders, "/proc", "/sys", "/dev"))


def _is_a_users_program(file: Path) -> bool:
    """Say whether it is installed as a command, yet is no interpreter and no tool of the system."""
    is_a_command = file.parent.name == "bin" or str(file.parent) in os.get_exec_path()
    is_a_tool = str(file.parent) in _SYSTEM_TOOLS or INTERPRETER.fullmatch(file.name)
    return is_a_command and not is_a_tool and os.path.isfile(file)  # noqa: PTH113 - it never raises


class OpenLog:
    """Reads what a guard has logged of one program's files, and tells `watch` of them."""

    def __init__(self, watch: FileWatch, home: Path) -> None:
        self._watch, self._home, self._installations = watch, home, _installations(home)
        self._file = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self._done = 0  # bytes
        # SQLite opens a file for writing even to read it. Only a change shows that it is written.
        self._writable: dict[bytes, tuple[bytes, bool]] = {}  # the stamp, and if it was relative
        self.has_gaps = False

    @property
    def descriptor(self) -> int:
        return self._file.fileno()

    def skip(self) -> None:
        """Pass over all that has been opened so far."""
        self._new_records()

    def read(self) -> None:
        for record in self._new_records():
            flags, stamp, place = record.split(b" ", 2)
            folder, _, path = place.partition(b"\n")
            file, how = os.path.join(folder, path), int(flags)  # noqa: PTH118
            if not how & (os.O_WRONLY | os.O_RDWR):  # Python opens no source that it has compiled
                file = _COMPILED_MODULE.sub(rb"\1.py", file)
            if how == opens.RUN and _is_a_users_program(program := Path(os.fsdecode(file))):
                self._watch.ran(program)
            if stamp == opens.NO_FILE and how & os.O_CREAT:
                how = os.O_WRONLY
            elif stamp != b"-" and not how & (os.O_WRONLY | os.O_TRUNC):
                how = os.O_RDONLY
            is_relative = Path(os.fsdecode(folder)).is_relative_to(self._home)  # not to /tmp, say
            if not (self._is_installed(file) or os.path.isdir(file)):  # noqa: PTH112
                self._watch.opened(file, how, by_relative_path=is_relative)
                if stamp != b"-" and how == os.O_RDONLY:
                    self._writable.setdefault(file, (stamp, is_relative))
        for file, (stamp, was_relative) in list(self._writable.items()):
            if opens.stamp(file) != stamp:
                del self._writable[file]
                self._watch.opened(file, os.O_WRONLY, by_relative_path=was_relative)

    def close(self) -> None:
        self._file.close()

    def _is_installed(self, file: bytes) -> bool:
        return file.startswith(self._installations) or file.endswith((b"/pyvenv.cfg", b".pyc"))

    def _new_records(self) -> list[bytes]:
        if not hasattr(os, "pread"):  # Windows, whose guard keeps no log
            self.has_gaps = True
            return []
        size = os.fstat(self.descriptor).st_size
        *records, unfinished = os.pread(self.descriptor, size - self._done, self._done).split(b"\0")
        self._done = size - len(unfinished)
        self.has_gaps |= opens.UNSEEN in records
        return [record for record in records if record != opens.UNSEEN]
