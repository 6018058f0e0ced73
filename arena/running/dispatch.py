"""The loop of a run: batches out to a pool, finished games into the store."""

from concurrent.futures import FIRST_COMPLETED, Future, wait
from time import monotonic

from ..errors import ArenaError
from ..records import GameRecord
from ..store import Matchup, Store
from .batch import Played, play_batch
from .edits import EditWatch
from .pool import Pool
from .progress import Progress
from .schedule import Lane, Schedule

_SECONDS_BETWEEN_COMMITS = 0.25
_BATCHES_PER_WORKER = 2  # one playing and one waiting, so that no worker idles


def play_schedule(schedule: Schedule, pool: Pool, store: Store, *, progress: bool = False) -> None:
    """Play until nothing is missing. However this ends, the games that came back are stored."""
    if not schedule.unfinished:
        return
    out: dict[Future[Played], tuple[Lane, list[int]]] = {}
    unsaved: list[tuple[Matchup, GameRecord]] = []
    done, committed = 0, monotonic()

    watch = EditWatch(agent for lane in schedule.lanes if lane.unfinished for agent in lane.pairing)

    def commit() -> None:
        watch.look()
        store.add(game for game in unsaved if watch.edited.keys().isdisjoint(game[0]))
        unsaved.clear()

    def seconds_left() -> float | None:
        work = schedule.seconds_of_work()
        return work and work / max(1, pool.workers)

    try:
        with Progress(schedule.unfinished, shown=progress) as bar:
            while schedule.unfinished:
                workers = max(1, pool.workers)
                while len(out) < _BATCHES_PER_WORKER * workers and (
                    taken := schedule.take(workers)
                ):
                    lane, games, batch = taken
                    out[pool.submit(play_batch, batch)] = (lane, games)
                back, _ = wait(out, _SECONDS_BETWEEN_COMMITS, FIRST_COMPLETED)
                for future in sorted(back, key=lambda future: future.exception() is not None):
                    played = future.result()
                    unsaved += schedule.settle(*out.pop(future), played)
                    done += len(played.records)
                if unsaved and monotonic() - committed >= _SECONDS_BETWEEN_COMMITS:
                    commit()
                    committed = monotonic()
                    if watch.edited:
                        break
                bar.update(done, done + schedule.unfinished, seconds_left)
    finally:
        for future in out:
            future.cancel()
        commit()
    if watch.edited:
        file = next(iter(watch.edited.values()))
        raise ArenaError(f"{file} changed during the run; the same command plays its new version")
