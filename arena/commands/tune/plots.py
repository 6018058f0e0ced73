"""Pictures of a search: how it went, and which options mattered."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from arena.common.text import value_text
from arena.report.escape import for_plot
from arena.report.plots.parts import COLOURS, footnote, inches, new_figure, styled
from arena.report.wording import span
from arena.stats.interval import Estimate

from .plan import GENERATION, Trial
from .problem import Choices, Dimension, Space

_TRIAL, _WINNER, _START = COLOURS[0], COLOURS[1], COLOURS[6]
_PANELS_ACROSS = 3
_MOST_PANELS = 12
_LONGEST_CHOICE = 24


@styled
def search_plot(
    name: str, trials: Sequence[Trial], winner: Trial, gain: Estimate, *, fair: bool
) -> Figure:
    figure = new_figure(9, 4.6, f"Tuning {for_plot(name)}")
    course, check = figure.subplots(1, 2, width_ratios=(4, 1))
    _dots(course, range(len(trials)), trials, winner, trials[0])
    course.axhline(trials[0].score, color=_START, linewidth=0.8, linestyle=(0, (4, 3)))
    if len(trials) > 2 * GENERATION:
        means = np.convolve([t.score for t in trials[1:]], np.ones(GENERATION), "valid")
        middles = np.arange(len(means)) + (GENERATION + 1) / 2
        course.plot(middles, means / GENERATION, color=_TRIAL, label=f"mean of {GENERATION}")
    course.xaxis.set_major_locator(MaxNLocator(integer=True))
    course.set(xlabel="Trial", ylabel="Score on the common seeds")
    course.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, handletextpad=0.3)

    value, low, high = (100 * end for end in gain)
    check.axhline(0, color=_START, linewidth=0.8, linestyle=(0, (4, 3)))
    check.vlines(0, low, high, color=_WINNER, linewidth=2)
    check.scatter(0, value, color=_WINNER, s=40)
    check.set(xticks=[], title="The check", ylabel="Winner minus start, in points")
    check.set_xlabel(f"{value:+z.1f}\n95%: {span(gain.low, gain.high)}")
    worth = "on fresh seeds, is the result" if fair else "which replays their games, shows nothing"
    footnote(figure, f"Luck flatters the best trials. The check, {worth}.")
    return figure


@styled
def options_plot(
    space: Space, trials: Sequence[Trial], winner: Trial, importance: Mapping[str, float | None]
) -> Figure:
    ranked = sorted(space, key=lambda key: -(importance[key] or 0))
    keys = ranked[:_MOST_PANELS]
    hidden = len(ranked) - len(keys)
    across = min(len(keys), _PANELS_ACROSS)
    down = math.ceil(len(keys) / across)
    figure = new_figure(max(3.3 * across, 7), 2.7 * down + 1.3, "Which options mattered")
    panels = figure.subplots(down, across, sharey=True, squeeze=False)
    inside = [trial for trial in trials if trial.point is not None]
    for axes, key in zip(panels.flat, keys, strict=False):
        draws = [trial.point[key] for trial in inside if trial.point is not None]
        _dots(axes, _spread(space[key], draws), inside, winner, trials[0])
        _option_axis(axes, space[key])
        share = importance[key]
        explains = "" if share is None else f": explains {share:.0%}"
        axes.set_title(for_plot(key, 26) + explains, loc="left")
    for axes in panels.flat[len(keys) :]:
        axes.remove()
    for axes in panels[:, 0]:
        axes.set_ylabel("Score on the common seeds")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=4)
    footnote(
        figure,
        "There are too few trials to say how much each option explains."
        if None in importance.values()
        else "Each share is the part of the scores' variance that no other option accounts for.",
        f"{hidden} lesser options are not shown." if hidden else "",
    )
    return figure


def _dots(
    axes: Axes, places: Sequence[float], trials: Sequence[Trial], winner: Trial, start: Trial
) -> None:
    x, y = np.array(places), np.array([trial.score for trial in trials])
    finalist = np.array([len(trial.totals) > 1 for trial in trials])
    kinds = (
        ("trial", ~finalist, "o", 20, "white", _TRIAL),
        ("finalist", finalist, "o", 24, _TRIAL, _TRIAL),
        ("start", np.array([trial is start for trial in trials]), "s", 46, _START, _START),
        ("winner", np.array([trial is winner for trial in trials]), "*", 170, _WINNER, "white"),
    )
    for label, own, marker, size, face, edge in kinds:
        if own.any():
            axes.scatter(
                x[own], y[own], size, face, marker=marker, edgecolors=edge, label=label, zorder=3
            )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")


def _spread(dimension: Dimension, draws: list[float]) -> list[float]:
    """Place the trials of one choice side by side, so that equal scores hide nothing."""
    if not isinstance(dimension, Choices):
        return draws
    places = np.array(draws, dtype=float)
    for choice in set(draws):
        same = np.equal(draws, choice)
        places[same] += np.linspace(-0.3, 0.3, same.sum() + 2)[1:-1]
    return list(places)


def _option_axis(axes: Axes, dimension: Dimension) -> None:
    if isinstance(dimension, Choices):
        names = [for_plot(value_text(value), _LONGEST_CHOICE) for value in dimension.values]
        crowded = inches(names) * len(names) > 2.8
        axes.set_xticks(range(len(names)), names)
        axes.tick_params(axis="x", labelrotation=90 * crowded)
        axes.set_xlim(-0.5, len(names) - 0.5)
        return
    if dimension.log:
        axes.set_xscale("log")
        plain_number = FuncFormatter(lambda value, _: f"{value:g}")
        narrow = dimension.high < 10 * dimension.low
        axes.xaxis.set_major_formatter(plain_number)
        axes.xaxis.set_minor_formatter(plain_number if narrow else NullFormatter())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=dimension.whole))
    # The whole range, so that it shows when the best values lie at an end.
    axes.update_datalim([(dimension.low, 0), (dimension.high, 0)], updatey=False)
    axes.autoscale_view()
