"""What a folder's earlier run means for an agent whose data files or seeding may differ now."""

import contextlib
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from arena.common.errors import InputError
from arena.common.text import listing
from arena.model import upgrade
from arena.model.experiment import AgentSpec, Experiment, Seen
from arena.model.store import NoExperiment, Store
from arena.usercode import variables

from .identity import Identities

log = logging.getLogger(__name__)


class EarlierRun:
    """The experiment that a store holds, if there is one."""

    def __init__(self, store: Store | None, experiment: Experiment | None = None) -> None:
        with contextlib.suppress(NoExperiment):
            experiment = experiment or (store.experiment() if store else None)
        if experiment and experiment.ladder:
            raise InputError(
                "that folder holds a ladder, which a run would replace: use another --out"
            )
        self._store = store
        self.agents = experiment.entrants if experiment else ()
        self._keeps_every_game = bool(experiment and experiment.keeps_every_game)
        saw_all_reads = experiment and not upgrade.is_from_before_0_3(experiment)
        self._watched = self.agents if saw_all_reads else ()

    def identities(self) -> Identities:
        return Identities(self.agents)

    def handed_on(self, experiment: Experiment) -> Experiment:
        """Let an experiment go on counting the games that an earlier rule of `until` played."""
        if self._keeps_every_game:
            return experiment.model_copy(update={"keeps_every_game": True})
        return experiment

    def has_learnt_unseen(self, spec: AgentSpec) -> bool:
        """Say whether an agent that writes its own data has games from before the last run."""
        if not spec.seen.own_data or any(old.base_key == spec.base_key for old in self.agents):
            return False
        return self._has_games(spec)

    def in_doubt(self, agents: Iterable[AgentSpec]) -> set[str]:
        """Give the base keys of the agents that could be credited with another's games unplayed."""
        remembered = {spec.base_key for spec in self._watched if spec.home}
        since = self._store.modified() if self._store else 0
        origins: dict[str, Path] = {}
        doubtful = set()
        for spec in agents:
            if not spec.home:
                continue
            has_twin = origins.setdefault(spec.base_key, spec.origin) != spec.origin
            is_known = spec.base_key in remembered and not _has_new_files(spec, since)
            if has_twin or (not is_known and self._has_games(spec)):
                doubtful.add(spec.base_key)
        return doubtful

    def explain_replays(self, experiment: Experiment) -> None:
        """Say why stored games no longer count, unless only an agent's options have changed."""
        stored = {spec.name: spec for spec in self.agents}
        lines: dict[str, None] = {}  # by family, so that a sweep says it once
        for spec in experiment.entrants:
            if not spec.home or self._has_games(spec):
                continue
            unobserved = {"key": spec.base_key, "seen": Seen()}
            for old in (stored.get(spec.name), spec.model_copy(update=unobserved)):
                if old and self._has_games(old) and (reason := _reason_to_replay(old, spec)):
                    lines[f"{spec.family} plays its games again: {reason}"] = None
                    break
        for line in lines:
            log.warning("%s", line)

    def _has_games(self, spec: AgentSpec) -> bool:
        return self._store is not None and self._store.has_games(spec.key)


def _has_new_files(spec: AgentSpec, since: float) -> bool:
    """Say whether its folders have changed, as by a later checkpoint that it might now read."""
    folders = {Path(str(spec.home)), *(Path(file).parent for file in spec.seen.data)}
    # File times are coarse, so an equal one may be later.
    return any(folder.is_dir() and folder.stat().st_mtime >= since for folder in folders)


def _reason_to_replay(old: AgentSpec, new: AgentSpec) -> str:
    if old.base_key == new.base_key:
        return _difference(old.seen, new.seen)
    edited = _edited(old.versions, new.versions)
    return f"{listing(edited)} changed" if edited else ""


def _edited(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """Name the files that are in both, with another digest."""
    return [Path(file).name for file, now in after.items() if before.get(file, now) != now]


def _difference(old: Seen, new: Seen) -> str:
    before = old.data | old.own_data
    reasons = {
        "{} changed": _edited(before, new.data),
        "it reads {}, which its stored games do not account for": [
            Path(file).name for file in new.data if file not in before
        ],
        "{} no longer counts as part of it": [
            Path(file).name for file in old.data if file not in new.data | new.own_data
        ],
        "it has turned out to write {} too": [
            Path(file).name for file in old.data if file in new.own_data
        ],
        "it reads the variable {}, and its stored games do not account for that value": (
            variables.differing(old.variables, new.variables)
        ),
        "{}": sorted(c.partition("\n")[0] for c in new.observed.changes - old.observed.changes),
        "each game now seeds {} after the agent has loaded": sorted(
            new.observed.seeded - old.observed.seeded
        ),
    }
    said = [reason.format(listing(names)) for reason, names in reasons.items() if names]
    return "; ".join(said) or "the files that it reads have changed"
