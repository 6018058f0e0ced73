"""The files of a run: one list of them, and the `Report` that brings a folder up to date with it.

A run needs the list before it starts its workers, so pandas, Matplotlib and Jinja are imported
only by the writers. An unchanged run then never loads the last two.
"""

import contextlib
import hashlib
import logging
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena.common.errors import ArenaError
from arena.common.text import pick, say
from arena.games.shipped.chess import CHESS
from arena.model.experiment import AgentSpec, Experiment, digest
from arena.model.records import SEATS
from arena.usercode.files import file_digest

from .escape import for_markdown
from .file_names import (
    ACCURACY,
    GRADED_GAMES,
    GRADED_POSITIONS,
    LADDER_TABLES,
    TUNING,
    agent_pages,
    is_run_plot,
    log_files,
    run_plots,
)
from .files import OwnFiles, Writer, write_csv, write_text
from .pgn import games_as_pgn

if TYPE_CHECKING:
    from .page import AgentPages
    from .results import Results
    from .tables.table import Table

log = logging.getLogger(__name__)

Output = Callable[["Report", Path], None]

_TABLE_FORMATS = {"markdown": "md", "md": "md", "csv": "csv", "latex": "tex", "tex": "tex"}
_PLOT_FORMATS = {"png": "png", "svg": "svg", "pdf": "pdf"}
_CSV_TABLES = ("games", "pairings", "standings", "comparisons", "effects", "sheet")
_PAPER_TABLE = re.compile(
    r"tables/(win_table|standings|comparisons|effects|faults|clocks|grid_\d\w*)\.\w+"
)
_PAGE, _PGN = "report.html", "games.pgn"
_LAST_FILE = "win_table.md"  # so a report is finished if this is current
_NOTICE = "OUT_OF_DATE.txt"
_UNFINISHED = (
    "The tables, plots and page here are from before the latest run, which has not finished.\n"
    "Finish that run, or rebuild them from its games with: arena report THIS_FOLDER\n"
)
_NO_REPORT = (
    "The Markdown tables, plots and page here are from before the latest run, which wrote only\n"
    "its CSV files. Rebuild them from its games with: arena report THIS_FOLDER\n"
)
_ON_THE_PAGE_ALONE = {"config", "command", "versions"}  # of an experiment's fields
_NEVER_SHOWN = {"seen": {"observed", "own_data", "folders"}}  # of an agent's
_SOURCE_SUFFIXES = (".py", ".html", ".css", ".js")
_SECONDS_DECIMALS = 7


def _csv_outputs(experiment: Experiment) -> dict[str, Output]:
    """List the files that every run writes, even without a report."""
    names = LADDER_TABLES if experiment.ladder else _CSV_TABLES
    tables: dict[str, Output] = {f"{n}.csv": partial(Report._write_csv, name=n) for n in names}
    return tables | ({_PGN: Report._write_pgn} if experiment.game == CHESS.name else {})


def _outputs(
    experiment: Experiment,
    plot_files: Iterable[str] = (),
    paper_tables: Mapping[str, "Table"] = {},
    each_agent: bool = False,
) -> dict[str, Output]:
    """List every file of a report with its writer. The plots come late, to be drawn meanwhile."""
    outputs = _csv_outputs(experiment)
    for file, table in paper_tables.items():
        outputs[file] = partial(Report._write_paper_table, table=table, suffix=Path(file).suffix)
    if each_agent:
        pages = agent_pages(experiment)
        for agent in experiment.listed_agents:
            outputs[pages[agent.name]] = partial(Report._write_agent_page, agent=agent)
    if not experiment.ladder:
        outputs["seed_table.md"] = Report._write_seed_table
    outputs[_PAGE] = Report._write_page
    for file in plot_files:
        name, _, kind = file.rpartition(".")
        outputs[f"plots/{file}"] = partial(Report._write_plot, name=name, kind=kind)
    outputs[_LAST_FILE] = Report._write_win_table
    return outputs


