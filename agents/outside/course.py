"""Players of the UC Davis ECS 170 framework. `host/course.py` stands in for the framework."""

from pydantic import Field

from arena.games import Position

from .base import Clock
from .hosted import Hosted, HostedOptions, Reference

_SECONDS_TO_STOP = 0.5  # then a player that will not be stopped is killed


class CourseOptions(HostedOptions):
    file: Reference | None = Field(
        None, description="The file and its class, such as players.py:alphaBetaAI"
    )


class Course(Hosted[CourseOptions]):
    """A connect4Player subclass from the UC Davis ECS 170 course."""

    options_model = CourseOptions
    kind = "course"
    only_game = "connect4"
    clock = Clock(1)  # short, since many of these players think until they are stopped

    _published: str | None = None

    def _hear(self, topic: str, text: str) -> None:
        if topic == "published":
            self._published = text
        else:
            super()._hear(topic, text)

    def _answer(self, position: Position, seconds: float) -> str:
        self._published = None
        self._request_move(position, seconds)
        if line := self.program.receive(seconds + _SECONDS_TO_STOP):
            return str(self._read(line))
        if self._published is None:
            cause = f"no move was published within the limit of {seconds:g} s"
            raise self.program.failure("timeout", cause)
        self.close()
        return self._published
