"""Reading from the command line who plays, who starts, and from which position."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from arena.agent import Agent
from arena.common.alarm import Alarm
from arena.common.errors import InputError
from arena.common.text import find, fold, shorten
from arena.config.normalise import unused_name
from arena.config.openings import random_openings
from arena.config.roster import one_agent
from arena.config.shipped import default_agent
from arena.games import Game, Position
from arena.model.experiment import AgentSpec
from arena.running.analysis import ready_agent

from .explanation import YOU

log = logging.getLogger(__name__)

Side = AgentSpec | None  # None stands for a person

_HUMAN = ("human", "h", "person", "me", "you")
_COMPUTER = ("agent", "a", "computer", "c")
_OPPONENT = ("opponent", "o")
_PATIENCE_SECONDS = 3


@dataclass(frozen=True, eq=False)
class Participant:
    name: str
    agent: Agent[Any] | None = None  # None for a person
    # A copy that scores every move. Asking the agent itself would disturb its table.
    analyst: Agent[Any] | None = None


def strongest(game: Game) -> AgentSpec:
    return one_agent(default_agent(game), game)


def read_sides(game: Game, agent: str | None, opponent: str | None) -> tuple[Side, Side]:
    """Read both sides. One that is not named is a person, unless neither is named."""

    def side(text: str | None) -> Side:
        return None if text is None or fold(text) == "human" else one_agent(text, game)

    if agent is None and opponent is None:
        return strongest(game), None
    return side(agent), side(opponent)


def read_starter(answer: str, sides: Sequence[Side]) -> int:
    """Give the index of the side that `answer` says moves first."""
    people = [side is None for side in sides]
    if find(answer, _OPPONENT):
        return 1
    if find(answer, _COMPUTER):
        return people.index(False) if False in people else 0
    if not find(answer, _HUMAN):
        raise InputError(
            f"{shorten(answer, 30)!r} cannot start: choose human or agent "
            "(or O for opponent, C for computer)"
        )
    if True not in people:
        raise InputError("both sides are agents: choose agent or opponent to start")
    return people.index(True)


@dataclass(frozen=True)
class Starts:
    """Where each seed's game starts: at a given position, or after random moves."""

    given: Position
    plies: int = 0

    def __post_init__(self) -> None:
        if self.plies and not self.given.is_the_start:
            raise InputError("give a position or --opening-plies, not both")
        if self.given.is_over:
            raise InputError(f"the game is already over after {shorten(str(self.given))!r}")

    def of(self, seed: int) -> Position:
        if not self.plies:
            return self.given
        game = self.given.game
        return Position.parse(game, random_openings(game, self.plies, [seed])[0])


def prepare_agent(spec: AgentSpec, opening: Position, stack: contextlib.ExitStack) -> Agent[Any]:
    """Prepare an agent, which `stack` closes. A long wait for the compiler is explained."""
    message = "Preparing %s; the first time is the slowest"
    with Alarm(_PATIENCE_SECONDS, lambda: log.info(message, spec.name)):
        return stack.enter_context(ready_agent(spec, opening))


@contextlib.contextmanager
def ready_players(
    sides: Sequence[Side], opening: Position, *, analysts: bool
) -> Iterator[list[Participant]]:
    players: list[Participant] = []
    with contextlib.ExitStack() as stack:
        for spec in sides:
            if spec is None:
                players.append(Participant(YOU))
                continue
            agent, analyst = prepare_agent(spec, opening, stack), None
            if analysts and _can_score_moves(agent):
                analyst = spec.prepared(opening.game)
                stack.callback(analyst.close)
            name = unused_name(spec.name, [YOU, *(player.name for player in players)])
            players.append(Participant(name, agent, analyst))
        yield players if any(sides) else [Participant("Player 1"), Participant("Player 2")]


def _can_score_moves(agent: Agent[Any]) -> bool:
    return agent.traits.runs_as != "program" and type(agent).analyse is not Agent.analyse
