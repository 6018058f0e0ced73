"""Proofs in any game: minimax to the end, with no heuristic, within a node budget."""

from pathlib import Path

from arena.agent import OptionContext
from arena.agent.base import Outcome
from arena.games import Game, Position

from ..minimax.agent import Minimax
from ..minimax.endgame import ENDGAMES
from ..minimax.options import MinimaxOptions
from .engine import DEFAULT_NODES, Proof, SolverOptions

# Grading asks thousands of times, and ten times the budget reaches back only a few plies more.
_GRADING_NODES = 50_000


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


class GenericEngine:
    def __init__(self, game: Game, options: SolverOptions) -> None:
        self._thorough = _minimax(game, options.nodes or DEFAULT_NODES)
        self._quick = _minimax(game, options.nodes or _GRADING_NODES)
        self._searches = (self._thorough, self._quick)

    def prepare(self) -> None:
        for search in self._searches:
            search.prepare()

    def forget(self) -> None:
        for search in self._searches:
            search.start(seed=0, seat=1)

    def rest(self) -> None:
        for search in self._searches:
            search.rest()

    def warnings(self) -> list[str]:
        return []

    def interrupt(self) -> None:
        for search in self._searches:
            search.interrupt()

    def choose(self, position: Position, time_limit: float | None) -> tuple[int, int]:
        decision = self._thorough.choose(position, time_limit)
        return decision.move, decision.nodes

    def prove(self, position: Position) -> Proof:
        found = self._thorough.search(position)
        return Proof(position.index_of(found.move), found.result, found.plies, found.nodes or 0)

    def outcome(self, position: Position) -> Outcome | None:
        return self._quick.search(position).result
