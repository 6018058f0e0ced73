"""Every column that a run's tables can show. A table is a list of their keys, and a DataFrame."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from arena.report.answer.wording import amount, duration, elo_text, ends, fixed, percent
from arena.stats.accuracy import BLUNDERS

from .table import Table

_SMALLEST_P = 0.001
_INTERVAL = "95% interval"


class Column(NamedTuple):
    heading: str
    fields: Sequence[str]  # the frame's columns that a cell is made from; it sorts by the first
    text: Callable[..., str] = str  # makes a cell from their values
    is_name: bool = False  # names come first in a table, and are aligned left


def interval(low: float, high: float, scale: int = 100, decimals: int = 1) -> str:
    if math.isnan(low):
        return ""
    return "[{}, {}]".format(*ends(scale * low, scale * high, decimals))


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
    return interval(low, high, 1, 0)


def _could_be_best(could_be_best: bool | None, is_alone: bool) -> str:
    if could_be_best is None:
        return "opponent"
    if not could_be_best:
        return "no"
    return "" if is_alone else "yes"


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
    "cause": Column("Cause", ["cause"], lambda cause: cause.replace("_", " "), is_name=True),
    # Pairings.
    "wins": Column("Wins", ["wins"]),
    "draws": Column("Draws", ["draws"]),
    "losses": Column("Losses", ["losses"]),
    "score": Column("Score", ["score"], percent),
    "score_interval": Column(_INTERVAL, ["score_low", "score_high"], interval),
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
    # Comparisons and effects.
    "difference": Column("Difference", ["difference"], lambda share: fixed(100 * share)),
    "difference_interval": Column(_INTERVAL, ["difference_low", "difference_high"], interval),
    "p_adjusted": Column("Adjusted p", ["p_adjusted"], _p_value),
    "clear": Column("Clear", ["significant"], lambda is_clear: "yes" if is_clear else "no"),
    "nodes_ratio": Column("Nodes ratio", ["nodes_ratio"], lambda ratio: fixed(ratio, 2)),
    # Grades.
    "accuracy": Column("Accuracy", ["accuracy"], percent),
    "accuracy_interval": Column(_INTERVAL, ["accuracy_low", "accuracy_high"], interval),
    "decisions": Column("Decisions", ["decisions"]),
    **{name: Column(name.replace("_", " ").capitalize(), [name]) for name in BLUNDERS},
    "moves": Column("Moves", ["moves"]),
    "ungraded": Column("Not graded", ["ungraded_share"], percent),
}


def tabulate(frame: pd.DataFrame, view: Sequence[str], caption: str = "") -> Table:
    """Show a frame's rows in the columns whose keys `view` lists."""
    columns = [COLUMNS[key] for key in view]
    cells = [map(c.text, *(frame[field].tolist() for field in c.fields)) for c in columns]
    header = [column.heading for column in columns]
    names = sum(column.is_name for column in columns)
    return Table(caption, header, list(zip(*cells, strict=True)), names)


def sort_keys(frame: pd.DataFrame, view: Sequence[str]) -> list[tuple[object, ...]]:
    """For each cell of that table, the value by which it sorts, or "" if it has none."""
    values = frame[[COLUMNS[key].fields[0] for key in view]].astype(object)
    return list(values.where(values.notna(), "").itertuples(index=False, name=None))
