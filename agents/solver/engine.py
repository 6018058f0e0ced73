"""The solver's options, what it asks of whatever does the proving, and which that is."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from pydantic import Field, ValidationInfo, field_validator

from arena.agent import Options
from arena.agent.base import Outcome
from arena.agent.options import Count, context_of
from arena.games import Game, Position, find_game

DEFAULT_NODES = 1_000_000


class SolverOptions(Options):
    nodes: Count | None = Field(
        None,
        description="Positions to search before calling a result unknown. Default: no limit in "
        f"Connect Four, {DEFAULT_NODES:,} in other games",
    )
    book: bool = Field(
        True, description="Use the Connect Four opening book, if installed. It changes only speed"
    )

    @field_validator("book")
    @classmethod
    def _fits_the_board(cls, wanted: bool, info: ValidationInfo) -> bool:
        game = context_of(info).game
        if (
            wanted
            and not exact_engine(game)
            and game.family
            and exact_engine(find_game(game.family))
        ):
            raise ValueError(f"is for the usual board of {game.family}, not {game.name}; remove it")
        return wanted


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


EngineType = Callable[[Game, SolverOptions], Engine]
_exact_engines: dict[type, EngineType] = {}


def register_engine(state: type, engine: EngineType) -> None:
    """Make this the engine of every game whose states are of this class."""
    _exact_engines[state] = engine


def exact_engine(game: Game) -> EngineType | None:
    return _exact_engines.get(type(game.start))
