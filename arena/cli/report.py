"""`arena report`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")],
    tables: Annotated[
        list[str] | None,
        typer.Option(metavar="FORMAT", help="Also write tables/ as markdown, csv or latex."),
    ] = None,
    plots: Annotated[
        list[str] | None,
        typer.Option(metavar="FORMAT", help="Write the plots as png (always), svg or pdf."),
    ] = None,
) -> None:
    """Rebuild a run folder's tables, plots and page from its stored games."""
    from ..report import summary, write
    from ..results import load
    from ..store import locked, open_store

    with open_store(folder):  # before locking, which would create a mistyped folder
        pass
    with locked(folder):
        results = load(folder)
        write(results, tables or (), plots or ())
    for warning in results.warnings:
        logging.getLogger(__name__).warning(warning)
    print(summary(results))
