"""From a table of games to the sample that all statistics use: the pair, one seed in both seats."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from arena.model.experiment import Experiment

from .anytime import AnytimeSample
from .interval import Floats, Sample

if TYPE_CHECKING:  # the scheduler needs pairs before pandas is loaded
    import pandas as pd

Flags = npt.NDArray[np.bool_]
Indices = npt.NDArray[np.intp]
AnySample = Sample | AnytimeSample


def agent_points(table: "pd.DataFrame") -> Floats:
    """For each game, what its pairing's agent got: 1, 1/2 or 0."""
    first_won, drawn = ((table["result"] == result).to_numpy() for result in ("first", "draw"))
    return np.where(drawn, 0.5, first_won == table["agent_first"].to_numpy())


def agent_faults(table: "pd.DataFrame") -> Indices:
    """For each game, how many faults its pairing's agent made."""
    return np.where(table["agent_first"], table["first_faults"], table["second_faults"])


def pair_starts(table: "pd.DataFrame") -> Indices:
    """The rows whose seed was played in both seats. The other game is on the next row."""
    pairing, seed = table["pairing"].to_numpy(), table["seed"].to_numpy()
    return np.flatnonzero((pairing[:-1] == pairing[1:]) & (seed[:-1] == seed[1:]))


def sides(experiment: Experiment) -> tuple[Indices, Indices]:
    """For each pairing, the places of its agent and its opponent in `experiment.entrants`."""
    place = {entrant.name: index for index, entrant in enumerate(experiment.entrants)}
    places = [(place[agent.name], place[opponent.name]) for agent, opponent in experiment.pairings]
    agents, opponents = np.array(places, dtype=np.intp).reshape(-1, 2).T
    return agents, opponents


def first_places(items: Iterable[Hashable]) -> Indices:
    """For each item, the place of the first that equals it."""
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(item, place) for place, item in enumerate(items)])


def ratio(top: npt.ArrayLike, bottom: npt.ArrayLike) -> Floats:
    """A quotient that is NaN, quietly, where there is nothing to divide by."""
    return np.asarray(np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom)))


@dataclass(frozen=True)
class Pairs:
    """Grids with a row for each pairing and a column for each seed; NaN where none was played."""

    score: Floats  # the agent's
    as_first: Floats
    moves: npt.NDArray[np.int64]  # a hash of both games' moves
    board: Indices  # for each seed, the first column that starts from the same board
    repeat_threshold: Floats  # of each pairing
    anytime: bool  # the games decided how many there are, and the intervals must allow for it

    @classmethod
    def blank(cls, experiment: Experiment, columns: int) -> "Pairs":
        thresholds = np.array([pairing.repeat_threshold for pairing in experiment.pairings])
        board = first_places(experiment.boards())
        score, as_first = np.full((2, len(thresholds), columns), np.nan)
        moves = np.zeros(score.shape, dtype=np.int64)
        return cls(score, as_first, moves, board, thresholds, bool(experiment.until))

    @classmethod
    def of(cls, experiment: Experiment, table: "pd.DataFrame") -> "Pairs":
        starts, points = pair_starts(table), agent_points(table)
        row, seed, moves = (table[column].to_numpy() for column in ("pairing", "seed", "moves"))
        column = np.searchsorted(experiment.seeds, seed[starts])
        pairs = cls.blank(experiment, int(column.max(initial=-1)) + 1)
        both = list(zip(moves[starts], moves[starts + 1], strict=True))
        pairs.fill((row[starts], column), points[starts], points[starts + 1], both)
        return pairs

    def fill(
        self, cells: Any, as_first: Floats, as_second: Floats, moves: Sequence[tuple[str, str]]
    ) -> None:
        """Enter pairs, before anything is worked out from them."""
        self.score[cells], self.as_first[cells] = (as_first + as_second) / 2, as_first
        self.moves[cells] = list(map(hash, moves))

    def up_to(self, seeds: Indices) -> "Pairs":
        """A copy with room for just so many seeds in each pairing."""
        columns = int(seeds.max())
        shared = min(columns, self.score.shape[1])
        kept = np.arange(shared) < seeds[:, None]

        def copy(grid: npt.NDArray[Any], blank: float) -> npt.NDArray[Any]:
            new = np.full((len(grid), columns), blank, dtype=grid.dtype)
            np.copyto(new[:, :shared], grid[:, :shared], where=kept)
            return new

        score, as_first = copy(self.score, np.nan), copy(self.as_first, np.nan)
        return replace(self, score=score, as_first=as_first, moves=copy(self.moves, 0))

    @cached_property
    def played(self) -> Indices:
        """How many pairs each pairing has."""
        return np.asarray((~np.isnan(self.score)).sum(axis=1))

    @cached_property
    def games(self) -> npt.NDArray[np.int64]:
        """For each pairing, a hash that is equal for pairings with the same games."""
        return np.array([hash(row.tobytes()) for row in self.moves], dtype=np.int64)

    @cached_property
    def repeated(self) -> Flags:
        """For each pairing, whether any opening repeats. Then every opening counts once.

        Whether one opening repeats may depend on who is losing, so it must not set its weight.
        """
        rows, shares = self._shares_alike
        repeated = self.repeat_threshold == 0
        repeated[rows[shares >= self.repeat_threshold[rows]]] = True
        return np.asarray(repeated)

    @cached_property
    def varied(self) -> Flags:
        """For each pairing, whether outside code or a clock has varied the games of an opening."""
        rows, shares = self._shares_alike
        return np.isin(np.arange(len(self.score)), rows[shares < 1])

    @cached_property
    def _shares_alike(self) -> tuple[Indices, Floats]:
        """For each opening with several pairs: its pairing, and its commonest pair's share.

        It leaves out the pairings whose agents declare their randomness.
        """
        threshold, boards = self.repeat_threshold[:, None], len(self.board)
        rows, columns = np.nonzero(~np.isnan(self.score) & (threshold > 0) & (threshold <= 1))
        cells = rows * boards + self.board[columns]
        openings, opening, pairs = np.unique(cells, return_inverse=True, return_counts=True)
        line = np.unique(self.moves[rows, columns], return_inverse=True)[1]
        kinds, alike = np.unique(opening * len(line) + line, return_counts=True)
        commonest = np.zeros(len(openings), dtype=np.intp)
        np.maximum.at(commonest, kinds // max(len(line), 1), alike)
        return openings[pairs > 1] // boards, (commonest / pairs)[pairs > 1]

    def independent(self, values: Floats, repeated: Flags) -> tuple[Floats, Flags]:
        """The scores that count, and where they stand in the grid.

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
        """The independent pairs in each row of a grid of scores."""
        return np.asarray(self.independent(values, repeated)[1].sum(axis=1))

    def mean(self, values: Floats, repeated: Flags) -> Floats:
        """The mean of each row of a grid of scores, counting a board's repeats once."""
        scores, counts = self.independent(values, repeated)
        return ratio(scores.sum(axis=1), counts.sum(axis=1))

    def sample(self, values: Floats, repeated: Flags, averaged: Floats | float = 1.0) -> AnySample:
        """Like `mean`, with all that is needed to say how sure it is."""
        scores, counts = self.independent(values, repeated)
        if self.anytime:
            return AnytimeSample.of(scores, counts)
        size = counts.sum(axis=1).astype(float)
        mean = ratio(scores.sum(axis=1), size)
        variance = ratio((counts * (scores - mean[:, None]) ** 2).sum(axis=1), size)
        return Sample(size, mean, variance, averaged)
