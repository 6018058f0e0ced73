"""`DIR@NAME`: a version on a ladder, as an agent anywhere."""

import glob
import os
from pathlib import Path
from typing import Any

from arena.common.errors import InputError
from arena.common.text import pick
from arena.model.experiment import Experiment
from arena.model.kept import KeptFiles
from arena.model.store import FILE_NAME, NoRunYet, open_store
from arena.native.cache import cache_folder


def ladder_in(folder: Path) -> Experiment | None:
    """Read a folder's ladder, if it has begun. Any other run there is an error."""
    if not (folder / FILE_NAME).is_file():
        return None
    try:
        with open_store(folder) as store:
            experiment = store.experiment()
    except NoRunYet:
        return None
    if not experiment.ladder:
        raise InputError(f"{folder} holds an ordinary run, not a ladder; name another folder")
    return experiment


def split_version(written: object, folder: Path) -> tuple[Path, str] | None:
    """Split `DIR@NAME` into the ladder's folder and the name. Either may hold an @ itself."""
    text = written if isinstance(written, str) else ""
    for place in (place for place, character in enumerate(text) if character == "@"):
        ladder = folder / os.path.expanduser(text[:place])  # noqa: PTH111
        if place and os.path.isfile(ladder / FILE_NAME):  # noqa: PTH113 - it never raises
            return ladder, text[place + 1 :]
    return None


def version_names(folder: Path) -> list[str]:
    ladder = ladder_in(folder)
    return [spec.name for spec in ladder.agents] if ladder else []


def version_definition(folder: Path, name: str) -> dict[str, Any]:
    """Copy a version's files into the cache, and give the type and options that play them.

    The place is the same each time, so that a run with it resumes.
    """
    ladder = ladder_in(folder)
    specs = {spec.name: spec for spec in ladder.agents} if ladder else {}
    spec = specs[pick("version", name, specs)]
    assert ladder
    version = ladder.kept[spec.name]
    root = cache_folder().resolve() / "versions" / version.digest
    kept = KeptFiles(folder)
    copy = kept.copy_of(spec, version, root)
    lacking = [f for f in kept.noted(version.beside) if not Path(str(copy.home), f).exists()]
    files = {"depends": list(map(glob.escape, copy.files)), "not_kept": lacking}
    return {"type": copy.type, **copy.options, **copy.own_limits, **files}
