"""Finding out how a function is to be called, by trying it on a few positions.

Wherever another likely choice would change its scores, the user hears of it.
"""

import contextlib
import inspect
import re
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from arena.common.errors import InputError
from arena.games import Game
from arena.usercode.functions import described, takes

from ..heuristics.registry import Floats
from ..outside.kinds import udacity_framework
from .forms import FAILURES, Call, Config, Form
from .layout import Layout
from .loading import Found
from .methods import NAMES_OF_A_PLAYER, Method
from .samples import samples, won_positions

_TRIED = 24  # positions
_ROUNDING = 1e-9
_LEAST_VOTES, _CLEAR_MAJORITY = 8, 0.75
_FINDS_FREE_ROW = re.compile(r"(open|free|empty|next|available|valid)_?row", re.IGNORECASE)
_FORMS = (
    "(board), (board, piece), (grid, mark, config), (board, weights, info) "
    "or, in knights, (game, player)"
)


class Trial(NamedTuple):
    call: Call
    scores: list[float | None]  # None where it failed

    @property
    def failures(self) -> int:
        return self.scores.count(None)

    @property
    def is_sound(self) -> bool:
        """Does it always give a score, and not always the same?"""
        return not self.failures and len(set(self.scores)) > 1

    def is_like(self, other: "Trial", sign: int = 1) -> bool:
        ours, theirs = np.array([self.scores, other.scores], float)
        return np.allclose(ours, sign * theirs, rtol=_ROUNDING, equal_nan=True)


