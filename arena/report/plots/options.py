"""Plots of what swept options do, and of numbered agents in their order."""

import math
from collections.abc import Callable

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from arena.common.errors import InputError
from arena.common.text import listing, pick
from arena.model.experiment import AgentSpec
from arena.model.names import distinct
from arena.report.escape import for_plot
from arena.report.results import Results
from arena.report.wording import amount, duration
from arena.stats.interval import Floats
from arena.stats.series import Line, Series, numbered_agents, other_options, over_option, sweeps_of
from arena.stats.sweeps import Sweep

from . import parts
from .parts import COLOURS, MARKERS, MUTED, new_figure, styled

_MOST_SERIES = 4
_LONGEST_VALUE = 40
_MOST_VALUES_BY_OPPONENT = 12
_MOST_MARKED = 20  # points of a line; more get a band for their intervals
_MOST_TICKS = 12
_MOST_LEVELS = 3  # other agents that a rating curve shows
_SPREAD = 0.008  # of the axis, between lines' points, so that their intervals do not overlap
_LOGARITHMIC = 20  # from this ratio between costs
_FEW_DECADES = 2000
_PANEL_INCHES, _KEY_INCHES, _LEGEND_ROW_INCHES = 3.1, 0.6, 0.22


def _values(results: Results, sweep: Sweep) -> list[str]:
    """Choose the values to draw, in the config's order. Of too many, it keeps the strongest."""
    best = set(results.findings.ranked(sweep.groups)[: parts.MOST_ROWS])
    return [value for value in sweep.groups if value in best]


def _names(sweep: Sweep, values: list[str]) -> list[str]:
    labels = sweep.labels(_LONGEST_VALUE)
    return [for_plot(labels[value]) for value in values]


def _title(results: Results, sweep: Sweep, text: str) -> str:
    return for_plot(f"{results.findings.family_labels[sweep.family]}: {text}")


