"""Writing a run folder: everything in it but the store."""

import logging
import re
from collections.abc import Iterable, Mapping

import pandas as pd

from ..records import SEATS
from ..results import Results
from ..stats.findings import Findings
from ..text import pick
from . import names
from . import tables as readable
from .escape import for_markdown
from .files import replacing, write_csv, write_text
from .ownership import OwnFiles
from .table import Table

log = logging.getLogger(__name__)

_NOTICE_TEXT = (
    "The tables, plots and page here are from before the latest run, which has not finished.\n"
    "Finish that run, or rebuild them from its games with: arena report THIS_FOLDER\n"
)


def write(
    results: Results, tables: str | Iterable[str] = (), plots: str | Iterable[str] = ()
) -> None:
    """Write the CSV files, the Markdown tables, the plots as PNG and the page.

    `tables` adds tables for papers as "markdown", "csv" or "latex", and `plots` adds "svg" or
    "pdf". A format that the folder already has is kept up to date without being asked for.
    """
    own, experiment, findings = OwnFiles(results.folder), results.experiment, results.findings
    old_tables = own.names.intersection(names.table_files(names.TABLE_FORMATS.values()))
    old_plots = set(filter(names.is_run_plot, own.names))
    table_suffixes = _suffixes("table format", tables, names.TABLE_FORMATS, old_tables)
    plot_suffixes = _suffixes("plot format", plots, names.PLOT_FORMATS, old_plots) | {"png"}
    paper_tables = _paper_tables(findings, table_suffixes)
    plot_files = names.plot_files(names.plot_names(experiment), plot_suffixes)
    own.refuse_clashes([*names.RUN, *paper_tables, *plot_files])

    seconds = {f"{seat}_seconds": 7 for seat in SEATS}
    write_csv(own.claim("games.csv"), results.games.round(seconds), free_text=SEATS)
    write_csv(own.claim("pairings.csv"), findings.pairings)
    write_csv(own.claim("standings.csv"), findings.standings)
    write_csv(own.claim("comparisons.csv"), findings.comparison_table)
    write_csv(own.claim("effects.csv"), findings.effect_table)
    title = f"# {for_markdown(experiment.name)}\n\n"
    write_text(own.claim("win_table.md"), [title, *readable.win_table(findings).markdown()])
    write_text(own.claim("seed_table.md"), readable.seed_table(findings))
    _write_tables(own, paper_tables)
    own.remove(old_tables.difference(paper_tables))

    from .page import page  # with the plots, it takes a second to import

    pictures = _write_plots(own, results, plot_suffixes)
    own.remove(old_plots.difference(names.plot_files(pictures, plot_suffixes)))
    _remove_stale_grades(own, findings)
    write_text(own.claim("report.html"), [page(results, pictures)])
    own.remove([names.NOTICE])


def mark_out_of_date(own: OwnFiles) -> None:
    """A run is about to change the store. Until `write`, no file here describes it."""
    if own.remove(names.TUNING):
        log.info("Removed the tuning's tables and plots: its `arena tune` would write them again.")
    if "report.html" in own.names:
        write_text(own.claim(names.NOTICE), [_NOTICE_TEXT])


def _suffixes(
    what: str, asked: str | Iterable[str], formats: Mapping[str, str], files: Iterable[str]
) -> set[str]:
    """Those asked for, and those of the files that are there."""
    words = re.findall(r"[^\s,.]+", asked if isinstance(asked, str) else " ".join(asked))
    present = {file.rpartition(".")[2] for file in files}.intersection(formats.values())
    return {formats[pick(what, word, formats)] for word in words} | present


def _paper_tables(findings: Findings, suffixes: set[str]) -> dict[str, Table]:
    """By the name of each file."""
    if not suffixes:
        return {}
    every: dict[str, Table] = {
        "win_table": readable.win_table(findings),
        "standings": readable.standings(findings),
        "comparisons": readable.differences(findings.comparison_table),
        "effects": readable.differences(findings.effect_table),
        "faults": readable.faults(findings),
    }
    filled = [name for name in names.TABLES if every[name].rows]
    return {f"tables/{name}.{suffix}": every[name] for suffix in suffixes for name in filled}


def _write_tables(own: OwnFiles, tables: dict[str, Table]) -> None:
    for name, table in tables.items():
        path = own.claim(name)
        if path.suffix == ".csv":
            write_csv(path, pd.DataFrame(table.rows, columns=list(table.header)))
        else:
            write_text(path, table.markdown() if path.suffix == ".md" else table.latex())


def _write_plots(own: OwnFiles, results: Results, suffixes: set[str]) -> dict[str, bytes]:
    """Returns each plot as PNG, by name."""
    from .plots import all_plots
    from .style import render, save

    pictures = {}
    for name, figure in all_plots(results):
        pictures[name] = render(figure, "png")
        with replacing(own.claim(f"plots/{name}.png")) as scratch:
            scratch.write_bytes(pictures[name])
        for suffix in suffixes - {"png"}:
            save(figure, own.claim(f"plots/{name}.{suffix}"))
    return pictures


def _remove_stale_grades(own: OwnFiles, findings: Findings) -> None:
    """The page can call grades out of date. A table or a plot cannot."""
    from .grades import read_accuracy

    accuracy = read_accuracy(own.folder, findings.table)
    stale = [names.GRADED_POSITIONS]
    if accuracy is None or accuracy.out_of_date:
        stale += names.ACCURACY
    if accuracy is None:
        stale.append(names.GRADED_GAMES)
    if removed := own.remove(stale):
        log.info("Removed %s: run `arena accuracy` to grade these games.", ", ".join(removed))
