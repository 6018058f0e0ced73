"""From the search's bounds to a position's result, its length and a best move."""

import contextlib
from typing import NamedTuple

import numpy as np

from arena.agent.base import Outcome
from arena.agent.compiled import UNLIMITED
from arena.games import Game, Position
from arena.games.state import UNKNOWN, result_of_move
from arena.native.memory import WORD_BYTES, address_of, untouched_zeros

from .search import DEEPEST, ENTRY, WIN, WORK, probe

_TABLE_ENTRIES = 2**18  # 4 MB; a larger one is slower, for all but the longest proofs
_MOST_MOVES_IN_REACH = 20  # which take about 50 ms in Othello
_FIRST_TURN = 2_000  # nodes
_LONGEST_WIN = WIN - DEEPEST


class Proof(NamedTuple):
    """What is proven for the side to move. Where `result` is None, `move` is only a guess."""

    move: int
    result: Outcome | None
    plies: int | None  # to a win or a loss, if that is known too
    nodes: int


class _Spent(Exception):
    """The search has reached its limit, or has been stopped."""


def is_within_reach(position: Position) -> bool:
    """Say whether the end is so near that a proof needs no budget."""
    return 0 <= position.state.moves_to_the_end() <= _MOST_MOVES_IN_REACH


class Prover:
    """Building one compiles its search. It remembers what it has proven, until `forget`."""

    def __init__(self, game: Game) -> None:
        self._kernel = game.kernel(probe, 0, 0)
        self._memory = np.zeros(1, WORK)
        self._work, self._address = self._memory[0], address_of(self._memory)
        self._queues = untouched_zeros((DEEPEST, len(game.moves)), np.int64)
        self._work["queues"] = address_of(self._queues)
        self._work["row_bytes"] = WORD_BYTES * len(game.moves)
        self._allowed = 0
        self.free_table()

    def free_table(self) -> None:
        """Start a new table, which takes no memory until it is written to."""
        self._table = untouched_zeros((_TABLE_ENTRIES,), ENTRY)
        self._work["table"], self._work["table_entries"] = address_of(self._table), _TABLE_ENTRIES

    def forget(self) -> None:
        """Give every position another key, which is quicker than emptying the table."""
        self._work["salt"] += 1

    def allow(self, nodes: int) -> None:
        """Set the budget of all the questions that follow."""
        self._work["nodes"], self._allowed = 0, nodes

    def stop(self) -> None:
        """End the search, from another thread."""
        self._allowed = self._work["node_limit"] = 0

    @property
    def nodes(self) -> int:
        return int(self._work["nodes"])

    def result(self, position: Position) -> Proof:
        """Prove a win, a draw or a loss, with a move that keeps it.

        Two searches take ever longer turns. One deepens a ply at a time, and finds quick wins. The
        other goes straight to the end, which is far better where all lines are about as long.
        """
        ends_with_the_board = position.state.moves_to_the_end() != UNKNOWN
        plies, turn, move = 1, _FIRST_TURN, position.legal[0]
        while self.nodes < self._allowed and turn < UNLIMITED:
            with contextlib.suppress(_Spent):
                until = self.nodes + turn
                while plies < DEEPEST:
                    if self._probe(position, WIN - plies, until) >= WIN - plies:
                        return self._proof(1)
                    if self._probe(position, plies + 1 - WIN, until) <= plies - WIN:
                        return Proof(move, "loss", None, self.nodes)
                    plies, move = plies + 1, int(self._work["move"])  # which lasts that long
            with contextlib.suppress(_Spent):
                until = UNLIMITED if ends_with_the_board else self.nodes + turn
                bound = self._probe(position, 1, until)
                return self._proof(bound or min(0, self._probe(position, 0, until)))
            turn *= 2
        return Proof(move, None, None, self.nodes)

    def best_play(self, position: Position, proof: Proof, nodes: int) -> Proof:
        """Spend so many more nodes on the quickest win or the slowest loss, and its first move."""
        self._allowed = min(self._allowed, self.nodes + nodes)
        with contextlib.suppress(_Spent):
            score = self._score(position, proof.result)
            if score > 0:  # the nodes may not last to find the first of equal moves
                proof = proof._replace(move=int(self._work["move"]), plies=WIN - score)
            *others, last = position.legal
            move = next((move for move in others if self._keeps(position, move, score)), last)
            proof = proof._replace(move=move, plies=WIN - abs(score) if score else None)
        return proof._replace(nodes=self.nodes)

    def _proof(self, bound: int) -> Proof:
        result: Outcome = "win" if bound > 0 else "loss" if bound < 0 else "draw"
        return Proof(int(self._work["move"]), result, None, self.nodes)

    def _score(self, position: Position, result: Outcome | None) -> int:
        """Find the exact score. The shortest games come first, as the cheapest to rule out."""
        if result == "draw":
            return 0
        for score in range(WIN - 1, _LONGEST_WIN, -1) if result else ():
            if result == "win" and self._probe(position, score) >= score:
                return score
            if result == "loss" and self._probe(position, 1 - score) <= -score:
                return -score
        raise _Spent

    def _keeps(self, position: Position, move: int, score: int) -> bool:
        after = position.after(move)
        if after.is_over:
            return result_of_move(position.state, after.state) * (WIN - 1) >= score
        score += (score > 0) - (score < 0)  # from there, the end is a ply nearer
        if after.to_move == position.to_move:
            return self._probe(after, score) >= score
        return -self._probe(after, 1 - score) >= score

    def _probe(self, position: Position, target: int, until: int = UNLIMITED) -> int:
        work = self._work
        work["node_limit"] = min(until, self._allowed)
        if self.nodes < self._allowed:  # asked again, in case `stop` came just now
            bound = self._kernel(position.state, self._address, target)
            if work["nodes"] < work["node_limit"]:
                return bound
        raise _Spent
