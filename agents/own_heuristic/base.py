"""What a search needs of a user's heuristic, whatever that is given."""

from abc import ABC, abstractmethod

from arena.agent.user_code import HeuristicUse, Observed, RunFacts
from arena.common.errors import InputError
from arena.games import Position

from ..heuristics.registry import Evaluator
from .jitted import check_bounds, unjitted
from .loading import load
from .request import Request


class UserHeuristic(ABC):
    evaluator: Evaluator
    use: HeuristicUse

    def __init__(self, request: Request, facts: RunFacts) -> None:
        self._request, self._facts, self._label = request, facts, request.label
        self._loaded = load(request)
        check_bounds(self._loaded.code.namespaces)
        self.watching = self._loaded.code.opened.watching  # for whatever calls the function
        self._observed = Observed()  # of its tables
        self.notices = [f"{self._label}: {notice}" for notice in self._loaded.notices]
        self._is_opaque = request.source.is_opaque(but_for=["sqlite3"])  # which says what it opens

    @property
    def observed(self) -> Observed:
        opened, unseen = self._loaded.code.opened, {"files", "variables"} if self._is_opaque else ()
        read, written, variables = map(frozenset, (opened.read, opened.written, opened.variables))
        seen = Observed(read, written, variables=variables, unseen=frozenset(unseen))
        return self._observed.plus(seen)

    def fill_ahead(self, deadline: float) -> None:  # noqa: B027
        """Spare the searches some work, until `monotonic` gets there."""

    def new_move(self) -> None:  # noqa: B027
        """A search begins."""

    def check_searches(self, nodes: int) -> bool:
        """Those since the last time. False if they may be wrong: then this is of no more use."""
        return True

    def failure(self, position: Position, searcher: int) -> InputError:
        """Run it again where it failed, to learn why."""
        with unjitted(self._loaded.code.namespaces):
            what = self._how_it_fails(position, searcher)
        return InputError(
            f"the heuristic {self._label} {what} in the position {str(position)!r}. "
            f"It was called as {self.use.call}"
        )

    @abstractmethod
    def _how_it_fails(self, position: Position, searcher: int) -> str: ...
