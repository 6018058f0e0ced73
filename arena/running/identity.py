"""Agents' true keys: with the files and variables that they read, and the generators they seed.

Those show only once an agent runs. So a game is stored only if the key that it was played under
covers all that was seen in it; if not, the agent gets a new key and plays again. What cannot be
seen counts in full.
"""

import collections
import contextlib
import functools
import json
import re
import uuid
from collections.abc import Callable, Collection, Iterable
from pathlib import Path, PurePosixPath

from arena.agent.user_code import Observed
from arena.common.errors import warn_once
from arena.model.experiment import AgentSpec, Experiment, Seen, digest
from arena.usercode import variables
from arena.usercode.files import file_digest, name_of, possible_data

# An agent that reads more files with one suffix in one folder is taken to read them all. Otherwise
# one with a file for each position would get a new key in every game.
_MOST_OF_A_KIND = 8
# Code that takes its own path apart, and so may play by the name of its file or folder.
_OWN_PLACE = rb"(__file__|argv\[0\]|cwd\(\)|\$0|\$PWD)"
_OWN_NAME = re.compile(
    rb"(basename|split).*%s|%s.*(\.(stem|name|parts|split)\b|\[)" % (_OWN_PLACE, _OWN_PLACE)
)


class Identities:
    """What is known of each agent. A file keeps its first digest, so an edit is never absorbed."""

    def __init__(self, remembered: Collection[AgentSpec] = ()) -> None:
        self._observed: dict[str, Observed] = collections.defaultdict(Observed)  # by base key
        # By the code's files: a sweep's variants write the same paths, and one of them is first.
        self._written: dict[tuple[str, ...], set[str]] = collections.defaultdict(set)
        self._copies: dict[str, frozenset[Path]] = {}  # by base key: the origins of the same code
        self._digests: dict[str, str] = {}
        self._possible_data = functools.cache(possible_data)
        self._variables_in = functools.cache(_variables_in)
        self._may_differ = functools.cache(self._copies_may_differ)
        self._this_run = uuid.uuid4().hex
        self._remembered = remembered
        for spec in remembered:
            self.learn(spec, spec.seen.observed)

    def note_what_was_learnt(self, spec: AgentSpec) -> None:
        """Give an agent another key if what it has learnt is not as the last run left it.

        Call it before the agent runs. That run may have had a copy of it, or not have had it.
        """
        if not (names := self._observed[spec.base_key].learnt):
            return
        earlier = [old for old in self._remembered if old.base_key == spec.base_key]
        old = max(earlier, key=lambda old: old.origin == spec.origin, default=None)
        changes = set()
        for name in names:
            content = _digest(spec.path_of(name))
            if not old or old.seen.own_data.get(old.path_of(name), content) != content:
                changes.add(f"{name} is not as it last wrote it\n{content}")
        self.learn(spec, Observed(changes=frozenset(changes)))

    def learn(self, spec: AgentSpec, observed: Observed) -> bool:
        """Note what was seen, for the same code in any folder, and say whether any of it is new."""
        if not spec.home:
            return False
        known = self._observed[spec.base_key]
        self._observed[spec.base_key] = known.plus(observed)
        self._written[spec.files].update(spec.path_of(name) for name in observed.written)
        return self._observed[spec.base_key] != known

    def observed(self, spec: AgentSpec) -> Observed:
        """Give all that has been seen of an agent's code, even what does not count."""
        return self._observed[spec.base_key].plus(spec.seen.observed)

    def of(self, spec: AgentSpec) -> AgentSpec:
        """Give an agent with the key that covers all that has been seen of it."""
        if not spec.home:
            return spec
        seen = self.observed(spec)

        # 1. Its data is what it has read, and files of the same kinds, unless it writes them too.
        files = self._data_files(spec, seen.read)
        files |= self._data_files(spec, _of_the_same_kinds(files, spec.home))
        unseen = self._possible_data(Path(spec.home)) if "files" in seen.unseen else frozenset()
        files |= self._data_files(spec, unseen or ())
        folders = {str(Path(spec.path_of(name)).parent) for name in seen.written}
        written = seen.written & seen.read.union(files)
        written |= {name for name, file in files.items() if file in self._written[spec.files]}
        data = {files[name]: self._digests[files[name]] for name in sorted(files.keys() - written)}
        seen = seen._replace(written=written)

        # 2. That data and the generators that it seeds make another key.
        counted = [(Path(file).name, content) for file, content in data.items()]
        seeded = sorted(seen.seeded)
        key = digest(spec.base_key, counted, seeded) if counted or seeded else spec.base_key

        # 3. So does anything else that sets it apart.
        values = variables.digests(self._variables(spec, seen, data))
        others = [*sorted(seen.changes), *values.values(), *self._own_place(spec, seen)]
        if unseen is None:
            warn_once(
                f"{spec.family} plays all its games in every run: arena cannot see which files it "
                "reads, and its folder is too large to compare. Give it a folder of its own"
            )
            others.append(self._this_run)
        key = digest(key, others) if others else key
        known = Seen(observed=seen, data=data, variables=values, folders=tuple(sorted(folders)))
        return spec.model_copy(update={"key": key, "seen": known})

    def applied(self, experiment: Experiment) -> Experiment:
        for spec in experiment.entrants:
            self.learn(spec, spec.seen.observed)
            copies = self._copies.get(spec.base_key, frozenset())
            self._copies[spec.base_key] = copies | {spec.origin}
        current = functools.cache(_digest)  # a sweep's variants share their files
        return experiment.with_entrants(lambda spec: _with_own_data(self.of(spec), current))

    def own_data(self, spec: AgentSpec) -> dict[str, str]:
        """Give the files that an agent has both read and written, with their digests now."""
        return _with_own_data(self.of(spec), _digest).seen.own_data

    def outdated(self, agents: Iterable[AgentSpec]) -> set[str]:
        """Give the keys that no longer cover what was seen of their agents."""
        return {spec.key for spec in agents if self.of(spec).key != spec.key}

    def _data_files(self, spec: AgentSpec, names: Iterable[str]) -> dict[str, str]:
        """Give the path for each name that is a file, and no part of the agent's base key."""
        paths = {name: file for name in names if (file := spec.path_of(name)) not in spec.files}
        for file in paths.values():
            if file not in self._digests and (content := _digest(file)):
                self._digests[file] = content
        return {name: file for name, file in paths.items() if file in self._digests}

    def _variables(self, spec: AgentSpec, seen: Observed, data: Iterable[str]) -> frozenset[str]:
        """Name the variables that it was seen to read, or else those that its code names."""
        if "variables" not in seen.unseen:
            return seen.variables
        code = [*spec.files, *(file for file in data if variables.is_code(Path(file)))]
        in_command = variables.named_in(json.dumps(spec.options.get("command", ())).encode())
        return seen.variables.union(in_command, *map(self._variables_in, code))

    def _own_place(self, spec: AgentSpec, seen: Observed) -> list[str]:
        """Say where it is, if copies of its code may play otherwise with the same data."""
        copies = self._copies.get(spec.base_key, frozenset())
        written = self._observed[spec.base_key].written
        if len(copies) < 2 or not self._may_differ(copies, seen.read, written):
            return []
        return [name_of(spec.origin, _common_folder(copies))]

    def _copies_may_differ(
        self, copies: frozenset[Path], read: frozenset[str], written: frozenset[str]
    ) -> bool:
        root = _common_folder(copies)
        own_names = {Path(name_of(copy, root).partition("/")[0]).stem for copy in copies}
        read_names = {Path(part).stem for name in read for part in name.split("/")}
        beside = (self._possible_data(copy.parent) or frozenset() for copy in copies)
        return bool(
            read & written  # each has learnt for itself
            or _asks_its_own_name(min(copies))
            or own_names & read_names  # each reads a file that is named after it
            or len({names - read - written for names in beside}) > 1  # one may find a further file
        )


