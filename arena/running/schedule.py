"""Which games are still to play, and the next batch of them."""

import heapq
import math
from collections.abc import Collection
from dataclasses import dataclass, field

from ..experiment.model import Experiment, Pairing
from ..records import GameRecord
from ..stats.sequential import SequentialTest
from ..store import Matchup, Store
from .batch import AGENTS_KEPT, Batch, Played
from .pace import Pace, Work

_BATCH_SECONDS = 0.25  # long enough to drown the overhead, short enough to lose in a crash
_LARGEST_BATCH = 4000
_FIRST_SCORES = {"first": 1.0, "draw": 0.5, "second": 0.0}

# With more agents than a worker keeps, the table of pairings is played tile by tile. A tile's rows
# stay loaded while two tiles' columns come and go.
_TILE_COLUMNS = 4
_TILE_ROWS = AGENTS_KEPT - 2 * _TILE_COLUMNS


@dataclass(frozen=True)
class Redo:
    """Stored games to play again."""

    keys: Collection[str] = ()  # every game of these agents
    faults: bool = False  # every game with a fault


class Waiting:
    """The games that are not handed out yet, at a byte each."""

    def __init__(self, missing: bytearray) -> None:
        self._missing, self._count, self._next = missing, missing.count(1), 0

    def __len__(self) -> int:
        return self._count

    def take(self) -> int:
        """The first of them."""
        self._next = self._missing.index(1, self._next)
        self._missing[self._next] = 0
        self._count -= 1
        return self._next

    def put_back(self, game: int) -> None:
        self._missing[game] = 1
        self._count += 1
        self._next = min(self._next, game)


@dataclass(eq=False)
class Lane:
    """One pairing's games. A game is `2 * index of its seed + (1 if the seats are swapped)`."""

    pairing: Pairing
    matchups: tuple[Matchup, ...]  # by seating; twins have one, as their two games are the same
    tile: tuple[int, int]
    waiting: Waiting = field(default_factory=lambda: Waiting(bytearray()))
    unfinished: int = 0  # waiting, or with a worker
    started: bool = False
    played: int = 0
    seconds: float = 0.0
    test: SequentialTest | None = None
    outcomes: dict[int, tuple[str, str]] = field(default_factory=dict)  # awaited by the test
    pairs_tested: int = 0

    @property
    def seconds_per_game(self) -> float:
        return self.seconds / self.played if self.played else math.inf

    @property
    def urgency(self) -> tuple[tuple[int, int], bool, float]:
        """In a tile, sample every pairing first, for the time left; then dear before cheap."""
        return self.tile, self.started, -self.seconds_per_game


