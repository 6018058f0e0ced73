"""Writing a file whole or not at all."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from arena.common.errors import ArenaError

from .tables.escape import for_spreadsheet

if TYPE_CHECKING:  # a folder is claimed before pandas is needed
    import pandas as pd

_ROWS_AT_ONCE = 50_000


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


def write_text(path: Path, parts: Iterable[str]) -> None:
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.writelines(parts)


def write_csv(path: Path, frame: "pd.DataFrame", free_text: Iterable[str] | None = None) -> None:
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
    with replacing(path) as scratch:
        frame.to_csv(
            scratch,
            index=False,
            header=header,
            encoding="utf-8" if is_ascii else "utf-8-sig",
            errors="replace",
            lineterminator="\n",
            chunksize=_ROWS_AT_ONCE,
        )
