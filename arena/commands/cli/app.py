"""The `arena` command: every module's commands under one name."""

from typing import Annotated

import typer

from arena.common.version import VERSION

from . import analyse, bench, catalogue, play, run

app = typer.Typer(
    help="Find out which board-game agent is stronger, and how sure that is.",
    epilog="Start with: arena run connect4-heuristics",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _module in (run, analyse, catalogue, play, bench):
    app.add_typer(_module.commands)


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
