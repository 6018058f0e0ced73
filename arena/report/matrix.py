"""Pairings laid out as agents by opponents, the strongest first."""

from typing import NamedTuple

import numpy as np

from ..stats.findings import Findings
from ..stats.interval import Floats
from ..stats.pairs import Flags, Indices


class Matrix(NamedTuple):
    rows: list[str]
    columns: list[str]
    pairing: Indices  # -1 where the two did not meet
    mirrored: Flags  # the row is the pairing's opponent
    score: Floats  # the row's; like the next three, NaN where there is none
    low: Floats
    high: Floats
    pairs: Floats
    complete: bool  # no agent was left out for want of room


def matrix(findings: Findings, most_rows: int, most_columns: int) -> Matrix:
    experiment, table = findings.experiment, findings.pairings
    agents, opponents = set(table["agent"]), set(table["opponent"])
    if not experiment.opponents:
        agents = opponents = agents | opponents
    rows = [name for name in findings.ranking if name in agents][:most_rows]
    columns = [name for name in findings.ranking if name in opponents][:most_columns]
    place = {pair: i for i, pair in enumerate(zip(table["agent"], table["opponent"], strict=True))}
    direct, reverse = (
        np.array(
            [[place.get((row, column)[::step], -1) for column in columns] for row in rows], int
        ).reshape(len(rows), len(columns))
        for step in (1, -1)
    )
    pairing, mirrored = np.maximum(direct, reverse), reverse >= 0
    score, low, high, pairs = (
        np.append(table[column].to_numpy(float), np.nan)[pairing]
        for column in ("score", "score_low", "score_high", "independent_pairs")
    )
    score, low, high = np.where(mirrored, 1 - np.array([score, high, low]), [score, low, high])
    complete = (len(rows), len(columns)) == (len(agents), len(opponents))
    return Matrix(rows, columns, pairing, mirrored, score, low, high, pairs, complete)
