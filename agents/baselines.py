"""The two simplest opponents. Their `choose` is Python, which needs no compiler to be loaded."""

import functools
from typing import Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from arena.agent import Agent, Decision, Options
from arena.agent.base import Traits
from arena.agent.compiled import TURN, CompiledAgent, CompiledPlayer, chooser
from arena.agent.options import Order, context_of, order_ranks, read_order
from arena.games import Game, Position
from arena.native import rng
from arena.native.memory import record_at, words_at


@functools.cache
def _decisions(game: Game) -> list[Decision]:
    """Make each move's `Decision` once, since looking one up is quicker than making it."""
    return [Decision(move) for move in range(len(game.moves))]


def _usual_order(game: Game) -> Order:
    return read_order(game.stupid_order or "left_to_right", game)


class StupidOptions(Options):
    order: Order | None = Field(
        None,
        description="left_to_right, centre_first or a list of all moves. "
        "Default: 3, 2, 1, 5, 6, 0, 4 in Connect Four, left_to_right elsewhere",
    )

    @field_validator("order", mode="before")
    @classmethod
    def _read_order(cls, value: Any, info: ValidationInfo) -> Order | None:
        game = context_of(info).game
        order = read_order(value, game)
        return None if order == _usual_order(game) else order

    def effective(self, game: Game) -> dict[str, Any]:
        return {"order": self.order or _usual_order(game)}


class Stupid(Agent[StupidOptions], CompiledAgent):
    """Plays the first legal move of a fixed order."""

    options_model = StupidOptions
    randomness = "none"
    traits = Traits("python")

    def __init__(self, game: Game, options: StupidOptions) -> None:
        super().__init__(game, options)
        self._rank = order_ranks(game, options.order or _usual_order(game))
        self._decisions = _decisions(game)

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        return self._decisions[min(position.legal, key=self._rank.__getitem__)]

    def compiled_player(self) -> CompiledPlayer:
        return CompiledPlayer(self.game, chooser(_lowest_rank), np.array(self._rank, np.int64))


def _lowest_rank(state: int, turn_address: int) -> float:
    turn = record_at(turn_address, TURN)
    legal, rank = words_at(turn.legal), words_at(turn.memory)
    best: int = legal[0]
    for place in range(turn.legal_count):
        best = legal[place] if rank[legal[place]] < rank[best] else best
    return best


class Random(Agent[Options], CompiledAgent):
    """Plays a uniformly random legal move."""

    randomness = "seeded"
    traits = Traits("python")

    def __init__(self, game: Game, options: Options) -> None:
        super().__init__(game, options)
        self._decisions = _decisions(game)

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        legal = position.legal
        return self._decisions[legal[rng.below(self.luck(position), len(legal))]]

    def compiled_player(self) -> CompiledPlayer:
        return CompiledPlayer(self.game, chooser(_at_random), np.zeros(0))


def _at_random(state: int, turn_address: int) -> float:
    turn = record_at(turn_address, TURN)
    return float(words_at(turn.legal)[rng.below(turn.luck, turn.legal_count)])
