"""How to run an experiment. None of this changes a game."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.common.text import pick
from arena.model.experiment import Experiment
from arena.model.names import agent_labels

from .pairing_queue import Redo
from .workers.pool import worker_count


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    jobs: int | None = None
    scheduler: Any = None  # a Dask scheduler's address, or a client
    redo: Sequence[str] = ()
    redo_faults: bool = False
    skip_broken: bool = False
    progress: bool = True
    command: str = "arena.run(...) in Python"  # for the report to name

    def __post_init__(self) -> None:
        worker_count(self.jobs)

    def games_to_redo(self, experiment: Experiment) -> Redo:
        """Find the agents that `redo` names, each by its name, its family or its label."""
        keys: dict[str, set[str]] = {}
        for spec in experiment.entrants:
            for name in (spec.family, spec.name):
                keys.setdefault(name, set()).add(spec.key)
        labels = agent_labels(experiment)
        for spec in experiment.entrants:
            keys.setdefault(labels[spec.name], {spec.key})
        chosen = [keys[pick("agent to redo", name, keys)] for name in self.redo]
        return Redo(set().union(*chosen), self.redo_faults)
