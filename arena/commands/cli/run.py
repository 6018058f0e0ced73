"""The commands that fill a folder with results: run, match, report, tune and accuracy."""

import functools
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer
from typer import Argument, Option

from arena.common.errors import InputError

from .flags import (
    AGENT_HELP,
    Clock,
    Config,
    Game,
    Jobs,
    Json,
    NoReport,
    OpeningPlies,
    Out,
    RedoFaults,
    Scheduler,
    Sets,
    SkipBroken,
    TimeLimit,
    TimeMargin,
    Within,
    run_options,
)
from .printing import finish, show_results, starting

if TYPE_CHECKING:
    from arena.model.experiment import Experiment
    from arena.running.session import RunOptions

commands = typer.Typer()

DryRun = Annotated[bool, Option("--dry-run", help="Show the agents and games; play nothing.")]
Redo = Annotated[
    list[str] | None, Option("--redo", metavar="AGENT", help="Play this agent's games again.")
]

_REQUIRE_HELP = (
    "Exit with 3 unless the games show that AGENT is better, or no-worse by more than --within."
)
_GAMES_HELP = "The most games to play, the check included. Default: what 100 trials would cost."


@commands.command()
def run(
    config: Config,
    out: Out = None,
    jobs: Jobs = None,
    sets: Sets = None,
    dry_run: DryRun = False,
    redo: Redo = None,
    redo_faults: RedoFaults = False,
    skip_broken: SkipBroken = False,
    scheduler: Scheduler = None,
    no_report: NoReport = False,
    as_json: Json = False,
) -> None:
    """Play an experiment, and write its tables, plots and report.

    Only the games that the run folder lacks are played, so the same command resumes a run.
    """
    with starting(local=not (dry_run or scheduler), as_json=as_json) as stdout:
        from arena.config.load import load_experiment

        options = run_options(jobs, scheduler, redo, redo_faults, skip_broken)
        experiment = load_experiment(config, sets or ())
        _run(experiment, out, options, stdout, dry_run, not no_report, as_json)


@commands.command()
def match(
    game: Game,
    agent: Annotated[str, Argument(metavar="AGENT", help=AGENT_HELP)],
    opponent: Annotated[str, Argument(metavar="OPPONENT", help="Likewise.")],
    seeds: Annotated[
        str | None,
        Option(metavar="N", help="Pairs of games: 100, or with --until or --sprt at most 10000."),
    ] = None,
    opening_plies: OpeningPlies = None,
    until: Annotated[
        str | None,
        Option(metavar="RULE", help="Play as long as needed: clear (who is stronger?) or best."),
    ] = None,
    within: Within = None,
    time_limit: TimeLimit = None,
    clock: Clock = None,
    time_margin: TimeMargin = None,
    sprt: Annotated[
        bool, Option("--sprt", help="Stop once it is clear whether AGENT gains 0 or 20 Elo.")
    ] = False,
    require: Annotated[str | None, Option(metavar="better|no-worse", help=_REQUIRE_HELP)] = None,
    out: Out = None,
    jobs: Jobs = None,
    sets: Sets = None,
    dry_run: DryRun = False,
    redo: Redo = None,
    redo_faults: RedoFaults = False,
    skip_broken: SkipBroken = False,
    scheduler: Scheduler = None,
    no_report: NoReport = False,
    as_json: Json = False,
) -> None:
    """Play two agents against each other, without a config."""
    settings = {
        "seeds": seeds,
        "openings": None if opening_plies is None else {"plies": opening_plies},
        "until": until,
        "within": within,
        "time_limit": time_limit,
        "clock": clock,
        "time_margin": time_margin,
        "sprt": sprt,
    }
    given = {key: value for key, value in settings.items() if value}
    with starting(local=not (dry_run or scheduler), as_json=as_json) as stdout:
        from arena.config.match import match_experiment

        options = run_options(jobs, scheduler, redo, redo_faults, skip_broken)
        experiment = match_experiment(game, (agent, opponent), given, sets or (), require)
        _run(experiment, out, options, stdout, dry_run, not no_report, as_json)


