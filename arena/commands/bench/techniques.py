"""What each search technique buys: nodes and time by depth, adding one technique at a time."""

import itertools
import operator
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from arena.common.progress import Progress
from arena.games import Game, Position
from arena.report.files import write_csv, write_text, writing_in
from arena.report.plots.parts import COLOURS, MARKERS, new_figure, styled, write_png
from arena.report.tables.table import Table

from .speed import middle_games, timed_move

STEPS: dict[str, dict[str, Any]] = {
    "plain minimax": {"type": "minimax", "pruning": False},
    "+ alpha-beta": {"pruning": True},
    "+ centre-first": {"move_order": "centre_first"},
    "+ table": {"table": "always"},
    "+ killers": {"killers": True},
    "+ history": {"history": True},
}
FILES = ("search.csv", "search.md", "search.png")
_TRIES, _QUICK_SECONDS = 5, 0.005
_COLUMNS = ("positions", "technique", "depth", "nodes", "seconds")
_UNITS = (("nodes", "Nodes", 1, ",.0f"), ("seconds", "Milliseconds", 1000, ",.2f"))


def measure(game: Game, deepest: int, seconds: float) -> pd.DataFrame:
    """Measure means over the positions. A technique stops once a search takes over `seconds`."""
    sets = {"start": [Position.parse(game)], "middle game": middle_games(game)}
    stacked = dict(zip(STEPS, itertools.accumulate(STEPS.values(), operator.or_), strict=True))
    series, rows = list(itertools.product(sets, STEPS)), []
    with Progress(len(series), shown=True, unit="series") as bar:
        for done, (name, technique) in enumerate(series, start=1):
            found = _by_depth(stacked[technique], sets[name], min(deepest, game.max_plies), seconds)
            rows += [(name, technique, *row) for row in found]
            bar.update(done, len(series))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _by_depth(
    options: dict[str, Any], positions: list[Position], deepest: int, seconds: float
) -> Iterator[tuple[int, float, float]]:
    # One try of a quick search would mostly time a cold start, or the setting of its alarm.
    quick = True
    for depth in range(1, deepest + 1):
        moves = []
        for position in positions:
            tries, limit = (_TRIES, None) if quick else (1, seconds)
            moves.append(timed_move(options | {"depth": depth}, position, tries=tries, limit=limit))
            if moves[-1].decision.budget_spent:
                return
        nodes, times = [move.decision.nodes for move in moves], [move.seconds for move in moves]
        quick = max(times) < _QUICK_SECONDS
        yield depth, fmean(nodes), fmean(times)


def tables(frame: pd.DataFrame) -> Iterator[Table]:
    for name, rows in frame.groupby("positions", sort=False):
        for measured, unit, scale, form in _UNITS:
            grid = scale * rows.pivot(index="depth", columns="technique", values=measured)
            cells = [
                [str(depth), *("" if pd.isna(value) else format(value, form) for value in row)]
                for depth, row in grid.reindex(columns=list(STEPS)).iterrows()
            ]
            yield Table(f"{unit} a search, {name}", ["depth", *STEPS], cells, names=0)


@styled
def plot(frame: pd.DataFrame, game: Game) -> Figure:
    figure = new_figure(9.5, 7, f"What each technique buys in {game.title}")
    grid = figure.subplots(2, 2, sharex=True, sharey="row")
    for column, (name, rows) in enumerate(frame.groupby("positions", sort=False)):
        grid[0, column].set_title(str(name).capitalize())
        for row, measured in enumerate(("nodes", "seconds")):
            axes = grid[row, column]
            for technique, colour, marker in zip(STEPS, COLOURS, MARKERS, strict=False):
                line = rows[rows["technique"] == technique]
                style = {"color": colour, "marker": marker, "markersize": 4, "label": technique}
                axes.semilogy(line["depth"], line[measured], **style)
            axes.grid(True)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            grid[row, 0].set_ylabel(f"{measured.capitalize()} a search")
        grid[1, column].set_xlabel("Depth in plies")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return figure


def write(frame: pd.DataFrame, game: Game, folder: Path) -> None:
    # A leading + would make a spreadsheet read the name as a formula.
    plain = frame.assign(technique=frame["technique"].str.lstrip("+ "))
    markdown = "\n".join("".join(table.markdown()) for table in tables(frame))
    with writing_in(folder, FILES) as own:
        own.sync(
            {
                "search.csv": partial(write_csv, plain),
                "search.md": partial(write_text, [markdown]),
                "search.png": partial(write_png, plot(frame, game)),
            }
        )
