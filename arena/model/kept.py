"""The files that a ladder keeps, each once under its digest, and making a version from them.

A version never runs from these. It gets a copy, which it may change as it likes.
"""

import contextlib
import hashlib
import json
import os
import stat
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena.common.errors import ArenaError, InputError
from arena.usercode import variables
from arena.usercode.files import changed_file, file_digest

from .experiment import AgentSpec, Experiment, KeptFile, Version
from .moving import make_folders, moved_game, moved_options, under

KEPT = "kept"
_RULES = "rules"
_BYTES_AT_ONCE = 2**20
_ANYONE, _DATA = 0o777, 0o666  # modes
_LARGEST_HASHED = 2**20  # of the files that are only noted


class CannotPlay(InputError):
    """A version cannot be played as it was."""

    def __init__(self, name: str, why: str) -> None:
        super().__init__(name, why)
        self.name, self.why = name, why

    def __str__(self) -> str:
        return f"{self.name} cannot play: {self.why}"


class KeptFiles:
    """The files that some folders keep, of which the first gets any new ones."""

    def __init__(self, *folders: Path) -> None:
        self._folders = [folder / KEPT for folder in folders]

    def find(self, digest: str) -> Path | None:
        return next(filter(Path.is_file, (folder / digest for folder in self._folders)), None)

    def add(self, file: Path, digest: str) -> KeptFile:
        """Keep a file, which must still have this digest. A damaged copy is mended."""
        found, status = self.find(digest), file.stat()
        mode = stat.S_IMODE(status.st_mode) & _ANYONE | stat.S_IRUSR | stat.S_IWUSR
        if not (found and file_digest(found) == digest):
            _keep(file, self._folders[0] / digest, digest, mode & _DATA)
        return KeptFile(digest=digest, size=status.st_size, mode=mode, modified=status.st_mtime_ns)

    def note(self, folder: Path, names: Iterable[str]) -> str:
        """Note which files a folder has, each with its `stamp`. Give the digest of that note."""
        content = json.dumps({name: stamp(folder / name) for name in sorted(names)}).encode()
        if not self.find(digest := hashlib.sha256(content).hexdigest()):
            _write(self._folders[0] / digest, [content], digest)
        return digest

    def noted(self, digest: str) -> dict[str, str]:
        found = self.find(digest)
        return dict(json.loads(found.read_bytes())) if found else {}

    def take_from(self, other: "KeptFiles", digests: Iterable[str]) -> None:
        """Move here those of these files that were added to another folder on the same disk."""
        for file in filter(Path.is_file, (other._folders[0] / digest for digest in digests)):
            self._folders[0].mkdir(exist_ok=True)
            file.replace(self._folders[0] / file.name)

    def put(self, name: str, kept: KeptFile, place: Path) -> None:
        """Put a version's file in a place, unless it is there as it was kept."""
        if not (place.is_file() and file_digest(place) == kept.digest):
            found = self.find(kept.digest)
            if not (found and _write(place, _chunks(found), kept.digest, kept.mode)):
                why = f"the ladder's copy of {place.name}, {KEPT}/{kept.digest}, is gone or damaged"
                raise CannotPlay(name, why)
            os.utime(place, ns=(kept.modified, kept.modified))

    def copy_of(self, spec: AgentSpec, version: Version, root: Path) -> AgentSpec:
        """Make a version ready to play under a root, and give the spec of that copy."""
        _refuse_if_changed(spec, version)
        for path, kept in sorted(version.files.items(), key=lambda item: item[1].modified):
            self.put(spec.name, kept, under(root, path))
        folders = make_folders(root, version.folders)

        def moved(path: str) -> str:
            return str(under(root, path)) if path in version.files else path

        own_data = {moved(path): digest for path, digest in spec.seen.own_data.items()}
        data = {
            moved(path): kept.digest
            for path, kept in version.files.items()
            if path not in spec.files and path not in spec.seen.own_data
        }
        observed = spec.seen.observed._replace(read=frozenset(), written=frozenset())
        seen = {"observed": observed, "data": data, "own_data": own_data, "folders": folders}
        fields = {
            "options": moved_options(spec.options, [*version.files, *version.folders], root),
            "files": tuple(map(moved, spec.files)),
            "home": spec.home and str(under(root, spec.home)),
            "first_home": spec.home,
            "seen": spec.seen.model_copy(update=seen),
        }
        return spec.model_copy(update=fields)


def stamp(file: Path) -> str:
    """Give what changes when a file does, without reading a large one."""
    with contextlib.suppress(OSError):
        status = file.stat()
        is_small = status.st_size <= _LARGEST_HASHED
        return file_digest(file) if is_small else f"{status.st_size} {status.st_mtime_ns}"
    return ""


def changed_variable(spec: AgentSpec) -> str | None:
    """Name a variable that a version reads, and that is not as it was. No value is ever kept."""
    now = variables.digests(spec.seen.variables_read)
    return min(variables.differing(now, spec.seen.variables), default=None)


def _refuse_if_changed(spec: AgentSpec, version: Version) -> None:
    """Refuse a version if a variable or an installed file that it uses has changed."""
    if variable := changed_variable(spec):
        why = f"it reads the variable {variable}; set that as it was when the version was added"
        raise CannotPlay(spec.name, why)
    if file := changed_file(version.installed):
        raise CannotPlay(spec.name, f"it uses the installed file {file}, which has changed or gone")


def keep_rules(experiment: Experiment, folder: Path) -> None:
    """Copy the files of a user's game into a ladder. They are played from there."""
    for path, digest in experiment.game_files.items():
        _keep(Path(path), under(folder / KEPT / _RULES, path), digest)


def with_its_rules(experiment: Experiment, folder: Path) -> Experiment:
    """Point a ladder at its own copy of its game, wherever its folder is now."""
    if not ((ladder := experiment.ladder) and ladder.game_files):
        return experiment
    root = folder.resolve() / KEPT / _RULES
    reference, files = moved_game(ladder.game_reference, ladder.game_files, root)
    return experiment.model_copy(update={"game_reference": reference, "game_files": files})


def _keep(file: Path, place: Path, digest: str, mode: int = _DATA) -> None:
    if not _write(place, _chunks(file), digest, mode):
        raise InputError(f"{file} changed while it was being kept; run the command again")


def _chunks(file: Path) -> Iterator[bytes]:
    with file.open("rb") as content:
        yield from iter(lambda: content.read(_BYTES_AT_ONCE), b"")


def _write(file: Path, chunks: Iterable[bytes], digest: str, mode: int = _DATA) -> bool:
    """Write a file whole and through to the disk, if its content has this digest."""
    draft, hashed = file.with_name(f".{uuid.uuid4().hex}"), hashlib.sha256()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode)
        with draft.open("wb") as copy:
            for chunk in chunks:
                hashed.update(chunk)
                copy.write(chunk)
            copy.flush()
            os.fsync(copy.fileno())
        if hashed.hexdigest() != digest:
            return False
        draft.replace(file)
        return True
    except OSError as error:
        raise ArenaError(
            f"cannot copy {error.filename or file}: {error.strerror}. The ladder's versions and "
            "games are safe: if the disk is full, free some space and run the same command again"
        ) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
