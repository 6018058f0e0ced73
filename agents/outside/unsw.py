"""Clients of the UNSW COMP3411 nine-board server. This is the server, for one client."""

import contextlib
import re
import socket
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

from arena.agent import Decision, Fault
from arena.common.errors import InputError
from arena.common.text import shorten
from arena.games import Game, Position
from arena.games.clock import TimeControl
from arena.games.shipped import unsw
from arena.usercode.files import INTERPRETER

from .commandline import CommandOptions, Executable
from .kinds.kind import only_the_usual

_PORT = "{port}"
_POLL_SECONDS = 0.05
# These take `-p PORT` after what they are to run.
_LAUNCHER = re.compile(rf"{INTERPRETER.pattern}|arena[\d.]*(\.exe)?")


class Unsw(Executable[CommandOptions]):
    """A nine-board client in any language, over the TCP protocol of UNSW's COMP3411."""

    usual_clock = TimeControl(2, bank=28, saves=True)

    _connection: socket.socket | None = None
    _known: tuple[int, ...] = ()  # the moves that the client knows of, up to its own last

    @classmethod
    def _plays_only(cls, game: Game) -> str:
        return only_the_usual(unsw.GAME, game)

    def check_openings(self, openings: Sequence[Position]) -> list[str]:
        if any(len(opening.history) != 1 for opening in openings):
            raise InputError(
                "in the unsw protocol the server makes the first move, and only that: "
                "use openings: {plies: 1} in a config, or --opening-plies 1"
            )
        return []

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        if not self._playing and len(position.history) > 2 and not self._deferred:
            raise _lost_track()
        return super().choose(position, time_limit)

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _launch(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as server:
            command = self._runnable(self._with_port(str(server.getsockname()[1])))
            self._start_program(command, self.folder, None)
            self._connection = self._accept(server)
        self._connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.program.listen(self._connection.makefile("rb"), bytes.strip)
        self._tell(unsw.Message("init"))

    def _with_port(self, port: str) -> list[str]:
        words = list(self.options.command)
        if any(_PORT in word for word in words):
            return [word.replace(_PORT, port) for word in words]
        # Starter clients read the port by position, so it goes before their other arguments.
        first = 1 if _LAUNCHER.fullmatch(Path(words[0]).name) else 0
        places = (n + 1 for n in range(first, len(words)) if self._named(words[n]))
        place = next(places, len(words))
        return [*words[:place], "-p", port, *words[place:]]

    def _accept(self, server: socket.socket) -> socket.socket:
        server.settimeout(_POLL_SECONDS)
        deadline = perf_counter() + self.options.startup_time
        while perf_counter() < deadline:
            with contextlib.suppress(TimeoutError):
                return server.accept()[0]
            self.program.receive(0)  # hears an interruption
            if not self.program.running:
                raise self.program.failure("crash", "it ended without connecting")
        raise self._slow_start()

    def _enter_game(self) -> None:
        self._known = ()
        self._tell(unsw.start(self._seat))

    def _ask(self, position: Position, seconds: float) -> str:
        history = position.history
        if not (history[:-1] == self._known if self._known else 1 <= len(history) <= 2):
            raise _lost_track()
        self._tell(unsw.request(position))
        cell = self._await_move(seconds).strip().decode(errors="replace")
        if not re.fullmatch("[1-9]", cell):
            raise Fault("illegal_move", f"{shorten(cell)!r} is not a cell from 1 to 9")
        move = unsw.move_of(position, cell)
        self._known = (*history, self.game.move_texts.index(move))
        return move

    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        if position is not None:
            for message in unsw.ending(position, winner, self._seat):
                self._tell(message)
        # Starter clients never reset their boards, so each game gets a new process.
        self._tell(unsw.Message("end"))
        self._hang_up()
        self._let_it_exit()

    def _tell(self, message: unsw.Message) -> None:
        if self._connection:
            with contextlib.suppress(OSError):  # the next reply will be missed
                self._connection.sendall(message.encode())

    def _hang_up(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with connection, contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_WR)


def _lost_track() -> Fault:
    return Fault("crash", "a unsw client can only follow its own game, from the second move on")
