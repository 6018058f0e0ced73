"""Which games are still to play, the next batch of them, and how long they will take."""

import collections
import heapq
import itertools
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from time import monotonic
from typing import NamedTuple

from arena.model.experiment import AgentSpec, Experiment, Pairing
from arena.model.records import Row, columns_of
from arena.model.store import Matchup, Store
from arena.model.upgrade import is_in_doubt
from arena.stats.pairs import Pair, from_board
from arena.stats.stopping import stopping_rule

from .workers.batch import AGENTS_KEPT, Batch, Played

GameSlot = int
"""One game of a pairing: SEATINGS times its index in `Experiment.seeds`, plus its seating."""
SEATINGS = 2  # 0 when the pairing's agent moves first, and 1 when its opponent does

_DONE, _WAITING, _HANDED_OUT = range(3)
_FIRST_PLAYERS_POINTS = {"first": 1.0, "draw": 0.5, "second": 0.0}
_PLACES_IN_A_RECORD = {"first": (0, 2), "draw": (1, 1), "second": (2, 0)}  # by seating
_moves_and_result = columns_of("moves", "result")

_BATCH_SECONDS = 0.25  # long enough to drown the overhead, short enough to lose in a crash
_LARGEST_BATCH = 4000
_SECONDS_TO_SET_UP = 0.0005  # a batch, beside its games
_GAMES_WORTH_COMPILING = 10_000  # Python plays so many cheap ones while the compiler loads
_SECONDS_OF_EVIDENCE = 3.0  # before the time left is estimated

# With more agents than a worker keeps, the table of pairings is played tile by tile. A tile's rows
# stay loaded while two tiles' columns come and go.
_TILE_COLUMNS = 4
_TILE_ROWS = AGENTS_KEPT - 2 * _TILE_COLUMNS


@dataclass(frozen=True)
class Redo:
    """Stored games to play again."""

    keys: Collection[str] = ()  # every game of these agents
    faults: bool = False  # every game with a fault


class Handout(NamedTuple):
    """Games of one queue that are with a worker."""

    queue: "PairingQueue"
    games: list[GameSlot]
    batch: Batch


