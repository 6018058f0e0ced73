"""The names of files that are made up from a config, or that more than one command must know."""

import collections
import itertools
import re
import unicodedata
from collections.abc import Iterable

from arena.model.experiment import Experiment, digest
from arena.stats.series import numbered_agents, options_with_curves
from arena.stats.sweeps import Sweep, sweeps

BLUNDER_TABLE = "blunders.csv"
ACCURACY_TABLE, ACCURACY_PLOT = "accuracy.csv", "plots/accuracy_by_move.png"
ACCURACY = (ACCURACY_TABLE, ACCURACY_PLOT, BLUNDER_TABLE)
GRADED_GAMES = "accuracy.json"
GRADED_POSITIONS = "positions.csv"
TUNED_CONFIG = "tuned.yaml"
TUNING = ("trials.csv", "tuning.txt", "plots/search.png", "plots/importance.png")
LADDER_TABLES = ("ladder", "steps", "kept", "games", "pairings")
LADDER_PLOTS = ("ladder", "game_lengths")

_PLOTS = ("score_by_opponent", "head_to_head", "ratings", "strength_against_cost", "game_lengths")
_MOST_SWEEPS = 24
_MOST_GRIDS = 6
_MOST_CURVES = 6
_SAFE_STEM = re.compile(r"\w+(?:(?:, |[ .-])\w+)*")
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")  # no file's names, on Windows
_LONGEST_STEM = 100  # bytes
_LONGEST_MADE_UP = 40  # characters


Recipe = tuple[str, *tuple[str | None, ...]]
"""The function that draws a plot, and its arguments."""


def run_plots(experiment: Experiment) -> dict[str, Recipe]:
    """Give each plot of a run by its name."""
    if experiment.ladder:
        return {name: (name,) for name in LADDER_PLOTS}
    plots: dict[str, Recipe] = {}
    # Numbers keep the names apart where the options' own would come out alike.
    for n, (option, by) in enumerate(options_with_curves(experiment)[:_MOST_CURVES], start=1):
        plots[f"curve_{n}_" + safe_name(f"{option} {by or ''}")] = ("option_curve", option, by)
    for name in _PLOTS:
        if name != "ratings" or len(experiment.pairings) > 1:
            plots[name] = (name,)
    if numbered_agents(experiment):
        plots["rating_curve"] = ("rating_curve",)
    swept = sweeps(experiment)
    for n, sweep in enumerate(swept[:_MOST_SWEEPS], start=1):
        name = f"sweep_{n}_" + safe_name(sweep.option)
        plots[name] = ("option_effect", sweep.option, sweep.family)
    for name, (rows, columns) in named_grids(swept).items():
        plots[name] = ("option_grid", rows.option, columns.option, rows.family)
    return plots


def named_grids(swept: Iterable[Sweep]) -> dict[str, tuple[Sweep, Sweep]]:
    """Give the first few couples of options that one agent sweeps, by the name of their file."""
    couples = [(a, b) for a, b in itertools.combinations(swept, 2) if a.family == b.family]
    return {
        f"grid_{n}_" + safe_name(f"{a.option} {b.option}"): (a, b)
        for n, (a, b) in enumerate(couples[:_MOST_GRIDS], start=1)
    }


def is_run_plot(file: str) -> bool:
    """Say whether a file could be a plot of some run, whatever its sweeps."""
    stem = file.removeprefix("plots/").partition(".")[0]
    is_of_a_sweep = stem.startswith(("sweep_", "grid_", "curve_", "rating_curve"))
    return file.startswith("plots/") and (is_of_a_sweep or stem in (*_PLOTS, *LADDER_PLOTS))


def log_files(experiment: Experiment) -> dict[str, str]:
    """Give the file of each agent that has a log, by the agent's name."""
    return _file_each([a.name for a in experiment.entrants if a.traits.has_log], "logs/{}.log")


def agent_pages(experiment: Experiment) -> dict[str, str]:
    """Give the file of each agent's page, by the agent's name."""
    return _file_each([a.name for a in experiment.listed_agents], "agents/{}.html")


def safe_name(text: str) -> str:
    """Make text safe as part of a file name on any system. Different texts may come out alike."""
    return re.sub(r"\W+", "_", text).strip("_")[:_LONGEST_MADE_UP]


def _file_each(names: list[str], pattern: str) -> dict[str, str]:
    """Name a file after each agent, unchanged if it can be. A hash keeps alike ones apart."""
    stems = {}
    for name in names:
        fits = _SAFE_STEM.fullmatch(name) and len(name.encode()) <= _LONGEST_STEM
        stem = name if fits else safe_name(name)
        stems[name] = f"_{stem}" if _DEVICES.fullmatch(stem) else stem
    folded = {name: unicodedata.normalize("NFKC", stem).casefold() for name, stem in stems.items()}
    uses = collections.Counter(folded.values())
    for name in stems:
        if not stems[name] or uses[folded[name]] > 1:
            stems[name] += f"_{digest(name)[:6]}"
    return {name: pattern.format(stem) for name, stem in stems.items()}
