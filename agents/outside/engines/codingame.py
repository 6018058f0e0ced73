"""Bots for CodinGame's Ultimate Tic-Tac-Toe, and for the plain game of its lowest league."""

import random
import re
from collections.abc import Sequence

from arena.agent import Decision, Fault
from arena.common.errors import InputError
from arena.games import Game, Position
from arena.games.clock import TimeControl

from .engine import WITHOUT_OPENINGS, Engine, EngineOptions

_FIRST_TURN_SECONDS = 1.0
_SECONDS_TO_LOAD = 3.0  # a bot that is still busy then has its first turn's time left
_ANSWER = re.compile(r"(-?\d{1,9})\s+(-?\d{1,9})(\s.*)?")  # a message may follow the move


class Codingame(Engine[EngineOptions]):
    """A bot for CodinGame's Ultimate Tic-Tac-Toe."""

    options_model = EngineOptions
    usual_clock, usual_margin = TimeControl(0.1), 0.05  # bots fix their budgets, some a little over

    @classmethod
    def _plays_only(cls, game: Game) -> str:
        return "" if game.family == "ultimate" or game.name == "tictactoe" else "ultimate"

    def check_openings(self, openings: Sequence[Position]) -> list[str]:
        if any(opening.history for opening in openings):
            raise InputError(
                "a CodinGame bot is told only the last move, so it must see a game from the start: "
                + WITHOUT_OPENINGS
            )
        if self.game.name != "ultimate":
            return []
        return [
            "on CodinGame, a game without a line goes to the side with more small boards, and here "
            "it is a draw. For the contest's rule, play ultimate:tie=boards"
        ]

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        is_in_step = self._playing and position.history[:-1] == self._known
        if len(position.history) > 1 and not (is_in_step or self._deferred):
            raise Fault("crash", "a CodinGame bot can only follow its own game, from the start")
        return super().choose(position, time_limit)

    def _launch(self) -> None:
        self._start_command(lambda line: line.strip() or None)
        self.program.wait_until_idle(min(_SECONDS_TO_LOAD, self.options.startup_time))
        if not self.program.running:
            raise self.program.failure("crash", "it ended before its first turn")

    def _enter_game(self) -> None:
        self._luck = random.Random(self.seed)

    def _ask(self, position: Position, seconds: float) -> str:
        if not (self._known or self.game_clock):
            seconds = max(seconds, _FIRST_TURN_SECONDS)
        last = self._square(position.history[-1]) if position.history else "-1 -1"
        legal = [self._square(move) for move in position.legal]
        self._luck.shuffle(legal)
        self.program.send("\n".join([last, str(len(legal)), *legal]), seconds + 1)
        return self._await_move(seconds).decode(errors="replace")

    def _square(self, move: int) -> str:
        return "{} {}".format(*self.game.squares_of_moves[move][0])

    def _decision(self, position: Position, answer: str) -> Decision:
        found = _ANSWER.fullmatch(answer)
        move = self._move_at(int(found[1]), int(found[2])) if found else None
        return Decision(self._legal(position, move, answer))

    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        self.close()  # the protocol has no end, and many bots spin once their input closes
