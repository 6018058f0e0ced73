"""Playing a few agents against the opponents, stage after stage, under one progress bar."""

import json
from collections.abc import Callable, Sequence
from time import monotonic
from typing import NamedTuple

import numpy as np

from ..experiment.model import AgentSpec, Experiment
from ..records import GameRecord
from ..running.batch import Played
from ..running.dispatch import play_schedule
from ..running.pool import Pool
from ..running.progress import Progress
from ..running.schedule import Lane, Redo, Schedule
from ..stats.pairs import agent_points
from ..store import Matchup, Store
from .plan import games_each


class Tally(NamedTuple):
    games: int
    points: float
    faults: int

    @property
    def score(self) -> float:
        return self.points / self.games


class _WatchedSchedule(Schedule):
    def __init__(self, experiment: Experiment, store: Store, watch: Callable[[int], None]) -> None:
        super().__init__(experiment, store, Redo())
        self._watch = watch

    def settle(
        self, lane: Lane, games: list[int], played: Played
    ) -> list[tuple[Matchup, GameRecord]]:
        self._watch(len(played.records))
        return super().settle(lane, games, played)


class Court:
    def __init__(self, pool: Pool, store: Store, bar: Progress, planned: int) -> None:
        self._pool, self._store, self._bar, self._planned = pool, store, bar, planned
        self.games = 0  # that the stages so far asked for, whether played now or stored before
        self.first_fault = ""  # of any agent that is no opponent
        self._played, self._started = 0, monotonic()

    def play(self, stage: Experiment, agents: Sequence[AgentSpec]) -> list[Tally]:
        """Play what the store lacks, and give each agent's totals over all the opponents."""
        experiment = stage.model_copy(update={"agents": tuple(agents)})
        schedule = _WatchedSchedule(experiment, self._store, self._advance)
        self.games += len(agents) * games_each(stage) - schedule.unfinished
        play_schedule(schedule, self._pool, self._store)

        table = self._store.games(experiment)
        agent = table["pairing"].to_numpy() // len(experiment.opponents)
        own_faults = np.where(table["agent_first"], table["first_faults"], table["second_faults"])
        if own_faults.any() and not self.first_fault:
            game = table[own_faults > 0].iloc[0]
            seat = 1 if game["agent_first"] else 2
            faults = json.loads(game["fault_log"])
            self.first_fault = next((f["detail"] for f in faults if f["seat"] == seat), "")
        points, faults = (np.bincount(agent, each) for each in (agent_points(table), own_faults))
        return [
            Tally(games_each(stage), float(won), int(failed))
            for won, failed in zip(points, faults, strict=True)
        ]

    def finish(self) -> None:
        """A small space of options leaves some of the plan unplayed."""
        self._bar.update(self.games, self.games, lambda: None)

    def _advance(self, games: int) -> None:
        self.games += games
        self._played += games
        pace = (monotonic() - self._started) / self._played
        self._bar.update(self.games, self._planned, lambda: pace * (self._planned - self.games))
