"""A user's heuristic as an agent has it: loaded when first needed, and watched."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from time import time_ns
from typing import Any

from arena.agent.user_code import Observed, UserCode
from arena.common.errors import InputError
from arena.games import Position

from ..heuristics import Evaluator, Scoring
from ..heuristics.registry import WayToTheLeaf
from .base import UserHeuristic
from .calling.call import Call
from .finding.nearby import nearby_files, related_files
from .request import Request


class OwnScoring(Scoring, UserCode):
    def __init__(self, request: Request) -> None:
        self.user_code, self.label = self, f"the heuristic {request.label}"
        self.home, self.files = request.source.home, request.source.files()
        self._request = request
        self._heuristic: UserHeuristic | None = None
        self._nodes_so_far: Callable[[], int] | None = None  # once a search is using it

    def identity(self) -> dict[str, Any]:
        return {"heuristic": self._request.identity()}

    def evaluator(self) -> Evaluator:
        # Reading a config builds an agent too, and needs neither of these.
        from .heuristic import BoardHeuristic
        from .of_a_state import StateHeuristic

        kind = BoardHeuristic if self._request.game.has_cells else StateHeuristic
        self._heuristic = heuristic = kind(self._request)
        self.use, self.notices = heuristic.use, tuple(heuristic.notices)
        self.needs_python = heuristic.needs_python
        return heuristic.evaluator

    def follow(self, nodes_so_far: Callable[[], int], way: WayToTheLeaf) -> None:
        self._nodes_so_far = nodes_so_far
        self._loaded.follow(way)

    def searching(self) -> contextlib.AbstractContextManager[None]:
        return self._loaded.watching()

    def failure(self, position: Position, searcher: int) -> InputError:
        return self._loaded.failure(position, searcher)

    def contexts(self) -> Iterator[list[Path]]:
        if file := self._request.source.file:
            nearby = nearby_files(Path(file))
            yield from (files for files in (related_files(Path(file), nearby), nearby) if files[1:])

    def progress(self) -> int:
        if self._nodes_so_far and self.needs_python:
            return self._nodes_so_far() + Call.count
        return Call.count if Call.is_under_way else time_ns()  # loading may take any time

    def _seen(self) -> Observed:
        return self._heuristic.observed if self._heuristic else Observed()

    @property
    def _loaded(self) -> UserHeuristic:
        assert self._heuristic
        return self._heuristic
