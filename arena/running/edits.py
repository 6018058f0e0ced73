"""Noticing that a user's file was edited while its agent was playing.

Workers may load a file at any time, so later games could be the new code's, and must not be stored
under the identity of the old.
"""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from ..experiment.model import AgentSpec, file_digest


class EditWatch:
    def __init__(self, agents: Iterable[AgentSpec]) -> None:
        self._users: dict[tuple[str, str], set[str]] = {}  # agents' keys, by file and digest
        for agent in agents:
            for version in zip(agent.files, agent.file_digests, strict=True):
                self._users.setdefault(version, set()).add(agent.key)
        self._stamps: dict[tuple[str, str], object] = {}
        self.edited: dict[str, str] = {}  # a file, by the key of each agent that depends on it

    def look(self) -> None:
        for version, keys in self._users.items():
            file, digest = version
            with contextlib.suppress(OSError):  # editors remove a file for a moment as they save
                status = Path(file).stat()
                stamp = (status.st_mtime_ns, status.st_size)
                if self._stamps.get(version) != stamp and file_digest(Path(file)) != digest:
                    self.edited |= dict.fromkeys(keys, file)
                self._stamps[version] = stamp
