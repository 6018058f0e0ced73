"""One game: the clock, legality and the ending."""

import contextlib
import json
import os
import traceback
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import Any, Self

import numpy as np

from arena.agent import Agent, Decision, Fault
from arena.agent.base import Resignation
from arena.common.errors import RulesError
from arena.common.text import abridged, shorten
from arena.games import Game, Position
from arena.games.clock import limit_in_words
from arena.games.position import too_long
from arena.games.state import ENDLESS_PLIES
from arena.model.experiment import Limits
from arena.model.records import NO_CLOCK, Effort, Ending, GameRecord, Result
from arena.native import rng

from .adjudication import Adjudicator, Verdict, at_the_end

_RESULTS: dict[int | None, Result] = {1: "first", 2: "second", None: "draw"}
_FAULTS_LOGGED = 6  # a game under `random_move` can have a fault at every turn
_DETAIL_KEPT = 4000  # characters
# Far above any true count, and small enough that a game's totals fit the table of games.
_MOST_NODES, _DEEPEST = 10**15, 10**5

last_asked: "Seat | None" = None  # for a worker's watchdog, which looks from another thread


class Seat:
    """An agent, its time, and its running totals in this game.

    An agent that has a game clock plays on that. A program keeps to its time by itself, since only
    it can tell its thinking from its starting up.
    """

    def __init__(
        self, agent: Agent[Any], time_limit: float | None = None, time_margin: float | None = None
    ) -> None:
        self.agent, self._time_limit, self._margin = agent, time_limit, time_margin or 0
        self.turns = self.nodes = self.faults = self.searches = self.depths = self.budgets = 0
        self.seconds = self.last_seconds = 0.0
        self.is_a_program = agent.traits.runs_as == "program"
        self._player = _PlugIn(agent) if agent.traits.runs_as == "plug-in" else agent

    @classmethod
    def under(cls, agent: Agent[Any], limits: Limits) -> Self:
        return cls(agent, limits.time_limit, limits.time_margin)

    def start(self, seed: int, seat: int) -> None:
        global last_asked
        last_asked = self
        if self.agent.game_clock:
            self.agent.game_clock.reset()
        self._player.start(seed, seat)

    def choose(self, position: Position) -> Decision:
        """Ask for a move. Raises `Fault` unless a legal one comes in time."""
        global last_asked
        last_asked = self
        self.turns += 1
        clock = self.agent.game_clock
        allowed = clock.allowed if clock else self._time_limit
        started = perf_counter()
        try:
            decision = self._player.choose(position, allowed)
        finally:
            self.last_seconds = seconds = perf_counter() - started
            self.seconds += seconds
            if clock and not self.is_a_program:
                clock.charge(seconds)
        move, nodes, depth, budget_spent, _ = decision
        self.nodes += nodes
        self.budgets += budget_spent
        if depth:
            self.searches += 1
            self.depths += depth
        if self.is_a_program:
            return decision
        if allowed is not None and seconds > allowed + self._margin:
            limit = limit_in_words(allowed, clock)
            raise Fault("timeout", f"its move came after {seconds:.3g} s, which is past {limit}")
        if move not in position.legal:
            raise Fault("illegal_move", f"move number {move!r} is not legal here")
        return decision

    def has_lost_on_time(self, fault: Fault) -> bool:
        clock = self.agent.game_clock
        return fault.kind == "timeout" and clock is not None and clock.has_run_out

    def effort(self) -> Effort:
        searching = (self.searches, self.depths, self.budgets)
        return Effort(self.turns, self.nodes, self.seconds, self.faults, *searching)

    @property
    def least_left(self) -> float:
        return self.agent.game_clock.least_left if self.agent.game_clock else NO_CLOCK


def agent_last_asked() -> Agent[Any]:
    assert last_asked
    return last_asked.agent


