"""What engines share: options, following one game move by move, and a trial of their openings."""

import contextlib
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BeforeValidator, ValidationInfo, model_validator

from arena.agent import Decision, Fault
from arena.agent.base import Resignation
from arena.agent.options import context_of
from arena.common.errors import InputError
from arena.common.text import shorten, value_text
from arena.games import Game, Position
from arena.usercode.files import INTERPRETER, named_in, possible_data

from ..commandline import CommandOptions, Executable
from ..watching import WatchedProgram

WITHOUT_OPENINGS = "use openings: {plies: 0} in a config, or --opening-plies 0"

_SECONDS_BETWEEN_GAMES = 5.0  # for an engine that has played; a slower one is started anew


def _settings(written: Any) -> dict[str, Any]:
    if not isinstance(written, dict):
        raise ValueError("must be a mapping of names to values, such as {Hash: 64}")
    for name, value in written.items():
        if not isinstance(value, bool | int | float | str | None):
            raise ValueError(f"{name} must be a number, true, false or text")
        if not (str(name).strip() and f"{name}{value}".isprintable()):
            raise ValueError(f"{shorten(str(name))!r} and its value must each be one line of text")
    return {str(name): value for name, value in written.items() if value is not None}


Settings = Annotated[dict[str, bool | int | float | str], BeforeValidator(_settings)]
"""An engine's own options, by their names in its protocol."""


class EngineOptions(CommandOptions):
    @classmethod
    def is_a_count(cls, key: str, value: Any) -> bool:
        return key.startswith("options.") and not isinstance(value, float)

    @model_validator(mode="wrap")
    @classmethod
    def _found_on_the_path(cls, values: Any, read: Any, info: ValidationInfo) -> Any:
        """An installed engine is the agent itself, so its file counts, and goes to a cluster."""
        options = read(values)
        program, *arguments = options.command
        is_beside = shutil.which(context_of(info).folder / options.folder / program)
        if is_beside or INTERPRETER.fullmatch(program) or Path(program).name != program:
            return options
        found = shutil.which(program)
        command = (str(Path(found).absolute()) if found else program, *arguments)
        return options.model_copy(update={"command": command})


OptionsT = TypeVar("OptionsT", bound=EngineOptions)


class Engine(Executable[OptionsT]):
    told_by_arena: ClassVar[Mapping[str, str]] = {}
    """What no option may set, since the referee must agree; each with the place to set it."""

    _known: tuple[int, ...] = ()  # the moves that it has heard of or made, in this game
    _has_played = False  # in this process

    def __init__(self, game: Game, options: OptionsT) -> None:
        super().__init__(game, options)
        for name in self.settings:
            if place := self.told_by_arena.get(name.lower()):
                raise InputError(f"arena itself tells it {name}: set that with {place}")

    @property
    def settings(self) -> dict[str, str]:
        """Its `options`, with their values as the protocols write them."""
        return {name: value_text(v) for name, v in getattr(self.options, "options", {}).items()}

    def _watched(self) -> WatchedProgram:
        named = list(named_in(self.settings, self.folder))
        # It may look for a table only in a late endgame, and without opening any file.
        inside = [folder / name for folder in named for name in possible_data(folder) or ()]
        return WatchedProgram(self.folder, self._files(), named=named + inside)

    def identity(self) -> dict[str, Any]:
        own = self.options.model_dump(exclude=set(CommandOptions.model_fields), exclude_none=True)
        return super().identity() | own | {"options": self.settings}

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        history = position.history
        if history[: len(self._known)] != self._known:  # a move was taken back
            self._leave(None, None)
        try:
            decision = super().choose(position, time_limit)
        except Resignation:
            raise
        except Fault:
            self.close()  # its board is no longer the referee's
            raise
        self._known = (*history, decision.move)
        return decision

    def close(self) -> None:
        self._has_played = False
        super().close()

    def _enter(self) -> None:
        """Begin a game. What the last one has left in the process must not cost it this one."""
        self._known = ()
        if self._has_played:
            with contextlib.suppress(Fault):
                return super()._enter()
            self.close()
        super()._enter()
        self._has_played = True
        return None

    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        """Do nothing, so that the same process plays the next game."""

    @property
    def _seconds_to_get_ready(self) -> float:
        most = self.options.startup_time
        return min(most, _SECONDS_BETWEEN_GAMES) if self._has_played else most

    def _unheard(self, position: Position) -> tuple[int, ...]:
        return tuple(position.history[len(self._known) :])

    def _try(self, position: Position) -> Decision | Fault:
        """Ask for one move, outside any game."""
        self.start(0, position.to_move)
        try:
            return self.choose(position, self.user_code.facts.time_limit)
        except Fault as fault:
            return fault

    def _refuse_if_it_fails(self, opening: Position, what: str, cure: str) -> None:
        """Refuse an engine that fails twice from an opening, though not from the start."""
        start = Position.parse(self.game)
        if isinstance(self._try(opening), Decision) or isinstance(self._try(start), Fault):
            return
        if isinstance(fault := self._try(opening), Fault):
            cause = fault.detail.rpartition("\n")[2]
            raise InputError(f"it cannot start from {what}: {cure}. The trial's fault: {cause}")

    def _move_at(self, row: int, column: int) -> int | None:
        rows, columns = self.game.shape
        is_on_the_board = 0 <= row < rows and 0 <= column < columns
        return self.game.move_at(row, column) if is_on_the_board and self.game.move_at else None

    def _legal(self, position: Position, move: int | None, answer: str) -> int:
        """Check the move that an answer stands for, if it stands for any."""
        if move is not None and position.allows(move):
            return move
        why = "no move" if move is None else "not legal here"
        raise Fault("illegal_move", f"it answered {shorten(answer)!r}, which is {why}")
