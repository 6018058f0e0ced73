"""The game classes of AIMA, easyAI and alpha-zero-general, each translated into arena's terms.

A *value* is the framework's own state, and a *player* is its own name for a side.
"""

import inspect
import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from arena.common.text import shorten
from arena.usercode.stand_ins import EasyAiGame, EasyAiPlayer
from arena.usercode.values import copied

from .handle import DRAWN, GOING_ON
from .names import LAST_MOVER


class Unclear(Exception):
    """The rules gave an answer that arena cannot use. Its arguments say what, and the cure."""


class Framework(ABC):
    """It holds the user's object, and asks it what that framework's own game loop would."""

    title: ClassVar[str]
    methods: ClassVar[tuple[str, ...]]  # a class that has these is written for it
    other_methods: ClassVar[tuple[str, ...]]  # that are called if they are there
    most_plies: ClassVar[int] = 0  # after which the framework stops a game, if it does

    def __init__(self, game: Any) -> None:
        self.game = game
        self.players: list[Any] = []  # by seat

    @classmethod
    def first_arguments(cls, owner: type) -> Sequence[Any]:
        """Give what the class is built with, before any of the user's options."""
        return ()

    def every_move(self) -> Sequence[Any]:
        """List all the moves of the game, if the rules say."""
        return ()

    @abstractmethod
    def start(self) -> Any: ...

    @abstractmethod
    def player(self, value: Any) -> Any:
        """Give the side to move in an unfinished game."""

    @abstractmethod
    def moves(self, value: Any) -> Iterable[Any]: ...

    @abstractmethod
    def after(self, value: Any, move: Any, plies: int) -> Any:
        """Give the next value, and leave this one as it is. The game then has so many plies."""

    @abstractmethod
    def result(self, value: Any) -> int:
        """Give GOING_ON, DRAWN, or the seat that has won."""

    @abstractmethod
    def show(self, value: Any) -> None:
        """Print the value as the rules would, if they can."""

    @abstractmethod
    def lend(self, value: Any) -> Any:
        """Give the state that a heuristic gets."""

    def seat_of(self, player: Any) -> int:
        """Give a player's seat, where seat 1 is whoever moves first."""
        if player not in self.players:
            if len(self.players) == 2:
                sides = ", ".join(map(repr, [*self.players, player]))
                raise Unclear(f"has more than two sides ({shorten(sides)})", "a game needs two")
            self.players.append(player)
        return 1 + self.players.index(player)

    def _winner(self, player: Any, score: float) -> int:
        """Read a final score for a player by its sign."""
        seat = self.seat_of(player)
        return seat if score > 0 else 3 - seat if score < 0 else DRAWN


class Scored(Framework):
    """Its finished games have a score, which is for the side to move unless the file says not."""

    scoring_method: ClassVar[str]
    sides: ClassVar[tuple[int, int]]
    scored_for: str | int | None = None
    least_win: float = 0  # a smaller score is an estimate, as for an unfinished game

    @abstractmethod
    def score(self, value: Any) -> Any: ...

    @abstractmethod
    def turned(self, value: Any) -> Any:
        """Give the same position with the other side to move."""

    def check_last_turn(self, value: Any) -> None:
        """Raise `Unclear` if the game should have ended here, one move sooner than it did."""

    def _player_and_score(self, value: Any) -> tuple[Any, Any]:
        if self.scored_for == LAST_MOVER:
            value = self.turned(value)
        player = self.scored_for if self.scored_for in self.sides else self.player(value)
        return player, self.score(value)


class Aima(Framework):
    """A `Game` of aima-python. The fourth edition's has `is_terminal`, and no `to_move`."""

    title = "AIMA"
    methods = ("actions", "result", "utility")
    other_methods = ("terminal_test", "is_terminal", "to_move", "display")

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self._is_over = getattr(game, "is_terminal", None) or getattr(game, "terminal_test", None)

    def start(self) -> Any:
        if hasattr(self.game, "chances"):
            raise Unclear("has `chances`", "arena plays games that leave nothing to chance")
        return self.game.initial

    def player(self, value: Any) -> Any:
        return self.game.to_move(value) if hasattr(self.game, "to_move") else value.to_move

    def moves(self, value: Any) -> Any:
        return self.game.actions(value)

    def after(self, value: Any, move: Any, plies: int) -> Any:
        return self.game.result(value, move)

    def result(self, value: Any) -> int:
        if not (self._is_over(value) if self._is_over else not self.moves(value)):
            return GOING_ON
        if not self.players:
            return DRAWN  # before the first move
        first, *second = (
            _number("utility", self.game.utility(value, player)) for player in self.players
        )
        if not second:  # who has not had a turn yet
            return self._winner(self.players[0], first)
        if first == second[0] and not 0 <= first < 1:
            cure = "have it give the result for its argument `player`, such as 1, 0 or -1"
            raise Unclear(f"has a utility of {first} for both players", cure)
        return self._winner(self.players[0], first - second[0])

    def show(self, value: Any) -> None:
        self.game.display(value)

    def lend(self, value: Any) -> Any:
        return value  # as in AIMA's own searches, whose states never change


