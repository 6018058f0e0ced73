"""One stored game, as the positions that it went through."""

import itertools
import json
from typing import Any

from ..games import Game, Position
from . import wording


class Replay:
    def __init__(self, game: Game, row: Any) -> None:
        """`row` is one of `Store.games`."""
        moves = Position.parse(game, row.moves).history
        first = Position.parse(game)
        self.positions = list(itertools.accumulate(moves, Position.after, initial=first))
        self.start, self.end = len(row.opening.split()), len(moves)
        self.names: tuple[str, ...] = (row.first, row.second)
        self.seed = int(row.seed)
        self.outcome = wording.outcome(self.positions[-1], self.names, row.ending)
        self._faults = json.loads(row.fault_log or "[]")

    def caption(self, ply: int) -> str:
        if ply == 0:
            return "The start"
        count, move = f"Move {ply} of {self.end}", self.positions[ply].moves[-1]
        if ply <= self.start:
            return f"{count}: {move}, from the opening"
        if any(fault["ply"] == ply for fault in self._faults):
            return f"{count}: {move}, at random after a fault"
        return f"{count}: {self.names[(ply - 1) % 2]} plays {move}"

    def faults_at(self, ply: int) -> list[str]:
        """What went wrong when an agent was asked to move in this position."""
        return [
            wording.printable(
                f"{self.names[fault['seat'] - 1]} gave no move. "
                f"{fault['kind'].replace('_', ' ')}: {fault['detail']}".rstrip(": ")
            )
            for fault in self._faults
            if fault["ply"] == ply + 1
        ]