def run_files(experiment: Experiment, *, report: bool = True) -> list[str]:
    """Name the files that a run will write, so that a clash is refused before any game."""
    outputs = _csv_outputs(experiment)
    if report:
        outputs = _outputs(experiment, (f"{name}.png" for name in run_plots(experiment)))
    return [*outputs, _NOTICE, *log_files(experiment).values()]


def mark_out_of_date(own: OwnFiles, experiment: Experiment) -> None:
    """Note that a run is about to change the store, so that no file here describes it."""
    if own.remove(TUNING):
        log.info("Removed the tuning's tables and plots: its `arena tune` would write them again.")
    if not own.names.isdisjoint(_outputs(experiment)):
        own.sync({_NOTICE: partial(write_text, [_UNFINISHED])})


class Report:
    """Writes the files of a run. One that would come out the same is left as it is."""

    def __init__(self, results: "Results", own: OwnFiles) -> None:
        self._results, self._findings, self._own = results, results.findings, own
        self._source = _source_of(results)
        self._plots = run_plots(results.experiment)
        if not self._findings.pairings["independent_pairs"].any():
            self._plots = {}
        self._hand_backs: Mapping[str, str] = {}
        self._drawings: Mapping[str, Callable[[], Mapping[str, bytes]]] = {}

    def write_csv_only(self) -> None:
        own, outputs = self._own, _csv_outputs(self._results.experiment)
        self._remove_stale_grades()
        own.sync(self._writers(outputs), dict.fromkeys(outputs, self._source))
        has_report = not own.names.isdisjoint(_outputs(self._results.experiment).keys() - outputs)
        if has_report and not own.is_current(_LAST_FILE, self._source):
            own.sync({_NOTICE: partial(write_text, [_NO_REPORT])})
        else:
            own.remove([_NOTICE])

    def write(
        self,
        tables: Iterable[str] = (),
        plots: Iterable[str] = (),
        *,
        each_agent: bool = False,
        announce: bool = False,
        first: Callable[[], None] = lambda: None,
    ) -> None:
        """Write the CSV files, the Markdown tables, the plots as PNG and the page.

        `tables` adds tables for papers as "markdown", "csv" or "latex", `plots` adds "svg" or
        "pdf", and `each_agent` adds a page each. What the folder has of these is kept up to date.
        `first` is called before any file is written, while other cores begin on the plots.
        """
        from .tables import paper_tables

        own = self._own
        old_tables = list(filter(_PAPER_TABLE.fullmatch, own.names))
        old_plots = list(filter(is_run_plot, own.names))
        old_pages = [name for name in own.names if name.startswith("agents/")]
        table_formats = _formats("table format", tables, _TABLE_FORMATS, old_tables)
        plot_formats = _formats("plot format", ["png", *plots], _PLOT_FORMATS, old_plots)
        each_agent = each_agent or bool(old_pages)
        outputs = _outputs(
            self._results.experiment,
            (f"{name}.{kind}" for name in self._plots for kind in plot_formats),
            paper_tables(self._findings, table_formats),
            each_agent,
        )
        self._remove_stale_grades()
        if each_agent:
            self._hand_backs = agent_pages(self._results.experiment)
        pages = dict.fromkeys([_PAGE, *self._hand_backs.values()], self._page_source())
        sources = dict.fromkeys(outputs, self._source) | pages
        due = [name for name in outputs if not own.is_current(name, sources[name])]
        with contextlib.ExitStack() as stack:
            names = (Path(file).stem for file in due if is_run_plot(file))
            if to_draw := {name: self._plots[name] for name in names}:
                from .plots import drawing

                self._drawings = stack.enter_context(drawing(self._results, to_draw, plot_formats))
            first()
            if announce and _LAST_FILE in due:
                say("Writing the report...")
            own.sync(self._writers(outputs), sources, [*old_tables, *old_plots, *old_pages])
        own.remove([_NOTICE])

    def _writers(self, outputs: dict[str, Output]) -> dict[str, Writer]:
        return {name: partial(output, self) for name, output in outputs.items()}

    def _write_csv(self, path: Path, name: str) -> None:
        frame = getattr(self._results, name)
        if name == "games":
            decimals = {f"{seat}_seconds": _SECONDS_DECIMALS for seat in SEATS}
            write_csv(frame.round(decimals), path, free_text=[*SEATS, "opening", "moves"])
        else:
            write_csv(frame, path)

    def _write_pgn(self, path: Path) -> None:
        findings = self._findings
        write_text(games_as_pgn(findings.experiment, findings.table, self._results.title), path)

    def _write_paper_table(self, path: Path, table: "Table", suffix: str) -> None:
        if suffix == ".csv":
            write_csv(table.frame(), path)
        else:
            write_text(table.markdown() if suffix == ".md" else table.latex(), path)

    def _write_seed_table(self, path: Path) -> None:
        from .tables import seed_table

        write_text(seed_table(self._findings), path)

    def _write_win_table(self, path: Path) -> None:
        from .tables import win_table

        title = f"# {for_markdown(self._results.title)}\n\n"
        write_text([title, *win_table(self._findings).markdown()], path)

    def _write_plot(self, path: Path, name: str, kind: str) -> None:
        path.write_bytes(self._drawings[name]()[kind])

    def _write_page(self, path: Path) -> None:
        from .page import run_page

        write_text([run_page(self._results, list(self._plots), self._png, self._hand_backs)], path)

    def _png(self, name: str) -> bytes:
        if name in self._drawings:
            return self._drawings[name]()["png"]
        return (self._own.folder / f"plots/{name}.png").read_bytes()

    def _write_agent_page(self, path: Path, agent: AgentSpec) -> None:
        write_text([self._agent_pages.html(agent)], path)

    @cached_property
    def _agent_pages(self) -> "AgentPages":
        from .page import AgentPages

        return AgentPages(self._results)

    def _page_source(self) -> str:
        own, experiment = self._own, self._results.experiment
        grades = sorted(own.names.intersection([GRADED_GAMES, *ACCURACY]))
        shown = experiment.model_dump(include=_ON_THE_PAGE_ALONE)
        graded = [file_digest(own.folder / name) for name in grades]
        return digest(self._source, shown, graded, bool(self._hand_backs))

    def _remove_stale_grades(self) -> None:
        """Remove the tables and plot of other games' grades. Only the page can mark them stale."""
        from .grades import read_accuracy

        accuracy = read_accuracy(self._own.folder, self._findings)
        stale = [GRADED_POSITIONS]
        if accuracy is None or accuracy.out_of_date:
            stale += ACCURACY
        if accuracy is None:
            stale.append(GRADED_GAMES)
        if removed := self._own.remove(stale):
            log.info("Removed %s: run `arena accuracy` to grade these games.", ", ".join(removed))


