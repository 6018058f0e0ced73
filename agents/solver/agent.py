"""The `solver` agent type."""

from collections.abc import Sequence
from typing import Any

from arena.agent import WIN_SCORE, Agent, Analysis, Decision
from arena.agent.base import Outcome, Traits
from arena.games import Game, Position

from .engine import Proof, SolverOptions, exact_engine
from .generic import GenericEngine


class Solver(Agent[SolverOptions]):
    """Perfect play: exact in Connect Four, and as far as a node budget can prove elsewhere."""

    options_model = SolverOptions
    randomness = "none"
    traits = Traits("compiled")

    def __init__(self, game: Game, options: SolverOptions) -> None:
        super().__init__(game, options)
        self._engine = (exact_engine(game) or GenericEngine)(game, options)
        self._interrupted = False

    def identity(self) -> dict[str, Any]:
        return {name: value for name, value in super().identity().items() if name != "book"}

    def check_openings(self, openings: Sequence[Position]) -> list[str]:
        return self._engine.warnings()

    def prepare(self) -> None:
        self._engine.prepare()

    def start(self, seed: int, seat: int) -> None:
        super().start(seed, seat)
        self._engine.forget()

    def rest(self) -> None:
        self._engine.rest()

    def interrupt(self) -> None:
        self._interrupted = True
        self._engine.interrupt()

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        return Decision(*self._engine.choose(position, time_limit))

    def proven_outcome(self, position: Position) -> Outcome | None:
        """Give the result for the side to move, if it can be proven, sooner than an analysis."""
        return self._engine.outcome(position)

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        self._interrupted = False
        proof = self._engine.prove(position)
        nodes, scores = proof.nodes, {}
        for move in position.legal if all_moves else ():
            scores[position.text_of(move)], spent = self._score_move(position, move)
            nodes += spent
        return Analysis(
            position=str(position),
            move=position.text_of(proof.move),
            score=_score(proof),
            result=proof.result,
            plies=proof.plies,
            nodes=nodes,
            moves=scores if all_moves else None,
        )

    def _score_move(self, position: Position, move: int) -> tuple[float | None, int]:
        """Give a move's score, and the nodes that it took."""
        after = position.after(move)
        if after.is_over:
            sign = 1 if after.winner == position.to_move else -1
            return (sign * (WIN_SCORE - 1) if after.winner else 0), 0
        if self._interrupted:
            return None, 0
        reply = self._engine.prove(after)
        score = _score(reply, plies_before=1)
        sign = 1 if after.to_move == position.to_move else -1
        return (None if score is None else sign * score), reply.nodes


def _score(proof: Proof, plies_before: int = 0) -> int | None:
    if proof.result == "draw":
        return 0
    if proof.plies is None:
        return None
    size = WIN_SCORE - proof.plies - plies_before
    return size if proof.result == "win" else -size
