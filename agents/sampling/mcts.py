"""Monte Carlo tree search."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from arena.agent import Analysis, Options
from arena.agent.base import Traits
from arena.agent.compiled import chooser
from arena.agent.options import Count, Number, Seconds
from arena.games import Game, Position
from arena.native.memory import address_of

from .sampler import Sampler
from .tree import MEMORY, NODE, ROOT, SPARE_NODES, choose, favourite

DEFAULT_SIMULATIONS = 1000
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

    def __init__(self, game: Game, options: MctsOptions) -> None:
        super().__init__(game, options)
        self._own_time = options.time
        thinking_time = None if options.simulations else options.time
        self.traits = Traits("compiled", options.time is not None, thinking_time)

    def prepare(self) -> None:
        simulations = self.options.effective(self.game)["simulations"] or _ENDLESS
        size = min(_MOST_NODES, (simulations + 1) * len(self.game.moves) + 2 * SPARE_NODES)
        self._play_with(chooser(choose, self.game), MEMORY)
        self._memory["simulations"], self._memory["tree_size"] = simulations, size
        self._memory["exploration"] = self.options.exploration
        self.rest()

    def rest(self) -> None:
        # A new tree takes no memory until it is written to.
        self._tree = np.empty(self._memory["tree_size"], NODE).view(np.recarray)
        self._memory["tree"] = address_of(self._tree)

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        nodes, tree = self.choose(position, None).nodes, self._tree
        line, root = [ROOT], tree[ROOT]
        while tree[line[-1]].tried:
            line.append(favourite(tree, line[-1]))
        scores = {child.move: _score(child) for child in tree[root.first_child :][: root.tried]}
        return Analysis(
            position=str(position),
            move=position.text_of(tree[line[1]].move),
            score=_score(tree[line[1]]),
            nodes=nodes,
            moves={position.text_of(m): scores.get(m) for m in position.legal}
            if all_moves
            else None,
            pv=position.texts_of(int(tree[index].move) for index in line[1:]),
        )


def _score(node: Any) -> float:
    """The mean result, from -1 to 1."""
    return round(float(node.half_points / node.visits - 1), 6)
