"""Arena's side of `opens`: reading what a guard has logged of its program's files."""

import functools
import os
import shutil
import sys
import tempfile
from pathlib import Path

from arena.usercode.watching import FileWatch

from . import opens

_INTERPRETERS = ("python", "python3", "java", "node")


@functools.lru_cache(maxsize=64)  # some programs start anew for each game
def _installations(home: Path) -> tuple[bytes, ...]:
    """Where interpreters keep their own files: beside a `bin` on the PATH, or where it links to."""
    programs = [Path(found).resolve() for found in map(shutil.which, _INTERPRETERS) if found]
    bins = [*map(Path, os.get_exec_path()), *(program.parent for program in programs)]
    prefixes = {folder.parent for folder in bins if folder.name == "bin"}
    prefixes |= {Path(sys.prefix), Path(sys.base_prefix)}
    folders = [p for p in prefixes - {Path.home()} if not home.is_relative_to(p)]
    return tuple(os.fsencode(f"{folder}/") for folder in (*folders, "/proc", "/sys", "/dev"))


class OpenLog:
    """It tells `watch` of one program's files."""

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
