"""Ending a game before the rules do, or otherwise than the board says, on the engines' word."""

from collections.abc import Iterable
from typing import Any, NamedTuple, cast

from arena.agent import Agent
from arena.games import Position
from arena.games.shipped.chess.rules import Chess
from arena.model.experiment import Adjudication


class Verdict(NamedTuple):
    winner: int | None
    reason: str  # as in games.csv


def at_the_end(position: Position, agents: Iterable[Agent[Any]]) -> Verdict:
    """Judge a finished game by its rules, unless all who can count dead stones say otherwise."""
    programs = (agent for agent in agents if agent.traits.runs_as == "program")
    counts = {agent.winner_without_dead_stones(position) for agent in programs} - {None}
    if len(counts) == 1 and (winner := counts.pop() or None) != position.winner:
        return Verdict(winner, "dead_stones")
    return Verdict(position.winner, position.reason)


class Adjudicator:
    """Follows the scores of one game of chess, by the rules of fastchess."""

    def __init__(self, rules: Adjudication) -> None:
        self._draw, self._resign = rules.draw, rules.resign
        self._level = 0  # plies in a row
        self._losing = {1: 0, 2: 0}  # each seat's moves in a row
        self._winning = {1: 0, 2: 0}

    def verdict(self, after: Position, score: float | None) -> Verdict | None:
        """Take the score that came with the last move, and end the game if it is time."""
        if self._resigns(3 - after.to_move, score):
            return Verdict(after.to_move, "adjudication")
        if self._is_drawn(cast(Chess, after.state), score):
            return Verdict(None, "adjudication")
        return None

    def _resigns(self, seat: int, score: float | None) -> bool:
        if not (rule := self._resign):
            return False
        score = score or 0  # a rule's score is at least 1, so no score ends both runs
        self._losing[seat] = self._losing[seat] + 1 if score <= -rule.score else 0
        self._winning[seat] = self._winning[seat] + 1 if score >= rule.score else 0
        is_agreed = not rule.twosided or self._winning[3 - seat] >= rule.movecount
        return self._losing[seat] >= rule.movecount and is_agreed

    def _is_drawn(self, state: Chess, score: float | None) -> bool:
        if not (rule := self._draw):
            return False
        if state.clock == 0:  # a capture or a pawn move
            self._level = 0
        self._level = self._level + 1 if score is not None and abs(score) <= rule.score else 0
        return state.ply // 2 >= rule.movenumber and self._level >= 2 * rule.movecount