class PairingQueue:
    """One queue serves all the pairings between the same two players, whatever their names.

    It starts with no game due: `ask_for` makes some due.
    """

    def __init__(
        self,
        experiment: Experiment,
        pairing: Pairing,
        serves: Sequence[int],
        boards: Sequence[str] | None,
        tile: tuple[int, int],
    ) -> None:
        """Given each seed's `boards`, it keeps how its games ended, for a stopping rule."""
        self.pairing, self.serves = pairing, serves
        self._openings, self._boards, self._tile = experiment.openings, boards, tile
        agent, opponent = pairing
        self.matchups = [Matchup.of(experiment, agent, opponent)]  # by seating
        if agent.key == opponent.key:  # equal agents would play the same game from either seat
            of_one_seed = [_WAITING, _DONE]
        else:
            of_one_seed = [_WAITING, _WAITING]
            self.matchups.append(Matchup.of(experiment, opponent, agent))
        self._states = bytearray(of_one_seed) * len(experiment.seeds)  # a run may have millions
        self._due = 0  # the games before this one are asked for
        self._searched = 0  # no game before this one is waiting
        self._outcomes: dict[GameSlot, tuple[float, int]] = {}  # first player's points, and moves

        self.waiting = 0  # games that are due, and not handed out
        self.unfinished = 0  # games that are due, and waiting or with a worker
        self.later = 0  # games that are not due, while some are
        self.stored = self.played = 0
        self.record = [0, 0, 0]  # the wins, draws and losses of the pairing's agent
        self._started, self._seconds = False, 0.0

    @property
    def seconds_per_game(self) -> float:
        return self._seconds / self.played if self.played else math.inf

    @property
    def urgency(self) -> tuple[tuple[int, int], bool, float]:
        """A key by which the queue that should play next sorts first.

        Within a tile, every pairing is tried once, to estimate the time left. Then the slowest go
        first.
        """
        return self._tile, self._started, -self.seconds_per_game

    def leave_out_stored(self, store: Store, redo: Redo, seed_indices: dict[int, int]) -> None:
        if any(spec.key in redo.keys for spec in self.pairing):
            return
        columns = ("seed", "opening", "fault_log", "moves", "result", "reason")
        for seating, matchup in enumerate(self.matchups):
            for seed, opening, faults, moves, result, reason in store.select(matchup, *columns):
                index = seed_indices.get(seed)
                if index is None or self._openings[index] != opening:
                    continue  # a game of another experiment
                if not (faults and (redo.faults or is_in_doubt(reason, faults))):
                    self._finish(SEATINGS * index + seating, moves, result)
                    self.stored += 1

    def ask_for(self, seeds: int) -> None:
        """Make the games of so many seeds due, and no others."""
        self._due = due = SEATINGS * seeds
        self.waiting = self._states.count(_WAITING, 0, due)
        self.unfinished = self.waiting + self._states.count(_HANDED_OUT, 0, due)
        self.later = self._states.count(_WAITING, due) if self.unfinished else 0

    def take(self, most: int) -> list[GameSlot]:
        """Hand out the first waiting games."""
        self._started = True
        games, states, game = [], self._states, self._searched
        for _ in range(min(most, self.waiting)):
            game = states.index(_WAITING, game)
            states[game] = _HANDED_OUT
            games.append(game)
        self._searched = game
        self.waiting -= len(games)
        return games

    def settle(self, games: list[GameSlot], rows: list[Row], seconds: float) -> None:
        """Account for a batch. The games that it had no time for wait again."""
        self.played += len(rows)
        self._seconds += seconds
        # A game that was due when it was handed out may no longer be.
        for game, (moves, result) in zip(games, map(_moves_and_result, rows), strict=False):
            self._finish(game, moves, result)
            self.unfinished -= game < self._due
        for game in games[len(rows) :]:
            self._states[game] = _WAITING
            self._searched = min(self._searched, game)
            self.waiting += game < self._due

    def pairs(self, agent_key: str, seeds: range) -> Iterator[Pair]:
        """Yield the pairs of these seeds from one agent's side, up to the first that is missing."""
        # Between equal agents, the one game stands for both seatings.
        first, second = 0, len(self.matchups) - 1
        if agent_key != self.pairing.agent.key:
            first, second = second, first
        for seed in seeds:
            as_first = self._outcomes.get(SEATINGS * seed + first)
            as_second = self._outcomes.get(SEATINGS * seed + second)
            if not (as_first and as_second):
                return
            points, moves = as_first
            points_lost, other_moves = as_second
            yield Pair((points + 1 - points_lost) / 2, hash((moves, other_moves)))

    def _finish(self, game: GameSlot, moves: str, result: str) -> None:
        self._states[game] = _DONE
        self.record[_PLACES_IN_A_RECORD[result][game % SEATINGS]] += 1
        if self._boards:
            seed = game // SEATINGS
            moves = from_board(moves, self._openings[seed], self._boards[seed])
            self._outcomes[game] = _FIRST_PLAYERS_POINTS[result], hash(moves)


