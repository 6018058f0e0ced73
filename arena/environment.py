"""Settings for the processes that arena starts: workers, outside agents and its own command."""

import atexit
import gc
import os

# Every core already has a worker; libraries that start threads of their own would fight for them.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Over any other value, such as Dask's: a set of strings must have one order everywhere.
_HASH_ORDER = {"PYTHONHASHSEED": "0"}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def playing_environment() -> dict[str, str]:
    return _ONE_THREAD | dict(os.environ) | _HASH_ORDER


def collect_less_often() -> None:
    """Searching libraries for garbage takes a quarter of the time to import them, and to exit."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