@styled
def option_effect(results: Results, option: str, agent: str | None = None) -> Figure:
    """Plot the score and the nodes a move for each value of a swept option.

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
    """Draw a heat map of the score over two swept options."""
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


@styled
def option_curve(
    results: Results,
    option: str,
    by: str | None = None,
    *,
    agent: str | None = None,
    opponent: str | None = None,
) -> Figure:
    """Plot score and nodes a move against a numeric option, with a line for each value of `by`.

    `by` defaults to the first other swept option. Each agent that sweeps `option` has lines of its
    own, unless `agent` names one. The score is against all opponents, unless `opponent` names one.
    """
    experiment, scores = results.experiment, results.findings.scores
    own = _sweeps(results, option, agent)
    others = other_options(experiment, own)
    chosen = [pick("other swept option", by, others)] if by else others[:1]
    series = over_option(experiment, own, chosen)
    if not series.lines:
        raise InputError(f"the values of {own[0].option} are no numbers: use option_effect")
    among, against = parts.pooled_opponents(results, [a for s in own for a in s.agents], opponent)
    lines = _strongest(results, series)

    title = f"Score and cost by {series.axis}"
    if len(own) == 1:
        title = f"{results.findings.family_labels[own[0].family]}: score and cost by {series.axis}"
    columns = max(int(_PANEL_INCHES / (parts.inches(list(lines)) + _KEY_INCHES)), 1)
    legend_rows = math.ceil(len(lines) / columns) if any(lines) else 0
    figure = new_figure(8, 3.9 + _LEGEND_ROW_INCHES * legend_rows, for_plot(title, 80))
    left, right = figure.subplots(1, 2)
    for axes in (left, right):
        _lay_out(axes, series, inches=_PANEL_INCHES)
    keys = _draw(left, lines, lambda agents: scores.breakdown(agents, among).estimate())
    left.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.4g}%"))
    left.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    low, high = left.get_ylim()
    left.set(ylim=(max(low, -0.02), min(high, 1.02)), title=f"Score against\n{against}")
    _draw_costs(right, results, lines)
    if legend_rows:  # under the scores, which a phone shows first
        below = -0.4 if left.get_xticklabels()[0].get_rotation() else -0.17
        left.legend(keys.values(), keys, ncols=columns, loc="upper left", bbox_to_anchor=(0, below))

    averaged = [for_plot(other) for other in others if other not in chosen]
    parts.footnote(
        figure,
        "Scores come with their 95% intervals."
        + (f" Each is the average over {listing(averaged)}." if averaged else ""),
        _omissions(series, lines),
    )
    return figure


@styled
def rating_curve(results: Results) -> Figure:
    """Plot the ratings of numbered agents, such as checkpoints or versions, in their order."""
    if not (series := numbered_agents(results.experiment)):
        raise InputError("a curve needs three agents whose names differ in their numbers alone")
    rated = results.findings.standings.set_index("agent")
    lines = _strongest(results, series)
    drawn = [agents[0].name for line in series.lines.values() for agents in line.values()]
    levels = rated.drop(drawn)["rating"].dropna()
    levels = levels if len(levels) <= _MOST_LEVELS else levels[:0]
    names = parts.labels(results, list(levels.index))

    width = 6.4 + parts.inches([*names, *lines] if len(lines) > 1 else names)
    figure = new_figure(width, 4.2, parts.title(results, "Ratings in order"))
    axes = figure.subplots()
    _lay_out(axes, series, inches=5.2)
    ends = {row[0]: row[1:] for row in rated[["rating", "rating_low", "rating_high"]].itertuples()}
    keys = _draw(axes, lines, lambda agents: ends[agents[0].name])
    places = {a[0].name: place for line in lines.values() for place, a in line.items()}
    arrows = parts.mark_bounds(axes, np.array(list(places.values())), rated.loc[list(places)], "^v")
    keys = keys if len(keys) > 1 else {}
    for name, rating, dashes in zip(names, levels, ("--", ":", "-."), strict=False):
        keys[name] = axes.axhline(rating, color=MUTED, linewidth=1, linestyle=dashes)
    axes.update_datalim([(min(series.ticks), rating) for rating in levels])
    axes.autoscale(axis="y")
    axes.set_ylabel(parts.rating_label(results))
    if keys:
        axes.legend(keys.values(), keys, loc="upper left", bbox_to_anchor=(1.02, 1))
    parts.footnote(figure, "Ratings come with 95% intervals.", arrows, _omissions(series, lines))
    return figure


def _sweeps(results: Results, option: str, agent: str | None) -> list[Sweep]:
    if agent:
        return [parts.find_sweep(results, option, agent)]
    options = [sweep.option for sweep in results.findings.sweeps]
    return sweeps_of(results.experiment, pick("swept option", option, options))


def _strongest(results: Results, series: Series) -> dict[str, Line]:
    """Keep the strongest lines, one for each colour, and label them for a plot."""
    field = {
        label: {agent.name: agent for agents in line.values() for agent in agents}
        for label, line in series.lines.items()
    }
    best = results.findings.ranked(field)[: len(COLOURS)]
    labels = distinct({label: label for label in field if label in best}, parts.LONGEST_LABEL)
    return {for_plot(text): dict(sorted(series.lines[key].items())) for key, text in labels.items()}


def _omissions(series: Series, lines: dict[str, Line]) -> str:
    notes = []
    if len(lines) < len(series.lines):
        notes.append(f"These are the strongest {len(lines)} of {len(series.lines):,} lines.")
    if series.left_out:
        notes.append(for_plot(f"Left out, having no number: {listing(series.left_out)}.", 90))
    return " ".join(notes)


def _lay_out(axes: Axes, series: Series, inches: float) -> None:
    """Set up an axis of about this length, logarithmic for values such as 10, 100 and 1000."""
    places = np.array(list(series.ticks))
    is_logarithmic = places[0] > 0 and np.median(places) < places[-1] / 5
    scaled = np.log(places) if is_logarithmic else places
    margin = 0.06 * np.ptp(scaled)
    limits = scaled[0] - margin, scaled[-1] + margin
    axes.set_xscale("log" if is_logarithmic else "linear")
    axes.set(xlim=np.exp(limits) if is_logarithmic else limits, xlabel=for_plot(series.axis))
    shown = [0]  # as many of the values as leave each other room
    for number, place in enumerate(scaled):
        if place - scaled[shown[-1]] >= np.ptp(scaled) / _MOST_TICKS:
            shown.append(number)
    names = [for_plot(series.ticks[places[number]], 24) for number in shown]
    is_crowded = parts.inches(names) * np.ptp(scaled) > inches * np.diff(scaled[shown]).min()
    axes.set_xticks(places[shown], names)
    if is_crowded:
        parts.slant_names(axes)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(axis="y")


def _draw(
    axes: Axes, lines: dict[str, Line], measure: Callable[[list[AgentSpec]], tuple[float, ...]]
) -> dict[str, Line2D]:
    """Draw the lines. `measure` gives a point's value, and perhaps its interval's two ends."""
    keys = {}
    for number, (label, line) in enumerate(lines.items()):
        places, colour = np.array(list(line)), COLOURS[number]
        values, *ends = np.array(list(map(measure, line.values())), dtype=float).T
        is_marked = len(places) <= _MOST_MARKED
        marker = MARKERS[number] if is_marked else None
        (keys[label],) = axes.plot(places, values, color=colour, marker=marker, ms=5, lw=1.6)
        if ends and is_marked:
            beside = _beside(axes, places, _SPREAD * (number - (len(lines) - 1) / 2))
            axes.vlines(beside, *ends, color=colour, linewidth=1.1, alpha=0.55)
        elif ends:
            axes.fill_between(places, *ends, color=colour, alpha=0.15, linewidth=0)
    return keys


def _beside(axes: Axes, places: Floats, share: float) -> Floats:
    low, high = axes.get_xlim()
    is_logarithmic = axes.get_xscale() == "log"
    return np.asarray(
        places * (high / low) ** share if is_logarithmic else places + share * (high - low)
    )


def _draw_costs(axes: Axes, results: Results, lines: dict[str, Line]) -> None:
    """Draw the nodes a move, or the time for agents that count no nodes."""
    cost = results.findings.cost
    every = np.array([cost(agents) for line in lines.values() for agents in line.values()])
    has_nodes = bool((every[:, 0] > 0).any())
    kind = 0 if has_nodes else 1
    _draw(axes, lines, lambda agents: (cost(agents)[kind] or np.nan,))
    known = every[every[:, kind] > 0, kind]
    if len(known) and known.max() >= _LOGARITHMIC * known.min():
        axes.set_yscale("log")
        steps = (1,) if known.max() > _FEW_DECADES * known.min() else (1, 3)
        axes.yaxis.set_major_locator(LogLocator(subs=steps))
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        axes.set_ylim(bottom=0)
    words = "{:,.10g}".format if has_nodes else duration
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: words(value)))
    axes.set_title("Nodes a move" if has_nodes else "Time a move")
