"""Engines for Go, Hex, Othello and Gomoku, over version 2 of the Go Text Protocol."""

import contextlib
import re
from time import perf_counter

from pydantic import Field

from arena.agent import Decision, Fault
from arena.agent.base import Resignation
from arena.common.errors import InputError
from arena.common.text import shorten
from arena.games import Game, Position
from arena.games.clock import TimeControl

from ..program import Interrupted
from . import gtp_games
from .engine import WITHOUT_OPENINGS, Engine, EngineOptions, Settings

_COLOURS = {1: "b", 2: "w"}
_FIRST_LINE = re.compile(rb"\?|=(?!=)")
_LONGEST_REPLY = 2**16
_CLEANUP = "kgs-genmove_cleanup"  # as `genmove`, but it passes only once it has taken dead stones


class GtpOptions(EngineOptions):
    options: Settings = Field(
        {}, description="Commands of its own to send before each game: {level: 3} sends `level 3`"
    )


class _Replies:
    """Gathers each reply of one process, from its = or ? to the empty line."""

    def __init__(self) -> None:
        self._reply = b""

    def __call__(self, line: bytes) -> bytes | None:
        if not (self._reply or _FIRST_LINE.match(line)):
            return None
        if line.strip():
            self._reply = (self._reply + line)[:_LONGEST_REPLY]
            return None
        reply, self._reply = self._reply, b""
        return reply


class Gtp(Engine[GtpOptions]):
    """An engine that speaks GTP, such as GNU Go: for Othello, Gomoku, and OpenSpiel's Go or Hex."""

    options_model = GtpOptions
    told_by_arena = dict.fromkeys(("boardsize", "komi"), "the game's options")
    usual_clock = TimeControl(30)  # its own flags set its strength

    def __init__(self, game: Game, options: GtpOptions) -> None:
        super().__init__(game, options)
        self._board = gtp_games.board_of(game)
        self._moves = {vertex: move for move, vertex in enumerate(self._board.vertices)}

    @classmethod
    def _plays_only(cls, game: Game) -> str:
        return gtp_games.plays_only(game)

    def try_opening(self, opening: Position) -> None:
        self.start(0, opening.to_move)
        try:
            if self._playing:
                self._tell_moves(opening, self.options.startup_time)
        except Fault as fault:
            raise InputError(
                f"it cannot take an opening: {WITHOUT_OPENINGS}. {fault.detail}"
            ) from None

    def winner_without_dead_stones(self, position: Position) -> int | None:
        can_tell = self._playing and "final_status_list" in self._commands
        if not (can_tell and gtp_games.is_go_to_be_counted(position)):
            return None
        with contextlib.suppress(Fault, Interrupted, KeyError):  # or else the board stands
            self._tell_moves(position, self.options.startup_time)
            dead = self._command("final_status_list dead").lower().split()
            return gtp_games.winner_by_area(position, {self._moves[stone] for stone in dead})
        return None

    def _launch(self) -> None:
        self._start_command(_Replies())
        self._commands = set(self._command("list_commands", is_optional=True).split())
        self._set_up()
        self.user_code.notices = tuple(self._shortcomings())

    def _enter_game(self) -> None:
        self._set_up()
        if "set_random_seed" in self._commands:
            self._command(f"set_random_seed {self.seed}", is_optional=True)

    def _set_up(self) -> None:
        for command in (*self._board.set_up, *(f"{k} {v}" for k, v in self.settings.items())):
            self._command(command)
        # GTP has whole seconds and no increment. `time_left` tells of that, before each move.
        if self._is_told_the_time:
            clock, limit = self.game_clock, self.user_code.facts.time_limit
            seconds = max(1, int(clock.left if clock else limit or 0))
            times = f"{seconds} 0 0" if clock else f"0 {seconds} 1"
            self._command(f"time_settings {times}", is_optional=True)

    @property
    def _has_a_time(self) -> bool:
        return bool(self.game_clock or self.user_code.facts.time_limit)

    @property
    def _is_told_the_time(self) -> bool:
        return self._has_a_time and "time_settings" in self._commands

    def _shortcomings(self) -> list[str]:
        notes = []
        if self._has_a_time and not self._is_told_the_time:
            notes.append("it has no time_settings, so set its speed by its own flags or `options`")
        if self._board.is_go and self._commands.isdisjoint((_CLEANUP, "final_status_list")):
            notes.append("it cannot name dead stones, so it must capture them before it passes")
        return notes

    def _ask(self, position: Position, seconds: float) -> str:
        started, colour = perf_counter(), _COLOURS[position.to_move]
        self._tell_moves(position, seconds, started)
        if not self._board.vertices[position.legal[0]]:  # a forced pass
            return ""
        if self._is_told_the_time and "time_left" in self._commands:
            stones = 0 if self.game_clock else 1
            time_left = f"time_left {colour} {max(stones, int(seconds))} {stones}"
            self._command(time_left, seconds, started, is_optional=True)
        ask = _CLEANUP if self._board.is_go and _CLEANUP in self._commands else "genmove"
        return self._command(f"{ask} {colour}", seconds, started)

    def _decision(self, position: Position, answer: str) -> Decision:
        if answer.lower() == "resign":
            raise Resignation
        return Decision(self._legal(position, self._moves.get(answer.lower()), answer))

    def _tell_moves(self, position: Position, seconds: float, started: float = 0) -> None:
        for ply, move in enumerate(self._unheard(position), len(self._known)):
            if vertex := self._board.vertices[move]:
                self._command(f"play {_COLOURS[1 + ply % 2]} {vertex}", seconds, started)

    def _command(
        self, command: str, seconds: float = 0, started: float = 0, *, is_optional: bool = False
    ) -> str:
        """Give the engine's reply, which is on the clock if a move has `started`."""
        seconds = seconds or self._seconds_to_get_ready
        self.program.send(command, seconds + 1)
        if started:
            reply = self._await_move(seconds, spent=perf_counter() - started)
        else:
            reply = self._await_start(seconds, awaited=f"reply to `{command}`")
        text = reply[1:].decode(errors="replace").strip()
        if reply.startswith(b"=") and not (command.startswith("play") and "illegal" in text):
            return text
        if is_optional:
            return ""
        raise Fault("crash", f"it refused `{command}`: {shorten(text)}")
