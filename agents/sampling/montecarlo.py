"""Flat Monte Carlo: no tree, just a total for each first move."""

import itertools

import numpy as np
import numpy.typing as npt
from pydantic import Field

from arena.agent import Analysis, Decision, Options
from arena.agent.options import Count
from arena.games import Game, Position
from arena.native import rng
from arena.native.jit import kernel, specialised

from .playouts import MOST_FIELDS, in_lanes, one_by_one
from .sampler import Sampler

_PLAYOUTS_A_ROUND, _EXTERNAL_PLAYOUTS_A_ROUND = 20_000, 100  # changing these changes its games
_MOST_MOVES_IN_LANES = 16  # with more, too many of a lane's draws are illegal


class MonteCarloOptions(Options):
    playouts: Count = Field(1000, description="Random games a move, over all first moves")


class MonteCarlo(Sampler[MonteCarloOptions]):
    """Plays the move whose share of the random playouts scored the highest total."""

    options_model = MonteCarloOptions

    def prepare(self) -> None:
        game = self.game
        self._play = game.kernel(in_lanes if _fits_lanes(game) else one_by_one, 0, 0, 0, 0)
        self._round = _EXTERNAL_PLAYOUTS_A_ROUND if game.is_external else _PLAYOUTS_A_ROUND
        self._share_out = specialised(_share_out, 0, 0, np.zeros(1, np.int64))

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        totals, nodes = self._totals(position, time_limit)
        return Decision(max(totals, key=totals.__getitem__), nodes)

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        totals, nodes = self._totals(position, None)
        move, texts = max(totals, key=totals.__getitem__), self.game.move_texts
        return Analysis(
            position=str(position),
            move=texts[move],
            score=totals[move],
            nodes=nodes,
            moves={texts[m]: total for m, total in totals.items()} if all_moves else None,
            ties=list(totals.values()).count(totals[move]),
        )

    def _totals(self, position: Position, time_limit: float | None) -> tuple[dict[int, int], int]:
        totals, nodes, luck = dict.fromkeys(position.legal, 0), 1, self.luck(position)
        state = position.state
        for playouts in self.rounds(
            self.options.playouts, itertools.repeat(self._round), time_limit
        ):
            shares = np.zeros(len(totals), np.int64)
            luck = self._share_out(playouts, luck, shares)
            for move, share in zip(totals, shares.tolist(), strict=True):
                if share:
                    total, plies = self._play(state, move, share, luck, len(self.game.moves))
                    totals[move] += total
                    nodes += plies
        return totals, nodes


def _fits_lanes(game: Game) -> bool:
    if not (game.branch_free and game.is_simple):
        return False
    are_words = all(type(field) is int for field in game.start._field_defaults.values())
    return are_words and len(game.moves) <= _MOST_MOVES_IN_LANES and len(game.start) <= MOST_FIELDS


@kernel
def _share_out(playouts: int, luck: int, shares: npt.NDArray[np.int64]) -> int:
    """Draw each playout's first move, and give fresh luck for playing them out."""
    key = rng.draw(luck, -2)
    for index in range(playouts):
        shares[rng.below(rng.draw(key, index), len(shares))] += 1
    return rng.draw(luck, -3)
