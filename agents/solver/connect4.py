"""An exact Connect Four solver, which finds margins and best moves by null-window probes.

It scores a position by its *margin* for the side to move: 0 in a draw; otherwise the number of
discs that the winner has in hand just before connecting four, negative when that is the opponent.
Unlike a count of plies, a margin only changes its sign from one move to the next.
"""

from collections.abc import Sequence

import numpy as np

from arena.agent import Decision
from arena.agent.base import Outcome
from arena.agent.compiled import UNLIMITED
from arena.common.alarm import Alarm
from arena.games import Game, Position
from arena.games.shipped.connect4 import COLUMNS, ROWS, Connect4

from .agent import EXACT_SOLVERS, Solver, SolverOptions
from .connect4_book import BOOK_PLIES, NO_BOOK, installed_book
from .connect4_search import ALLOWED, VISITED, is_spent, probe, wins_in_one
from .prover import Proof

_CELLS = ROWS * COLUMNS

# A table that fits the processor's cache is the fastest, except in an opening without the book.
_SMALL_TABLE, _LARGE_TABLE = 2**20, 2**24

# Without the book. Grading asks thousands of times, and cannot wait minutes for each opening.
_GRADING_NODES = 200_000


class _Stopped(Exception):
    """The budget or the time ran out, or the user interrupted."""


class Connect4Solver(Solver):
    def __init__(self, game: Game, options: SolverOptions) -> None:
        super().__init__(game, options)
        self._order = [game.moves.index(move) for move in game.centre_first()]
        self._book = installed_book() if options.book else NO_BOOK
        self._counter = np.zeros(2, np.int64)
        self.rest()

    def prepare(self) -> None:
        probe(0, 0, _CELLS, self._table, self._book, self._counter)

    def start(self, seed: int, seat: int) -> None:
        self.rest()

    def rest(self) -> None:
        self._table = np.zeros(_SMALL_TABLE, np.int64)  # it takes no memory until it is written to

    def check_openings(self, openings: Sequence[Position]) -> list[str]:
        notes = []
        if self.options.book and not len(self._book):
            notes.append(
                f"without the 'book' extra, a position in the first {BOOK_PLIES} plies takes the "
                "solver from seconds to minutes; add it with: pip install bitbully-databases"
            )
        if self.options.nodes:
            notes.append("nodes limits only analysis here: the solver plays this game perfectly")
        return notes

    def interrupt(self) -> None:
        super().interrupt()
        self._counter[ALLOWED] = 0

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        # No node budget: with one, the move would depend on whether the book is installed.
        self._begin(position, None)
        with Alarm(self.seconds_to_think(position, time_limit), self.interrupt):
            proof = self._prove(position)
        return Decision(proof.move, proof.nodes)

    def prove(self, position: Position) -> Proof:
        self._begin(position, self.options.nodes)
        return self._prove(position)

    def proven_outcome(self, position: Position) -> Outcome | None:
        self._begin(position, self.options.nodes or (None if len(self._book) else _GRADING_NODES))
        state = Connect4(*position.state)
        try:
            if wins_in_one(*state) or self._probe(state, 1) >= 1:
                return "win"
            return "draw" if self._probe(state, 0) >= 0 else "loss"
        except _Stopped:
            return None

    def _begin(self, position: Position, nodes: int | None) -> None:
        self._counter[VISITED], self._counter[ALLOWED] = 1, nodes or UNLIMITED  # 1 for the root
        is_long = len(position.history) < BOOK_PLIES and not len(self._book) and not nodes
        if is_long and len(self._table) < _LARGE_TABLE:
            self._table = np.zeros(_LARGE_TABLE, np.int64)

    def _prove(self, position: Position) -> Proof:
        state = Connect4(*position.state)
        moves = [move for move in self._order if move in position.legal]
        try:
            margin = self._margin(state)
            # The first that keeps the margin, so that the table and the book decide no tie.
            best = next((m for m in moves[:-1] if self._keeps(state.play(m), margin)), moves[-1])
        except _Stopped:
            guess = next((m for m in moves if not wins_in_one(*state.play(m))), moves[0])
            return Proof(guess, None, None, int(self._counter[VISITED]))
        result: Outcome = "win" if margin > 0 else "loss" if margin < 0 else "draw"
        return Proof(best, result, _plies(margin, _cells_left(state)), int(self._counter[VISITED]))

    def _keeps(self, child: Connect4, margin: int) -> bool:
        """Say whether the move that led to `child` achieves its parent's margin."""
        if child.lost():
            return True
        if wins_in_one(*child):
            return margin == -_fastest_win(_cells_left(child))
        return self._probe(child, 1 - margin) <= -margin

    def _margin(self, state: Connect4) -> int:
        cells_left = _cells_left(state)
        low, high = -_fastest_win(cells_left - 1), _fastest_win(cells_left)
        if wins_in_one(*state):
            return high
        while low < high:
            target = _next_target(low, high)
            bound = self._probe(state, target)
            low, high = (bound, high) if bound >= target else (low, bound)
        return low

    def _probe(self, state: Connect4, target: int) -> int:
        bound = probe(state.mover, state.waiter, target, self._table, self._book, self._counter)
        if is_spent(self._counter):
            raise _Stopped
        return bound


def _next_target(low: int, high: int) -> int:
    """Close in on a draw from both sides, since probes far from it are cheap. Then bisect."""
    if low < 0 < high:
        return (high + 1) // 2 if high >= -low else low // 2 + 1
    return (low + high + 1) // 2


def _cells_left(state: Connect4) -> int:
    return _CELLS - (state.mover | state.waiter).bit_count()


def _fastest_win(cells_left: int) -> int:
    """Give the margin of a win with the next disc."""
    return (cells_left + 1) // 2


def _plies(margin: int, cells_left: int) -> int | None:
    if margin > 0:
        return 2 * (_fastest_win(cells_left) - margin) + 1
    return 2 * (_fastest_win(cells_left - 1) + margin) + 2 if margin else None


EXACT_SOLVERS[Connect4] = Connect4Solver
