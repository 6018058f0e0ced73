"""Playing versions from copies of their kept files, and seeing that they need no others."""

import collections
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from arena.agent import agent_type
from arena.agent.user_code import Observed
from arena.common.errors import CodeFailure
from arena.common.text import size_text
from arena.model.experiment import AgentSpec, Experiment, Version
from arena.model.kept import CannotPlay, KeptFiles, stamp
from arena.model.moving import under
from arena.running.identity import Identities
from arena.running.schedule import Schedule
from arena.running.session import Session
from arena.usercode.files import file_digest, name_of

from .needs import is_an_interpreter, is_private

MAX_VERSION_BYTES = 2**30


class FailedInPlay(CannotPlay):
    """A version has failed by its own doing, and would do so again."""


class _FilesAdded(Exception):
    """A game lacked a file that is now kept, so it must be played again."""


class Copies(Identities):
    """A version's key is fixed. What it is seen to read is checked against what was kept.

    Any other agent has its key as in a run.
    """

    def __init__(self, kept: KeptFiles, scratch: Path, ladder: Experiment) -> None:
        super().__init__()
        self._kept, self._scratch, self._ladder = kept, scratch, ladder
        self._noted = functools.cache(kept.noted)
        self._originals: dict[str, AgentSpec] = {}  # these four are by key
        self._copy: dict[str, AgentSpec] = {}
        self._versions: dict[str, Version] = {}
        self._checked: dict[str, Observed] = collections.defaultdict(Observed)

    def copy(self, spec: AgentSpec, version: Version) -> AgentSpec:
        """Give a version's copy, which is made when it is first needed."""
        if spec.key not in self._copy:
            if agent_type(spec.type).version != version.type_version:
                why = f"its type, {spec.type}, plays otherwise than when it was added"
                raise CannotPlay(spec.name, why)
            self._originals[spec.key], self._versions[spec.key] = spec, version
            self._make(spec, version)
        return self._copy[spec.key]

    def completed(self, spec: AgentSpec, version: Version) -> Version:
        """Give a version with any further files that its games have asked for."""
        now = self._versions.get(spec.key, version)
        return version.model_copy(update={"files": now.files, "folders": now.folders})

    def play(
        self, session: Session, stage: Experiment, show: Callable[[Schedule], None] = lambda _: None
    ) -> Experiment:
        """Play a stage of copies. Raise `FailedInPlay` if it is known whose code has stopped it."""
        while True:
            try:
                return session.play(stage, show)
            except _FilesAdded:
                session.close()  # an agent may remember that the file was missing
                stage = stage.with_entrants(self._renewed)
            except CodeFailure as failure:
                session.close()
                # The older versions have played many games, so else it is the newest's.
                blamed = (spec for spec in stage.entrants if spec.key == failure.agent_key)
                raise FailedInPlay(next(blamed, stage.agents[0]).name, str(failure)) from None
            except CannotPlay:  # the games under way may be of a version that is to be left out
                session.close()
                raise

    def learn(self, spec: AgentSpec, observed: Observed) -> bool:
        if spec.key not in self._copy:
            return super().learn(spec, observed)
        if spec.home:
            checked = self._checked[spec.key]
            new = Observed(observed.read - checked.read, observed.written - checked.written)
            self._check(self._originals[spec.key], new)
            self._checked[spec.key] = checked.plus(new)
        return False

    def of(self, spec: AgentSpec) -> AgentSpec:
        return spec if spec.key in self._copy else super().of(spec)

    def root(self, spec: AgentSpec) -> Path:
        return self._scratch / spec.key

    def _make(self, spec: AgentSpec, version: Version) -> None:
        copy = self._kept.copy_of(spec, version, self.root(spec))
        # An object from Python names its files from the working folder, wherever its copy is.
        code = copy.home and copy.build(self._ladder.find_game()).user_code
        self._copy[spec.key] = copy.model_copy(update={"home": str(code.home) if code else None})

    def _renewed(self, spec: AgentSpec) -> AgentSpec:
        return self._copy.get(spec.key, spec).model_copy(update={"name": spec.name})

    def _check(self, spec: AgentSpec, observed: Observed) -> None:
        version, root, copy = self._versions[spec.key], self.root(spec), self._copy[spec.key]
        files, folders = {}, set[str]()
        for name in observed.read | observed.written:
            path = Path(copy.path_of(name))
            if not path.is_relative_to(root):
                if name in observed.read:
                    self._refuse_if_not_installed(spec, version, path)
                continue
            own = Path(spec.path_of(name_of(path, under(root, str(spec.home)))))
            if name in observed.read and self._was_left_out(spec, version, own):
                files[str(own)] = self._kept.add(own, file_digest(own))
            if not path.parent.exists() and own.parent.is_dir():
                folders.add(str(own.parent))
        if files or folders:
            more = {"files": version.files | files, "folders": (*version.folders, *sorted(folders))}
            self._versions[spec.key] = version = version.model_copy(update=more)
            self._make(spec, version)
            raise _FilesAdded

    def _was_left_out(self, spec: AgentSpec, version: Version, file: Path) -> bool:
        """Say whether a file that a version asks for was there when it came, and is not kept."""
        name = name_of(file, Path(str(spec.home)))
        if str(file) in version.files or name in spec.seen.observed.read:
            return False
        noted = self._noted(version.beside).get(name)
        is_older = os.path.isfile(file) and file.stat().st_ctime <= version.added.timestamp()  # noqa: PTH113
        if not (noted or is_older):
            return False
        asks, cure = f"it now asks for {name}", "List such a file under an agent's `depends`"
        if is_private(spec, str(file)):
            raise FailedInPlay(spec.name, f"{asks}, which may hold secrets. {cure} to keep it")
        if not (is_older or noted == stamp(file)):
            why = f"{asks}, which was not kept, and is no longer as it was in {file.parent}"
            raise FailedInPlay(spec.name, f"{why}. Put it back. {cure}")
        if why := why_too_large([file], version.size):
            raise FailedInPlay(spec.name, why)
        return True

    def _refuse_if_not_installed(self, spec: AgentSpec, version: Version, file: Path) -> None:
        is_known = str(file) in version.installed or str(file) in self._ladder.game_files
        if is_known or is_an_interpreter(file.name) or not os.path.isfile(file):  # noqa: PTH113
            return
        cure = "Have it find that file from its own folder, or give it the path as an option"
        if file.suffix == ".py":
            cure = "Put that module in its own folder or project, and off the Python path"
        why = f"its copy still reads {file}, which a later change would alter under it. {cure}"
        raise FailedInPlay(spec.name, why)


def why_too_large(files: Sequence[Path], kept_already: int = 0) -> str:
    sizes = {file: file.stat().st_size for file in files}
    if (total := kept_already + sum(sizes.values())) <= MAX_VERSION_BYTES:
        return ""
    largest = max(sizes, key=sizes.__getitem__)
    return (
        f"its files take {size_text(total)}, and a ladder keeps at most "
        f"{size_text(MAX_VERSION_BYTES)} a version. {largest} takes {size_text(sizes[largest])}"
    )
