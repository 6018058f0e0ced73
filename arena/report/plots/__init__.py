"""The plots of a run."""

from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from arena.report.names import curve_plots, grid_plots, sweep_plots
from arena.report.results import Results
from arena.report.style import save

from .agents import game_lengths, ratings, strength_against_cost
from .curves import option_curve, rating_curve
from .options import option_effect, option_grid
from .pairings import head_to_head, score_by_opponent

_OF_THE_FIELD = (
    score_by_opponent,
    head_to_head,
    ratings,
    rating_curve,
    strength_against_cost,
    game_lengths,
)


def save_plot(results: Results, name: str, files: Iterable[Path]) -> None:
    """Draw the plot under one of `names.plot_names`, and save it in each file's format."""
    figure = _draw(results, name)
    for file in sorted(files, key=lambda file: file.suffix != ".png"):  # saving moves it a little
        save(figure, file)


def _draw(results: Results, name: str) -> Figure:
    if curve := curve_plots(results.experiment).get(name):
        return option_curve(results, *curve)
    if sweep := sweep_plots(results.experiment).get(name):
        return option_effect(results, sweep.option, sweep.family)
    if grid := grid_plots(results.experiment).get(name):
        rows, columns = grid
        return option_grid(results, rows.option, columns.option, rows.family)
    return next(plot for plot in _OF_THE_FIELD if plot.__name__ == name)(results)
