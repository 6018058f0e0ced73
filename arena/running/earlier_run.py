"""What a folder's earlier run means for an agent whose data files or seeding may differ now."""

import contextlib
import logging
import re
from collections.abc import Container, Iterable
from pathlib import Path

from arena.agent.base import Observed
from arena.common.text import listing
from arena.model.experiment import AgentSpec, Experiment
from arena.model.store import NoExperiment, Store

from .identity import Identities

log = logging.getLogger(__name__)

_LOOKS_FOR_FILES = re.compile(rb"\b(os|pathlib|Path|glob|shutil|subprocess|importlib)\b")


class EarlierRun:
    """The experiment that a store holds, if any."""

    def __init__(self, store: Store, experiment: Experiment | None = None) -> None:
        with contextlib.suppress(NoExperiment):
            experiment = experiment or store.experiment()
        self._store = store
        self._conditions = experiment.conditions if experiment else None
        self.agents = experiment.entrants if experiment else ()
        # Older releases saw less of what agents do.
        self._watched = self.agents if experiment and not experiment.is_from_before_0_3 else ()

    def identities(self, experiment: Experiment) -> Identities:
        """What is known of its agents before any of them runs."""
        identities = Identities(self.agents)
        for spec in experiment.entrants:
            identities.note_what_was_learnt(spec)
        return identities

    def is_forgotten(self, spec: AgentSpec) -> bool:
        """Has it games here, from before the last run?"""
        is_remembered = any(old.base_key == spec.base_key for old in self.agents)
        return not is_remembered and self._store.has_games(spec.key)

    def unchanged(self, experiment: Experiment, playing: Container[str]) -> list[AgentSpec]:
        """Agents as they were checked then, where loading them again could show nothing new.

        That leaves out the keys that are `playing`, and all that might now open another file.
        """
        if experiment.conditions != self._conditions:
            return []
        checked = {(old.key, old.origin): old for old in self._watched if old.status == "ok"}
        return [
            old
            for spec in experiment.entrants
            if (old := checked.get((spec.key, spec.origin)))
            and (spec.outside or spec.files)
            and spec.key not in playing
            and not (spec.home and _may_open_others(spec))
        ]

    def in_doubt(self, agents: Iterable[AgentSpec]) -> set[str]:
        """Base keys of those that could be given games that are not theirs, and so never play."""
        remembered = {spec.base_key for spec in self._watched if spec.home}
        since = self._store.modified()
        origins: dict[str, Path] = {}
        doubtful = set()
        for spec in agents:
            if not spec.home:
                continue
            has_twin = origins.setdefault(spec.base_key, spec.origin) != spec.origin
            is_known = spec.base_key in remembered and not _has_new_files(spec, since)
            if has_twin or (not is_known and self._store.has_games(spec.key)):
                doubtful.add(spec.base_key)
        return doubtful

    def explain_replays(self, experiment: Experiment) -> None:
        """Say why stored games no longer count, where an agent's code and options are the same."""
        stored = {(spec.name, spec.base_key): spec for spec in self.agents}
        lines: dict[str, None] = {}  # by family, so that a sweep says it once
        for spec in experiment.entrants:
            if not spec.home or self._store.has_games(spec.key):
                continue
            unobserved = {"key": spec.base_key, "data": {}, "variables": {}, "observed": Observed()}
            for old in (stored.get((spec.name, spec.base_key)), spec.model_copy(update=unobserved)):
                if old and self._store.has_games(old.key):
                    lines[f"{spec.family} plays its games again: {_difference(old, spec)}"] = None
                    break
        for line in lines:
            log.warning("%s", line)


def _may_open_others(spec: AgentSpec) -> bool:
    """Has it data, or the means to look for some, such as a first checkpoint?"""
    if spec.data or spec.own_data or spec.observed.unseen or "pickled" in spec.options:
        return True
    sources = (Path(file) for file in spec.files if file.lower().endswith(".py"))
    try:
        return any(_LOOKS_FOR_FILES.search(source.read_bytes()) for source in sources)
    except OSError:
        return True


def _has_new_files(spec: AgentSpec, since: float) -> bool:
    """Such as a later checkpoint, which it might read in place of the one that it did."""
    folders = {Path(str(spec.home)), *(Path(file).parent for file in spec.data)}
    # File times are coarse, so an equal one may be later.
    return any(folder.is_dir() and folder.stat().st_mtime >= since for folder in folders)


def _difference(old: AgentSpec, new: AgentSpec) -> str:
    before = old.data | old.own_data
    reasons = {
        "{} changed": [
            Path(file).name for file, now in new.data.items() if before.get(file, now) != now
        ],
        "it reads {}, which its stored games do not account for": [
            Path(file).name for file in new.data if file not in before
        ],
        "{} no longer counts as part of it": [
            Path(file).name for file in old.data if file not in new.data
        ],
        "it reads the variable {}, and its stored games do not account for that value": sorted(
            {name for name, _ in new.variables.items() ^ old.variables.items()}
        ),
        "{}": sorted(c.partition("\n")[0] for c in new.observed.changes - old.observed.changes),
        "its heuristic's tables were wrong": list(
            new.observed.wrong_tables - old.observed.wrong_tables
        ),
        "each game now seeds {} after the agent has loaded": sorted(
            new.observed.seeded - old.observed.seeded
        ),
    }
    said = [reason.format(listing(names)) for reason, names in reasons.items() if names]
    return "; ".join(said) or "the files that it reads have changed"
