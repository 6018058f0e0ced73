"""The forms in which people write a heuristic, and calling one of them as Python."""

import contextlib
import enum
import io
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from arena.common.text import shorten
from arena.games import Game
from arena.native.jit import portable
from arena.usercode.functions import described
from arena.usercode.importing import LOADING
from arena.usercode.stand_ins import WaitsForPlayer

from ..heuristics.registry import Floats
from ..outside.kinds import udacity_framework
from .layout import Layout
from .samples import Leaf

FAILURES = (Exception, SystemExit, WaitsForPlayer)
_LARGEST_SCORE = 1e300  # even an infinite score stays below a win


class Info(NamedTuple):
    to_move: int  # 1 the searching side, 2 its opponent
    last_move: Any  # -1, or "" where moves are text, at the start of the game


class InfoWithSeat(NamedTuple):
    """For a game in a file, whose board may not show which side is searching."""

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
        return getattr(self, key) if isinstance(key, str) else tuple.__getitem__(self, key)

    def get(self, key: str, default: Any = None) -> Any:
        return getattr(self, key, default)


class Form(enum.Enum):
    """By the names of its arguments."""

    OURS = ("board", "weights", "info")
    KAGGLE = ("board", "piece", "config")
    WITH_PIECE = ("board", "piece")
    BOARD_ALONE = ("board",)
    UDACITY = ("game", "player")


class Call:
    """A function in one of the forms. Calling this with a leaf gives its score, or raises."""

    # For a watchdog in another thread: the calls so far in this process, and is one under way?
    count, is_under_way = 0, False

    def __init__(
        self,
        function: Callable[..., Any],
        name: str,
        form: Form,
        layout: Layout,
        game: Game,
        weights: Floats,
    ) -> None:
        self.function, self.name, self.form, self.layout = function, name, form, layout
        self.game, self.weights = game, weights
        self.config: Any = Config.of(game)
        self.new_info = _info_with_seat if game.is_external else _info
        # Index -1 is the start of the game, where no move has been played.
        self.moves = (*game.moves, "" if isinstance(game.moves[0], str) else -1)
        if game.files and any(isinstance(move, str) for move in game.moves):
            self.moves = (*game.move_texts, "")  # Numba needs them all of one type
        # On a board of numbers, which is never recoloured, each seat has a piece of its own.
        self.sides = game.start.rules.sides if game.files and "piece" in form.value else None
        self._converted = layout.converter(game.shape)

    def __call__(self, leaf: Leaf) -> float:
        return as_score(self.answer(leaf))

    def answer(self, leaf: Leaf) -> Any:
        errors: Any = "raise" if self.form is Form.OURS else "ignore"  # as when it is compiled
        arguments = self._arguments(leaf)
        Call.count += 1
        Call.is_under_way = True
        try:
            with np.errstate(divide=errors, invalid=errors):
                return self.function(*arguments)
        finally:
            Call.is_under_way = False

    def tried(self, leaf: Leaf) -> float | None:
        """None where it fails."""
        with contextlib.suppress(*FAILURES):
            return None if math.isnan(score := self(leaf)) else score
        return None

    def failure(self, leaf: Leaf) -> str:
        return how_it_fails(lambda: self.answer(leaf), self.function)

    def in_words(self) -> str:
        piece = " or ".join(map(repr, self.sides or [self.layout.piece]))
        names = [piece if name == "piece" else name for name in self.form.value]
        board = "Udacity's Board" if self.form is Form.UDACITY else self.layout.in_words()
        return f"{self.name}({', '.join(names)}), on {board}"

    def _arguments(self, leaf: Leaf) -> tuple[Any, ...]:
        if self.form is Form.UDACITY:
            return udacity_framework.game_and_player(leaf.board, is_to_move=leaf.to_move == 1)
        board = self._converted(leaf.board)
        if self.form is Form.OURS:
            info = self.new_info(leaf.to_move, self.moves[leaf.last_move], leaf.seat)
            return board, self.weights.copy(), info
        piece = self.sides[leaf.seat - 1] if self.sides else self.layout.piece
        return (board, piece, self.config)[: len(self.form.value)]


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
    except FAILURES as error:
        return f"raised {described(error, function)}"
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        return "returned NaN" if math.isnan(as_score(value)) else "failed"
    return f"returned {shorten(repr(value))}, which is no score,"


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """For arena's own trials of a function that prints. Two threads would mix up `sys.stdout`."""
    with LOADING, contextlib.redirect_stdout(_Nowhere()):
        yield
