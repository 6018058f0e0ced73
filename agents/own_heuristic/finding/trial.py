"""Trying one reading of a function, and what its scores show."""

import functools
import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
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
from ..loading import Found
from .renaming import renamed
from .samples import positions, won_games

FEW, MANY = 10, 60  # positions
MOST_SECONDS = 60  # for all the trials of a function

_SECONDS_FOR_A_CALL = 3
_MOST_ENDLESS_CALLS = 3
_ROUNDING = 1e-9
_LEAST_VOTES, _CLEAR_MAJORITY = 8, 0.75
_MOST_ITEMS = 4
_SMALLEST_BOARD = 3  # cells a side


class OutOfTime(Exception):
    """No reading has been found in `MOST_SECONDS`."""


class Votes(NamedTuple):
    """In how many won games a function's score is higher for the winner, and in how many lower."""

    right: int
    wrong: int

    @property
    def are_few(self) -> bool:
        return sum(self) < _LEAST_VOTES

    @property
    def verdict(self) -> int:
        """1 if they are all right, -1 if all wrong, and otherwise 0."""
        return 0 if self.are_few or min(self) else 1 if self.right else -1

    @property
    def leaning(self) -> int:
        """1 if a clear majority are right, -1 if a clear majority are wrong, and otherwise 0."""
        if 2 * sum(self) < _LEAST_VOTES or max(self) < _CLEAR_MAJORITY * sum(self):
            return 0
        return 1 if self.right > self.wrong else -1


class Bench:
    """What all the trials of one function share."""

    def __init__(self, found: Found, game: Game, weights: Floats) -> None:
        self.found, self.game, self.weights = found, game, weights
        self.treats_colours_alike = _treats_colours_alike(game)
        self.leaf = functools.cache(self._leaf)
        self._endless_calls, self._deadline = 0, time.thread_time() + MOST_SECONDS
        values = (value for namespace in found.code.namespaces for value in namespace.values())
        self._caches = [each for each in values if type(each) is dict and not each]

    def position(self, number: int) -> Position:
        return (own := positions(self.game))[number % len(own)]

    def _leaf(self, number: int, *, is_recoloured: bool = False) -> Leaf:
        seat = 1 + number // 2 % 2
        return Leaf.of(self.position(number), seat, 3 - seat if is_recoloured else seat)

    def leaves(self, count: int) -> Iterator[Leaf]:
        return map(self.leaf, range(count))

    def has_a_pass(self, number: int) -> bool:
        position = self.position(number)
        moves = (*position.history, position.legal[0])
        return not all(move in self.game.squares_of_moves for move in moves)

    def check_the_time(self) -> None:
        if time.thread_time() > self._deadline:
            self._deadline = math.inf
            raise OutOfTime

    def score(self, call: Call, leaf: Leaf) -> float:
        """Give NaN where it fails."""
        self.check_the_time()
        for cache in self._caches:  # or it would answer as for another reading
            cache.clear()
        owner: Any = call.reading.owner
        held = vars(owner.kind) if isinstance(getattr(owner, "kind", None), ModuleType) else {}
        before = {name: held.get(name) for name, _ in owner.attributes} if held else {}
        try:
            return float(stop_after(_SECONDS_FOR_A_CALL, call, leaf))
        except NeverReturned:
            self._endless_calls += 1
            if self._endless_calls == _MOST_ENDLESS_CALLS:
                what = f"it does not return within {_SECONDS_FOR_A_CALL} s"
                raise InputError(f"{what}. Does a loop never end?") from None
        except FAILURES:
            pass
        finally:
            held.update(before)  # for the next reading, which may set other globals
        return math.nan


def _treats_colours_alike(game: Game) -> bool:
    """Say whether a board with its colours swapped is the same game for the other side."""
    if not game.files:
        return not game.is_chess
    try:
        return game.pieces != "numbers" and all(map(_has_a_twin, positions(game)[:MANY]))
    except InputError:
        return False


def _has_a_twin(position: Position) -> bool:
    state: Any = position.state
    twin = type(state)(state.rules, Leaf.of(position, 2, 1).board, 3 - state.seat, ())
    if twin.legal() != state.legal():
        return False
    move = position.legal[-1]
    return np.array_equal(twin.play(move).board, Leaf.of(position.after(move), 2, 1).board)


def best_of(trials: list["Trial"], merit: Callable[["Trial"], Any]) -> list["Trial"]:
    """Keep the trials with the most merit, which is not worked out for one alone."""
    if len(trials) < 2:
        return trials
    most = max(map(merit, trials))
    return [trial for trial in trials if merit(trial) == most]


def are_close(a: float, b: float) -> bool:
    """Say whether two scores are equal but for rounding, or are both failures."""
    are_failures = math.isnan(a) and math.isnan(b)
    return are_failures or math.isclose(a, b, rel_tol=_ROUNDING, abs_tol=_ROUNDING)


