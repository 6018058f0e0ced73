"""The plot of accuracy by move number."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arena.report.plots.parts import footnote, inches
from arena.report.style import COLOURS, MARKERS, MUTED, new_figure, styled
from arena.report.tables.escape import for_plot
from arena.stats.accuracy import accuracy

_MOST_STAGES = 9
_SPREAD = 0.07  # between agents' dots at one stage, so that their intervals do not overlap


@styled
def accuracy_by_move(grades: pd.DataFrame, labels: Mapping[str, str]) -> Figure:
    """Plot each agent's accuracy in each stage of the game, and how much of it was graded."""
    plies = (
        np.arange(grades["ply"].min(), grades["ply"].max() + 1) if len(grades) else np.ones(1, int)
    )
    # A stage of an even length holds both seats' moves.
    length = 2 * math.ceil(len(plies) / (2 * _MOST_STAGES))
    grades = grades.assign(stage=(grades["ply"] - plies[0]) // length)
    decisions = grades[grades["decision"]]
    counts = decisions["agent"].value_counts()
    agents = [agent for agent in labels if agent in counts]
    busiest = sorted(agents, key=lambda agent: -counts[agent])[: len(COLOURS)]
    shown = [agent for agent in agents if agent in busiest]
    names = [for_plot(labels[agent]) for agent in shown]
    graded = grades["before"].notna().groupby(grades["stage"]).mean()
    has_gaps = bool((graded < 1).any())

    figure = new_figure(7 + inches(names), 3.9 + has_gaps, "Accuracy by move")
    heights = [4, 1] if has_gaps else [1]
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    top, bottom = panels[0], panels[-1]
    lines = []
    for number, agent in enumerate(shown):
        stages = decisions[decisions["agent"] == agent].groupby("stage")
        places = stages.size().index + _SPREAD * (number - (len(shown) - 1) / 2)
        share, low, high = np.array([accuracy(own) for _, own in stages]).T
        lines += top.plot(places, share, color=COLOURS[number], marker=MARKERS[number], ms=5)
        top.vlines(places, low, high, color=COLOURS[number], linewidth=1, alpha=0.4)
    top.set_ylabel("Kept the best result")
    top.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1))
    if has_gaps:
        bottom.bar(graded.index, graded, color=MUTED, alpha=0.5)
        bottom.set_ylabel("Graded")
    for panel in panels:
        panel.set_ylim(0, 1.04)
        panel.yaxis.set_major_formatter(PercentFormatter(1, 0))
        panel.grid(axis="y")
    starts = plies[::length]
    bottom.set_xticks(range(len(starts)), [f"{ply}-{ply + length - 1}" for ply in starts])
    bottom.set_xlabel("Move number (plies, the opening included)")
    some = f"These are {len(shown)} of {len(agents):,} agents." if len(shown) < len(agents) else ""
    footnote(figure, "Only moves where a mistake was possible count. Bars are 95% intervals.", some)
    return figure
