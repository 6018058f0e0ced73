"""What grading gives the user: the files in its folder, and the table that it prints."""

import json
import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from arena.model.experiment import Experiment
from arena.model.names import agent_labels
from arena.report import names
from arena.report.answer.wording import percent
from arena.report.files import write_csv, write_text
from arena.report.grades import games_digest
from arena.report.ownership import OwnFiles
from arena.report.plots.parts import LONGEST_LABEL
from arena.report.style import save
from arena.report.tables.escape import one_line
from arena.report.tables.of_run import interval, records
from arena.report.tables.table import Table
from arena.stats.accuracy import BLUNDERS, RESULT_NAMES

from .blunders import Blunder, best_moves_text
from .plot import accuracy_by_move
from .positions import SolvedPosition


def write_tables(
    own: OwnFiles,
    table: pd.DataFrame,
    grades: pd.DataFrame,
    blunders: Sequence[Blunder],
    experiment: Experiment,
) -> None:
    write_csv(own.claim(names.ACCURACY_TABLE), table)
    write_csv(own.claim(names.BLUNDERS), pd.DataFrame(blunders, columns=list(Blunder._fields)))
    plot = accuracy_by_move(grades, agent_labels(experiment, LONGEST_LABEL))
    save(plot, own.claim(names.ACCURACY_PLOT))


def write_page_data(
    own: OwnFiles, table: pd.DataFrame, games: pd.DataFrame, turning_points: dict[str, Any]
) -> None:
    """Write the data that `report.grades` reads for the page."""
    data = {
        "method": table.attrs["method"],
        "digest": games_digest(games),
        "agents": table.astype(object).where(table.notna(), None).to_dict("records"),
        "games": turning_points,
    }
    write_text(own.claim(names.GRADED_GAMES), [json.dumps(data, allow_nan=False)])


def write_positions(own: OwnFiles, solved: Sequence[SolvedPosition], grades: pd.DataFrame) -> None:
    missed = grades[~grades["kept"]].groupby("group")["agent"].agg("; ".join)
    rows = [
        {
            "position": str(position),
            "result": RESULT_NAMES[max(results.values())],
            "best_moves": best_moves_text(position, results),
            "missed_by": missed.get(number, ""),
        }
        for number, (position, results) in enumerate(solved)
    ]
    write_csv(own.claim(names.GRADED_POSITIONS), pd.DataFrame(rows))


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
    rows = [[table.attrs["labels"][row.agent], *_cells(row, compared)] for row in records(ranked)]
    where = f"Table and plot: {folder}\nEach blunder:   {folder / names.BLUNDERS}"
    if of_run:
        where += f"\nFull report:    {folder / 'report.html'}"
    method = textwrap.fill(one_line(table.attrs["method"]), _WIDEST_TEXT)
    return f"{method}\n\n{''.join(Table('', header, rows, names=1).terminal())}\n{_KEY}\n\n{where}"


def _cells(row: Any, compared: bool) -> list[str]:
    cells = [percent(row.accuracy), interval(row.accuracy_low, row.accuracy_high)]
    cells += [f"{getattr(row, count):,}" for count in ("decisions", *BLUNDERS)]
    if not compared:
        return [*cells, percent(row.ungraded_share)]
    difference = "" if math.isnan(row.difference) else f"{100 * row.difference:+z.1f}"
    return [*cells, difference, interval(row.difference_low, row.difference_high)]
