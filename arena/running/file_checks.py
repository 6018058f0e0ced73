"""The check during a run: has a user's file been edited or removed while its agent plays?

Workers may load a file at any time, so later games could be the new version's, and must not be
stored under the identity of the old.
"""

from collections.abc import Iterable
from pathlib import Path

from arena.common.errors import ArenaError
from arena.model.experiment import AgentSpec
from arena.usercode.files import file_digest


class EditCheck:
    def __init__(self, agents: Iterable[AgentSpec]) -> None:
        self._users: dict[tuple[str, str], list[AgentSpec]] = {}  # by file and digest
        for agent in agents:
            for version in agent.versions.items():
                self._users.setdefault(version, []).append(agent)
        self._stamps: dict[tuple[str, str], object] = {}
        self.edited: dict[str, list[AgentSpec]] = {}  # the agents that depend on each file

    def look(self) -> None:
        for version, agents in self._users.items():
            if not self._is_current(version):
                self.edited[version[0]] = agents

    def _is_current(self, version: tuple[str, str]) -> bool:
        file, digest = Path(version[0]), version[1]
        try:
            status = file.stat()
            stamp = (status.st_mtime_ns, status.st_size, status.st_ino)
            current = self._stamps.get(version) == stamp or file_digest(file) == digest
        except OSError:
            return False
        self._stamps[version] = stamp
        return current


def edit_error(file: str, agent: AgentSpec) -> ArenaError:
    if not Path(file).exists():
        return ArenaError(
            f"{file} vanished during the run, and {agent.name} needs it; put it back, and the "
            "same command goes on"
        )
    message = f"{file} changed during the run; the same command plays its new version"
    if file in agent.seen.data and agent.traits.runs_as == "program":
        message += f". If {agent.name} itself changes it, list it under its `writes`"
    return ArenaError(message)
