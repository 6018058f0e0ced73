"""A heuristic of a board: as tables if it can be traced, else compiled, else interpreted."""

import contextlib
import hashlib
import math
from typing import Any

from arena.agent.user_code import HeuristicUse, Observed
from arena.common.errors import HeuristicError, InputError
from arena.games import Position
from arena.native import cache
from arena.usercode.care import silenced
from arena.usercode.definitions import Definitions

from ..heuristics.registry import WayToTheLeaf
from .base import UserHeuristic
from .calling.call import FAILURES, Call
from .calling.reading import OWN_FORM, UDACITY_FORM, Built, Reading
from .calling.replay import Replica
from .finding.describing import in_words
from .finding.samples import positions
from .finding.saving import reading_for
from .loading import Found, load
from .python_chess.direct import ChessDirect
from .python_chess.lookup import ChessLookup, sum_of_squares
from .request import Request
from .running.direct import Direct
from .running.inputs import Inputs
from .running.lookup import Lookup
from .running.tables import AnyInputs, Traced, traced

_SMALLEST_FRACTION_IN_0_2 = 256


class BoardHeuristic(UserHeuristic):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._reading = reading = self._reading_in(self._loaded)
        self._words = in_words(reading, self._loaded, request.game)
        call, first_scores = self._first_calls(self._loaded, reading)
        self._calls = [call] * 2
        self._refuse_doubts(but_for=self._globals_that_are_set())
        with silenced(), self.watching():
            found = self._traced()
        if not request.game.is_chess:  # which no earlier release had
            self._note_changes(found, first_scores)
        way = self._choose_a_way(found)
        if way == "interpreted" and reading.takes_a_side:
            self._give_each_seat_a_copy()
        self.use = HeuristicUse(self._label, self._words, way, found.refusal)
        self.needs_python = way != "tables"
        self._mention_a_guessed_board()

    def follow(self, way: WayToTheLeaf) -> None:
        if self._reading.is_carried or self._reading.is_of_python_chess:
            self._direct.way_to_the_leaf = way

    def failure(self, position: Position, searcher: int) -> InputError:
        error = super().failure(position, searcher)
        if self._reading.arguments == OWN_FORM and not self._request.weights.size:
            cure = "If those are not its arguments, list them under `arguments`"
            return HeuristicError(f"{error}. {cure}")
        return error

    def _how_it_fails(self, position: Position, searcher: int) -> str:
        leaf = self._reading.leaf_at(position, searcher)
        return self._calls[searcher - 1].failure(leaf)

    def _reading_in(self, found: Found) -> Reading:
        """Find the reading, unwatched, since the files that this looks through are not data."""
        try:
            with silenced():
                return reading_for(found, self._request)
        except InputError as error:
            raise InputError(f"the heuristic {self._label}: {error}") from None

    def _globals_that_are_set(self) -> set[str]:
        owner, board = self._reading.owner, self._reading.board
        if not isinstance(owner, Built):
            return set()
        rules = dict(board.rule.rules) if isinstance(board, Replica) else {}
        return {name for name, _ in (*owner.attributes, *getattr(rules.get("game"), "rules", ()))}

    def _traced(self) -> Traced:
        request = self._request
        self._key = request.key_as_written(), self._loaded.data(), self._words
        if self._reading.is_carried:
            return Traced([], [], refusal="it reads what depends on the order of the moves")
        if getattr(self._reading.board, "kind", None):
            return Traced([], [], refusal="its board is of a class of its own")
        if request.run_as != "auto":
            return Traced([], [])
        definitions = Definitions(self._loaded.code.trees)
        variant = request.constants, request.weights.tolist()
        return traced(self._calls[0], self._inputs(), definitions, self._key, variant)

    def _inputs(self) -> AnyInputs:
        if not self._reading.is_of_python_chess:
            return Inputs.of(self._request.game)
        from .python_chess.inputs import ChessInputs  # which imports python-chess

        return ChessInputs(self._request.game)

    def _choose_a_way(self, found: Traced) -> Any:
        """Set the evaluator, and name its way."""
        if self._reading.is_of_python_chess:
            return self._choose_a_way_in_chess(found)
        request, direct = self._request, Direct(self._calls)
        self._direct: Direct | ChessDirect = direct
        if found.programs:
            self._lookup: object = Lookup(found, self._reading, request.game, direct, self.watching)
            self.evaluator = self._lookup.evaluator
            return "tables"
        scorer = None if request.run_as == "interpreted" else self._compiled(found.refusal, direct)
        self.evaluator = direct.evaluator(scorer)
        return "compiled" if scorer else "interpreted"

    def _choose_a_way_in_chess(self, found: Traced) -> Any:
        """Choose tables or the interpreter, since Numba compiles nothing on python-chess."""
        self._direct = direct = ChessDirect(self._calls)
        if found.programs:
            self._lookup = lookup = ChessLookup(found, self._reading, direct, self.watching)
            self.evaluator = sum_of_squares(found, self._reading) or lookup.evaluator
            return "tables"
        if found.refusal:
            self._warn_that_it_is_slow(found.refusal)
        self.evaluator = direct.evaluator()
        return "interpreted"

    def _give_each_seat_a_copy(self) -> None:
        """Load the function again for the second seat, since it may cache scores for one side."""
        other = load(self._request, copy=1)
        self._calls[1], _ = self._first_calls(other, self._reading_in(other))

    def _first_calls(self, found: Found, reading: Reading) -> tuple[Call, list[float]]:
        """Score two positions, so that the function reads any data that it loads at first use."""
        request, scores = self._request, []
        with silenced(), self.watching(), found.as_a_program():
            call = Call(found.function, reading, request.game, request.weights)
            for seat, position in enumerate(positions(request.game)[:2], 1):
                with contextlib.suppress(*FAILURES):
                    scores.append(call(reading.leaf_at(position, seat)))
        return call, scores

    def _note_changes(self, found: Traced, scores: list[float]) -> None:
        """Give it another key, if release 0.2 may have stored games that are not its own."""
        changes, reading = set(), self._reading
        if reading.differs_from_0_2:
            how = hashlib.sha256(self._words.encode()).hexdigest()
            changes.add(f"its heuristic is now called in another way\n{how}")
        had_fractions = any(math.isfinite(s) and s * _SMALLEST_FRACTION_IN_0_2 % 1 for s in scores)
        was_probed = self._request.run_as == "auto" and reading.arguments != UDACITY_FORM
        if was_probed and not had_fractions and not found.is_a_sum_of_lines:
            changes.add("its heuristic was sped up in a way that was not proven")
        self._observed = Observed(changes=frozenset(changes))

    def _compiled(self, why_no_tables: str, direct: Direct) -> int | None:
        """Give the address of a scorer. A refusal is kept on disk too, for every variant."""
        if (refusal := cache.read("refusal", self._key)) is None:
            from .running.compiling import NotCompiled, Scorer  # which imports all of Numba

            try:
                is_kept = not self._request.constants
                self._scorer = Scorer(self._calls[0], self._loaded.code, is_kept_on_disk=is_kept)
                with silenced(), self.watching():
                    self._scorer.check(direct)
                return self._scorer.address
            except NotCompiled as reason:
                cache.write("refusal", self._key, refusal := str(reason).encode())
        self._warn_that_it_is_slow(". ".join(filter(None, (why_no_tables, refusal.decode()))))
        return None

    def _warn_that_it_is_slow(self, reason: str) -> None:
        self.notices.append(f"{self._label} runs interpreted, and much slower, because {reason}")

    def _mention_a_guessed_board(self) -> None:
        game = self._request.game
        if game.files and (guess := game.start.rules.guess) and self._reading.recolours:
            told = guess.for_a_heuristic(game.name)
            self.use = self.use._replace(call=f"{self.use.call} ({told})")
