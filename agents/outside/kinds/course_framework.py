"""The parts of the ECS 170 framework that players use. Their names are the framework's."""

import copy
import os
import random
import sys
from types import ModuleType
from typing import Any, Self

import numpy as np

from arena.games import Position
from arena.games.shipped.connect4 import COLUMNS, ROWS
from arena.usercode.importing import Inert

_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


class connect4Player:
    def __init__(self, position: int, seed: int | None = 0, CVDMode: bool = False) -> None:
        self.position, self.seed = position, seed
        self.opponent: Any = None
        if seed is not None:
            random.seed(seed)


class Env:
    """The game as a player sees it. Players copy it and change its attributes as they search."""

    def __init__(self, player1: Any, player2: Any, *_: object, **__: object) -> None:
        self.player1, self.player2, self.turnPlayer = player1, player2, player1
        self.shape = (ROWS, COLUMNS)
        self.board = np.zeros(self.shape, dtype=np.int32)
        self.topPosition = np.full(COLUMNS, ROWS - 1, dtype=np.int32)
        self.history: list[list[int]] = [[], []]
        self.is_winner = self.visualize = self.verbose = self.save = False
        self.game, self.limit, self.time_limits = 0, [1, 2], [1.0, 1.0]

    @classmethod
    def at(cls, position: Position, player: Any, seconds: float) -> Self:
        """The game at a position where `player` is to move."""
        players = (player, player.opponent)
        env = cls(*(players if position.to_move == 1 else players[::-1]))
        env.turnPlayer, env.time_limits = player, [seconds, seconds]
        env.board[:] = position.board
        env.topPosition[:] = (env.board == 0).sum(axis=0) - 1
        env.history = [list(position.history[0::2]), list(position.history[1::2])]
        return env

    def gameOver(self, column: int, player: int) -> bool:
        """Say whether `player` has four through the disc just placed, or the board is full."""
        cells = np.asarray(self.board).tolist()
        row, column = int(self.topPosition[column]) + 1, int(column) % COLUMNS

        def run(down: int, right: int) -> int:
            length, r, c = 0, row + down, column + right
            while 0 <= r < ROWS and 0 <= c < COLUMNS and cells[r][c] == player:
                length, r, c = length + 1, r + down, c + right
            return length

        if cells[row][column] == player and any(
            run(down, right) + run(-down, -right) >= 3 for down, right in _DIRECTIONS
        ):
            self.is_winner = True
            return True
        return len(self.history[0]) + len(self.history[1]) == ROWS * COLUMNS

    def getBoard(self) -> Any:
        return copy.deepcopy(self.board)

    def getEnv(self) -> Self:
        return copy.deepcopy(self)

    def randMove(self) -> list[int]:
        return [random.choice(np.flatnonzero(self.topPosition >= 0).tolist())]

    def playTurn(self) -> None:
        raise RuntimeError("env.playTurn() would ask the opponent, who is in another process")


_INERT_MODULE = {"__getattr__": Inert().__getattr__}
_FRAMEWORK = {"connect4": Env, "connect4Player": connect4Player}

MODULES: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("connect4", "players"), _FRAMEWORK),
    **dict.fromkeys(("thread", "pygame", "pygame.*"), _INERT_MODULE),
}
"""What a file may import, should the framework's own files or pygame be missing."""


def do_without_a_display() -> None:
    os.environ.update(
        SDL_VIDEODRIVER="dummy",
        SDL_AUDIODRIVER="dummy",
        PYGAME_HIDE_SUPPORT_PROMPT="1",
        MPLBACKEND="agg",
    )
    sys.modules["turtle"] = turtle = ModuleType("turtle")  # editors add this import by mistake
    vars(turtle).update(_INERT_MODULE, __path__=[])
