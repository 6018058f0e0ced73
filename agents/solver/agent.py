"""The `solver` agent type, and the solver for games that have no exact one of their own."""

from abc import abstractmethod
from typing import Any, NamedTuple

from pydantic import Field, ValidationInfo, field_validator

from arena.agent import WIN_SCORE, Agent, Analysis, Decision, Options
from arena.agent.base import UNKNOWN_PLIES, Outcome, Traits
from arena.agent.compiled import UNLIMITED
from arena.agent.options import Count, context_of
from arena.common.alarm import Alarm
from arena.games import Game, Position, find_game
from arena.games.state import UNKNOWN

from .prover import Proof, Prover, is_within_reach


class Budgets(NamedTuple):
    playing: int  # and analysing
    length: int  # the part of that for the quickest win, once the result is known
    grading: int  # which asks thousands of times


_BUDGETS = Budgets(5_000_000, 1_000_000, 500_000)
# Where the moves that are left can be counted, more nodes reach further.
_BUDGETS_TO_A_KNOWN_END = Budgets(20_000_000, 1_000_000, 2_000_000)
_EXTERNAL_BUDGETS = Budgets(1_000_000, 1_000_000, 50_000)  # a node of a user's rules costs more

# By the class of the game's states. An exact solver's own module adds it here.
EXACT_SOLVERS: dict[type, type["Solver"]] = {}


class SolverOptions(Options):
    nodes: Count | None = Field(
        None,
        description="Positions to search before calling a result unknown. Default: no limit in "
        "Connect Four, and some millions in other games",
    )
    book: bool = Field(
        True, description="Use the Connect Four opening book, if installed. It changes only speed"
    )

    @field_validator("book")
    @classmethod
    def _fits_the_board(cls, wanted: bool, info: ValidationInfo) -> bool:
        game = context_of(info).game
        if not (wanted and game.family) or type(game.start) in EXACT_SOLVERS:
            return wanted
        if type(find_game(game.family).start) in EXACT_SOLVERS:
            raise ValueError(f"is for the usual board of {game.family}, not {game.name}; remove it")
        return wanted


class Solver(Agent[SolverOptions]):
    """Perfect play: exact in Connect Four, and as far as a node budget can prove elsewhere."""

    options_model = SolverOptions
    randomness = "none"
    traits = Traits("compiled")
    _interrupted = False

    def __new__(cls, game: Game, options: SolverOptions) -> "Solver":
        """Build the subclass that suits the game."""
        return super().__new__(EXACT_SOLVERS.get(type(game.start), GeneralSolver))

    @abstractmethod
    def prove(self, position: Position) -> Proof:
        """Find the best move of an unfinished position, and its result."""

    @abstractmethod
    def proven_outcome(self, position: Position) -> Outcome | None:
        """Prove the result alone, for the side to move. Its default budget may be smaller."""

    def identity(self) -> dict[str, Any]:
        return {name: value for name, value in super().identity().items() if name != "book"}

    def interrupt(self) -> None:
        self._interrupted = True

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        self._interrupted = False
        proof = self.prove(position)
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
        reply = self.prove(after)
        score = _score(reply, plies_before=1)
        sign = 1 if after.to_move == position.to_move else -1
        return (None if score is None else sign * score), reply.nodes


def _score(proof: Proof, plies_before: int = 0) -> int | None:
    if proof.result == "draw":
        return 0
    if proof.result is None:
        return None
    size = WIN_SCORE - (UNKNOWN_PLIES if proof.plies is None else proof.plies + plies_before)
    return size if proof.result == "win" else -size


class GeneralSolver(Solver):
    """Proves what it can within a budget of nodes."""

    def __init__(self, game: Game, options: SolverOptions) -> None:
        super().__init__(game, options)
        usual = _EXTERNAL_BUDGETS if game.is_external else _BUDGETS
        if game.start.moves_to_the_end() != UNKNOWN:
            usual = _BUDGETS_TO_A_KNOWN_END
        self._budgets = Budgets(*[options.nodes] * 3) if options.nodes else usual

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"version": 2}  # Connect Four's solver plays as it always has

    def prepare(self) -> None:
        self._prover = Prover(self.game)

    def start(self, seed: int, seat: int) -> None:
        self._prover.forget()

    def rest(self) -> None:
        self._prover.free_table()

    def interrupt(self) -> None:
        super().interrupt()
        self._prover.stop()

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        proof = self._prove(position, self.seconds_to_think(position, time_limit))
        return Decision(proof.move, proof.nodes)

    def prove(self, position: Position) -> Proof:
        return self._prove(position, None)

    def proven_outcome(self, position: Position) -> Outcome | None:
        self._prover.allow(self._budgets.grading)
        return self._prover.result(position).result

    def _prove(self, position: Position, seconds: float | None) -> Proof:
        prover = self._prover
        is_unlimited = is_within_reach(position) and not self.options.nodes
        prover.allow(UNLIMITED if is_unlimited else self._budgets.playing)
        with Alarm(seconds, prover.stop):
            return prover.best_play(position, prover.result(position), self._budgets.length)
