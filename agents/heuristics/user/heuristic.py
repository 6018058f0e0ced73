"""A heuristic of a board: as tables if it is a sum, else compiled, else interpreted."""

import itertools
import math
from typing import Any

from arena.agent.base import HeuristicUse, Observed
from arena.errors import InputError, warn_once
from arena.games import Position
from arena.native import cache

from .base import Request, UserHeuristic
from .detection import Detection
from .direct import Direct
from .forms import OURS, UDACITY, silenced
from .loading import digests, files_opened
from .lookup import Lookup
from .samples import Leaf, samples
from .tables import NotASum, Tables
from .terms import LONGEST_LINE, has_short_lines, terms_to_try

_EARLY_CHECKS = 5000  # until so many have passed, every sample is checked
_LEAST_CHECKS, _NODES_A_CHECK = 16, 50_000  # of a game, from then on
_CHECKS_BETWEEN_SAVES = 500
_ROUNDING = 1e-6


def dropped_tables(name: str) -> Observed:
    """What any run on this machine has found of them."""
    return Observed(wrong_tables=frozenset([] if cache.read_note(name) is None else [name]))


class BoardHeuristic(UserHeuristic):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        source, game, weights = request.source, request.game, request.weights
        self._lookup: Lookup | None = None
        self._tables_name = source.tables_name(game)
        with silenced():
            try:
                with files_opened(source.home) as opened:
                    self._found = found = Detection(self._loaded, request.layout, game, weights)
            except InputError as error:
                raise InputError(f"the heuristic {self._label}: {error}") from None
            self._call, self._direct = found.call, Direct(found.call, weights)
            # All that its scores can depend on. Its scores themselves cover what cannot be seen.
            data = [*self._loaded.data.values(), *digests(source.home, opened).values()]
            settings = (source.constants, weights.tolist(), found.call.in_words())
            rules = (game.name, game.version)
            self._key = (
                source.digest(),
                request.facts.digests,
                data,
                settings,
                rules,
                found.scores,
            )
            way, why = self._choose_a_way()
        self.notices += [f"{self._label}: {notice}" for notice in found.notices]
        remarks = "".join(f" ({remark})" for remark in found.remarks)
        self.use = HeuristicUse(self._label, found.call.in_words() + remarks, way, why)
        self._mention_a_guessed_board()

    def fill_ahead(self, deadline: float) -> None:
        if self._lookup:
            with silenced():
                self._tables.fill_ahead([leaf for _, leaf in samples(self._request.game)], deadline)

    def new_move(self) -> None:
        if self._lookup:
            self._lookup.new_move()

    def is_still_exact(self, nodes: int) -> bool:
        if not (lookup := self._lookup):
            return True
        tables, checks_before = self._tables, self._tables.checks
        most = None if tables.checks < _EARLY_CHECKS else _LEAST_CHECKS + nodes // _NODES_A_CHECK
        try:
            if lookup.doubt:
                raise NotASum(lookup.doubt)
            with silenced():
                for leaf, score in itertools.islice(lookup.take_samples(), most):
                    tables.check(leaf, score)
                    tables.checks += 1
        except NotASum as reason:
            self._drop_tables(str(reason))
            return False
        passed_a_mark = (
            len({n // _CHECKS_BETWEEN_SAVES for n in (checks_before, tables.checks)}) > 1
        )
        if tables.is_worth_saving or (passed_a_mark and most is None):
            tables.save()
        return True

    def _drop_tables(self, reason: str) -> None:
        cache.write_note(self._tables_name, reason)
        self.observed = self.observed.plus(Observed(wrong_tables=frozenset([self._tables_name])))
        warn_once(
            f"the tables of {self._label} differ from the function itself, so they are dropped "
            "for good, and all that used them is done again"
        )

    def _how_it_fails(self, position: Position, searcher: int) -> str:
        return self._call.failure(Leaf.of(position, searcher), self._request.weights)

    def _score(self, leaf: Leaf) -> float | None:
        return self._call.tried(leaf, self._request.weights)

    def _choose_a_way(self) -> tuple[Any, str]:
        """Sets the evaluator. Gives the way, and why it is not tables."""
        run_as, why = self._request.run_as, ""
        if run_as == "auto" and self._call.form is not UDACITY and self._found.leaves:
            try:
                self._use_tables()
                return "tables", ""
            except NotASum as reason:
                why = str(reason)
        scorer = None if run_as == "interpreted" else self._compiled()
        self.evaluator = self._direct.evaluator(scorer)
        return "compiled" if scorer else "interpreted", why

    def _use_tables(self) -> None:
        request = self._request
        reason = cache.read_note(self._tables_name)  # from any run on this machine
        if reason is not None or self._tables_name in request.facts.observed.wrong_tables:
            raise NotASum(f"in play, {reason or 'they differed from it'}")
        self._tables = tables = self._checked_tables()
        self._lookup = Lookup(tables, request.game, self._direct)
        self.evaluator = self._lookup.evaluator
        self.observed = self.observed.plus(Observed(tables=frozenset([self._tables_name])))

    def _checked_tables(self) -> Tables:
        game, found = self._request.game, self._found
        leaves = [sample.leaf for sample in samples(game)]
        turned = (leaf._replace(to_move=3 - leaf.to_move) for leaf in found.leaves)
        by_turn = self._call.form is OURS and list(map(self._score, turned)) != found.scores
        candidates = [
            Tables(self._score, terms, leaves[0], self._key, by_turn=by_turn)
            for terms in terms_to_try(game, [leaf.board for leaf in leaves])
        ]
        if saved := next((tables for tables in candidates if tables.load()), None):
            return saved
        reason = "its board is too large"
        for tables in candidates:
            try:
                for leaf in leaves:
                    tables.check(leaf)
            except NotASum as error:
                reason = str(error)
            else:
                tables.save()
                return tables
        if not has_short_lines(game):
            reason = f"it is no sum over cells, and lines here have over {LONGEST_LINE} cells"
        raise NotASum(reason)

    def _compiled(self) -> int | None:
        """The address of a scorer that agrees with the function. A refusal is kept on disk too."""
        reason = cache.read("refusal", self._key)
        if reason is None:
            from .compiling import NotCompiled, compile_scorer  # which imports all of Numba

            try:
                self._scorer = compile_scorer(self._call, self._loaded.files)
                self._check_compiled()
                return int(self._scorer.code.address)
            except NotCompiled as refusal:
                cache.write("refusal", self._key, reason := str(refusal).encode())
        self.notices.append(
            f"{self._label} runs interpreted, and much slower, because {reason.decode()}"
        )
        return None

    def _check_compiled(self) -> None:
        from .compiling import NotCompiled

        compiled_score = self._direct.compiled_score(self._scorer.code.address)
        pairs = [
            (compiled_score(each.leaf), self._score(each.leaf))
            for each in samples(self._request.game)
        ]
        differing = [(a, b) for a, b in pairs if b is not None and a != b and not math.isnan(a)]
        if not differing or not self._found.is_repeatable():
            return
        if not all(math.isclose(*pair, rel_tol=_ROUNDING, abs_tol=_ROUNDING) for pair in differing):
            raise NotCompiled(
                f"it gives {differing[0][0]:.15g} once compiled, and {differing[0][1]:.15g} as "
                "Python. Compiled integers have 64 bits, and variables outside it never change"
            )
        cure = "NumPy adds fractions in another order. Add them in a loop, or use whole numbers"
        # Release 0.1 compiled such a function, and its games must stay the same.
        if self._call.form is not OURS or self._scorer.needs_frozen_lists:
            raise NotCompiled(f"its last digits differ once compiled: {cure}")
        self.notices.append(
            f"{self._label} is compiled, and its last digits differ from Python's, which may break "
            f"a tie differently: {cure}"
        )

    def _mention_a_guessed_board(self) -> None:
        game = self._request.game
        if game.files and (guess := game.start.rules.guess):
            told = guess.for_a_heuristic(game.name)
            if guess.is_doubtful:
                self.notices.append(f"{self._label} {told}")
            else:
                self.use = self.use._replace(call=f"{self.use.call} (it {told})")
