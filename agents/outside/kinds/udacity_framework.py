"""The parts of Udacity's Isolation project that students use. Their names are the course's."""

import functools
import inspect
import math
import random
import re
from operator import attrgetter
from time import perf_counter
from typing import Any, Self

from arena.games import Game
from arena.usercode.functions import takes

Square = tuple[int, int]

_JUMPS = ((-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1))
MILLISECONDS_A_MOVE = 150
_OFF_THE_BOARD = -1
_TURN = -3  # in `_board_state`; then come the second player's place and the first's


def is_their_game(game: Game) -> bool:
    """Knights that choose their first squares, on a board of any size."""
    are_knights = getattr(game.start, "are_knights", lambda: False)()
    return are_knights and len(game.moves) == game.max_plies


@functools.cache
def _jumps_on(rows: int, columns: int) -> tuple[tuple[int, ...], ...]:
    """Give the eight jumps from each place. One that leaves the board is `_OFF_THE_BOARD`."""

    def target(row: int, column: int, down: int, right: int) -> int:
        is_on_board = 0 <= row + down < rows and 0 <= column + right < columns
        return (column + right) * rows + row + down if is_on_board else _OFF_THE_BOARD

    squares = ((row, column) for column in range(columns) for row in range(rows))
    return tuple(tuple(target(*square, *jump) for jump in _JUMPS) for square in squares)


