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
    cells = [(row, column) for row in rows for column in columns]
    places = np.array([(place.get((a, b), -1), place.get((b, a), -1)) for a, b in cells], np.intp)
    places = places.reshape(len(rows), len(columns), 2)
    pairing, mirrored = places.max(axis=2), places[..., 1] >= 0
    score, low, high, pairs = (
        np.append(table[column].to_numpy(float), np.nan)[pairing]
        for column in ("score", "score_low", "score_high", "independent_pairs")
    )
    score, low, high = np.where(mirrored, 1 - np.array([score, high, low]), [score, low, high])
    complete = (len(rows), len(columns)) == (len(agents), len(opponents))
    return Matrix(rows, columns, pairing, mirrored, score, low, high, pairs, complete)
