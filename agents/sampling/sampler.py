"""What the sampling agents share: a compiled choice, which another thread can cut short."""

from typing import Any

import numpy as np

from arena.agent import Agent, Decision
from arena.agent.base import OptionsT, Traits
from arena.agent.compiled import CompiledAgent, CompiledPlayer
from arena.common.alarm import Alarm
from arena.games import Position


class Sampler(Agent[OptionsT], CompiledAgent):
    randomness = "seeded"
    traits = Traits("compiled")
    _own_time: float | None = None

    def _play_with(self, choose: int, layout: np.dtype[Any]) -> None:
        """A `chooser` reads a record of this layout, and ends soon once it says `stopped`."""
        memory = np.zeros(1, layout)
        self._memory = memory[0]
        self._player = CompiledPlayer(self.game, choose, memory)
        self._player.allow_asking()

    def compiled_player(self) -> CompiledPlayer:
        self._memory["stopped"] = False
        return self._player

    def interrupt(self) -> None:
        self._memory["stopped"] = True

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        self._memory["stopped"] = False
        with Alarm(min(filter(None, (self._own_time, time_limit)), default=None), self.interrupt):
            return Decision(*self._player.ask(position, self.luck(position)))
