"""Agents' true keys: with the data files that they read, and the generators that they seed.

Both show only once an agent runs, as does a heuristic that differs from its tables. So a game is
stored only if the key that it was played under covers all that was seen in it; if not, the agent
gets a new key and plays again.
"""

import collections
import contextlib
import functools
import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path, PurePosixPath

from ..agent.base import Observed
from ..experiment import AgentSpec, Experiment, digest
from ..userfiles import file_digest

# An agent that reads more files with one suffix in one folder is taken to read them all. Otherwise
# one with a file for each position would get a new key in every game.
_MOST_OF_A_KIND = 8


class Identities:
    """What is known of each agent. A file keeps its first digest, so an edit is never absorbed."""

    def __init__(self, remembered: Collection[AgentSpec] = ()) -> None:
        self._observed: dict[str, Observed] = collections.defaultdict(Observed)  # by base key
        # By the code's files: a sweep's variants write the same paths, and one of them is first.
        self._written: dict[tuple[str, ...], set[str]] = collections.defaultdict(set)
        self.wrong_tables: set[str] = set()  # whichever agent found them so
        self._digests: dict[str, str] = {}
        # Agents' own files that the user has changed are data, until they are written again.
        left = {file: content for spec in remembered for file, content in spec.own_data.items()}
        self.edited = {file for file, content in left.items() if _digest(file) != content}
        for spec in remembered:
            written = (n for n in spec.observed.written if _path(spec, n) not in self.edited)
            self.learn(spec, spec.observed._replace(written=frozenset(written)))

    def learn(self, spec: AgentSpec, observed: Observed) -> bool:
        """It holds for the same code in any other folder too. True if any of it is new."""
        if not spec.home:
            return False
        known = self._observed[spec.base_key]
        self.wrong_tables |= observed.wrong_tables
        self._observed[spec.base_key] = known.plus(observed)
        self._written[spec.files].update(_path(spec, name) for name in observed.written)
        return self._observed[spec.base_key] != known

    def of(self, spec: AgentSpec) -> AgentSpec:
        """With its key and data as they are now known, but for `own_data`."""
        if not spec.home:
            return spec
        read, written, seeded, tables, wrong = self._observed[spec.base_key].plus(spec.observed)
        wrong |= tables & self.wrong_tables

        # 1. Its data is what it has read, and files of the same kinds, unless it writes them too.
        files = self._data_files(spec, read)
        files |= self._data_files(spec, _of_the_same_kinds(files, spec.home))
        written &= read.union(files)
        written |= {name for name, file in files.items() if file in self._written[spec.files]}
        data = {files[name]: self._digests[files[name]] for name in sorted(files.keys() - written)}

        # 2. That data, the generators that it seeds and wrong tables each make another key.
        counted = [(Path(file).name, content) for file, content in data.items()]
        key = digest(spec.base_key, counted, sorted(seeded)) if counted or seeded else spec.base_key
        key = digest(key, "without tables") if wrong else key
        observed = Observed(read, written, seeded, tables, wrong)
        return spec.model_copy(update={"key": key, "data": data, "observed": observed})

    def applied(self, experiment: Experiment) -> Experiment:
        for spec in experiment.entrants:
            self.learn(spec, spec.observed)
        current = functools.cache(_digest)  # a sweep's variants share their files
        return experiment.with_entrants(lambda spec: _with_own_data(self.of(spec), current))

    def outdated(self, agents: Iterable[AgentSpec]) -> set[str]:
        """The keys that no longer cover what was seen of their agents."""
        return {spec.key for spec in agents if self.of(spec).key != spec.key}

    def _data_files(self, spec: AgentSpec, names: Iterable[str]) -> dict[str, str]:
        """The path for each name that is a file, and no part of the agent's base key."""
        paths = {name: file for name in names if (file := _path(spec, name)) not in spec.files}
        for file in paths.values():
            if file not in self._digests and (content := _digest(file)):
                self._digests[file] = content
        return {name: file for name, file in paths.items() if file in self._digests}


def _with_own_data(spec: AgentSpec, digest_of: Callable[[str], str | None]) -> AgentSpec:
    files = sorted(_path(spec, name) for name in spec.observed.written)
    own = {file: content for file in files if (content := digest_of(file))}
    return spec.model_copy(update={"own_data": own})


def _path(spec: AgentSpec, name: str) -> str:
    return os.path.normpath(Path(spec.home or "", name))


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
