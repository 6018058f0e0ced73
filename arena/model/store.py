"""The SQLite file of a run folder: the only record of what was played.

A game is stored under its identity. A *matchup* is the part of it that many games share: the
conditions and the keys of the agents in each seat. The seed and the opening are the rest.
"""

import contextlib
import functools
import hashlib
import heapq
import logging
import operator
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import filelock
import numpy as np

from arena.common.errors import ArenaError, InputError

from . import upgrade
from .experiment import AgentSpec, Experiment
from .kept import with_its_rules
from .records import GAMES_CSV_COLUMNS, INNER_COLUMNS, ROW_COLUMNS, Row

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

FILE_NAME = "run.sqlite"
FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"ARNA")
_BUSY_SECONDS = 120

_ROW_TYPES = {
    **dict.fromkeys(ROW_COLUMNS, "int32"),
    **dict.fromkeys(("seed", "first_nodes", "second_nodes"), "int64"),
    **dict.fromkeys(("first_seconds", "second_seconds"), "float64"),
    **dict.fromkeys(("first_least_left", "second_least_left"), "float32"),
    **dict.fromkeys(("opening", "moves", "result", "ending", "fault_log", "reason"), "object"),
    **dict.fromkeys(("move_log", "id", "first", "second"), "object"),
    "pairing": "int32",
    "agent_first": "bool",
}
_SCHEMA = f"""
BEGIN;
CREATE TABLE experiment (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
CREATE TABLE matchups (
    id INTEGER PRIMARY KEY, conditions TEXT NOT NULL, first TEXT NOT NULL, second TEXT NOT NULL,
    UNIQUE (conditions, first, second)
);
CREATE TABLE games (
    matchup INTEGER NOT NULL REFERENCES matchups, {", ".join(f"{c} NOT NULL" for c in ROW_COLUMNS)},
    PRIMARY KEY (matchup, seed, opening)
) WITHOUT ROWID;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_NUMBER_OF_MATCHUP = "SELECT id FROM matchups WHERE conditions = ? AND first = ? AND second = ?"


class Matchup(NamedTuple):
    conditions: str
    first: str
    second: str

    @classmethod
    def of(cls, experiment: Experiment, first: AgentSpec, second: AgentSpec) -> "Matchup":
        return cls(experiment.conditions, first.key, second.key)


@contextlib.contextmanager
def locked(folder: Path, *, wait: bool = False) -> Iterator[None]:
    """Be the only one to write in a run folder. The system frees the lock however we die."""
    file = folder / ".lock"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if file.is_file() and file.stat().st_size:  # locking would empty it
            raise InputError(f"{file} is not arena's: move it, or use another folder")
        lock = _acquired(filelock.FileLock(file), wait)
    except filelock.Timeout:
        raise FolderInUse(
            f"another arena run is using {folder}: wait for it, or choose another --out"
        ) from None
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{folder} cannot be a run folder: a file is in the way") from None
    except OSError as error:
        raise ArenaError(f"cannot write in {folder}: {error.strerror}") from None
    with lock:
        yield


def _acquired(lock: filelock.BaseFileLock, wait: bool) -> contextlib.AbstractContextManager[object]:
    try:
        return lock.acquire(timeout=0)
    except filelock.Timeout:
        if not wait:
            raise
    log.info("Waiting for the other arena command in %s to finish", Path(lock.lock_file).parent)
    return lock.acquire()


class FolderInUse(ArenaError):
    """Another command is writing in the run folder."""


@contextlib.contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator["Store"]:
    """Open a run folder's store. Only the holder of `locked(folder)` may write to it."""
    path = folder / FILE_NAME
    if not create and folder.suffix in (".yaml", ".yml") and folder.is_file():
        raise InputError(
            f"{folder} is a config. Give its run folder, such as results/{folder.stem}"
        )
    if not create and not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {FILE_NAME}")
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as connection:
            # On macOS a plain fsync stops short of the disk. Other systems ignore this.
            connection.execute("PRAGMA fullfsync = ON")
            _check_format(connection, path, create)
            yield Store(connection, path)
    except sqlite3.Error as error:
        raise _explained(error, path) from error


def _check_format(connection: sqlite3.Connection, path: Path, create: bool) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} was written by a newer arena (format {version}; this one reads up to "
            f"{FORMAT_VERSION}): use the arena that wrote it, or choose another folder"
        )
    if application == _APPLICATION_ID:
        if create:
            upgrade.add_lacking_columns(connection, FORMAT_VERSION)
        return
    if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise InputError(f"{path} is another program's database: choose another folder")
    if not create:
        raise NoRunYet(f"{path} holds no run yet")
    connection.executescript(_SCHEMA)


class NoExperiment(InputError):
    """The store does not say what run it holds: that died at once, or the record is damaged."""


class NoRunYet(NoExperiment):
    """The store is sound, but no run has been recorded in it."""


