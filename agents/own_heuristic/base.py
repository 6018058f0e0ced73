"""What a search needs of a user's heuristic, whatever that is given."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from arena.agent.base import HeuristicUse, Observed, RunFacts
from arena.common.errors import InputError
from arena.games import Game, Position

from ..heuristics.registry import Evaluator, Floats
from .jitted import check_bounds, unjitted
from .layout import Layout
from .loading import load
from .source import Source


class Request(NamedTuple):
    """All that an agent says of its heuristic."""

    source: Source
    game: Game
    weights: Floats
    layout: Layout
    run_as: str
    facts: RunFacts


class UserHeuristic(ABC):
    evaluator: Evaluator
    use: HeuristicUse

    def __init__(self, request: Request) -> None:
        self._request, self._label = request, request.source.label
        self._loaded = load(request.source, request.game)
        check_bounds(self._loaded.namespaces)
        self.watching = self._loaded.opened.watching  # for whatever calls the function
        self._observed = Observed()  # of its tables
        self.notices = [f"{self._label}: {notice}" for notice in self._loaded.notices]

    @property
    def observed(self) -> Observed:
        return self._observed.plus(self._loaded.observed)

    def fill_ahead(self, deadline: float) -> None:  # noqa: B027
        """Spare the searches some work, until `monotonic` gets there."""

    def new_move(self) -> None:  # noqa: B027
        """A search begins."""

    def check_searches(self, nodes: int) -> bool:
        """Those since the last time. False if they may be wrong: then this is of no more use."""
        return True

    def failure(self, position: Position, searcher: int) -> InputError:
        """Run it again where it failed, to learn why."""
        with unjitted(self._loaded.namespaces):
            what = self._how_it_fails(position, searcher)
        return InputError(
            f"the heuristic {self._label} {what} in the position {str(position)!r}. "
            f"It was called as {self.use.call}"
        )

    @abstractmethod
    def _how_it_fails(self, position: Position, searcher: int) -> str: ...
