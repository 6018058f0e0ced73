"""The clock of `time.perf_counter`, for compiled code. Python's C function for it needs no GIL."""

import ctypes
import sys

from .callbacks import address_of_callback
from .jit import portable
from .memory import call_for_word, pointer_address, stack_words

NANOSECONDS = 10**9  # in a second

# The newer function writes the time to its argument; the older one returns it, and takes none.
_WRITES_THE_TIME = sys.version_info >= (3, 13)
_FUNCTION = "PyTime_PerfCounterRaw" if _WRITES_THE_TIME else "_PyTime_GetPerfCounter"


def clock_address() -> int:
    """Give the address of the clock's C function, which differs between processes."""
    return address_of_callback(getattr(ctypes.pythonapi, _FUNCTION))


@portable
def nanoseconds(clock: int) -> int:
    written = stack_words(1)
    returned = call_for_word(clock, (pointer_address(written),))
    return written[0] if _WRITES_THE_TIME else returned
