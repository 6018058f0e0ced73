"""Writing a run folder: everything in it but the store."""

import hashlib
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from arena.common.errors import ArenaError
from arena.common.text import pick, say
from arena.model.experiment import Experiment, digest
from arena.model.records import SEATS
from arena.stats.findings import Findings
from arena.usercode.files import file_digest

from . import names
from .files import write_csv, write_text
from .forks import in_forks
from .grades import read_accuracy
from .ownership import OwnFiles
from .results import Results
from .tables import of_run
from .tables.escape import for_markdown
from .tables.table import Table

log = logging.getLogger(__name__)

Content = TypeVar("Content")

_ON_THE_PAGE_ALONE = {"config", "command", "versions"}  # of an experiment's fields
_NEVER_SHOWN = {"seen": {"observed", "own_data"}}  # of an agent's
_SOURCE_SUFFIXES = (".py", ".html", ".css", ".js")
_SECONDS_DECIMALS = 7
_UNFINISHED = (
    "The tables, plots and page here are from before the latest run, which has not finished.\n"
    "Finish that run, or rebuild them from its games with: arena report THIS_FOLDER\n"
)
_NO_REPORT = (
    "The Markdown tables, plots and page here are from before the latest run, which wrote only\n"
    "its CSV files. Rebuild them from its games with: arena report THIS_FOLDER\n"
)


def import_drawing() -> None:
    """Matplotlib and Jinja take half a second, which a run spends while workers play."""
    from . import page, plots  # noqa: F401


def mark_out_of_date(own: OwnFiles) -> None:
    """A run is about to change the store. Until it is reported, no file here describes it."""
    if own.remove(names.TUNING):
        log.info("Removed the tuning's tables and plots: its `arena tune` would write them again.")
    if not own.names.isdisjoint(names.RUN):
        write_text(own.claim(names.NOTICE), [_UNFINISHED])


class Report:
    """The files of a run. One that would come out the same is left as it is."""

    def __init__(self, results: Results, own: OwnFiles) -> None:
        self._results, self._findings = results, results.findings
        self._own, self._source = own, _source_of(results)

    @property
    def _is_finished(self) -> bool:
        """Was it written to the end for these games? The win table is its last file."""
        return self._own.is_current("win_table.md", self._source)

    def write_csv_only(self) -> None:
        self._write_csv_files()
        _remove_stale_grades(self._own, self._findings)
        if self._is_finished or self._own.names.isdisjoint({*names.RUN} - {*names.CSV}):
            self._own.remove([names.NOTICE])
        else:
            write_text(self._own.claim(names.NOTICE), [_NO_REPORT])

    def write(
        self,
        tables: Iterable[str] = (),
        plots: Iterable[str] = (),
        *,
        each_agent: bool = False,
        announce: bool = False,
    ) -> None:
        """Write the CSV files, the Markdown tables, the plots as PNG and the page.

        `tables` adds tables for papers as "markdown", "csv" or "latex", `plots` adds "svg" or
        "pdf", and `each_agent` adds a page each. What the folder has of these is kept up to date.
        """
        own, findings = self._own, self._findings
        old_tables = own.names.intersection(names.table_files(names.TABLE_FORMATS.values()))
        old_plots = set(filter(names.is_run_plot, own.names))
        table_suffixes = _suffixes("table format", tables, names.TABLE_FORMATS, old_tables)
        plot_suffixes = _suffixes("plot format", plots, names.PLOT_FORMATS, old_plots) | {"png"}
        paper_tables = _paper_tables(findings, table_suffixes)
        has_pairs = findings.pairings["independent_pairs"].any()
        plot_names = names.plot_names(findings.experiment) if has_pairs else []
        plot_files = names.plot_files(plot_names, plot_suffixes)
        old_pages = {name for name in own.names if name.startswith(names.AGENT_PAGES)}
        pages = names.agent_pages(findings.experiment) if each_agent or old_pages else {}
        own.refuse_clashes([*names.RUN, *paper_tables, *plot_files, *pages.values()])
        if not self._is_finished:
            own.forget_stamps(["win_table.md"])  # nor will the earlier report be, from here on
            if announce:
                say("Writing the report...")

        self._write_csv_files()
        for name, table in paper_tables.items():
            self._update(name, _write_table, table)
        own.remove(old_tables.difference(paper_tables) | old_plots.difference(plot_files))
        own.remove(old_pages.difference(pages.values()))
        _remove_stale_grades(own, findings)
        self._write_agent_pages(pages)
        self._write_plots_and_page(plot_names, plot_suffixes)
        self._update("seed_table.md", write_text, of_run.seed_table(findings))
        self._update("win_table.md", write_text, _win_table(findings))
        own.remove([names.NOTICE])

    def _update(self, name: str, write: Callable[[Path, Content], None], content: Content) -> None:
        if not self._own.is_current(name, self._source):
            write(self._own.claim(name), content)
            self._own.stamp(name, self._source)

    def _write_csv_files(self) -> None:
        findings = self._findings
        self._update("games.csv", _write_games, self._results)
        self._update("pairings.csv", write_csv, findings.pairings)
        self._update("standings.csv", write_csv, findings.standings)
        self._update("comparisons.csv", write_csv, findings.comparison_table)
        self._update("effects.csv", write_csv, findings.effect_table)
        self._update(names.SHEET, write_csv, findings.sheet)

    def _write_agent_pages(self, files: Mapping[str, str]) -> None:
        if self._are_current(files.values()):
            return
        from .page import AgentPages

        pages = AgentPages(self._findings)
        for agent in self._results.experiment.listed_agents:
            name = files[agent.name]
            self._update(name, write_text, [pages.html(agent, self._own.folder / name)])

    def _write_plots_and_page(self, plot_names: list[str], suffixes: set[str]) -> None:
        own, results, page_source = self._own, self._results, self._page_source()
        stale = {
            name: [own.claim(file) for file in files]
            for name in plot_names
            if not self._are_current(files := names.plot_files([name], sorted(suffixes)))
        }
        if not stale and own.is_current("report.html", page_source):
            return
        if stale:
            import_drawing()
        from .page import Page

        on_fonts = _warn_of_fonts(self._findings) if plot_names else ""

        def draw(name: str) -> None:
            from .plots import save_plot

            save_plot(results, name, stale[name])

        with in_forks(draw, list(stale)) as drawn:
            page = Page(results)
        for name in stale:
            if name not in drawn:
                draw(name)
            for file in names.plot_files([name], suffixes):
                own.stamp(file, self._source)
        pictures = {name: (own.folder / f"plots/{name}.png").read_bytes() for name in plot_names}
        write_text(own.claim("report.html"), [page.html(pictures, on_fonts)])
        own.stamp("report.html", page_source)

    def _are_current(self, files: Iterable[str]) -> bool:
        return all(self._own.is_current(file, self._source) for file in files)

    def _page_source(self) -> str:
        own, experiment = self._own, self._results.experiment
        grades = sorted(own.names.intersection([names.GRADED_GAMES, *names.ACCURACY]))
        return digest(
            self._source,
            experiment.model_dump(include=_ON_THE_PAGE_ALONE),
            [file_digest(own.folder / name) for name in grades],
            _is_installed(experiment),  # without its plug-in, there are no replays
        )


