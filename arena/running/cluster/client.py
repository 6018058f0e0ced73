"""A Dask cluster as a pool. The other end is `worker`."""

import contextlib
import functools
import logging
import pickle
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from time import monotonic
from typing import Any

from arena.common.errors import ArenaError, InputError, import_extra
from arena.model.experiment import Experiment
from arena.running.workers.batch import Batch
from arena.running.workers.pool import Answer

from . import files
from .worker import versions

log = logging.getLogger(__name__)

_SECONDS_TO_CONNECT = 5
_SECONDS_TO_ANSWER = 20
_SECONDS_BETWEEN_COUNTS = 1


@contextlib.contextmanager
def cluster_pool(scheduler: Any, experiment: Experiment) -> Iterator["ClusterPool"]:
    """`scheduler` is an address, or a client that stays open afterwards."""
    scheduler = getattr(scheduler, "scheduler_address", scheduler)  # a cluster object
    with contextlib.ExitStack() as stack:
        client = (
            stack.enter_context(_connected(scheduler)) if isinstance(scheduler, str) else scheduler
        )
        if not hasattr(client, "scheduler_info"):
            raise InputError(f"scheduler must be an address or a Dask client, not {client!r}")
        pool = ClusterPool(client, experiment)
        stack.callback(pool.close)
        pool.check_workers()
        yield pool


@contextlib.contextmanager
def _connected(address: str) -> Iterator[Any]:
    distributed = import_extra("distributed", extra="cluster", package="distributed")
    # Dask logs tracebacks for the failures that are explained here in a line.
    logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (ValueError, ImportError) as error:
        raise InputError(
            f"{address!r} is no scheduler address like tcp://host:8786: {error}"
        ) from None
    except (OSError, RuntimeError):
        raise ArenaError(f"no Dask scheduler answers at {address}; is it running?") from None
    try:
        yield client
    finally:
        with contextlib.suppress(Exception):
            client.close(timeout=_SECONDS_TO_CONNECT)


def _remote_call() -> Callable[..., Any]:
    """What Dask runs. Being nested, it travels by value, so the scheduler needs no arena."""

    def remote_call(action: str, *arguments: Any, dask_worker: Any = None) -> tuple[str, Any]:
        import importlib

        import distributed

        worker = dask_worker or distributed.get_worker()
        try:
            theirs = importlib.import_module("arena.running.cluster.worker")
        except ImportError as error:
            return "refused", (worker.name, f"no usable arena ({error})")
        return theirs.handle(action, worker, *arguments)  # type: ignore[no-any-return]

    return remote_call


class ClusterPool:
    def __init__(self, client: Any, experiment: Experiment) -> None:
        self._client, self._address = client, client.scheduler.address
        self._run, self._remote_call = uuid.uuid4().hex, _remote_call()
        game = "" if experiment.game_files else experiment.game_to_find
        self._needs = (game, sorted({spec.type for spec in experiment.entrants}))
        self._versions = versions(*self._needs)
        self._packed_files: dict[str, Any] = {}  # by path
        self._threads, self._counted = -1, -float(_SECONDS_BETWEEN_COUNTS)

    @property
    def workers(self) -> int:
        """The cluster's threads, which a run keeps counting, and so notices a lost scheduler."""
        if monotonic() - self._counted >= _SECONDS_BETWEEN_COUNTS:
            threads = sum(self._ask(self._client.nthreads).values())
            if threads == 0 and self._threads != 0:
                log.warning("the cluster at %s has no workers; waiting for one", self._address)
            self._threads, self._counted = threads, monotonic()
        return self._threads

    def check_workers(self) -> None:
        """Refuse at once the workers that are there already. Later ones check themselves."""
        for outcome, content in self._everywhere("check", self._request(None)).values():
            if outcome == "refused":
                raise self._refusal(*content)

    def submit(self, function: Callable[..., Answer], *arguments: Any) -> Future[Answer]:
        batches = [argument for argument in arguments if isinstance(argument, Batch)]
        needed = {file for batch in batches for file in files.files_for(batch)}
        request = self._request(pickle.dumps((function, arguments)))
        packed_files = [self._packed(file) for file in sorted(needed)]
        remote = self._submit(self._remote_call, "call", request, *packed_files)
        local: Future[Answer] = Future()
        remote.add_done_callback(functools.partial(self._start_delivery, local))
        return local

    def close(self) -> None:
        with contextlib.suppress(ArenaError):
            self._everywhere("leave", self._run)

    def _request(self, call: bytes | None) -> bytes:
        """Wrap a call in plain values, so that a worker can refuse it without unpickling it."""
        return pickle.dumps((self._run, self._needs, self._versions, call))

    def _packed(self, file: str) -> Any:
        """Give a task that yields the file. Unlike scattered data, it outlives any worker."""
        if file not in self._packed_files:
            with warnings.catch_warnings():  # Dask's advice, for a file as large as an engine
                warnings.filterwarnings("ignore", "Sending large graph")
                self._packed_files[file] = self._submit(bytes, files.pack(file))
        return self._packed_files[file]

    def _submit(self, *call: Any) -> Any:
        if self._client.status != "running":
            raise self._lost()
        return self._client.submit(*call, pure=False)

    def _start_delivery(self, local: Future[Any], remote: Any) -> None:
        # Dask has one thread for all of a process's callbacks. Fetching a result from a client
        # that is closing may never return, and must not hold up the runs that follow.
        threading.Thread(target=self._deliver, args=(local, remote), daemon=True).start()

    def _deliver(self, local: Future[Any], remote: Any) -> None:
        with contextlib.suppress(InvalidStateError):  # cancelled meanwhile
            try:
                local.set_result(self._unwrapped(remote))
            except Exception as error:
                local.set_exception(error)

    def _unwrapped(self, remote: Any) -> Any:
        try:
            outcome, content = remote.result()
        except BaseException as error:
            if remote.status != "error":
                raise self._lost() from None
            raise ArenaError(f"the cluster could not play some games: {error}") from error
        if outcome == "refused":
            raise self._refusal(*content)
        answer, failure = pickle.loads(content)
        if failure is not None:
            raise failure
        return answer

    def _everywhere(self, action: str, *arguments: Any) -> dict[str, Any]:
        """The workers' answers, or none if one of them is too busy to give its own."""
        call = (self._remote_call, action, *arguments)
        try:
            return dict(self._ask(self._client.run, *call, on_error="ignore"))
        except ArenaError:
            self._ask(self._client.nthreads)  # which asks the scheduler alone
            log.warning("a worker at %s is slow to answer; going on without waiting", self._address)
            return {}

    def _ask(self, question: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        client = self._client
        if client.status != "running":
            raise self._lost()

        async def ask() -> Any:  # inside the client's loop, its methods give awaitables
            return await question(*arguments, **keywords)

        try:
            return client.sync(ask, callback_timeout=_SECONDS_TO_ANSWER)
        except (OSError, RuntimeError, AttributeError):
            raise self._lost() from None

    def _refusal(self, worker: object, has: str) -> ArenaError:
        return ArenaError(
            f"the cluster's worker {worker} has {has}, but this run needs {self._versions}: "
            "install arena there from a copy of the same source folder, or stop that worker"
        )

    def _lost(self) -> ArenaError:
        return ArenaError(
            f"lost the Dask scheduler at {self._address}. The games that came back are stored: "
            "run the same command again, with or without --scheduler"
        )
