"""Seeding the global random generators for each game, whatever an agent does to them as it loads.

An agent that only draws from them, or seeds them from the game's seed, is left to it. One that
gives them a seed of its own would repeat one stream in every game, so they are seeded again after
it has loaded. Trial loads tell the two apart; wrapping `seed` would hide it from Numba.
"""

import random
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

_TRIAL_SEEDS = (1_618_033_988, 1_414_213_562)  # none that an agent would choose for itself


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


class Luck:
    """`report` hears the name of each generator that is seeded after the agent has loaded."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._seed = 0
        self._seeded_again: list[str] = []
        self._trials: list[dict[str, object]] = []  # the states that each trial load left
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def before_loading(self, seed: int) -> None:
        self._seed = seed
        for generator in _GENERATORS.values():
            generator.seed(seed)
        self._seed_torch()

    def after_loading(self) -> None:
        for name in self._seeded_again:
            _GENERATORS[name].seed(self._seed)
        self._seed_torch()

    def trial(self, load: Callable[[int], None]) -> bool:
        """Load the agent once, to see what that does to the generators. True asks for another.

        The seeds take turns: A, B, A. A generator is in order if its state follows the seed.
        """
        seed = _TRIAL_SEEDS[len(self._trials) % 2]
        self.before_loading(seed)
        untouched = _states()
        load(seed)
        self._trials.append(_states())
        if self._trials[-1] == untouched:
            return False
        if len(self._trials) < 3:
            return True
        first, other, again = self._trials[-3:]
        if first != again and len(self._trials) == 3:
            return True  # the libraries that the first load imported may have drawn numbers
        for name in _GENERATORS:
            follows_the_seed = first[name] == again[name] and first[name] != other[name]
            if not follows_the_seed:
                self._seeded_again.append(name)
                self._report(name)
        return False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """As an import finder: seed torch at once, even if it is first imported in mid-game."""
        spec = PathFinder.find_spec(name, path, target) if name == "torch" else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_seed(module: ModuleType) -> None:
                run(module)
                self._report(name)
                self._seed_torch()

            vars(spec.loader)["exec_module"] = run_and_seed
        return spec

    def _seed_torch(self) -> None:
        if seed := getattr(sys.modules.get("torch"), "manual_seed", None):
            seed(self._seed)
