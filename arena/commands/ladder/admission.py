"""Trying an agent, keeping the files that it uses, and trying the copy that they make.

All of it happens in a scratch folder, so that a broken agent leaves nothing behind.
"""

import itertools
import logging
import os
import shutil
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from arena.agent import agent_type
from arena.common.errors import CodeFailure, InputError
from arena.config.ladder import Candidate
from arena.model.experiment import AgentSpec, Experiment, KeptFile, Version, digest
from arena.model.kept import KeptFiles
from arena.model.store import open_store
from arena.running.session import RunOptions, Session
from arena.usercode.files import file_digest, name_of, possible_data

from .copies import Copies, FailedInPlay, why_too_large
from .needs import is_an_interpreter, is_installed, is_private, movable, named_data
from .sameness import Entrant, entrants_of, known_untried, refuse_a_clash, same_as
from .trials import Trials

log = logging.getLogger(__name__)


def admit(
    candidates: Sequence[Candidate],
    ladder: Experiment,
    folder: Path,
    scratch: Path,
    options: RunOptions,
) -> list[Entrant]:
    """Give each candidate as a version: one of the ladder's, or one that is kept in `scratch`."""
    kept, known, admitted = KeptFiles(scratch, folder), entrants_of(ladder), []
    copies, here = Copies(kept, scratch, ladder), RunOptions(jobs=options.jobs)
    with open_store(scratch, create=True) as store, Session(here, store, {}, copies) as session:
        keeper = _Keeper(ladder, session, Trials(ladder, session, store, copies), copies, kept)
        for candidate in candidates:
            try:
                entrant = known_untried(candidate, known) or keeper.entrant(candidate, known)
            except (InputError, CodeFailure) as error:
                if not options.skip_broken:
                    others = " --skip-broken adds the others." if len(candidates) > 1 else ""
                    raise InputError(f"{error}\nNothing was added.{others}") from None
                log.warning("left out: %s", error)
                continue
            if not any(entrant is each for each in known):
                refuse_a_clash(entrant, known)
                known.append(entrant)
            admitted.append(entrant)
    return admitted


