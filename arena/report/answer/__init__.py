"""The statistics in plain words: one headline, a small table, and a few labelled lines."""

import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from arena.report.escape import one_line
from arena.report.tables.answer import answer_table
from arena.report.tables.table import Table
from arena.stats.findings import Findings

from .conditions import games, next_step
from .headline import Outcome, verdict_of
from .measures import measures
from .notes import notes
from .phrases import Line, Phrases

_LABEL_WIDTH = 8


class Answer(NamedTuple):
    outcome: Outcome
    headline: str
    table: Table
    lines: list[Line]
    changes: Mapping[str, object]  # to the config, for the next step. None removes a key

    def text(self, width: int = 0) -> str:
        """Lay it out for a terminal, by default without wrapping."""
        lines = (
            _wrapped(f"{label}:".ljust(_LABEL_WIDTH), text, width) for label, text in self.lines
        )
        table = "".join(self.table.terminal()).rstrip() if self.table.rows else ""
        return "\n\n".join(
            filter(None, [_wrapped("", self.headline, width), table, "\n".join(lines)])
        )


def answer(findings: Findings) -> Answer:
    if not findings.pairs.played.any():
        headline = "No seed has been played in both seats, so there is nothing to judge."
        return Answer("no_test", headline, Table("", [], [], 0), [], {})
    say = Phrases(findings)
    verdict = verdict_of(say)
    step, changes = verdict.step or next_step(say, verdict)
    lines = [*measures(say, verdict), *notes(say, verdict), ("Games", games(say)), ("Next", step)]
    table = answer_table(findings, say.labels, verdict.marked, verdict.results)
    return Answer(verdict.outcome, verdict.headline, table, lines, changes)


def _wrapped(label: str, text: str, width: int) -> str:
    whole = label + one_line(text)
    breaks = {"break_long_words": False, "break_on_hyphens": False}
    return (
        textwrap.fill(whole, width, subsequent_indent=" " * len(label), **breaks)
        if width
        else whole
    )
