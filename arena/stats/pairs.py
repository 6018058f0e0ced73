"""The sample that all statistics use: the pair, which is one seed played in both seats.

Repeated games are no evidence, and this is the one module that knows how to count them. If any
opening of a pairing repeats its games, every opening of it counts once, with its mean score.
Whether one opening repeats may depend on who is losing, so that must not set its weight.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import numpy.typing as npt

from arena.model.experiment import Experiment

from .betting import AnytimeSample
from .interval import ALPHA, ROUNDING, Floats, Sample, holm

if TYPE_CHECKING:  # the scheduler needs pairs before pandas is loaded
    import pandas as pd

Flags = npt.NDArray[np.bool_]
Indices = npt.NDArray[np.intp]

PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)


def agent_points(table: "pd.DataFrame") -> Floats:
    """Give, for each game, what its pairing's agent got: 1, 1/2 or 0."""
    first_won = (table["result"] == "first").to_numpy()
    drawn = (table["result"] == "draw").to_numpy()
    return np.where(drawn, 0.5, first_won == table["agent_first"].to_numpy())


def agent_faults(table: "pd.DataFrame") -> Indices:
    """Give, for each game, how many faults its pairing's agent made."""
    return np.where(table["agent_first"], table["first_faults"], table["second_faults"])


def sides(experiment: Experiment) -> tuple[Indices, Indices]:
    """Give, for each pairing, the places of its agent and its opponent in `experiment.entrants`."""
    place = {entrant.name: index for index, entrant in enumerate(experiment.entrants)}
    places = [(place[agent.name], place[opponent.name]) for agent, opponent in experiment.pairings]
    agents, opponents = np.array(places, dtype=np.intp).reshape(-1, 2).T
    return agents, opponents


def seated(experiment: Experiment, table: "pd.DataFrame") -> tuple[Indices, Indices]:
    """Give, for each game, the places of its first player and its second."""
    agent, opponent = (side[table["pairing"].to_numpy()] for side in sides(experiment))
    agent_first = table["agent_first"].to_numpy()
    return np.where(agent_first, agent, opponent), np.where(agent_first, opponent, agent)


def first_places(items: Iterable[Hashable]) -> Indices:
    """Give, for each item, the place of the first that equals it."""
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(item, place) for place, item in enumerate(items)])


def ratio(top: npt.ArrayLike, bottom: npt.ArrayLike) -> Floats:
    """Give a quotient that is NaN, quietly, where there is nothing to divide by."""
    return np.asarray(np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom)))


def from_board(moves: str, opening: str, board: str) -> str:
    """Write a game's moves as if they began with `board`, which transposes to its opening."""
    return board + moves.removeprefix(opening)


def by_board(experiment: Experiment, table: "pd.DataFrame") -> "pd.DataFrame":
    """Give the games as if every board had been reached by the same opening."""
    if not (same := experiment.source.transpositions):
        return table
    boards = [same.get(opening, opening) for opening in table["opening"]]
    moves = list(map(from_board, table["moves"], table["opening"], boards))
    return table.assign(opening=boards, moves=moves)


class Pair(NamedTuple):
    """What a stopping rule needs of one seed's two games."""

    score: float  # of the pairing's agent
    moves: int  # a hash of both games' moves


class Census:
    """A sample in which some rows are `exact`: they hold every game that there is to play."""

    def __init__(self, sample: Sample | AnytimeSample, exact: Flags) -> None:
        self._sample, self.exact = sample, exact
        self.size, self.mean = sample.size, sample.mean

    def interval(self) -> tuple[Floats, Floats]:
        low, high = np.where(self.exact, self.mean, self._sample.interval())
        return low, high

    def p_value(self, mean: Floats | float = 0.5) -> Floats:
        return np.where(self.exact, np.abs(self.mean - mean) < ROUNDING, self._sample.p_value(mean))


AnySample = Sample | AnytimeSample | Census


