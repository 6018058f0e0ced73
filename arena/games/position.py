"""A game in progress, as users and agents see it."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import numpy.typing as npt

from arena.common.errors import InputError, RulesError
from arena.common.text import shorten
from arena.native import moveset, rng

from . import notation
from .external.state import ExternalState, ObjectState
from .game import Game, Move
from .registry import find_game
from .state import BY_TURNS, Line, State, extended, is_decided

if TYPE_CHECKING:
    from .external.classes import ClassState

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
        """Give the position after moves separated by spaces or commas, or in a usual record."""
        if notation.are_offsets(text, game):
            notation.check_offsets([text], game)
            text = " ".join(notation.squares_at_offsets(text, game))
        position, passing = cls(game, game.start, ()), game.index_of(notation.PASS)
        # A class's move may hold a comma, and only its position can tell.
        moves = notation.moves_in(text, game) if game.lists_every_move else text.split()
        for number, move in enumerate(moves, start=1):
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
        """Give the position `plies` moves ago, or the start."""
        return self.line()[max(0, len(self._history) - plies)]

    def line(self) -> list["Position"]:
        """Give every position from the start to this one."""
        start = Position(self._game, self._game.start, ())
        return list(itertools.accumulate(self._history, Position.after, initial=start))

    @property
    def legal_moves(self) -> list[Move]:
        return list(map(self.name_of, self.legal))

    @property
    def moves(self) -> tuple[Move, ...]:
        if not self._game.lists_every_move:
            return tuple(self._own_state.moves_so_far())
        return tuple(self._game.moves[index] for index in self._history)

    def name_of(self, index: int) -> Move:
        """Write a legal move as users do."""
        if self._game.lists_every_move:
            return self._game.moves[index]
        return self._own_state.name_of(index)

    def text_of(self, index: int) -> str:
        return str(self.name_of(index))

    def texts_of(self, line: Iterable[int]) -> list[str]:
        """Write moves that follow one another from here."""
        if self._game.lists_every_move:
            return [self._game.move_texts[index] for index in line]
        end = functools.reduce(Position.after, line, self)
        return list(map(str, end.moves[len(self._history) :]))

    def random_move(self, key: int) -> int:
        """Pick a legal move that depends only on the key and on the number of moves so far."""
        return rng.choice(self.legal, key, len(self._history))

    def random_game(self, key: int) -> Iterator["Position"]:
        """Give this position, and then each of a random game from here."""
        yield (position := self)
        while position.legal:
            yield (position := position.after(position.random_move(key)))

    @property
    def _own_state(self) -> "ClassState":
        return cast("ClassState", self._state)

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
        if not self._game.name.startswith("openspiel:"):
            raise AttributeError(f"{self._game.name} is no game of OpenSpiel's")
        return cast(ObjectState, self._state).for_a_heuristic()

    @property
    def text(self) -> str:
        """The picture of a game that has no cells to draw. In any other, ""."""
        return self._state.text() if isinstance(self._state, ExternalState) else ""

    @property
    def board_key(self) -> object:
        """Equal for positions that are the same, by whatever moves they were reached."""
        text = self._state.full_text() if isinstance(self._state, ExternalState) else ""
        return text or self._state, self.to_move

    def cell(self, row: int, column: int) -> int:
        """Give one cell, as it is on `board`."""
        return (self._state.cell if self.to_move == 1 else self._state.cell_for_waiter)(row, column)

    def describe(self, move: int) -> str:
        """A legal move as it is written, and what it does where that says nothing."""
        words, text = self.words_for(move), self.text_of(move)
        return f"{text} ({words})" if words and words != text else text

    def words_for(self, move: int) -> str:
        """Give the rules' own name for a move that is written as a number, if they have one."""
        return self._state.describe(move) if isinstance(self._state, ExternalState) else ""

    def cells(self, seat: int = 1) -> list[int]:
        """Give the board, row after row, with this seat as side 1."""
        cell = self._state.cell if self.to_move == seat else self._state.cell_for_waiter
        rows, columns = self._game.shape
        return [cell(row, column) for row in range(rows) for column in range(columns)]

    def index_of(self, move: object) -> int:
        """The index of a legal move; anything else is an error that says why."""
        index, legal = self._game.index_of(move), self.legal
        if not self._game.lists_every_move and (own := self._own_state.index_of(move)) is not None:
            return own
        if index is not None and index in legal:
            return index
        shown = shorten(str(move), 30)
        if index is None:
            raise InputError(f"{shown!r} is not a move; a move is {self._game.describe_moves()}")
        if not legal:
            raise InputError(f"{shown} cannot be played: the game is over")
        raise InputError(f"{shown} is not legal here; the legal moves are {self.choices()}")

    def choices(self) -> str:
        """List the legal moves in words, for a message."""
        texts = [self.describe(index) for index in self.legal[:_MOST_MOVES_LISTED]]
        return " ".join(texts) + (" ..." if len(self.legal) > len(texts) else "")

    def play(self, move: object) -> "Position":
        return self.after(self.index_of(move))

    def __str__(self) -> str:
        if not self._game.lists_every_move:
            return " ".join(map(str, self.moves))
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
    """Give the position of `game` after `moves`, such as `position("connect4", "3 3 2")`."""
    text = moves if isinstance(moves, str) else " ".join(map(str, moves))
    return Position.parse(find_game(game), text)


def too_long(game: Game) -> InputError:
    return InputError(
        f"a game of {game.title} goes on past its max_plies, which is {game.max_plies:,}: "
        "in its plug-in, make that the length of the longest game"
    )


class Opening(str):
    """Where a game starts, as it is stored: the moves that lead there, with spaces between."""

    __slots__ = ()

    @property
    def moves(self) -> list[str]:
        return self.split()

    @property
    def plies(self) -> int:
        """How many of a stored game's moves are the opening's, and so no agent's."""
        return len(self.moves)

    def position(self, game: Game) -> Position:
        return Position.parse(game, self)
