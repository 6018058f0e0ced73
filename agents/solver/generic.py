"""Proofs in any game: minimax to the end, with no heuristic, within a node budget."""

from pathlib import Path

from arena.agent import Setting
from arena.games import Game, Position

from ..minimax import endgame
from ..minimax.agent import Minimax
from ..minimax.options import MinimaxOptions
from .engine import Outcome, Proof
from .options import DEFAULT_NODES, SolverOptions


class GenericEngine:
    def __init__(self, game: Game, options: SolverOptions) -> None:
        search = {
            "depth": "full",
            "nodes": options.nodes or DEFAULT_NODES,
            "heuristic": "none",
            "table": "always",
            "killers": True,
            "history": True,
            "endgame": game in endgame.GAMES,
        }
        self._search = Minimax(game, MinimaxOptions.read(search, Setting(game, Path())))

    def prepare(self) -> None:
        self._search.prepare()

    def forget(self) -> None:
        self._search.start(seed=0, seat=1)

    def warnings(self) -> list[str]:
        return []

    def interrupt(self) -> None:
        self._search.interrupt()

    def choose(self, position: Position, time_limit: float | None) -> tuple[int, int]:
        decision = self._search.choose(position, time_limit)
        return decision.move, decision.nodes

    def prove(self, position: Position) -> Proof:
        found = self._search.analyse(position, all_moves=False)
        return Proof(position.index_of(found.move), found.result, found.plies, found.nodes or 0)

    def outcome(self, position: Position) -> Outcome | None:
        return self.prove(position).result