def _source_of(results: Results) -> str:
    """A digest of all that the files are made from: the games, the experiment and arena."""
    hashed = hashlib.sha256(pd.util.hash_pandas_object(results.findings.table).to_numpy().data)
    unshown: dict[str, Any] = dict.fromkeys(_ON_THE_PAGE_ALONE, True)
    unshown["agents"] = unshown["opponents"] = {"__all__": _NEVER_SHOWN}
    hashed.update(results.experiment.model_dump_json(exclude=unshown).encode())
    for file in sorted(Path(__file__).parents[1].rglob("*")):
        if file.suffix in _SOURCE_SUFFIXES:
            hashed.update(file.read_bytes())
    return hashed.hexdigest()


def _warn_of_fonts(findings: Findings) -> str:
    """Here, or each fork that draws would say it again. Gives the warning, if any."""
    texts = [*findings.labels.values(), *findings.family_labels.values()]
    if all(map(str.isascii, texts)):
        return ""
    from .style import boxes_in, warn_of_boxes

    warn_of_boxes(texts)
    return boxes_in(texts)


def _is_installed(experiment: Experiment) -> bool:
    try:
        experiment.find_game()  # which loads no plug-in for a shipped game
    except ArenaError:
        return False
    return True


def _suffixes(
    what: str, asked: Iterable[str], formats: Mapping[str, str], files: Iterable[str]
) -> set[str]:
    """Those asked for, and those of the files that are there."""
    words = re.findall(r"[^\s,.]+", " ".join(asked))
    present = {file.rpartition(".")[2] for file in files}.intersection(formats.values())
    return {formats[pick(what, word, formats)] for word in words} | present


def _paper_tables(findings: Findings, suffixes: set[str]) -> dict[str, Table]:
    """By the name of each file."""
    return {
        f"tables/{name}.{suffix}": table
        for suffix in suffixes
        for name, table in _tables(findings, full_names=suffix == "csv").items()  # scripts read CSV
        if table.rows
    }


def _tables(findings: Findings, *, full_names: bool) -> dict[str, Table]:
    differences = {"comparisons": findings.comparison_table, "effects": findings.effect_table}
    return {
        "win_table": of_run.win_table(findings, full_names=full_names),
        "standings": of_run.standings(findings, full_names=full_names),
        "faults": of_run.faults(findings, findings.faults, full_names=full_names),
    } | {
        name: of_run.differences(findings, frame, full_names=full_names)
        for name, frame in differences.items()
    }


def _write_games(path: Path, results: Results) -> None:
    decimals = {f"{seat}_seconds": _SECONDS_DECIMALS for seat in SEATS}
    write_csv(path, results.games.round(decimals), free_text=[*SEATS, "opening", "moves"])


def _win_table(findings: Findings) -> Iterator[str]:
    yield f"# {for_markdown(findings.experiment.name)}\n\n"
    yield from of_run.win_table(findings).markdown()


def _write_table(path: Path, table: Table) -> None:
    if path.suffix == ".csv":
        write_csv(path, pd.DataFrame(table.rows, columns=list(table.header)))
    else:
        write_text(path, table.markdown() if path.suffix == ".md" else table.latex())


def _remove_stale_grades(own: OwnFiles, findings: Findings) -> None:
    """The page can call grades out of date. A table or a plot cannot."""
    accuracy = read_accuracy(own.folder, findings)
    stale = [names.GRADED_POSITIONS]
    if accuracy is None or accuracy.out_of_date:
        stale += names.ACCURACY
    if accuracy is None:
        stale.append(names.GRADED_GAMES)
    if removed := own.remove(stale):
        log.info("Removed %s: run `arena accuracy` to grade these games.", ", ".join(removed))