class EasyAi(Scored):
    """A `TwoPlayerGame` of easyAI. The object is the state, and each move changes a copy."""

    title = "easyAI"
    methods = ("possible_moves", "make_move", "is_over")
    other_methods = ("scoring", "lose", "show")
    scoring_method, sides = "scoring", (1, 2)
    most_plies = 1000

    @classmethod
    def first_arguments(cls, owner: type) -> Sequence[Any]:
        first = list(inspect.signature(owner).parameters.values())[:1]
        if any("player" in each.name or each.kind is each.VAR_POSITIONAL for each in first):
            return [[EasyAiPlayer(name="Player 1"), EasyAiPlayer(name="Player 2")]]
        return ()

    def start(self) -> Any:
        self.game.nmove = 1
        self.players = [self.game.current_player, 3 - self.game.current_player]
        return self.game

    def player(self, value: Any) -> Any:
        return value.current_player

    def moves(self, value: Any) -> Any:
        return value.possible_moves()

    def after(self, value: Any, move: Any, plies: int) -> Any:
        value, move = copied((value, move))  # together, since a move may hold one of its pieces
        value.make_move(move)
        value.switch_player()
        value.nmove = plies + 1
        return value

    def result(self, value: Any) -> int:
        """easyAI names no winner. Its searches go by `scoring`, for the side to move."""
        if not value.is_over():
            return GOING_ON
        cure = "give it a method scoring(self) that is then above 0 if the side to move has won, "
        cure += "below 0 if it has lost, and 0 in a draw"
        has_lost = bool(value.lose()) if hasattr(value, "lose") else None
        if hasattr(value, "scoring"):
            player, score = self._player_and_score(value)
            if self.scored_for is None and has_lost not in (None, score < 0):
                raise Unclear(f"ends with lose() {has_lost}, but scoring() {score},", cure)
            if 0 < abs(score) < self.least_win and not has_lost:
                raise Unclear(f"ends with scoring() {score}, far less than for its wins,", cure)
            return self._winner(player, score)
        if has_lost:
            return self._winner(value.current_player, -1)
        if has_lost is not None:
            turned = self.turned(value)
            if turned.lose() or not value.possible_moves():
                return self._winner(value.current_player, bool(turned.lose()))
        raise Unclear("ends without saying who has won", cure)

    def score(self, value: Any) -> Any:
        return _number("scoring", value.scoring())

    def turned(self, value: Any) -> Any:
        value = copied(value)
        value.switch_player()
        return value

    def check_last_turn(self, value: Any) -> None:
        """Its own game loop may ask `is_over` before the turn passes, where easyAI's asks after."""
        if getattr(type(value), "play", EasyAiGame.play) is EasyAiGame.play:
            return
        turned = self.turned(value)
        if turned.is_over() and turned.possible_moves():
            cure = "arena asks once the turn has passed, so have it look at the side that has moved"
            raise Unclear("has its own play(), and is_over() only until the turn passes,", cure)

    def show(self, value: Any) -> None:
        copied(value).show()

    def lend(self, value: Any) -> Any:
        return copied(value)


class AlphaZero(Scored):
    """A `Game` of alpha-zero-general. A value is its board, and its player: 1 or -1."""

    title = "alpha-zero-general"
    methods = ("getInitBoard", "getValidMoves", "getNextState", "getGameEnded")
    other_methods = ("getActionSize", "getCanonicalForm", "display")
    scoring_method, sides = "getGameEnded", (1, -1)

    def every_move(self) -> Sequence[int]:
        return range(len(self._valid_moves(self.start())))

    def start(self) -> Any:
        self.players = [1, -1]
        return self.game.getInitBoard(), 1

    def player(self, value: Any) -> Any:
        return value[1]

    def moves(self, value: Any) -> Any:
        return np.flatnonzero(self._valid_moves(value)).tolist()

    def after(self, value: Any, move: Any, plies: int) -> Any:
        board, player = self.game.getNextState(self.lend(value), value[1], move)
        return board, player

    def result(self, value: Any) -> int:
        if self.game.getGameEnded(*value) == 0:
            return GOING_ON
        player, score = self._player_and_score(value)
        # A draw is a small number, or in some forks a 2 for both sides.
        is_margin = abs(score) > 1 and self.score(self.turned(value)) == -self.score(value)
        return self._winner(player, score if abs(score) == 1 or is_margin else 0)

    def score(self, value: Any) -> Any:
        board, player = value
        if self.scored_for in self.sides:
            return _number("getGameEnded", self.game.getGameEnded(board, self.scored_for))
        score = self.game.getGameEnded(board, player)
        if player == -1 and self.game.getGameEnded(board, 1) == score:
            # It ignores the player, so it is right only as their search asks it.
            score = self.game.getGameEnded(*self._as_first_player(value))
        return _number("getGameEnded", score)

    def turned(self, value: Any) -> Any:
        return value[0], -value[1]

    def show(self, value: Any) -> None:
        self.game.display(self.lend(value))

    def lend(self, value: Any) -> Any:
        return value[0].copy() if isinstance(value[0], np.ndarray) else value[0]

    def _valid_moves(self, value: Any) -> Any:
        return self.game.getValidMoves(*self._as_first_player(value))

    def _as_first_player(self, value: Any) -> tuple[Any, int]:
        """Turn the board round for the side to move, if the rules can."""
        turn = getattr(self.game, "getCanonicalForm", None)
        board = turn(self.lend(value), value[1]) if turn else None
        return value if board is None else (board, 1)


def _number(method: str, score: Any) -> Any:
    if not isinstance(score, numbers.Real | np.bool_):
        raise Unclear(f"has {method} return {shorten(repr(score))}", "have it return a number")
    return score


FRAMEWORKS = (Aima, EasyAi, AlphaZero)
