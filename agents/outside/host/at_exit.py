"""What an agent has registered with `atexit`, such as saving what it has learnt.

Its process outlives a game and is then killed, so Python would never call these.
"""

import atexit
import sys
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from arena.usercode.files import is_users


class ExitHandlers:
    def __init__(self, on_register: Callable[[], None]) -> None:
        self._on_register = on_register
        self._handlers: list[partial[Any]] = []
        vars(atexit).update(register=self._register, unregister=self._unregister)

    def run(self) -> None:
        """Call them as Python does: the latest first, and past any error."""
        while self._handlers:
            try:
                self._handlers.pop()()
            except (Exception, SystemExit):
                traceback.print_exc()

    def clear(self) -> None:
        self._handlers.clear()

    def _register(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        caller = sys._getframe(1)
        # A library stays loaded between games, so it must not be shut down after one.
        if is_users(caller.f_globals.get("__name__", ""), caller.f_code.co_filename):
            self._handlers.append(partial(function, *arguments, **keywords))
            self._on_register()
        return function

    def _unregister(self, function: Callable[..., Any]) -> None:
        self._handlers = [each for each in self._handlers if each.func != function]
