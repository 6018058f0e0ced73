"""Which plots suit a run."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from ...results import Results
from ..escape import for_file_name
from .agents import game_lengths, ratings, strength_against_cost
from .options import option_effect, option_grid
from .pairings import head_to_head, score_by_opponent

OWN_NAME = re.compile(
    r"score_by_opponent|head_to_head|ratings|strength_against_cost|game_lengths"
    r"|(sweep|grid)_\d+_\w*"
)
"""The name of any plot that a run might have, so that stale ones can be told from users' files."""

_MOST_SWEEPS = 24
_MOST_GRIDS = 6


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
    # Numbers keep the names apart where the options' own would come out alike.
    for number, (family, option, _) in enumerate(findings.sweeps[:_MOST_SWEEPS], start=1):
        yield Plot(
            f"sweep_{number}_{for_file_name(option)}", option_effect(results, option, family)
        )
    grids = [(a, b) for a, b in itertools.combinations(findings.sweeps, 2) if a.family == b.family]
    for number, (a, b) in enumerate(grids[:_MOST_GRIDS], start=1):
        name = f"grid_{number}_{for_file_name(f'{a.option} {b.option}')}"
        yield Plot(name, option_grid(results, a.option, b.option, a.family))
