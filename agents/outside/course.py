"""Players of the UC Davis ECS 170 framework. `host/course.py` stands in for the framework."""

from time import perf_counter

from pydantic import Field

from arena.games import Position

from .base import Clock
from .hosted import Hosted, HostedOptions, Reference

_SECONDS_TO_STOP = 0.5  # then a player that will not be stopped is killed


class CourseOptions(HostedOptions):
    file: Reference = Field(description="The file and its class, such as players.py:alphaBetaAI")


class Course(Hosted[CourseOptions]):
    """A connect4Player subclass from the UC Davis ECS 170 course."""

    options_model = CourseOptions
    kind = "course"
    only_game = "connect4"
    clock = Clock(1)  # the course's own limit: many of these players think until they are stopped

    def _ask(self, position: Position, seconds: float) -> str:
        deadline = perf_counter() + seconds + _SECONDS_TO_STOP
        self._request_move(position, seconds)
        published = None
        while line := self.program.receive(deadline - perf_counter()):
            reply = self._read(line)
            if "answer" in reply:
                return str(reply["answer"])
            published = str(reply["published"])
        if published is None:
            cause = f"no move was published within the limit of {seconds:g} s"
            raise self.program.failure("timeout", cause)
        self.close()
        return published
