"""The games between two agents: which are still to play, and how the others ended."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from arena.model.experiment import Experiment, Pairing
from arena.model.records import Row, columns_of
from arena.model.store import Matchup, Store
from arena.model.upgrade import is_in_doubt
from arena.stats.pairs import Pair, from_board

GameSlot = int
"""One game of a pairing: SEATINGS times its index in `Experiment.seeds`, plus its seating."""
SEATINGS = 2  # 0 when the pairing's agent moves first, and 1 when its opponent does

_DONE, _WAITING, _HANDED_OUT = range(3)
_FIRST_PLAYERS_POINTS = {"first": 1.0, "draw": 0.5, "second": 0.0}
_moves_and_result = columns_of("moves", "result")


@dataclass(frozen=True)
class Redo:
    """Stored games to play again."""

    keys: Collection[str] = ()  # every game of these agents
    faults: bool = False  # every game with a fault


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
        for seating, matchup in enumerate(self.matchups):
            rows = store.select(
                matchup, "seed", "opening", "fault_log", "moves", "result", "reason"
            )
            for seed, opening, faults, moves, result, reason in rows:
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
        if self._boards:
            seed = game // SEATINGS
            moves = from_board(moves, self._openings[seed], self._boards[seed])
            self._outcomes[game] = _FIRST_PLAYERS_POINTS[result], hash(moves)
