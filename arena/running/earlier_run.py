"""What a folder's earlier run means for an agent whose data files or seeding may differ now."""

import contextlib
import logging
from collections.abc import Iterable
from pathlib import Path

from ..agent.base import Observed
from ..experiment import AgentSpec, Experiment
from ..store import NoExperiment, Store
from ..text import listing

log = logging.getLogger(__name__)


def stored_agents(store: Store) -> tuple[AgentSpec, ...]:
    with contextlib.suppress(NoExperiment):
        return store.experiment().entrants
    return ()


def in_doubt(agents: Iterable[AgentSpec], earlier: Iterable[AgentSpec], store: Store) -> set[str]:
    """The base keys of those that could be given games that are not theirs, and so never play."""
    remembered = {spec.base_key for spec in earlier if spec.home}
    homes: dict[str, str] = {}
    doubtful = set()
    for spec in agents:
        if not spec.home:
            continue
        has_twin = homes.setdefault(spec.base_key, spec.home) != spec.home
        is_known = spec.base_key in remembered and not _has_new_files(spec, store.modified())
        if has_twin or (not is_known and store.has_games(spec.key)):
            doubtful.add(spec.base_key)
    return doubtful


def _has_new_files(spec: AgentSpec, since: float) -> bool:
    """Such as a later checkpoint, which it might read in place of the one that it did."""
    folders = {Path(str(spec.home)), *(Path(file).parent for file in spec.data)}
    return any(folder.is_dir() and folder.stat().st_mtime > since for folder in folders)


def explain_replays(experiment: Experiment, earlier: Iterable[AgentSpec], store: Store) -> None:
    """Say why stored games no longer count, where an agent's code and options are the same."""
    stored = {(spec.name, spec.base_key): spec for spec in earlier}
    lines: dict[str, None] = {}  # by family, so that a sweep says it once
    for spec in experiment.entrants:
        if not spec.home or store.has_games(spec.key):
            continue
        bare = spec.model_copy(update={"key": spec.base_key, "data": {}, "observed": Observed()})
        for old in (stored.get((spec.name, spec.base_key)), bare):
            if old and store.has_games(old.key):
                lines[f"{spec.family} plays its games again: {_difference(old, spec)}"] = None
                break
    for line in lines:
        log.warning("%s", line)


def explain_ignored_edits(experiment: Experiment, edited: set[str]) -> None:
    ignored = {
        (s.family, Path(f).name) for s in experiment.entrants for f in edited & {*s.own_data}
    }
    for family, file in sorted(ignored):
        log.warning(
            "%s opens %s for writing, so a change to that file replays no game; "
            "if you made one, use --redo %s",
            *(family, file, family),
        )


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
        "each game now seeds {} after the agent has loaded": sorted(
            new.observed.seeded - old.observed.seeded
        ),
    }
    said = [reason.format(listing(names)) for reason, names in reasons.items() if names]
    return "; ".join(said) or "the files that it reads have changed"
