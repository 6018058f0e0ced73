"""What both kinds of grading share: proving every move's result, and describing a blunder."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from arena.common.progress import Progress
from arena.config.roster import one_agent
from arena.games import Position, State, find_game
from arena.stats.accuracy import DRAW, LOSS, RESULT_NAMES, WIN, GradedMove, MoveResults, best_moves

_RESULTS = {name: result for result, name in RESULT_NAMES.items()}


class JudgeOptions(NamedTuple):
    """All that a worker needs to set up a judge."""

    game: str  # its reference
    nodes: int | None  # the solver's budget for one proof; None is its default


@functools.lru_cache(maxsize=1)
def solver_of(options: JudgeOptions) -> Any:
    game = find_game(options.game)
    return one_agent({"type": "solver", "nodes": options.nodes}, game).prepared(game)


def result_for(finished: Position, seat: int) -> int:
    if finished.winner is None:
        return DRAW
    return WIN if finished.winner == seat else LOSS


class Judge:
    """Proves the results of moves, starting afresh so that no proof depends on the worker."""

    def __init__(self, options: JudgeOptions) -> None:
        self._solver = solver_of(options)
        self._solver.start(seed=0, seat=1)
        self._known: dict[State, int | None] = {}

    def results(self, position: Position) -> MoveResults | None:
        """Give the proven result of every move, or None if any of them cannot be proven.

        Less would often do, but blunders are the easier to prove, and would be overcounted.
        """
        results = {}
        for move in position.legal:
            after = position.after(move)
            if (result := self._result(after)) is None:
                return None
            results[move] = result if after.to_move == position.to_move else -result
        return results

    def _result(self, position: Position) -> int | None:
        """Give a position's result for the side to move, if it can be proven."""
        if position.is_over:
            return result_for(position, position.to_move)
        if position.state not in self._known:
            outcome = self._solver.proven_outcome(position)
            self._known[position.state] = _RESULTS[outcome] if outcome else None
        return self._known[position.state]


class Blunder(NamedTuple):
    """A row of blunders.csv: a move that gave away a better result."""

    id: str  # of the game, if there was one
    agent: str
    ply: int
    position: str  # before the move
    played: str  # empty after a fault
    best_moves: str
    kind: str


def blunder_of(
    game_id: str, graded: GradedMove, position: Position, results: MoveResults, move: int | None
) -> Blunder:
    played = "" if move is None else position.text_of(move)
    best, kind = best_moves_text(position, results), str(graded.blunder)
    return Blunder(game_id, graded.agent, graded.ply, str(position), played, best, kind)


def best_moves_text(position: Position, results: MoveResults) -> str:
    return " ".join(position.text_of(move) for move in best_moves(results))


Item = TypeVar("Item")


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def gather(items: Iterable[Item], most: int, *, unit: str, progress: bool) -> list[Item]:
    """Collect the first `most` items. Their costs vary, so the progress shows no time left."""
    gathered: list[Item] = []
    with Progress(most, shown=progress, unit=unit) as shown:
        for item in itertools.islice(items, most):
            gathered.append(item)
            shown.update(len(gathered), most)
    return gathered
