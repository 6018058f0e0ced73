"""Finding out how a function is to be called, by trying it on a few positions."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.games import Game
from arena.usermodules import described, takes

from ...outside.host import knights
from ..registry import Floats
from .forms import (
    BOARD_ALONE,
    FAILURES,
    KAGGLE,
    OURS,
    UDACITY,
    WITH_PIECE,
    Call,
    Config,
    Form,
    Method,
)
from .layout import Layout
from .loading import Loaded
from .samples import samples, won_positions

Scores = list[float | None]

_TRIED = 24  # positions
_ROUNDING = 1e-9
_LEAST_VOTES, _CLEAR_MAJORITY = 8, 0.75
_FINDS_FREE_ROW = re.compile(r"(open|free|empty|next|available|valid)_?row", re.IGNORECASE)
_FORMS = (
    "(board), (board, piece), (grid, mark, config), (board, weights, info) "
    "or, in knights, (game, player)"
)


class Detection:
    """`call` is what was found. `remarks` add to its description, and `notices` are doubts."""

    def __init__(self, loaded: Loaded, stated: Layout, game: Game, weights: Floats) -> None:
        self._loaded, self._stated, self._game, self._weights = loaded, stated, game, weights
        self.leaves = [sample.leaf for sample in samples(game)[:_TRIED]]
        self.remarks: list[str] = []
        self.notices: list[str] = []
        if stated.symbols and game.pieces == "numbers":
            raise InputError(f"the board of {game.name} holds numbers, so it has no `symbols`")
        self.call, self.scores = self._best_call()
        if self.call.form is not OURS and len(weights):
            raise InputError(
                f"it is called as {self.call.in_words()}, and so takes no `weights`. To vary the "
                "numbers in its file, use `constants`"
            )
        if self.call.form in (WITH_PIECE, BOARD_ALONE) and not stated.row_0:
            self._find_the_top()
        if self.call.form in (KAGGLE, WITH_PIECE, BOARD_ALONE):
            self._find_the_sides()

    def _best_call(self) -> tuple[Call, Scores]:
        """The first that always gives a score, and not always the same; or else the nearest."""
        tried = []
        for call in self._candidates():
            tried.append((call, scores := self._scores(call)))
            is_ours = call.form is OURS and any(score is not None for score in scores)
            if is_ours or (None not in scores and len(set(scores)) > 1):
                return call, scores
        call, scores = min(tried, key=lambda each: each[1].count(None))
        if call.form is not OURS and scores and scores.count(None) == len(scores):
            raise InputError(self._why_none_fits(call))
        return call, scores

    def _candidates(self) -> Iterator[Call]:
        kinds = [self._stated.type] if self._stated.type else ["array", "list"]
        if any(isinstance(symbol, str | None) for symbol in self._stated.symbols or ()):
            kinds.reverse()
        for form in self._forms():
            for kind in [self._stated.type or "array"] if form in (OURS, UDACITY) else kinds:
                yield self._call(form, self._stated.with_(type=kind))

    def _forms(self) -> list[Form]:
        function = self._call(BOARD_ALONE, self._stated).function
        if takes(function, 3) and self._reads_a_config():
            return [KAGGLE]
        two: list[Form] = [UDACITY] if knights.is_their_game(self._game) else []
        by_count: dict[int, list[Form]] = {3: [OURS], 2: [*two, WITH_PIECE], 1: [BOARD_ALONE]}
        if forms := [f for count in by_count if takes(function, count) for f in by_count[count]]:
            return forms
        raise InputError(f"it must take {_FORMS}")

    def _reads_a_config(self) -> bool:
        """Our own `info` has no such fields, so only a default could have hidden the reading."""
        for kind in ("array", "list"):
            call = self._call(KAGGLE, self._stated.with_(type=self._stated.type or kind))
            call.config = watched = _WatchedConfig(call.config)  # type: ignore[assignment]
            failures = self._scores(call).count(None)
            if watched.was_read:
                return failures <= self._scores(self._call(OURS, self._stated)).count(None)
        return False

    def _call(self, form: Form, layout: Layout) -> Call:
        function, name = self._loaded.function, self._loaded.name
        if isinstance(function, Method):
            try:
                function, name = function.bound(layout, self._game)
            except InputError:
                raise
            except FAILURES as error:
                what = described(error, str(self._loaded.files[0]))
                raise InputError(f"making an object of its class raised {what}") from None
        return Call(getattr(function, "py_func", function), name, form, layout, self._game)

    def _scores(self, call: Call) -> Scores:
        return [call.tried(leaf, self._weights) for leaf in self.leaves]

    def _matters(self, **changes: Any) -> bool:
        """Does another layout change its scores, by more than rounding or chance does?"""
        other = self._scores(self._call(self.call.form, self.call.layout.with_(**changes)))
        theirs, ours = np.array([other, self.scores], float)
        are_alike = np.allclose(theirs, ours, rtol=_ROUNDING, equal_nan=True)
        return not are_alike and self.is_repeatable()

    def _change(self, **changes: Any) -> None:
        self.call = self._call(self.call.form, self.call.layout.with_(**changes))
        self.scores = self._scores(self.call)

    def _why_none_fits(self, call: Call) -> str:
        position, leaf = samples(self._game)[0]
        return (
            f"it {call.failure(leaf, self._weights)} in the position {str(position)!r}, called as "
            f"{call.in_words()}. A heuristic takes {_FORMS}, and the option `board` describes an "
            "unusual board"
        )

    def _find_the_top(self) -> None:
        if evidence := self._row_of_a_first_disc():
            helper, row = evidence
            if row == 0:
                self._change(row_0="bottom")
                self.remarks.append(f"as in {helper}")
        elif self._matters(row_0="bottom"):
            self.notices.append(
                "its score depends on which way up the board is, and arena has assumed that row 0 "
                "is on top. Say which with `board: {row_0: top}` or `board: {row_0: bottom}`"
            )

    def _row_of_a_first_disc(self) -> tuple[str, int] | None:
        """Ask a helper such as `get_next_open_row(board, column)`, if the file has one."""
        empty, last = np.zeros(self._game.shape, np.int64), self._game.shape[0] - 1
        owner = getattr(self.call.function, "__self__", None)
        members = [(n, v) for namespace in self._loaded.namespaces for n, v in namespace.items()]
        members += [(n, getattr(owner, n)) for n in dir(owner) if _FINDS_FREE_ROW.search(n)]
        for name, helper in members:
            if _FINDS_FREE_ROW.search(name) and callable(helper):
                with contextlib.suppress(*FAILURES):
                    row = helper(self.call.layout.converter(self._game.shape)(empty), 0)
                    if isinstance(row, int | np.integer) and row in (0, last) and row is not False:
                        return name, int(row)
        return None

    def _find_the_sides(self) -> None:
        if self._game.pieces == "numbers":
            return
        if len(set(self.scores)) == 1:
            self.notices.append(
                f"it gave {self.scores[0]:g} in every position that was tried. If its cells hold "
                'other values than 0, 1 and 2, say so, as in `board: {symbols: [" ", x, o]}`'
            )
        elif self._stated.symbols:
            return
        elif self._expects_minus_one():
            self.notices.append(
                "it ignores the opponent's 2, and seems to expect -1. If so, add "
                "`board: {symbols: [0, 1, -1]}`"
            )
        elif self.call.form is BOARD_ALONE:
            self._find_the_favoured_side()
        elif self._matters(symbols=(0, 2, 1)):
            self.notices.append(
                "it scores a position differently as piece 1 and as piece 2, and arena has made it "
                "piece 1. Say which with `board: {symbols: [0, 1, 2]}` or `[0, 2, 1]`"
            )

    def _expects_minus_one(self) -> bool:
        return not self._matters(symbols=(0, 1, 7)) and self._matters(symbols=(0, 1, -1))

    def _find_the_favoured_side(self) -> None:
        votes = []
        for pair in won_positions(self._game):
            good, bad = (self.call.tried(leaf, self._weights) for leaf in pair)
            if good is not None and bad is not None and good != bad:
                votes.append(good > bad)
        share = np.mean(votes) if len(votes) >= _LEAST_VOTES else 0.5
        if share <= 1 - _CLEAR_MAJORITY:
            self._change(symbols=(0, 2, 1))
            self.remarks.append("it was found to favour 2")
        else:
            how = "was found" if share >= _CLEAR_MAJORITY else "is assumed"
            self.remarks.append(f"it {how} to favour 1")

    def is_repeatable(self) -> bool:
        return self._scores(self.call) == self.scores


class _WatchedConfig:
    def __init__(self, config: Config) -> None:
        self._config, self.was_read = config, False

    def __getattr__(self, name: str) -> Any:
        if name not in Config._fields:
            raise AttributeError(name)
        self.was_read = True
        return getattr(self._config, name)

    __getitem__ = __getattr__

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self, name, default)