@dataclass(frozen=True)
class Pairs:
    """A run's pairs, as grids with a row for each pairing and a column for each seed."""

    score: Floats  # NaN where the pair has not been played
    as_first: Floats  # the points from the first seat, which stopping rules leave blank
    moves: npt.NDArray[np.int64]
    board: Indices  # for each seed, the first column that starts from the same board
    repeat_threshold: Floats  # of each pairing
    same_in_both_seats: Flags  # of each pairing: no seed gave two different games
    anytime: bool  # the games decided how many there are, and the intervals must allow for it
    within: float  # as a share: a smaller gap does not matter
    has_floor: bool  # the run must show whether a loss is larger than that
    has_every_opening: bool  # once all the seeds are played

    @classmethod
    def blank(cls, experiment: Experiment, columns: int, *, anytime: bool) -> Self:
        thresholds = np.array([pairing.repeat_threshold for pairing in experiment.pairings])
        board = first_places(experiment.boards())
        score, as_first = np.full((2, len(thresholds), columns), np.nan)
        moves = np.zeros(score.shape, dtype=np.int64)
        same = np.zeros(len(thresholds), dtype=bool)
        return cls(
            score,
            as_first,
            moves,
            board,
            thresholds,
            same,
            anytime,
            within=experiment.within / 100,
            has_floor=experiment.require == "no-worse",
            has_every_opening=experiment.source.is_census,
        )

    @classmethod
    def of(cls, experiment: Experiment, table: "pd.DataFrame", *, anytime: bool = False) -> Self:
        """Pair up the games of a table that comes from `by_board`."""
        row, seed, moves = (table[column].to_numpy() for column in ("pairing", "seed", "moves"))
        # The table is sorted, so the second game of a pair is on the row after its first.
        firsts = np.flatnonzero((row[:-1] == row[1:]) & (seed[:-1] == seed[1:]))
        seconds = firsts + 1
        column = np.searchsorted(experiment.seeds, seed[firsts])
        cells, points = (row[firsts], column), agent_points(table)

        pairs = cls.blank(experiment, int(column.max(initial=-1)) + 1, anytime=anytime)
        pairs.score[cells] = (points[firsts] + points[seconds]) / 2
        pairs.as_first[cells] = points[firsts]
        pairs.moves[cells] = list(map(hash, zip(moves[firsts], moves[seconds], strict=True)))
        pairs.same_in_both_seats[row[firsts]] = True
        pairs.same_in_both_seats[row[firsts[moves[firsts] != moves[seconds]]]] = False
        return pairs

    def read(self, pairing: int, seeds: range) -> Iterator[Pair]:
        """Yield a pairing's pairs in these columns, up to the first that is missing."""
        cells = pairing, slice(seeds.start, seeds.stop)
        for pair in map(Pair, self.score[cells].tolist(), self.moves[cells].tolist()):
            if math.isnan(pair.score):
                return
            yield pair

    def write(self, pairing: int, start: int, pairs: Sequence[Pair]) -> None:
        """Enter pairs from this column on. Do so before anything is worked out from them."""
        cells = pairing, slice(start, start + len(pairs))
        self.score[cells], self.moves[cells] = zip(*pairs, strict=True)

    def widened(self, columns: int) -> Self:
        """Give a copy with room for this many seeds."""
        room = ((0, 0), (0, columns - self.score.shape[1]))
        return replace(
            self,
            score=np.pad(self.score, room, constant_values=np.nan),
            as_first=np.pad(self.as_first, room, constant_values=np.nan),
            moves=np.pad(self.moves, room),
        )

    @property
    def as_second(self) -> Floats:
        return 2 * self.score - self.as_first

    @cached_property
    def played(self) -> Indices:
        """How many pairs each pairing has."""
        return np.asarray((~np.isnan(self.score)).sum(axis=1))

    @cached_property
    def pentanomial(self) -> Indices:
        """For each pairing, how many of its pairs have each of the `PAIR_SCORES`."""
        return np.stack([(self.score == score).sum(axis=1) for score in PAIR_SCORES], axis=1)

    @cached_property
    def boards(self) -> set[int]:
        """The different openings that were played, each as the column of its first seed."""
        return set(self.board[np.flatnonzero(~np.isnan(self.score).all(axis=0))].tolist())

    @cached_property
    def games(self) -> npt.NDArray[np.int64]:
        """For each pairing, a hash that is equal for pairings with the same games."""
        return np.array([hash(row.tobytes()) for row in self.moves], dtype=np.int64)

    @cached_property
    def by_pairing(self) -> AnySample:
        """The sample of each pairing's score."""
        return self.sample_of(slice(None))

    def sample_of(self, pairings: Indices | slice) -> AnySample:
        return self.sample(self.score[pairings], self.repeated[pairings], self.exact[pairings])

    @cached_property
    def clear(self) -> Flags:
        """For each pairing, whether its score differs from 50% after Holm's correction.

        An exact one must differ by enough to matter.
        """
        sample = self.by_pairing
        is_tie = self.exact & (np.abs(sample.mean - 0.5) < self.within)
        return (holm(sample.p_value(), int((sample.size > 1).sum())) < ALPHA) & ~is_tie

    @cached_property
    def repeated(self) -> Flags:
        """For each pairing, whether any of its openings repeats its games."""
        rows, pairs, alike = self._openings
        repeated = self.repeat_threshold == 0
        repeated[rows[_repeats(pairs, alike, self.repeat_threshold[rows])]] = True
        return np.asarray(repeated)

    @cached_property
    def varied(self) -> Flags:
        """For each pairing, whether outside code or a clock has varied the games of an opening."""
        rows, pairs, alike = self._openings
        return np.isin(np.arange(len(self.score)), rows[alike < pairs])

    @cached_property
    def exact(self) -> Flags:
        """For each pairing, whether agents without randomness have played every opening.

        Outside code shows that it has none by playing each opening alike twice.
        """
        may_be = self.has_every_opening and np.isfinite(self.repeat_threshold).any()
        boards = np.count_nonzero(self.board == np.arange(len(self.board))) if may_be else 0
        if boards <= 1:
            return np.zeros(len(self.score), dtype=bool)
        rows, pairs, _ = self._openings
        met_twice = np.bincount(rows[pairs > 1], minlength=len(self.score))
        met = np.where(self.repeat_threshold == 0, self.size(self.score, self.repeated), met_twice)
        return np.asarray((met == boards) & ~self.varied)

    @cached_property
    def _openings(self) -> tuple[Indices, Indices, Indices]:
        """For each opening: its pairing, how many pairs it has, and the most that are alike.

        It leaves out the pairings whose agents declare their randomness.
        """
        threshold, boards = self.repeat_threshold[:, None], len(self.board)
        rows, columns = np.nonzero(~np.isnan(self.score) & (threshold > 0) & (threshold <= 1))
        cells = rows * boards + self.board[columns]
        openings, opening, pairs = np.unique(cells, return_inverse=True, return_counts=True)
        line = np.unique(self.moves[rows, columns], return_inverse=True)[1]
        kinds, times = np.unique(opening * len(line) + line, return_counts=True)
        alike = np.zeros(len(openings), dtype=np.intp)
        np.maximum.at(alike, kinds // max(len(line), 1), times)
        return openings // boards, pairs, alike

    def independent(self, values: Floats, repeated: Flags) -> tuple[Floats, Flags]:
        """Reduce a grid of scores to those that count, and say in which cells they stand.

        In the rows that are `repeated`, each board has its mean score in its first column.
        """
        played = ~np.isnan(values)
        if not repeated.any():
            return np.where(played, values, 0), played
        rows, columns = np.nonzero(played)
        home = np.where(repeated[rows], self.board[columns], columns) + rows * values.shape[1]
        counts = np.bincount(home, minlength=values.size).reshape(values.shape)
        totals = np.bincount(home, values[played], values.size).reshape(values.shape)
        return totals / np.maximum(counts, 1), counts > 0

    def size(self, values: Floats, repeated: Flags) -> Indices:
        """Count the independent pairs in each row of a grid of scores."""
        return np.asarray(self.independent(values, repeated)[1].sum(axis=1))

    def mean(self, values: Floats, repeated: Flags) -> Floats:
        """Give the mean of each row of a grid of scores, over its independent pairs."""
        scores, counts = self.independent(values, repeated)
        return ratio(scores.sum(axis=1), counts.sum(axis=1))

    def sample(
        self,
        values: Floats,
        repeated: Flags,
        exact: Flags,
        averaged: Floats | float = 1.0,
        scale: int = 1,
    ) -> AnySample:
        """Sum up each row of a grid of scores, so that it gives intervals and p-values.

        The `scale` is 2 for scores that stand for differences, as (difference + 1) / 2.
        """
        scores, counts = self.independent(values, repeated)
        sample: Sample | AnytimeSample
        if self.anytime:
            sample = AnytimeSample(scores, counts, self.within / scale, self.has_floor)
        else:
            size = counts.sum(axis=1).astype(float)
            mean = ratio(scores.sum(axis=1), size)
            variance = ratio((counts * (scores - mean[:, None]) ** 2).sum(axis=1), size)
            sample = Sample(size, mean, variance, averaged)
        return Census(sample, exact) if exact.any() else sample


def _repeats(pairs: Any, alike: Any, threshold: Any) -> Any:
    """Whether an opening repeats, when `alike` of its `pairs` are identical. Arrays work too."""
    return (pairs > 1) & (alike / pairs >= threshold)


def independent_games(experiment: Experiment, games: "pd.DataFrame") -> Flags:
    """Mark the games that count: where a pairing repeats, the first seed of each opening."""
    games = by_board(experiment, games)
    repeated = Pairs.of(experiment, games).repeated[games["pairing"]]
    first_seed = games.groupby(["pairing", "opening"])["seed"].transform("min")
    return np.asarray(~repeated | (games["seed"] == first_seed))


@dataclass(slots=True)
class _Opening:
    pairs: int = 0
    points: float = 0.0
    lines: Counter[Hashable] = field(default_factory=Counter)
    alike: int = 0  # how often its commonest line was played


class Tally:
    """Keeps count of one pairing's independent scores, for a test that looks after every pair.

    It agrees with `Pairs.independent`, which would have to start again each time.
    """

    def __init__(self, repeat_threshold: float) -> None:
        self._threshold = repeat_threshold
        self._openings: dict[Hashable, _Opening] = defaultdict(_Opening)
        self._of_pairs: Counter[float] = Counter()
        self._of_openings: Counter[float] = Counter()
        self._repeating = 0  # openings

    @property
    def scores(self) -> Counter[float]:
        """How often each independent score has occurred."""
        return self._of_openings if self._repeating else self._of_pairs

    def add(self, board: Hashable, moves: Hashable, score: float) -> None:
        self._of_pairs[score] += 1
        if math.isinf(self._threshold):
            return
        opening = self._openings[board]
        if opening.pairs:
            self._of_openings -= Counter([opening.points / opening.pairs])
            self._repeating -= _repeats(opening.pairs, opening.alike, self._threshold)
        opening.pairs += 1
        opening.points += score
        opening.lines[moves] += 1
        opening.alike = max(opening.alike, opening.lines[moves])
        self._of_openings[opening.points / opening.pairs] += 1
        self._repeating += _repeats(opening.pairs, opening.alike, self._threshold)
