"""Which plots suit a run."""

from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from ...results import Results
from ..names import grid_plots, sweep_plots
from .agents import game_lengths, ratings, strength_against_cost
from .options import option_effect, option_grid
from .pairings import head_to_head, score_by_opponent


class Plot(NamedTuple):
    name: str
    figure: Figure


def all_plots(results: Results) -> Iterator[Plot]:
    findings = results.findings
    if not findings.pairings["independent_pairs"].any():
        return
    yield Plot("score_by_opponent", score_by_opponent(results))
    yield Plot("head_to_head", head_to_head(results))
    if len(findings.pairings) > 1:
        yield Plot("ratings", ratings(results))
    yield Plot("strength_against_cost", strength_against_cost(results))
    yield Plot("game_lengths", game_lengths(results))
    for name, sweep in sweep_plots(results.experiment).items():
        yield Plot(name, option_effect(results, sweep.option, sweep.family))
    for name, (a, b) in grid_plots(results.experiment).items():
        yield Plot(name, option_grid(results, a.option, b.option, a.family))
