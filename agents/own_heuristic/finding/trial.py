"""Trying one reading of a function, and what its scores show."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.common.alarm import NeverReturned, stop_after
from arena.common.errors import InputError
from arena.games import Game, Position

from ...heuristics.registry import Floats
from ..calling.call import FAILURES, Call
from ..calling.layout import USUAL_SYMBOLS, Layout
from ..calling.leaf import Leaf, has_gravity, has_pits
from ..calling.reading import Reading
from ..calling.replay import Replica
from ..loading import Found
from .renaming import renamed
from .samples import positions, won_games

FEW, MANY = 10, 60  # positions

_SECONDS_FOR_A_CALL = 3
_MOST_ENDLESS_CALLS = 3
_ROUNDING = 1e-9
_LEAST_VOTES, _CLEAR_MAJORITY = 8, 0.75


class Votes(NamedTuple):
    """In how many won games a function's score is higher for the winner, and in how many lower."""

    right: int = 0
    wrong: int = 0

    @property
    def verdict(self) -> int:
        """1 if they are all right, -1 if all wrong, and otherwise 0."""
        return 0 if sum(self) < _LEAST_VOTES or min(self) else 1 if self.right else -1

    @property
    def leaning(self) -> int:
        """Likewise, for a clear majority."""
        if 2 * sum(self) < _LEAST_VOTES or max(self) < _CLEAR_MAJORITY * sum(self):
            return 0
        return 1 if self.right > self.wrong else -1


class Bench:
    """What all the trials of one function share."""

    def __init__(self, found: Found, game: Game, weights: Floats) -> None:
        self.found, self.game, self.weights = found, game, weights
        self.treats_colours_alike = _treats_colours_alike(game)
        self._endless_calls = 0
        values = (value for namespace in found.code.namespaces for value in namespace.values())
        self._caches = [each for each in values if type(each) is dict and not each]

    @functools.cache  # noqa: B019
    def leaf(self, number: int, *, is_recoloured: bool = False) -> Leaf:
        position, seat = self.position(number), 1 + number // 2 % 2
        return Leaf.of(position, seat, 3 - seat if is_recoloured else seat)

    def position(self, number: int) -> Position:
        return (own := positions(self.game))[number % len(own)]

    def score(self, call: Call, leaf: Leaf) -> float:
        """Give NaN where it fails."""
        for cache in self._caches:  # or it would answer as for another reading
            cache.clear()
        try:
            return float(stop_after(_SECONDS_FOR_A_CALL, call, leaf))
        except NeverReturned:
            self._endless_calls += 1
            if self._endless_calls == _MOST_ENDLESS_CALLS:
                raise InputError(
                    f"it does not return within {_SECONDS_FOR_A_CALL} s. Does a loop never end?"
                ) from None
        except FAILURES:
            pass
        return math.nan


def _treats_colours_alike(game: Game) -> bool:
    """Say whether a board with its colours swapped is the same game for the other side."""
    if not game.files:
        return True
    if game.pieces == "numbers":
        return False
    for position in positions(game)[:MANY]:
        state = position.state
        twin = type(state)(state.rules, Leaf.of(position, 2, 1).board, 3 - state.seat, ())  # type: ignore[attr-defined,call-arg]
        try:
            if twin.legal() != state.legal():
                return False
            move = position.legal[-1]
            if not np.array_equal(twin.play(move).board, Leaf.of(position.after(move), 2, 1).board):  # type: ignore[attr-defined]
                return False
        except InputError:
            return False
    return True


