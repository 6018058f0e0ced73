"""Calling a heuristic as Python, in one reading."""

import contextlib
import math
import weakref
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from arena.common.text import shorten
from arena.games import Game, Position
from arena.native.jit import portable
from arena.usercode.care import WaitsForPlayer, carefully
from arena.usercode.functions import described

from ...heuristics.registry import Floats
from ...outside.kinds import udacity_framework
from ...tracing.symbols import Untraceable
from . import features
from .chess_board import ChessBoard
from .layout import Layout
from .leaf import Leaf, has_gravity, has_pits, token_of, view_of
from .reading import OWN_FORM, Argument, Built, Cells, Given, Reading, Role, Worked
from .replay import Objects, Part, Replica, constructed
from .rules import Unexplained, follow, put

FAILURES = (Exception, SystemExit, WaitsForPlayer, Untraceable)
_LARGEST_SCORE = 1e300  # even an infinite score stays below a win
_NUMBERINGS: dict[str | None, str] = {
    "flat": "square",
    "flat_boards": "square_by_boards",
    "flat_columns": "square_by_columns",
}

Supply = Callable[[Leaf, Any], Any]
"""Gives one argument, from a leaf and from the board or the objects that stand for it."""


class Info(NamedTuple):
    to_move: int  # 1 the searching side, 2 its opponent
    last_move: Any  # -1, or "" where moves are text, at the start of the game


class InfoWithSeat(NamedTuple):
    """For chess or a game in a file, whose board may not show which side is searching."""

    to_move: int
    last_move: Any
    seat: int


@portable
def _info(to_move: int, last_move: Any, seat: int) -> Info:
    return Info(to_move, last_move)


@portable
def _info_with_seat(to_move: int, last_move: Any, seat: int) -> InfoWithSeat:
    return InfoWithSeat(to_move, last_move, seat)


class Config(NamedTuple):
    """Kaggle's, which is read by attribute or by key. Numba can compile only a tuple."""

    rows: int
    columns: int
    inarow: int

    @classmethod
    def of(cls, game: Game) -> "Config":
        return cls(*game.shape, len(game.lines[0]) if game.lines else 0)

    def __getitem__(self, key: Any) -> Any:
        return getattr(self, key) if isinstance(key, str) else tuple(self)[key]

    def get(self, key: str, default: Any = None) -> Any:
        return getattr(self, key, default)


_modules_set_up = weakref.WeakSet[ModuleType]()  # a table that is filled twice may grow


