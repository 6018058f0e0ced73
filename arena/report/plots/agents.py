"""Plots of the agents: their scores, their ratings, their cost and their games' lengths."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from arena.report.results import Results
from arena.report.tables import matrix

from . import parts
from .parts import COLOURS, MUTED, new_figure, styled

_MOST_PANELS = 5
_WIDEST_TITLE = 22  # characters
_LOSS_TO_WIN = LinearSegmentedColormap.from_list("score", ["#c85400", "#f4f4f2", "#0068a5"])
_ONE_PAIR = "one independent pair, too little to judge by"
_MOST_NAMED = 12
_SHORTEST_SECONDS = 1e-7  # a clock too coarse to see a move must not send it off the log scale


@styled
def score_by_opponent(results: Results) -> Figure:
    """Plot each agent's score against each opponent, with its 95% interval."""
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
    """Draw a heat map of each agent's score against each opponent."""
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


def _rated(results: Results) -> pd.DataFrame:
    return results.findings.standings.dropna(subset="rating")


@styled
def ratings(results: Results) -> Figure:
    """Plot each agent's rating, with its 95% interval."""
    rated = _rated(results)
    shown = rated.head(parts.MOST_ROWS)
    names = parts.labels(results, list(shown["agent"]))
    figure = new_figure(
        parts.inches(names) + 5,
        parts.ROW_INCHES * len(names) + 1.5,
        parts.title(results, "Ratings"),
    )
    axes = figure.subplots()
    ends = shown[["rating", "rating_low", "rating_high"]].to_numpy().T
    rows = np.arange(len(names), dtype=float)
    parts.intervals(axes, rows, ends, np.zeros(len(names), bool), COLOURS[0])
    arrows = parts.mark_bounds(axes, rows, shown, "><")
    parts.shade_rows(axes, len(names))
    parts.name_rows(axes, names)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    some = f" These are the top {len(shown)} of {len(rated):,}." if len(shown) < len(rated) else ""
    parts.footnote(
        figure, f"{parts.rating_label(results)}.", f"Lines are 95% intervals.{some}", arrows
    )
    return figure


@styled
def strength_against_cost(results: Results) -> Figure:
    """Plot ratings against time per move. Steps join the agents that nothing cheaper beats."""
    rated = _rated(results).dropna(subset="seconds_per_move")
    cost = np.maximum(rated["seconds_per_move"].to_numpy(), _SHORTEST_SECONDS) * 1000
    rating = rated["rating"].to_numpy()
    by_cost = np.argsort(cost, kind="stable")
    best = by_cost[rating[by_cost] >= np.maximum.accumulate(rating[by_cost])]
    named = np.arange(len(cost)) if len(cost) <= _MOST_NAMED else np.sort(best)
    named = named[parts.spread(len(named), _MOST_NAMED)]
    names = parts.labels(results, list(rated["agent"].iloc[named]))

    figure = new_figure(
        5.2 + parts.inches(names), 3.9, parts.title(results, "Strength against cost")
    )
    axes = figure.subplots()
    crowded = len(named) < len(cost)
    low, high = rated["rating_low"], rated["rating_high"]
    axes.vlines(cost, low, high, color=COLOURS[0], linewidth=1.2, alpha=0.12 if crowded else 0.5)
    axes.step(cost[best], rating[best], where="post", color=MUTED, linewidth=0.8, linestyle="--")
    axes.scatter(cost, rating, s=14, color=COLOURS[0], alpha=0.5, linewidths=0)
    axes.scatter(cost[named], rating[named], s=36, color=COLOURS[0], zorder=3)
    arrows = parts.mark_bounds(axes, cost, rated, "^v")
    axes.set_xscale("log")
    if len(cost):
        axes.set_xlim(cost.min() / 1.6, cost.max() * 1.6)
        axes.xaxis.set_major_locator(
            LogLocator(subs=(1,) if np.ptp(np.log10(cost)) > 2 else (1, 2, 5))
        )
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel="Milliseconds a move", ylabel="Rating (Elo)")
    _name_points(axes, cost[named], rating[named], names)
    parts.footnote(
        figure,
        "Bars are 95% intervals. The steps join the agents that no quicker one outrates"
        + (";\nthe names are of agents on those steps." if crowded else "."),
        arrows,
    )
    return figure


def _name_points(axes: Axes, xs: np.ndarray, ys: np.ndarray, names: list[str]) -> None:
    """Put the names in a column, where they cannot overlap, each with a line to its point."""
    bottom, top = axes.get_ylim()
    heights, gap = (ys - bottom) / (top - bottom), 1 / (_MOST_NAMED + 1)
    ceiling = 1.0
    for index, name in enumerate(names):  # from the top down, keeping room for those below
        height = min(max(heights[index], gap * (len(names) - index - 0.5)), ceiling)
        ceiling = height - gap
        line = {"arrowstyle": "-", "color": "#c3cad3", "linewidth": 0.6, "relpos": (0, 0.5)}
        axes.annotate(
            name,
            (xs[index], ys[index]),
            (1.03, height),
            textcoords="axes fraction",
            va="center",
            arrowprops=line | {"shrinkB": 4, "patchA": None},
            zorder=1,
        )


@styled
def game_lengths(results: Results) -> Figure:
    """Plot how many plies the games lasted, and which seat won them."""
    table = results.findings.table
    plies = table["plies"].to_numpy()
    edges = np.arange(plies.min(initial=plies.max(initial=0)), plies.max(initial=0) + 2)
    figure = new_figure(6.8, 3.2, "Game lengths")
    axes = figure.subplots()
    base = np.zeros(len(edges) - 1)
    for result, label, colour in (
        ("first", "First player won", COLOURS[0]),
        ("second", "Second player won", COLOURS[4]),
        ("draw", "Draw", "#8b95a1"),
    ):
        counts = np.histogram(plies[(table["result"] == result).to_numpy()], edges)[0]
        axes.stairs(
            base + counts,
            edges - 0.5,
            baseline=base,
            fill=True,
            color=colour,
            label=label,
            linewidth=0,
        )
        base = base + counts
    axes.set(xlabel="Plies, the opening included", ylabel="Games")
    axes.set_xlim(edges[0] - 1.5, edges[-1] + 0.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    axes.legend(ncols=3, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0.1)
    return figure
