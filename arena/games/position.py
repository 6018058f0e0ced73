"""A game in progress, as users and agents see it."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import numpy.typing as npt

from arena.common.errors import InputError, RulesError
from arena.common.text import shorten
from arena.native import moveset

from . import notation
from .external.state import ExternalState
from .game import Game, Move
from .line import Line, extended
from .registry import find_game
from .state import BY_TURNS, State, is_decided

_MOST_MOVES_LISTED = 130


class Position:
    """An immutable position: a game and the moves played from its start.

    `state`, `history`, `legal` and `after` work with move indices and check nothing. They are
    for agent types; the rest speaks in moves as users write them.
    """

    __slots__ = ("_game", "_history", "_legal", "_state")

    def __init__(self, game: Game, state: State, history: Line) -> None:
        self._game = game
        self._state = state
        self._history = history
        self._legal: tuple[int, ...] | None = None

    @classmethod
    def parse(cls, game: Game, text: str = "") -> "Position":
        """The position after moves separated by spaces or commas, or in a usual record."""
        if notation.are_offsets(text, game):
            notation.check_offsets([text], game)
            text = " ".join(notation.squares_at_offsets(text, game))
        position, passing = cls(game, game.start, ()), game.index_of(notation.PASS)
        for number, move in enumerate(notation.moves_in(text, game), start=1):
            try:
                if position.legal == (passing,) and game.index_of(move) != passing:
                    position = position.play(notation.PASS)  # records leave out a forced one
                position = position.play(move)
            except RulesError:
                raise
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
    def history(self) -> Line:
        return self._history

    @property
    def legal(self) -> tuple[int, ...]:
        if self._legal is None:
            state = self._state
            if self._game.is_simple:  # the usual case, and a cheap game spends most time here
                self._legal = () if state.lost() else moveset.members(state.legal())
            elif self._game.is_external:
                self._legal = tuple(state.legal())
            else:
                self._legal = () if is_decided(state) else moveset.members(state.legal())
        return self._legal

    def after(self, index: int) -> "Position":
        return Position(self._game, self._state.play(index), extended(self._history, index))

    def rewound(self, plies: int) -> "Position":
        """The position `plies` moves ago, or the start."""
        return self.line()[max(0, len(self._history) - plies)]

    def line(self) -> list["Position"]:
        """Every position from the start to this one."""
        start = Position(self._game, self._game.start, ())
        return list(itertools.accumulate(self._history, Position.after, initial=start))

    @property
    def legal_moves(self) -> list[Move]:
        return [self._game.moves[index] for index in self.legal]

    @property
    def moves(self) -> tuple[Move, ...]:
        return tuple(self._game.moves[index] for index in self._history)

    @property
    def to_move(self) -> int:
        seat = BY_TURNS if self._game.is_simple else self._state.seat_to_move()
        return seat or 1 + len(self._history) % 2

    @property
    def is_over(self) -> bool:
        return not self.legal

    @property
    def winner(self) -> int | None:
        """1 or 2; None in a draw or an unfinished game."""
        if self._state.lost():
            return 3 - self.to_move
        return self.to_move if self._state.mover_has_won() else None

    @property
    def is_cut_off(self) -> bool:
        """Is it a draw only because a game from a file has reached its `MAX_PLIES`?"""
        return isinstance(self._state, ExternalState) and self._state.is_cut_off

    @property
    def board(self) -> npt.NDArray[np.int64]:
        """A fresh array, as drawn: 0 empty, 1 and 2 the players, 3 blocked; or the numbers."""
        return np.array(self.cells(), dtype=np.int64).reshape(self._game.shape)

    @property
    def pyspiel_state(self) -> Any:
        """In a game of OpenSpiel's: a copy of its own state."""
        if not hasattr(self._state, "pyspiel"):
            raise AttributeError(f"{self._game.name} is no game of OpenSpiel's")
        return self._state.pyspiel.clone()

    @property
    def text(self) -> str:
        """The picture of a game that has no cells to draw. In any other, ""."""
        return self._state.text() if isinstance(self._state, ExternalState) else ""

    @property
    def board_key(self) -> object:
        """Equal for positions that are the same, by whatever moves they were reached."""
        return self.text or self._state, self.to_move

    def cell(self, row: int, column: int) -> int:
        """As on `board`."""
        return (self._state.cell if self.to_move == 1 else self._state.cell_for_waiter)(row, column)

    def describe(self, move: int) -> str:
        """A legal move as it is written, and what it does where that says nothing."""
        words = self._state.describe(move) if isinstance(self._state, ExternalState) else ""
        text = self._game.move_texts[move]
        return f"{text} ({words})" if words and words != text else text

    def cells(self, seat: int = 1) -> list[int]:
        """The board, row after row, with this seat as side 1."""
        cell = self._state.cell if self.to_move == seat else self._state.cell_for_waiter
        rows, columns = self._game.shape
        return [cell(row, column) for row in range(rows) for column in range(columns)]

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
        raise InputError(f"{shown} is not legal here; the legal moves are {self.choices()}")

    def choices(self) -> str:
        """The legal moves, for a message."""
        texts = [self.describe(index) for index in self.legal[:_MOST_MOVES_LISTED]]
        return " ".join(texts) + (" ..." if len(self.legal) > len(texts) else "")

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
        return position, (self._game.reference, str(self))


def position(game: str, moves: str | Iterable[Move] = "") -> Position:
    """The position of `game` after `moves`, such as `position("connect4", "3 3 2")`."""
    text = moves if isinstance(moves, str) else " ".join(map(str, moves))
    return Position.parse(find_game(game), text)


def too_long(game: Game) -> InputError:
    return InputError(
        f"a game of {game.title} goes on past its max_plies, which is {game.max_plies:,}: "
        "in its plug-in, make that the length of the longest game"
    )
