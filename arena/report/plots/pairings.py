"""Plots of who scored what against whom."""

import re

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from arena.report.results import Results
from arena.report.style import COLOURS, new_figure, styled
from arena.report.tables.of_run import matrix

from . import parts

_MOST_PANELS = 5
_WIDEST_TITLE = 22  # characters
_LOSS_TO_WIN = LinearSegmentedColormap.from_list("score", ["#c85400", "#f4f4f2", "#0068a5"])
_ONE_PAIR = "one independent pair, too little to judge by"


@styled
def score_by_opponent(results: Results) -> Figure:
    """Each agent's score against each opponent, with its 95% interval."""
    grid = matrix(results.findings, parts.MOST_ROWS, parts.MOST_ROWS)
    rows, panels = grid.rows, grid.columns
    cells = np.array([grid.score, grid.low, grid.high, grid.pairs])
    heading = "against {}"
    if len(results.findings.pairings) == 1:  # its mirror image would add nothing
        row, column = np.argwhere((grid.pairing == 0) & ~grid.mirrored)[0]
        rows, panels, cells = [rows[row]], [panels[column]], cells[:, [row]][:, :, [column]]
    if len(panels) > max(len(rows), _MOST_PANELS):
        rows, panels, cells, heading = panels, rows, cells.transpose(0, 2, 1), "{} against each"
    # With too many for a panel each, a spread from the strongest to the weakest stands for all.
    shown = parts.spread(len(panels), _MOST_PANELS)

    names = parts.labels(results, rows)
    titles = [
        heading.replace(" ", "\n", 1).format(_on_two_lines(name))
        for name in parts.labels(results, [panels[panel] for panel in shown], 44)
    ]
    lines = [title.split("\n") for title in titles]
    panel_width = max(parts.inches([line for title in lines for line in title]) + 0.2, 1.6)
    figure = new_figure(
        max(parts.inches(names) + panel_width * len(shown) + 0.3, 6.4),
        parts.ROW_INCHES * max(len(rows), 2) + 1.5 + 0.17 * max(map(len, lines), default=0),
        parts.title(results, "Score by opponent"),
    )
    axes_row = figure.subplots(1, max(len(shown), 1), squeeze=False)[0]
    for axes, panel, title in zip(axes_row, shown, titles, strict=False):
        thin = cells[3, :, panel] == 1
        parts.intervals(
            axes, np.arange(len(rows), dtype=float), cells[:3, :, panel], thin, COLOURS[0]
        )
        parts.score_axis(axes)
        parts.shade_rows(axes, len(rows))
        parts.name_rows(axes, names)
        if axes is not axes_row[0]:
            axes.set_yticks([])
        axes.spines["left"].set_visible(False)
        axes.set_title(title)
    hollow = f" A hollow dot is {_ONE_PAIR}." if (cells[3] == 1).any() else ""
    parts.footnote(
        figure,
        f"Lines are 95% intervals.{hollow}",
        ""
        if grid.complete and len(shown) == len(panels)
        else "This is a selection; pairings.csv has every pairing.",
    )
    return figure


def _on_two_lines(label: str) -> str:
    return re.sub(r" (?=\+ |with )", "\n", label, count=1) if len(label) > _WIDEST_TITLE else label


@styled
def head_to_head(results: Results) -> Figure:
    """A heat map of each agent's score against each opponent."""
    grid = matrix(results.findings, parts.MOST_ROWS, parts.MOST_ROWS)
    rows, columns = parts.labels(results, grid.rows), parts.labels(results, grid.columns)
    if grid.rows == grid.columns and len(rows) > 2:  # numbers stand in for the same names again
        columns = [str(number) for number in range(1, len(rows) + 1)]
        rows = [f"{name}  {number:>2}" for name, number in zip(rows, columns, strict=True)]
    width, height, upright = parts.heat_map_size(rows, columns)
    figure = new_figure(width, height, parts.title(results, "Head to head"))
    axes = figure.subplots()
    parts.heat_map(axes, grid.score, rows, columns, _LOSS_TO_WIN, (0, 1))
    axes.tick_params(axis="x", labelrotation=90 * upright)
    thin_rows, thin_columns = np.nonzero(grid.pairs == 1)
    axes.scatter(
        thin_columns + 0.33,
        thin_rows - 0.25,
        s=14,
        facecolors="white",
        edgecolors="black",
        linewidths=0.6,
    )
    parts.footnote(
        figure,
        "The row's score against the column, in percent.",
        f"A dot marks {_ONE_PAIR}." if len(thin_rows) else "",
        "" if grid.complete else "These are the strongest; pairings.csv has every pairing.",
    )
    return figure
