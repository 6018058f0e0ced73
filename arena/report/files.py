"""Writing a command's files in a folder: each one whole, and never over a file of the user's."""

import contextlib
import itertools
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from arena.common.errors import ArenaError, InputError
from arena.model.experiment import digest
from arena.model.store import locked

from .escape import for_spreadsheet
from .old_folders import written_without_a_list

if TYPE_CHECKING:  # a folder is locked before pandas is needed
    import pandas as pd

Writer = Callable[[Path], object]  # writes one file's content to the path that it is given

_LIST = ".arena-files"  # a line for each: its name, and perhaps a tab and its stamp
_ROWS_AT_ONCE = 50_000


class OwnFiles:
    """The files that arena wrote in a folder. Only the holder of its lock may change them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._saved: list[str] | None = None
        if (folder / _LIST).is_file():
            lines = self._saved = (folder / _LIST).read_text("utf-8", errors="replace").splitlines()
        else:
            lines = list(written_without_a_list(folder))
        self._stamps = {name: stamp for name, _, stamp in (line.partition("\t") for line in lines)}
        self.names = {name for name in self._stamps if ".." not in name and self._exists(name)}

    def sync(
        self,
        writers: Mapping[str, Writer],
        sources: Mapping[str, str] = {},
        replaces: Iterable[str] = (),
    ) -> None:
        """Write these files in their order, and remove any others that they replace.

        `sources` has a digest of all that a file is made from. If that is the same as last time
        and the file is untouched, it is skipped. A file without a source is always written.
        """
        self.refuse_clashes(writers)
        due = [name for name in writers if not self.is_current(name, sources.get(name))]
        self.forget_stamps(due)
        self.remove(set(replaces).difference(writers))
        for name in due:
            with replacing(self.claim(name)) as scratch:
                writers[name](scratch)
            if name in sources:
                self._stamps[name] = self._stamp(name, sources[name])
        self.save()

    def refuse_clashes(self, wanted: Collection[str]) -> None:
        """Raise `InputError` if a file of the user's has one of these names."""
        clashes = [name for name in wanted if name not in self.names and self._exists(name)]
        folders = dict.fromkeys(name.rpartition("/")[0] for name in wanted if "/" in name)
        clashes += [f for f in folders if self._exists(f) and not (self.folder / f).is_dir()]
        if clashes:
            raise InputError(
                f"{self.folder} has files that arena did not write, under names that it needs: "
                f"{', '.join(clashes)}. They are untouched: move them, or use another folder"
            )

    def claim(self, name: str) -> Path:
        """List a file and give its path. Listing comes first, so no crash leaves it unlisted."""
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

    def is_current(self, name: str, source: str | None) -> bool:
        """Say whether a file was written from this source, and has not been touched since."""
        if source is None or name not in self.names:
            return False
        return self._stamps.get(name) == self._stamp(name, source)

    def forget_stamps(self, names: Iterable[str]) -> None:
        """Make these files count as out of date."""
        self._stamps |= dict.fromkeys(names, "")

    def save(self) -> None:
        lines = [f"{name}\t{self._stamps.get(name, '')}".rstrip() for name in sorted(self.names)]
        if lines != self._saved:
            with replacing(self.folder / _LIST) as scratch:
                write_text((f"{line}\n" for line in lines), scratch)
            self._saved = lines

    def _stamp(self, name: str, source: str) -> str:
        status = (self.folder / name).lstat()
        return digest(source, status.st_size, status.st_mtime_ns)

    def _exists(self, name: str) -> bool:
        return os.path.lexists(self.folder / name)


@contextlib.contextmanager
def writing_in(
    folder: Path, wanted: Collection[str] = (), *, wait: bool = False
) -> Iterator[OwnFiles]:
    """Lock a folder in which to write these files later. A refusal leaves nothing in it."""
    OwnFiles(folder).refuse_clashes(wanted)
    with locked(folder, wait=wait):
        own = OwnFiles(folder)
        own.save()  # before a store is made: one without a list is taken for release 0.1's
        yield own


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once it is fully written."""
    scratch = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise ArenaError(
            f"cannot write {path}: {error.strerror or error}. The stored games are safe: free "
            "some space, or close any program that holds the file, and run the same command again"
        ) from error
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


def write_text(parts: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(parts)


def write_csv(frame: "pd.DataFrame", path: Path, free_text: Iterable[str] | None = None) -> None:
    """Write a table whose text stays text in a spreadsheet.

    `free_text` names the columns that users' words can reach; by default, all of them.
    """
    columns = frame.select_dtypes(exclude=["number", "bool"]).columns
    texts = {
        column: [text for text in frame[column].unique() if isinstance(text, str)]
        for column in (list(columns) if free_text is None else free_text)
    }
    for column, values in texts.items():
        if risky := {text: safe for text in values if (safe := for_spreadsheet(text)) != text}:
            frame = frame.assign(**{column: frame[column].map(lambda t, r=risky: r.get(t, t))})
    # Excel reads UTF-8 only after a byte-order mark, which other readers are better off without.
    is_ascii = all(map(str.isascii, itertools.chain(frame.columns, *texts.values())))
    header = [for_spreadsheet(column) for column in frame.columns]
    frame.to_csv(
        path,
        index=False,
        header=header,
        encoding="utf-8" if is_ascii else "utf-8-sig",
        errors="replace",
        lineterminator="\n",
        chunksize=_ROWS_AT_ONCE,
    )
