"""The games of one pairing that are still to play."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.model.experiment import Experiment, Pairing
from arena.model.records import Row, columns_of
from arena.model.store import UNKNOWN_REASON, Matchup, Store
from arena.stats.sequential import SequentialTest

_FIRST_SCORES = {"first": 1.0, "draw": 0.5, "second": 0.0}


@dataclass(frozen=True)
class Redo:
    """Stored games to play again."""

    keys: Collection[str] = ()  # every game of these agents
    faults: bool = False  # every game with a fault


GameSlot = int
"""One game of a pairing: SEATINGS times its index in `Experiment.seeds`, plus its seating."""
SEATINGS = 2  # 0 when the pairing's agent moves first, and 1 when its opponent does


class Pair(NamedTuple):
    """One seed's two games, as a stopping rule needs them: with the agent first, and second."""

    points: tuple[float, float]
    moves: tuple[str, str]  # as if every board had been reached by the same opening

    def mirrored(self) -> "Pair":
        """From the opponent's side."""
        return Pair((1 - self.points[1], 1 - self.points[0]), (self.moves[1], self.moves[0]))


class _Waiting:
    """The games that are not handed out yet, in order, at a byte each."""

    def __init__(self, seeds: int, seatings: int) -> None:
        self._flags = bytearray(seating < seatings for seating in range(SEATINGS)) * seeds
        self._searched = 0  # no game before this one is waiting
        self._due = self._count = 0  # games past the first `_due` do not count yet

    @property
    def ever(self) -> int:
        """How many there are, due or not."""
        return self._count + self._flags.count(True, self._due)

    def make_due(self, seeds: int) -> None:
        due = max(seeds * SEATINGS, self._due)
        self._count += self._flags.count(True, self._due, due)
        self._due = due

    def __len__(self) -> int:
        return self._count

    def take(self, most: int) -> list[GameSlot]:
        games, flags, game = [], self._flags, self._searched
        for _ in range(min(most, self._count)):
            games.append(game := flags.index(True, game))
            flags[game] = False
        self._searched, self._count = game, self._count - len(games)
        return games

    def remove(self, game: GameSlot) -> None:
        self._flags[game] = False
        self._count -= game < self._due

    def put_back(self, game: GameSlot) -> None:
        self._flags[game] = True
        self._count += 1
        self._searched = min(self._searched, game)


class PairingQueue:
    """It starts with no game due: `play_up_to` asks for some."""

    def __init__(
        self, experiment: Experiment, boards: Sequence[str], pairing: Pairing, tile: tuple[int, int]
    ) -> None:
        self.pairing, self._experiment, self._boards, self._tile = pairing, experiment, boards, tile
        agent, opponent = pairing
        self.matchups = [Matchup.of(experiment, agent, opponent)]  # by seating
        if agent.key != opponent.key:  # equal agents would play the same game from either seat
            self.matchups.append(Matchup.of(experiment, opponent, agent))
        self.waiting = _Waiting(len(experiment.seeds), len(self.matchups))
        self.unfinished = 0  # due, and waiting or with a worker
        self.stored = self.played = 0
        self.test = SequentialTest(experiment.sprt, pairing) if experiment.sprt else None
        self._outcomes: dict[GameSlot, tuple[str, str]] = {}  # moves and result
        self._started, self._seconds = False, 0.0

    @property
    def seconds_per_game(self) -> float:
        return self._seconds / self.played if self.played else math.inf

    @property
    def urgency(self) -> tuple[tuple[int, int], bool, float]:
        """In a tile, sample every pairing first, for the time left; then dear before cheap."""
        return self._tile, self._started, -self.seconds_per_game

    def leave_out_stored(self, store: Store, redo: Redo, seed_indices: dict[int, int]) -> None:
        if any(spec.key in redo.keys for spec in self.pairing):
            return
        for seating, matchup in enumerate(self.matchups):
            rows = store.select(
                matchup, "seed", "opening", "fault_log", "moves", "result", "reason"
            )
            for seed, opening, faults, moves, result, reason in rows:
                index = seed_indices.get(seed)
                if index is None or self._experiment.openings[index] != opening:
                    continue  # a game of another experiment
                # Releases before 0.3 made some sound agents crash.
                is_in_doubt = reason == UNKNOWN_REASON and '"kind": "crash"' in faults
                if not (is_in_doubt or (redo.faults and faults)):
                    game = SEATINGS * index + seating
                    self.waiting.remove(game)
                    self.stored += 1
                    if self._experiment.stops_early:
                        self._outcomes[game] = moves, result

    def play_up_to(self, seeds: int) -> None:
        """Call it only while no game is with a worker."""
        self.waiting.make_due(seeds)
        self.unfinished = len(self.waiting)
        self._advance_test()

    def take(self, most: int) -> list[GameSlot]:
        self._started = True
        return self.waiting.take(most)

    def settle(self, games: list[GameSlot], rows: list[Row], seconds: float) -> None:
        """Account for a batch. The games that it had no time for wait again."""
        self.played += len(rows)
        self._seconds += seconds
        if not self.unfinished:  # the test was decided meanwhile
            return
        self.unfinished -= len(rows)
        for game in games[len(rows) :]:
            self.waiting.put_back(game)
        if self._experiment.stops_early:
            self._outcomes.update(
                zip(games, map(columns_of("moves", "result"), rows), strict=False)
            )
            self._advance_test()

    def pair(self, seed_index: int) -> Pair | None:
        """None until both of its games are there."""
        # Between equal agents, the one game stands for both.
        games = [self._outcomes.get(SEATINGS * seed_index + s) for s in (0, len(self.matchups) - 1)]
        if not (games[0] and games[1]):
            return None
        (moves, result), (swapped_moves, swapped_result) = games[0], games[1]
        board, opening = self._boards[seed_index], len(self._experiment.openings[seed_index])
        return Pair(
            (_FIRST_SCORES[result], 1 - _FIRST_SCORES[swapped_result]),
            (board + moves[opening:], board + swapped_moves[opening:]),
        )

    def _advance_test(self) -> None:
        """Feed the sequential test in seed order, whatever order the games finish in."""
        if not (test := self.test):
            return
        while test.decision is None:
            if not (pair := self.pair(test.pairs)):
                return
            test.add(self._boards[test.pairs], pair.moves, sum(pair.points) / 2)
        self.waiting, self.unfinished, self._outcomes = _Waiting(0, 1), 0, {}
