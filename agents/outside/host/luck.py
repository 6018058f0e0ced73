"""Seeding the random generators for each game, whatever an agent does to them as it loads.

An agent that only draws from them, or seeds them from the game's seed, is left to it. Any other
generator is seeded again once the agent has loaded: one that a load leaves in the same state under
another seed, or in another state under the same seed. Wrapping `seed` would be simpler, but would
hide it from Numba.
"""

import functools
import gc
import random
import sys
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

_TRIAL_SEED = 1_618_033_988  # none that an agent would choose for itself


class _Generator(NamedTuple):
    seed: Callable[[int], None]
    state: Callable[[], object]


def _numpy_state() -> object:
    state: Any = np.random.get_state(legacy=False)
    return [np.asarray(part).tobytes() for part in state["state"].values()]


_GENERATORS = {
    "random": _Generator(random.seed, random.getstate),
    "numpy": _Generator(np.random.seed, _numpy_state),
}


def _states() -> dict[str, object]:
    return {name: generator.state() for name, generator in _GENERATORS.items()}


def _own_generators() -> list[tuple[Any, str]]:
    """List those that the agent has made, with their states. All that is older is frozen."""
    objects, torch = gc.get_objects(), sys.modules.get("torch")
    kinds: tuple[type, ...] = (random.Random, np.random.BitGenerator)
    if hasattr(torch, "Generator"):  # which the collector does not track
        objects, kinds = objects + gc.get_referents(*objects), (*kinds, vars(torch)["Generator"])
    found = {id(each): each for each in objects if issubclass(type(each), kinds)}
    return [(g, _state_of(g)) for g in found.values() if not isinstance(g, random.SystemRandom)]


def _state_of(generator: Any) -> str:
    if isinstance(generator, random.Random):
        return str(hash(generator.getstate()[1]))
    if isinstance(generator, np.random.BitGenerator):
        return str([np.asarray(part).tolist() for part in generator.state["state"].values()])
    return str(generator.get_state().tolist())


def _seed_anew(generator: Any, seed: int) -> None:
    if isinstance(generator, random.Random):
        generator.seed(seed)
    elif isinstance(generator, np.random.BitGenerator):
        generator.state = type(generator)(seed).state
    else:
        generator.manual_seed(seed)


class Luck:
    """`report` hears the name of each generator that is seeded after the agent has loaded."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = functools.cache(report)
        self._seed = 0
        self._is_a_trial = False
        # The states in which a trial left the generators that it had used, and those that it made.
        self._left: dict[str, object] = {}
        self._own_left: set[str] = set()
        self._by_chance: set[str] = set()  # as after `random.seed(time.time())`

    def trial(self, load: Callable[[int], None]) -> bool:
        """Load the agent for no game. True asks for a second trial, to compare with the first."""
        is_the_first, self._is_a_trial = not self._left, True
        load(_TRIAL_SEED)
        self._is_a_trial = False
        return is_the_first and bool(self._left)

    def before_loading(self, seed: int) -> None:
        self._seed = seed
        for generator in _GENERATORS.values():
            generator.seed(seed)
        self._seed_torch()
        self._untouched = _states() if self._is_a_trial else {}

    def after_loading(self) -> None:
        if self._is_a_trial:
            self._note_states()
        else:
            self._seed_again()
        self._seed_torch()

    def _note_states(self) -> None:
        left = {name: state for name, state in _states().items() if state != self._untouched[name]}
        self._by_chance = {name for name in left if self._left.get(name, left[name]) != left[name]}
        self._left = left
        given = map(_state_of, (np.random.PCG64(self._seed), random.Random(self._seed)))
        self._own_left = {state for _, state in _own_generators()}.difference(given)

    def _seed_again(self) -> None:
        for name, state in self._left.items():
            if name in self._by_chance or _GENERATORS[name].state() == state:
                _GENERATORS[name].seed(self._seed)
                self._report(name)
        for generator, state in _own_generators() if self._own_left else ():
            if state in self._own_left:  # two that had different streams keep different ones
                _seed_anew(generator, zlib.crc32(state.encode(), self._seed))
                self._report("its own generator")

    def seed_new_torch(self) -> None:
        """Seed it as soon as it is imported, even in the middle of a game."""
        self._report("torch")
        self._seed_torch()

    def _seed_torch(self) -> None:
        if seed := getattr(sys.modules.get("torch"), "manual_seed", None):
            seed(self._seed)
