"""The `solver` agent type, and the solver for games that have no exact one of their own."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field, ValidationInfo, field_validator

from arena.agent import WIN_SCORE, Agent, Analysis, Decision, OptionContext, Options
from arena.agent.base import Outcome, Traits
from arena.agent.options import Count, context_of
from arena.games import Game, Position, find_game

from ..minimax.agent import Minimax
from ..minimax.endgame import ENDGAMES
from ..minimax.options import MinimaxOptions

DEFAULT_NODES = 1_000_000
# Grading asks thousands of times, and ten times the budget reaches back only a few plies more.
_GRADING_NODES = 50_000

# By the class of the game's states. An exact solver's own module adds it here.
EXACT_SOLVERS: dict[type, type["Solver"]] = {}


class SolverOptions(Options):
    nodes: Count | None = Field(
        None,
        description="Positions to search before calling a result unknown. Default: no limit in "
        f"Connect Four, {DEFAULT_NODES:,} in other games",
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


class Proof(NamedTuple):
    """What is proven for the side to move. Where `result` is None, `move` is only a guess."""

    move: int
    result: Outcome | None
    plies: int | None  # to a win or a loss
    nodes: int


class Solver(Agent[SolverOptions]):
    """Perfect play: exact in Connect Four, and as far as a node budget can prove elsewhere."""

    options_model = SolverOptions
    randomness = "none"
    traits = Traits("compiled")
    _interrupted = False

    def __new__(cls, game: Game, options: SolverOptions) -> "Solver":
        """Build the subclass that suits the game."""
        return super().__new__(EXACT_SOLVERS.get(type(game.start), MinimaxSolver))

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
    if proof.plies is None:
        return None
    size = WIN_SCORE - proof.plies - plies_before
    return size if proof.result == "win" else -size


class MinimaxSolver(Solver):
    """Proves what minimax can, with no heuristic and within a budget of nodes."""

    def __init__(self, game: Game, options: SolverOptions) -> None:
        super().__init__(game, options)
        self._thorough = _minimax(game, options.nodes or DEFAULT_NODES)
        self._quick = _minimax(game, options.nodes or _GRADING_NODES)

    def prepare(self) -> None:
        self._thorough.prepare()
        self._quick.prepare()

    def start(self, seed: int, seat: int) -> None:
        self._thorough.start(seed=0, seat=1)
        self._quick.start(seed=0, seat=1)

    def rest(self) -> None:
        self._thorough.rest()
        self._quick.rest()

    def interrupt(self) -> None:
        super().interrupt()
        self._thorough.interrupt()
        self._quick.interrupt()

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        decision = self._thorough.choose(position, self.seconds_to_think(position, time_limit))
        return Decision(decision.move, decision.nodes)

    def prove(self, position: Position) -> Proof:
        found = self._thorough.search(position)
        return Proof(position.index_of(found.move), found.result, found.plies, found.nodes or 0)

    def proven_outcome(self, position: Position) -> Outcome | None:
        return self._quick.search(position).result


def _minimax(game: Game, nodes: int) -> Minimax:
    options = {
        "depth": "full",
        "nodes": nodes,
        "heuristic": "none",
        "table": "always",
        "killers": True,
        "history": True,
        "endgame": game.family in ENDGAMES,
    }
    return Minimax(game, MinimaxOptions.read(options, OptionContext(game, Path())))
