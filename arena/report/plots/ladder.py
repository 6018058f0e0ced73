"""The plot of a ladder."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arena.common.errors import InputError
from arena.report.ladder.answer import VERDICTS
from arena.report.ladder.results import LadderResults
from arena.report.results import Results

from . import parts
from .parts import COLOURS, MUTED, new_figure, styled

_MOST_TICKS = 16
_LEAST_ROOM = 300  # Elo
_MARKS = {  # the shapes tell as much as the colours
    "better": (COLOURS[0], "^"),
    "level": (MUTED, "o"),
    "worse": (COLOURS[1], "v"),
    "open": (COLOURS[4], "s"),
}


@styled
def ladder(results: Results) -> Figure:
    """Plot each version's rating in their order, and below it the gain on the best before it."""
    if not isinstance(results, LadderResults):
        raise InputError("this plot is of a ladder's results")
    findings = results.findings
    rated = findings.standings.set_index("agent").loc[findings.names]
    places = np.arange(len(rated))
    figure = new_figure(8.4, 5.8, "Rating over time")
    ratings, gains = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    ratings.fill_between(places, rated["rating_low"], rated["rating_high"], alpha=0.15, linewidth=0)
    ratings.plot(places, rated["rating"], marker="o", markersize=4, linewidth=1.6)
    arrows = parts.mark_bounds(ratings, places, rated, "^v")
    ratings.set_ylabel(parts.rating_label(results))
    _draw_gains(gains, results)
    for axes in (ratings, gains):
        axes.grid(axis="y")

    shown = places[:: -(len(places) // _MOST_TICKS + 1)][::-1]  # the newest always has its name
    names = parts.labels(results, [findings.names[place] for place in shown], 24)
    days = [str(findings.ladder_table["added"][place])[:10] for place in shown]
    shows_days = len(set(days)) > 1
    is_crowded = parts.inches(names + days if shows_days else names) * len(shown) > 6
    if shows_days:
        joint = ", " if is_crowded else "\n"
        names = [name + joint + day for name, day in zip(names, days, strict=True)]
    gains.set_xticks(shown, names)
    if is_crowded:
        parts.slant_names(gains)
    parts.footnote(figure, "The band and the bars are 95% intervals.", arrows)
    return figure


def _draw_gains(axes: Axes, results: LadderResults) -> None:
    """Mark each version's gain, or after a clean sweep its bound."""
    steps, names = results.findings.step_table, results.findings.names
    axes.axhline(0, color=MUTED, linewidth=0.8)
    for verdict, (colour, marker) in _MARKS.items():
        if (own := steps[steps["verdict"] == verdict]).empty:
            continue
        places = list(map(names.index, own["agent"]))
        gain, low, high = own[["gain", "gain_low", "gain_high"]].to_numpy(float).T
        gain = np.where(np.isfinite(gain), gain, np.where(gain > 0, low, high))
        low, high = (np.where(np.isfinite(end), end, gain) for end in (low, high))
        axes.vlines(places, low, high, color=colour, linewidth=1.2)
        axes.scatter(
            places, gain, s=26, color=colour, marker=marker, label=VERDICTS[verdict], zorder=3
        )
    # A version that is far behind gets few games against the best, and its long bar says little.
    marks = steps["gain"][np.isfinite(steps["gain"].to_numpy(float))]
    axes.set_ylim(bottom=max(axes.get_ylim()[0], 2 * min([*marks, -_LEAST_ROOM])))
    axes.set_ylabel("Elo gained on\nthe best before")
    if len(steps):
        axes.legend(ncols=4, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
