"""Gomoku brains, over the protocol of the Gomocup and its manager, Piskvork."""

import re
from typing import ClassVar

from pydantic import Field

from arena.agent import Decision, Fault
from arena.common.text import shorten
from arena.games import Game, Position
from arena.games.clock import TimeControl

from .engine import WITHOUT_OPENINGS, Engine, EngineOptions, Settings

_FIVE = 5
_COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*m")
_MOVE = re.compile(r"(SUGGEST\s+)?(-?\d{1,9})\s*,\s*(-?\d{1,9})")
_FIVE_OR_MORE, _EXACTLY_FIVE = 0, 1  # the values of `rule`
_OWN, _OPPONENTS = 1, 2  # stones


class GomocupOptions(EngineOptions):
    options: Settings = Field({}, description="Further INFO lines, such as {max_depth: 4}")


class Gomocup(Engine[GomocupOptions]):
    """A Gomoku brain that speaks the Gomocup's protocol."""

    options_model = GomocupOptions
    told_by_arena: ClassVar = {
        "timeout_turn": "time_limit",
        "timeout_match": "clock",
        "time_left": "clock",
        "rule": "the game's options",
    }
    usual_clock, usual_margin = TimeControl(5), 0.05  # the contest's fastest time a move

    @classmethod
    def _plays_only(cls, game: Game) -> str:
        return "" if game.family == "mnk" and len(game.lines[0]) == _FIVE else "gomoku"

    def try_opening(self, opening: Position) -> None:
        """Take the square that it likes best, which a brain that ignores BOARD chooses again."""
        start = Position.parse(self.game)
        if opening.history and isinstance(first := self._try(start), Decision):
            taken = start.after(first.move)
            trial = taken.after(taken.legal[len(taken.legal) // 2])
            self._refuse_if_it_fails(trial, "an opening, which BOARD gives", WITHOUT_OPENINGS)

    def _launch(self) -> None:
        self._has_started = False
        self._complaint = b""  # it may be about a mere INFO, so the wait for a move goes on
        self._start_command(self._reply_in)
        rows, columns = self.game.shape
        start = f"START {rows}" if rows == columns else f"RECTSTART {columns},{rows}"
        self.program.send(start, self.options.startup_time)
        reply = self._await_start(awaited="OK")
        if not reply.startswith(b"OK"):
            cure = "Every brain must play on gomoku:rows=20,columns=20"
            raise Fault("crash", f"it answered `{start}` with {_shown(reply)}. {cure}")

    def _reply_in(self, line: bytes) -> bytes | None:
        line = _COLOUR_CODE.sub(b"", line).strip()
        is_a_complaint = line.startswith((b"ERROR", b"UNKNOWN"))
        if not self._has_started:
            self._has_started = is_a_complaint or line.startswith(b"OK")
            return line if self._has_started else None
        if is_a_complaint:
            self._complaint = line
        return line if _MOVE.fullmatch(line.decode(errors="replace")) else None

    def _enter_game(self) -> None:
        clock, facts = self.game_clock, self.user_code.facts
        info = {
            "timeout_match": round(1000 * clock.left) if clock else 0,
            "max_memory": facts.memory_limit or 0,
            "rule": _EXACTLY_FIVE if self.game.exact_lines else _FIVE_OR_MORE,
            **self.settings,
        }
        lines = "\n".join(f"INFO {key} {value}" for key, value in info.items())
        self.program.send(lines, self.options.startup_time)

    def _ask(self, position: Position, seconds: float) -> str:
        left = int(1000 * self.game_clock.left) if self.game_clock else 2**31 - 1  # no limit
        times = f"INFO timeout_turn {max(1, int(1000 * seconds))}\nINFO time_left {left}"
        self.program.send(f"{times}\n{self._request(position)}", seconds + 1)
        try:
            answer = self._await_move(seconds).decode()
        except Fault as fault:
            if fault.kind == "timeout" and self._complaint:
                raise Fault("crash", f"it gave no move, but {_shown(self._complaint)}") from None
            raise
        self._complaint = b""
        return answer

    def _request(self, position: Position) -> str:
        unheard, plies = self._unheard(position), len(position.history)
        if len(unheard) <= 1:
            return f"TURN {self._point(unheard[0])}" if unheard else "BEGIN"
        stones = (
            f"{self._point(move)},{_OPPONENTS if (plies - ply) % 2 else _OWN}"
            for ply, move in enumerate(position.history)
        )
        return "\n".join(["BOARD", *stones, "DONE"])

    def _point(self, move: int) -> str:
        row, column = self.game.squares_of_moves[move][0]
        return f"{column},{row}"

    def _decision(self, position: Position, answer: str) -> Decision:
        found = _MOVE.fullmatch(answer)
        assert found
        move = self._legal(position, self._move_at(int(found[3]), int(found[2])), answer)
        if found[1]:
            self.program.send(f"PLAY {self._point(move)}", self.options.startup_time)
        return Decision(move)

    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        """RESTART is optional, and some brains get it wrong, so each game has a new process."""
        self.program.send("END", self.options.startup_time)
        self._let_it_exit()
        self.close()


def _shown(reply: bytes) -> str:
    return repr(shorten(reply.decode(errors="replace")))
