"""The loop of a run: batches out to a pool, finished games into the store and the logs."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from time import monotonic

from arena.common.errors import ArenaError, InputError
from arena.model.experiment import AgentSpec, Pairing
from arena.model.records import SEATS, Row, columns_of
from arena.model.store import Matchup, Store
from arena.usercode import variables
from arena.usercode.files import file_digest

from .identity import Identities
from .learners import Learners
from .schedule import SEATINGS, GameSlot, Handout, Schedule
from .workers.batch import Played, play_batches, variables_read
from .workers.pool import Pool

_SECONDS_BETWEEN_COMMITS = 0.25
_BATCHES_PER_WORKER = 2  # one playing and one waiting, so that no worker idles
_OUTCOMES = {"first": ("won", "lost"), "second": ("lost", "won"), "draw": ("drew", "drew")}


def play_schedule(
    schedule: Schedule,
    pool: Pool,
    store: Store,
    identities: Identities,
    learners: Learners,
    show: Callable[[Schedule], None],
    logs: Mapping[str, Path],
) -> bool:
    """Play until nothing is missing. However this ends, the games that came back are stored.

    False means that some agent has turned out to need another key, or to learn as it plays.
    """
    dispatch = _Dispatch(schedule, pool, store, identities, learners, logs)
    try:
        while schedule.unfinished and not dispatch.outdated:
            dispatch.hand_out()
            dispatch.collect()
            show(schedule)
        dispatch.drain()
    finally:
        dispatch.close()
    return not dispatch.outdated


def _check_variables(pairing: Pairing, played: Played) -> None:
    """Refuse games played where a variable differs from this process's, which made the keys."""
    here = variables.digests(variables_read(pairing, played.observed))
    if different := variables.differing(here, played.variables):
        raise ArenaError(
            f"an agent reads the variable {different[0]}, which has another value on a worker: "
            "give it the same value there as here"
        )


def _check_kept_files(pairing: Pairing, played: Played) -> None:
    """Refuse games in which a ladder's version has missed a file that it once had."""
    for spec, observed in zip(pairing, played.observed, strict=True):
        if missed := observed.read.intersection(spec.not_kept) - observed.written:
            raise InputError(
                f"{spec.name} asks for {min(missed)}, which its ladder has not kept, since no game "
                "there has needed it. Add the agent again, with that file under its `depends`"
            )


class _Dispatch:
    def __init__(
        self,
        schedule: Schedule,
        pool: Pool,
        store: Store,
        identities: Identities,
        learners: Learners,
        logs: Mapping[str, Path],
    ) -> None:
        self._schedule, self._pool, self._store = schedule, pool, store
        self._identities, self._learners = identities, learners
        self._logs: dict[str, list[Path]] = {}
        for spec in schedule.experiment.entrants:
            if spec.name in logs:
                self._logs.setdefault(spec.key, []).append(logs[spec.name])
        self._agents = schedule.agents_with_games
        self._edits = EditCheck(self._agents)
        self._out: dict[Future[list[Played]], list[Handout]] = {}
        self._held: list[Handout] = []  # until an agent's first game is back
        self._unsaved: list[tuple[Matchup, list[Row]]] = []
        self._committed = monotonic()
        self.outdated: set[str] = set()  # keys under which no more games may be stored

    def hand_out(self) -> None:
        """Keep the workers busy. An agent that may be a learner plays its first game alone."""
        workers = max(1, self._pool.workers)
        while len(self._out) < _BATCHES_PER_WORKER * workers:
            taken, self._held = self._held or self._schedule.take(workers), []
            in_doubt = self._in_doubt(taken)
            must_wait = in_doubt and any(in_doubt & self._in_doubt(t) for t in self._out.values())
            if must_wait or not taken:
                self._held = taken
                return
            batches = (each.batch._replace(ends_agents=bool(in_doubt)) for each in taken)
            self._out[self._pool.submit(play_batches, *batches)] = taken

    def _in_doubt(self, handouts: list[Handout]) -> set[Path]:
        agents = (spec for handout in handouts for spec in handout.queue.pairing)
        return {spec.origin for spec in agents if self._learners.is_in_doubt(spec)}

    def collect(self) -> None:
        back, _ = wait(self._out, _SECONDS_BETWEEN_COMMITS, FIRST_COMPLETED)
        # Failures go last, so that the games which came back with them are stored.
        for future in sorted(back, key=lambda future: future.exception() is not None):
            handouts = self._out.pop(future)
            for (queue, games, _), played in zip(handouts, future.result(), strict=True):
                if played.rows:
                    self._take_note(queue.pairing, games, played)
                self._unsaved += self._schedule.settle(queue, games, played)
        if self._unsaved and monotonic() - self._committed >= _SECONDS_BETWEEN_COMMITS:
            self._commit()

    def _take_note(self, pairing: Pairing, games: list[GameSlot], played: Played) -> None:
        """Keep what the agents printed, and what they were seen to depend on."""
        _check_variables(pairing, played)
        _check_kept_files(pairing, played)
        _add_to_logs(self._logs, pairing, games, played)
        for spec, observed in zip(pairing, played.observed, strict=True):
            if self._learners.note_games(spec, observed) and self._pool.workers > 1:
                self.outdated.add(spec.key)
            if self._identities.learn(spec, observed):
                # At once, while a file that was just read is still as it was.
                self.outdated |= self._identities.outdated([spec])

    def drain(self) -> None:
        """Wait for the games under way, which may show that an agent itself changed a file."""
        self._commit()
        if self.outdated:
            self._out = {future: work for future, work in self._out.items() if not future.cancel()}
            while self._out and self._pool.workers:
                self.collect()

    def close(self) -> None:
        for future in self._out:
            future.cancel()
        self._commit()
        # This is also the true cause of whatever a worker has failed with.
        for file, agents in self._edits.edited.items():
            for agent in agents:
                if file in self._identities.of(agent).versions:
                    raise edit_error(file, agent) from None

    def _commit(self) -> None:
        self._edits.look()
        self.outdated |= {spec.key for agents in self._edits.edited.values() for spec in agents}
        self.outdated |= self._identities.outdated(self._agents)
        self._store.add(games for games in self._unsaved if self.outdated.isdisjoint(games[0]))
        self._unsaved.clear()
        self._committed = monotonic()


