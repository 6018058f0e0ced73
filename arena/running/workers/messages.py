"""What passes through the pipes to a worker: each message is its length, and then its bytes.

A worker that is stuck or crashes writes a last report in place of a reply, and ends.
"""

from typing import IO

from arena.common.errors import ArenaError
from arena.usercode.functions import culprit_in

REPORT_START = b"Timeout "  # as `faulthandler` begins its own
_LENGTH_BYTES = len(REPORT_START)  # eight: as a length, that would be impossibly large
_CRASH_START = b"Fatal Py"


class Crashed(EOFError):
    """A worker has died. Its text names the user's function that was running, if one was."""


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES) + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    if (header := pipe.read(_LENGTH_BYTES)) == REPORT_START:
        raise _stuck_error(pipe.read().decode(errors="replace"))
    if header == _CRASH_START:
        raise Crashed(culprit_in(pipe.read().decode(errors="replace")))
    length = int.from_bytes(header)
    message = pipe.read(length)
    if not length or len(message) < length:
        raise EOFError
    return message


def _stuck_error(report: str) -> ArenaError:
    """From what a worker wrote after REPORT_START."""
    culprit = report
    if report.startswith("("):
        culprit = culprit_in(report) or "a heuristic or a plug-in"
    return ArenaError(
        f"{culprit} does not return, so the run was stopped; the finished games are stored. "
        "Look for an endless loop, and load anything slow at the top of its file"
    )
