"""Trying an agent, keeping the files that it uses, and trying the copy that they make.

All of it happens in a scratch folder, so that a broken agent leaves nothing behind.
"""

import logging
import os
import shutil
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from arena.agent import agent_type
from arena.common.errors import CodeFailure, InputError
from arena.config.ladder import Candidate
from arena.model.experiment import AgentSpec, Experiment, Version, digest
from arena.model.kept import KeptFiles
from arena.model.moving import moved_options
from arena.model.records import faults_in
from arena.model.store import Store, open_store
from arena.running.checks import check_agents, needs_loading
from arena.running.session import RunOptions, Session
from arena.usercode.files import INTERPRETER, file_digest, possible_data

from .copies import Copies, FailedInPlay, why_too_large
from .sameness import Entrant, entrants_of, known_untried, refuse_a_clash, same_as

log = logging.getLogger(__name__)

_TRIAL_GAMES = 4  # an agent is broken if it finishes none of them
_INSTALLED = ("/usr", "/opt")


def admit(
    candidates: Sequence[Candidate],
    ladder: Experiment,
    folder: Path,
    scratch: Path,
    options: RunOptions,
) -> list[Entrant]:
    """Give each candidate as a version: one of the ladder's, or one that is kept in `scratch`."""
    kept, known, admitted = KeptFiles(scratch, folder), entrants_of(ladder), []
    copies, here = (
        Copies(kept, scratch, ladder),
        RunOptions(jobs=options.jobs),
    )
    with open_store(scratch, create=True) as store, Session(here, store, {}, copies) as session:
        trials = _Trials(ladder, session, store, copies, kept)
        for candidate in candidates:
            try:
                entrant = known_untried(candidate, known) or trials.entrant(candidate, known)
            except (InputError, CodeFailure) as error:
                if not options.skip_broken:
                    others = " --skip-broken adds the others." * (len(candidates) > 1)
                    raise InputError(f"{error}\nNothing was added.{others}") from None
                log.warning("left out: %s", error)
                continue
            if not any(entrant is each for each in known):
                refuse_a_clash(entrant, known)
                known.append(entrant)
            admitted.append(entrant)
    return admitted


