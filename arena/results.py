"""The results of a run: its tables, verdicts and warnings, each worked out when first asked for."""

import os
from functools import cached_property
from pathlib import Path

import pandas as pd

from .experiment import Experiment
from .records import GAMES_CSV_COLUMNS
from .stats.findings import Findings
from .store import open_store
from .text import plural
from .verdicts import verdicts
from .verdicts.caveats import caveats


class Results:
    """What a run found. Each DataFrame has the columns of the CSV file of its name."""

    def __init__(self, folder: Path, experiment: Experiment, table: pd.DataFrame) -> None:
        self.folder = folder
        self.experiment = experiment
        self._table = table

    @cached_property
    def findings(self) -> Findings:
        """The statistics behind the public tables, for arena's own reports."""
        return Findings(self.experiment, self._table)

    @cached_property
    def games(self) -> pd.DataFrame:
        return self.findings.table[list(GAMES_CSV_COLUMNS)]

    @cached_property
    def pairings(self) -> pd.DataFrame:
        return self.findings.pairings.copy()

    @cached_property
    def standings(self) -> pd.DataFrame:
        return self.findings.standings.copy()

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return self.findings.comparison_table.copy()

    @cached_property
    def effects(self) -> pd.DataFrame:
        return self.findings.effect_table.copy()

    @cached_property
    def verdicts(self) -> list[str]:
        return verdicts(self.findings)

    @cached_property
    def warnings(self) -> list[str]:
        return caveats(self.findings)

    def __repr__(self) -> str:
        games = plural(len(self.games), "game")
        lines = (f"- {verdict}" for verdict in self.verdicts)
        return "\n".join([f"Results of {self.experiment.name}: {games} in {self.folder}", *lines])

    def _repr_html_(self) -> str:
        from .report.page import notebook_view  # the report builds on this module

        return notebook_view(self)


def load(folder: str | os.PathLike[str]) -> Results:
    """Reopen a run folder."""
    path = Path(folder).expanduser()
    with open_store(path) as store:
        experiment = store.experiment()
        return Results(path, experiment, store.games(experiment))
