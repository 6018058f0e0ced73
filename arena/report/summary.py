"""What a run prints when it ends."""

import dataclasses
import json
import math
import shlex
import shutil
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from arena.common.text import plural, shorten
from arena.stats.findings import Findings

from .answer.requirement import Judgement
from .results import Results
from .tables import of_run
from .tables.escape import one_line
from .tables.table import Table

_MOST_PAIRINGS = 24
_MOST_ROWS = 20
_WIDEST_TEXT = 100


def summary(results: Results) -> str:
    """The tables, and last, where a terminal leaves them in view, the answer and findings."""
    findings = results.findings
    experiment, games = results.experiment, plural(len(findings.table), "game")
    blocks = [
        f"{one_line(experiment.name)}: {games} of {experiment.game}\n",
        "".join(_win_table(findings)),
        "".join(_standings(findings)),
        "".join(_faults(findings, results.folder)),
        f"Answer\n{_wrapped(results.answer, '  ')}",
        "".join(_wrapped(finding, "- ") for finding in results.verdict.findings),
    ]
    return "\n".join(filter(None, blocks))


def locations(folder: Path, *, report: bool = True) -> str:
    """Where the files are."""
    if report:
        return f"Tables and plots: {folder}\nFull report:      {folder / 'report.html'}"
    return f"CSV files:      {folder}\nFor the report: arena report {shlex.quote(str(folder))}"


def _columns(table: Table, headings: dict[str, str]) -> Table:
    """Some of a table's columns, under headings short enough for a terminal."""
    kept = [table.header.index(heading) for heading in headings]
    rows = [[row[column] for column in kept] for row in table.rows]
    return Table(table.caption, list(headings.values()), rows, table.names)


def _win_table(findings: Findings) -> Iterator[str]:
    if not 0 < len(findings.pairings) <= _MOST_PAIRINGS:
        return
    headings = {name: name for name in ("Agent", "Opponent", "Wins", "Draws", "Losses", "Score")}
    headings |= {"95% interval": "95% interval", "Pairs": "Pairs"}
    headings |= {"Score as first": "As 1st", "Score as second": "As 2nd"}
    table = _columns(of_run.win_table(findings), headings)
    # Each agent heads its own rows, which keeps long names from widening the table.
    rows = [[f"  vs {row[1]}", *row[2:]] for row in table.rows]
    header, *lines = Table("", ["", *table.header[2:]], rows, names=1).terminal()
    yield header
    agent = None
    for row, line in zip(table.rows, lines, strict=True):
        if row[0] != agent:
            agent = row[0]
            yield f"{one_line(agent)}\n"
        yield line


def _standings(findings: Findings) -> Iterator[str]:
    experiment = findings.experiment
    round_robin = not experiment.opponents and len(experiment.agents) > 2
    absent = (findings.standings["status"] != "ok").any()
    if round_robin or absent or len(findings.pairings) > _MOST_PAIRINGS:
        headings = (
            "Agent",
            "Rating",
            "95% interval",
            "Score",
            "Games",
            "Time a move",
            "Could be best",
        )
        table = _columns(of_run.standings(findings), {name: name for name in headings})
        yield from _top(table, "standings.csv")


def _faults(findings: Findings, folder: Path) -> Iterator[str]:
    if findings.faults.empty:
        return
    yield from _top(of_run.faults(findings, findings.faults), "report.html")
    for row in of_run.records(findings.faults.head(3)):
        gist = row.detail.strip().rpartition("\n")[2]  # the cause follows any traceback or output
        agent = findings.labels[row.agent]
        yield one_line(f"{agent}, in game {row.game}: {shorten(gist, 200)}") + "\n"
    yield f"To see such a game: arena replay {shlex.quote(str(folder))} --id ID\n"


def _top(table: Table, rest_in: str) -> Iterator[str]:
    yield from dataclasses.replace(table, rows=table.rows[:_MOST_ROWS]).terminal()
    if len(table.rows) > _MOST_ROWS:
        yield f"... and {len(table.rows) - _MOST_ROWS:,} more in {rest_in}\n"


def _wrapped(verdict: str, indent: str) -> str:
    # Only a terminal needs wrapping; in a pipe or a log, a verdict is better found on one line.
    columns = shutil.get_terminal_size(fallback=(0, 0)).columns
    if not columns:
        return f"{indent}{one_line(verdict)}\n"
    wrapper = textwrap.TextWrapper(
        max(min(columns, _WIDEST_TEXT), 20),
        indent,
        "  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return wrapper.fill(one_line(verdict)) + "\n"


def as_json(results: Results, judgement: Judgement | None) -> str:
    return json.dumps(
        {
            "answer": results.answer,
            "verdicts": results.verdicts,
            "warnings": results.warnings,
            "requirement": judgement and judgement._asdict(),
            "folder": str(results.folder),
            "pairings": _rows(results.pairings),
            "standings": _rows(results.standings),
            "comparisons": _rows(results.comparisons),
            "effects": _rows(results.effects),
            "sheet": _rows(results.sheet),
        },
        allow_nan=False,
    )


def _rows(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A figure that does not exist is null."""
    exists = table.notna() & ~table.isin([math.inf, -math.inf])
    return table.astype(object).where(exists, None).to_dict("records")
