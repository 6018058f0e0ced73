"""What passes through the pipes to a worker: each message is its length, and then its bytes.

A worker that is stuck writes a last report in place of a reply, and ends.
"""

import os
import re
import sys
from pathlib import Path
from typing import IO

from ..errors import ArenaError

REPORT_START = b"Timeout "  # as `faulthandler` begins its own
_LENGTH_BYTES = len(REPORT_START)  # eight: as a length, that would be impossibly large


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES) + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    if (header := pipe.read(_LENGTH_BYTES)) == REPORT_START:
        raise _stuck_error(pipe.read().decode(errors="replace"))
    length = int.from_bytes(header)
    message = pipe.read(length)
    if not length or len(message) < length:
        raise EOFError
    return message


def _stuck_error(report: str) -> ArenaError:
    """From what a worker wrote after REPORT_START."""
    culprit = _culprit_in(report) if report.startswith("(") else report
    return ArenaError(
        f"{culprit} does not return, so the run was stopped; the finished games are stored. "
        "Look for an endless loop, and load anything slow at the top of its file"
    )


def _culprit_in(tracebacks: str) -> str:
    """The function that arena's own code called last, in the thread that plays."""
    ours = tuple(
        str(Path(str(package.__file__)).parent).encode("ascii", "backslashreplace").decode()
        + os.sep
        for name in ("arena", "arena_agents")
        if (package := sys.modules.get(name))
    )
    culprit = "a heuristic or a plug-in"
    main_thread = tracebacks.rpartition("Thread ")[2]
    for file, line, function in re.findall(r'File "(.*)", line (\d+) in (\S+)', main_thread):
        if file.startswith(ours):
            break
        culprit = f"{Path(file).name}:{function} (line {line})"
    return culprit
