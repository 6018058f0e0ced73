"""What a move costs in nodes and seconds, and how sure a saving in nodes is."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from arena.model.experiment import AgentSpec, Experiment
from arena.model.records import SEATS

from .interval import Estimate, Floats, Z
from .pairs import ratio, seated
from .scores import Scores, Side

_FEWEST_SEEDS = 5  # for an interval
_NOTABLE_TIME = 1.5  # as a ratio
_NOTABLE_PRICE = 3  # of a node, likewise
_NOTABLE_SPREAD = 0.1  # between two variants' ratios of nodes
_SPREAD_TO_SAVING = 1.5
_NOTABLE_SECONDS = 1e-3  # among quicker moves, one hiccup of a busy machine makes the difference


class Costs:
    def __init__(
        self, experiment: Experiment, table: pd.DataFrame, effort: pd.DataFrame, scores: Scores
    ) -> None:
        self._experiment, self._table, self._scores = experiment, table, scores
        self._each = ratio(effort[["nodes", "seconds"]].to_numpy(), effort[["turns"]].to_numpy())

    def __call__(self, agents: Iterable[AgentSpec]) -> Floats:
        """Give the nodes and seconds that a move takes, as the geometric mean over these agents.

        The ratio of two sides' costs then gives every matched couple the same weight.
        """
        costs = self._each[self._scores.places(agents)]
        return np.asarray(np.prod(costs ** (1 / len(costs)), axis=0))

    def have_like_nodes(self, ours: Side, theirs: Side) -> bool:
        """Whether both sides count nodes, and mean the same by one."""
        return ours[0].type == theirs[0].type and all(self(side)[0] > 0 for side in (ours, theirs))

    def telling_time_ratio(self, ours: Side, theirs: Side) -> float | None:
        """Give one side's time a move over the other's, where it says more than their nodes."""
        nodes, time = ratio(self(ours), self(theirs)).tolist()
        is_slow = max(self(ours)[1], self(theirs)[1]) >= _NOTABLE_SECONDS
        if not (is_slow and time > 0 and _factor(time) >= _NOTABLE_TIME):
            return None
        nodes_tell = self.have_like_nodes(ours, theirs) and _factor(time / nodes) < _NOTABLE_PRICE
        return None if nodes_tell else float(time)

    def extreme_ratios(self, ours: Side, theirs: Side) -> list[tuple[str, float]]:
        """Give our agents with the least and the most nodes ratio, if their mean would mislead."""
        a, b = (self._each[self._scores.places(side), 0] for side in (ours, theirs))
        cheap, dear = int(np.argmin(a / b)), int(np.argmax(a / b))
        least, most = (self.nodes_ratio([ours[each]], [theirs[each]]) for each in (cheap, dear))
        saving = abs(1 - self(ours)[0] / self(theirs)[0])
        is_wide = most.value - least.value >= max(_SPREAD_TO_SAVING * saving, _NOTABLE_SPREAD)
        differ = is_wide and least.high < most.low
        return [(ours[cheap].name, least.value), (ours[dear].name, most.value)] if differ else []

    def nodes_ratio(self, ours: Side, theirs: Side) -> Estimate:
        """Give one side's nodes a move over the other's, with the seed as the sample."""
        scores, value = self._scores, float(ratio(self(ours)[0], self(theirs)[0]))
        (nodes, turns), a, b = self._shares, scores.places(ours), scores.places(theirs)
        # How much the logarithm of the ratio owes to each seed: the delta method.
        pull = (nodes[a] - turns[a]).mean(axis=0) - (nodes[b] - turns[b]).mean(axis=0)
        sample = np.arange(len(pull))
        pairings = scores.pairings([*ours, *theirs])
        if scores.pairs.repeated[pairings].all():
            sample = scores.pairs.board[sample]
        if scores.pairs.exact[pairings].all():
            return Estimate(value, value, value)
        size = min(len(np.unique(sample[turns[side].any(axis=0)])) for side in (a, b))
        if size < _FEWEST_SEEDS or not value > 0:
            return Estimate(value, math.nan, math.nan)
        error = math.sqrt((np.bincount(sample, pull) ** 2).sum() * size / (size - 1))
        factor = math.exp(_students_t(size - 1) * error)
        return Estimate(value, value / factor, value * factor)

    @cached_property
    def _shares(self) -> Floats:
        """Each seed's share of each entrant's nodes, and of its turns."""
        experiment, table = self._experiment, self._table
        column = np.searchsorted(experiment.seeds, table["seed"].to_numpy())
        totals = np.zeros((2, len(experiment.entrants), column.max(initial=0) + 1))
        for seat, who in zip(SEATS, seated(experiment, table), strict=True):
            for grid, field in zip(totals, ("nodes", "turns"), strict=True):
                np.add.at(grid, (who, column), table[f"{seat}_{field}"].to_numpy(float))
        return np.asarray(totals / np.maximum(totals.sum(axis=2, keepdims=True), 1))


def _factor(ratio: float) -> float:
    return max(ratio, 1 / ratio)


def _students_t(degrees: int) -> float:
    """Give the 97.5% point, by a series in 1 / degrees. SciPy would take long to load."""
    return Z + 2.372 / degrees + 2.823 / degrees**2 + 2.556 / degrees**3
