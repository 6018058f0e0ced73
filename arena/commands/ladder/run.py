"""One command on a ladder: admit its agents, enter them, play what is needed, and report."""

import contextlib
import logging
import math
import shutil
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from arena.api import StrPath
from arena.common.errors import ArenaError, InputError
from arena.common.text import pick
from arena.config.ladder import read_request
from arena.config.load import ConfigSource
from arena.config.overrides import Changes
from arena.config.versions import ladder_in
from arena.model.experiment import Requirement
from arena.model.kept import KeptFiles
from arena.model.store import FolderInUse, Store, locked, open_store
from arena.report.file_names import log_files
from arena.report.files import writing_in
from arena.report.ladder.results import LadderResults
from arena.report.outputs import Report, mark_out_of_date, run_files
from arena.running.session import RunOptions, Session

from .admission import admit
from .climb import Climb
from .copies import Copies
from .entry import Entry, refuse_too_many

log = logging.getLogger(__name__)

_SCRATCH = ".scratch-"
_SECONDS_TO_LOCK = 1  # a scratch folder that is younger may not have its lock yet
_LEAST_ELO = 5  # which takes nearly all the seeds that a pairing has


def ladder(
    folder: StrPath,
    *agents: Any,
    game: str | None = None,
    config: ConfigSource | None = None,
    set: Changes = (),
    elo: float | None = None,
    require: str | None = None,
    jobs: int | None = None,
    redo_faults: bool = False,
    skip_broken: bool = False,
    scheduler: Any = None,
    progress: bool = True,
    report: bool = True,
) -> LadderResults:
    """Add the agents that a ladder has not seen, play what is needed, and write its files.

    An agent is an AGENT of the command line, or anything that a config's `agents` can hold. The
    other arguments are the flags of `arena ladder`; `config` may also be a dict.
    """
    options = RunOptions(
        jobs=jobs,
        scheduler=scheduler,
        redo_faults=redo_faults,
        skip_broken=skip_broken,
        progress=progress,
        command="arena.ladder(...) in Python",
    )
    listed = [
        one for each in agents for one in (each if isinstance(each, list | tuple) else [each])
    ]
    flags = {} if game is None else {"game": game}
    return run_ladder(
        Path(folder), listed, config, flags, set, elo, require, options, report=report
    )


def run_ladder(
    folder: Path,
    agents: Sequence[Any],
    config: ConfigSource | None,
    flags: Mapping[str, Any],
    sets: Changes,
    elo: float | None,
    require: str | None,
    options: RunOptions,
    *,
    report: bool = True,
    show: Callable[[LadderResults], None] = lambda results: None,
) -> LadderResults:
    """Carry out one command on a ladder, and `show` its results before any file is written."""
    folder = folder.expanduser()
    if folder.is_file():
        raise InputError(
            f"{folder} is a file. The ladder's folder comes first, and then the agents"
        )
    if elo is not None and not _LEAST_ELO <= elo < math.inf:
        raise InputError(f"--elo must be {_LEAST_ELO} or more, not {elo:g}")
    wanted: Any = require and pick("requirement", require, get_args(Requirement))
    if require and options.skip_broken:
        raise InputError("--require must not pass over a broken agent: leave out --skip-broken")
    request = read_request(ladder_in(folder), folder, agents, config, flags, sets)
    refuse_too_many(len(request.candidates))
    only_reports = not (request.candidates or require or elo or options.redo_faults)
    with _scratch(folder) as scratch, contextlib.ExitStack() as stack:
        admitted = admit(request.candidates, request.ladder, folder, scratch, options)
        try:
            files = run_files(request.ladder, report=report)
            own = stack.enter_context(writing_in(folder, files, wait=not only_reports))
        except FolderInUse:
            log.info("Another command is playing in %s. This is how the ladder stands.", folder)
            with open_store(folder) as store:
                show(results := _results(folder, store))
            return results
        store = stack.enter_context(open_store(folder, create=True))
        entry = Entry(folder, scratch, request.ladder)
        names = [entry.add(entrant, elo) for entrant in admitted]
        mark_out_of_date(own, entry.ladder)
        entry.commit(store, request.within, options)

        ladder = store.experiment()
        logs = {name: own.claim(file) for name, file in log_files(ladder).items()}
        copies = Copies(KeptFiles(folder), scratch, ladder)
        if options.redo_faults:
            with Session(options, store, logs, copies) as session:
                Climb(store, session, copies, options).replay_faults()
        with Session(replace(options, redo_faults=False), store, logs, copies) as session:
            climb = Climb(store, session, copies, options)
            climb.place_newcomers(elo)
            judgement = climb.judge([*ladder.kept, *names][-1], wanted) if wanted else None
        results = _results(folder, store)
        results.requirement = judgement
        for warning in results.warnings:
            log.warning("%s", warning)
        told = results.about(names[-1]) if names and not entry.has_added else results
        show(told)
        if report:
            Report(results, own).write(announce=options.progress)
        else:
            Report(results, own).write_csv_only()
    return told


def _results(folder: Path, store: Store) -> LadderResults:
    ladder = store.experiment()
    return LadderResults(folder, ladder, store.games(ladder))


@contextlib.contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Give a command a folder of its own inside the ladder's, and clear away dead commands'.

    If that is all that a new ladder's folder ever holds, the folder goes too.
    """
    new_folders = [each for each in (folder, *folder.parents) if not each.exists()]
    scratch = folder.resolve() / f"{_SCRATCH}{uuid.uuid4().hex[:8]}"
    with contextlib.ExitStack() as stack:
        for each in reversed(new_folders):
            stack.callback(_remove_if_empty, each)
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        stack.enter_context(locked(scratch))
        for other in folder.glob(f"{_SCRATCH}*"):
            with contextlib.suppress(ArenaError, OSError):
                if time.time() - other.stat().st_mtime > _SECONDS_TO_LOCK:
                    with locked(other):
                        shutil.rmtree(other)
        yield scratch


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