class Call:
    """Calling this with a leaf gives the function's own score, or raises."""

    # For a watchdog in another thread: the calls so far in this process, and is one under way?
    count, is_under_way = 0, False

    def __init__(self, function: Callable[..., Any], reading: Reading, game: Game, weights: Floats):
        self.function, self.reading, self.game, self.weights = function, reading, game, weights
        self.last_answer: Any = None
        self.config: Any = Config.of(game)
        self.new_info = _info_with_seat if game.is_external or game.is_chess else _info
        # Index -1 is the start of the game, where no move has been played.
        self.moves = (*game.moves, "" if isinstance(game.moves[0], str) else -1)
        if game.files and any(isinstance(move, str) for move in game.moves):
            self.moves = (*game.move_texts, "")  # Numba needs them all of one type
        self._errors: Any = "raise" if reading.arguments == OWN_FORM else "ignore"  # as compiled
        self._board_at = _board_maker(reading, game)
        layout = reading.board if isinstance(reading.board, Layout) else Layout(type="list")
        self._as_its_board = layout.writer()
        # A module is no argument, but its globals are set in the same way.
        owners = [reading.owner] if reading.owner else []
        self._supplies = [self._supply(each) for each in (*owners, *reading.arguments)]
        self._skipped = int(isinstance(getattr(reading.owner, "kind", None), ModuleType))
        placed = enumerate(reading.arguments, len(owners) - self._skipped)
        self._worked = [(place, each) for place, each in placed if isinstance(each, Worked)]

    def __call__(self, leaf: Leaf) -> float:
        self.last_answer = self.answer(leaf)
        return as_score(self.last_answer)

    def answer(self, leaf: Leaf) -> Any:
        Call.count += 1
        Call.is_under_way = True
        try:
            with np.errstate(divide=self._errors, invalid=self._errors):
                return self.result(leaf.side, *self.arguments(leaf))
        finally:
            Call.is_under_way = False

    def result(self, side: int, /, *arguments: Any) -> Any:
        answer, returns = self.function(*arguments), self.reading.returns
        if returns == "difference":
            return answer[0] - answer[1]
        return answer if returns is None else answer[side - 1 if returns == "side" else returns]

    def arguments(self, leaf: Leaf) -> list[Any]:
        board = self._board_at(leaf)
        values = [supply(leaf, board) for supply in self._supplies][self._skipped :]
        for place, (helper, places, _) in self._worked:
            values[place] = helper(*[values[each] for each in places])
        return values

    def failure(self, leaf: Leaf) -> str:
        return how_it_fails(lambda: self.answer(leaf), self.function)

    def _supply(self, argument: Argument | Unexplained) -> Supply:
        if isinstance(argument, Given):
            return lambda leaf, board: argument.value
        if isinstance(argument, Unexplained):
            return lambda leaf, board: argument.fill(None, board)
        if isinstance(argument, Worked):
            return self._supply(argument.instead_of or Given(None))
        if isinstance(argument, Cells):
            return lambda leaf, board: argument.of(leaf)
        if isinstance(argument, Part):
            return lambda leaf, world: follow(world, argument.path)
        if isinstance(argument, Built):
            return self._built(argument)
        sides, game = self.reading.sides, self.game
        by_role: dict[Role, Supply] = {
            Role.BOARD: lambda leaf, board: board,
            Role.SIDE: lambda leaf, board: sides[leaf.side - 1],
            Role.OPPONENT: lambda leaf, board: sides[2 - leaf.side],
            Role.MOVER: lambda leaf, board: sides[leaf.to_move - 1],
            Role.LAST_MOVER: lambda leaf, board: sides[2 - leaf.to_move],
            Role.OWN_TURN: lambda leaf, board: leaf.to_move == leaf.side,
            Role.LAST_MOVE: lambda leaf, board: self._last_move(leaf),
            Role.LAST_ROW: lambda leaf, board: self._last_square(leaf)[0],
            Role.LAST_COLUMN: lambda leaf, board: self._last_square(leaf)[1],
            Role.OWN_BITS: lambda leaf, board: board[leaf.side - 1],
            Role.OPPONENT_BITS: lambda leaf, board: board[2 - leaf.side],
            Role.ALL_BITS: lambda leaf, board: board[0] | board[1],
            Role.SMALL_BOARDS: lambda leaf, board: self._small_boards(leaf, (9,)),
            Role.SMALL_BOARDS_BY_ROWS: lambda leaf, board: self._small_boards(leaf, (3, 3)),
            Role.NEXT_BOARD: self._feature(features.last_move, "inside", None),
            Role.NEXT_BOARD_OR_NONE: self._feature(features.forced_board, "board", None),
            Role.NEXT_BOARD_OR_MINUS_1: self._feature(features.forced_board, "board", -1),
            Role.LAST_BOARD: self._feature(features.last_move, "board", None),
            Role.CONFIG: lambda leaf, board: self.config,
            Role.WEIGHTS: lambda leaf, board: self.weights.copy(),
            Role.INFO: lambda leaf, board: self._info(leaf),
            Role.UDACITY_BOARD: lambda leaf, board: _udacitys_board(leaf, game),
            Role.UDACITY_PLAYER: lambda leaf, board: udacity_framework.SIDES[leaf.side - 1],
        }
        return by_role[argument]

    def _built(self, built: Built) -> Supply:
        """Supply an object of the user's: one for each side, since it may remember scores."""
        arguments = list(map(self._supply, built.arguments or ()))
        attributes = [(name, self._supply(role)) for name, role in built.attributes]
        set_up = [(each, list(map(self._supply, each.arguments))) for each in built.set_up]

        def prepared(made: Any, leaf: Leaf, board: Any, is_new: bool) -> Any:
            for name, supply in attributes:
                put(made, name, supply(leaf, board))
            for call, supplies in set_up:
                if is_new or call.is_for_each_call:
                    getattr(made, call.method)(*[supply(leaf, board) for supply in supplies])
            return made

        def make(leaf: Leaf, board: Any) -> Any:
            if isinstance(built.kind, ModuleType):
                if built.set_up and built.kind not in _modules_set_up:
                    _modules_set_up.add(prepared(built.kind, leaf, board, True))
                return built.kind
            if built.arguments is None:
                return object.__new__(built.kind)
            made = constructed(built.kind, [supply(leaf, board) for supply in arguments])
            return prepared(made, leaf, board, True)

        start = Position.parse(self.game)
        with carefully():
            leaves = [Leaf.of(start, side, side) for side in (1, 2)]
            objects = [make(leaf, self._board_at(leaf)) for leaf in leaves]

        def supply(leaf: Leaf, board: Any) -> Any:
            made = objects[leaf.side - 1]
            if built.is_new_each_time:
                made = built.kind(*[supply(leaf, board) for supply in arguments])
            return prepared(made, leaf, board, built.is_new_each_time)

        return supply

    def _info(self, leaf: Leaf) -> Any:
        return self.new_info(leaf.to_move, self.moves[leaf.last_move], leaf.seat)

    def _feature(self, feature: Callable[..., Any], part: str, otherwise: Any) -> Supply:
        def supply(leaf: Leaf, board: Any) -> Any:
            value = feature(view_of(leaf, self.game), part)
            return otherwise if value is None else value

        return supply

    def _small_boards(self, leaf: Leaf, shape: tuple[int, ...]) -> Any:
        view = view_of(leaf, self.game)
        states = [features.small_board(view, board) for board in range(9)]
        return self._as_its_board(np.array(states).reshape(shape))

    def _last_square(self, leaf: Leaf) -> tuple[Any, Any]:
        view, rows = view_of(leaf, self.game), self.game.shape[0]
        row, column = features.last_move(view, "row"), features.last_move(view, "column")
        is_flipped = self.reading.board.row_0 == "bottom"
        return rows - 1 - row if is_flipped and row is not None else row, column

    def _last_move(self, leaf: Leaf) -> Any:
        """Give a column, a pit or a cell of a flat board as its number, and a square as a pair."""
        if self.reading.is_of_python_chess:
            return self._board_at(leaf).peek() if leaf.last_move >= 0 else None
        if has_gravity(self.game) or has_pits(self.game) or not self.game.move_at:
            return None if leaf.last_move < 0 else leaf.last_move
        if part := _NUMBERINGS.get(self.reading.board.index):
            return features.last_move(view_of(leaf, self.game), part)
        square = self._last_square(leaf)
        return None if square[0] is None else square


