"""Flat Monte Carlo: no tree, just a total for each first move."""

from typing import Any

import numpy as np
from pydantic import Field

from arena.agent import Analysis, Options
from arena.agent.compiled import TURN, Turn, chooser
from arena.agent.options import Count
from arena.games import Game, Position
from arena.native import rng
from arena.native.jit import AddressOf, callback, portable
from arena.native.memory import WORD_BYTES, address_of, call_at, record_at, words_at

from .playouts import MOST_FIELDS, Sampler, in_lanes, one_by_one

_PLAYOUTS_A_ROUND, _EXTERNAL_PLAYOUTS_A_ROUND = 20_000, 100  # changing these changes its games
_PLAYOUTS_A_ROUND_ON_A_CLOCK = 20
_MOST_MOVES_IN_LANES = 16  # with more, too many of a lane's draws are illegal

_MEMORY = np.dtype(
    [
        ("stopped", "?"),
        ("playouts", "i8"),
        ("round", "i8"),  # playouts between looks at `stopped`
        ("move_count", "i8"),  # of the game
        # Addresses: of `in_lanes` or `one_by_one`, and of words for the legal moves.
        ("play_out", "i8"),
        ("shares", "i8"),
        ("totals", "i8"),
    ]
)


class MonteCarloOptions(Options):
    playouts: Count = Field(1000, description="Random games a move, over all first moves")


class MonteCarlo(Sampler[MonteCarloOptions]):
    """Plays the move whose share of the random playouts scored the highest total."""

    options_model = MonteCarloOptions

    def prepare(self) -> None:
        game = self.game
        play_out = in_lanes if _fits_lanes(game) else one_by_one
        self._play_with(chooser(_choose), _MEMORY)
        self._shares, self._totals = np.zeros((2, len(game.moves)), np.int64)
        memory = self._memory
        memory["playouts"], memory["move_count"] = self.options.playouts, len(game.moves)
        memory["round"] = _EXTERNAL_PLAYOUTS_A_ROUND if game.is_external else _PLAYOUTS_A_ROUND
        if self.game_clock:
            memory["round"] = _PLAYOUTS_A_ROUND_ON_A_CLOCK
        compiled = callback(play_out, AddressOf(game.compiled_start), 0, 0, 0, 0, 0)
        memory["play_out"] = compiled.address
        memory["shares"], memory["totals"] = address_of(self._shares), address_of(self._totals)

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        decision = self.choose(position, None)
        totals = dict(zip(position.legal, self._totals.tolist(), strict=False))
        moves = {position.text_of(move): total for move, total in totals.items()}
        return Analysis(
            position=str(position),
            move=position.text_of(decision.move),
            score=totals[decision.move],
            nodes=decision.nodes,
            moves=moves if all_moves else None,
            ties=list(totals.values()).count(totals[decision.move]),
        )


def _fits_lanes(game: Game) -> bool:
    if not game.branch_free:
        return False
    fields = game.start._field_defaults.values()
    are_words = all(getattr(field, "words", 1) == 1 for field in fields)
    return are_words and len(game.start) <= MOST_FIELDS and len(game.moves) <= _MOST_MOVES_IN_LANES


def _choose(state: int, turn_address: int) -> float:
    turn = record_at(turn_address, TURN)
    memory = record_at(turn.memory, _MEMORY)
    totals, luck, left = words_at(memory.totals), turn.luck, memory.playouts
    for place in range(turn.legal_count):
        totals[place] = 0
    turn.nodes = 1
    while left > 0:
        luck = _play_round(state, turn, memory, min(left, memory.round), luck)
        left = 0 if memory.stopped else left - memory.round
    best = 0
    for place in range(turn.legal_count):
        best = place if totals[place] > totals[best] else best
    return float(words_at(turn.legal)[best])


@portable
def _play_round(state: int, turn: Turn, memory: Any, playouts: int, luck: int) -> int:
    """Draw each playout's first move and play them all out. Give the luck for the next round."""
    shares, key, luck = words_at(memory.shares), rng.draw(luck, -2), rng.draw(luck, -3)
    for index in range(playouts):
        shares[rng.below(rng.draw(key, index), turn.legal_count)] += 1
    for place in range(turn.legal_count):
        if shares[place]:
            move, total_at = words_at(turn.legal)[place], memory.totals + WORD_BYTES * place
            arguments = (state, move, shares[place], luck, memory.move_count, total_at)
            turn.nodes += int(call_at(memory.play_out, arguments))
            shares[place] = 0
    return luck
