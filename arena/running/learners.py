"""Agents that save what they learn. Two copies would overwrite each other's file."""

import contextlib
import re
from collections.abc import Iterable
from pathlib import Path

from arena.agent.user_code import Observed
from arena.model.experiment import AgentSpec

_USES_FILES = re.compile(rb"\b(open|dump|save|write_|memmap|to_csv|to_pickle)\w*\(|\bsqlite3\b")
_DECIDES_NOTHING = re.compile(r"(\.log(\.\d+)?|-shm)$")  # a log, or SQLite's index of its own log


class Learners:
    """What a session knows of them. It goes by their code, which a sweep's variants share."""

    def __init__(self) -> None:
        self._seen: dict[object, Observed] = {}  # in games
        self._is_known: set[object] = set()

    def first_among(self, agents: Iterable[AgentSpec]) -> str:
        """Name a learner and its file in words, or give "" if there is none."""
        for spec in agents:
            if files := self._files_of(spec):
                return f"{spec.family} both reads and writes {min(files)}"
        return ""

    def is_in_doubt(self, spec: AgentSpec) -> bool:
        """Say whether an agent uses files, so that only a game can show whether it learns."""
        if spec.traits.runs_as != "program" or _code(spec) in self._is_known:
            return False
        if self._files_of(spec):
            return False
        data = [*spec.seen.observed.read, *spec.seen.data]
        return any(not name.endswith(".py") for name in data) or any(map(_uses_files, spec.files))

    def note_games(self, spec: AgentSpec, observed: Observed) -> bool:
        """Note what an agent did in some games, and say whether it is a learner."""
        if spec.home:
            code = _code(spec)
            # What it wrote in its first game, it may read in its second.
            if code in self._seen or not _that_matter(observed.written):
                self._is_known.add(code)
            self._seen[code] = self._seen.get(code, spec.seen.observed).plus(observed)
        return bool(self._files_of(spec))

    def _files_of(self, spec: AgentSpec) -> list[str]:
        if not spec.home:
            return []
        files = [*spec.seen.observed.learnt, *self._seen.get(_code(spec), Observed()).learnt]
        if spec.first_home:  # a ladder's copy remembers only these
            files += [Path(file).name for file in spec.seen.own_data]
        return _that_matter(files)


def _that_matter(files: Iterable[str]) -> list[str]:
    return [file for file in files if not _DECIDES_NOTHING.search(file)]


def _code(spec: AgentSpec) -> object:
    return spec.files or spec.base_key


def _uses_files(file: str) -> bool:
    with contextlib.suppress(OSError):
        return file.endswith(".py") and bool(_USES_FILES.search(Path(file).read_bytes()))
    return False
