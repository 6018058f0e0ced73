"""Workers forked from a server that has imported Numba, which spares half a second each.

They run the real `serve`, and share nothing. Tests that start `arena` as a command get workers
that start as a user's do.
"""

import multiprocessing
import os
from multiprocessing import forkserver, reduction
from pathlib import Path
from time import monotonic
from unittest import mock

import numba

from arena.common.processes import collect_less_often, playing_environment
from arena.running.workers import process, watchdog
from arena.running.workers.pool import receive, send

AVAILABLE = "forkserver" in multiprocessing.get_all_start_methods()
PRELOADED = [
    *(__name__, "pytest", "numpy.ma", "arena.native.compiler"),
    *(
        "arena.commands.accuracy.positions",
        "arena_agents.solver.agent",
        "arena_agents.outside.python_agents",
    ),
]


if os.environ.get("ARENA_TEST_SERVER"):
    numba.njit(lambda: 0)()  # the first compilation loads the rest of Numba, which takes a second


def start_server():
    forkserver.set_forkserver_preload(PRELOADED)
    ours = {"PYTHONPATH": str(Path(__file__).parent), "ARENA_TEST_SERVER": "1"}
    with mock.patch.dict(os.environ, playing_environment() | ours):
        forkserver.ensure_running()


class ForkedProcess:
    """In place of `pool._Process`."""

    def __init__(self):
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        streams = [_Descriptor(number) for number in (their_requests, their_replies, 2)]
        context = multiprocessing.get_context("forkserver")
        self._process = context.Process(target=_serve, args=(streams, playing_environment()))
        self._process.start()
        os.close(their_requests)
        os.close(their_replies)
        self._requests, self._replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")

    def call(self, request):
        send(self._requests, request)
        return receive(self._replies)

    def hang_up(self):
        self._requests.close()

    def end(self, deadline):
        self.hang_up()
        self._process.join(max(0, deadline - monotonic()))
        self._process.kill()
        self._process.join()
        self._replies.close()
        return self._process.exitcode


class _Descriptor(int):
    def __reduce__(self):
        return _received, (reduction.DupFd(int(self)),)


def _received(duplicate):
    return duplicate.detach()


def _serve(streams, environment):
    for standard, stream in enumerate(streams):
        os.dup2(stream, standard)
        os.close(stream)
    os.environ.clear()
    os.environ.update(environment)
    watchdog._PARENT = os.getppid()
    collect_less_often()
    process.serve()
