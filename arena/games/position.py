"""A game in progress, as users and agents see it."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

from ..errors import InputError
from ..native import moveset
from ..text import shorten
from .game import BLOCKED, EMPTY, Game, Move, State
from .registry import find_game

# What each of EMPTY, MOVER, WAITER and BLOCKED is drawn as, by the player to move.
_AS_DRAWN = {1: (EMPTY, 1, 2, BLOCKED), 2: (EMPTY, 2, 1, BLOCKED)}


class Position:
    """An immutable position: a game and the moves played from its start.

    `state`, `history`, `legal` and `after` work with move indices and check nothing. They are
    for agent types; the rest speaks in moves as users write them.
    """

    __slots__ = ("_game", "_history", "_legal", "_state")

    def __init__(self, game: Game, state: State, history: tuple[int, ...]) -> None:
        self._game = game
        self._state = state
        self._history = history
        self._legal: tuple[int, ...] | None = None

    @classmethod
    def parse(cls, game: Game, text: str = "") -> "Position":
        """The position after moves separated by spaces or commas."""
        position = cls(game, game.start, ())
        for number, move in enumerate(moves_in(text, game), start=1):
            try:
                position = position.play(move)
            except InputError as error:
                raise InputError(f"move {number} of {shorten(text.strip())!r}: {error}") from None
        return position

    @property
    def game(self) -> Game:
        return self._game

    @property
    def state(self) -> State:
        return self._state

    @property
    def history(self) -> tuple[int, ...]:
        return self._history

    @property
    def legal(self) -> tuple[int, ...]:
        if self._legal is None:
            self._legal = () if self._state.lost() else _members(self._state.legal())
        return self._legal

    def after(self, index: int) -> "Position":
        return Position(self._game, self._state.play(index), (*self._history, index))

    def rewound(self, plies: int) -> "Position":
        """The position `plies` moves ago, or the start."""
        start = Position(self._game, self._game.start, ())
        kept = self._history[: max(0, len(self._history) - plies)]
        return functools.reduce(Position.after, kept, start)

    @property
    def legal_moves(self) -> list[Move]:
        return [self._game.moves[index] for index in self.legal]

    @property
    def moves(self) -> tuple[Move, ...]:
        return tuple(self._game.moves[index] for index in self._history)

    @property
    def to_move(self) -> int:
        return 1 + len(self._history) % 2

    @property
    def is_over(self) -> bool:
        return not self.legal

    @property
    def plies_left(self) -> int:
        """The most that the game can still last."""
        left = self._game.max_plies - len(self._history)
        if left <= 0 and self.legal:
            raise too_long(self._game)
        return left

    @property
    def winner(self) -> int | None:
        """1 or 2; None in a draw or an unfinished game."""
        return 3 - self.to_move if self._state.lost() else None

    @property
    def board(self) -> npt.NDArray[np.int64]:
        """A fresh array, as drawn: 0 empty, 1 and 2 the players, 3 blocked."""
        return np.array(self.cells(), dtype=np.int64).reshape(self._game.shape)

    def cells(self) -> list[int]:
        """The board, row after row."""
        drawn, cell = _AS_DRAWN[self.to_move], self._state.cell
        rows, columns = self._game.shape
        return [drawn[cell(row, column)] for row in range(rows) for column in range(columns)]

    def index_of(self, move: object) -> int:
        """The index of a legal move; anything else is an error that says why."""
        index, legal = self._game.index_of(move), self.legal
        if index is not None and index in legal:
            return index
        shown = shorten(str(move), 30)
        if index is None:
            raise InputError(f"{shown!r} is not a move; a move is {self._game.describe_moves()}")
        if not legal:
            raise InputError(f"{shown} cannot be played: the game is over")
        choices = " ".join(self._game.move_texts[index] for index in legal)
        raise InputError(f"{shown} is not legal here; the legal moves are {choices}")

    def play(self, move: object) -> "Position":
        return self.after(self.index_of(move))

    def __str__(self) -> str:
        texts = self._game.move_texts
        return " ".join([texts[index] for index in self._history])

    def __repr__(self) -> str:
        return f"position({self._game.name!r}, {str(self)!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        return self._game is other._game and self._history == other._history

    def __hash__(self) -> int:
        return hash((self._game.name, self._history))

    def __reduce__(self) -> tuple[Any, ...]:
        return position, (self._game.name, str(self))


def position(game: str, moves: str | Iterable[Move] = "") -> Position:
    """The position of `game` after `moves`, such as `position("connect4", "3 3 2")`."""
    text = moves if isinstance(moves, str) else " ".join(map(str, moves))
    return Position.parse(find_game(game), text)


def too_long(game: Game) -> InputError:
    return InputError(
        f"a game of {game.title} goes on past its max_plies, which is {game.max_plies:,}: "
        "in its plug-in, make that the length of the longest game"
    )


def moves_in(text: str, game: Game) -> Iterator[str]:
    """A comma separates moves, except where a game writes its moves with one, as in `0,2`."""
    for word in text.split():
        if game.index_of(word) is not None:
            yield word
        elif game.index_of(bare := word.strip(",;")) is not None:
            yield bare
        else:
            yield from re.findall(r"[^,;]+", word)


@functools.lru_cache(maxsize=8192)
def _members(moves: moveset.MoveSet) -> tuple[int, ...]:
    members = []
    while not moveset.is_empty(moves):
        members.append(moveset.first(moves))
        moves = moveset.rest(moves)
    return tuple(members)