class _Trials:
    def __init__(
        self, ladder: Experiment, session: Session, store: Store, copies: Copies, kept: KeptFiles
    ) -> None:
        self._ladder, self._session, self._store = ladder, session, store
        self._copies, self._kept = copies, kept

    def entrant(self, candidate: Candidate, known: Sequence[Entrant]) -> Entrant:
        spec, added = candidate.spec, datetime.now(UTC)
        _refuse_if_too_large(spec, spec.files)
        _refuse_other_rules(spec, self._ladder)
        if needs_loading(spec):
            spec = self._played(self._session.check(self._against_itself(spec), to_try=[spec]))
        else:
            spec = check_agents(self._against_itself(spec)).agents[0]
        if spec.seen.own_data:
            self._session.close()  # it may save what it has learnt as it ends
        digests = spec.versions | {path: file_digest(Path(path)) for path in spec.seen.own_data}
        if old := same_as(spec, digests, known):
            return old

        spec = _with_programs_named(spec)
        digests = {path: content for path, content in digests.items() if _is_kept(spec, path)}
        version = Version(added=added, type_version=agent_type(spec.type).version)
        if not spec.home:
            return Entrant(spec, self._keeping(spec, version, digests), candidate.name)
        version = version.model_copy(
            update={"folders": self._folders(spec), "beside": self._beside(spec)}
        )
        # A heuristic's other files may be what shows how to call it.
        code = spec.build(self._ladder.find_game()).user_code
        for context in (list[Path](), *(code.contexts() if code else ())):
            digests |= {str(file): file_digest(file) for file in context}
            version = self._keeping(spec, version, digests)
            try:
                return Entrant(spec, self._tried_as_a_copy(spec, version), candidate.name)
            except InputError as error:
                failure = error
        raise failure

    def _against_itself(self, spec: AgentSpec, games: int = 1) -> Experiment:
        ladder, twin = self._ladder, spec.model_copy(update={"name": f"{spec.name} (2)"})
        return ladder.stage(
            [spec], [twin], seeds=ladder.seeds[:games], openings=ladder.openings[:games]
        )

    def _played(self, checked: Experiment) -> AgentSpec:
        """Have an agent finish a game, which shows most of the files that it reads."""
        spec = checked.agents[0]
        for games in range(1, _TRIAL_GAMES + 1):
            trial = self._copies.play(self._session, self._against_itself(spec, games))
            played, spec = self._store.games(trial), trial.agents[0]
            if (played["ending"] == "normal").any():
                return spec
        fault = faults_in(played["fault_log"].iloc[0])[-1]
        raise InputError(
            f"{spec.name} finished none of {_TRIAL_GAMES} games against itself. Its first fault, "
            f"at ply {fault['ply']}: {fault['detail']}"
        )

    def _keeping(self, spec: AgentSpec, version: Version, digests: dict[str, str]) -> Version:
        _refuse_if_too_large(spec, digests)
        files = {path: self._kept.add(Path(path), content) for path, content in digests.items()}
        return version.model_copy(update={"files": files})

    def _folders(self, spec: AgentSpec) -> tuple[str, ...]:
        seen, home = self._copies.observed(spec), Path(str(spec.home))
        folders = {os.path.normpath((home / name).parent) for name in seen.read | seen.written}
        return tuple(sorted(filter(os.path.isdir, {str(home), *folders})))

    def _beside(self, spec: AgentSpec) -> str:
        names = possible_data(Path(str(spec.home)))
        if names is None and "files" in spec.seen.observed.unseen:
            raise InputError(
                f"arena cannot see which files {spec.name} reads, and its folder is too large to "
                "keep. Give it a folder of its own"
            )
        return self._kept.add_text("\0".join(sorted(names or ())))

    def _tried_as_a_copy(self, spec: AgentSpec, version: Version) -> Version:
        """Give the version with any further files that its copy asks for."""
        spec = spec.model_copy(update={"key": digest(spec.key, version.digest)})
        try:
            trial = self._session.loaded(self._against_itself(self._copies.copy(spec, version)))
            copy, use = trial.agents[0].checked, spec.checked.heuristic_use
            if copy.status != "ok":
                raise InputError(copy.notes[0])
            if use and copy.heuristic_use and use.call != copy.heuristic_use.call:
                raise InputError(f"it is called as {copy.heuristic_use.call}, not as {use.call}")
            self._played(trial)
        except FailedInPlay as error:
            raise InputError(f"{spec.name} cannot be kept: {error.why}") from None
        except InputError as error:
            raise InputError(
                f"{spec.name} plays from its own folder, but not from a copy of the files that it "
                f"was seen to read: {error}\nList the files that it lacks under `depends`"
            ) from None
        finally:
            shutil.rmtree(self._copies.root(spec), ignore_errors=True)
        return self._copies.completed(spec, version)


def _refuse_if_too_large(spec: AgentSpec, paths: Iterable[str]) -> None:
    if why := why_too_large(list(map(Path, paths))):
        raise InputError(f"{spec.name} cannot be kept: {why}")


def _refuse_other_rules(spec: AgentSpec, ladder: Experiment) -> None:
    """An agent that imports an edited game would not know the classes of the ladder's own."""
    rules = ladder.ladder.game_files if ladder.ladder else {}
    for path in (path for path in rules if spec.versions.get(path, rules[path]) != rules[path]):
        raise InputError(
            f"{spec.name} uses {Path(path).name}, which no longer has the ladder's rules. Put "
            "that file back as it was, and keep what you change in a file of its own"
        )


def _with_programs_named(spec: AgentSpec) -> AgentSpec:
    """Make its command name in full the programs that it starts, and leave out its interpreter.

    The first can then be played from their copies. The second does not work away from its place.
    """
    if not (spec.home and isinstance(words := spec.options.get("command"), list)):
        return spec

    def in_full(word: str) -> str:
        beside, installed = os.path.normpath(Path(str(spec.home), word)), shutil.which(word)
        if INTERPRETER.fullmatch(Path(word).name):
            return beside if beside in spec.files else word
        return installed if installed in spec.seen.data and Path(word).name == word else word

    own = zip(spec.files, spec.file_digests, strict=True)
    files = {path: content for path, content in own if not INTERPRETER.fullmatch(Path(path).name)}
    options = spec.options | {"command": list(map(in_full, words))}
    fields = {"options": options, "files": tuple(files), "file_digests": tuple(files.values())}
    return spec.model_copy(update=fields)


def _is_kept(spec: AgentSpec, path: str) -> bool:
    """Installed software is not, unless the agent is part of it or its options name it."""
    if path in spec.files:
        return True
    is_installed = any(map(Path(path).is_relative_to, _INSTALLED))
    is_named = moved_options(spec.options, [path], Path()) != spec.options
    is_own = is_named or not is_installed or Path(path).is_relative_to(str(spec.home))
    return is_own and not INTERPRETER.fullmatch(Path(path).name)
