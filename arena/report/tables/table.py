"""A table is a list of columns over a DataFrame. It prints as text, Markdown, LaTeX or HTML."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from html import escape as for_html
from typing import NamedTuple

import pandas as pd

from arena.common.text import shorten
from arena.report.escape import for_latex, for_markdown, one_line, width
from arena.report.wording import amount, duration, elo_text, ends, fixed, gain_text, percent
from arena.stats.accuracy import BLUNDERS

_SMALLEST_P = 0.001
_LONGEST_MESSAGE = 100
_INTERVAL = "95% interval"


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int  # this many leading columns hold words; the rest hold numbers, aligned right
    keys: Sequence[Sequence[object]] = ()  # the value by which each cell sorts

    def first_rows(self, most: int, rest_in: str, of: int = 0) -> "Table":
        """Cut the table short, and say in its caption where the rest is.

        If some rows were left out already, `of` is how many there were at first.
        """
        rows, total = self.rows[:most], max(of, len(self.rows))
        if len(rows) == total:
            return self
        caption = f"{self.caption} These are {len(rows):,} of {total:,} rows; see {rest_in}."
        return replace(self, rows=rows, caption=caption)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=list(self.header))

    def terminal(self) -> Iterator[str]:
        for cells in self._aligned(one_line):
            yield "  ".join(cells).rstrip() + "\n"

    def markdown(self) -> Iterator[str]:
        for number, cells in enumerate(self._aligned(for_markdown)):
            yield f"| {' | '.join(cells)} |\n"
            if number == 0:
                rules = ("-" * (width(cell) + 1) for cell in cells)
                marked = (f":{r}" if i < self.names else f"{r}:" for i, r in enumerate(rules))
                yield f"|{'|'.join(marked)}|\n"
        yield f"\n{for_markdown(self.caption)}\n"

    def latex(self) -> Iterator[str]:
        """Give a bare tabular, so that the paper decides its place and its caption."""
        columns = "l" * self.names + "r" * (len(self.header) - self.names)
        yield f"% {one_line(self.caption)}\n% Needs \\usepackage{{booktabs}}.\n"
        yield f"\\begin{{tabular}}{{{columns}}}\n\\toprule\n"
        for number, cells in enumerate(self._aligned(for_latex)):
            yield " & ".join(cells) + " \\\\\n"
            if number == 0:
                yield "\\midrule\n"
        yield "\\bottomrule\n\\end{tabular}\n"

    def html(self) -> Iterator[str]:
        """Give a table without any style, for a notebook to add its own."""
        yield "<table>\n"
        for tag, rows in (("th", [self.header]), ("td", self.rows)):
            for row in rows:
                cells = "".join(f"<{tag}>{for_html(cell)}</{tag}>" for cell in row)
                yield f"<tr>{cells}</tr>\n"
        yield "</table>\n" + (f"<p>{for_html(self.caption)}</p>\n" if self.caption else "")

    def _aligned(self, escape: Callable[[str], str]) -> Iterator[list[str]]:
        escape = cache(escape)  # a long table has the same few names and figures
        rows = [list(map(escape, row)) for row in (self.header, *self.rows)]
        widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            gaps = (" " * (full - width(cell)) for cell, full in zip(row, widths, strict=True))
            yield [
                cell + gap if column < self.names else gap + cell
                for column, (cell, gap) in enumerate(zip(row, gaps, strict=True))
            ]


class Column(NamedTuple):
    heading: str
    fields: Sequence[str]  # the frame's columns that a cell is made from; it sorts by the first
    text: Callable[..., str] = str  # makes a cell from their values
    is_name: bool = False  # names come first in a table, and are aligned left


def _interval(low: float, high: float, scale: int = 100, decimals: int = 1) -> str:
    if math.isnan(low):
        return ""
    if low == high:
        return "exact"
    return "[{}, {}]".format(*ends(scale * low, scale * high, decimals))


def _ratio_interval(low: float, high: float) -> str:
    return "" if math.isnan(low) else f"[{amount(low)}, {amount(high)}]"


def record(counts: Sequence[int]) -> str:
    """Write wins, draws and losses as "3W 1D 0L"."""
    return "{}W {}D {}L".format(*counts)


def _with_status(agent: str, status: str) -> str:
    return agent if status == "ok" else f"{agent} ({status})"


def _rating_interval(low: float, high: float, bound: str, is_anchor: bool) -> str:
    if is_anchor:
        return "anchor"
    if bound == "lower":
        return f"above {fixed(low, 0)}"
    if bound == "upper":
        return f"below {fixed(high, 0)}"
    return _interval(low, high, 1, 0)


def _could_be_best(could_be_best: bool | None, is_alone: bool) -> str:
    if could_be_best is None:
        return "opponent"
    if not could_be_best:
        return "no"
    return "" if is_alone else "yes"


def _signed_points(share: float) -> str:
    return "" if math.isnan(share) else f"{100 * share:+z.1f}"


def _time_left(seconds: float) -> str:
    return duration(seconds) if seconds else "none"


def _p_value(p: float) -> str:
    return f"<{_SMALLEST_P}" if p < _SMALLEST_P else fixed(p, 3)


COLUMNS = {
    # Names.
    "agent": Column("Agent", ["agent"], is_name=True),
    "agent_and_status": Column("Agent", ["agent", "status"], _with_status, is_name=True),
    "opponent": Column("Opponent", ["opponent"], is_name=True),
    "versus": Column("", ["opponent"], "  vs {}".format, is_name=True),
    "option": Column("Option", ["option"], is_name=True),
    "value": Column("Value", ["value"], is_name=True),
    "baseline": Column("Baseline", ["baseline"], is_name=True),
    "clock": Column("Clock", ["clock"], is_name=True),
    "cause": Column("Cause", ["cause"], lambda cause: cause.replace("_", " "), is_name=True),
    "message": Column(
        "Message", ["message"], partial(shorten, width=_LONGEST_MESSAGE), is_name=True
    ),
    # Pairings.
    "wins": Column("Wins", ["wins"]),
    "draws": Column("Draws", ["draws"]),
    "losses": Column("Losses", ["losses"]),
    "score": Column("Score", ["score"], percent),
    "score_interval": Column(_INTERVAL, ["score_low", "score_high"], _interval),
    "elo": Column("Elo", ["elo", "elo_low", "elo_high"], elo_text),
    "pairs": Column("Pairs", ["independent_pairs"]),
    "record_as_first": Column("As first", ["record_as_first"], record),
    "record_as_second": Column("As second", ["record_as_second"], record),
    "score_as_first": Column("Score as first", ["score_as_first"], percent),
    "score_as_second": Column("Score as second", ["score_as_second"], percent),
    "as_1st": Column("As 1st", ["score_as_first"], percent),
    "as_2nd": Column("As 2nd", ["score_as_second"], percent),
    # Standings.
    "rating": Column("Rating", ["rating"], lambda rating: fixed(rating, 0)),
    "rating_interval": Column(
        _INTERVAL, ["rating_low", "rating_high", "rating_bound", "is_anchor"], _rating_interval
    ),
    "games": Column("Games", ["games"]),
    "nodes": Column("Nodes a move", ["nodes_per_move"], lambda nodes: amount(nodes or math.nan)),
    "time": Column("Time a move", ["seconds_per_move"], duration),
    "depth": Column("Depth", ["mean_depth"], fixed),
    "faults": Column("Faults", ["faults"]),
    "forfeits": Column("Games forfeited", ["forfeits"]),
    "could_be_best": Column("Could be best", ["could_be_best", "is_alone"], _could_be_best),
    # Ladders.
    "version": Column("Version", ["agent"], is_name=True),
    "source": Column("Agent", ["source"], is_name=True),
    "added": Column("Added", ["added"], lambda added: added[:10], is_name=True),
    "best_before": Column("Best before", ["best_before"]),
    "gain": Column("Elo gained on it", ["gain", "gain_low", "gain_high"], gain_text),
    "verdict": Column("Verdict", ["verdict"]),
    # Clocks.
    "least_left": Column("Least left", ["least_left"], _time_left),
    "usual_left": Column("In a usual game", ["usual_left"], _time_left),
    "close_calls": Column("Close calls", ["close_calls"]),
    "timeouts": Column("Lost on time", ["timeouts"]),
    # Comparisons and effects.
    "difference": Column("Difference", ["difference"], lambda share: fixed(100 * share)),
    "difference_interval": Column(_INTERVAL, ["difference_low", "difference_high"], _interval),
    "p_adjusted": Column("Adjusted p", ["p_adjusted"], _p_value),
    "clear": Column("Clear", ["significant"], lambda is_clear: "yes" if is_clear else "no"),
    "nodes_ratio": Column("Nodes ratio", ["nodes_ratio"], amount),
    "nodes_interval": Column(
        "Its interval", ["nodes_ratio_low", "nodes_ratio_high"], _ratio_interval
    ),
    # Grades.
    "accuracy": Column("Accuracy", ["accuracy"], percent),
    "accuracy_interval": Column(_INTERVAL, ["accuracy_low", "accuracy_high"], _interval),
    "decisions": Column("Decisions", ["decisions"]),
    **{name: Column(name.replace("_", " ").capitalize(), [name]) for name in BLUNDERS},
    "W>D": Column("W>D", ["win_to_draw"]),
    "W>L": Column("W>L", ["win_to_loss"]),
    "D>L": Column("D>L", ["draw_to_loss"]),
    "lead": Column("Difference", ["difference"], _signed_points),
    "moves": Column("Moves", ["moves"]),
    "ungraded": Column("Not graded", ["ungraded_share"], percent),
}


def tabulate(frame: pd.DataFrame, view: Sequence[str], caption: str = "") -> Table:
    """Show a frame's rows in the columns whose keys `view` lists."""
    columns = [COLUMNS[key] for key in view]
    values = [[frame[field].tolist() for field in column.fields] for column in columns]
    cells = [map(column.text, *own) for column, own in zip(columns, values, strict=True)]
    header = [column.heading for column in columns]
    names = sum(column.is_name for column in columns)
    keys = list(zip(*(own[0] for own in values), strict=True))
    return Table(caption, header, list(zip(*cells, strict=True)), names, keys)
