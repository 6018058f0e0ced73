"""A game being played, whichever front end shows it."""

import contextlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from arena.agent import Agent, Analysis, Decision, Fault
from arena.games import Position
from arena.running.analysis import analyse_position, interruptibly
from arena.running.referee import Seat

from . import wording
from .players import Player, Starts, prepare_agent, strongest

Answer = TypeVar("Answer")


class Question(NamedTuple, Generic[Answer]):
    """Work for an agent. `ask` may run in any thread; interrupting the agent ends it early."""

    agent: Agent[Any]
    ask: Callable[[], Answer]


class Reply(NamedTuple):
    decision: Decision
    seconds: float


class Session(contextlib.ExitStack):
    def __init__(self, players: Sequence[Player], openings: Starts, seed: int) -> None:
        """`players[0]` makes the first move after the opening."""
        super().__init__()
        self._players, self._openings = list(players), openings
        self._begin(seed)

    def _begin(self, seed: int) -> None:
        self.seed, self.opening = seed, self._openings.of(seed)
        self.seats = self._players[:: 1 if self.opening.to_move == 1 else -1]
        self._where_people_moved: list[Position] = []
        self._return_to(self.opening)

    def _return_to(self, position: Position) -> None:
        self.position = position
        self.fault: Fault | None = None
        self._started: dict[Agent[Any], Seat] = {}

    def new_game(self, *, swap: bool = False) -> None:
        """Start over under the next seed or, with the sides swapped, under the same one."""
        if swap:
            self._players.reverse()
        self._begin(self.seed + (not swap))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(player.name for player in self.seats)

    @property
    def mover(self) -> Player:
        return self.seats[self.position.to_move - 1]

    @property
    def watched(self) -> bool:
        """Are both sides agents?"""
        return all(player.agent for player in self.seats)

    @property
    def is_over(self) -> bool:
        return self.fault is not None or self.position.is_over

    @property
    def outcome(self) -> str:
        ending = self.fault.kind if self.fault else "normal"
        return wording.outcome(self.position, self.names, ending)

    def play(self, move: int) -> None:
        if self.mover.agent is None:
            self._where_people_moved.append(self.position)
        self.position = self.position.after(move)
        if self.position.is_over:
            self._finish(self.position.winner)

    def forfeit(self, fault: Fault) -> None:
        self.fault = fault
        self._finish(3 - self.position.to_move)

    def _finish(self, winner: int | None) -> None:
        for agent in self._started:
            agent.finish(self.position, winner)

    @property
    def can_undo(self) -> bool:
        return bool(self._where_people_moved)

    def undo(self) -> None:
        """Take back a person's last move, and the replies to it."""
        self._return_to(self._where_people_moved.pop() if self.can_undo else self.position)

    def next_move(self) -> Question[Reply | Fault]:
        """Put the question of its next move to the agent whose turn it is."""
        agent, position, seed = self.mover.agent, self.position, self.seed
        assert agent is not None
        is_new = agent not in self._started
        seat = self._started.setdefault(agent, Seat(agent, None))

        def choose() -> Reply | Fault:
            before = seat.seconds
            try:
                if is_new:
                    seat.start(seed, position.to_move)
                return Reply(seat.choose(position), seat.seconds - before)
            except Fault as fault:
                return fault

        return Question(agent, lambda: interruptibly(agent, choose))

    def every_score(self) -> Question[Analysis] | None:
        """Ask the agent whose turn it is to score every move, if it can and that is wanted."""
        analyst = self.mover.analyst
        return self._analysis(analyst, all_moves=True) if analyst else None

    def hint(self) -> Question[Analysis]:
        return self._analysis(self.adviser, all_moves=False)

    @cached_property
    def adviser(self) -> Agent[Any]:
        """Hints come from the strongest agent, however weak the opponent is."""
        return prepare_agent(strongest(self.opening.game), self.opening, self)

    def _analysis(self, agent: Agent[Any], *, all_moves: bool) -> Question[Analysis]:
        position, seed = self.position, self.seed
        return Question(
            agent, lambda: analyse_position(agent, position, all_moves=all_moves, seed=seed)
        )