class Detection:
    """`best` is what was found. `remarks` add to its description, and `notices` are doubts.

    `as_written` loads the function without a config's constants, which may turn its sign.
    """

    def __init__(
        self,
        loaded: Found,
        as_written: Callable[[], Found],
        stated: Layout,
        game: Game,
        weights: Floats,
    ) -> None:
        self._loaded, self._as_written, self._stated = loaded, as_written, stated
        self._game, self._weights = game, weights
        self.leaves = [sample.leaf for sample in samples(game)[:_TRIED]]
        self.remarks: list[str] = []
        self.notices: list[str] = []
        if stated.symbols and game.pieces == "numbers":
            raise InputError(f"the board of {game.name} holds numbers, so it has no `symbols`")
        self.best = self._find_the_form()
        self.is_repeatable = self._try_with().scores == self.best.scores
        if self.best.call.form is Form.OURS:
            return
        self._refuse_if_unfit()
        if self.best.call.form is not Form.UDACITY:
            self._check_the_type()
            self._find_the_sides()
            self._find_the_top()

    def _call(self, form: Form, layout: Layout, loaded: Found | None = None) -> Call:
        loaded = loaded or self._loaded
        function, name = loaded.function, loaded.name
        if isinstance(function, Method):
            try:
                function, name = function.of_a_new_object(layout, self._game)
            except InputError:
                raise
            except FAILURES as error:
                what = described(error, str(loaded.code.files[0]))
                raise InputError(f"making an object of its class raised {what}") from None
        return Call(
            getattr(function, "py_func", function), name, form, layout, self._game, self._weights
        )

    def _try(self, call: Call) -> Trial:
        with warnings.catch_warnings():
            # Before NumPy 2.2, empty `weights` would pass for a piece that is nowhere.
            warnings.filterwarnings("error", "The truth value of an empty array")
            return Trial(call, [call.tried(leaf) for leaf in self.leaves])

    def _try_with(self, **changes: Any) -> Trial:
        return self._try(self._call(self.best.call.form, self.best.call.layout.with_(**changes)))

    def _matters(self, **changes: Any) -> bool:
        return self.is_repeatable and not self._try_with(**changes).is_like(self.best)

    # The form.

    def _find_the_form(self) -> Trial:
        function = self._call(Form.BOARD_ALONE, self._stated).function
        trials = [self._try_three_arguments()] if takes(function, 3) else []
        if trials and trials[0].failures < len(self.leaves):
            return trials[0]
        # A default is kept, as in `evaluate(board, centre_weight=3)`, unless it is a player's.
        wants_a_piece = not takes(function, 1) or _is_named(function, 1, NAMES_OF_A_PLAYER)
        if takes(function, 2) and wants_a_piece:
            if udacity_framework.is_their_game(self._game):
                trials.append(self._try(self._call(Form.UDACITY, self._stated)))
            trials.append(self._try_each_type(Form.WITH_PIECE))
        elif takes(function, 1):
            trials.append(self._try_each_type(Form.BOARD_ALONE))
        if not trials:
            raise InputError(f"it must take {_FORMS}")
        return _best_of(trials)

    def _try_each_type(self, form: Form) -> Trial:
        layouts = (self._stated.with_(type=kind) for kind in self._types(form))
        trials = []
        for layout in layouts:
            trials.append(self._try(self._call(form, layout)))
            if trials[-1].is_sound:
                break
        return _best_of(trials)

    def _types(self, form: Form) -> list[str]:
        """The likeliest first."""
        if self._stated.type:
            return [self._stated.type]
        has_text = any(isinstance(symbol, str | None) for symbol in self._stated.symbols or ())
        if form is Form.KAGGLE or (self._loaded.imports_numpy and not has_text):
            return ["array", "list", "tuple"]
        return ["list", "array", "tuple"]

    def _try_three_arguments(self) -> Trial:
        if self._loaded.is_in_an_agent:
            return self._try_each_type(Form.KAGGLE)
        ours = self._try(self._call(Form.OURS, self._stated))
        if self._reads_a_config():
            # If it fails less as ours, it only looked, as with `getattr(info, "rows", 6)`.
            return min(self._try_each_type(Form.KAGGLE), ours, key=lambda trial: trial.failures)
        may_be_kaggles = not len(self._weights) and _is_named(ours.call.function, 2, "conf|cfg")
        if not (ours.failures and may_be_kaggles):
            return ours
        if not (kaggle := self._try_each_type(Form.KAGGLE)).is_sound:
            return ours
        self.notices.append("it fails as (board, weights, info), so it is taken for Kaggle's form")
        return kaggle

    def _reads_a_config(self) -> bool:
        config = _WatchedConfig(Config.of(self._game))
        for kind in self._types(Form.KAGGLE)[:2]:
            call = self._call(Form.KAGGLE, self._stated.with_(type=kind))
            call.config = config
            self._try(call)
        return config.was_read

    def _refuse_if_unfit(self) -> None:
        call = self.best.call
        if self.leaves and self.best.failures == len(self.leaves):
            position, leaf = samples(self._game)[0]
            raise InputError(
                f"it {call.failure(leaf)} in the position {str(position)!r}, called "
                f"as {call.in_words()}. A heuristic takes {_FORMS}, and the option `board` "
                "describes an unusual board"
            )
        if len(self._weights):
            raise InputError(
                f"it is called as {call.in_words()}, and so takes no `weights`. To vary the "
                "numbers in its file, use `constants`"
            )

    # The board.

    def _check_the_type(self) -> None:
        call = self.best.call
        if self._stated.type or call.form is Form.KAGGLE or not self.is_repeatable:
            return
        other = self._try_with(type="array" if call.layout.type == "list" else "list")
        if other.is_sound and not other.is_like(self.best):
            self.notices.append(
                "it scores lists and NumPy arrays differently. Say which it was written for, with "
                "`board: {type: list}` or `board: {type: array}`"
            )

    def _find_the_top(self) -> None:
        if self._stated.row_0 or self.best.call.form is Form.KAGGLE:
            return
        if evidence := self._row_of_a_first_disc():
            helper, row = evidence
            if row == 0:
                self.best = self._try_with(row_0="bottom")
                self.remarks.insert(0, f"as in {helper}")
        elif self._matters(row_0="bottom"):
            self.notices.append(
                "its score depends on which way up the board is, and arena has assumed that row 0 "
                "is on top. Say which with `board: {row_0: top}` or `board: {row_0: bottom}`"
            )

    def _row_of_a_first_disc(self) -> tuple[str, int] | None:
        """Ask a helper such as `get_next_open_row(board, column)`, if the file has one."""
        call, shape = self.best.call, self._game.shape
        owner = getattr(call.function, "__self__", None)
        members = [
            (n, v) for namespace in self._loaded.code.namespaces for n, v in namespace.items()
        ]
        members += [(n, getattr(owner, n)) for n in dir(owner) if _FINDS_FREE_ROW.search(n)]
        for name, helper in members:
            if _FINDS_FREE_ROW.search(name) and callable(helper):
                with contextlib.suppress(*FAILURES):
                    row = helper(call.layout.converter(shape)(np.zeros(shape, np.int64)), 0)
                    if type(row) in (int, np.int64) and row in (0, shape[0] - 1):
                        return name, int(row)
        return None

    # The sides.

    def _find_the_sides(self) -> None:
        if self._game.pieces == "numbers":
            return
        if not self._stated.symbols and (signed := self._with_minus_one_if_expected()):
            self.best = signed
            self.notices.append(
                "it seems to be written for a board of 1 and -1, so it gets one. To settle that, "
                "give `board: {symbols: [0, 1, -1]}`, with its own piece in the middle"
            )
        if len(scores := set(self.best.scores)) == 1:
            self.notices.append(
                f"it gave {scores.pop():g} in every position that was tried. If its cells hold "
                'other values than 0, 1 and 2, say so, as in `board: {symbols: [" ", x, o]}`'
            )
        elif self._stated.symbols:
            return
        elif self.best.call.form is Form.BOARD_ALONE:
            self._find_the_favoured_side()
        elif self._matters(symbols=self.best.call.layout.swapped()):
            self._ask_for_the_side("it does not treat the two pieces alike")

    def _with_minus_one_if_expected(self) -> Trial | None:
        """It ignores a 2 and not a -1; or only with -1 is one side's gain the other's loss."""
        if self.best.call.form is Form.KAGGLE or not self.is_repeatable:
            return None
        signed = self._try_with(symbols=(0, 1, -1))
        if signed.is_like(self.best) or not signed.is_sound:
            return None
        ignores_two = not self._matters(symbols=(0, 1, 7))
        if ignores_two or (self._is_zero_sum(signed) and not self._is_zero_sum(self.best)):
            return signed
        return None

    def _is_zero_sum(self, trial: Trial) -> bool:
        turned = [trial.call.tried(leaf.with_sides_swapped()) for leaf in self.leaves]
        return trial.is_like(Trial(trial.call, turned), sign=-1)

    def _find_the_favoured_side(self) -> None:
        layout, votes = self.best.call.layout, []
        call = self._call(Form.BOARD_ALONE, layout, self._as_written())
        for leaf in won_positions(self._game):
            good, bad = (call.tried(each) for each in (leaf, leaf.with_sides_swapped()))
            if good is not None and bad is not None and good != bad:
                votes.append(good > bad)
        share = np.mean(votes) if len(votes) >= _LEAST_VOTES else 0.5
        if share <= 1 - _CLEAR_MAJORITY:
            self.best = self._try_with(symbols=layout.swapped())
        elif share < _CLEAR_MAJORITY:
            self._ask_for_the_side("trials do not show which side it favours")
            return
        self.remarks.append(f"it was found to favour {self.best.call.layout.piece}")

    def _ask_for_the_side(self, why: str) -> None:
        layout = self.best.call.layout
        ways = ([0, layout.piece, layout.opponent], list(layout.swapped()))
        self.notices.append(
            f"{why}, and arena has assumed that its own piece is {layout.piece}. Say which with "
            f"`board: {{symbols: {ways[0]}}}` or `{ways[1]}`"
        )


def _best_of(trials: list[Trial]) -> Trial:
    return min(trials, key=lambda trial: (not trial.is_sound, trial.failures))


def _is_named(function: Callable[..., Any], argument: int, pattern: str) -> bool:
    with contextlib.suppress(ValueError, IndexError):
        name = list(inspect.signature(function).parameters)[argument]
        return bool(re.search(pattern, name.lower()))
    return False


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
