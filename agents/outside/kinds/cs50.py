"""The `minimax(board)` of CS50's tic-tac-toe, run as the course's runner does."""

import functools
import re
from typing import Any

from arena.games import Game
from arena.games.clock import TimeControl
from arena.usercode.importing import Namespace

from .kind import Failure, Kind, Player, Text, Turn, move_on, only_the_usual, required_arguments

_SYMBOLS = ("EMPTY", "X", "O")  # for 0, 1 and 2


class Cs50(Kind):
    """A tictactoe.py from CS50's Introduction to AI."""

    clock = TimeControl(60)  # the course has none, and plain minimax is slow on the empty board
    wanted = "write a function minimax(board)"
    about_file = "The file, with X, O, EMPTY and minimax(board)"

    @staticmethod
    def plays_only(game: Game) -> str:
        return only_the_usual("tictactoe", game)

    @staticmethod
    def is_in(text: Text) -> bool:
        assignments = (rf"(?m)^(\w+, *)*{name}\b[^=\n]*=" for name in _SYMBOLS)
        has_symbols = all(re.search(assignment, text.code) for assignment in assignments)
        searches = any(f.name == "minimax" and required_arguments(f) == 1 for f in text.functions)
        return has_symbols and searches and not text.has_arena_agent

    def load(self) -> Namespace:
        return vars(self.import_file())

    def player(self, names: Namespace, seed: int, seat: int) -> Player:
        if missing := [name for name in _SYMBOLS if name not in names]:
            raise Failure(f"{self.source.label} must define {missing[0]}, as the course's does")
        minimax = self.pick(names, names.keys() & {"minimax"})
        return functools.partial(_play, minimax, [names[name] for name in _SYMBOLS])


def _play(minimax: Any, symbols: list[Any], turn: Turn) -> str:
    # The cells are the file's own objects, since some compare them with `is`.
    board = [[symbols[cell] for cell in row] for row in turn.position.board]
    return move_on(minimax(board), turn.position)
