"""The names of the files that each command writes, from the top of its folder."""

import collections
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable

from arena.model.experiment import Experiment, digest
from arena.stats.series import numbered_agents, options_with_curves
from arena.stats.sweeps import Sweep, sweeps

from .tables.escape import for_file_name

TABLE_FORMATS = {"markdown": "md", "md": "md", "csv": "csv", "latex": "tex", "tex": "tex"}
PLOT_FORMATS = {"png": "png", "svg": "svg", "pdf": "pdf"}

SHEET = "sheet.csv"
CSV = ("games.csv", "pairings.csv", "standings.csv", "comparisons.csv", "effects.csv", SHEET)
RUN = (*CSV, "win_table.md", "seed_table.md", "report.html")
NOTICE = "OUT_OF_DATE.txt"
TABLES = ("win_table", "standings", "comparisons", "effects", "faults")
PLOTS = ("score_by_opponent", "head_to_head", "ratings", "strength_against_cost", "game_lengths")
CURVES = ("curve_", "rating_curve")  # how their names begin
AGENT_PAGES = "agents/"

BLUNDERS = "blunders.csv"
ACCURACY_TABLE, ACCURACY_PLOT = "accuracy.csv", "plots/accuracy_by_move.png"
ACCURACY = (ACCURACY_TABLE, ACCURACY_PLOT, BLUNDERS)
GRADED_GAMES = "accuracy.json"
GRADED_POSITIONS = "positions.csv"
TUNED_CONFIG = "tuned.yaml"
TUNING = ("trials.csv", "tuning.txt", "plots/search.png", "plots/importance.png")
BENCH = ("search.csv", "search.md", "search.png")

_MOST_SWEEPS = 24
_MOST_GRIDS = 6
_MOST_CURVES = 6
_SAFE_STEM = re.compile(r"\w+(?:(?:, |[ .-])\w+)*")
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")  # no file's names, on Windows
_LONGEST_STEM = 100  # bytes


def run_files(experiment: Experiment, *, report: bool = True) -> list[str]:
    """What a run writes."""
    always = [NOTICE, *log_files(experiment).values()]
    if not report:
        return [*CSV, *always]
    return [*RUN, *always, *plot_files(plot_names(experiment), ["png"])]


def log_files(experiment: Experiment) -> dict[str, str]:
    """By the agent's name."""
    stems = _stems([spec.name for spec in experiment.entrants if spec.traits.has_log])
    return {name: f"logs/{stem}.log" for name, stem in stems.items()}


def agent_pages(experiment: Experiment) -> dict[str, str]:
    """By the agent's name."""
    stems = _stems([spec.name for spec in experiment.listed_agents])
    return {name: f"{AGENT_PAGES}{stem}.html" for name, stem in stems.items()}


def _stems(names: list[str]) -> dict[str, str]:
    """A name as it is, if a file can have it. A hash keeps apart those that would be alike."""

    def safe(name: str) -> str:
        fits = _SAFE_STEM.fullmatch(name) and len(name.encode()) <= _LONGEST_STEM
        stem = name if fits else for_file_name(name)
        return f"_{stem}" if _DEVICES.fullmatch(stem) else stem

    stems = {name: safe(name) for name in names}
    folded = {name: unicodedata.normalize("NFKC", stem).casefold() for name, stem in stems.items()}
    uses = collections.Counter(folded.values())
    return {
        name: stem if stem and uses[folded[name]] == 1 else f"{stem}_{digest(name)[:6]}"
        for name, stem in stems.items()
    }


def table_files(suffixes: Iterable[str], tables: Collection[str] = TABLES) -> list[str]:
    return [f"tables/{name}.{suffix}" for suffix in suffixes for name in tables]


def plot_files(plots: Collection[str], suffixes: Iterable[str]) -> list[str]:
    return [f"plots/{name}.{suffix}" for suffix in suffixes for name in plots]


def plot_names(experiment: Experiment) -> list[str]:
    usual = [name for name in PLOTS if name != "ratings" or len(experiment.pairings) > 1]
    usual += ["rating_curve"] if numbered_agents(experiment) else []
    return [*curve_plots(experiment), *usual, *sweep_plots(experiment), *grid_plots(experiment)]


def is_run_plot(file: str) -> bool:
    """Might this be a plot of some run, whatever its sweeps?"""
    stem = file.removeprefix("plots/").partition(".")[0]
    is_known = stem in PLOTS or stem.startswith(("sweep_", "grid_", *CURVES))
    return file.startswith("plots/") and is_known


def curve_plots(experiment: Experiment) -> dict[str, tuple[str, str | None]]:
    """The option along each, and the one that has a line for each value."""
    numbered = enumerate(options_with_curves(experiment)[:_MOST_CURVES], start=1)
    return {f"curve_{n}_" + for_file_name(f"{x} {by or ''}"): (x, by) for n, (x, by) in numbered}


def sweep_plots(experiment: Experiment) -> dict[str, Sweep]:
    # Numbers keep the names apart where the options' own would come out alike.
    numbered = enumerate(sweeps(experiment)[:_MOST_SWEEPS], start=1)
    return {f"sweep_{n}_{for_file_name(sweep.option)}": sweep for n, sweep in numbered}


def grid_plots(experiment: Experiment) -> dict[str, tuple[Sweep, Sweep]]:
    pairs = itertools.combinations(sweeps(experiment), 2)
    numbered = enumerate([(a, b) for a, b in pairs if a.family == b.family][:_MOST_GRIDS], start=1)
    return {f"grid_{n}_{for_file_name(f'{a.option} {b.option}')}": (a, b) for n, (a, b) in numbered}