class _Keeper:
    """Makes a version of an agent."""

    def __init__(
        self, ladder: Experiment, session: Session, trials: Trials, copies: Copies, kept: KeptFiles
    ) -> None:
        self._ladder, self._session, self._trials = ladder, session, trials
        self._copies, self._kept = copies, kept

    def entrant(self, candidate: Candidate, known: Sequence[Entrant]) -> Entrant:
        added = datetime.now(UTC)
        _refuse_other_rules(candidate.spec, self._ladder)
        spec, digests = self._tried(candidate.spec)
        if old := same_as(spec, digests, known):
            return old
        spec = movable(spec)
        digests = {path: each for path, each in digests.items() if not is_an_interpreter(path)}
        installed = {path: digests.pop(path) for path in list(digests) if is_installed(spec, path)}
        private = {path: digests.pop(path) for path in list(digests) if is_private(spec, path)}
        version = Version(
            added=added,
            type_version=agent_type(spec.type).version,
            files=self._keep(spec, digests),
            installed=installed,
        )
        if spec.home:
            surroundings = {"folders": self._folders(spec), "beside": self._beside(spec)}
            version = version.model_copy(update=surroundings)
            version = self._complete(spec, version, list(private), is_first=not known)
        return Entrant(spec, version, candidate.name)

    def _tried(self, spec: AgentSpec) -> tuple[AgentSpec, dict[str, str]]:
        """Try the user's own files, and give the digests of those that it needs.

        The data that it names is kept first, so that what it learns in the trial can be undone.
        """
        _refuse_if_too_large(spec, spec.files)
        named = [*map(str, named_data(spec)), *map(spec.path_of, spec.seen.observed.read)]
        named = [path for path in named if not is_private(spec, path)]
        _refuse_if_too_large(spec, named)  # before they are read
        before = self._keep(spec, {path: file_digest(Path(path)) for path in named})
        try:
            spec = self._trials.original(spec)
        finally:
            if learnt := self._copies.own_data(spec):
                self._session.close()  # it may save what it has learnt as it ends
            for path in learnt.keys() & before.keys():
                self._kept.put(spec.name, before[path], Path(path).resolve())
        written = set(map(spec.path_of, self._copies.observed(spec).written))
        in_case = {path: file.digest for path, file in before.items() if path not in written}
        return spec, in_case | spec.versions | self._copies.own_data(spec)

    def _keep(self, spec: AgentSpec, digests: dict[str, str]) -> dict[str, KeptFile]:
        _refuse_if_too_large(spec, digests)
        code_first = sorted(digests, key=lambda path: path not in spec.files)
        return {path: self._kept.add(Path(path), digests[path]) for path in code_first}

    def _folders(self, spec: AgentSpec) -> tuple[str, ...]:
        seen = self._copies.observed(spec)
        folders = {str(Path(spec.path_of(name)).parent) for name in seen.read | seen.written}
        return tuple(sorted(filter(os.path.isdir, {str(spec.home), *folders})))

    def _beside(self, spec: AgentSpec) -> str:
        names = possible_data(Path(str(spec.home)))
        if names is None and "files" in spec.seen.observed.unseen:
            raise InputError(
                f"arena cannot see which files {spec.name} reads, and its folder is too large to "
                "keep. Give it a folder of its own"
            )
        return self._kept.note(Path(str(spec.home)), names or ())

    def _complete(
        self, spec: AgentSpec, version: Version, private: list[str], *, is_first: bool
    ) -> Version:
        """Add files until its copy plays as it does. A heuristic's may show how to call it."""
        code = spec.build(self._ladder.find_game()).user_code
        for context in itertools.chain([list[Path]()], code.contexts() if code else ()):
            more = self._keep(spec, {str(file): file_digest(file) for file in context})
            version = version.model_copy(update={"files": version.files | more})
            keyed = spec.model_copy(update={"key": digest(spec.key, version.digest)})
            try:
                copy = self._copies.copy(keyed, version)
                self._compare(spec, copy, must_agree=bool(private))
                if is_first:  # the others play soon, while the user's files are still there
                    self._trials.explore(copy)
                return self._copies.completed(keyed, version)
            except FailedInPlay as error:
                failure = f"{spec.name} cannot be kept: {error.why}"
            except InputError as error:
                failure = _incomplete(spec, private, error)
            finally:
                shutil.rmtree(self._copies.root(keyed), ignore_errors=True)
        raise InputError(failure)

    def _compare(self, spec: AgentSpec, copy: AgentSpec, *, must_agree: bool) -> None:
        trials = self._trials
        trials.copy(copy)
        if must_agree:
            differ = trials.first_game(spec) != trials.first_game(copy)
        else:
            differ = not spec.seen.own_data and trials.always_differ(spec, copy)
        if differ:
            raise InputError("it plays other moves")


def _incomplete(spec: AgentSpec, private: list[str], error: InputError) -> str:
    if private:
        name = name_of(Path(private[0]), Path(str(spec.home)))
        return (
            f"{spec.name} reads {name}, which may hold secrets and so is not kept. But without "
            f"it: {error}\nGive the agent depends={name} to keep that file in the ladder, or "
            f"writes={name} if it decides none of its moves"
        )
    return (
        f"{spec.name} does not play the same from a copy of the files that it was seen to read: "
        f"{error}\nList under its `depends` any file that it only looks for, or lists"
    )


def _refuse_if_too_large(spec: AgentSpec, paths: Iterable[str]) -> None:
    if why := why_too_large(list(map(Path, paths))):
        raise InputError(f"{spec.name} cannot be kept: {why}")


def _refuse_other_rules(spec: AgentSpec, ladder: Experiment) -> None:
    """Refuse an agent that imports an edited game, whose classes are not the ladder's."""
    rules = ladder.ladder.game_files if ladder.ladder else {}
    for path, content in rules.items():
        if spec.versions.get(path, content) != content:
            raise InputError(
                f"{spec.name} uses {Path(path).name}, which no longer has the ladder's rules. Put "
                "that file back as it was, and keep what you change in a file of its own"
            )