def _add_to_logs(
    files: Mapping[str, list[Path]], pairing: Pairing, games: list[GameSlot], played: Played
) -> None:
    """Append what agents printed to their `files`, which are by key, as twins share their games."""
    for side, (agent, other) in enumerate((pairing, pairing[::-1])):
        if not agent.traits.has_log:
            continue
        parts = []
        for game, row, printed in zip(games, played.rows, played.printed, strict=False):
            seed, result, ending = columns_of("seed", "result", "ending")(row)
            is_swapped = game % SEATINGS
            seat = 1 - side if is_swapped else side
            fault = "" if ending == "normal" else f" ({ending.replace('_', ' ')})"
            parts.append(
                f"== seed {seed}, as {SEATS[seat]} player against {other.name}: "
                f"{_OUTCOMES[result][seat]}{fault} ==\n"
            )
            if printed[side]:
                parts.append(printed[side].removesuffix("\n") + "\n")
        for file in files.get(agent.key, ()):
            _append(file, "".join(parts))


def _append(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(exist_ok=True)
        with file.open("a", encoding="utf-8", errors="replace", newline="") as log:
            log.write(text)
    except OSError as error:
        raise ArenaError(f"cannot write {file}: {error.strerror}") from None


class EditCheck:
    """Notices a user's file that is edited or removed while its agent plays.

    Workers may load a file at any time, so later games could be the new version's, and must not be
    stored under the identity of the old.
    """

    def __init__(self, agents: Iterable[AgentSpec]) -> None:
        self._users: dict[tuple[str, str], list[AgentSpec]] = {}  # by file and digest
        for agent in agents:
            for version in agent.versions.items():
                self._users.setdefault(version, []).append(agent)
        self._stamps: dict[tuple[str, str], object] = {}
        self.edited: dict[str, list[AgentSpec]] = {}  # the agents that depend on each file

    def look(self) -> None:
        for version, agents in self._users.items():
            if not self._is_current(version):
                self.edited[version[0]] = agents

    def _is_current(self, version: tuple[str, str]) -> bool:
        file, digest = Path(version[0]), version[1]
        try:
            status = file.stat()
            stamp = (status.st_mtime_ns, status.st_size, status.st_ino)
            current = self._stamps.get(version) == stamp or file_digest(file) == digest
        except OSError:
            return False
        self._stamps[version] = stamp
        return current


def edit_error(file: str, agent: AgentSpec) -> ArenaError:
    if not Path(file).exists():
        return ArenaError(
            f"{file} vanished during the run, and {agent.name} needs it; put it back, and the "
            "same command goes on"
        )
    message = f"{file} changed during the run; the same command plays its new version"
    if file in agent.seen.data and agent.traits.runs_as == "program":
        message += f". If {agent.name} itself changes it, list it under its `writes`"
    return ArenaError(message)
