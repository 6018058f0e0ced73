"""The interface between the referee and whatever chooses a move."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar, get_args

from arena.common.text import unknown
from arena.games import Game, Position
from arena.native import rng

from .compiled import CompiledPlayer
from .options import OptionContext, Options

Randomness = Literal["none", "seeded", "unknown"]
Outcome = Literal["win", "draw", "loss"]
FaultKind = Literal["illegal_move", "timeout", "crash"]
OptionsT = TypeVar("OptionsT", bound=Options)

WIN_SCORE = 10**15
"""In an `Analysis`, a proven win in n plies scores WIN_SCORE - n, and a loss minus that."""


class Decision(NamedTuple):
    move: int  # an index into Game.moves
    nodes: int = 0
    depth: int = 0  # 0 when the agent does not search to a depth
    budget_spent: bool = False  # a time or node budget ended the search


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """An agent's view of a position, for the side to move. What it cannot tell is None."""

    position: str
    move: str | None = None
    score: float | None = None
    static: float | None = None
    result: Outcome | None = None
    plies: int | None = None
    depth: int | None = None
    nodes: int | None = None
    seconds: float | None = None
    moves: dict[str, float | None] | None = None
    ties: int | None = None
    pv: list[str] | None = None
    cutoffs: int | None = None
    table_hits: int | None = None
    table_collisions: int | None = None


class Observed(NamedTuple):
    """What an agent was seen to do that decides its play, though its options do not say so."""

    read: frozenset[str] = frozenset()  # files, by their paths from its `observed_home`
    written: frozenset[str] = frozenset()
    seeded: frozenset[str] = frozenset()  # generators that are seeded again once it has loaded
    tables: frozenset[str] = frozenset()  # the names of those that stand in for its heuristic
    wrong_tables: frozenset[str] = frozenset()  # those of them that have differed from it
    variables: frozenset[str] = frozenset()  # of the environment
    unseen: frozenset[str] = frozenset()  # "files" or "variables", if it may read others too
    # Why it plays otherwise than its code and data once did. The user is shown each first line.
    changes: frozenset[str] = frozenset()

    def plus(self, other: "Observed") -> "Observed":
        return Observed(*map(frozenset.union, self, other))


class RunFacts(NamedTuple):
    """What a run knows of an agent beyond its options."""

    time_limit: float | None = None  # its own, or else the config's
    digests: tuple[str, ...] = ()  # of every file and variable that it depends on
    observed: Observed = Observed()  # of it so far, in any process
    origin: str = ""  # as in `AgentSpec`, if it is a user's code


class HeuristicUse(NamedTuple):
    """How an agent runs a user's heuristic."""

    label: str  # such as mine.py:score
    call: str  # in words
    way: Literal["tables", "compiled", "interpreted"]
    why_no_tables: str = ""

    def __str__(self) -> str:
        way = "as tables" if self.way == "tables" else self.way
        why = f" (no tables: {self.why_no_tables})" if self.why_no_tables else ""
        return f"{self.label} is called as {self.call}, and runs {way}{why}"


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