def are_close(a: float, b: float) -> bool:
    return (
        a == b
        or math.isclose(a, b, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
        or math.isnan(a + b)
        and math.isnan(a) == math.isnan(b)
        and not math.isinf(a)
    )


class Trial:
    def __init__(self, bench: Bench, reading: Reading) -> None:
        self.bench, self.reading = bench, reading
        self._scores: dict[object, float] = {}
        self.error: BaseException | None = None  # in making its objects

    @functools.cached_property
    def call(self) -> Call | None:
        try:
            return Call(
                self.bench.found.function, self.reading, self.bench.game, self.bench.weights
            )
        except FAILURES as error:
            self.error = error
            return None

    def score(self, leaf: Leaf) -> float:
        key = leaf.board.tobytes(), *leaf[1:5], self.is_carried and tuple(leaf.line)
        if key not in self._scores:
            self._scores[key] = self.bench.score(self.call, leaf) if self.call else math.nan
        return self._scores[key]

    def scores(self, count: int) -> Iterator[float]:
        return (self.score(self.bench.leaf(number)) for number in range(count))

    def for_the_searcher(self, position: Position, seat: int, reading: Reading) -> float:
        """Give the score that a search would get, once it is settled whose it is."""
        leaf = Leaf.of(position, seat, reading.side_of(seat))
        return reading.sign(leaf.side, leaf.to_move) * self.score(leaf) + 0.0

    @property
    def is_carried(self) -> bool:
        return isinstance(self.reading.board, Replica) and self.reading.board.is_carried

    @property
    def can_recolour(self) -> bool:
        return self.bench.treats_colours_alike and not self.is_carried

    # Is it of any use?

    @functools.cached_property
    def failures(self) -> int:
        """Of the first few positions. One that fails in the first three is tried no further."""
        is_hopeless = all(map(math.isnan, self.scores(3)))
        return FEW if is_hopeless else sum(map(math.isnan, self.scores(FEW)))

    @property
    def runs(self) -> bool:
        return 2 * self.failures <= FEW

    @functools.cached_property
    def reads_the_board(self) -> bool:
        leaves = (
            self.bench.leaf(number)._replace(side=side, to_move=1)
            for number in range(MANY)
            for side in (1,)
        )
        ends = (
            ()
            if self.is_carried
            else (Leaf.of(end, 1, 1)._replace(to_move=1) for end in won_games(self.bench.game))
        )
        first, board = math.nan, self.reading.board
        # A function of two bitboards would run on a list of cells, and read the first two.
        order = board.order(self.bench.game) if isinstance(board, Layout) else np.zeros((0, 0))
        is_a_row = order.ndim == 1 and board.type != "bitboards" and not has_pits(self.bench.game)  # type: ignore[union-attr]
        for leaf in (leaf for group in (leaves, ends) for leaf in group):
            (cells := leaf.board.copy()).flat[order[: 2 * is_a_row].ravel().astype(int)] = 0
            score = self.score(leaf._replace(board=cells))
            first = score if math.isnan(first) else first
            if not math.isnan(score) and score != first:
                return True
        return False

    # Evidence.

    def _differs(self, pairs: Iterator[tuple[float, float]]) -> bool:
        return any(not are_close(a, b) for a, b in pairs if not (math.isnan(a) or math.isnan(b)))

    @functools.cached_property
    def heeds_its_side(self) -> bool:
        leaves = (self.bench.leaf(number) for number in range(MANY))
        pairs = (
            (self.score(leaf), self.score(leaf._replace(side=3 - leaf.side))) for leaf in leaves
        )
        return self.reading.takes_a_side and self._differs(pairs)

    def _mirrors(self, sign: int) -> bool:
        twins = (
            (self.bench.leaf(n), self.bench.leaf(n, is_recoloured=True)) for n in range(FEW + FEW)
        )
        return self.can_recolour and not self._differs(
            (self.score(a), sign * self.score(b)) for a, b in twins
        )

    @functools.cached_property
    def is_colour_blind(self) -> bool:
        """Swapping the colours, and its side along with them, changes no score."""
        return self._mirrors(1)

    @functools.cached_property
    def is_fair(self) -> bool:
        """It treats the two players alike."""
        return self.is_colour_blind or (not self.heeds_its_side and self._mirrors(-1))

    @functools.cached_property
    def is_symmetric(self) -> bool:
        """It gives the same score to the mirror image of a board."""
        if self.is_carried or has_pits(self.bench.game):
            return False
        turn = np.fliplr if has_gravity(self.bench.game) else np.transpose
        leaves = (self.bench.leaf(number) for number in range(FEW))
        return not self._differs(
            (self.score(leaf), self.score(leaf._replace(board=turn(leaf.board).copy())))
            for leaf in leaves
        )

    @functools.cached_property
    def known_symbols(self) -> list[Any]:
        """The symbols that it knows by their value, since another in their place changes its scores."""
        board = self.reading.board
        symbols = board.symbols or (USUAL_SYMBOLS if isinstance(board, Layout) else ())
        if (
            self.bench.game.pieces == "numbers"
            or self.is_carried
            or getattr(board, "type", "") == "bitboards"
        ):
            return []
        trials = ((symbol, Trial(self.bench, renamed(self.reading, symbol))) for symbol in symbols)
        count = MANY if len(set(self.scores(FEW))) < FEW // 2 else FEW
        return [
            s
            for s, other in trials
            if not all(map(are_close, self.scores(count), other.scores(count)))
        ]

    def votes(self, side: int) -> Votes:
        """Ask, as for this side, about games that player 1 has won, and the same with player 2."""
        if self.is_carried:
            return Votes()
        games = won_games(self.bench.game)
        if not self.can_recolour:
            scores = [
                [
                    self.score(Leaf.of(end, 1, 1)._replace(side=side))
                    for end in games
                    if end.winner == w
                ]
                for w in (1, 2)
            ]
            return _counted([(a, b) for a in scores[0] for b in scores[1]])
        pairs = []
        for end, winner_moves in ((end, moves) for end in games for moves in (False, True)):
            first, second = (
                _clearly_won(end, number, winner_moves=winner_moves) for number in (1, 2)
            )
            pairs.append(
                (self.score(first._replace(side=side)), self.score(second._replace(side=side)))
            )
        return _counted(pairs)

    @property
    def votes_for_the_mover(self) -> Votes:
        games = won_games(self.bench.game) if self.can_recolour else ()
        return _counted(
            [
                tuple(self.score(_clearly_won(end, 1, winner_moves=m)) for m in (True, False))
                for end in games
            ]
        )

    @property
    def counts_the_moves(self) -> bool:
        """Whom it favours in a real game depends on who has won, as if it worked out the turn."""
        leanings = set()
        for winner in (1, 2):
            ends = [end for end in won_games(self.bench.game) if end.winner == winner]
            pairs = [
                tuple(self.score(Leaf.of(end, winner, side)) for side in (1, 2)) for end in ends
            ]
            leanings.add(_counted(pairs).leaning)
        return leanings == {1, -1}


def _clearly_won(end: Position, winner: int, *, winner_moves: bool) -> Leaf:
    """Where lines win, a piece never harms its owner, so the loser's are taken away."""
    leaf = Leaf.of(end, end.winner or 1, winner)
    if end.game.lines:
        leaf.board[leaf.board == 3 - winner] = 0
    return leaf._replace(to_move=winner if winner_moves else 3 - winner)


def _counted(pairs: Sequence[Any]) -> Votes:
    different = [(a, b) for a, b in pairs if not are_close(a, b)]
    return Votes(sum(a > b for a, b in different), sum(a < b for a, b in different))
