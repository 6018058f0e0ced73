"""What `arena accuracy` prints."""

import math
import textwrap
from pathlib import Path
from typing import Any

import pandas as pd

from ..report.escape import one_line
from ..report.table import Table
from ..report.tables import interval, records
from ..stats.wording import percent
from .tally import BLUNDERS

_WIDEST_TEXT = 100
_KEY = (
    "Accuracy is the share of decisions, where a mistake was possible, that kept the best result.\n"
    "Blunders: W>D turned a win into a draw, W>L a win into a loss, D>L a draw into a loss."
)


def summary(table: pd.DataFrame) -> str:
    folder: Path = table.attrs["folder"]
    of_run = "difference" not in table
    compared = not of_run and len(table) > 1
    header = ["Agent", "Accuracy", "95% interval", "Decisions", "W>D", "W>L", "D>L"]
    header += ["Difference", "95% interval"] if compared else ["Not graded"]
    ranked = table.sort_values("accuracy", ascending=False, kind="stable")
    rows = [_cells(row, compared) for row in records(ranked)]
    where = f"Table and plot: {folder}"
    if of_run:
        where += f"\nFull report:    {folder / 'report.html'}"
    method = textwrap.fill(one_line(table.attrs["method"]), _WIDEST_TEXT)
    return f"{method}\n\n{''.join(Table('', header, rows, names=1).terminal())}\n{_KEY}\n\n{where}"


def _cells(row: Any, compared: bool) -> list[str]:
    cells = [row.agent, percent(row.accuracy), interval(row.accuracy_low, row.accuracy_high)]
    cells += [f"{getattr(row, count):,}" for count in ("decisions", *BLUNDERS)]
    if not compared:
        return [*cells, percent(row.ungraded_share)]
    difference = "" if math.isnan(row.difference) else f"{100 * row.difference:+z.1f}"
    return [*cells, difference, interval(row.difference_low, row.difference_high)]