def _explained(error: sqlite3.Error, path: Path) -> ArenaError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return ArenaError(
            f"cannot write {path}: the disk is full or failing ({error}). The games stored so far "
            "are safe: free some space and run the same command again"
        )
    if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
        return InputError(f"{path} is damaged or is not an arena store ({error}); it is untouched")
    return ArenaError(f"cannot use {path}: {error}")


class Store:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._db = connection
        self._path = path
        self._lacking = upgrade.lacking_columns(connection)
        self._query = functools.cache(self._selection)

    def experiment(self) -> Experiment:
        row = self._db.execute("SELECT json FROM experiment").fetchone()
        if row is None:
            raise NoRunYet(f"{self._path} holds no run yet")
        try:
            return with_its_rules(upgrade.read_experiment(row[0]), self._path.parent)
        except (ValueError, LookupError, TypeError, AttributeError):  # damage has any shape
            raise NoExperiment(
                f"the description of the run in {self._path} is damaged. Its games are "
                "untouched: run its config again with this folder as --out, which mends it"
            ) from None

    def set_experiment(self, experiment: Experiment) -> None:
        with self._db:
            self._db.execute(
                "REPLACE INTO experiment VALUES (1, ?)", [experiment.model_dump_json()]
            )

    def add(self, games: Iterable[tuple[Matchup, Iterable[Row]]]) -> None:
        """Store games in one transaction, over any with the same identity."""
        games, values = list(games), ", ?" * len(ROW_COLUMNS)
        with self._db:
            matchups = (matchup for matchup, _ in games)
            self._db.executemany("INSERT OR IGNORE INTO matchups VALUES (NULL, ?, ?, ?)", matchups)
            for matchup, rows in games:
                number = self._db.execute(_NUMBER_OF_MATCHUP, matchup).fetchone()
                numbered = (number + row for row in rows)
                self._db.executemany(f"REPLACE INTO games VALUES (?{values})", numbered)

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Make many selections quick: they share one lock on the file."""
        with self._db:
            self._db.execute("BEGIN")
            yield

    def select(self, matchup: Matchup, *columns: str) -> sqlite3.Cursor:
        """Select some columns of a matchup's stored games, whichever experiment played them."""
        return self._db.execute(self._query(columns), matchup)

    def _selection(self, columns: tuple[str, ...]) -> str:
        assert set(columns) <= set(ROW_COLUMNS)
        selected = ", ".join(self._lacking.get(column, column) for column in columns)
        return f"SELECT {selected} FROM games WHERE matchup = ({_NUMBER_OF_MATCHUP}) ORDER BY seed"

    def has_games(self, key: str) -> bool:
        """Say whether an agent with this key has played here, in any experiment."""
        query = "SELECT 1 FROM matchups WHERE ? IN (first, second)"
        return self._db.execute(query, [key]).fetchone() is not None

    def forget(self, key: str) -> None:
        """Delete the games of the agent with this key."""
        own = "FROM matchups WHERE ? IN (first, second)"
        with self._db:
            self._db.execute(f"DELETE FROM games WHERE matchup IN (SELECT id {own})", [key])
            self._db.execute(f"DELETE {own}", [key])

    def modified(self) -> float:
        return self._path.stat().st_mtime

    def games(self, experiment: Experiment) -> "pd.DataFrame":
        """Give the experiment's games by pairing, seed and seat. `records` lists the columns."""
        import pandas as pd  # slow, and workers never need it

        with self.reading():
            table = np.fromiter(self._rows(experiment), dtype=list(_ROW_TYPES.items()))
        upgrade.work_out_reasons(experiment, table)
        columns = (*GAMES_CSV_COLUMNS, *INNER_COLUMNS)
        return pd.DataFrame({column: table[column] for column in columns}, copy=False)

    def _rows(self, experiment: Experiment) -> Iterator[tuple[object, ...]]:
        openings = dict(zip(experiment.seeds, experiment.openings, strict=True))
        for index, (agent, opponent) in enumerate(experiment.pairings):
            seats = (
                self._seat_rows(experiment, openings, agent, opponent, (index, True)),
                self._seat_rows(experiment, openings, opponent, agent, (index, False)),
            )
            yield from heapq.merge(*seats, key=operator.itemgetter(0))

    def _seat_rows(
        self,
        experiment: Experiment,
        openings: dict[int, str],
        first: AgentSpec,
        second: AgentSpec,
        place: tuple[int, bool],
    ) -> Iterator[tuple[object, ...]]:
        matchup = Matchup.of(experiment, first, second)
        seating = (first.name, second.name, *place)
        identity = f"{matchup} {first.name} {second.name}"
        for seed, opening, moves, result, ending, *rest in self.select(matchup, *ROW_COLUMNS):
            if openings.get(seed) == opening:
                hashed = hashlib.blake2b(f"{identity} {seed} {opening}".encode(), digest_size=7)
                # The letter keeps spreadsheets from reading the id as a number.
                name = "g" + hashed.hexdigest()
                shared = (sys.intern(result), sys.intern(ending))  # a million copies would add up
                yield (seed, openings[seed], moves, *shared, *rest, name, *seating)
