"""What a run prints when it ends, as text or as JSON."""

import dataclasses
import json
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from arena.common.text import plural, shorten
from arena.stats.findings import Findings
from arena.stats.frames import gist

from . import tables
from .answer.phrases import MATCH_FLAGS
from .answer.requirement import Judgement
from .escape import one_line
from .ladder.results import LadderResults
from .results import Results
from .tables.answer import option_grids
from .tables.table import Table

_MOST_PAIRINGS = 24
_MOST_ROWS = 20
_MOST_VERSIONS = 40
_NARROWEST_TEXT, _WIDEST_TEXT = 30, 100
_TABLES_OF_A_GRID = 2  # its scores and its nodes. With more options, they are on the page
_SWITCHES = ("--sprt", "--redo-faults")  # flags that take no value
_JSON_TABLES = ("pairings", "standings", "comparisons", "effects", "sheet")
_WIN_TABLE = ("versus", *tables.RESULT, "pairs", "as_1st", "as_2nd")
_LADDER = ("version", "games", "rating", "rating_interval", "best_before", "gain", "verdict")
_STANDINGS = (*tables.STRENGTH, "time", "could_be_best")


def summary(results: Results) -> str:
    """Give the tables and then the answer, which comes last so that it stays in view."""
    findings = results.findings
    experiment, games = results.experiment, plural(len(findings.table), "game")
    grids = [table for _, table in option_grids(findings)]
    if isinstance(results, LadderResults):
        rankings = [_newest(results.table(_LADDER))]
    else:
        rankings = [_win_table(findings), _standings(findings)]
    blocks = [
        f"{one_line(results.title)}: {games} of {experiment.game}\n",
        *map("".join, rankings),
        "".join(_faults(findings, results.folder)),
        *map(_grid, grids if len(grids) <= _TABLES_OF_A_GRID else ()),
        f"{results.parts.text(_width())}\n{_next_command(results)}",
    ]
    return "\n".join(filter(None, blocks))


def locations(folder: Path, *, report: bool = True) -> str:
    """Say where the run's files are."""
    if report:
        return f"Tables and plots: {folder}\nFull report:      {folder / 'report.html'}"
    return f"CSV files:      {folder}\nFor the report: arena report {shlex.quote(str(folder))}"


def _win_table(findings: Findings) -> Iterator[str]:
    if not 0 < len(findings.pairings) <= _MOST_PAIRINGS:
        return
    header, *lines = tables.win_table(findings, _WIN_TABLE).terminal()
    yield header
    # Each agent heads its own rows, which keeps long names from widening the table.
    previous = None
    for agent, line in zip(findings.pairings["agent"], lines, strict=True):
        if agent != previous:
            yield f"{one_line(findings.labels[agent])}\n"
        yield line
        previous = agent


def _standings(findings: Findings) -> Iterator[str]:
    experiment = findings.experiment
    round_robin = not experiment.opponents and len(experiment.agents) > 2
    absent = (findings.standings["status"] != "ok").any()
    if round_robin or absent or len(findings.pairings) > _MOST_PAIRINGS:
        yield from _top(tables.standings(findings, _STANDINGS), "standings.csv")


def _faults(findings: Findings, folder: Path) -> Iterator[str]:
    if findings.faults.empty:
        return
    yield from _top(tables.faults(findings, findings.faults), "report.html")
    for row in tables.records(findings.faults.head(3)):
        agent = findings.labels[row.agent]
        yield one_line(f"{agent}, in game {row.game}: {shorten(gist(row.detail), 200)}") + "\n"
    yield f"To see such a game: arena replay {shlex.quote(str(folder))} --id ID\n"


def _top(table: Table, rest_in: str) -> Iterator[str]:
    yield from dataclasses.replace(table, rows=table.rows[:_MOST_ROWS]).terminal()
    if len(table.rows) > _MOST_ROWS:
        yield f"... and {len(table.rows) - _MOST_ROWS:,} more in {rest_in}\n"


def _newest(ladder: Table) -> Iterator[str]:
    header, *lines = dataclasses.replace(ladder, rows=ladder.rows[-_MOST_VERSIONS:]).terminal()
    yield header
    if len(ladder.rows) > _MOST_VERSIONS:
        yield f"... {len(ladder.rows) - _MOST_VERSIONS:,} older ones are in ladder.csv\n"
    yield from lines


def _width() -> int:
    # Only a terminal needs wrapping; in a pipe or a log, a sentence is better found on one line.
    columns = shutil.get_terminal_size(fallback=(0, 0)).columns
    return columns and max(min(columns, _WIDEST_TEXT), _NARROWEST_TEXT)


def _grid(table: Table) -> str:
    lines = list(table.terminal())
    fits = len(table.rows) <= _MOST_ROWS and max(map(len, lines)) <= _WIDEST_TEXT
    return "".join([f"{one_line(table.caption)}\n", *lines]) if fits else ""


def _next_command(results: Results) -> str:
    """Write the run's command with the changes of the answer's next step, and the same folder."""
    experiment, changes = results.experiment, results.parts.changes
    if not (changes and experiment.command.startswith("arena ")):
        return ""
    flags = {key: MATCH_FLAGS[key] for key in changes if experiment.is_match and key in MATCH_FLAGS}
    dropped = {"--out", "--redo", "--redo-faults", *flags.values()}
    words, given = [], iter(shlex.split(experiment.command))
    for word in given:
        if word.partition("=")[0] not in dropped:
            words.append(word)
        elif "=" not in word and word not in _SWITCHES:
            next(given, None)
    for key, value in changes.items():
        if key not in flags or any(word.startswith(f"{key}=") for word in words):
            words += ["--set", f"{key}={'null' if value is None else value}"]
        elif value is not None:
            words += [flags[key], str(value)]
    return f"        {one_line(shlex.join([*words, '--out', str(results.folder)]))}\n"


def json_summary(results: Results, judgement: Judgement | None) -> str:
    """Give what `--json` prints: the answer and the tables, under their names in `Results`."""
    names = ("ladder", "steps", "pairings") if isinstance(results, LadderResults) else _JSON_TABLES
    return json.dumps(
        {
            "outcome": results.outcome,
            "answer": results.answer,
            "verdicts": results.verdicts,
            "warnings": results.warnings,
            "requirement": judgement and judgement._asdict(),
            "folder": str(results.folder),
            **{name: tables.json_rows(getattr(results, name)) for name in names},
        },
        allow_nan=False,
    )
