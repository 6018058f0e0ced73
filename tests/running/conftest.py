import pytest

from arena.config.load import load_experiment
from arena.running.options import RunOptions
from arena.running.run import play_missing
from arena.store import open_store

SAME_EVERYWHERE = [
    "id",
    "first",
    "second",
    "seed",
    "opening",
    "moves",
    "result",
    "ending",
    "first_nodes",
]


@pytest.fixture(scope="session")
def stored():
    """A run folder's games, without the columns that a clock fills."""

    def read(folder):
        with open_store(folder) as store:
            return store.games(store.experiment())[SAME_EVERYWHERE]

    return read


@pytest.fixture(scope="session")
def play(stored):
    """A run without its report."""

    def run(config, folder, **how):
        folder.mkdir(exist_ok=True)
        with open_store(folder, create=True) as store:
            play_missing(load_experiment(config), store, RunOptions(progress=False, **how))
        return stored(folder)

    return run