class Schedule:
    def __init__(self, experiment: Experiment, store: Store | None, redo: Redo) -> None:
        self.experiment = experiment
        self._seed_index = {seed: index for index, seed in enumerate(experiment.seeds)}
        self._places = _places(experiment)
        self.stored, self.pace = 0, Pace()
        self.lanes = [self._lane(pairing, store, redo) for pairing in _distinct(experiment)]
        self.unfinished = sum(lane.unfinished for lane in self.lanes)
        self._queue = [(lane.urgency, n, lane) for n, lane in enumerate(self.lanes) if lane.waiting]
        self._arrivals = len(self.lanes)
        heapq.heapify(self._queue)

    def take(self, workers: int) -> tuple[Lane, list[int], Batch] | None:
        """The next games to hand out, or None if no game is waiting."""
        self.pace.start()
        while self._queue:
            urgency, order, lane = heapq.heappop(self._queue)
            games = self._take_from(lane, workers) if urgency == lane.urgency else []
            if lane.waiting:
                heapq.heappush(self._queue, (lane.urgency, order, lane))
            if games:
                return lane, games, self._batch(lane, games)
        return None

    def settle(
        self, lane: Lane, games: list[int], played: Played
    ) -> list[tuple[Matchup, GameRecord]]:
        """Account for a returned batch, and give its games in the form that the store takes."""
        count, before = len(played.records), lane.unfinished
        finished = list(zip(games[:count], played.records, strict=True))
        lane.played += count
        lane.seconds += played.seconds
        self.pace.add(count, played.seconds)
        if lane.unfinished:
            lane.unfinished -= count
            self._hand_back(lane, games[count:])
            if lane.test:
                lane.outcomes |= {game: (r.moves, r.result) for game, r in finished}
                self._advance_test(lane)
        self.unfinished -= before - lane.unfinished
        return [(lane.matchups[game % 2], record) for game, record in finished]

    def seconds_left(self) -> float | None:
        if self.experiment.sprt:
            return None  # nobody knows when a test will stop
        return self.pace.seconds_left(
            Work(
                (lane.pairing.agent.key, lane.pairing.opponent.key),
                lane.unfinished,
                lane.seconds_per_game if lane.played else None,
            )
            for lane in self.lanes
        )

    def _lane(self, pairing: Pairing, store: Store | None, redo: Redo) -> Lane:
        experiment = self.experiment
        seatings = (pairing, pairing[::-1])
        matchups = tuple(dict.fromkeys(Matchup.of(experiment, *s) for s in seatings))
        row, column = (self._places.get(spec.key, 0) for spec in pairing)
        lane = Lane(pairing, matchups, (row // _TILE_ROWS, column // _TILE_COLUMNS))
        if experiment.sprt:
            lane.test = SequentialTest(experiment.sprt, pairing)
        missing = bytearray([1, len(lane.matchups) - 1]) * len(experiment.seeds)
        if store and not any(spec.key in redo.keys for spec in pairing):
            for swapped, matchup in enumerate(lane.matchups):
                rows = store.select(matchup, "seed", "opening", "fault_log", "moves", "result")
                for seed, opening, faults, moves, result in rows:
                    index = self._seed_index.get(seed)
                    if index is None or experiment.openings[index] != opening:
                        continue
                    if not (redo.faults and faults):
                        missing[2 * index + swapped] = 0
                        self.stored += 1
                        if lane.test:
                            lane.outcomes[2 * index + swapped] = (moves, result)
        lane.waiting = Waiting(missing)
        lane.unfinished = len(lane.waiting)
        self._advance_test(lane)
        return lane

    def _advance_test(self, lane: Lane) -> None:
        """Feed the sequential test in seed order, whatever order the games finish in."""
        while lane.test and lane.test.decision is None:
            straight = 2 * lane.pairs_tested
            swapped = straight + len(lane.matchups) - 1
            if straight not in lane.outcomes or swapped not in lane.outcomes:
                return
            (moves, result), (other_moves, other) = lane.outcomes[straight], lane.outcomes[swapped]
            score = (_FIRST_SCORES[result] + 1 - _FIRST_SCORES[other]) / 2
            lane.test.add(self.experiment.openings[lane.pairs_tested], (moves, other_moves), score)
            lane.outcomes.pop(straight)
            lane.outcomes.pop(swapped, None)
            lane.pairs_tested += 1
        if lane.test:
            lane.waiting, lane.unfinished, lane.outcomes = Waiting(bytearray()), 0, {}

    def _take_from(self, lane: Lane, workers: int) -> list[int]:
        # Grow no faster than the estimate of the cost is worth, and shrink towards the end of
        # the run so that all workers finish together.
        by_cost = _BATCH_SECONDS / max(lane.seconds_per_game, 1e-9)
        by_evidence = lane.played // 4 if lane.test else 4 * lane.played
        size = min(by_cost, by_evidence, self.unfinished / (4 * workers), _LARGEST_BATCH)
        lane.started = True
        return [lane.waiting.take() for _ in range(min(max(1, int(size)), len(lane.waiting)))]

    def _hand_back(self, lane: Lane, games: list[int]) -> None:
        if games and not lane.waiting:
            self._arrivals += 1
            heapq.heappush(self._queue, (lane.urgency, self._arrivals, lane))
        for game in games:
            lane.waiting.put_back(game)

    def _batch(self, lane: Lane, games: list[int]) -> Batch:
        experiment = self.experiment
        seeds, openings = experiment.seeds, experiment.openings
        listed = [(seeds[game // 2], openings[game // 2], game % 2 == 1) for game in games]
        return Batch(experiment.game, lane.pairing, experiment.limits, listed)


def _places(experiment: Experiment) -> dict[str, int]:
    """Each agent's place in the table of pairings, or nothing if that can be a single tile."""
    keys = list(dict.fromkeys(spec.key for spec in experiment.entrants))
    if len(keys) <= AGENTS_KEPT or not any(spec.outside for spec in experiment.entrants):
        return {}
    return {key: place for place, key in enumerate(keys)}


def _distinct(experiment: Experiment) -> list[Pairing]:
    """The pairings, without those whose games are another's under different names."""
    distinct: dict[object, Pairing] = {}
    for pairing in experiment.pairings:
        keys = (pairing.agent.key, pairing.opponent.key)
        # A sequential test is not symmetric, so each direction stops in its own time.
        distinct.setdefault(keys if experiment.sprt else frozenset(keys), pairing)
    return list(distinct.values())