class Board:
    """`_board_state` has the squares column by column, 1 where a knight has been."""

    BLANK, NOT_MOVED = 0, None
    _shuffles = True

    def __init__(self, player_1: Any, player_2: Any, width: int = 7, height: int = 7) -> None:
        self.width, self.height, self.move_count = width, height, 0
        self._player_1, self._player_2 = player_1, player_2
        self._active_player, self._inactive_player = player_1, player_2
        self._board_state: list[Any] = [0] * (width * height + 1) + [None, None]

    @property
    def active_player(self) -> Any:
        return self._active_player

    @property
    def inactive_player(self) -> Any:
        return self._inactive_player

    def get_opponent(self, player: Any) -> Any:
        return self._player_2 if self._number(player) == 1 else self._player_1

    def get_player_location(self, player: Any) -> Square | None:
        place = self._board_state[-self._number(player)]
        return None if place is None else (place % self.height, place // self.height)

    def move_is_legal(self, move: Square) -> bool:
        """Say whether it is an empty square, in reach or not."""
        row, column = move
        is_on_board = 0 <= row < self.height and 0 <= column < self.width
        return is_on_board and not self._board_state[column * self.height + row]

    def get_blank_spaces(self) -> list[Square]:
        squares = enumerate(self._board_state[:_TURN])
        return [(n % self.height, n // self.height) for n, is_taken in squares if not is_taken]

    def get_legal_moves(self, player: Any = None) -> list[Square]:
        place = self._board_state[-self._number(self._active_player if player is None else player)]
        if place is None:
            return self.get_blank_spaces()
        taken, rows = [*self._board_state, _OFF_THE_BOARD], self.height
        moves = [(n % rows, n // rows) for n in _jumps_on(rows, self.width)[place] if not taken[n]]
        if self._shuffles:
            random.shuffle(moves)
        return moves

    def apply_move(self, move: Square) -> None:
        place, state = move[1] * self.height + move[0], self._board_state
        state[-self._number(self._active_player)], state[place] = place, 1
        state[_TURN] = 1 - state[_TURN]
        self._active_player, self._inactive_player = self._inactive_player, self._active_player
        self.move_count += 1

    def forecast_move(self, move: Square) -> Self:
        board = self.copy()
        board.apply_move(move)
        return board

    def copy(self) -> Self:
        board = object.__new__(type(self))
        board.__dict__ = self.__dict__ | {"_board_state": self._board_state.copy()}
        return board

    def is_loser(self, player: Any) -> bool:
        return bool(player == self._active_player) and not self.get_legal_moves()

    def is_winner(self, player: Any) -> bool:
        return bool(player == self._inactive_player) and not self.get_legal_moves()

    def utility(self, player: Any) -> float:
        if self.get_legal_moves():
            return 0.0
        return -math.inf if player == self._active_player else math.inf

    def hash(self) -> int:
        return hash(str(self._board_state))

    def to_string(self, symbols: Any = "12") -> str:
        knights = {self._board_state[-1]: symbols[0], self._board_state[-2]: symbols[1]}
        margin = len(str(self.height - 1)) + 1
        lines = [" " * (margin + 3) + "   ".join(map(str, range(self.width)))]
        for row in range(self.height):
            places = range(row, self.width * self.height, self.height)
            cells = (knights.get(n, "-" if self._board_state[n] else " ") for n in places)
            lines.append("".join(f"{text} | " for text in (str(row).ljust(margin), *cells)))
        return "".join(f"{line}\n\r" for line in lines)

    print_board = to_string

    def play(self, time_limit: float = MILLISECONDS_A_MOVE) -> tuple[Any, list[list[int]], str]:
        """Let its players finish the game. Gives the winner, the moves, and why the other lost."""
        moves: list[list[int]] = []
        while True:
            legal = self.get_legal_moves()
            square, late = ask(self._active_player, self.copy(), time_limit / 1000)
            if late > 0 or square not in legal:
                why = "timeout" if late > 0 else "forfeit" if legal else "illegal move"
                return self._inactive_player, moves, why
            moves.append(list(square))
            self.apply_move(square)

    def _number(self, player: Any) -> int:
        if player == self._player_1:
            return 1
        if player == self._player_2:
            return 2
        raise RuntimeError(f"{player!r} is neither player of this game")


class FirstBoard(Board):
    """With the members of the project's first version, whose squares say who has been there."""

    USED_IN = re.compile(
        r"__(board_state|last_player_move|(in)?active_player|player_\w+)__|get_state"
    )

    def apply_move(self, move: Square) -> None:
        super().apply_move(move)
        self._board_state[move[1] * self.height + move[0]] = self._number(self._inactive_player)

    def get_state(self) -> list[list[int]]:
        return [self._board_state[row : _TURN : self.height] for row in range(self.height)]

    @property
    def __last_player_move__(self) -> dict[Any, Square | None]:
        return {each: self.get_player_location(each) for each in (self._player_1, self._player_2)}

    @property
    def __player_symbols__(self) -> dict[Any, int]:
        return {self.BLANK: self.BLANK, self._player_1: 1, self._player_2: 2}

    __board_state__ = property(get_state)
    __player_1__ = property(attrgetter("_player_1"))
    __player_2__ = property(attrgetter("_player_2"))
    __active_player__, __inactive_player__ = Board.active_player, Board.inactive_player


def ask(player: Any, board: Any, seconds: float) -> tuple[Any, float]:
    """Give a player's answer, and by how many milliseconds it is late."""
    is_older = _takes_legal_moves(type(player).get_move)
    legal_moves, deadline = board.get_legal_moves(), perf_counter() + seconds

    def time_left() -> float:
        return 1000 * (deadline - perf_counter())

    arguments = (board, legal_moves, time_left) if is_older else (board, time_left)
    return player.get_move(*arguments), -time_left()


@functools.lru_cache(maxsize=8)
def _takes_legal_moves(get_move: Any) -> bool:
    """Say whether a player wants the legal moves before its clock, as until 2017."""
    names = list(inspect.signature(get_move).parameters)
    return names[3:4] == ["time_left"] or not takes(get_move, 3)


class Side:
    """A player that only marks a side: an agent's opponent, or either side for a heuristic."""


SIDES = Side(), Side()


def board_for(cells: list[int], shape: tuple[int, int], knights: Any, to_move: int) -> Board:
    """Make a heuristic's board. `cells` and `knights` count row by row, and -1 is nowhere."""
    rows, columns = shape
    game = Board(*SIDES, columns, rows)
    game._shuffles = False  # a score must depend on the position alone
    taken = [int(cell != 0) for column in range(columns) for cell in cells[column::columns]]
    first, second = [None if n < 0 else n % columns * rows + n // columns for n in knights]
    game._board_state = [*taken, to_move - 1, second, first]
    game.move_count = sum(taken)
    game._active_player, game._inactive_player = SIDES[to_move - 1], SIDES[2 - to_move]
    return game


def _unless_finished(score: Any) -> Any:
    def sample_score(game: Board, player: Any) -> float:
        return game.utility(player) or float(score(game, player))

    return sample_score


def _moves(game: Board, player: Any) -> int:
    return len(game.get_legal_moves(player))


def _from_centre(game: Any, player: Any) -> float:
    row, column = game.get_player_location(player)
    return float((game.height / 2 - row) ** 2 + (game.width / 2 - column) ** 2)


SAMPLE_SCORES = {
    "null_score": _unless_finished(lambda game, player: 0),
    "open_move_score": _unless_finished(_moves),
    "improved_score": _unless_finished(lambda g, p: _moves(g, p) - _moves(g, g.get_opponent(p))),
    "center_score": _unless_finished(_from_centre),
}


class RandomPlayer:
    def get_move(self, game: Board, time_left: Any) -> Square:
        return random.choice(game.get_legal_moves() or [(-1, -1)])


class GreedyPlayer:
    def __init__(self, score_fn: Any = SAMPLE_SCORES["open_move_score"]) -> None:
        self.score = score_fn

    def get_move(self, game: Board, time_left: Any) -> Square:
        def worth(move: Square) -> tuple[float, Square]:
            return self.score(game.forecast_move(move), self), move

        return max(game.get_legal_moves(), key=worth, default=(-1, -1))


MODULES: dict[str, dict[str, Any]] = {
    "isolation": {"Board": Board},
    "isolation.isolation": {"Board": Board},
    "sample_players": {**SAMPLE_SCORES, "RandomPlayer": RandomPlayer, "GreedyPlayer": GreedyPlayer},
}
"""What a file may import, should the course's own files not be beside it."""
