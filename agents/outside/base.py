"""What all outside agents share: a program that is restarted when it fails, and a clock."""

import contextlib
import functools
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Any, ClassVar, NamedTuple, TypeVar

from pydantic import Field, field_validator

from arena.agent import Agent, Decision, Fault, Options
from arena.agent.base import Observed
from arena.agent.options import Seconds
from arena.common.errors import InputError, warn_once
from arena.games import Game, Position
from arena.usercode.files import name_of
from arena.usercode.watching import FileWatch

from .openlog import OpenLog
from .program import Interrupted, Program, Reader
from .transcript import Transcript

LATENCY_SECONDS = 0.02
"""Allowed on top of a limit, so that an agent that stops on the dot is in time."""

_SECONDS_TO_EXIT, _SECONDS_TO_SAVE = 0.2, 5.0


class OutsideOptions(Options):
    startup_time: Seconds = Field(
        60, description="Seconds allowed for starting and loading, apart from the time for moves"
    )
    log: bool = Field(False, description="Keep what it prints, in the run folder's logs/NAME.log")
    writes: tuple[str, ...] = Field(
        (), description="Files in its folder that change as it plays, and decide none of its moves"
    )

    @field_validator("writes", mode="before")
    @classmethod
    def _one_or_more(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value


OptionsT = TypeVar("OptionsT", bound=OutsideOptions)


class Clock(NamedTuple):
    """The time that an agent has when the config sets no `time_limit`."""

    per_move: float
    bank: float = 0  # for the whole game; a move that takes longer draws on it
    saves: bool = False  # is the unused time of a move added to the bank?


class Outside(Agent[OptionsT]):
    outside = True
    clock: ClassVar[Clock] = Clock(10)
    only_game: ClassVar[str | None] = None  # an interface made for one game knows no other
    any_board: ClassVar[bool] = False  # can it be told that game's options?

    def __init__(self, game: Game, options: OptionsT) -> None:
        super().__init__(game, options)
        if self.only_game not in (None, game.family if self.any_board else game.name):
            kind = type(self).__name__.lower()
            board = " on its usual board" if game.family == self.only_game else ""
            raise InputError(f"a {kind} agent plays {self.only_game}{board}, not {game.name}")
        self._program: Program | None = None
        self._seat = 1
        self._bank = self.clock.bank
        self._playing = False  # has the program been told of this game?
        self._deferred: Fault | None = None
        self._stays = False  # after its input has closed
        self._transcript = Transcript() if options.log else None
        self._heard: dict[str, set[str]] = {topic: set() for topic in Observed._fields}
        self._open_log: OpenLog | None = None  # of the program that is running

    @property
    @abstractmethod
    def observed_home(self) -> Path: ...

    @property
    @abstractmethod
    def _places(self) -> list[Path]:
        """Files and folders that are the user's, wherever they are."""

    @property
    @abstractmethod
    def _is_opaque(self) -> bool:
        """May it read files and variables in ways that Python does not see?"""

    @abstractmethod
    def _launch(self) -> None:
        """Set `_program`, and wait until it is ready for a game."""

    @abstractmethod
    def _enter_game(self) -> None: ...

    @abstractmethod
    def _ask(self, position: Position, seconds: float) -> str:
        """The move that it answers, legal or not."""

    @abstractmethod
    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        """Close unless the program can play again. No position means a game was abandoned."""

    @property
    def program(self) -> Program:
        assert self._program
        return self._program

    @property
    def seed(self) -> int:
        """Of this game and seat. It has 31 bits, so that any language can take it."""
        return self._stream % 2**31

    def identity(self) -> dict[str, Any]:
        options = super().identity().items()
        return {key: value for key, value in options if key not in OutsideOptions.model_fields}

    def observed_so_far(self) -> Observed:
        self._read_open_log()
        home = self.observed_home
        heard = Observed(**{topic: frozenset(names) for topic, names in self._heard.items()})
        declared = frozenset(name_of(home / file, home) for file in self.options.writes)
        unseen = heard.unseen | {"variables"} if self._is_opaque else frozenset()
        read, written = heard.read - self._code - declared, heard.written | declared
        return heard._replace(read=read, written=written, unseen=unseen)

    @functools.cached_property
    def _code(self) -> set[str]:
        """It is no data: not even to a copy of it that lies beside it, under another name."""
        return {name_of(file, self.observed_home) for file in self.files()}

    def _hear(self, topic: str, text: str) -> None:
        self._heard[topic].add(text)

    @functools.cached_property
    def _watch(self) -> FileWatch:
        code = [file for file in self.files() if file.suffix == ".py"]
        return FileWatch(self.observed_home, self._places, self._hear, code)

    def _read_open_log(self) -> None:
        if self._open_log:
            self._open_log.read()
            if self._open_log.has_gaps:
                self._hear("unseen", "files")

    @property
    def keeps_printed_output(self) -> bool:
        return self.options.log

    def take_printed_output(self) -> str:
        if self._program:
            self._program.catch_up()
        return self._transcript.take() if self._transcript else ""

    def prepare(self) -> None:
        try:
            self._launch_anew()
        except Fault as fault:
            raise InputError(fault.detail) from None

    def start(self, seed: int, seat: int) -> None:
        self._leave(None, None)
        super().start(seed, seat)
        self._seat, self._bank, self._deferred = seat, self.clock.bank, None
        try:
            self._enter()
            self.program.pause()
        except Fault as fault:
            self._deferred = fault
        except Interrupted:
            self.close()

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        if fault := self._deferred:
            self._deferred = None
            raise fault
        if position.to_move != self._seat:
            self._leave(None, None)
            self._seat = position.to_move
        try:
            if not self._playing:
                self._enter()
            answer = self._timed(position, time_limit)
        except Interrupted:
            self.close()
            return Decision(position.legal[0])
        except Fault:
            if self._program and not self._program.running:
                self.close()
            raise
        finally:
            if self._program:
                self._program.pause()
        try:
            return Decision(position.index_of(answer))
        except InputError as error:
            detail = str(error)
            if self.game.index_of(answer) is not None:  # a move, but not one that is free here
                detail += ". With `on_fault: random_move`, a random move is played instead"
            raise Fault("illegal_move", detail) from None

    def interrupt(self) -> None:
        if program := self._program:
            program.interrupt()

    def finish(self, position: Position, winner: int | None) -> None:
        self._leave(position, winner)

    def rest_between_games(self) -> None:
        if self._program:
            self._program.rest()

    def close(self) -> None:
        program, self._program, self._playing = self._program, None, False
        if program:
            program.stop()
        if self._open_log:
            self._read_open_log()
            self._open_log.close()
            self._open_log = None

    def _let_it_exit(self) -> None:
        """Between games. One that writes files gets longer, unless it has shown that it stays."""
        if not self.program.ends_within(_SECONDS_TO_EXIT):
            seen = self.observed_so_far()
            may_be_saving = (seen.written or "files" in seen.unseen) and not self._stays
            if may_be_saving and not self.program.ends_within(_SECONDS_TO_SAVE):
                self._stays = True
                warn_once(
                    f"a program in {self.observed_home} was killed {_SECONDS_TO_SAVE:g} s after "
                    "its input had closed: have it exit then, and save any files sooner"
                )
        self.program.stop()

    def _start_program(self, command: Sequence[str], folder: Path, reader: Reader | None) -> None:
        self._open_log = log = OpenLog(self._watch, self.observed_home)
        self._program = Program(
            command, folder, self.memory_limit, reader, self._transcript, log.descriptor
        )

    def _enter(self) -> None:
        if self._program and self._program.running:
            self._program.wake()
            self._program.discard_replies()
            self._program.discard_output()
        else:
            self._launch_anew()
        self._enter_game()
        self._playing = True

    def _launch_anew(self) -> None:
        self.close()
        try:
            self._launch()
        except BaseException:
            self.close()
            raise

    def _leave(self, position: Position | None, winner: int | None) -> None:
        if not self._playing:
            return
        self._playing = False
        with contextlib.suppress(Fault, Interrupted):
            self.program.wake()
            self.program.discard_replies()
            self._leave_game(position, winner)
            return
        self.close()

    def _timed(self, position: Position, time_limit: float | None) -> str:
        self.program.wake()
        self.program.discard_replies()
        if time_limit is not None:
            self._bank = 0
            return self._ask(position, time_limit)
        started = perf_counter()
        try:
            return self._ask(position, self.clock.per_move + self._bank)
        finally:
            unused = self.clock.per_move - (perf_counter() - started)
            if unused < 0 or self.clock.saves:
                self._bank = max(0, self._bank + unused)

    def _await_start(self) -> bytes:
        if (reply := self.program.receive(self.options.startup_time)) is None:
            raise self._slow_start()
        return reply

    def _slow_start(self) -> Fault:
        cause = f"it was not ready within {self.options.startup_time:g} s (its startup_time)"
        return self.program.failure("timeout", cause)

    def _await_move(self, seconds: float) -> bytes:
        if (reply := self.program.receive(seconds + LATENCY_SECONDS)) is None:
            raise self.program.failure("timeout", f"no move within the limit of {seconds:.4g} s")
        return reply
