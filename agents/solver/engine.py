"""What the solver agent asks of whatever does the proving."""

from typing import Literal, NamedTuple, Protocol

from arena.games import Position

Outcome = Literal["win", "draw", "loss"]


class Proof(NamedTuple):
    """For the side to move. Where `result` is None, `move` is only a guess."""

    move: int
    result: Outcome | None
    plies: int | None  # to a win or a loss
    nodes: int


class Engine(Protocol):
    """Every position that it is given is unfinished."""

    def prepare(self) -> None: ...

    def forget(self) -> None:
        """Drop what earlier searches found."""

    def rest(self) -> None:
        """Free its tables until `forget`."""

    def choose(self, position: Position, time_limit: float | None) -> tuple[int, int]:
        """The move to play, and the nodes that it took."""

    def prove(self, position: Position) -> Proof: ...

    def outcome(self, position: Position) -> Outcome | None:
        """The result alone, quickly: its default budget may be smaller."""

    def interrupt(self) -> None: ...

    def warnings(self) -> list[str]: ...
