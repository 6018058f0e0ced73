"""Writing a file whole or not at all."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import ArenaError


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
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.writelines(parts)
