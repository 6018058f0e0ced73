"""The Python side of the compiled search: its memory, its budget and its failures."""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from arena.agent.options import order_ranks
from arena.games import Game, Position
from arena.native.memory import address_of, untouched_zeros
from arena.native.moveset import MAX_MOVES, NO_MOVE

from ..alarm import Alarm
from ..heuristics import Evaluator
from .endgame import ENDGAMES
from .evaluation import static_move_score, static_score
from .options import MinimaxOptions
from .search import score_move
from .table import new_table
from .workspace import SIDES, UNLIMITED, WORKSPACE, Workspace

_COUNTS = ("nodes", "horizons", "draws", "cutoffs", "table_hits", "table_collisions")


class OutOfBudget(Exception):
    """The time or the nodes ran out, or the search was interrupted."""


class Searcher:
    def __init__(
        self,
        game: Game,
        options: MinimaxOptions,
        evaluator: Evaluator,
        failure: Callable[[Position, int], Exception],
    ) -> None:
        """`failure` explains a heuristic's NaN, given the position and the searching player."""
        self._options, self._evaluator, self._failure = options, evaluator, failure
        self._table: np.ndarray[Any, Any] | None = None
        memory = np.zeros(1, WORKSPACE)
        self._address = address_of(memory)
        work: Workspace = memory[0]
        self.work, self._root_line = work, work["lines"][0].data
        work["heuristic"] = evaluator.address
        work["heuristic_tables"] = [address_of(table) for table in evaluator.tables]
        work["pruning"] = options.pruning
        # Null windows need the table's good first moves, and its memory when they search again.
        self.scouting = work["scouting"] = options.pruning and options.table != "none"
        work["keep_deeper"] = options.table == "deeper"
        work["best_first"] = best_first = options.move_order == "best_first"
        work["use_killers"], work["use_history"] = options.killers, options.history
        order = "left_to_right" if best_first else options.move_order
        ranks = np.array(order_ranks(game, order))
        work["natural_order"] = bool((np.diff(ranks) > 0).all()) and not options.history
        # All below 1, so that a single cut-off in the history outweighs them.
        self._usual_priority = -ranks / (2 * MAX_MOVES)
        rows = SIDES + best_first * (options.plies + 1)
        self._priorities = untouched_zeros((rows, len(ranks)), np.float64)
        self._priorities[:SIDES] = self._usual_priority
        work["priorities"], work["row_bytes"] = (
            address_of(self._priorities),
            self._priorities[0].nbytes,
        )

    def compile(self, start: Position) -> None:
        """Compile every kernel that a move may need, before any clock runs."""
        game = start.game
        self._score_move = game.kernel(score_move, 0, 0, 1, 0.0, 0.0)
        if "best_first" in (self._options.move_order, self._options.tie_break):
            self._static_move_score = game.kernel(static_move_score, 0, 0)
        if self._options.endgame:
            self.endgame = ENDGAMES[game.family](game, self.work)

    def new_game(self) -> None:
        if self._options.table != "none":
            self.free_table()
            self._table = new_table(self._options.table_mb)
            self.work["table"], self.work["table_entries"] = (
                address_of(self._table),
                len(self._table),
            )

    def free_table(self) -> None:
        """Until the next game, any search goes without."""
        self.work["table"] = self.work["table_entries"] = 0
        self._table = None

    def new_move(self, position: Position) -> None:
        work = self.work
        for count in _COUNTS:
            work[count] = 0
        work["generation"], work["seat"] = len(position.history), position.to_move
        if self._options.killers:
            work["killers"] = NO_MOVE
        if self._options.history:
            self._priorities[:SIDES] = self._usual_priority

    def budget(self, nodes: int | None = None, seconds: float | None = None) -> Alarm:
        """For a `with`."""
        self.work["node_limit"] = nodes or UNLIMITED
        # The search holds no GIL and polls its limit, so an alarm can stop it within microseconds.
        return Alarm(seconds, self.stop)

    @contextlib.contextmanager
    def fixed_horizon(self, horizon_score: int) -> Iterator[None]:
        """Search as if every unfinished line were worth this to the searcher."""
        self.work["heuristic"], self.work["horizon_score"] = 0, horizon_score
        try:
            yield
        finally:
            self.work["heuristic"], self.work["horizon_score"] = self._evaluator.address, 0

    def stop(self) -> None:
        self.work["node_limit"] = 0

    @property
    def exhausted(self) -> bool:
        return bool(self.work["nodes"] >= self.work["node_limit"])

    def count_root(self) -> None:
        if self.exhausted:
            raise OutOfBudget
        self.work["nodes"] += 1

    def score(
        self, position: Position, move: int, depth: int, alpha: float, beta: float = math.inf
    ) -> float:
        score = self._score_move(position.state, move, self._address, depth, alpha, beta)
        if not math.isnan(score):
            return score
        # Only a failed heuristic leaves a line that runs all the way to the horizon.
        if len(line := self.line()) < depth:
            raise OutOfBudget
        raise self._failure(functools.reduce(Position.after, line, position), position.to_move)

    def line(self) -> list[int]:
        """The best line of the move scored last, if that beat alpha."""
        return list(itertools.takewhile(NO_MOVE.__ne__, self._root_line))

    def static(self, position: Position) -> float | None:
        """None if the heuristic fails: it need not expect a position that no search ends in."""
        last_move = position.history[-1] if position.history else NO_MOVE
        score = position.game.kernel(static_score, 0, 0)(position.state, self._address, last_move)
        return None if math.isnan(score) else score

    def best_first(self, position: Position) -> list[int]:
        state, address = position.state, self._address
        scores = {move: self._static_move_score(state, address, move) for move in position.legal}
        for move in (move for move, score in scores.items() if math.isnan(score)):
            raise self._failure(position.after(move), position.to_move)
        return sorted(scores, key=lambda move: -scores[move])
