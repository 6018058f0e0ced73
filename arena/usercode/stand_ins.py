"""What a script gets in place of a window, a keyboard, a missing library and easyAI."""

import ast
import builtins
import copy
import importlib
import time
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NoReturn, Self

from .care import WaitsForPlayer, careful_open, careful_sleep
from .importing import Inert

_WINDOW_LIBRARIES = {
    *("pygame", "pygame_gui", "pygame_menu", "pgzrun", "pyglet", "arcade", "kivy", "wx"),
    *("tkinter", "Tkinter", "customtkinter", "turtle", "curses", "matplotlib"),
    *("PyQt5", "PyQt6", "PySide2", "PySide6", "PySimpleGUI", "kaggle_environments"),
}
# The parts of them that only compute, and that a heuristic may use.
_REAL_PARTS = ("pygame.math", "pygame.Rect", "pygame.Vector2", "kaggle_environments.envs")
_MOST_CALLS = 100_000  # then it is drawing in a loop
_TIME = ModuleType("time")
vars(_TIME).update(vars(time), sleep=careful_sleep)


class NotInstalled(WaitsForPlayer):
    """A library that is missing has been used after all."""


def is_due_to_a_stand_in(error: BaseException) -> bool:
    is_misused = isinstance(error, TypeError | AttributeError | ValueError)
    return isinstance(error, WaitsForPlayer) or (is_misused and _Inert.__name__ in str(error))


class StandIns:
    """`builtins` are for the script's modules alone, so arena's own window is not disturbed."""

    def __init__(self, trees: Sequence[ast.Module]) -> None:
        self.were_used, self.questions = False, 0
        self._trees = trees
        self._inert = _Inert()
        self.import_module: Callable[..., Any] = builtins.__import__
        self.modules: dict[str, ModuleType] = {}  # in place of a framework's, for `from` imports
        own = {"__import__": self._import, "input": self._input, "open": careful_open}
        self.builtins = vars(builtins) | own
        self.builtins.setdefault("get_ipython", self._input)  # in a notebook saved as a script

    def _input(self, prompt: object = "") -> "_Inert":
        self.were_used = True
        self.questions += 1
        return self._inert()

    def _import(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        library = name.partition(".")[0]
        if name == "time" and not any(arguments[3:]):
            return _TIME
        if name in self.modules and any(arguments[2:3]):
            return self.modules[name]
        if library == "easyAI":
            return self._easy_ai()
        if library not in _WINDOW_LIBRARIES or name.startswith(_REAL_PARTS):
            return self.import_module(name, *arguments, **keywords)
        self.were_used = True

        def member(part: str) -> Any:
            if f"{library}.{part}" in _REAL_PARTS:
                try:
                    return getattr(importlib.import_module(library), part)
                except ModuleNotFoundError as error:
                    return Missing(str(error))
            return getattr(self._inert, part)

        module = ModuleType(library)
        vars(module).update(__getattr__=member, __all__=self.undefined_names())
        return module

    def _easy_ai(self) -> ModuleType:
        """Give easyAI's games and players, but for `play`. Its searches do nothing."""
        module = ModuleType("easyAI")
        members = {"TwoPlayerGame": EasyAiGame, "TwoPlayersGame": EasyAiGame, "Player": module}
        members |= {"Human_Player": EasyAiPlayer, "AI_Player": EasyAiPlayer}
        names = [*members, *self.undefined_names()]
        vars(module).update(members, __getattr__=self._inert.__getattr__, __all__=names)
        return module

    def undefined_names(self) -> list[str]:
        """List what `from tkinter import *` must be meant to bring."""
        read: set[str] = set()
        bound = set(self.builtins)
        for node in (node for tree in self._trees for node in ast.walk(tree)):
            if isinstance(node, ast.Name):
                (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
            bound.update(str(getattr(node, field, "")) for field in ("name", "asname", "arg"))
        return [name for name in read - bound if not name.startswith("__")]


class _Inert(Inert):
    """A window or a typed answer, which raises `WaitsForPlayer` if a decision depends on it."""

    _calls = 0

    def __init__(self, *_: object, **__: object) -> None:
        """Take any arguments, since this is also reached as `Frame.__init__(self, master)`."""

    def __call__(self, *_: object, **__: object) -> Self:
        self._calls += 1
        if self._calls % _MOST_CALLS == 0:
            self._refuse()
        return self

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (_Widget,)

    def _refuse(self, *_: object) -> NoReturn:
        raise WaitsForPlayer("it needs an answer from a window or a keyboard")

    __getitem__ = __setitem__ = __add__ = __radd__ = __sub__ = __rsub__ = __or__ = __call__
    __mul__ = __rmul__ = __truediv__ = __floordiv__ = __enter__ = __call__
    __bool__ = __iter__ = __int__ = __float__ = __index__ = __len__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __hash__ = object.__hash__


class Missing:
    """What comes from a library that is not installed. It can be named, but not used."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__") or name in ("py_func", "_reason"):
            raise AttributeError(name)
        return self

    def _as_a_type(self, other: object) -> Self:
        return self

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise NotInstalled(self._reason)

    __getitem__ = __or__ = __ror__ = _as_a_type
    __call__ = __mro_entries__ = __bool__ = __iter__ = __len__ = __contains__ = __enter__ = _refuse
    __int__ = __float__ = __index__ = __str__ = __neg__ = __setitem__ = __array__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __hash__ = object.__hash__


class _Widget:
    """What a class gets that inherits from a window."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __getattr__(self, name: str) -> _Inert:
        return getattr(_Inert(), name)  # type: ignore[no-any-return]


def _wait_for_a_move(*_: object, **__: object) -> NoReturn:
    raise WaitsForPlayer("it needs a move from one of easyAI's players")


class EasyAiPlayer:
    """A game may keep a side's pieces or score on its player."""

    def __init__(self, *_: object, name: str = "", **__: object) -> None:
        self.name = name

    ask_move = _wait_for_a_move


class EasyAiGame:
    """The members of easyAI's `TwoPlayerGame`, with the names that they had before version 2."""

    players: Any
    current_player: int

    @property
    def opponent_index(self) -> int:
        return 3 - self.current_player

    @property
    def player(self) -> Any:
        return self.players[self.current_player - 1]

    @property
    def opponent(self) -> Any:
        return self.players[self.opponent_index - 1]

    @property
    def nplayer(self) -> int:
        return self.current_player

    @nplayer.setter
    def nplayer(self, number: int) -> None:
        self.current_player = number

    nopponent = opponent_index

    def switch_player(self) -> None:
        self.current_player = self.opponent_index

    def copy(self) -> Self:
        return copy.deepcopy(self)

    def play_move(self: Any, move: object) -> object:
        result = self.make_move(move)
        self.switch_player()
        return result

    play = get_move = _wait_for_a_move
