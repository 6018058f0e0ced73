"""The progress of a run's games."""

from ..progress import Progress
from .schedule import Schedule


class GameProgress(Progress):
    """One count of games, though a run may go on under a new schedule."""

    def __init__(self, schedule: Schedule, *, shown: bool) -> None:
        super().__init__(schedule.unfinished, shown=shown)
        self._schedule, self._earlier = schedule, 0

    def show(self, schedule: Schedule) -> None:
        if schedule is not self._schedule:
            self._schedule, self._earlier = schedule, self._done
        done = self._earlier + schedule.pace.games
        self.update(done, done + schedule.unfinished, schedule.seconds_left)