class Schedule:
    """Hands out the games that the stopping rule asks for and the store lacks."""

    def __init__(self, experiment: Experiment, store: Store | None, redo: Redo) -> None:
        self.experiment, self.pace = experiment, Pace()
        self.rule = rule = stopping_rule(experiment)
        self.queues = _queues(experiment, rule.pairings, keep_outcomes=rule.reads_games)
        self._queue_of = {pairing: queue for queue in self.queues for pairing in queue.serves}
        if store:
            seed_indices = {seed: index for index, seed in enumerate(experiment.seeds)}
            with store.reading():
                for queue in self.queues:
                    queue.leave_out_stored(store, redo, seed_indices)
        self.stored = sum(queue.stored for queue in self.queues)

        self.unfinished = self._later = 0  # the sums over the queues
        # A heap of the queues that have games waiting. Among equals, the earlier goes first.
        self._by_urgency: list[tuple[object, int, PairingQueue]] = []
        self._arrivals = itertools.count()
        rule.advance(self._read, range(len(rule.pairings)))
        self._follow_rule(self.queues)
        self._is_long = self.unfinished >= _GAMES_WORTH_COMPILING

    @property
    def most_left(self) -> int:
        """The games still to play, if the pairings that are playing now all go on to the cap."""
        return self.unfinished + self._later

    @property
    def needs_later_seeds(self) -> bool:
        """Whether the rule has asked for the last seed that has an opening so far."""
        experiment = self.experiment
        return bool(experiment.later_seeds) and len(experiment.seeds) in self.rule.seeds

    @property
    def agents_with_games(self) -> list[AgentSpec]:
        """The agents that may have games still to play."""
        any_may_play = self.rule.may_ask_for_more and self.unfinished
        keys = {spec.key for q in self.queues if q.unfinished or any_may_play for spec in q.pairing}
        return [spec for spec in self.experiment.entrants if spec.key in keys]

    def take(self, workers: int) -> list[Handout]:
        """Give one worker's next games: several pairings' if they are quick, or none at all."""
        self.pace.start()
        taken: list[Handout] = []
        # The share shrinks towards the end of the run, so that all workers finish together.
        share = min(self.unfinished // (4 * workers), _LARGEST_BATCH)
        seconds_left = _BATCH_SECONDS
        while queue := self._most_urgent():
            each = queue.seconds_per_game if queue.played else self.pace.seconds_per_game
            size = int(min(share, seconds_left / max(each, 1e-9), self._warranted(queue)))
            if taken and (size < 1 or queue is taken[-1].queue):
                break
            games = queue.take(max(1, size))
            taken.append(Handout(queue, games, self._batch(queue, games)))
            share -= len(games)
            seconds_left -= min(_SECONDS_TO_SET_UP + each * len(games), seconds_left)
        return taken

    def _most_urgent(self) -> PairingQueue | None:
        heap = self._by_urgency
        while heap:
            urgency, arrival, queue = heap[0]
            if not queue.waiting:
                heapq.heappop(heap)
            elif urgency != queue.urgency:
                heapq.heapreplace(heap, (queue.urgency, arrival, queue))
            else:
                return queue
        return None

    def settle(
        self, queue: PairingQueue, games: list[GameSlot], played: Played
    ) -> list[tuple[Matchup, list[Row]]]:
        """Account for a returned batch, and give its games in the form that the store takes."""
        waiting, unfinished = queue.waiting, queue.unfinished
        queue.settle(games, played.rows, played.seconds)
        self.unfinished += queue.unfinished - unfinished
        if queue.waiting and not waiting:
            self._enqueue(queue)
        if set_anew := self.rule.advance(self._read, queue.serves):
            self._follow_rule(dict.fromkeys(self._queue_of[pairing] for pairing in set_anew))
        self.pace.add(len(played.rows), played.seconds)

        by_seating: list[list[Row]] = [[] for _ in queue.matchups]
        for game, row in zip(games, played.rows, strict=False):
            by_seating[game % SEATINGS].append(row)
        return [each for each in zip(queue.matchups, by_seating, strict=True) if each[1]]

    def seconds_left(self) -> float | None:
        if self.rule.reads_games:
            return None  # nobody knows when it will stop
        return self.pace.seconds_left(
            Work(
                (queue.pairing.agent.key, queue.pairing.opponent.key),
                queue.unfinished,
                queue.seconds_per_game if queue.played else None,
            )
            for queue in self.queues
        )

    def _read(self, pairing: int, seeds: range) -> Iterable[Pair]:
        return self._queue_of[pairing].pairs(self.rule.pairings[pairing].agent.key, seeds)

    def _follow_rule(self, queues: Iterable[PairingQueue]) -> None:
        """Ask each queue for the most seeds that the rule wants of any pairing that it serves."""
        seeds = self.rule.seeds
        for queue in queues:
            waiting, unfinished, later = queue.waiting, queue.unfinished, queue.later
            queue.ask_for(max(map(seeds.item, queue.serves)))
            self.unfinished += queue.unfinished - unfinished
            self._later += queue.later - later
            if queue.waiting and not waiting:
                self._enqueue(queue)

    def _enqueue(self, queue: PairingQueue) -> None:
        heapq.heappush(self._by_urgency, (queue.urgency, next(self._arrivals), queue))

    def _warranted(self, queue: PairingQueue) -> int:
        """Let batches grow as their cost gets known, and slowly if games may be wasted."""
        return max(1, queue.played // 4 if self.rule.may_ask_for_fewer else 4 * self.pace.games)

    def _batch(self, queue: PairingQueue, games: list[GameSlot]) -> Batch:
        experiment = self.experiment
        seeds, openings = experiment.seeds, experiment.openings
        listed = [(seeds[g // SEATINGS], openings[g // SEATINGS], g % SEATINGS == 1) for g in games]
        return Batch.of(experiment, queue.pairing, listed, is_one_of_many=self._is_long)


def _queues(
    experiment: Experiment, pairings: Sequence[Pairing], *, keep_outcomes: bool
) -> list[PairingQueue]:
    """Make one queue for all the pairings that share their games."""
    by_players = collections.defaultdict(list)
    for index, pairing in enumerate(pairings):
        by_players[pairing.players].append(index)
    places, boards = _places(experiment), experiment.boards() if keep_outcomes else None
    queues = []
    for serves in by_players.values():
        # What an agent prints is kept only if it plays under a name that has a log.
        pairing = max((pairings[index] for index in serves), key=_logs)
        queues.append(PairingQueue(experiment, pairing, serves, boards, _tile(pairing, places)))
    return queues


def _logs(pairing: Pairing) -> int:
    return pairing.agent.traits.has_log + pairing.opponent.traits.has_log


def _tile(pairing: Pairing, places: dict[str, int]) -> tuple[int, int]:
    row, column = (places.get(spec.key, 0) for spec in pairing)
    return row // _TILE_ROWS, column // _TILE_COLUMNS


def _places(experiment: Experiment) -> dict[str, int]:
    """Give each agent's place in the table of pairings, or nothing if that can be a single tile."""
    keys = list(dict.fromkeys(spec.key for spec in experiment.entrants))
    has_programs = any(spec.traits.runs_as == "program" for spec in experiment.entrants)
    # A heuristic loads quickly enough, unless it has to for each of its many opponents.
    opponents = experiment.opponents or experiment.agents
    has_many = sum(not spec.is_built_in for spec in opponents) > _TILE_ROWS
    if len(keys) <= AGENTS_KEPT or not (has_programs or has_many):
        return {}
    return {key: place for place, key in enumerate(keys)}


class Work(NamedTuple):
    """What is left of one pairing."""

    agents: tuple[str, str]
    games: int
    seconds_per_game: float | None  # None until one has been played


class Pace:
    """Estimates the time that a run has left, or gives None where that would be a guess.

    The games' own seconds leave out starting agents and storing, so the clock sets their rate.
    """

    def __init__(self) -> None:
        self.games = 0
        self._seconds = 0.0
        self._started = self._latest = 0.0

    @property
    def seconds_per_game(self) -> float:
        return self._seconds / self.games if self.games else math.inf

    def start(self) -> None:
        self._started = self._started or monotonic()

    def add(self, games: int, seconds: float) -> None:
        self.games += games
        self._seconds += seconds
        self._latest = monotonic()

    def seconds_left(self, pairings: Iterable[Work]) -> float | None:
        elapsed = self._latest - self._started
        if elapsed < _SECONDS_OF_EVIDENCE or (work := _seconds_of(list(pairings))) is None:
            return None
        left = work * elapsed / self._seconds - (monotonic() - self._latest)
        return left if left > 0 else None  # a game is taking longer than all the rest should


def _seconds_of(pairings: list[Work]) -> float | None:
    """Add up the seconds of the games that are left, or give None if an agent is not yet timed.

    A pairing that has played no game is judged by its agents' other games.
    """
    timings = collections.defaultdict(list)
    for agents, _, seconds in pairings:
        if seconds is not None:
            for agent in agents:
                timings[agent].append(seconds)
    typical = {agent: fmean(seconds) for agent, seconds in timings.items()}
    total = 0.0
    for agents, games, seconds in pairings:
        if seconds is not None:
            total += games * seconds
        elif typical.keys() >= set(agents):
            total += games * max(typical[agent] for agent in agents)
        elif games:
            return None
    return total
