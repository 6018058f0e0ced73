"""Which games are still to play, and the next batch of them."""

import heapq
import itertools

from arena.model.experiment import AgentSpec, Experiment, Pairing
from arena.model.records import Row
from arena.model.store import Matchup, Store

from .pace import Pace, Work
from .pairing_queue import SEATINGS, GameSlot, PairingQueue, Redo
from .rounds import Rounds
from .workers.batch import AGENTS_KEPT, Batch, Played

_BATCH_SECONDS = 0.25  # long enough to drown the overhead, short enough to lose in a crash
_LARGEST_BATCH = 4000
_GAMES_WORTH_COMPILING = 10_000  # Python plays so many cheap ones while the compiler loads

# With more agents than a worker keeps, the table of pairings is played tile by tile. A tile's rows
# stay loaded while two tiles' columns come and go.
_TILE_COLUMNS = 4
_TILE_ROWS = AGENTS_KEPT - 2 * _TILE_COLUMNS


class Schedule:
    def __init__(self, experiment: Experiment, store: Store | None, redo: Redo) -> None:
        self.experiment, self.pace = experiment, Pace()
        places, boards = _places(experiment), experiment.boards() if experiment.stops_early else ()
        self.queues = [
            PairingQueue(experiment, boards, pairing, _tile(pairing, places))
            for pairing in _distinct(experiment)
        ]
        if store:
            seed_indices = {seed: index for index, seed in enumerate(experiment.seeds)}
            for queue in self.queues:
                queue.leave_out_stored(store, redo, seed_indices)
        self.stored = sum(queue.stored for queue in self.queues)
        self._rounds = Rounds(experiment, self.queues) if experiment.until else None
        self._next_round()
        self._is_long = self.unfinished >= _GAMES_WORTH_COMPILING

    def _next_round(self) -> None:
        """Without `until`, the first round is the whole run."""
        if self._rounds:
            self._rounds.start_next()
        else:
            for queue in self.queues:
                queue.play_up_to(len(self.experiment.seeds))
        self.unfinished = sum(queue.unfinished for queue in self.queues)
        self._later = sum(q.waiting.ever - q.unfinished for q in self.queues if q.unfinished)
        # A heap of the queues that have games waiting. Among equals, the earlier goes first.
        self._by_urgency = [(q.urgency, n, q) for n, q in enumerate(self.queues) if q.waiting]
        heapq.heapify(self._by_urgency)
        self._arrivals = itertools.count(len(self.queues))

    @property
    def most_left(self) -> int:
        """The games still to play, if the pairings of this round all go on to the cap."""
        return self.unfinished + self._later

    @property
    def agents_with_games(self) -> list[AgentSpec]:
        """Those that may have games still to play."""
        later = self._rounds and self.unfinished  # a later round may call on any pairing
        keys = {spec.key for q in self.queues if q.unfinished or later for spec in q.pairing}
        return [spec for spec in self.experiment.entrants if spec.key in keys]

    def take(self, workers: int) -> tuple[PairingQueue, list[GameSlot], Batch] | None:
        """The next games to hand out, or None if no game is waiting."""
        self.pace.start()
        while self._by_urgency:
            urgency, arrival, queue = heapq.heappop(self._by_urgency)
            is_in_place = urgency == queue.urgency  # or else it is only filed anew
            games = queue.take(self._batch_size(queue, workers)) if is_in_place else []
            if queue.waiting:
                heapq.heappush(self._by_urgency, (queue.urgency, arrival, queue))
            if games:
                return queue, games, self._batch(queue, games)
        return None

    def settle(
        self, queue: PairingQueue, games: list[GameSlot], played: Played
    ) -> list[tuple[Matchup, list[Row]]]:
        """Account for a returned batch, and give its games in the form that the store takes."""
        was_waiting, unfinished = bool(queue.waiting), queue.unfinished
        queue.settle(games, played.rows, played.seconds)
        if queue.waiting and not was_waiting:
            heapq.heappush(self._by_urgency, (queue.urgency, next(self._arrivals), queue))
        self.unfinished -= unfinished - queue.unfinished
        if self._rounds and not self.unfinished:
            self._next_round()
        self.pace.add(len(played.rows), played.seconds)
        by_seating: list[list[Row]] = [[] for _ in queue.matchups]
        for game, row in zip(games, played.rows, strict=False):
            by_seating[game % SEATINGS].append(row)
        return [each for each in zip(queue.matchups, by_seating, strict=True) if each[1]]

    def seconds_left(self) -> float | None:
        if self.experiment.stops_early:
            return None  # nobody knows when it will stop
        return self.pace.seconds_left(
            Work(
                (queue.pairing.agent.key, queue.pairing.opponent.key),
                queue.unfinished,
                queue.seconds_per_game if queue.played else None,
            )
            for queue in self.queues
        )

    def _batch_size(self, queue: PairingQueue, workers: int) -> int:
        # Grow no faster than the estimate of the cost is worth, and shrink towards the end of
        # the run so that all workers finish together.
        by_cost = _BATCH_SECONDS / max(queue.seconds_per_game, 1e-9)
        by_evidence = queue.played // 4 if queue.test else 4 * queue.played
        by_share = self.unfinished / (4 * workers)
        return max(1, int(min(by_cost, by_evidence, by_share, _LARGEST_BATCH)))

    def _batch(self, queue: PairingQueue, games: list[GameSlot]) -> Batch:
        experiment = self.experiment
        seeds, openings = experiment.seeds, experiment.openings
        listed = [(seeds[g // SEATINGS], openings[g // SEATINGS], g % SEATINGS == 1) for g in games]
        return Batch.of(experiment, queue.pairing, listed, is_one_of_many=self._is_long)


def _tile(pairing: Pairing, places: dict[str, int]) -> tuple[int, int]:
    row, column = (places.get(spec.key, 0) for spec in pairing)
    return row // _TILE_ROWS, column // _TILE_COLUMNS


def _places(experiment: Experiment) -> dict[str, int]:
    """Each agent's place in the table of pairings, or nothing if that can be a single tile."""
    keys = list(dict.fromkeys(spec.key for spec in experiment.entrants))
    if len(keys) <= AGENTS_KEPT or not any(spec.outside for spec in experiment.entrants):
        return {}
    return {key: place for place, key in enumerate(keys)}


def _logs(pairing: Pairing) -> int:
    return sum(agent.has_log for agent in pairing)


def _distinct(experiment: Experiment) -> list[Pairing]:
    """The pairings, without those whose games are another's under different names."""
    distinct: dict[object, Pairing] = {}
    for pairing in experiment.pairings:
        keys = (pairing.agent.key, pairing.opponent.key)
        # A sequential test is not symmetric, so each direction stops in its own time.
        games = keys if experiment.sprt else pairing.players
        distinct[games] = max(distinct.get(games, pairing), pairing, key=_logs)
    return list(distinct.values())
