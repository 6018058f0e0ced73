"""`arena tune`."""

from typing import Annotated

import typer
from typer import Option

from .common import Config, Jobs, Out, Scheduler, Sets, command_line

commands = typer.Typer()

_GAMES_HELP = "The most games to play, the check included. Default: what 100 trials would cost."


@commands.command()
def tune(
    config: Config,
    games: Annotated[
        int | None, Option("--games", "--budget", metavar="N", help=_GAMES_HELP)
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives another search.")] = 0,
    out: Out = None,
    jobs: Jobs = None,
    sets: Sets = None,
    scheduler: Scheduler = None,
) -> None:
    """Search an agent's options for its best score, and check the winner on fresh seeds.

    The agent's `tune:` key gives the ranges. The same command resumes an interrupted search.
    """
    from ..running.options import RunOptions
    from ..tuning.api import tune_config

    options = RunOptions(jobs=jobs, scheduler=scheduler, command=command_line())
    print(tune_config(config, out, options, games, seed, sets or ()))
