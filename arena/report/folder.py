"""Writing a run folder: everything in it but the store."""

import contextlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from ..records import SEATS
from ..results import Results
from ..stats.findings import Findings
from ..text import pick
from . import tables as readable
from .escape import for_markdown
from .files import replacing, write_csv, write_text
from .table import Table

_TABLE_FORMATS = {"markdown": "md", "md": "md", "csv": "csv", "latex": "tex", "tex": "tex"}
_PLOT_FORMATS = {"png": "png", "svg": "svg", "pdf": "pdf"}
_OWN_TABLE = re.compile("win_table|standings|comparisons|effects|faults")


def write(
    results: Results, tables: str | Iterable[str] = (), plots: str | Iterable[str] = ()
) -> None:
    """Write the CSV files, the Markdown tables, the plots as PNG and the page.

    `tables` adds tables for papers as "markdown", "csv" or "latex", and `plots` adds "svg" or
    "pdf". A format that the folder already has is kept up to date without being asked for.
    """
    table_suffixes = _suffixes("table format", tables, _TABLE_FORMATS)
    plot_suffixes = _suffixes("plot format", plots, _PLOT_FORMATS)
    folder, findings = results.folder, results.findings

    seconds = {f"{seat}_seconds": 7 for seat in SEATS}
    write_csv(folder / "games.csv", results.games.round(seconds), free_text=SEATS)
    write_csv(folder / "pairings.csv", findings.pairings)
    write_csv(folder / "standings.csv", findings.standings)
    write_csv(folder / "comparisons.csv", findings.comparison_table)
    write_csv(folder / "effects.csv", findings.effect_table)
    title = f"# {for_markdown(results.experiment.name)}\n\n"
    write_text(folder / "win_table.md", [title, *readable.win_table(findings).markdown()])
    write_text(folder / "seed_table.md", readable.seed_table(findings))
    _write_tables(folder / "tables", findings, table_suffixes)

    from .page import page  # with the plots, it takes a second to import

    pictures = _write_plots(folder / "plots", results, plot_suffixes)
    write_text(folder / "report.html", [page(results, pictures)])


def _suffixes(what: str, asked: str | Iterable[str], formats: Mapping[str, str]) -> set[str]:
    names = re.findall(r"[^\s,.]+", asked if isinstance(asked, str) else " ".join(asked))
    return {formats[pick(what, name, formats)] for name in names}


def _own_files(folder: Path, name: re.Pattern[str], formats: Mapping[str, str]) -> list[Path]:
    files = (path for suffix in set(formats.values()) for path in folder.glob(f"*.{suffix}"))
    return [path for path in files if name.fullmatch(path.stem)]


def _remove_stale(files: Iterable[Path], current: Iterable[str]) -> None:
    for path in files:
        if path.stem not in current:
            with contextlib.suppress(OSError):
                path.unlink()


def _write_tables(folder: Path, findings: Findings, suffixes: set[str]) -> None:
    earlier = _own_files(folder, _OWN_TABLE, _TABLE_FORMATS)
    suffixes = suffixes | {path.suffix[1:] for path in earlier}
    if not suffixes:
        return
    every: dict[str, Table] = {
        "win_table": readable.win_table(findings),
        "standings": readable.standings(findings),
        "comparisons": readable.differences(findings.comparison_table),
        "effects": readable.differences(findings.effect_table),
        "faults": readable.faults(findings),
    }
    tables = {name: table for name, table in every.items() if table.rows}
    for name, table in tables.items():
        if "csv" in suffixes:
            write_csv(folder / f"{name}.csv", pd.DataFrame(table.rows, columns=list(table.header)))
        if "md" in suffixes:
            write_text(folder / f"{name}.md", table.markdown())
        if "tex" in suffixes:
            write_text(folder / f"{name}.tex", table.latex())
    _remove_stale(earlier, tables)


def _write_plots(folder: Path, results: Results, suffixes: set[str]) -> dict[str, bytes]:
    """Returns each plot as PNG, by name."""
    from .plots import OWN_NAME, all_plots
    from .style import render, save

    earlier = _own_files(folder, OWN_NAME, _PLOT_FORMATS)
    suffixes = suffixes | {path.suffix[1:] for path in earlier}
    pictures = {}
    for name, figure in all_plots(results):
        pictures[name] = render(figure, "png")
        with replacing(folder / f"{name}.png") as scratch:
            scratch.write_bytes(pictures[name])
        for suffix in suffixes - {"png"}:
            save(figure, folder / f"{name}.{suffix}")
    _remove_stale(earlier, pictures)
    return pictures
