"""Users' files as copies under another root, paths and all: on a cluster, or from a ladder."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

_SEPARATORS = r"[\\/]"
_FLAG = re.compile(r"-[\w-]+=")


def under(root: Path, path: str) -> Path:
    """Give the place under a root for a path, which may be from another kind of system."""
    return root.joinpath(*(part.replace(":", "") for part in re.split(_SEPARATORS, path)))


def make_folders(root: Path, folders: Iterable[str]) -> tuple[str, ...]:
    copies = [under(root, folder) for folder in folders]
    for copy in copies:
        copy.mkdir(parents=True, exist_ok=True)
    return tuple(map(str, copies))


def moved_game(game: str, files: Mapping[str, str], root: Path) -> tuple[str, dict[str, str]]:
    """Give a game's reference and the digests of its files, for their copies."""
    if file := next(iter(files), None):  # the game's own, which a class's name may follow
        game = f"{under(root, file)}{game.removeprefix(file)}"
    return game, {str(under(root, file)): digest for file, digest in files.items()}


def moved_options(value: Any, paths: Collection[str], root: Path) -> Any:
    """Point an agent's options at the copies of these paths, or at the folders that hold them."""
    if isinstance(value, dict):
        return {key: moved_options(item, paths, root) for key, item in value.items()}
    if isinstance(value, list):
        return [moved_options(item, paths, root) for item in value]
    if not isinstance(value, str) or len(value) < 2:
        return value
    flag = found[0] if (found := _FLAG.match(value)) else ""  # as in --net=/data/net.bin
    written = os.path.expanduser(value.removeprefix(flag))  # noqa: PTH111
    if os.path.isabs(written):  # noqa: PTH117
        written = os.path.normpath(written)
    for path in paths if written else ():
        if written == path or written.startswith(f"{path}:"):  # as in mine.py:score
            return f"{flag}{under(root, path)}{written.removeprefix(path)}"
        if re.match(re.escape(written) + _SEPARATORS, path):
            return f"{flag}{under(root, written)}"
    return value
