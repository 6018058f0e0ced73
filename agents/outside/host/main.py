"""The host's loop: one line of JSON in, naming a method of `_Host`, and one line out."""

import contextlib
import faulthandler
import functools
import gc
import importlib
import os
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from arena.common.errors import RulesError
from arena.common.text import abridged
from arena.games import Position, find_game
from arena.usercode.files import named_in, with_siblings
from arena.usercode.watching import FileWatch

from .compatibility import restore_forking, restore_numpy_names
from .files import note_use, watches
from .interface import BROKEN_RULES, Failure, Pipes, Player, Source, Turn, read_message
from .luck import Luck
from .modules import MainModule, UserModules

_DETAIL_KEPT = 4000
_LONGEST_ANSWER = 100
_HERE = str(Path(__file__).parent)


class _Host:
    def __init__(self, pipes: Pipes) -> None:
        self._pipes = pipes
        self._player: Player | None = None

    def load(self, kind: str, game: str, home: str, fields: dict[str, Any]) -> None:
        """Set up, without any of the agent's code."""
        self._source = source = Source(**fields)
        self._start = self._position = Position.parse(find_game(game))
        self._luck = Luck(functools.partial(self._pipes.notice, "seeded"))
        self._modules = UserModules({Path(place).stem for place in source.imports}, note_use)
        places = [*map(Path, source.imports), *named_in(source.options, Path.cwd())]
        code = with_siblings(Path(source.file)) if source.file else []
        watches.append(FileWatch(Path(home), places, self._pipes.notice, code))
        if source.pickle:
            importlib.import_module("cloudpickle")  # before the user's files can shadow its parts
        self._loader = importlib.import_module(f"{__package__}.{kind}").Loader(source, self._pipes)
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
        self._player = self._loader.player(seed, seat)
        self._luck.after_loading()

    def choose(self, history: list[int], seconds: float, bank: float) -> str:
        assert self._player
        known = self._position
        if history[: len(known.history)] != list(known.history):
            known = self._start
        self._position = functools.reduce(Position.after, history[len(known.history) :], known)
        its_own = Position(known.game, self._position.state, self._position.history)
        return str(self._player(Turn(its_own, seconds, bank)))[:_LONGEST_ANSWER]

    def finish(self) -> bool:
        """Is nothing of this game left running, so that the process can play another?"""
        self._player = None
        with contextlib.suppress(Exception):  # the agent may have closed or replaced it
            sys.stdout.flush()
        return threading.active_count() == 1 and not _has_children()

    def forget(self) -> None:
        self._player = None
        if not self._source.load_once:
            MainModule.script = {}
            self._modules.forget()
            sys.path[:], folder = self._surroundings
            os.chdir(folder)
        # Free the last game's tables now. What survives is libraries: never look at it again.
        gc.collect()
        gc.freeze()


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
    MainModule.install()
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
    """The traceback, without the host's own frames."""
    report = traceback.TracebackException.from_exception(error)
    ours = (_HERE, "<frozen importlib", str(Path(importlib.__file__).parent))
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    text = "".join(report.format()).strip()
    if isinstance(error, ModuleNotFoundError) and error.name == "kaggle_environments":
        return f"{text}; install it beside arena with: pip install kaggle-environments"
    return text