def _source_of(results: "Results") -> str:
    """Make a digest of all that the files are made from: the games, the experiment and arena."""
    from pandas.util import hash_pandas_object

    hashed = hashlib.sha256(hash_pandas_object(results.findings.table).to_numpy().data)
    unshown: dict[str, Any] = dict.fromkeys(_ON_THE_PAGE_ALONE, True)
    unshown["agents"] = unshown["opponents"] = {"__all__": _NEVER_SHOWN}
    hashed.update(results.experiment.model_dump_json(exclude=unshown).encode())
    with contextlib.suppress(ArenaError):  # without its file or plug-in, no page has replays
        hashed.update(results.experiment.find_game().name.encode())
    for file in sorted(Path(__file__).parents[1].rglob("*")):
        if file.suffix in _SOURCE_SUFFIXES:
            hashed.update(file.read_bytes())
    return hashed.hexdigest()


def _formats(
    what: str, asked: Iterable[str], suffixes: Mapping[str, str], files: Iterable[str]
) -> list[str]:
    """Give the suffixes of the formats that were asked for, and of the files that are there."""
    words = re.findall(r"[^\s,.]+", " ".join(asked))
    present = {file.rpartition(".")[2] for file in files}.intersection(suffixes.values())
    return sorted({suffixes[pick(what, word, suffixes)] for word in words} | present)
