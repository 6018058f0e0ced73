"""The host's loop: one line of JSON in, naming a method of `_Host`, and one line out."""

import contextlib
import faulthandler
import functools
import gc
import importlib
import os
import pkgutil
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

import arena.usercode
from arena.common.errors import RulesError
from arena.common.text import abridged
from arena.games import Position, find_game
from arena.games.clock import Reading
from arena.usercode.compatibility import restore_forking, restore_numpy_names
from arena.usercode.files import named_in
from arena.usercode.importing import Importer
from arena.usercode.source import Source
from arena.usercode.watching import FileWatch

from ..kinds.kind import Failure, Kind, Player, Turn
from .at_exit import ExitHandlers
from .files import note_use, watches
from .luck import Luck
from .pipes import AT_EXIT, BROKEN_RULES, Pipes, read_message

_DETAIL_KEPT = 4000
_LONGEST_ANSWER = 100
_OUR_FRAMES = (
    str(Path(__file__).parents[1]),
    *arena.usercode.__path__,
    *importlib.__path__,
    "<frozen importlib",
)


class _Host:
    def __init__(self, pipes: Pipes) -> None:
        self._pipes = pipes
        self._player: Player | None = None

    def set_up(self, kind: str, game: str, agent: dict[str, Any]) -> None:
        """Get ready for an agent, without running any of its code."""
        source, options = Source(*agent["source"]), agent["options"]
        self._load_once = agent["load_once"]
        self._position = Position.parse(find_game(game))
        self._luck = Luck(functools.partial(self._pipes.notify, "seeded"))
        self._at_exit = ExitHandlers(functools.partial(self._pipes.notify, AT_EXIT, ""))
        self._importer = Importer(source)
        self._importer.note_extension = note_use
        self._importer.after_import = {"torch": self._luck.seed_new_torch}
        self._importer.install()
        vars(sys.modules["__main__"])["__getattr__"] = self._find_in_main
        if source.pickled:  # before the user's files can shadow what this imports
            importlib.import_module("arena.usercode.pickling")
        code = source.files() if source.file else []
        self._kind: Kind = pkgutil.resolve_name(kind)(
            source, options, self._importer, self._pipes.notify
        )
        places = [*map(Path, source.imports), *named_in(options, Path.cwd())]
        watches.append(FileWatch(source.home, places, self._pipes.notify, code))
        load = source.unpickled if source.pickled else self._kind.load
        self._load = functools.cache(load) if self._load_once else load
        self._surroundings = (list(sys.path), Path.cwd())

    def trial(self) -> bool:
        """Load the agent for no game. True asks for another trial.

        This finds a broken agent. It also imports the libraries, which may draw random numbers
        and so would make the first game of a process unlike the others.
        """
        return self._luck.trial(functools.partial(self.start, seat=1))

    def start(self, seed: int, seat: int) -> None:
        self.forget()
        self._luck.before_loading(seed)
        self._player = self._kind.player(self._load(), seed, seat)
        self._luck.after_loading()

    def choose(
        self, origin: str, history: list[int], seconds: float, bank: float, clock: list[Any] | None
    ) -> str:
        assert self._player
        known = self._position
        if origin != known.origin or history[: len(known.history)] != list(known.history):
            known = Position.set_up(known.game, origin)
        self._position = functools.reduce(Position.after, history[len(known.history) :], known)
        its_own = Position(known.game, self._position.state, self._position.history, origin)
        turn = Turn(its_own, seconds, bank, Reading(*clock) if clock else None)
        return str(self._player(turn))[:_LONGEST_ANSWER]

    def finish(self) -> bool:
        """Say whether nothing of this game is left running, so that another can be played."""
        self._player = None
        if not self._load_once:
            self.exit()
        with contextlib.suppress(Exception):  # the agent may have closed or replaced it
            sys.stdout.flush()
        return threading.active_count() == 1 and not _has_children()

    def exit(self) -> None:
        """End one run of the agent's file."""
        self._at_exit.run()

    def forget(self) -> None:
        self._player = None
        if not self._load_once:
            self._at_exit.clear()  # any that are left are from a trial, which played no game
            self._importer.forget()
            sys.path[:], folder = self._surroundings
            os.chdir(folder)
        # Free the last game's tables now. What survives is libraries: never look at it again.
        gc.collect()
        gc.freeze()

    def _find_in_main(self, name: str) -> Any:
        """Let `__main__` give the agent's classes, for what it pickled while it ran as a script."""
        for module in () if name.startswith("__") else self._importer.modules.values():
            if name in vars(module):
                return vars(module)[name]
        raise AttributeError(f"module '__main__' has no attribute {name!r}")


def serve() -> NoReturn:
    pipes = Pipes()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(  # type: ignore[union-attr]
            encoding="utf-8", errors="backslashreplace", line_buffering=True, write_through=False
        )
    faulthandler.enable()
    np.random.default_rng(0)  # imports its parts before the user's files can shadow any
    restore_numpy_names()
    restore_forking()
    gc.freeze()  # it was disabled for the imports, which leave no garbage
    gc.enable()
    host = _Host(pipes)
    for request in pipes.requests:
        method, *arguments = read_message(request)
        try:
            answer = getattr(host, method)(*arguments)
        except Failure as failure:
            pipes.reply(fault=failure.kind, detail=abridged(str(failure), _DETAIL_KEPT))
        except RulesError as error:
            pipes.reply(fault=BROKEN_RULES, detail=str(error))
        except BaseException as error:  # sys.exit() in an agent is a crash like any other
            pipes.reply(fault="crash", detail=abridged(_described(error), _DETAIL_KEPT))
        else:
            pipes.reply(answer=answer)
    os._exit(0)


def _has_children() -> bool:
    if sys.platform == "win32":
        return False
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def _described(error: BaseException) -> str:
    """Give the traceback, without the host's own frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame for frame in report.stack if not frame.filename.startswith(_OUR_FRAMES)
    ]
    text = "".join(report.format()).strip()
    if isinstance(error, ModuleNotFoundError) and error.name == "kaggle_environments":
        return f"{text}; install it beside arena with: pip install kaggle-environments"
    return text
