"""Agents' true keys: with the data files that they read, and the generators that they seed.

Both show only once an agent runs. So a game is stored only if the key that it was played under
covers all that was seen in it; if not, the agent gets a new key and plays again.
"""

import collections
import contextlib
import logging
import os
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

from ..agent.base import Observed
from ..experiment.model import AgentSpec, Experiment, digest, file_digest
from ..stats.wording import listing
from ..store import NoExperiment, Store

log = logging.getLogger(__name__)

# An agent that reads more files of one kind in one folder is taken to read them all. Otherwise
# one with a file for each position would get a new key in every game.
_MOST_OF_A_KIND = 8


class Identities:
    """What is known of each agent. A file keeps its first digest, so an edit is never absorbed."""

    def __init__(self, store: Store | None = None) -> None:
        self._store = store
        self._observed: dict[str, Observed] = collections.defaultdict(Observed)  # by base key
        self._written: set[str] = set()  # by any agent
        self._digests: dict[str, str] = {}
        for spec in self._stored_agents():
            self.learn(spec, spec.observed)
        self._remembered = set(self._observed)

    def learn(self, spec: AgentSpec, observed: Observed) -> None:
        """It holds for the same code in any other folder too."""
        if spec.home:
            self._observed[spec.base_key] = self._observed[spec.base_key].plus(observed)
            self._written.update(_path(spec.home, name) for name in observed.written)

    def of(self, spec: AgentSpec) -> AgentSpec:
        if not spec.home:
            return spec
        read, written, seeded = self._observed[spec.base_key].plus(spec.observed)
        files = self._data_files(spec, read)
        files |= self._data_files(spec, _of_the_same_kinds(files, spec.home))
        # The variants of a sweep share their files, and one of them is the first to write.
        written &= read.union(files)
        written |= {name for name, file in files.items() if file in self._written}
        data = {files[n]: None if n in written else self._digests[files[n]] for n in sorted(files)}
        counted = [(Path(file).name, content) for file, content in data.items() if content]
        key = digest(spec.base_key, counted, sorted(seeded)) if counted or seeded else spec.base_key
        observed = Observed(read, written, seeded)
        return spec.model_copy(update={"key": key, "data": data, "observed": observed})

    def applied(self, experiment: Experiment) -> Experiment:
        for spec in experiment.entrants:
            self.learn(spec, spec.observed)
        rosters = {"agents": experiment.agents, "opponents": experiment.opponents}
        return experiment.model_copy(
            update={title: tuple(map(self.of, roster)) for title, roster in rosters.items()}
        )

    def outdated(self, agents: Iterable[AgentSpec]) -> set[str]:
        """The keys that no longer cover what their agents read or seed."""
        return {spec.key for spec in agents if self.of(spec).key != spec.key}

    def in_doubt(self, spec: AgentSpec, others: Iterable[AgentSpec]) -> bool:
        """Could games that it will not play be taken for its own? Then try it before the run."""
        if any(other.base_key == spec.base_key and other.home != spec.home for other in others):
            return True
        if not (spec.home and self._store and self._store.has_games(spec.key)):
            return False
        has_new_files = Path(spec.home).stat().st_mtime > self._store.modified()
        return has_new_files or spec.base_key not in self._remembered

    def explain_replays(self, experiment: Experiment) -> None:
        """Say why stored games no longer count, where the agent's code and options are the same."""
        if not (store := self._store):
            return
        stored = self._stored_agents()
        lines: dict[str, None] = {}  # by family, so that a sweep says it once
        for spec in experiment.entrants:
            if not spec.home or store.has_games(spec.key):
                continue
            as_released = {"key": spec.base_key, "data": {}, "observed": Observed()}
            namesakes = (old for old in stored if old.name == spec.name)
            earlier = [old for old in namesakes if old.base_key == spec.base_key]
            for old in (*earlier, spec.model_copy(update=as_released)):
                if store.has_games(old.key):
                    lines[f"{spec.family} plays its games again: {_difference(old, spec)}"] = None
                    break
        for line in lines:
            log.warning("%s", line)

    def _stored_agents(self) -> tuple[AgentSpec, ...]:
        with contextlib.suppress(NoExperiment):
            return self._store.experiment().entrants if self._store else ()
        return ()

    def _data_files(self, spec: AgentSpec, names: Iterable[str]) -> dict[str, str]:
        """The path for each name that is a file, and no part of the agent's base key."""
        paths = {name: _path(str(spec.home), name) for name in names}
        return {
            n: file for n, file in paths.items() if file not in spec.files and self._digest(file)
        }

    def _digest(self, file: str) -> str | None:
        with contextlib.suppress(OSError, ValueError):
            if file not in self._digests and Path(file).is_file():
                self._digests[file] = file_digest(Path(file))
        return self._digests.get(file)


def _path(home: str, name: str) -> str:
    return os.path.normpath(Path(home, name))


def _of_the_same_kinds(names: Collection[str], home: str) -> set[str]:
    kinds = collections.Counter((path.parent, path.suffix) for path in map(PurePosixPath, names))
    return {
        str(folder / file.name)
        for (folder, suffix), count in kinds.items()
        if count > _MOST_OF_A_KIND
        for file in Path(home, folder).glob("*")
        if file.suffix == suffix
    }


def _difference(old: AgentSpec, new: AgentSpec) -> str:
    before, after = ({Path(f).name: d for f, d in spec.data.items() if d} for spec in (old, new))
    seeded = sorted(new.observed.seeded - old.observed.seeded)
    reasons = {
        "{} changed": [name for name in after if before.get(name, after[name]) != after[name]],
        "it reads {}, which its stored games do not account for": sorted(after.keys() - before),
        "{} no longer counts as part of it": sorted(before.keys() - after),
        "each game now seeds {} after the agent has loaded": seeded,
    }
    said = [reason.format(listing(names)) for reason, names in reasons.items() if names]
    return "; ".join(said) or "the files that it reads have changed"
