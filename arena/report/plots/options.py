"""Plots of what swept options do."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from arena.report.answer.wording import amount, duration
from arena.report.results import Results
from arena.report.style import COLOURS, MARKERS, new_figure, styled
from arena.report.tables.escape import for_plot
from arena.stats.sweeps import Sweep

from . import parts

_MOST_SERIES = 4
_LONGEST_VALUE = 40
_MOST_VALUES_BY_OPPONENT = 12


def _values(results: Results, sweep: Sweep) -> list[str]:
    """The values to draw, in the config's order. Of too many, it keeps the strongest."""
    best = set(results.findings.ranked(sweep.groups)[: parts.MOST_ROWS])
    return [value for value in sweep.groups if value in best]


def _names(sweep: Sweep, values: list[str]) -> list[str]:
    labels = sweep.labels(_LONGEST_VALUE)
    return [for_plot(labels[value]) for value in values]


def _title(results: Results, sweep: Sweep, text: str) -> str:
    return for_plot(f"{results.findings.family_labels[sweep.family]}: {text}")


@styled
def option_effect(results: Results, option: str, agent: str | None = None) -> Figure:
    """For each value of a swept option, the score and the nodes a move, side by side.

    `agent` is needed only when several agents sweep that option.
    """
    sweep, findings = parts.find_sweep(results, option, agent), results.findings
    values = _values(results, sweep)
    among, pooled = parts.pooled_opponents(results, sweep.agents)
    scores = [findings.scores.breakdown(sweep.groups[value].values(), among) for value in values]
    by_opponent = (
        bool(results.experiment.opponents)
        and len(scores[0].opponents) <= _MOST_SERIES
        and len(values) <= _MOST_VALUES_BY_OPPONENT
    )
    series = {-1: pooled}
    if by_opponent:
        opponents = findings.scores.names(scores[0].opponents)
        series = dict(enumerate(parts.labels(results, opponents)))

    names = _names(sweep, values)
    figure = new_figure(
        parts.inches(names) + 6.6,
        max(parts.ROW_INCHES * max(len(series) * 0.8, 1) * len(values), 1.1) + 1.9,
        _title(results, sweep, f"the effect of {sweep.option}"),
    )
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    keys = []
    for number, entry in enumerate(series):
        rows = np.arange(len(values), dtype=float) + 0.7 * ((number + 0.5) / len(series) - 0.5)
        ends = np.array([score.estimate(entry) for score in scores]).T
        thin = np.array([score.sample.size[entry] == 1 for score in scores])
        parts.intervals(left, rows, ends, thin, COLOURS[number], MARKERS[number])
        keys.append(Line2D([], [], color=COLOURS[number], marker=MARKERS[number]))
    parts.score_axis(left)
    left.set_title("Score")
    per_line = len(keys) if parts.inches(list(series.values())) * len(keys) < 4.5 else 1
    figure.legend(
        keys, [f"vs {name}" for name in series.values()], loc="outside lower right", ncols=per_line
    )
    _cost_bars(right, np.array([findings.cost(sweep.groups[v].values()) for v in values]))
    for axes in (left, right):
        parts.shade_rows(axes, len(values))
        parts.name_rows(axes, names)
    left.spines["left"].set_visible(False)
    right.set_yticks([])
    notes = ["Lines are 95% intervals; a hollow dot is one independent pair"]
    if len(sweep.agents) > len(sweep.groups):
        notes.append("Averaged over the other swept options")
    if len(values) < len(sweep.groups):
        notes.append(f"The strongest {len(values)} of {len(sweep.groups):,} values")
    left.set_xlabel("\n".join(notes), size=8.5)
    return figure


def _cost_bars(axes: Axes, costs: np.ndarray) -> None:
    """Draw the nodes a move, or the time for agents that count no nodes."""
    nodes, seconds = np.nan_to_num(costs).T
    cost, words, title = (nodes, amount, "Nodes") if nodes.any() else (seconds, duration, "Time")
    bars = axes.barh(range(len(cost)), cost, height=0.55, color="#8b95a1")
    axes.bar_label(bars, [words(value) if value else "" for value in cost], padding=3)
    axes.set(xlim=(0, 1.4 * cost.max() or 1), xticks=[], title=f"{title} a move")
    axes.spines["bottom"].set_visible(False)


@styled
def option_grid(results: Results, rows: str, columns: str, agent: str | None = None) -> Figure:
    """A heat map of the score over two swept options."""
    down = parts.find_sweep(results, rows, agent)
    across = parts.find_sweep(results, columns, down.family)
    among, pooled = parts.pooled_opponents(results, down.agents)
    row_values, column_values = _values(results, down), _values(results, across)
    scores = np.full((len(row_values), len(column_values)), np.nan)
    for column, value in enumerate(column_values):
        members = {variant.name for variant in across.groups[value].values()}
        for row, row_value in enumerate(row_values):
            if cell := [v for v in down.groups[row_value].values() if v.name in members]:
                scores[row, column] = results.findings.scores.breakdown(cell, among).sample.mean[-1]

    row_names, column_names = _names(down, row_values), _names(across, column_values)
    width, height, upright = parts.heat_map_size(row_names, column_names)
    figure = new_figure(width + 0.3, height + 0.2, _title(results, down, "two options at once"))
    axes = figure.subplots()
    # At least ten points from end to end, so that noise is not painted as a landscape.
    known = scores[~np.isnan(scores)]
    low, high = known.min(initial=1), known.max(initial=0)
    pad = max(0.1 - (high - low), 0) / 2
    limits = (max(low - pad, 0), min(high + pad, 1))
    parts.heat_map(axes, scores, row_names, column_names, mpl.colormaps["cividis"], limits)
    axes.tick_params(axis="x", labelrotation=90 * upright)
    axes.set(xlabel=for_plot(across.option), ylabel=for_plot(down.option))
    parts.footnote(figure, f"Score in percent against {pooled}.")
    return figure
