"""A heuristic of a board: as tables if it is a sum, else compiled, else interpreted."""

import contextlib
from typing import Any

from arena.agent.user_code import HeuristicUse, Observed, RunFacts
from arena.common.errors import InputError, warn_once
from arena.games import Position
from arena.native import cache

from .base import UserHeuristic
from .checks import check_a_game, checked_tables, drop_for_good, why_dropped
from .detection import Detection
from .direct import Direct
from .forms import Form, silenced
from .loading import Found, load
from .lookup import Lookup
from .request import Request
from .samples import Leaf, samples
from .tables import NotASum


class BoardHeuristic(UserHeuristic):
    def __init__(self, request: Request, facts: RunFacts) -> None:
        super().__init__(request, facts)
        self._lookup: Lookup | None = None
        self._tables_name = request.tables_name()
        with silenced(), self.watching():
            self._detect()
            way, why_no_tables = self._choose_a_way()
        remarks = "".join(f" ({remark})" for remark in self._found.remarks)
        self.use = HeuristicUse(self._label, self._call.in_words() + remarks, way, why_no_tables)
        self._mention_a_guessed_board()

    def fill_ahead(self, deadline: float) -> None:
        if self._lookup:
            with silenced(), self.watching():
                self._tables.fill_ahead([leaf for _, leaf in samples(self._request.game)], deadline)

    def new_move(self) -> None:
        if self._lookup:
            self._lookup.new_move()

    def check_searches(self, nodes: int) -> bool:
        if not self._lookup:
            return True
        try:
            with silenced(), self.watching():
                check_a_game(self._tables, self._lookup.take_samples(), nodes)
            self._refuse_late_data()
        except NotASum as reason:
            self._observed = self._observed.plus(drop_for_good(self._tables_name, str(reason)))
            warn_once(
                f"the tables of {self._label} differ from the function itself, so they are dropped "
                "for good, and all that used them is done again"
            )
            return False
        return True

    def failure(self, position: Position, searcher: int) -> InputError:
        error = super().failure(position, searcher)
        if self._call.form is Form.OURS and not self._call.weights.size:
            hint = "If it takes a piece and an argument of your own, give that a default: depth=0"
            return InputError(f"{error}. {hint}")
        return error

    def _how_it_fails(self, position: Position, searcher: int) -> str:
        return self._call.failure(Leaf.of(position, searcher))

    def _detect(self) -> None:
        _, constants, game, weights, layout, _ = self._request
        try:
            found = Detection(self._loaded, self._as_written, layout, game, weights)
        except InputError as error:
            raise InputError(f"the heuristic {self._label}: {error}") from None
        self._found, self._call = found, found.best.call
        self._direct = Direct(self._call)
        if self._call.sides:
            self._observed = Observed(changes=frozenset(["its heuristic is now told its side"]))
        self.notices += [f"{self._label}: {notice}" for notice in found.notices]
        # For the disk: all that its scores can depend on. They themselves cover what is unseen.
        self._data = data = self._data_so_far()
        code = (self._request.digest(), self._facts.digests, data, constants, weights.tolist())
        self._key = (code, game.name, game.version, self._call.in_words(), found.best.scores)

    def _data_so_far(self) -> list[str]:
        opened, code = self._loaded.code.opened, self._loaded.code.digests
        return [*(d for file, d in opened.data().items() if file not in code), *opened.values()]

    def _refuse_late_data(self) -> None:
        """Tables on the disk would outlast a change to what it reads only in rare positions."""
        if self._data_so_far() != self._data:
            reason = "it reads a file or a variable only in some positions"
            drop_for_good(self._tables_name, reason)
            raise NotASum(reason)

    def _as_written(self) -> Found:
        with contextlib.suppress(InputError):  # it may need its constants to load at all
            return load(self._request._replace(constants={}))
        return self._loaded

    def _choose_a_way(self) -> tuple[Any, str]:
        """Sets the evaluator. Gives the way, and why it is not tables."""
        run_as, why = self._request.run_as, ""
        may_be_a_sum = self._call.form is not Form.UDACITY and not self._call.sides
        if run_as == "auto" and may_be_a_sum and self._found.leaves:
            try:
                self._use_tables()
                return "tables", ""
            except NotASum as reason:
                why = str(reason)
        scorer = None if run_as == "interpreted" else self._compiled()
        self.evaluator = self._direct.evaluator(scorer)
        return "compiled" if scorer else "interpreted", why

    def _use_tables(self) -> None:
        game, found, name = self._request.game, self._found, self._tables_name
        reason = why_dropped(name)
        if reason is not None or name in self._facts.observed.wrong_tables:
            raise NotASum(f"in play, {reason or 'they differed from it'}")
        if not found.is_repeatable:
            raise NotASum("it scores the same position differently when asked again")
        turned = (leaf._replace(to_move=3 - leaf.to_move) for leaf in found.leaves)
        by_turn = (
            self._call.form is Form.OURS and [*map(self._call.tried, turned)] != found.best.scores
        )
        self._tables = checked_tables(self._call.tried, game, self._key, by_turn=by_turn)
        self._refuse_late_data()
        self._lookup = Lookup(self._tables, game, self._direct)
        self.evaluator = self._lookup.evaluator
        self._observed = self._observed.plus(Observed(tables=frozenset([name])))

    def _compiled(self) -> int | None:
        """The address of a scorer that agrees with the function. A refusal is kept on disk too."""
        if (refusal := cache.read("refusal", self._key)) is None:
            from .compiling import NotCompiled, Scorer  # which imports all of Numba's compiler

            try:
                self._scorer = Scorer(self._call, self._loaded.code.files)
                if self._found.is_repeatable:
                    self._scorer.check(self._direct)
                return self._scorer.address
            except NotCompiled as reason:
                cache.write("refusal", self._key, refusal := str(reason).encode())
        self.notices.append(
            f"{self._label} runs interpreted, and much slower, because {refusal.decode()}"
        )
        return None

    def _mention_a_guessed_board(self) -> None:
        game = self._request.game
        if game.files and (guess := game.start.rules.guess) and not self._call.sides:
            told = guess.for_a_heuristic(game.name)
            if guess.is_doubtful:
                self.notices.append(f"{self._label} {told}")
            else:
                self.use = self.use._replace(call=f"{self.use.call} (it {told})")