def play_game(opening: Position, seats: Sequence[Seat], seed: int, limits: Limits) -> GameRecord:
    """Play from `opening` to the end. `seats` are new, and the first player's comes first."""
    _start(seats, seed)
    position, longest = opening, opening.game.max_plies + ENDLESS_PLIES
    adjudicator = limits.adjudicate and Adjudicator(limits.adjudicate)
    logs_moves = opening.game.is_chess and (adjudicator or any(map(_has_much_to_log, seats)))
    ending: Ending = "normal"
    verdict, faults, move_log = None, [], []
    while not (verdict or position.is_over):
        if len(position.history) > longest:
            raise too_long(position.game)
        seat = seats[position.to_move - 1]
        try:
            decision = seat.choose(position)
        except Resignation:
            verdict = Verdict(3 - position.to_move, "resignation")
            break
        except Fault as fault:
            seat.faults += 1
            faults.append(_logged(fault, position, seat.agent))
            if limits.on_fault == "forfeit" or seat.has_lost_on_time(fault):
                ending, verdict = fault.kind, Verdict(3 - position.to_move, "")
                break
            decision = Decision(random_move(position, seed))
        position = position.after(decision.move)
        if logs_moves:
            move_log.append((decision.score, decision.depth, round(1000 * seat.last_seconds)))
        if adjudicator and not position.is_over:
            verdict = adjudicator.verdict(position, decision.score)
    verdict = verdict or at_the_end(position, (seat.agent for seat in seats))
    for seat in seats:
        seat.agent.finish(position, verdict.winner)
    for late in faults[_FAULTS_LOGGED:]:
        late["detail"] = ""
    return GameRecord(
        seed=seed,
        opening=str(opening),
        moves=str(position),
        result=_RESULTS[verdict.winner],
        ending=ending,
        plies=len(position.history),
        first=seats[0].effort(),
        second=seats[1].effort(),
        fault_log=json.dumps(faults) if faults else "",
        reason=verdict.reason,
        move_log=json.dumps(move_log, separators=(",", ":")) if move_log else "",
        first_least_left=seats[0].least_left,
        second_least_left=seats[1].least_left,
    )


def _start(seats: Sequence[Seat], seed: int) -> None:
    for number, seat in enumerate(seats, start=1):
        seat.start(seed, number)
    first, second = (seat.agent.game_clock for seat in seats)
    if first and second:
        first.opponent, second.opponent = second, first


def _has_much_to_log(seat: Seat) -> bool:
    """Say whether an agent is a program or timed, and so never has the compiled referee."""
    return seat.is_a_program or seat.agent.traits.timed or bool(seat.agent.game_clock)


def random_move(position: Position, seed: int) -> int:
    return position.random_move(rng.stream(seed, rng.REFEREE))


def random_game(game: Game) -> Position:
    """Play a random game and give its end, or raise an error if it has none."""
    for position in Position.parse(game).random_game(rng.stream(0, rng.REFEREE)):
        if len(position.history) > game.max_plies + ENDLESS_PLIES:
            raise too_long(game)
    return position


def _logged(fault: Fault, position: Position, agent: Agent[Any]) -> dict[str, object]:
    """Describe a fault, with the agent's origin: a copy of its code elsewhere shares this game."""
    return {
        "seat": position.to_move,
        "ply": len(position.history) + 1,
        "kind": fault.kind,
        "detail": abridged(fault.detail, _DETAIL_KEPT),
        "origin": agent.user_code.facts.origin if agent.user_code else "",
    }


class _PlugIn:
    """Asks a plug-in for its move, so that no mistake of its own costs more than a game."""

    def __init__(self, agent: Agent[Any]) -> None:
        self._agent = agent
        self._failure: Fault | None = None

    def start(self, seed: int, seat: int) -> None:
        """Start it. A failure here is a fault at each of its turns."""
        try:
            with _as_crash():
                self._agent.start(seed, seat)
        except Fault as fault:
            self._failure = fault

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        """Give its decision in Python's own integers, since SQLite misreads NumPy's."""
        if self._failure:
            raise self._failure
        with _as_crash():
            answer: object = self._agent.choose(position, time_limit)
            if not isinstance(answer, tuple):
                raise Fault("crash", f"choose must return a Decision, not {shorten(repr(answer))}")
            move, nodes, depth, spent = answer[:4]
            if np.ndim(move) or move not in position.legal:
                raise Fault("illegal_move", f"move number {shorten(repr(move))} is not legal here")
            counts = _within(nodes, _MOST_NODES), _within(depth or 0, _DEEPEST)
            return Decision(int(move), *counts, bool(spent))


def _within(count: Any, most: int) -> int:
    return max(-most, min(int(count), most))


@contextlib.contextmanager
def _as_crash() -> Iterator[None]:
    process = os.getpid()
    try:
        yield
    except (Fault, RulesError):
        raise
    except (Exception, SystemExit):
        raise Fault("crash", traceback.format_exc().strip()) from None
    finally:
        if os.getpid() != process:
            os._exit(0)  # a fork has come back from its code, and would play the game too
