"""A game in progress, as users and agents see it."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from arena.common.errors import InputError, RulesError, import_extra
from arena.common.text import shorten
from arena.native import moveset, rng

from . import notation
from .external.state import ExternalState, ObjectState
from .game import Game, Move
from .registry import find_game
from .shipped.chess import fen, lines, san
from .shipped.chess.rules import Chess
from .state import BY_TURNS, REASONS, Cells, Line, State, extended, is_decided

if TYPE_CHECKING:
    import chess

    from .external.classes import ClassState

_MOST_MOVES_LISTED = 130
_STORED_FEN = re.compile(r"(\w+/){7}\w+ [wb] \S+ \S+ \d+ \d+")


class Position:
    """An immutable position: a game and the moves played from its start, or from an `origin`.

    `state`, `history`, `legal` and `after` work with move indices and check nothing. They are
    for agent types; the rest speaks in moves as users write them.
    """

    __slots__ = ("_game", "_history", "_legal", "_origin", "_state")

    def __init__(self, game: Game, state: State, history: Line, origin: str = "") -> None:
        self._game = game
        self._state = state
        self._history = history
        self._origin = origin
        self._legal: tuple[int, ...] | None = None

    @classmethod
    def parse(cls, game: Game, text: str = "") -> "Position":
        """Give the position after moves separated by spaces or commas, or in a usual record."""
        if notation.are_offsets(text, game):
            notation.check_offsets([text], game)
            text = " ".join(notation.squares_at_offsets(text, game))
        origin, moves = notation.origin_and_moves(text, game)
        position, passing = cls.set_up(game, origin), game.index_of(notation.PASS)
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

    @classmethod
    def set_up(cls, game: Game, origin: str = "") -> "Position":
        """Give the start of a game, or in chess the position of a FEN."""
        state: Any = fen.read(origin) if origin else game.start
        return cls(game, state, (), "" if state is game.start else _origin_of(state, game))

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
    def origin(self) -> str:
        """The FEN from which its moves were played, or "" for the usual start."""
        return self._origin

    @property
    def is_the_start(self) -> bool:
        return not (self._history or self._origin)

    @property
    def legal(self) -> tuple[int, ...]:
        if self._legal is None:
            state = self._state
            if self._game.is_simple:  # the usual case, and a cheap game spends most time here
                self._legal = () if state.lost() else moveset.members(state.legal())
            elif self._game.is_external or self._game.is_chess:
                self._legal = tuple(state.legal())
            else:
                self._legal = () if is_decided(state) else moveset.members(state.legal())
        return self._legal

    def allows(self, index: int) -> bool:
        """Say whether a move is legal. In chess, that takes a tenth of the time of `legal`."""
        if self._legal is None and self._game.is_chess:
            state = self._chess_state
            return state.board.allows(index) and not state.is_drawn()
        return index in self.legal

    def after(self, index: int) -> "Position":
        history = extended(self._history, index)
        return Position(self._game, self._state.play(index), history, self._origin)

    def rewound(self, plies: int) -> "Position":
        """Give the position `plies` moves ago, or the start."""
        return self.line()[max(0, len(self._history) - plies)]

    def line(self) -> list["Position"]:
        """Give every position from the start to this one."""
        start = Position.set_up(self._game, self._origin)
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

    def shown(self, index: int) -> str:
        """Write a legal move as people are shown it: in chess, in SAN."""
        return san.write(self._chess_state, index) if self._game.is_chess else self.text_of(index)

    def shown_line(self, moves: Iterable[object]) -> list[str]:
        """Write moves that follow one another from here as people are shown them."""
        position, shown = self, []
        for move in moves:
            shown.append(position.shown(index := position.index_of(move)))
            position = position.after(index)
        return shown

    def in_words(self) -> str:
        """Write the position for people, in a form that `parse` reads too."""
        if not self._game.is_chess:
            return str(self)
        start = Position.set_up(self._game, self._origin)
        moves = lines.numbered(start.shown_line(self.moves), start._chess_state.ply)
        return f"{self._origin} {moves}".strip()

    def in_brief(self) -> str:
        """Name the position in a message: by its moves, or in chess by its FEN."""
        return self.fen if self._game.is_chess else str(self)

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
    def _chess_state(self) -> Chess:
        if not self._game.is_chess:
            raise AttributeError(f"{self._game.name} is not chess")
        return cast(Chess, self._state)

    @property
    def to_move(self) -> int:
        seat = BY_TURNS if self._game.is_simple else self._state.seat_to_move()
        return seat or 1 + len(self._history) % 2

    @property
    def is_over(self) -> bool:
        if self._legal is None and self._game.is_chess:
            return self._state.is_out_of_moves()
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
    def reason(self) -> str:
        """Why the game is over, where that is more than the board shows; as in games.csv."""
        if self._game.is_external:
            return "move_cap" if self.is_cut_off else ""
        return REASONS[self._state.reason_for_the_end()]

    @property
    def board(self) -> Cells:
        """A fresh array, as drawn: 0 empty, 1 and 2 the players, 3 blocked; or the numbers."""
        return self._board_for(1)

    def _board_for(self, seat: int) -> Cells:
        is_to_move = self.to_move == seat
        if (board := self._state.cells_as_array(1 if is_to_move else 2)) is not None:
            return board
        cell = self._state.cell if is_to_move else self._state.cell_for_waiter
        cells = [cell(*square) for square in itertools.product(*map(range, self._game.shape))]
        return np.array(cells, dtype=np.int64).reshape(self._game.shape)

    @property
    def pyspiel_state(self) -> Any:
        """In a game of OpenSpiel's: a copy of its own state."""
        if not self._game.name.startswith("openspiel:"):
            raise AttributeError(f"{self._game.name} is no game of OpenSpiel's")
        return cast(ObjectState, self._state).for_a_heuristic()

    @property
    def fen(self) -> str:
        """In chess: the position in Forsyth-Edwards Notation."""
        return fen.write(self._chess_state)

    @property
    def chess_board(self) -> "chess.Board":
        """In chess: a new `Board` of python-chess, with the moves so far on its stack."""
        self._chess_state  # noqa: B018 - which refuses another game
        library = python_chess()
        board: chess.Board = library.Board(self._origin or fen.START)
        for move in self.moves:
            board.push(library.Move.from_uci(move))
        return board

    @property
    def text(self) -> str:
        """The picture of a game that has no cells to draw. In any other, ""."""
        return self._state.text() if isinstance(self._state, ExternalState) else ""

    @property
    def board_key(self) -> object:
        """Equal for positions that are the same, by whatever moves they were reached."""
        if self._game.is_chess:
            return self._chess_state.board
        text = self._state.full_text() if isinstance(self._state, ExternalState) else ""
        return text or self._state, self.to_move

    def cell(self, row: int, column: int) -> int:
        """Give one cell, as it is on `board`."""
        return (self._state.cell if self.to_move == 1 else self._state.cell_for_waiter)(row, column)

    def describe(self, move: int) -> str:
        """A legal move as it is written, and what it does where that says nothing."""
        words, text = self.words_for(move), self.shown(move)
        return f"{text} ({words})" if words and words != text else text

    def words_for(self, move: int) -> str:
        """Give the game's own name for a move that is stored as a number or a code, if any."""
        if self._game.is_chess:
            return self.shown(move)
        return self._state.describe(move) if isinstance(self._state, ExternalState) else ""

    def cells(self, seat: int = 1) -> list[int]:
        """Give the board, row after row, with this seat as side 1."""
        return self._board_for(seat).ravel().tolist()

    def index_of(self, move: object) -> int:
        """The index of a legal move; anything else is an error that says why."""
        if self._game.is_chess and (meant := san.read(self._chess_state, str(move))) is not None:
            return meant
        index, legal = self._game.index_of(move), self.legal
        if not self._game.lists_every_move and (own := self._own_state.index_of(move)) is not None:
            return own
        if index is not None and index in legal:
            return index
        shown = shorten(str(move), 30)
        if index is None and not self._game.is_chess:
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
        moves = " ".join([texts[index] for index in self._history])
        return f"{self._origin} {moves}".rstrip() if self._origin else moves

    def __repr__(self) -> str:
        return f"position({self._game.name!r}, {str(self)!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        is_same_start = self._game is other._game and self._origin == other._origin
        return is_same_start and self._history == other._history

    def __hash__(self) -> int:
        return hash((self._game.name, self._history))

    def __reduce__(self) -> tuple[Any, ...]:
        return position, (self._game.reference, str(self))


def _origin_of(state: Chess, game: Game) -> str:
    return "" if state == game.start else fen.write(state)


def python_chess() -> Any:
    return import_extra("chess", extra="chess", package="chess")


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
    """Where a game starts, as it is stored: in chess perhaps a FEN, and then the moves."""

    __slots__ = ()

    @property
    def origin(self) -> str:
        return found[0] if "/" in self and (found := _STORED_FEN.match(self)) else ""

    @property
    def moves(self) -> list[str]:
        return self[len(self.origin) :].split()

    @property
    def plies(self) -> int:
        """How many of a stored game's moves are the opening's, and so no agent's."""
        return len(self.moves)

    def position(self, game: Game) -> Position:
        return Position.parse(game, self)
