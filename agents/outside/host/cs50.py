"""Running the `minimax(board)` of CS50's tic-tac-toe as the course's runner does."""

import functools
import sys
from typing import Any

from .interface import Failure, Pipes, Player, Source, Turn, loaded_once, move_on
from .modules import run_file

SYMBOLS = ("EMPTY", "X", "O")  # for 0, 1 and 2
_WANTED = "write a function minimax(board)"


class Loader:
    def __init__(self, source: Source, pipes: Pipes) -> None:
        self._source = source
        sys.path[:0] = source.folders
        self._module = loaded_once(source, functools.partial(run_file, source.file))

    def player(self, seed: int, seat: int) -> Player:
        names = vars(self._module())
        if missing := [name for name in SYMBOLS if name not in names]:
            raise Failure(f"{self._source.label} must define {missing[0]}, as the course's does")
        minimax = self._source.pick(names, names.keys() & {"minimax"}, _WANTED)
        return functools.partial(_play, minimax, [names[name] for name in SYMBOLS])


def _play(minimax: Any, symbols: list[Any], turn: Turn) -> str:
    """The cells are the file's own objects, since some compare them with `is`."""
    board = [[symbols[cell] for cell in row] for row in turn.position.board]
    return move_on(minimax(board), turn.position)