@functools.lru_cache(maxsize=64)
def _common_folder(files: frozenset[Path]) -> Path:
    *folders, top = min(files).parents
    return next((f for f in folders if all(file.is_relative_to(f) for file in files)), top)


def _asks_its_own_name(file: Path) -> bool:
    with contextlib.suppress(OSError):
        return b"\0" not in (code := file.read_bytes()) and bool(_OWN_NAME.search(code))
    return False


def _variables_in(file: str) -> set[str]:
    with contextlib.suppress(OSError):
        return variables.named_in_file(Path(file))
    return set()


def _with_own_data(spec: AgentSpec, digest_of: Callable[[str], str | None]) -> AgentSpec:
    if not spec.home:
        return spec
    files = sorted(spec.path_of(name) for name in spec.seen.observed.written)
    own = {file: content for file in files if (content := digest_of(file))}
    return spec.model_copy(update={"seen": spec.seen.model_copy(update={"own_data": own})})


def _digest(file: str) -> str | None:
    with contextlib.suppress(OSError, ValueError):
        return file_digest(Path(file)) if Path(file).is_file() else None
    return None


def _of_the_same_kinds(names: Collection[str], home: str) -> set[str]:
    kinds = collections.Counter((path.parent, path.suffix) for path in map(PurePosixPath, names))
    return {
        str(folder / file.name)
        for (folder, suffix), count in kinds.items()
        if count > _MOST_OF_A_KIND
        for file in Path(home, folder).glob("*")
        if file.suffix == suffix
    }
