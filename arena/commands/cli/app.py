"""The `arena` command, and its smallest subcommands: list, init and bench."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from arena.common.errors import InputError
from arena.common.version import VERSION

from . import games, ladder, run
from .flags import Out

app = typer.Typer(
    help="Find out which board-game agent is stronger, and how sure that is.",
    epilog="Start with: arena run connect4-heuristics",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
_commands, _bench = typer.Typer(), typer.Typer(invoke_without_command=True)
for _group in (run.commands, ladder.commands, games.commands, _commands):
    app.add_typer(_group)
app.add_typer(_bench, name="bench")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"arena {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@_commands.command("list")
def list_(
    topic: Annotated[
        str | None,
        Argument(metavar="[TOPIC]", help="games, types, heuristics, agents, configs or a type."),
    ] = None,
) -> None:
    """List games, agent types, heuristics, shipped agents and configs."""
    from arena.commands.catalogue import describe

    print(describe(topic))


@_commands.command()
def init(
    file: Annotated[Path | None, Argument(metavar="[FILE]", show_default=False)] = None,
    game: Annotated[bool, Option("--game", help="Write a game of your own instead.")] = False,
) -> None:
    """Write a commented config to start from: experiment.yaml, or with --game, mygame.py."""
    from arena.config.shipped import template

    usual = "mygame.py" if game else "experiment.yaml"
    file = file or Path(usual)
    if file.is_dir():
        file /= usual
    elif game and file.suffix.lower() != ".py":
        file = file.with_name(f"{file.name}.py")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as new:
            new.write(template("game.py" if game else "starter.yaml"))
    except FileExistsError:
        raise InputError(f"{file} exists already and is untouched; give another name") from None
    quoted = shlex.quote(str(file))
    command = f"match {quoted} mcts RandomAI" if game else f"run {quoted}"
    print(f"Wrote {file}. Edit it, then: arena {command}")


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
    from arena.report.files import OwnFiles

    rules = find_game(game)
    folder = out or Path("results", folder_name(f"bench-search-{game_title(rules)}"))
    OwnFiles(folder).refuse_clashes(techniques.FILES)  # before the wait
    frame = techniques.measure(rules, depth, seconds)
    if frame.empty:
        raise InputError(f"no search finished within {seconds:g} s; raise --seconds")
    techniques.write(frame, rules, folder)
    for table in techniques.tables(frame):
        print(table.caption, "".join(table.terminal()), sep="\n")
    print(f"Table and plot: {folder}")
