"""The environment of a process that plays: a worker, or an outside agent."""

import os

# Every core already has a worker; libraries that start threads of their own would fight for them.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Over any other value, such as Dask's: a set of strings must have one order everywhere.
_HASH_ORDER = {"PYTHONHASHSEED": "0"}


def playing_environment() -> dict[str, str]:
    return _ONE_THREAD | dict(os.environ) | _HASH_ORDER
