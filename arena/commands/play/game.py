"""The game that a front end shows: one that is being played, or one that a run has stored."""

import contextlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from arena.agent import Agent, Analysis, Decision, Fault
from arena.agent.base import Resignation
from arena.games import Game, Opening, Position
from arena.model.records import faults_in
from arena.running.adjudication import Verdict, at_the_end
from arena.running.analysis import analyse_position, interruptibly
from arena.running.referee import Seat

from .explanation import move_made, outcome_in_words, printable
from .players import Participant, Starts, prepare_agent, strongest

Answer = TypeVar("Answer")


class Question(NamedTuple, Generic[Answer]):
    """A piece of work for an agent. `ask` may run in any thread, and an interrupt ends it early."""

    agent: Agent[Any]
    ask: Callable[[], Answer]


class Reply(NamedTuple):
    decision: Decision
    seconds: float


class LiveGame(contextlib.ExitStack):
    """A game that is being played. `players[0]` makes the first move after the opening."""

    def __init__(self, players: Sequence[Participant], openings: Starts, seed: int) -> None:
        super().__init__()
        self._players, self._openings = list(players), openings
        self._begin(seed)

    def _begin(self, seed: int) -> None:
        self.seed, self.opening = seed, self._openings.of(seed)
        self.seats = self._players if self.opening.to_move == 1 else self._players[::-1]
        self._where_people_moved: list[Position] = []
        self._return_to(self.opening)

    def _return_to(self, position: Position) -> None:
        self.position = position
        self.fault: Fault | None = None
        self._verdict: Verdict | None = None
        self._started: dict[Agent[Any], Seat] = {}

    def new_game(self, *, swap: bool = False) -> None:
        """Start over under the next seed or, with the sides swapped, under the same one."""
        if swap:
            self._players = self._players[::-1]
        self._begin(self.seed if swap else self.seed + 1)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(player.name for player in self.seats)

    @property
    def mover(self) -> Participant:
        return self.seats[self.position.to_move - 1]

    @property
    def watched(self) -> bool:
        """Say whether both sides are agents."""
        return all(player.agent for player in self.seats)

    @property
    def is_over(self) -> bool:
        return self.fault is not None or self.position.is_over

    @property
    def outcome(self) -> str:
        fault = self.fault
        ending = "normal" if fault is None or isinstance(fault, Resignation) else fault.kind
        return outcome_in_words(self.position, self.names, ending, self._verdict)

    def play(self, move: int) -> None:
        if self.mover.agent is None:
            self._where_people_moved.append(self.position)
        self.position = self.position.after(move)
        if self.position.is_over:
            self._finish(at_the_end(self.position, self._started))

    def forfeit(self, fault: Fault) -> None:
        self.fault = fault
        reason = "resignation" if isinstance(fault, Resignation) else ""
        self._finish(Verdict(3 - self.position.to_move, reason))

    def _finish(self, verdict: Verdict) -> None:
        self._verdict = verdict
        for agent in self._started:
            agent.finish(self.position, verdict.winner)

    @property
    def can_undo(self) -> bool:
        return bool(self._where_people_moved)

    def undo(self) -> None:
        """Take back a person's last move, and the replies to it."""
        self._return_to(self._where_people_moved.pop())

    def next_move(self) -> Question[Reply | Fault]:
        """Give the question that asks the agent whose turn it is for its move."""
        agent, position, seed = self.mover.agent, self.position, self.seed
        assert agent is not None
        is_new = agent not in self._started
        seat = self._started.setdefault(agent, Seat(agent))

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
        """Give the question that scores every move, if the side to move has an analyst."""
        analyst = self.mover.analyst
        return self._analysis(analyst, all_moves=True) if analyst else None

    def hint(self) -> Question[Analysis]:
        return self._analysis(self.adviser, all_moves=False)

    @cached_property
    def adviser(self) -> Agent[Any]:
        """Prepare the agent that gives hints: the strongest, however weak the opponent is."""
        return prepare_agent(strongest(self.opening.game), self.opening, self)

    def _analysis(self, agent: Agent[Any], *, all_moves: bool) -> Question[Analysis]:
        position, seed = self.position, self.seed
        return Question(
            agent, lambda: analyse_position(agent, position, all_moves=all_moves, seed=seed)
        )


class Replay:
    """A stored game, read from its row of `Store.games`, as the positions that it went through."""

    def __init__(self, game: Game, row: Any) -> None:
        self.positions = Position.parse(game, row.moves).line()
        self.start, self.end = Opening(row.opening).plies, len(self.positions) - 1
        self.names: tuple[str, ...] = (row.first, row.second)
        self.seed = int(row.seed)
        verdict = Verdict({"first": 1, "second": 2}.get(row.result), row.reason)
        self.outcome = outcome_in_words(self.positions[-1], self.names, row.ending, verdict)
        self._faults = faults_in(row.fault_log)

    def caption(self, ply: int) -> str:
        if ply == 0:
            return "The start"
        before, played = self.positions[ply - 1], self.positions[ply].history[-1]
        count, move = f"Move {ply} of {self.end}", before.shown(played)
        if ply <= self.start:
            return f"{count}: {move}, from the opening"
        if any(fault["ply"] == ply for fault in self._faults):
            return f"{count}: {move}, at random after a fault"
        return f"{count}: {self.names[before.to_move - 1]} {move_made(before, played)}"

    def faults_at(self, ply: int) -> list[str]:
        """Say what went wrong when an agent was asked to move at this ply."""
        return [
            printable(
                f"{self.names[fault['seat'] - 1]} gave no move. "
                f"{fault['kind'].replace('_', ' ')}: {fault['detail']}".rstrip(": ")
            )
            for fault in self._faults
            if fault["ply"] == ply + 1
        ]
