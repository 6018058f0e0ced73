"""All the statistics of one run, each computed once and only when needed."""

from functools import cached_property

import pandas as pd

from ..experiment import Experiment
from .comparisons import Comparer, Comparisons
from .pairings import outcomes, pairing_table
from .pairs import Indices, Pairs, stop_early
from .ratings import Ratings, rate
from .standings import effort_totals, fault_table, standings_table
from .sweeps import Sweep, sweeps


class Findings:
    def __init__(self, experiment: Experiment, table: pd.DataFrame) -> None:
        self.experiment = experiment
        self.table, self.tests = stop_early(experiment, table)

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.of(self.experiment, self.table)

    @cached_property
    def outcomes(self) -> Indices:
        return outcomes(self.experiment, self.table)

    @cached_property
    def pairings(self) -> pd.DataFrame:
        return pairing_table(self.experiment, self.table, self.pairs, self.tests)

    @cached_property
    def effort(self) -> pd.DataFrame:
        return effort_totals(self.experiment, self.table)

    @cached_property
    def ratings(self) -> Ratings:
        return rate(self.experiment, self.pairs)

    @cached_property
    def standings(self) -> pd.DataFrame:
        return standings_table(self.experiment, self.pairings, self.effort, self.ratings)

    @cached_property
    def ranking(self) -> list[str]:
        """Every entrant's name, the strongest first."""
        return list(self.standings["agent"])

    @cached_property
    def faults(self) -> pd.DataFrame:
        return fault_table(self.table)

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return sweeps(self.experiment)

    @cached_property
    def separate_sweeps(self) -> list[Sweep]:
        """Those whose values are not simply the agents, and so raise questions of their own."""
        agents = list(self.experiment.agents)
        return [s for s in self.sweeps if len(s.groups) < len(s.agents) or s.agents != agents]

    @property
    def _tables(self) -> int:
        """Comparisons and effects share one allowance for false alarms, where they differ."""
        return 2 if self.separate_sweeps else 1

    @cached_property
    def comparer(self) -> Comparer:
        return Comparer(self.experiment, self.pairs, self.effort, self.ratings.value)

    @cached_property
    def comparisons(self) -> Comparisons:
        return self.comparer.agents(self.experiment.agents, self._tables)

    @cached_property
    def effects(self) -> Comparisons:
        return self.comparer.options(self.sweeps, self._tables)

    @cached_property
    def comparison_table(self) -> pd.DataFrame:
        items = self.comparisons.items
        return self.comparisons.table(
            agent=[item.subject for item in items], baseline=[item.baseline for item in items]
        )

    @cached_property
    def effect_table(self) -> pd.DataFrame:
        items = self.effects.items
        return self.effects.table(
            agent=[item.sweep.family for item in items if item.sweep],
            option=[item.sweep.option for item in items if item.sweep],
            value=[item.subject for item in items],
            baseline=[item.baseline for item in items],
        )
