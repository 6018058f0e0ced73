"""The loop of a run: batches out to a pool, finished games into the store."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from time import monotonic

from ..records import GameRecord
from ..store import Matchup, Store
from .batch import Played, play_batch
from .edits import EditWatch, edit_error
from .identity import Identities
from .pool import Pool
from .schedule import Lane, Schedule

_SECONDS_BETWEEN_COMMITS = 0.25
_BATCHES_PER_WORKER = 2  # one playing and one waiting, so that no worker idles


def play_schedule(
    schedule: Schedule,
    pool: Pool,
    store: Store,
    identities: Identities,
    show: Callable[[Schedule], None] = lambda schedule: None,
) -> bool:
    """Play until nothing is missing. However this ends, the games that came back are stored.

    False means that some agent has turned out to need another key, and so another schedule.
    """
    dispatch = _Dispatch(schedule, pool, store, identities)
    try:
        while schedule.unfinished and not dispatch.spoilt:
            dispatch.hand_out()
            dispatch.collect()
            show(schedule)
        dispatch.drain()
    finally:
        dispatch.close()
    return not dispatch.spoilt


class _Dispatch:
    def __init__(
        self, schedule: Schedule, pool: Pool, store: Store, identities: Identities
    ) -> None:
        self._schedule, self._pool, self._store = schedule, pool, store
        self._identities = identities
        playing = {spec.key for lane in schedule.lanes if lane.unfinished for spec in lane.pairing}
        self._agents = [spec for spec in schedule.experiment.entrants if spec.key in playing]
        self._watch = EditWatch(self._agents)
        self._out: dict[Future[Played], tuple[Lane, list[int]]] = {}
        self._unsaved: list[tuple[Matchup, GameRecord]] = []
        self._committed = monotonic()
        self.spoilt: set[str] = set()  # keys under which no more games may be stored

    def hand_out(self) -> None:
        workers = max(1, self._pool.workers)
        while len(self._out) < _BATCHES_PER_WORKER * workers and (
            taken := self._schedule.take(workers)
        ):
            lane, games, batch = taken
            self._out[self._pool.submit(play_batch, batch)] = (lane, games)

    def collect(self) -> None:
        back, _ = wait(self._out, _SECONDS_BETWEEN_COMMITS, FIRST_COMPLETED)
        for future in sorted(back, key=lambda future: future.exception() is not None):
            lane, games = self._out.pop(future)
            played = future.result()
            for spec, observed in zip(lane.pairing, played.observed, strict=True):
                self._identities.learn(spec, observed)
            self._unsaved += self._schedule.settle(lane, games, played)
        if self._unsaved and monotonic() - self._committed >= _SECONDS_BETWEEN_COMMITS:
            self._commit()

    def drain(self) -> None:
        """Hear the games under way: a file that changed may be one that the agent writes itself."""
        self._commit()
        if self.spoilt:
            self._out = {future: work for future, work in self._out.items() if not future.cancel()}
            while self._out and self._pool.workers:
                self.collect()

    def close(self) -> None:
        for future in self._out:
            future.cancel()
        self._commit()
        # This is also the true cause of whatever a worker has failed with.
        for file, agents in self._watch.edited.items():
            for agent in agents:
                if file in self._identities.of(agent).versions:
                    raise edit_error(file, agent) from None

    def _commit(self) -> None:
        self._watch.look()
        self.spoilt |= {spec.key for agents in self._watch.edited.values() for spec in agents}
        self.spoilt |= self._identities.outdated(self._agents)
        self._store.add(game for game in self._unsaved if self.spoilt.isdisjoint(game[0]))
        self._unsaved.clear()
        self._committed = monotonic()
