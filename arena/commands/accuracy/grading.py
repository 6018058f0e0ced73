"""`arena accuracy`: from a run folder or a config to a table of accuracy, and its files."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from arena.common.errors import ArenaError, InputError
from arena.common.text import plural
from arena.config.load import ConfigSource, experiment_of, read_config
from arena.config.overrides import Changes
from arena.model.experiment import Experiment
from arena.model.names import agent_labels
from arena.model.store import FILE_NAME
from arena.report.folder import Report
from arena.report.names import ACCURACY, GRADED_GAMES, GRADED_POSITIONS
from arena.report.ownership import writing_in
from arena.report.results import Results, load
from arena.running.session import RunOptions, Session
from arena.stats.accuracy import by_agent, differences, move_table
from arena.stats.pairs import independent_games

from .answers import able_agents, grade_answers
from .games import grade_games, sample, turning_points
from .judge import JudgeOptions, solver_of
from .output import write_page_data, write_positions, write_tables
from .positions import find_positions

log = logging.getLogger(__name__)

DEFAULT_GAMES = 100
DEFAULT_POSITIONS = 400
_RANGES = {"games": (1, 10**8), "positions": (1, 10**6), "nodes": (1, 10**15), "seed": (0, 10**9)}


def grade(
    source: ConfigSource | Results,
    out: str | os.PathLike[str] | None = None,
    *,
    games: int | None = None,
    positions: int | None = None,
    nodes: int | None = None,
    seed: int = 0,
    set: Changes = (),
    jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Grade agents against perfect play: a row an agent, with the columns of accuracy.csv.

    `source` is a run (its folder or its `Results`), whose moves are graded, or a config, whose
    agents are all asked about the same solved positions. The other arguments are the flags of
    `arena accuracy`. The table's `attrs` hold the `method`, in words, and the `folder` written to.
    """
    _check_ranges(games=games, positions=positions, nodes=nodes, seed=seed)
    with Session(RunOptions(jobs=jobs)) as session:
        if folder := _run_folder(source):
            _refuse("a config", positions=positions, out=out, set=set)
            table = _grade_run(folder, games or DEFAULT_GAMES, nodes, seed, session, progress)
        else:
            assert not isinstance(source, Results)
            _refuse("a run folder", games=games)
            experiment = experiment_of(read_config(source, set), to_play=False)
            folder = Path(out or f"results/{experiment.name}-accuracy").expanduser()
            count = positions or DEFAULT_POSITIONS
            table = _grade_config(experiment, folder, count, nodes, seed, session, progress)
    table.attrs["folder"] = folder
    return table


def _grade_run(
    folder: Path, size: int, nodes: int | None, seed: int, session: Session, progress: bool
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
        write_tables(own, table, grades, blunders, experiment)
        write_page_data(own, table, stored, turning_points(graded, stored))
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
    seed: int,
    session: Session,
    progress: bool,
) -> pd.DataFrame:
    if (folder / FILE_NAME).exists():
        raise InputError(f"{folder} holds a run, with accuracy files of its own: use another --out")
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
        labels = table.attrs["labels"] = agent_labels(experiment)
        if len(names) > 1:
            table.attrs["method"] += f" Differences are from {labels[baseline]}."
        write_tables(own, table, grades, blunders, experiment)
        write_positions(own, solved, grades)
    return table


def _judge_options(experiment: Experiment, nodes: int | None) -> JudgeOptions:
    """Compile the solver here, once, and not in every worker."""
    game = experiment.find_game().reference
    for warning in solver_of(JudgeOptions(game, None)).warnings():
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
