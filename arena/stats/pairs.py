"""From a table of games to the sample that all statistics use: the pair, one seed in both seats."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pandas as pd

from ..experiment import Experiment
from .interval import Floats, Sample
from .sequential import SequentialTest

Flags = npt.NDArray[np.bool_]
Indices = npt.NDArray[np.intp]


def agent_points(table: pd.DataFrame) -> Floats:
    """For each game, what its pairing's agent got: 1, 1/2 or 0."""
    first_won, drawn = ((table["result"] == result).to_numpy() for result in ("first", "draw"))
    return np.where(drawn, 0.5, first_won == table["agent_first"].to_numpy())


def pair_starts(table: pd.DataFrame) -> Indices:
    """The rows whose seed was played in both seats. The other game is on the next row."""
    pairing, seed = table["pairing"].to_numpy(), table["seed"].to_numpy()
    return np.flatnonzero((pairing[:-1] == pairing[1:]) & (seed[:-1] == seed[1:]))


def ratio(top: npt.ArrayLike, bottom: npt.ArrayLike) -> Floats:
    """A quotient that is NaN, quietly, where there is nothing to divide by."""
    return np.asarray(np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom)))


@dataclass(frozen=True)
class Pairs:
    """Grids with a row for each pairing and a column for each seed; NaN where none was played."""

    score: Floats  # the agent's
    as_first: Floats
    repeated: Flags  # together with the others of its opening, this pair counts as one
    opening: Indices  # for each column, the first column that has the same opening

    @classmethod
    def of(cls, experiment: Experiment, table: pd.DataFrame) -> "Pairs":
        thresholds = np.array([pairing.repeat_threshold for pairing in experiment.pairings])
        starts, points = pair_starts(table), agent_points(table)
        row = table["pairing"].to_numpy()[starts]
        seeds = table["seed"].to_numpy()[starts]
        _, example, column = np.unique(seeds, return_index=True, return_inverse=True)
        codes = table["opening"].iloc[starts[example]].factorize()[0]
        opening = np.unique(codes, return_index=True)[1][codes]

        moves = table["moves"].factorize()[0]
        group = row.astype(np.int64) * len(opening) + opening[column]
        lines = pd.DataFrame({"group": group, "first": moves[starts], "second": moves[starts + 1]})
        alike = lines.groupby(list(lines))["group"].transform("size").groupby(group)
        identical_share = (alike.transform("max") / alike.transform("size")).to_numpy()

        shape = (len(thresholds), len(opening))
        score, as_first = np.full(shape, np.nan), np.full(shape, np.nan)
        repeated = np.zeros(shape, dtype=bool)
        score[row, column] = (points[starts] + points[starts + 1]) / 2
        as_first[row, column] = points[starts]
        repeated[row, column] = identical_share >= thresholds[row]
        return cls(score, as_first, repeated, opening)

    def independent(self, values: Floats, repeated: Flags) -> tuple[Floats, Flags]:
        """Move the mean of each opening's repeats to its first column. Returns what counts, too."""
        played = ~np.isnan(values)
        rows, columns = np.nonzero(played)
        home = np.where(repeated[played], self.opening[columns], columns) + rows * values.shape[1]
        counts = np.bincount(home, minlength=values.size).reshape(values.shape)
        totals = np.bincount(home, values[played], values.size).reshape(values.shape)
        return totals / np.maximum(counts, 1), counts > 0

    def sample(self, values: Floats, repeated: Flags) -> Sample:
        """Sum up each row of a grid of scores, counting an opening's repeats once."""
        scores, counts = self.independent(values, repeated)
        size = counts.sum(axis=1).astype(float)
        mean = ratio(scores.sum(axis=1), size)
        return Sample(size, mean, ratio((counts * (scores - mean[:, None]) ** 2).sum(axis=1), size))


def stop_early(
    experiment: Experiment, table: pd.DataFrame
) -> tuple[pd.DataFrame, list[SequentialTest]]:
    """Each pairing's sequential test, if any, and the games up to the pair that decided it."""
    if experiment.sprt is None:
        return table, []
    tests = [SequentialTest(experiment.sprt, pairing) for pairing in experiment.pairings]
    pairing, seed, opening, moves = (
        table[column].to_numpy() for column in ("pairing", "seed", "opening", "moves")
    )
    points = agent_points(table)
    for row in pair_starts(table).tolist():
        test = tests[pairing[row]]
        if seed[row] == experiment.seeds[test.pairs]:  # the test waits at a missing seed
            score = float(points[row] + points[row + 1]) / 2
            test.add(opening[row], (moves[row], moves[row + 1]), score)
    last_seed = np.array([experiment.seeds[t.pairs - 1 if t.decision else -1] for t in tests])
    kept = seed <= last_seed[pairing]
    return (table if kept.all() else table[kept].reset_index(drop=True)), tests