def _run(
    experiment: "Experiment",
    out: Path | None,
    options: "RunOptions",
    stdout: TextIO,
    dry_run: bool,
    report: bool,
    as_json: bool,
) -> None:
    from arena.api import run_experiment, run_folder
    from arena.running.dry_run import describe_run

    folder = run_folder(experiment, out)
    if dry_run and (as_json or experiment.require):
        raise InputError("--dry-run plays nothing, so it cannot go with --json or --require")
    if dry_run:
        print(describe_run(experiment, folder, options))
        return

    show = functools.partial(show_results, stdout=stdout, as_json=as_json)
    try:
        results = run_experiment(experiment, folder, options, report=report, show=show)
    except KeyboardInterrupt:
        again = ", but starts its --redo afresh" if options.redo else ""
        message = f"Interrupted. The same command goes on from the games in {folder}{again}."
        print(message, file=sys.stderr)
        raise
    from arena.report.answer.requirement import judge

    judgement = judge(results.findings, experiment.require) if experiment.require else None
    finish(results, judgement, stdout, report=report, as_json=as_json)


@commands.command()
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run folder.")],
    tables: Annotated[
        list[str] | None,
        Option(metavar="FORMAT", help="Also write tables/ as markdown, csv or latex."),
    ] = None,
    plots: Annotated[
        list[str] | None,
        Option(metavar="FORMAT", help="Write the plots as png (always), svg or pdf."),
    ] = None,
    each_agent: Annotated[
        bool,
        Option("--each-agent", help="Also write agents/NAME.html, which names no other agent."),
    ] = False,
) -> None:
    """Rebuild a run folder's tables, plots and page from its stored games."""
    from arena.model.store import open_store
    from arena.report.files import writing_in
    from arena.report.outputs import Report
    from arena.report.results import load
    from arena.report.summary import locations, summary

    with open_store(folder):  # before locking, which would create a mistyped folder
        pass
    with writing_in(folder) as own:
        results = load(folder)
        own.forget_stamps(own.names)  # so that every file is written again
        Report(results, own).write(tables or (), plots or (), each_agent=each_agent)
    for warning in results.warnings:
        logging.getLogger(__name__).warning(warning)
    print(summary(results), locations(results.folder), sep="\n")
    if each_agent:
        print(f"Agents' pages:    {folder / 'agents'}")


@commands.command()
def tune(
    config: Config,
    games: Annotated[int | None, Option("--games", metavar="N", help=_GAMES_HELP)] = None,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives another search.")] = 0,
    out: Out = None,
    jobs: Jobs = None,
    sets: Sets = None,
    scheduler: Scheduler = None,
) -> None:
    """Search an agent's options for its best score, and check the winner on fresh seeds.

    The agent's `tune:` key gives the ranges. The same command resumes an interrupted search.
    """
    from arena.commands.tune.run import tune_config

    print(tune_config(config, out, run_options(jobs, scheduler), games, seed, sets or ()))


@commands.command()
def accuracy(
    source: Annotated[
        str, Argument(metavar="DIR|CONFIG", help="A run folder, or a config's file or name.")
    ],
    games: Annotated[
        int | None, Option(metavar="N", help="DIR: the most games to grade. Default: 100.")
    ] = None,
    positions: Annotated[
        int | None, Option(metavar="N", help="CONFIG: how many positions. Default: 400.")
    ] = None,
    nodes: Annotated[
        int | None, Option(metavar="N", help="The solver's budget for proving one move's result.")
    ] = None,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="Whose blunders to show. Default: the first's.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Draw other games or positions.")] = 0,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="CONFIG: where to write. Default: results/NAME-accuracy."),
    ] = None,
    sets: Sets = None,
    jobs: Jobs = None,
) -> None:
    """Grade agents' moves against perfect play.

    With a run folder, grade the moves that were played, and add the blunders to its report. With a
    config, ask all of its agents about the same solved positions, without any opponent.
    """
    from arena.commands.accuracy.grading import grade, summary

    table = grade(
        source,
        out,
        games=games,
        positions=positions,
        nodes=nodes,
        agent=agent,
        seed=seed,
        set=sets or (),
        jobs=jobs,
    )
    print(summary(table))
