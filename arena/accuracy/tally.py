"""From graded moves to each agent's accuracy, with intervals. No files and no printing."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..stats import Estimate, paired_difference
from ..stats.interval import Sample
from .judge import DRAW, LOSS, WIN, MoveResults, allows_mistake

BLUNDERS = {"win_to_draw": (WIN, DRAW), "win_to_loss": (WIN, LOSS), "draw_to_loss": (DRAW, LOSS)}
DIFFERENCE_COLUMNS = ["difference", "difference_low", "difference_high"]


class Mark(NamedTuple):
    """One move of one agent. It is ungraded where `before` is NaN."""

    agent: str
    group: int  # moves of different groups are independent
    ply: int  # from 1
    before: float = math.nan
    after: float = math.nan
    decision: bool = False  # a mistake was possible

    def graded(self, results: MoveResults, after: int) -> "Mark":
        best = max(results.values())
        return self._replace(before=best, after=after, decision=allows_mistake(results))


def mark_table(marks: Iterable[Mark]) -> pd.DataFrame:
    types = {"ply": int, "before": float, "after": float, "decision": bool}
    table = pd.DataFrame(list(marks), columns=list(Mark._fields)).astype(types)
    return table.assign(kept=table["decision"] & (table["before"] == table["after"]))


def accuracy(marks: pd.DataFrame) -> Estimate:
    """The share of decisions that kept the result, with groups as the independent sample.

    The variance is that of a ratio of two totals over the groups. With one decision a group, this
    is the interval of a mean score.
    """
    groups = marks[marks["decision"]].groupby("group")["kept"]
    kept, decisions = groups.sum().to_numpy(float), groups.size().to_numpy(float)
    if not len(decisions):
        return Estimate(math.nan, math.nan, math.nan)
    share = kept.sum() / decisions.sum()
    variance = np.mean((kept - share * decisions) ** 2) / decisions.mean() ** 2
    low, high = Sample(*np.array([[len(decisions)], [share], [variance]])).interval()
    return Estimate(float(share), float(low[0]), float(high[0]))


def by_agent(marks: pd.DataFrame, agents: Sequence[str]) -> pd.DataFrame:
    own = dict(iter(marks.groupby("agent")))
    return pd.DataFrame([_row(agent, own.get(agent, marks[:0])) for agent in agents])


def _row(agent: str, marks: pd.DataFrame) -> dict[str, object]:
    before, after = marks["before"], marks["after"]
    return {
        "agent": agent,
        "moves": len(marks),
        "ungraded_share": before.isna().mean(),
        "decisions": marks["decision"].sum(),
        "kept": marks["kept"].sum(),
        **dict(zip(("accuracy", "accuracy_low", "accuracy_high"), accuracy(marks), strict=True)),
        **{name: ((before == a) & (after == b)).sum() for name, (a, b) in BLUNDERS.items()},
    }


def differences(marks: pd.DataFrame, agents: Sequence[str], baseline: str) -> pd.DataFrame:
    """Each agent's accuracy less the baseline's, where both met the same one decision a group."""
    kept = marks.pivot(index="group", columns="agent", values="kept")
    rows = [
        paired_difference(kept[agent], kept[baseline]) if agent != baseline else (math.nan,) * 3
        for agent in agents
    ]
    return pd.DataFrame(rows, columns=DIFFERENCE_COLUMNS)
