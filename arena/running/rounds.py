"""A run with `until` goes in rounds. After each, its rule sees the games and asks for more."""

from collections.abc import Sequence

import numpy as np

from arena.model.experiment import Experiment
from arena.stats.pairs import Pairs
from arena.stats.until import Until

from .pairing_queue import PairingQueue


class Rounds:
    def __init__(self, experiment: Experiment, queues: Sequence[PairingQueue]) -> None:
        by_players = {queue.pairing.players: queue for queue in queues}
        self._pairings = experiment.pairings
        self._queues = [by_players[pairing.players] for pairing in self._pairings]
        self._until, self._pairs = Until(experiment), Pairs.blank(experiment, 0)

    def start_next(self) -> None:
        """Make the games of the next round due, passing over rounds that are stored already."""
        while not self._until.ended:
            for queue, seeds in zip(self._queues, self._until.seeds.tolist(), strict=True):
                queue.play_up_to(seeds)
            if any(queue.unfinished for queue in self._queues):
                return
            self._collect()
            self._until.look(self._pairs)

    def _collect(self) -> None:
        known, asked = self._pairs.played, self._until.seeds
        self._pairs = self._pairs.up_to(asked)
        for row in np.flatnonzero(known < asked):
            queue, seeds = self._queues[row], range(known[row], asked[row])
            pairs = list(filter(None, map(queue.pair, seeds)))
            if queue.pairing.agent.key != self._pairings[row].agent.key:
                pairs = [pair.mirrored() for pair in pairs]
            as_first, as_second = np.transpose([pair.points for pair in pairs])
            self._pairs.fill((row, seeds), as_first, as_second, [pair.moves for pair in pairs])
