"""From graded moves to each agent's accuracy, with intervals. No files and no printing."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .interval import UNKNOWN, Estimate, estimate_of, paired_difference

# Results for the side that moves, in order of merit.
LOSS, DRAW, WIN = -1, 0, 1
RESULT_NAMES = {WIN: "win", DRAW: "draw", LOSS: "loss"}
BLUNDERS = {"win_to_draw": (WIN, DRAW), "win_to_loss": (WIN, LOSS), "draw_to_loss": (DRAW, LOSS)}
DIFFERENCE_COLUMNS = ["difference", "difference_low", "difference_high"]


MoveResults = dict[int, int]
"""The result that each legal move keeps under perfect play."""


def best_moves(results: MoveResults) -> list[int]:
    best = max(results.values())
    return [move for move, result in results.items() if result == best]


def allows_mistake(results: MoveResults) -> bool:
    return len(set(results.values())) > 1


class GradedMove(NamedTuple):
    """One move of one agent. It is ungraded where `before` is NaN."""

    agent: str
    group: int  # moves of different groups are independent
    ply: int  # from 1
    before: float = math.nan
    after: float = math.nan
    decision: bool = False  # a mistake was possible

    @property
    def blunder(self) -> str | None:
        """The key in `BLUNDERS` of the mistake that this move made, if it made one."""
        return next((k for k, turn in BLUNDERS.items() if turn == (self.before, self.after)), None)

    def graded(self, results: MoveResults, after: int) -> "GradedMove":
        best = max(results.values())
        return self._replace(before=best, after=after, decision=allows_mistake(results))


def move_table(grades: Iterable[GradedMove]) -> pd.DataFrame:
    types = {"ply": int, "before": float, "after": float, "decision": bool}
    table = pd.DataFrame(list(grades), columns=list(GradedMove._fields)).astype(types)
    return table.assign(kept=table["decision"] & (table["before"] == table["after"]))


def accuracy(grades: pd.DataFrame) -> Estimate:
    """Give the share of decisions that kept the result, with groups as the independent sample.

    The variance is that of a ratio of two totals over the groups. With one decision a group, this
    is the interval of a mean score.
    """
    groups = grades[grades["decision"]].groupby("group")["kept"]
    kept, decisions = groups.sum().to_numpy(float), groups.size().to_numpy(float)
    if not len(decisions):
        return UNKNOWN
    share = kept.sum() / decisions.sum()
    variance = np.mean((kept - share * decisions) ** 2) / decisions.mean() ** 2
    return estimate_of(len(decisions), share, variance)


def by_agent(grades: pd.DataFrame, agents: Sequence[str]) -> pd.DataFrame:
    own = dict(iter(grades.groupby("agent")))
    return pd.DataFrame([_row(agent, own.get(agent, grades[:0])) for agent in agents])


def _row(agent: str, grades: pd.DataFrame) -> dict[str, object]:
    before, after = grades["before"], grades["after"]
    return {
        "agent": agent,
        "moves": len(grades),
        "ungraded_share": before.isna().mean(),
        "decisions": grades["decision"].sum(),
        "kept": grades["kept"].sum(),
        **dict(zip(("accuracy", "accuracy_low", "accuracy_high"), accuracy(grades), strict=True)),
        **{name: ((before == a) & (after == b)).sum() for name, (a, b) in BLUNDERS.items()},
    }


def differences(grades: pd.DataFrame, agents: Sequence[str], baseline: str) -> pd.DataFrame:
    """Give each agent's accuracy less the baseline's, on the decisions that both met."""
    kept = grades.pivot(index="group", columns="agent", values="kept")
    rows = [
        paired_difference(kept[agent], kept[baseline]) if agent != baseline else (math.nan,) * 3
        for agent in agents
    ]
    return pd.DataFrame(rows, columns=DIFFERENCE_COLUMNS)
