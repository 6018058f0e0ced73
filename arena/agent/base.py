"""The interface between the referee and whatever chooses a move."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar, get_args

from arena.common.text import unknown
from arena.games import Game, Position
from arena.games.clock import Clock, Reading
from arena.native import rng

from .options import OptionContext, Options
from .user_code import UserCode

Randomness = Literal["none", "seeded", "unknown"]
Outcome = Literal["win", "draw", "loss"]
FaultKind = Literal["illegal_move", "timeout", "crash"]
OptionsT = TypeVar("OptionsT", bound=Options)

WIN_SCORE = 10**15
"""In an `Analysis`, a proven win in n plies scores WIN_SCORE - n, and a loss minus that."""
UNKNOWN_PLIES = 1000  # in place of n, where only the result is proven


def is_a_mate(score: float | None) -> bool:
    return abs(score or 0) > WIN_SCORE / 2


class Decision(NamedTuple):
    move: int  # an index into Game.moves
    nodes: int = 0
    depth: int = 0  # 0 when the agent does not search to a depth
    budget_spent: bool = False  # a time or node budget ended the search
    score: float | None = None  # in chess: the mover's, in centipawns, or as WIN_SCORE says


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """An agent's view of a position, for the side to move. What it cannot tell is None."""

    position: str
    move: str | None = None
    score: float | None = None
    static: float | None = None
    result: Outcome | None = None
    plies: int | None = None
    selective: bool = False  # it left out defences, so its scores prove no win or loss
    depth: int | None = None
    nodes: int | None = None
    seconds: float | None = None
    moves: dict[str, float | None] | None = None
    ties: int | None = None
    pv: list[str] | None = None
    cutoffs: int | None = None
    table_hits: int | None = None
    table_collisions: int | None = None


class Traits(NamedTuple):
    """What a run must know of an agent to plan for it.

    A *program* runs in a process of its own, and raises its own `timeout` faults. A *plug-in* is
    anyone's agent type, and the referee checks all that it gives.
    """

    runs_as: Literal["python", "compiled", "program", "plug-in"] = "plug-in"
    timed: bool = False  # a clock affects its moves
    thinking_time: float | None = None  # the seconds that it means to spend on every move
    optional_budget: str | None = None  # options that its depth may always beat; the run warns then
    has_log: bool = False
    reads_only_moves: bool = False  # of a position of chess, so its board need not be in Python
    threads: int = 1  # that it thinks with


class Fault(Exception):
    """An agent failed to move. It costs the agent this game or this move, and nothing else."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        if kind not in get_args(FaultKind):
            raise ValueError(unknown("kind of fault", kind, get_args(FaultKind)))
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = str(detail)

    def __str__(self) -> str:
        return f"{self.kind.replace('_', ' ')}: {self.detail}"


class Resignation(Fault):
    """An agent gives up. A referee counts that as a plain loss; to all else it is no move."""

    def __init__(self) -> None:
        super().__init__("illegal_move", "it resigned")


class Agent(ABC, Generic[OptionsT]):
    """An agent type. The first line of a subclass's docstring describes it in `arena list`.

    Building one must be cheap, since reading a config does it. To play, it is used like this:

        prepare (start choose* finish rest?)* close
    """

    options_model: ClassVar[type[Options]] = Options
    version: ClassVar[int] = 1
    """Raise it when the same options start to play differently: stored games are replayed."""

    randomness: Randomness = "unknown"
    """Whether it plays the same game under every seed. The statistics depend on that."""

    traits = Traits()
    user_code: UserCode | None = None
    game_clock: Clock | None = None  # set before it is prepared, if it plays on one

    def __init__(self, game: Game, options: OptionsT) -> None:
        self.game = game
        self.options = options
        self._stream = 0

    # What a config asks.

    @classmethod
    def adopt(cls, source: object, context: OptionContext) -> dict[str, Any] | None:
        """Give the options with which this type plays an agent that was given without a type.

        `source` is the text of its `file` key, or a function or class given to `arena.run`.
        None leaves it to another type.
        """
        return None

    def identity(self) -> dict[str, Any]:
        """Give the options that decide how it plays. Name no path: files count by their content."""
        return self.options.model_dump(mode="json", exclude_defaults=True)

    def check_openings(self, openings: Sequence[Position]) -> list[str]:
        """List what the user should hear first. Raise `InputError` if it cannot play from there."""
        return []

    def try_opening(self, opening: Position) -> None:
        """Once it is prepared: raise `InputError` if it turns out unable to start from there."""

    # What a referee asks.

    def prepare(self) -> None:
        """Compile or load, before any clock runs. Raise `InputError` if the agent is broken."""

    def start(self, seed: int, seat: int) -> None:
        """Forget all about earlier games. `seat` is 1 or 2."""
        self._stream = rng.stream(seed, seat)

    def luck(self, position: Position) -> int:
        """Give 64 random bits for this move, from the seed, the seat and the move number alone."""
        return rng.draw(self._stream, len(position.history))

    def read_clock(self, position: Position) -> Reading | None:
        """Give the game clocks as this move begins, if it plays on one."""
        return self.game_clock.read(position) if self.game_clock else None

    def seconds_to_think(self, position: Position, *limits: float | None) -> float | None:
        """Give the least of these limits and of its clock's budget for this move, if any."""
        clock = self.read_clock(position)
        return min(filter(None, (*limits, clock and clock.budget)), default=None)

    @abstractmethod
    def choose(self, position: Position, time_limit: float | None) -> Decision:
        """Pick a move in an unfinished position. Return, or raise `Fault`, soon after the limit."""

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        """Choose a move and say why. The caller times it unless `seconds` is filled in."""
        decision = self.choose(position, None)
        return Analysis(
            position=str(position),
            move=position.text_of(decision.move),
            depth=int(decision.depth) or None,
            nodes=int(decision.nodes) or None,
        )

    def interrupt(self) -> None:
        """Make `choose` or `analyse` return at once. Another thread calls this."""

    def winner_without_dead_stones(self, position: Position) -> int | None:
        """In a finished game of Go: give a seat, or 0 for a draw, if it can tell which are dead."""
        return None

    def finish(self, position: Position, winner: int | None) -> None:
        """Hear that the game has ended here, by the rules or by a fault."""

    def rest(self) -> None:
        """Free what `start` takes anew, since no game follows for a while."""

    def close(self) -> None:
        """Release processes and files."""


def code_in_process(agent: Agent[Any]) -> str:
    """Name the code that an agent runs in this process and that is not arena's, if there is any."""
    if agent.traits.runs_as == "plug-in":
        return f"the agent type {type(agent).__name__}"
    return agent.user_code.label if agent.user_code else ""
