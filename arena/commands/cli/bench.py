"""`arena bench` and `arena bench search`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from arena.common.errors import InputError

from .common import Out

commands = typer.Typer()
_bench = typer.Typer(invoke_without_command=True)
commands.add_typer(_bench, name="bench")


@_bench.callback()
def bench(context: typer.Context) -> None:
    """Measure this machine's speed, or what each search technique buys."""
    if context.invoked_subcommand is None:
        from arena.commands.bench.speed import measure_speed

        for work, figure in measure_speed():
            print(f"{work:<56}{figure}", flush=True)


@_bench.command()
def search(
    game: Annotated[str, Argument(metavar="[GAME]")] = "connect4",
    depth: Annotated[int, Option(min=1, metavar="N", help="The deepest search.")] = 12,
    seconds: Annotated[
        float, Option(min=0.01, max=1e6, metavar="S", help="Give up on a search after this long.")
    ] = 1.0,
    out: Out = None,
) -> None:
    """Tabulate and plot nodes and time by depth, adding one technique at a time."""
    from arena.commands.bench import techniques
    from arena.config.load import folder_name, game_title
    from arena.games import find_game
    from arena.report.names import BENCH
    from arena.report.ownership import OwnFiles

    rules = find_game(game)
    folder = out or Path("results", folder_name(f"bench-search-{game_title(rules)}"))
    OwnFiles(folder).refuse_clashes(BENCH)  # before the wait
    frame = techniques.measure(rules, depth, seconds)
    if frame.empty:
        raise InputError(f"no search finished within {seconds:g} s; raise --seconds")
    techniques.write(frame, rules, folder)
    for table in techniques.tables(frame):
        print(table.caption, "".join(table.terminal()), sep="\n")
    print(f"Table and plot: {folder}")
