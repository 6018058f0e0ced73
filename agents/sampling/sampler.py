"""What the sampling agents share: a compiled choice, which another thread can cut short."""

from typing import Any

import numpy as np

from arena.agent import Agent, Decision, Randomness
from arena.agent.base import OptionsT
from arena.agent.compiled import CompiledPlayer
from arena.games import Position

from ..alarm import Alarm


class Sampler(Agent[OptionsT]):
    def _play_with(self, choose: int, layout: np.dtype[Any]) -> None:
        """A `chooser` reads a record of this layout, and ends soon once it says `stopped`."""
        memory = np.zeros(1, layout)
        self._memory = memory[0]
        self._player = CompiledPlayer(self.game, choose, memory)
        self._player.allow_asking()

    @property
    def _own_time(self) -> float | None:
        return None

    @property
    def randomness(self) -> Randomness:
        return "seeded"

    @property
    def timed(self) -> bool:
        return self._own_time is not None

    @property
    def has_compiled_player(self) -> bool:
        return not self.timed

    def as_compiled_player(self) -> CompiledPlayer:
        self._memory["stopped"] = False
        return self._player

    def interrupt(self) -> None:
        self._memory["stopped"] = True

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        self._memory["stopped"] = False
        with Alarm(min(filter(None, (self._own_time, time_limit)), default=None), self.interrupt):
            return Decision(*self._player.ask(position, self.luck(position)))
