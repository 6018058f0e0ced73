"""Which files of a folder arena wrote, and from what. It replaces and removes no others."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena.common.errors import InputError
from arena.model.experiment import digest
from arena.model.store import locked

from .files import write_text
from .unlisted import written_without_a_list

LIST = ".arena-files"  # a line for each: its name, and perhaps a tab and its stamp


class OwnFiles:
    """Only the holder of the folder's lock may claim or remove files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._saved: list[str] | None = None
        if (folder / LIST).is_file():
            lines = self._saved = (folder / LIST).read_text("utf-8", errors="replace").splitlines()
        else:
            lines = list(written_without_a_list(folder))
        self._stamps = {name: stamp for name, _, stamp in (line.partition("\t") for line in lines)}
        self.names = {name for name in self._stamps if ".." not in name and self._exists(name)}

    def refuse_clashes(self, wanted: Iterable[str]) -> None:
        """Raise `InputError` if a file of the user's has one of these names."""
        wanted = list(wanted)
        clashes = [name for name in wanted if name not in self.names and self._exists(name)]
        folders = dict.fromkeys(name.rpartition("/")[0] for name in wanted if "/" in name)
        clashes += [f for f in folders if self._exists(f) and not (self.folder / f).is_dir()]
        if clashes:
            raise InputError(
                f"{self.folder} has files that arena did not write, under names that it needs: "
                f"{', '.join(clashes)}. They are untouched: move them, or use another folder"
            )

    def claim(self, name: str) -> Path:
        """Where to write a file. It is listed first, so that no crash leaves it unlisted."""
        if name not in self.names:
            self.refuse_clashes([name])
            self.names.add(name)
        self.save()
        return self.folder / name

    def remove(self, unwanted: Iterable[str]) -> list[str]:
        """Remove those of these files that are arena's, and name them."""
        removed = []
        for name in sorted(self.names.intersection(unwanted)):
            with contextlib.suppress(OSError):  # then it stays listed, for another try
                (self.folder / name).unlink(missing_ok=True)
                self.names.remove(name)
                removed.append(name)
        self.save()
        return removed

    def is_current(self, name: str, source: str) -> bool:
        """Is the file as it was when `stamp` was told that it came from this source?"""
        return name in self.names and self._stamps.get(name) == self._stamp_now(name, source)

    def stamp(self, name: str, source: str) -> None:
        self._stamps[name] = self._stamp_now(name, source)
        self.save()

    def forget_stamps(self, names: Iterable[str]) -> None:
        self._stamps |= dict.fromkeys(names, "")

    def save(self) -> None:
        lines = [f"{name}\t{self._stamps.get(name, '')}".rstrip() for name in sorted(self.names)]
        if lines != self._saved:
            write_text(self.folder / LIST, (f"{line}\n" for line in lines))
            self._saved = lines

    def _stamp_now(self, name: str, source: str) -> str:
        status = (self.folder / name).lstat()
        return digest(source, status.st_size, status.st_mtime_ns)

    def _exists(self, name: str) -> bool:
        return os.path.lexists(self.folder / name)


@contextlib.contextmanager
def writing_in(folder: Path, wanted: Iterable[str]) -> Iterator[OwnFiles]:
    """Lock a folder in which to write these files. A refusal leaves nothing in it."""
    OwnFiles(folder).refuse_clashes(wanted)
    with locked(folder):
        own = OwnFiles(folder)
        own.save()  # before a store is made: one without a list is taken for release 0.1's
        yield own
