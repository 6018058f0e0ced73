"""Playing a few agents against the opponents, stage after stage, under one progress bar."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.common.progress import Progress
from arena.model.experiment import AgentSpec, Experiment
from arena.model.records import faults_in
from arena.model.store import Store
from arena.running.schedule import Schedule
from arena.running.session import Session
from arena.stats.pairs import agent_faults, agent_points

from .plan import games_each


class Totals(NamedTuple):
    games: int
    points: float
    faults: int

    @property
    def score(self) -> float:
        return self.points / self.games


class StageRunner:
    def __init__(self, session: Session, store: Store, bar: Progress, planned: int) -> None:
        self._session, self._store = session, store
        self._bar, self._planned = bar, planned
        self.games = 0  # that the stages so far asked for, whether played now or stored before
        self.first_fault = ""  # of any agent that is no opponent
        self._first: AgentSpec | None = None

    def play(self, stage: Experiment, agents: Sequence[AgentSpec]) -> list[Totals]:
        """Play what the store lacks, and give each agent's totals over all the opponents."""
        identities = self._session.identities
        for spec in agents:
            # A variant is likely to read what the first agent read, so it need not find that out.
            self._first = self._first or spec
            identities.learn(spec, identities.of(self._first).seen.observed)
        self.games += len(agents) * games_each(stage)
        experiment = stage.model_copy(update={"agents": tuple(agents)})
        experiment = self._session.play(experiment, self._show)

        table = self._store.games(experiment)
        agent = table["pairing"].to_numpy() // len(experiment.opponents)
        own_faults = agent_faults(table)
        if own_faults.any() and not self.first_fault:
            game = table[own_faults > 0].iloc[0]
            seat = 1 if game["agent_first"] else 2
            log = faults_in(game["fault_log"])
            self.first_fault = next((f["detail"] for f in log if f["seat"] == seat), "")
        points, faults = (np.bincount(agent, each) for each in (agent_points(table), own_faults))
        return [
            Totals(games_each(stage), float(won), int(failed))
            for won, failed in zip(points, faults, strict=True)
        ]

    def finish(self) -> None:
        """Fill the progress bar, since a small space of options may not use the whole plan."""
        self._bar.update(self.games, self.games)

    def _show(self, schedule: Schedule) -> None:
        # No time left: what the agents still to be tried will cost is not known.
        self._bar.update(self.games - schedule.unfinished, self._planned)
