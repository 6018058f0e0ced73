"""The command `arena ladder`."""

import functools
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .flags import (
    AGENT_HELP,
    Clock,
    Jobs,
    Json,
    NoReport,
    OpeningPlies,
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

commands = typer.Typer()

_REQUIRE_HELP = "Exit with 3 unless the newest is shown to be so, beside the best so far."


@commands.command()
def ladder(
    folder: Annotated[Path, Argument(metavar="DIR", help="The ladder's folder.")],
    agents: Annotated[
        list[str] | None, Argument(metavar="[AGENT]...", help=AGENT_HELP, show_default=False)
    ] = None,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="The game of a new ladder.")
    ] = None,
    config: Annotated[
        str | None, Option(metavar="FILE", help="A config with the game, openings and clock.")
    ] = None,
    elo: Annotated[
        float | None, Option(metavar="N", help="Find a newcomer's place to N Elo. Default: 30.")
    ] = None,
    require: Annotated[str | None, Option(metavar="better|no-worse", help=_REQUIRE_HELP)] = None,
    within: Within = None,
    opening_plies: OpeningPlies = None,
    time_limit: TimeLimit = None,
    clock: Clock = None,
    time_margin: TimeMargin = None,
    jobs: Jobs = None,
    sets: Sets = None,
    redo_faults: RedoFaults = False,
    skip_broken: SkipBroken = False,
    scheduler: Scheduler = None,
    no_report: NoReport = False,
    as_json: Json = False,
) -> None:
    """Keep every version of an agent, and say whether the newest is better.

    Each AGENT that the ladder has not seen is added. With none, it resumes or only reports.
    """
    settings = {
        "game": game,
        "openings": opening_plies,
        "within": within,
        "time_limit": time_limit,
        "clock": clock,
        "time_margin": time_margin,
    }
    flags = {key: value for key, value in settings.items() if value is not None}
    with starting(local=bool(agents or config), as_json=as_json) as stdout:
        from arena.commands.ladder.run import run_ladder

        options = run_options(jobs, scheduler, None, redo_faults, skip_broken)
        show = functools.partial(show_results, stdout=stdout, as_json=as_json)
        asked = agents or (), config, flags, sets or (), elo, require
        try:
            results = run_ladder(folder, *asked, options, report=not no_report, show=show)
        except KeyboardInterrupt:
            again = shlex.join(["arena", "ladder", str(folder)])
            print(
                f"Interrupted. Versions that were added stay; `{again}` goes on.", file=sys.stderr
            )
            raise
        finish(results, results.requirement, stdout, report=not no_report, as_json=as_json)
