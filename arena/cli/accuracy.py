"""`arena accuracy`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .common import Jobs, Sets

commands = typer.Typer()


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
    from ..accuracy import grade
    from ..accuracy.output import summary

    table = grade(
        source,
        out,
        games=games,
        positions=positions,
        nodes=nodes,
        seed=seed,
        set=sets or (),
        jobs=jobs,
    )
    print(summary(table))
