"""The results of a ladder."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import pandas as pd

from arena.common.text import shorten
from arena.report.answer import Answer
from arena.report.answer.requirement import Judgement
from arena.report.results import Results
from arena.report.tables.table import Table, tabulate
from arena.stats.ladder.findings import LadderFindings

from .answer import VERDICTS, answer, of_an_older_version
from .changes import file_names, source_of

_ON_THE_PAGE = (
    *("version", "source", "added", "games", "rating", "rating_interval"),
    *("best_before", "gain", "verdict", "time"),
)


class LadderResults(Results):
    """What a ladder shows. Each DataFrame has the columns of the CSV file of its name."""

    _FINDINGS = LadderFindings
    findings: LadderFindings
    requirement: Judgement | None = None  # of the call that gave these

    @cached_property
    def ladder(self) -> pd.DataFrame:
        return self.findings.ladder_table.copy()

    @cached_property
    def steps(self) -> pd.DataFrame:
        return self.findings.step_table.copy()

    @cached_property
    def kept(self) -> pd.DataFrame:
        rows = [
            (spec.name, name, file.size, file.digest)
            for spec, version in self.experiment.rungs
            for name, file in file_names(spec, version).items()
        ]
        return pd.DataFrame(rows, columns=["agent", "file", "bytes", "sha256"])

    @property
    def title(self) -> str:
        return self.folder.resolve().name

    @cached_property
    def parts(self) -> Answer:
        return answer(self.findings)

    def about(self, given: str) -> Self:
        """Give these results for a command whose agent is on the ladder already."""
        if given == self.findings.names[-1]:
            return self
        results = copy.copy(self)
        results.parts = of_an_older_version(self.findings, given)
        return results

    @property
    def standings_table(self) -> Table:
        return self.table(_ON_THE_PAGE, newest_first=True)

    def table(self, view: Sequence[str], *, newest_first: bool = False) -> Table:
        """Show the versions in these columns, for arena's own reports."""
        findings, labels = self.findings, self.findings.labels
        frame = findings.ladder_table[["agent", "added"]].merge(findings.standings, "left")
        frame = frame.merge(findings.step_table, "left", on="agent")
        is_placed = [version.is_placed for version in self.experiment.kept.values()]
        frame = frame.assign(
            agent=frame["agent"].map(labels),
            source=[shorten(source_of(spec)) for spec in self.experiment.agents],
            is_anchor=frame.index == 0,
            best_before=[labels.get(name, "") for name in frame["best_before"]],
            verdict=[
                VERDICTS.get(verdict, "" if placed else "waiting")
                for verdict, placed in zip(frame["verdict"], is_placed, strict=True)
            ],
        )
        caption = (
            f"Ratings are in Elo, from all the games, with {frame['agent'][0]} at 0. A gain is "
            "from the games against the best version before it."
        )
        return tabulate(frame[::-1] if newest_first else frame, view, caption)