def _board_maker(reading: Reading, game: Game) -> Callable[[Leaf], Any]:
    if isinstance(reading.board, Replica):
        return Objects(reading.board, game).at
    if isinstance(reading.board, ChessBoard):
        return reading.board.at
    if Role.UDACITY_BOARD in reading.arguments:
        return lambda leaf: None
    convert = reading.board.converter(game)
    return lambda leaf: convert(leaf.board)


def _udacitys_board(leaf: Leaf, game: Game) -> udacity_framework.Board:
    view = view_of(leaf, game)
    knights = token_of(view, 1), token_of(view, 2)
    return udacity_framework.board_for(view.cells, game.shape, knights, leaf.to_move)


@portable
def bounded(score: float) -> float:
    return math.copysign(_LARGEST_SCORE, score) if abs(score) > _LARGEST_SCORE else score


def as_score(value: Any) -> float:
    if isinstance(value, str | bytes):
        raise TypeError
    return float(value)


def how_it_fails(call: Callable[[], Any], function: Callable[..., Any]) -> str:
    try:
        value = call()
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            return "returned NaN" if math.isnan(as_score(value)) else "failed"
        return f"returned {shorten(repr(value))}, which is no score,"
    except Untraceable as error:
        return f"{error},".removeprefix("it ")
    except FAILURES as error:
        return f"raised {described(error, function)}"
