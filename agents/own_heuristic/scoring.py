"""A user's heuristic as an agent has it: loaded when first needed, and watched."""

import contextlib
import functools
from collections.abc import Callable
from time import monotonic, time_ns
from typing import Any

from arena.agent.user_code import Observed, UserCode
from arena.common.errors import InputError
from arena.games import Position

from ..heuristics import Evaluator, Scoring
from .base import UserHeuristic
from .checks import why_dropped
from .forms import Call
from .heuristic import BoardHeuristic
from .of_a_state import StateHeuristic
from .request import Request

_SECONDS_TO_PREPARE = 6.5  # compiling included; filling tables gets what is left


class OwnScoring(Scoring, UserCode):
    def __init__(self, request: Request) -> None:
        self.user_code, self.label = self, f"the heuristic {request.label}"
        self.home, self.files = request.source.home, request.source.files()
        self._request = request
        self._heuristic: UserHeuristic | None = None
        self._observed = Observed()  # of every one that it has loaded
        self._nodes_so_far: Callable[[], int] | None = None  # while a search is using it

    def identity(self) -> dict[str, Any]:
        return {"heuristic": self._request.identity()}

    def evaluator(self) -> Evaluator:
        self._started = monotonic()
        facts = self.facts._replace(observed=self.facts.observed.plus(self._observed))
        kind = BoardHeuristic if self._request.game.has_cells else StateHeuristic
        self._heuristic = heuristic = kind(self._request, facts)
        self.use, self.notices = heuristic.use, tuple(heuristic.notices)
        return heuristic.evaluator

    def get_ready(self, nodes_so_far: Callable[[], int], *, is_deep: bool) -> None:
        if is_deep or self.facts.time_limit:
            self._loaded.fill_ahead(self._started + _SECONDS_TO_PREPARE)
        self._nodes_so_far = nodes_so_far

    def searching(self) -> contextlib.AbstractContextManager[None]:
        self._loaded.new_move()
        return self._loaded.watching()

    def was_right(self, nodes: int) -> bool:
        if not self._loaded.check_searches(nodes):
            self._observed, self._nodes_so_far = self._seen(), None
        return self._nodes_so_far is not None

    def failure(self, position: Position, searcher: int) -> InputError:
        return self._loaded.failure(position, searcher)

    def progress(self) -> int:
        if self._nodes_so_far:
            return self._nodes_so_far() + Call.count
        return Call.count if Call.is_under_way else time_ns()  # loading may take any time

    def _seen(self) -> Observed:
        seen = self._observed.plus(self._heuristic.observed) if self._heuristic else self._observed
        if self._request.run_as == "auto" and why_dropped(self._tables_name) is not None:
            return seen.plus(Observed(wrong_tables=frozenset([self._tables_name])))
        return seen

    @functools.cached_property
    def _tables_name(self) -> str:
        return self._request.tables_name()

    @property
    def _loaded(self) -> UserHeuristic:
        assert self._heuristic
        return self._heuristic
