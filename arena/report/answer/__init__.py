"""The statistics in plain words: one headline, a small table, and a few labelled lines."""

import textwrap
from typing import NamedTuple

from arena.report.escape import one_line
from arena.report.tables.answer import answer_table
from arena.report.tables.table import Table
from arena.stats.findings import Findings
from arena.stats.outlook import Changes

from .conditions import games, next_step
from .headline import verdict_of
from .measures import measures
from .notes import notes
from .phrases import Line, Phrases

_INDENT = " " * 8


class Answer(NamedTuple):
    outcome: str
    headline: str
    table: Table
    lines: list[Line]
    changes: Changes  # for the next step

    def text(self, width: int = 0) -> str:
        """Lay it out for a terminal, by default without wrapping."""
        lines = [f"{label}:".ljust(len(_INDENT)) + text for label, text in self.lines]
        wrapped = "\n".join(_wrapped(line, width, _INDENT) for line in lines)
        table = "".join(self.table.terminal()).rstrip()
        return "\n\n".join(filter(None, [_wrapped(self.headline, width, ""), table, wrapped]))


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


def _wrapped(text: str, width: int, indent: str) -> str:
    wrapper = textwrap.TextWrapper(
        width, "", indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(one_line(text)) if width else one_line(text)
