"""The results of a run: its answer, tables and warnings, each worked out when first asked for."""

import html
import os
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from arena.common.text import listing, plural
from arena.model.experiment import Experiment
from arena.model.records import GAMES_CSV_COLUMNS
from arena.model.store import open_store
from arena.stats.findings import Findings
from arena.stats.stopping import StoppingRule

from . import tables
from .answer import Answer, answer
from .answer.caveats import caveats
from .tables.table import Table

_ROWS_SHOWN = 20


class Results:
    """What a run found. Each DataFrame has the columns of the CSV file of its name."""

    _FINDINGS: ClassVar[type[Findings]] = Findings

    def __init__(
        self,
        folder: Path,
        experiment: Experiment,
        table: pd.DataFrame,
        rule: StoppingRule | None = None,
    ) -> None:
        self.folder = folder
        self.experiment = experiment
        self.findings = self._FINDINGS(experiment, table, rule)  # for arena's own reports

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
    def sheet(self) -> pd.DataFrame:
        return self.findings.sheet.copy()

    @property
    def title(self) -> str:
        """The run's name. That of a match is made for its folder, so it goes by its two sides."""
        experiment, labels = self.experiment, self.findings.labels
        if not experiment.is_match:
            return experiment.name
        sides = (
            [labels[a.name] for a in side] for side in (experiment.agents, experiment.opponents)
        )
        return " against ".join(listing(side, 2) for side in sides)

    @cached_property
    def parts(self) -> Answer:
        """The answer, for arena's own reports to lay out."""
        return answer(self.findings)

    @property
    def standings_table(self) -> Table:
        return tables.standings(self.findings)

    @property
    def outcome(self) -> str:
        return self.parts.outcome

    @property
    def answer(self) -> str:
        return self.parts.text()

    @cached_property
    def verdicts(self) -> list[str]:
        return [self.answer, *(text for _, text in self.parts.lines)]

    @cached_property
    def warnings(self) -> list[str]:
        return caveats(self.findings)

    def __repr__(self) -> str:
        games = plural(len(self.games), "game")
        title = f"Results of {self.experiment.name}: {games} in {self.folder}"
        return f"{title}\n\n{self.answer}"

    def _repr_html_(self) -> str:
        name, folder = html.escape(self.experiment.name), html.escape(str(self.folder))
        games = plural(len(self.games), "game")
        standings = self.standings_table.first_rows(_ROWS_SHOWN, "results.standings")
        return "".join(
            [
                '<div class="tex2jax_ignore mathjax_ignore">\n',  # a $ in a name starts no formula
                f"<p><strong>{name}</strong>: {games} in <code>{folder}</code></p>\n",
                f"<p><strong>{html.escape(self.parts.headline)}</strong></p>\n",
                *self.parts.table.html(),
                "<ul>\n",
                *(f"<li>{label}: {html.escape(text)}</li>\n" for label, text in self.parts.lines),
                "</ul>\n",
                *standings.html(),
                "</div>",
            ]
        )


def load(folder: str | os.PathLike[str]) -> Results:
    """Reopen a run folder, or a ladder's."""
    from .ladder.results import LadderResults  # which are Results

    path = Path(folder).expanduser()
    with open_store(path) as store:
        experiment = store.experiment()
        kind = LadderResults if experiment.ladder else Results
        return kind(path, experiment, store.games(experiment))
