"""`arena accuracy`: from a run folder or a config to a table of accuracy, and its files."""

import logging
import math
import os
import textwrap
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arena.api import StrPath
from arena.common.errors import ArenaError, InputError
from arena.common.text import plural
from arena.config.load import ConfigSource, agent_called, experiment_of, read_config
from arena.config.overrides import Changes
from arena.model.experiment import Experiment
from arena.model.names import agent_labels
from arena.model.store import FILE_NAME
from arena.report.escape import for_plot, one_line
from arena.report.file_names import (
    ACCURACY,
    ACCURACY_PLOT,
    ACCURACY_TABLE,
    BLUNDER_TABLE,
    GRADED_GAMES,
    GRADED_POSITIONS,
)
from arena.report.files import Writer, write_csv, write_text, writing_in
from arena.report.grades import accuracy_json
from arena.report.outputs import Report
from arena.report.plots.parts import (
    COLOURS,
    LONGEST_LABEL,
    MARKERS,
    MUTED,
    footnote,
    inches,
    new_figure,
    styled,
    write_png,
)
from arena.report.results import Results, load
from arena.report.tables.table import tabulate
from arena.running.session import RunOptions, Session
from arena.stats.accuracy import RESULT_NAMES, accuracy, by_agent, differences, move_table
from arena.stats.pairs import independent_games

from .games import decisive_moves, grade_games, sample, turning_points
from .judge import Blunder, JudgeOptions, best_moves_text, solver_of
from .positions import SolvedPosition, able_agents, find_positions, grade_answers
from .telling import most_telling, with_boards

log = logging.getLogger(__name__)

_DEFAULT_GAMES = 100
_DEFAULT_POSITIONS = 400
_RANGES = {"games": (1, 10**8), "positions": (1, 10**6), "nodes": (1, 10**15), "seed": (0, 10**9)}
_WIDEST_TEXT = 100
_KEY = (
    "Accuracy is the share of decisions, where a mistake was possible, that kept the best result.\n"
    "Blunders: W>D turned a win into a draw, W>L a win into a loss, D>L a draw into a loss."
)
_MOST_STAGES = 9
_SPREAD = 0.07  # between agents' dots at one stage, so that their intervals do not overlap


