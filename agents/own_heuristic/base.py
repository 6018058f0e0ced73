"""What a search needs of a user's heuristic, whatever that is given."""

from abc import ABC, abstractmethod
from collections.abc import Collection

from arena.agent.user_code import HeuristicUse, Observed
from arena.common.errors import HeuristicError, InputError
from arena.games import Position

from ..heuristics.registry import Evaluator, WayToTheLeaf
from .jitted import unjitted
from .loading import load
from .request import Request


class UserHeuristic(ABC):
    evaluator: Evaluator
    use: HeuristicUse
    needs_python = True

    def __init__(self, request: Request) -> None:
        self._request, self._label = request, request.label
        self._loaded = load(request)
        self.watching = self._loaded.code.opened.watching  # for whatever calls the function
        self._observed = Observed()  # but for its files
        self.notices: list[str] = []
        self._is_opaque = request.source.is_opaque(but_for=["sqlite3"])  # which says what it opens

    @property
    def observed(self) -> Observed:
        opened, unseen = self._loaded.code.opened, {"files", "variables"} if self._is_opaque else ()
        read, written, variables = map(frozenset, (opened.read, opened.written, opened.variables))
        seen = Observed(read, written, variables=variables, unseen=frozenset(unseen))
        return self._observed.plus(seen)

    def follow(self, way: WayToTheLeaf) -> None:  # noqa: B027
        """Learn how to ask the search for the way to the position that it is scoring."""

    def failure(self, position: Position, searcher: int) -> InputError:
        """Run it again where it failed, to learn why."""
        with unjitted(self._loaded.code.namespaces):
            what = self._how_it_fails(position, searcher)
        return HeuristicError(
            f"the heuristic {self._label} {what} in the position {position.in_brief()!r}. "
            f"It was called as {self.use.call}"
        )

    @abstractmethod
    def _how_it_fails(self, position: Position, searcher: int) -> str: ...

    def _refuse_doubts(self, but_for: Collection[str] = ()) -> None:
        """Stop if its file has not got as far as setting what it reads. Warn of other doubts."""
        doubts = [doubt for doubt in self._loaded.doubts if doubt.name not in but_for]
        if certain := [doubt for doubt in doubts if doubt.is_certain]:
            raise InputError(f"the heuristic {self._label}: {certain[0].text}")
        self.notices += dict.fromkeys(f"{self._label}: {doubt.text}" for doubt in doubts)
