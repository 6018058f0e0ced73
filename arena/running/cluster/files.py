"""Users' files on a machine that does not have them: copied under a root, paths and all."""

import os
import pickle
from pathlib import Path

from arena.common.errors import ArenaError
from arena.model.experiment import AgentSpec
from arena.model.moving import make_folders, moved_game, moved_options, under
from arena.running.workers.batch import Batch


def files_of(spec: AgentSpec) -> list[str]:
    return [*spec.files, *spec.seen.data, *spec.seen.own_data]


def files_for(batch: Batch) -> set[str]:
    return {*batch.game_files, *(file for spec in batch.agents for file in files_of(spec))}


def pack(file: str) -> bytes:
    try:
        status = Path(file).stat()
        return pickle.dumps((file, status.st_mode, status.st_mtime_ns, Path(file).read_bytes()))
    except OSError as error:
        raise ArenaError(f"cannot send {file} to the cluster: {error.strerror}") from None


def unpack(packed: bytes, root: Path) -> None:
    file, mode, modified, content = pickle.loads(packed)
    copy = under(root, file)
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        copy.chmod(mode)
        os.utime(copy, ns=(modified, modified))


def relocated(batch: Batch, root: Path) -> Batch:
    """Give the batch with its game and its agents' options pointing at the copies."""
    make_folders(root, (folder for spec in batch.agents for folder in spec.seen.folders))
    first, second = (
        spec.model_copy(update={"options": moved_options(spec.options, files_of(spec), root)})
        for spec in batch.agents
    )
    game, game_files = moved_game(batch.game, batch.game_files, root)
    return batch._replace(game=game, game_files=game_files, agents=(first, second))