class Trial:
    def __init__(self, bench: Bench, reading: Reading) -> None:
        self.bench, self.reading = bench, reading
        self._scores: dict[object, float] = {}
        self.error: BaseException | None = None  # in making its objects

    @functools.cached_property
    def call(self) -> Call | None:
        bench = self.bench
        try:
            return Call(bench.found.function, self.reading, bench.game, bench.weights)
        except FAILURES as error:
            self.error = error
            return None

    def score(self, leaf: Leaf) -> float:
        line = tuple(leaf.line) if self.reading.is_carried else ()
        key = leaf.board.tobytes(), leaf.to_move, leaf.side, leaf.last_move, leaf.seat, line
        if key not in self._scores:
            self._scores[key] = self.bench.score(self.call, leaf) if self.call else math.nan
        return self._scores[key]

    @functools.cached_property
    def items_returned(self) -> tuple[Any, ...]:
        """The items of the short tuple or list that it returns in place of a number, if any."""
        if not (self.call and math.isnan(self.score(self.bench.leaf(0)))):
            return ()
        answer = self.call.last_answer
        return tuple(answer) if type(answer) in (tuple, list) and len(answer) <= _MOST_ITEMS else ()

    def scores(self, count: int) -> Iterator[float]:
        return map(self.score, self.bench.leaves(count))

    def _differs(self, pairs: Iterable[tuple[Leaf, Leaf]], sign: int = 1) -> bool:
        scores = ((self.score(a), sign * self.score(b)) for a, b in pairs)
        return any(not (are_close(a, b) or math.isnan(a) or math.isnan(b)) for a, b in scores)

    @property
    def can_recolour(self) -> bool:
        return self.bench.treats_colours_alike and not self.reading.is_carried

    # Is it of any use?

    @functools.cached_property
    def failures(self) -> int:
        """In how many of the first few positions it fails: all, if it fails in the first three."""
        is_hopeless = all(map(math.isnan, self.scores(3)))
        return FEW if is_hopeless else sum(map(math.isnan, self.scores(FEW)))

    @property
    def runs(self) -> bool:
        """It scores at least half of the positions, and some for each side."""
        if 2 * self.failures > FEW:
            return False
        scored = (leaf for leaf in self.bench.leaves(FEW) if not math.isnan(self.score(leaf)))
        return len({leaf.side for leaf in scored}) == 2

    def first_failure(self) -> tuple[int, Any]:
        """Give the first position in which it fails, and its exception if it raises one."""
        number = next(n for n, score in enumerate(self.scores(MANY)) if math.isnan(score))
        try:
            if self.call:
                self.call.answer(self.bench.leaf(number))
        except FAILURES as error:
            return number, error
        return number, self.error

    @property
    def reads_past_the_end(self) -> bool:
        fails = any(map(math.isnan, self.scores(MANY // 2)))
        return fails and isinstance(self.first_failure()[1], IndexError)

    @functools.cached_property
    def reads_the_board(self) -> bool:
        game, board = self.bench.game, self.reading.board
        ends = [] if self.reading.is_carried else [Leaf.of(end, 1, 1) for end in won_games(game)]
        # A function of two bitboards would run on a list of cells, and read one or two at an end.
        at_the_ends: list[Any] = []
        if isinstance(board, Layout) and board.type != "bitboards" and not has_pits(game):
            order = board.order(game)
            at_the_ends = [*order[:4], *order[-3:]] if order.ndim == 1 else []
        seen = set()
        for leaf in itertools.chain(self.bench.leaves(MANY), ends):
            score = self.score(_emptied(leaf, at_the_ends)._replace(side=1, to_move=1))
            if not math.isnan(score):
                seen.add(score)
            if len(seen) > 1:
                return True
        return False

    @functools.cached_property
    def varies(self) -> bool:
        """Whether unfinished games score differently, as they may not with the wrong symbols."""
        leaves = (leaf._replace(side=1, to_move=1) for leaf in self.bench.leaves(MANY))
        return self._differs(itertools.pairwise(leaves))

    def corner_that_it_reads(self) -> tuple[int, int] | None:
        """Give the size of a smaller board in one corner, if that is all that it reads."""
        game = self.bench.game
        cells = np.arange(math.prod(game.shape)).reshape(game.shape)
        cells = cells[::-1] if self.reading.board.row_0 == "bottom" else cells

        def matters(line: Any) -> bool:
            return self._differs((leaf, _emptied(leaf, line)) for leaf in self.bench.leaves(MANY))

        def extent(lines: Any) -> int:
            return next((n for n in range(len(lines), 0, -1) if matters(lines[n - 1])), 0)

        rows, columns = extent(cells), extent(cells.T)
        is_smaller = all(
            _SMALLEST_BOARD <= n < m for n, m in zip((rows, columns), game.shape, strict=True)
        )
        return (rows, columns) if is_smaller and matters(cells[0]) and matters(cells.T[0]) else None

    # What its scores show.

    @functools.cached_property
    def heeds_its_side(self) -> bool:
        pairs = ((leaf, leaf._replace(side=3 - leaf.side)) for leaf in self.bench.leaves(MANY))
        return self.reading.takes_a_side and self._differs(pairs)

    @functools.cached_property
    def knows_both_players(self) -> bool:
        """Whether its scores vary for each player, as they may not for a name that it lacks."""
        leaves = list(self.bench.leaves(FEW))
        each = (
            [leaf._replace(side=player, to_move=player) for leaf in leaves] for player in (1, 2)
        )
        return all(self._differs(itertools.pairwise(own)) for own in each)

    def _mirrors(self, sign: int) -> bool:
        leaf = self.bench.leaf
        twins = ((leaf(number), leaf(number, is_recoloured=True)) for number in range(2 * FEW))
        return self.can_recolour and not self._differs(twins, sign)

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
        if self.reading.is_carried or has_pits(self.bench.game):
            return False
        turn: Any = np.fliplr if has_gravity(self.bench.game) else np.transpose
        leaves = self.bench.leaves(FEW)
        return not self._differs((each, each._replace(board=turn(each.board))) for each in leaves)

    @functools.cached_property
    def known_symbols(self) -> list[Any]:
        """The symbols that it knows by value, since another in their place changes its scores."""
        board = self.reading.board
        is_plain = isinstance(board, Layout)
        has_bits = isinstance(board, Layout) and board.type == "bitboards"
        if self.bench.game.pieces == "numbers" or self.reading.is_carried or has_bits:
            return []
        count = MANY if len(set(self.scores(FEW))) < FEW // 2 else FEW

        def is_known(symbol: Any) -> bool:
            other = Trial(self.bench, renamed(self.reading, symbol))
            return not all(map(are_close, self.scores(count), other.scores(count)))

        return list(filter(is_known, board.symbols or (USUAL_SYMBOLS if is_plain else ())))

    @property
    def knows_every_symbol(self) -> bool:
        return len(self.known_symbols) >= len(USUAL_SYMBOLS)

    # What won games show.

    def _counted(self, pairs: Iterable[tuple[Leaf, Leaf]]) -> Votes:
        scores = ((self.score(a), self.score(b)) for a, b in pairs)
        different = [(a, b) for a, b in scores if not are_close(a, b)]
        return Votes(sum(a > b for a, b in different), sum(a < b for a, b in different))

    def votes(self, side: int) -> Votes:
        """Ask, as for this side, about games that player 1 has won, and the same with player 2."""
        games = [] if self.reading.is_carried else won_games(self.bench.game)
        if self.can_recolour:
            pairs = [
                (_won(end, 1, winner_moves=a), _won(end, 2, winner_moves=b))
                for end, a, b in itertools.product(games, (False, True), (False, True))
            ]
        else:
            first, second = ([Leaf.of(e, 1, 1) for e in games if e.winner == n] for n in (1, 2))
            pairs = list(itertools.product(first, second))
        return self._counted((a._replace(side=side), b._replace(side=side)) for a, b in pairs)

    @property
    def is_reversed(self) -> bool:
        """It mostly scores a side lower where that has won."""
        return self.votes(1).leaning < 0 or self.votes(2).leaning > 0

    @property
    def votes_for_the_mover(self) -> Votes:
        games = won_games(self.bench.game) if self.can_recolour else ()
        return self._counted(
            (_won(end, 1, winner_moves=True), _won(end, 1, winner_moves=False)) for end in games
        )

    @property
    def counts_the_moves(self) -> bool:
        """Whom it favours in a real game depends on who has won, as if it worked out the turn."""
        leanings = set()
        for winner in (1, 2):
            ends = (end for end in won_games(self.bench.game) if end.winner == winner)
            pairs = [(Leaf.of(end, winner, 1), Leaf.of(end, winner, 2)) for end in ends]
            leanings.add(self._counted(pairs).leaning)
        return leanings == {1, -1}


def _emptied(leaf: Leaf, cells: Any) -> Leaf:
    board = leaf.board.copy()
    board.flat[cells] = 0
    return leaf._replace(board=board)


def _won(end: Position, winner: int, *, winner_moves: bool) -> Leaf:
    """Recolour a won game, without the loser's pieces where lines win and no piece can harm."""
    leaf = Leaf.of(end, end.winner or 1, winner)
    if end.game.lines:
        leaf.board[leaf.board == 3 - winner] = 0
    return leaf._replace(to_move=winner if winner_moves else 3 - winner)
