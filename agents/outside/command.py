"""Any program that speaks arena's line protocol, which docs/programs.md describes."""

import codecs
import contextlib
import re
from collections.abc import Iterator

from arena.agent import Fault
from arena.common.errors import warn_once
from arena.common.text import shorten
from arena.games import Game, Position
from arena.games.clock import Reading

from .commandline import CommandOptions, Executable

_READY = re.compile(rb"ready(\s+reusable)?")
_MOVE = re.compile(rb"move\s+(\S+)(\s.*)?")
_AFTER_MOVE = re.compile(rb"move\W*(\w+)", re.IGNORECASE)
_SECONDS_TO_READ = 2.0


class _Replies:
    """Tells one process's replies from its chatter. Only its first `ready` is a reply.

    `move 3 score 12` could be a remark before `move 4`, so only a bare `move 3` is an answer.
    """

    def __init__(self, game: Game) -> None:
        self._game, self._greeted = game, False
        self.near_miss: bytes | None = None  # the last line that may have been meant as a reply

    def __call__(self, line: bytes) -> bytes | None:
        line = line.removeprefix(codecs.BOM_UTF8).strip()
        if not self._greeted and _READY.fullmatch(line):
            self._greeted = True
            return line
        if (move := _MOVE.fullmatch(line)) and not move[2]:
            return b"move " + move[1]
        like_ready = not self._greeted and b"ready" in line.lower()
        if like_ready or any(map(self._is_move, [line, *_AFTER_MOVE.findall(line)])):
            self.near_miss = line
        return None

    @property
    def ended_on_a_remark(self) -> bool:
        """Is the near miss a move with words after it?"""
        return bool(self.near_miss and _MOVE.fullmatch(self.near_miss))

    def _is_move(self, word: bytes) -> bool:
        return self._game.index_of(word.decode(errors="replace")) is not None


def _board_text(position: Position) -> str:
    """Give a digit for each cell, or numbers with spaces between, or in chess the FEN."""
    if position.game.is_chess:
        return position.fen
    holds_numbers = position.game.pieces == "numbers" or position.game.is_external
    return (" " if holds_numbers else "").join(map(str, position.cells()))


def _clock_line(clock: Reading) -> tuple[object, ...]:
    times = clock.left, clock.increment, clock.opponent_left or 0
    return "clock", *(int(1000 * seconds) for seconds in times), clock.moves_to_go or 0


class Command(Executable[CommandOptions]):
    """A program in any language, over a small line protocol on stdin and stdout."""

    _reusable = _has_ended_a_game = False

    def close(self) -> None:
        if self._has_ended_a_game and self._program and self._program.running:
            self._let_it_exit()  # it may be saving what it has learnt
        self._has_ended_a_game = False
        super().close()

    def _launch(self) -> None:
        self._replies = _Replies(self.game)
        self._start_command(self._replies)
        self.program.send(f"game {self.game.name}", self.options.startup_time)
        with self._explaining("ready"):
            words = self._await_start().split()
        if words[0] != b"ready":
            raise self.program.failure("crash", "it must answer `game` with the line `ready`")
        self._reusable = b"reusable" in words

    def _enter_game(self) -> None:
        self.program.send(f"start {self._seat} {self.seed}", _SECONDS_TO_READ)

    def _ask(self, position: Position, seconds: float) -> str:
        clock = self.read_clock(position)
        lines = (
            ("position", *filter(None, [position.origin]), *position.moves),
            ("board", _board_text(position)),
            ("legal", *position.legal_moves),
            *([_clock_line(clock)] if clock else []),
            ("go", max(1, round(1000 * (clock.budget if clock else seconds)))),
        )
        request = "\n".join(" ".join(map(str, words)) for words in lines)
        self.program.send(request, seconds + self._margin)
        with self._explaining("move MOVE"):
            return self._await_move(seconds).split()[-1].decode(errors="replace")

    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        if position is not None:
            result = "draw" if winner is None else "win" if winner == self._seat else "loss"
            self.program.send(f"end {result}", _SECONDS_TO_READ)
            self._has_ended_a_game = True
        if not self._reusable:
            self._let_it_exit()

    @contextlib.contextmanager
    def _explaining(self, wanted: str) -> Iterator[None]:
        """Add to a timeout any line that may have been an answer in the wrong form."""
        try:
            yield
        except Fault as fault:
            if fault.kind != "timeout" or not self._replies.near_miss:
                raise
            line = shorten(self._replies.near_miss.decode(errors="replace"))
            cure = f"print `{wanted}` on a line of its own"
            if self._replies.ended_on_a_remark:
                self.user_code.hear(
                    "changes", "a line with words after the move is no longer played"
                )
                program = shorten(" ".join(self.options.command))
                warn_once(
                    f"{program} gave no move in time, and a line such as {line!r} is none: {cure}"
                )
            raise Fault(
                "timeout", f"{fault.detail}; the line {line!r} was ignored: {cure}"
            ) from None
        finally:
            self._replies.near_miss = None
