"""The lines of JSON between arena and a host: a reply is an object, and a notice is a list."""

import json
import os
from typing import Any

from arena.common.processes import take_standard_streams

BROKEN_RULES = "rules"  # in place of a kind of fault: the game's own code has failed
AT_EXIT = "at_exit"  # a topic: the agent has something to do as it exits

_decode = json.JSONDecoder().raw_decode


def read_message(line: bytes) -> Any:
    # For lines this short, `json.loads` spends most of its time on checks.
    return _decode(line.decode())[0]


class Pipes:
    """The pipes to arena, moved off stdin and stdout so that the agent cannot disturb them."""

    def __init__(self) -> None:
        reading, self._replies = take_standard_streams()
        self.requests = os.fdopen(reading, "rb")
        self._process = os.getpid()

    def reply(self, **fields: object) -> None:
        """Answer the last request."""
        if os.getpid() != self._process:
            os._exit(0)  # a fork has come back from the agent's code, and would answer too
        self._write(fields)

    def notify(self, topic: str, text: str) -> None:
        """Say something unasked. It is sent at once, so that it outlives a crash or a timeout."""
        self._write([topic, text])

    def _write(self, message: object) -> None:
        os.write(self._replies, f"{json.dumps(message)}\n".encode())
