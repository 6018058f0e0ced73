"""Monte Carlo tree search."""

from collections.abc import Iterator
from time import perf_counter
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from arena.agent import Analysis, Decision, Options
from arena.agent.options import Count, Number, Seconds
from arena.games import Game, Position

from .sampler import Sampler
from .tree import NODE, ROOT, SPARE_NODES, Tree, simulate

DEFAULT_SIMULATIONS = 1000
_SECONDS_A_ROUND, _GROWTH = 0.001, 4
_MOST_NODES = 2**23  # 400 MB, touched only as needed; a full tree stops growing and plays on
_ENDLESS = 2**62


class MctsOptions(Options):
    time: Seconds | None = Field(None, description="Seconds a move")
    simulations: Count | None = Field(
        None, description=f"Simulations a move. Default: {DEFAULT_SIMULATIONS} without `time`"
    )
    exploration: Annotated[Number, Field(ge=0, le=1e6)] = Field(
        1.4, description="UCT's constant, for results from 0 to 1"
    )

    @field_validator("simulations")
    @classmethod
    def _default_as_none(cls, count: int, info: ValidationInfo) -> int | None:
        return None if count == DEFAULT_SIMULATIONS and not info.data.get("time") else count

    def effective(self, game: Game) -> dict[str, Any]:
        count = self.simulations or (None if self.time else DEFAULT_SIMULATIONS)
        return super().effective(game) | {"simulations": count}


class Mcts(Sampler[MctsOptions]):
    """UCT with random playouts: plays the move that it visited most."""

    options_model = MctsOptions

    @property
    def timed(self) -> bool:
        return self.options.time is not None

    @property
    def thinking_time(self) -> float | None:
        return None if self.options.simulations else self.options.time

    def prepare(self) -> None:
        self._simulations = self.options.effective(self.game)["simulations"] or _ENDLESS
        size = min(_MOST_NODES, (self._simulations + 1) * len(self.game.moves) + 2 * SPARE_NODES)
        self._tree = np.empty(size, NODE)
        self._simulate = self.game.kernel(simulate, self._tree, 0, 0, 0, 0.0)

    def rest_between_games(self) -> None:
        self._tree = np.empty_like(self._tree)  # which takes no memory until it is written to

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        nodes = self._grow(position, time_limit)
        return Decision(int(self._favourite(self._tree[ROOT])["move"]), nodes)

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        nodes, texts = self._grow(position, None), self.game.move_texts
        line = [self._tree[ROOT]]
        while line[-1]["tried"]:
            line.append(self._favourite(line[-1]))
        scores = {child["move"]: _score(child) for child in self._tried(self._tree[ROOT])}
        return Analysis(
            position=str(position),
            move=texts[line[1]["move"]],
            score=_score(line[1]),
            nodes=nodes,
            moves={texts[m]: scores.get(m) for m in position.legal} if all_moves else None,
            pv=[texts[node["move"]] for node in line[1:]],
        )

    def _grow(self, position: Position, time_limit: float | None) -> int:
        options, luck = self.options, self.luck(position)
        used, nodes, exploration = 0, 1, float(options.exploration)
        state, tree = position.state, self._tree
        for count in self.rounds(self._simulations, _round_sizes(), options.time, time_limit):
            used, visited = self._simulate(state, tree, used, count, luck, exploration)
            nodes += visited
        return nodes

    def _tried(self, node: Any) -> Tree:
        return self._tree[node["first_child"] : node["first_child"] + node["tried"]]

    def _favourite(self, node: Any) -> Any:
        return max(self._tried(node), key=lambda child: (child["visits"], child["half_points"]))


def _round_sizes() -> Iterator[int]:
    """Rounds grow until they take a millisecond, whatever the game. Their sizes change no move."""
    size = 1
    while True:
        started = perf_counter()
        yield size
        size *= _GROWTH if perf_counter() - started < _SECONDS_A_ROUND / _GROWTH else 1


def _score(node: Any) -> float:
    """The mean result, from -1 to 1."""
    return round(float(node["half_points"] / node["visits"] - 1), 6)