class Agent(ABC, Generic[OptionsT]):
    """An agent type. The first line of a subclass's docstring describes it in `arena list`.

    Building one must be cheap, since reading a config does it. To play, it is used like this:

        prepare (start choose* finish rest_between_games?)* close

    Plug-ins keep their own attributes on it, so a new member needs a name that none would use.
    """

    options_model: ClassVar[type[Options]] = Options

    version: ClassVar[int] = 1
    """Raise it when the same options start to play differently: stored games are replayed."""

    outside: ClassVar[bool] = False
    """Runs users' code in a process of its own, and raises its own `timeout` faults."""

    facts_of_run = RunFacts()  # set before `prepare`

    def __init__(self, game: Game, options: OptionsT) -> None:
        self.game = game
        self.options = options
        self.memory_limit: int | None = None  # bytes; set before `prepare`
        self._stream = 0

    @classmethod
    def adopt(cls, source: object, context: OptionContext) -> dict[str, Any] | None:
        """The options with which this type plays an agent that was given without a type.

        `source` is the text of its `file` key, or a function or class given to `arena.run`.
        None leaves it to another type.
        """
        return None

    @property
    def randomness(self) -> Randomness:
        """Does it replay the same game under every seed? Statistics depend on the answer."""
        return "unknown"

    @property
    def timed(self) -> bool:
        """Does a clock affect its moves?"""
        return self.outside

    @property
    def optional_budget(self) -> str | None:
        """The budget options that a depth may always beat; the run warns when it did."""
        return None

    @property
    def thinking_time(self) -> float | None:
        """The seconds that it means to spend on a move, if it has such a budget."""
        return None

    @property
    def observed_home(self) -> Path | None:
        """The folder from which `observed_so_far` names files; None if it cannot be observed."""
        return None

    def identity(self) -> dict[str, Any]:
        """The options that decide how it plays. Name no path here: `files` count by content."""
        return self.options.model_dump(mode="json", exclude_defaults=True)

    def files(self) -> list[Path]:
        """The user's files that it depends on, as absolute paths in a repeatable order."""
        return []

    def observed_so_far(self) -> Observed:
        """All that was seen since it was built."""
        return Observed()

    def heuristic_use(self) -> HeuristicUse | None:
        """Asked once it is prepared."""
        return None

    @property
    def keeps_printed_output(self) -> bool:
        return False

    def take_printed_output(self) -> str:
        """All since the last time."""
        return ""

    def warnings(self) -> list[str]:
        """What the user should hear before a run. Asked after `check_opening`, prepared or not."""
        return []

    def check_opening(self, opening: Position) -> None:
        """Raise `InputError` if it cannot play from here. Asked for each length of opening."""

    def prepare(self) -> None:
        """Compile or load, before any clock runs. Raise `InputError` if the agent is broken."""

    def start(self, seed: int, seat: int) -> None:
        """Forget all about earlier games. `seat` is 1 or 2."""
        self._stream = rng.stream(seed, seat)

    def luck(self, position: Position) -> int:
        """64 random bits for this move, from the seed, the seat and the move number alone."""
        return rng.draw(self._stream, len(position.history))

    @abstractmethod
    def choose(self, position: Position, time_limit: float | None) -> Decision:
        """Pick a move in an unfinished position. Return, or raise `Fault`, soon after the limit."""

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        """Choose a move and say why. The caller times it unless `seconds` is filled in."""
        decision = self.choose(position, None)
        return Analysis(
            position=str(position),
            move=self.game.move_texts[decision.move],
            depth=int(decision.depth) or None,
            nodes=int(decision.nodes) or None,
        )

    def proven_outcome(self, position: Position) -> Outcome | None:
        """The result of an unfinished position for the side to move, if it can prove it."""
        return None

    @property
    def is_plug_in(self) -> bool:
        return not type(self).__module__.startswith("arena_agents.")

    @property
    def runs_no_users_code(self) -> bool:
        """Then it can only need compiling, and cannot fail to load."""
        return not (self.outside or self.users_code)

    @property
    def users_code(self) -> str | None:
        """What to call the user's code that `choose` runs in this process, if there is any."""
        return f"the agent type {type(self).__name__}" if self.is_plug_in else None

    @property
    def compiles_the_rules(self) -> bool:
        """Is it a built-in one that cannot play without Numba?"""
        return self.runs_no_users_code and type(self).prepare is not Agent.prepare

    def compile_what_games_share(self) -> None:
        """A part of `prepare` that another worker may do meanwhile."""

    @property
    def has_compiled_player(self) -> bool:
        """Without a time limit, can compiled code ask it for its moves?"""
        return False

    def as_compiled_player(self) -> CompiledPlayer:
        """Asked once it is prepared. One `start` then does for many games, with no `finish`."""
        raise NotImplementedError

    def users_code_progress(self) -> int:
        """Called from another thread: a count that stands still only inside `users_code`."""
        return 0

    def interrupt(self) -> None:
        """Called from another thread: make `choose` or `analyse` return at once."""

    def finish(self, position: Position, winner: int | None) -> None:
        """The game has ended here, by the rules or by a fault."""

    def rest_between_games(self) -> None:
        """No game follows for a while: free what `start` takes anew."""

    def close(self) -> None:
        """Release processes and files."""
