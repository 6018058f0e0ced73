"""Arguments and flags that several commands share."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from arena.running.session import RunOptions

AGENT_HELP = "A shipped name, a Python file, or a type with options: minimax,depth=4."

_GAME_HELP = (
    "A name from `arena list games`, as in connect4:rows=7,columns=8; or a file, mygame.py."
)

Game = Annotated[str, Argument(metavar="GAME", help=_GAME_HELP)]
Config = Annotated[str, Argument(metavar="CONFIG", help="A YAML file, or a shipped config's name.")]
Out = Annotated[
    Path | None, Option("--out", metavar="DIR", help="The run folder. Default: under results/.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="N", help="Worker processes. Default: one a core.")
]
Sets = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change the config: agents.OurAgent.depth=4."),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
]
RedoFaults = Annotated[bool, Option("--redo-faults", help="Play games that had a fault again.")]
SkipBroken = Annotated[
    bool, Option("--skip-broken", help="Play on without agents that fail to load.")
]
NoReport = Annotated[
    bool, Option("--no-report", help="Write only the CSV files: no plots and no page.")
]
Json = Annotated[bool, Option("--json", help="Print the answer and the tables as one JSON object.")]
OpeningPlies = Annotated[
    int | None,
    Option(metavar="N", help="Start after N random moves. Default: a few, to suit the game."),
]
Within = Annotated[
    str | None, Option(metavar="POINTS", help="A gap too small to matter. Default: 3.")
]
TimeLimit = Annotated[str | None, Option(metavar="S", help="Seconds allowed a move.")]
Clock = Annotated[
    str | None,
    Option(metavar="TC", help="A game clock: seconds and increment, as in 10+0.1, or 40/60."),
]
TimeMargin = Annotated[str | None, Option(metavar="S", help="Seconds by which a move may be late.")]


def run_options(
    jobs: int | None,
    scheduler: str | None,
    redo: list[str] | None = None,
    faults: bool = False,
    skip: bool = False,
) -> "RunOptions":
    from arena.running.session import RunOptions

    return RunOptions(
        jobs=jobs,
        scheduler=scheduler,
        redo=redo or (),
        redo_faults=faults,
        skip_broken=skip,
        command=shlex.join(["arena", *sys.argv[1:]]),
    )
