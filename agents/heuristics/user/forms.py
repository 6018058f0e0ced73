"""The forms in which people write a heuristic, and calling one of them as Python."""

import contextlib
import inspect
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from arena.errors import InputError
from arena.games import Game
from arena.native.jit import portable
from arena.text import shorten
from arena.usermodules import described

from ...outside.host import knights
from ..registry import Floats
from .layout import Layout
from .samples import Leaf
from .stand_ins import WaitsForPlayer

FAILURES = (Exception, SystemExit, WaitsForPlayer)
LARGEST_SCORE = 1e300  # even an infinite score stays below a win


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


# Each form is a function that picks its own arguments out of all that there are.


@portable
def OURS(board: Any, weights: Any, info: Any, piece: Any, config: Any) -> Any:
    return board, weights, info


@portable
def KAGGLE(board: Any, weights: Any, info: Any, piece: Any, config: Any) -> Any:
    return board, piece, config


@portable
def WITH_PIECE(board: Any, weights: Any, info: Any, piece: Any, config: Any) -> Any:
    return board, piece


@portable
def BOARD_ALONE(board: Any, weights: Any, info: Any, piece: Any, config: Any) -> Any:
    return (board,)


def UDACITY(board: Any, weights: Any, info: Any, piece: Any, config: Any) -> Any:
    return knights.game_and_player(board, is_to_move=info.to_move == 1)


Form = Callable[..., Any]


class Method(NamedTuple):
    """One that needs an object of its class."""

    owner: type
    name: str

    def bound(self, layout: Layout, game: Game) -> tuple[Callable[..., Any], str]:
        """With the call that makes it, in words."""
        arguments = _constructor_arguments(self, layout, game)
        shown = ("board" if np.ndim(value) else repr(value) for value in arguments)
        call = f"{self.owner.__name__}({', '.join(shown)}).{self.name}"
        return getattr(self.owner(*arguments), self.name), call


def _constructor_arguments(method: Method, layout: Layout, game: Game) -> list[Any]:
    """By their names. One that is not known is taken for the player's number."""
    rows, columns = game.shape
    meanings = {
        r"board|grid|state": layout.converter(game.shape)(np.zeros(game.shape, np.int64)),
        r"opp|enemy|other|human": layout.opponent,
        r"rows|height": rows,
        r"col(s|umn)|width": columns,
        r"depth|ply|plies|level|difficulty": 1,  # of its own search, which is not used
        r"^name$": "arena",
        r"player|piece|mark|colou?r|side|position|symbol|token|^id$|^me$": layout.piece,
    }
    parameters = inspect.signature(method.owner).parameters.values()
    names = [p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    found = {n: next((key for key in meanings if re.search(key, n.lower())), None) for n in names}
    if len(names) > 1 and (strange := [name for name in names if found[name] is None]):
        owner = method.owner.__name__
        raise InputError(
            f"arena cannot tell what to give {owner} for `{strange[0]}`. Make one in the file, as "
            f"in `bot = {owner}(...)`, and name the heuristic FILE:bot.{method.name}"
        )
    return [meanings.get(found[name] or "", layout.piece) for name in names]


class Call:
    """A function in one of the forms. Calling this with a leaf gives its score, or raises."""

    # For a watchdog in another thread: the calls so far in this process, and is one under way?
    count, is_under_way = 0, False

    def __init__(
        self, function: Callable[..., Any], name: str, form: Form, layout: Layout, game: Game
    ) -> None:
        self.function, self.name, self.form, self.layout = function, name, form, layout
        self.game, self.config = game, Config.of(game)
        self.new_info = _info_with_seat if game.is_external else _info
        # Index -1 is the start of the game, where no move has been played.
        self.moves = (*game.moves, "" if isinstance(game.moves[0], str) else -1)
        if game.files and any(isinstance(move, str) for move in game.moves):
            self.moves = (*game.move_texts, "")  # Numba needs them all of one type
        self._converted = layout.converter(game.shape)

    def __call__(self, leaf: Leaf, weights: Floats) -> float:
        return as_score(self.answer(leaf, weights))

    def answer(self, leaf: Leaf, weights: Floats) -> Any:
        info = self.new_info(leaf.to_move, self.moves[leaf.last_move], leaf.seat)
        board = self._converted(leaf.board)
        arguments = self.form(board, weights.copy(), info, self.layout.piece, self.config)
        errors: Any = "raise" if self.form is OURS else "ignore"  # as when it is compiled
        Call.count += 1
        Call.is_under_way = True
        try:
            with np.errstate(divide=errors, invalid=errors):
                return self.function(*arguments)
        finally:
            Call.is_under_way = False

    def tried(self, leaf: Leaf, weights: Floats) -> float | None:
        """None where it fails."""
        with contextlib.suppress(*FAILURES):
            return None if math.isnan(score := self(leaf, weights)) else score
        return None

    def failure(self, leaf: Leaf, weights: Floats) -> str:
        return how_it_fails(lambda: self.answer(leaf, weights), self.function)

    def in_words(self) -> str:
        if self.form is UDACITY:
            return f"{self.name}(game, player), on Udacity's Board"
        names = self.form("board", "weights", "info", repr(self.layout.piece), "config")
        return f"{self.name}({', '.join(names)}), on {self.layout.in_words()}"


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


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """For arena's own trials of a function that prints."""
    with contextlib.redirect_stdout(None):
        yield
