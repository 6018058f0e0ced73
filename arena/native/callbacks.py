"""Python functions that compiled code calls by address."""

import ctypes
import time
from typing import Any

_PAUSE_SECONDS, _SECONDS_BETWEEN_PAUSES = 1e-5, 0.003
_next_pause = 0.0


def by_address(arguments: int) -> Any:
    """Make the C type of a function that `memory.call_at` can call with so many words."""
    return ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_int64] * arguments)


def address_of_callback(callback: Any) -> int:
    return ctypes.cast(callback, ctypes.c_void_p).value or 0


def let_other_threads_run() -> None:
    """Pause now and then. Callbacks retake the GIL so quickly that an alarm could wait a second."""
    global _next_pause
    if (now := time.perf_counter()) > _next_pause:
        time.sleep(_PAUSE_SECONDS)
        _next_pause = now + _SECONDS_BETWEEN_PAUSES
