"""Argument parsing over the Python API, and nothing else.

Commands import what they need when they run, so that `arena --help` answers at once.
"""

import logging
import os
import sys

from arena.common.errors import ArenaError, InputError
from arena.common.processes import collect_less_often
from arena.common.text import discard_output

FAILED, WRONG_INPUT, REQUIREMENT_NOT_MET, INTERRUPTED = 1, 2, 3, 130


def main() -> None:
    _set_up_process()
    try:
        from .app import app

        app(prog_name="arena")
    except ArenaError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(WRONG_INPUT if isinstance(error, InputError) else FAILED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        discard_output(sys.stdout)  # which may itself be what failed
        sys.exit(FAILED)


class _Prefixed(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        return prefix + record.getMessage()


def _set_up_process() -> None:
    collect_less_often()
    # Or NumPy's idle threads spin for a tenth of a second, on cores that the workers need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    for stream in (sys.stdout, sys.stderr):
        # A name in another script must not crash a console that cannot show it.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(_Prefixed())
    for package in ("arena", "arena_agents"):
        logging.getLogger(package).addHandler(handler)
        logging.getLogger(package).setLevel(logging.INFO)
