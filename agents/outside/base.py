"""What all outside agents share: a program that is restarted when it fails, and a clock."""

import functools
import re
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

from pydantic import Field, field_validator

from arena.agent import Agent, Decision, Fault, Options
from arena.agent.base import Traits
from arena.agent.options import Seconds
from arena.common.errors import InputError, warn_once
from arena.games import Game, Position
from arena.games.clock import USUAL_CLOCK, Clock, limit_in_words

from .output import Transcript
from .program import Interrupted, Program, Reader
from .watching import WatchedProgram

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


class Outside(Agent[OptionsT]):
    usual_clock = USUAL_CLOCK
    usual_margin = 0.02  # on a time a move, so that an agent that stops on the dot is in time
    user_code: WatchedProgram

    def __init__(self, game: Game, options: OptionsT) -> None:
        super().__init__(game, options)
        if wanted := self._plays_only(game):
            kind = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type(self).__name__).lower()
            raise InputError(f"a {kind} agent plays {wanted}, not {game.name}")
        self.traits = Traits("program", timed=True, has_log=options.log)
        self.user_code = self._watched()
        self.user_code.declared = options.writes
        self.user_code.transcript = Transcript() if options.log else None
        self._program: Program | None = None
        self._seat = 1
        self._clock = Clock(self.usual_clock)  # of this game
        self._playing = False  # the program has been told of this game
        self._deferred: Fault | None = None  # from `start`, for its first turn
        self._stays = False  # it has once failed to exit after its input closed

    @classmethod
    def _plays_only(cls, game: Game) -> str:
        """Name the game that its interface was made for, unless it can play this one."""
        return ""

    @abstractmethod
    def _watched(self) -> WatchedProgram:
        """Describe the user's files that make up this agent."""

    @abstractmethod
    def _launch(self) -> None:
        """Set `_program`, and wait until it is ready for a game."""

    @abstractmethod
    def _enter_game(self) -> None: ...

    @abstractmethod
    def _ask(self, position: Position, seconds: float) -> str:
        """Give the move that it answers, legal or not."""

    @abstractmethod
    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        """Close unless the program can play again. No position means a game was abandoned."""

    @property
    def program(self) -> Program:
        assert self._program
        return self._program

    @property
    def seed(self) -> int:
        """The seed of this game and seat. It has 31 bits, so that any language can take it."""
        return self._stream % 2**31

    def identity(self) -> dict[str, Any]:
        options = super().identity().items()
        return {key: value for key, value in options if key not in OutsideOptions.model_fields}

    def prepare(self) -> None:
        try:
            self._launch_anew()
        except Fault as fault:
            raise InputError(fault.detail) from None

    def start(self, seed: int, seat: int) -> None:
        self._leave(None, None)
        super().start(seed, seat)
        self._seat, self._deferred = seat, None
        self._clock = self.game_clock or Clock(self.usual_clock)
        self._clock.reset()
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
            return self._decision(position, self._timed(position, time_limit))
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

    def _decision(self, position: Position, answer: str) -> Decision:
        """Give the legal move that it has answered, or raise `Fault`."""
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

    def rest(self) -> None:
        if self._program:
            self._program.rest()

    def close(self) -> None:
        program, self._program, self._playing = self._program, None, False
        if program:
            program.stop()
        self.user_code.end_process()

    def _let_it_exit(self) -> None:
        """Wait for it to end. One that writes files gets longer, unless it has stayed before."""
        if not self.program.ends_within(_SECONDS_TO_EXIT):
            seen = self.user_code.observed()
            may_be_saving = (seen.written or "files" in seen.unseen) and not self._stays
            if may_be_saving and not self.program.ends_within(_SECONDS_TO_SAVE):
                self._stays = True
                warn_once(
                    f"a program in {self.user_code.home} was killed {_SECONDS_TO_SAVE:g} s after "
                    "its input had closed: have it exit then, and save any files sooner"
                )
        self.program.stop()

    def _start_program(self, command: Sequence[str], folder: Path, reader: Reader | None) -> None:
        code = self.user_code
        limit, log = code.facts.memory_limit, code.begin_process()
        self._program = Program(command, folder, limit, reader, code.transcript, log)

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
        try:
            self.program.wake()
            self.program.discard_replies()
            self._leave_game(position, winner)
        except (Fault, Interrupted):
            self.close()

    def _timed(self, position: Position, time_limit: float | None) -> str:
        program, clock = self.program, self._clock
        program.wake()
        program.discard_replies()
        if not self.game_clock and (time_limit or not clock.control.bank):
            clock.bank = 0
            return self._ask(position, time_limit or clock.control.per_move)
        started = perf_counter()
        try:
            return self._ask(position, clock.allowed)
        finally:
            clock.charge(perf_counter() - started)

    @functools.cached_property
    def _margin(self) -> float:
        """The seconds by which a move may be late. A game clock allows none unless asked to."""
        given = self.user_code.facts.time_margin
        if given is not None:
            return given
        return 0 if self.game_clock else self.usual_margin

    def _await_start(self, seconds: float = 0, word: bytes = b"", awaited: str = "") -> bytes:
        """Wait for a reply that no move is charged for, by default for its `startup_time`."""
        if reply := self.program.receive(seconds or self.options.startup_time, word):
            return reply
        raise self._slow_start(awaited or word.decode())

    def _slow_start(self, awaited: str = "") -> Fault:
        cause = f"it was not ready within {self.options.startup_time:g} s (its startup_time)"
        if awaited:
            cause += f": it gave no {awaited}"
        return self.program.failure("timeout", cause)

    def _await_move(self, seconds: float, word: bytes = b"", spent: float = 0) -> bytes:
        if reply := self.program.receive(seconds - spent + self._margin, word):
            return reply
        limit = limit_in_words(seconds, self.game_clock)
        raise self.program.failure("timeout", f"no move within {limit}")
