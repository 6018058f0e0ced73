"""Users' files on a machine that does not have them: copied under a root, paths and all."""

import pickle
import re
from pathlib import Path
from typing import Any

from arena.common.errors import ArenaError
from arena.model.experiment import AgentSpec
from arena.running.workers.batch import Batch

_SEPARATORS = r"[\\/]"


def files_of(spec: AgentSpec) -> list[str]:
    return [*spec.files, *spec.seen.data, *spec.seen.own_data]


def files_for(batch: Batch) -> set[str]:
    return {*batch.game_files, *(file for spec in batch.agents for file in files_of(spec))}


def pack(file: str) -> bytes:
    try:
        return pickle.dumps((file, Path(file).stat().st_mode, Path(file).read_bytes()))
    except OSError as error:
        raise ArenaError(f"cannot send {file} to the cluster: {error.strerror}") from None


def unpack(packed: bytes, root: Path) -> None:
    file, mode, content = pickle.loads(packed)
    copy = _under(root, file)
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        copy.chmod(mode)


def relocated(batch: Batch, root: Path) -> Batch:
    """Give the batch with its game and its agents' options pointing at the copies."""
    first, second = (_relocated_spec(spec, root) for spec in batch.agents)
    game_files = {str(_under(root, file)): digest for file, digest in batch.game_files.items()}
    game = batch.game
    for file in list(batch.game_files)[:1]:  # the game's own, which a class's name may follow
        game = f"{_under(root, file)}{game.removeprefix(file)}"
    return batch._replace(game=game, game_files=game_files, agents=(first, second))


def _relocated_spec(spec: AgentSpec, root: Path) -> AgentSpec:
    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: moved(item) for key, item in value.items()}
        if isinstance(value, list):
            return [moved(item) for item in value]
        for file in files_of(spec) if isinstance(value, str) and len(value) > 1 else ():
            if value == file or value.startswith(f"{file}:"):  # as in mine.py:score
                return f"{_under(root, file)}{value.removeprefix(file)}"
            if re.match(re.escape(value) + _SEPARATORS, file):  # a folder that holds it
                return str(_under(root, value))
        return value

    return spec.model_copy(update={"options": moved(spec.options)})


def _under(root: Path, path: str) -> Path:
    """The sender may be on another kind of system, so its path is taken apart by hand."""
    return root.joinpath(*(part.replace(":", "") for part in re.split(_SEPARATORS, path)))