def grade(
    source: ConfigSource | Results,
    out: StrPath | None = None,
    *,
    games: int | None = None,
    positions: int | None = None,
    nodes: int | None = None,
    agent: str | None = None,
    seed: int = 0,
    set: Changes = (),
    jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Grade agents against perfect play: a row an agent, with the columns of accuracy.csv.

    `source` is a run (its folder or its `Results`), whose moves are graded, or a config, whose
    agents are all asked about the same solved positions. The other arguments are the flags of
    `arena accuracy`. The table's `attrs` hold the `method` and the `agent`'s most telling
    `blunders`, in words, and the `folder` written to.
    """
    _check_ranges(games=games, positions=positions, nodes=nodes, seed=seed)
    with Session(RunOptions(jobs=jobs)) as session:
        if folder := _run_folder(source):
            _refuse("a config", positions=positions, out=out, set=set)
            size = games or _DEFAULT_GAMES
            table = _grade_run(folder, size, nodes, agent, seed, session, progress)
        else:
            assert not isinstance(source, Results)
            _refuse("a run folder", games=games)
            experiment = experiment_of(read_config(source, set), to_play=False)
            folder = Path(out or f"results/{experiment.name}-accuracy").expanduser()
            count = positions or _DEFAULT_POSITIONS
            table = _grade_config(experiment, folder, count, nodes, agent, seed, session, progress)
    table.attrs["folder"] = folder
    return table


def _grade_run(
    folder: Path,
    size: int,
    nodes: int | None,
    agent: str | None,
    seed: int,
    session: Session,
    progress: bool,
) -> pd.DataFrame:
    if not (folder / FILE_NAME).is_file():  # before the lock leaves a file there
        raise InputError(f"{folder} is not a run folder: it has no {FILE_NAME}")
    with writing_in(folder, [*ACCURACY, GRADED_GAMES]) as own:
        results = load(folder)
        experiment, stored = results.experiment, results.findings.table
        if stored.empty:
            raise InputError(f"{folder} holds no game yet: finish the run first")
        if experiment.find_game().version != experiment.game_version:
            raise InputError(f"the rules have changed since {folder} was played: run it again")
        shown = agent and agent_called(agent, experiment)
        distinct = stored[independent_games(experiment, stored)]
        chosen = sample(distinct, size, seed)
        graded = grade_games(chosen, _judge_options(experiment, nodes), session, progress)
        grades = move_table(move for game in graded for move in game.moves())
        agents = [spec.name for spec in experiment.entrants if spec.plays]
        table = by_agent(grades, agents)
        table.attrs["method"] = _describe_sample(len(chosen), len(distinct), len(stored))
        table.attrs["labels"] = results.findings.labels
        in_order = sorted(graded, key=lambda game: (game.row.pairing, game.row.seed))
        blunders = [blunder for game in in_order for blunder in game.blunders()]
        seeds = {game.row.id: int(game.row.seed) for game in graded}
        telling = most_telling(experiment, blunders, session, seeds, decisive_moves(graded))
        table.attrs["blunders"] = with_boards(experiment, telling, shown)
        for_page = accuracy_json(table, stored, turning_points(graded, stored), telling)
        files = _files(table, grades, blunders, experiment)
        own.sync(files | {GRADED_GAMES: partial(write_text, [for_page])})
        Report(results, own).write()
    return table


def _describe_sample(graded: int, distinct: int, stored: int) -> str:
    games = plural(distinct, "game")
    if graded < distinct:
        games = f"a random sample of {graded:,} of the run's {games}, from each pairing in turn"
    else:
        games = f"all {games} of the run"
    repeats = f" (not counting {plural(stored - distinct, 'repeat')})" if stored > distinct else ""
    return f"Graded against perfect play: {games}{repeats}."


def _grade_config(
    experiment: Experiment,
    folder: Path,
    count: int,
    nodes: int | None,
    agent: str | None,
    seed: int,
    session: Session,
    progress: bool,
) -> pd.DataFrame:
    if (folder / FILE_NAME).exists():
        raise InputError(f"{folder} holds a run, with accuracy files of its own: use another --out")
    shown = agent and agent_called(agent, experiment)
    # It is given other positions than the openings.
    session.check(experiment.model_copy(update={"seeds": (), "openings": ()}), tasks=count)
    with writing_in(folder, [*ACCURACY, GRADED_POSITIONS]) as own:
        solved = find_positions(_judge_options(experiment, nodes), count, seed, session, progress)
        if not solved:
            raise ArenaError("no position that allows a mistake could be solved: raise --nodes")
        if len(solved) < count:
            log.warning("only %d of the %d positions could be found", len(solved), count)
        agents = able_agents(experiment, solved)
        names = [spec.name for spec in agents]
        baseline = experiment.anchor if experiment.anchor in names else names[0]
        moves, blunders = grade_answers(agents, solved, experiment.limits, session, progress)
        grades = move_table(moves)
        table = by_agent(grades, names).join(differences(grades, names, baseline))
        table.attrs["method"] = (
            f"Graded against perfect play: the same {plural(len(solved), 'solved position')} for "
            f"every agent, from random games, after {grades['ply'].min() - 1} to "
            f"{grades['ply'].max() - 1} plies."
        )
        seeds = {str(each.position): number for number, each in enumerate(solved)}
        telling = most_telling(experiment, blunders, session, seeds)
        table.attrs["blunders"] = with_boards(experiment, telling, shown)
        labels = table.attrs["labels"] = agent_labels(experiment)
        if len(names) > 1:
            table.attrs["method"] += f" Differences are from {labels[baseline]}."
        files = _files(table, grades, blunders, experiment)
        own.sync(files | {GRADED_POSITIONS: partial(write_csv, _position_table(solved, grades))})
    return table


def _judge_options(experiment: Experiment, nodes: int | None) -> JudgeOptions:
    game = experiment.find_game().reference
    # This also compiles the solver here, once, and not in every worker.
    for warning in solver_of(JudgeOptions(game, None)).check_openings([]):
        log.warning("%s", warning)
    return JudgeOptions(game, nodes)


def _run_folder(source: ConfigSource | Results) -> Path | None:
    if isinstance(source, Results):
        return source.folder
    if isinstance(source, Mapping):
        return None
    path = Path(os.path.expanduser(source))  # noqa: PTH111
    if path.name in (FILE_NAME, "report.html"):
        return path.parent
    return path if os.path.isdir(path) else None  # noqa: PTH112


def _check_ranges(**given: int | None) -> None:
    for name, value in given.items():
        low, high = _RANGES[name]
        if value is not None and not (isinstance(value, int) and low <= value <= high):
            raise InputError(f"--{name} must be a whole number from {low} to {high:,}, not {value}")


def _refuse(meant_for: str, **given: object) -> None:
    for name, value in given.items():
        if value:
            raise InputError(f"--{name} is only for grading {meant_for}: leave it out")


def _files(
    table: pd.DataFrame, grades: pd.DataFrame, blunders: Sequence[Blunder], experiment: Experiment
) -> dict[str, Writer]:
    plot = accuracy_by_move(grades, agent_labels(experiment, LONGEST_LABEL))
    return {
        ACCURACY_TABLE: partial(write_csv, table),
        BLUNDER_TABLE: partial(write_csv, pd.DataFrame(blunders, columns=list(Blunder._fields))),
        ACCURACY_PLOT: partial(write_png, plot),
    }


def _position_table(solved: Sequence[SolvedPosition], grades: pd.DataFrame) -> pd.DataFrame:
    missed = grades[~grades["kept"]].groupby("group")["agent"].agg("; ".join)
    rows = [
        {
            "position": str(position),
            "result": RESULT_NAMES[max(results.values())],
            "best_moves": best_moves_text(position, results),
            "missed_by": missed.get(number, ""),
        }
        for number, (position, results) in enumerate(solved)
    ]
    return pd.DataFrame(rows)


def summary(table: pd.DataFrame) -> str:
    folder: Path = table.attrs["folder"]
    of_run = "difference" not in table
    view = ["agent", "accuracy", "accuracy_interval", "decisions", "W>D", "W>L", "D>L"]
    view += ["ungraded"] if of_run or len(table) == 1 else ["lead", "difference_interval"]
    ranked = table.sort_values("accuracy", ascending=False, kind="stable")
    shown = tabulate(ranked.assign(agent=ranked["agent"].map(table.attrs["labels"])), view)
    where = f"Table and plot: {folder}\nEach blunder:   {folder / BLUNDER_TABLE}"
    if of_run:
        where += f"\nFull report:    {folder / 'report.html'}"
    method = textwrap.fill(one_line(table.attrs["method"]), _WIDEST_TEXT)
    blocks = [method, f"{''.join(shown.terminal())}\n{_KEY}", table.attrs["blunders"], where]
    return "\n\n".join(filter(None, blocks))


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
