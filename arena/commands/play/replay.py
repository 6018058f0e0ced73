"""One stored game, as the positions that it went through."""

from typing import Any

from arena.games import Game, Opening, Position
from arena.model.records import faults_in

from . import wording


class Replay:
    def __init__(self, game: Game, row: Any) -> None:
        """Read a stored game from its row of `Store.games`."""
        self.positions = Position.parse(game, row.moves).line()
        self.start, self.end = Opening(row.opening).plies, len(self.positions) - 1
        self.names: tuple[str, ...] = (row.first, row.second)
        self.seed = int(row.seed)
        self.outcome = wording.outcome(self.positions[-1], self.names, row.ending)
        self._faults = faults_in(row.fault_log)

    def caption(self, ply: int) -> str:
        if ply == 0:
            return "The start"
        count, move = f"Move {ply} of {self.end}", self.positions[ply].moves[-1]
        if ply <= self.start:
            return f"{count}: {move}, from the opening"
        if any(fault["ply"] == ply for fault in self._faults):
            return f"{count}: {move}, at random after a fault"
        before, played = self.positions[ply - 1], self.positions[ply].history[-1]
        return f"{count}: {self.names[before.to_move - 1]} {wording.move_made(before, played)}"

    def faults_at(self, ply: int) -> list[str]:
        """Say what went wrong when an agent was asked to move at this ply."""
        return [
            wording.printable(
                f"{self.names[fault['seat'] - 1]} gave no move. "
                f"{fault['kind'].replace('_', ' ')}: {fault['detail']}".rstrip(": ")
            )
            for fault in self._faults
            if fault["ply"] == ply + 1
        ]
