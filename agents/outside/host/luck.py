"""Seeding the random generators for each game, whatever an agent does to them as it loads.

An agent that only draws from them, or seeds them from the game's seed, is left to it. One that
gives them a seed of its own would repeat one stream in every game, so they are seeded again after
it has loaded. Trial loads tell the two apart; wrapping `seed` would hide it from Numba. The same
goes for the generators that it makes for itself as it loads.
"""

import gc
import random
import sys
import zlib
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


def _own_generators() -> list[tuple[Any, str]]:
    """With their states. All that is older than the agent's loading is frozen, and so unlisted."""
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
        self._report = report
        self._seed = 0
        self._seeded_again: list[str] = []
        self._trials: list[dict[str, object]] = []  # the states that each trial load left
        self._own_in_trials: list[set[str]] = []  # likewise for its own generators
        self._fixed: set[str] = set()  # the states that those have under any seed
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def before_loading(self, seed: int) -> None:
        self._seed = seed
        for generator in _GENERATORS.values():
            generator.seed(seed)
        self._seed_torch()

    def after_loading(self) -> None:
        for name in self._seeded_again:
            _GENERATORS[name].seed(self._seed)
        for generator, state in _own_generators() if self._fixed else ():
            if state in self._fixed:  # two that had different streams keep different ones
                _seed_anew(generator, zlib.crc32(state.encode(), self._seed))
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
        given = {_state_of(np.random.PCG64(seed)), _state_of(random.Random(seed))}
        self._own_in_trials.append({state for _, state in _own_generators()} - given)
        if self._trials[-1] == untouched and not self._own_in_trials[-1]:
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
        self._fixed = self._own_in_trials[-1] & self._own_in_trials[-2]
        if self._fixed:
            self._report("its own generator")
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
