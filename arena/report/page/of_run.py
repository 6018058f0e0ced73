"""report.html: everything about a run."""

import base64
import collections
import math
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from arena.common.errors import ArenaError
from arena.common.text import listing, shorten
from arena.report.answer.wording import span
from arena.report.grades import Accuracy, games_digest, read_accuracy
from arena.report.results import Results
from arena.report.tables import of_run
from arena.report.tables.columns import record, sort_keys
from arena.report.tables.of_run import Matrix, matrix
from arena.report.tables.table import Table
from arena.stats.findings import Findings
from arena.stats.scores import OVERALL, first_player_score

from .replays import Replays, earlier_data
from .sample import sample_games
from .templates import TEMPLATES

# Together with the limits on replays, these keep the page under 10 MB.
_MOST_STANDINGS = 1000
_MOST_ROWS = 150
_MOST_COLUMNS = 45
_MOST_CELLS = 2025
_PICTURE_BYTES = 3_000_000
_LONGEST_CONFIG = 200_000


class Page:
    """A run's page. All but its pictures is prepared at once, while those are being drawn."""

    def __init__(self, results: Results) -> None:
        self._fields = _fields(results)
        self._template = TEMPLATES.get_template("report.html")

    def html(self, pictures: Mapping[str, bytes], on_fonts: str = "") -> str:
        return self._template.render(self._fields, pictures=_embedded(pictures), on_fonts=on_fonts)


def _fields(results: Results) -> dict[str, Any]:
    findings, experiment = results.findings, results.experiment
    columns = min(len(experiment.opponents or experiment.agents), _MOST_COLUMNS)
    grid = matrix(findings, _MOST_CELLS // max(columns, 1), columns)
    accuracy = read_accuracy(results.folder, findings)
    title, data, no_replays = experiment.game, None, ""
    try:
        data = _data(findings, grid, accuracy)
        title = experiment.find_game().title
    except ArenaError as error:  # the game's file or plug-in is not here, or has changed
        data, no_replays = earlier_data(results.folder / "report.html", findings.table), str(error)
    sortable = (
        of_run.shown_standings(findings).head(_MOST_STANDINGS).astype({"could_be_best": float})
    )
    renamed = [name for name, label in findings.labels.items() if label != name]
    noted = [
        agent for agent in (*experiment.listed_agents, *experiment.opponents) if agent.checked.notes
    ]
    return {
        "results": results,
        "labels": findings.labels,
        "renamed": renamed[:_MOST_STANDINGS],
        "experiment": experiment,
        "game_title": title,
        "game_count": len(findings.table),
        "config": shorten(experiment.config, _LONGEST_CONFIG),
        "standings": of_run.standings(findings).first_rows(_MOST_STANDINGS, "standings.csv"),
        "sort_keys": sort_keys(sortable, of_run.STANDINGS),
        "noted": noted[:_MOST_ROWS],
        "heuristic_uses": _heuristic_uses(findings),
        "matrix": grid,
        "cells": _cells(findings, grid),
        "comparisons": _differences(findings, findings.comparison_table, "comparisons.csv"),
        "effects": _differences(findings, findings.effect_table, "effects.csv"),
        "seats": _seats(findings),
        "faults": of_run.faults(findings, findings.faults).first_rows(_MOST_ROWS, "games.csv"),
        "fault_examples": list(of_run.records(findings.faults.head(_MOST_ROWS))),
        "accuracy": accuracy,
        "accuracy_picture": _image(accuracy.picture) if accuracy and accuracy.picture else None,
        "data": data,
        "no_replays": no_replays,
    }


def _heuristic_uses(findings: Findings) -> list[tuple[str, str]]:
    """Each way in which a heuristic ran, after the agents that used it."""
    agents = collections.defaultdict(list)
    for agent in findings.experiment.entrants:
        if agent.checked.heuristic_use:
            agents[str(agent.checked.heuristic_use)].append(findings.labels[agent.name])
    return [(listing(labels, 2), use) for use, labels in agents.items()][:_MOST_ROWS]


def _differences(findings: Findings, frame: pd.DataFrame, file: str) -> Table:
    """If there are too many rows, show the overall ones, or just the clearest of those."""
    shown = frame
    if len(shown) > _MOST_ROWS and (overall := frame["opponent"] == OVERALL).any():
        shown = frame[overall]
    if len(shown) > _MOST_ROWS:
        shown = shown.nsmallest(_MOST_ROWS, "p_value")
    return of_run.differences(findings, shown).first_rows(_MOST_ROWS, file, of=len(frame))


def _cells(findings: Findings, grid: Matrix) -> list[list[dict[str, Any] | None]]:
    counts = findings.outcomes.sum(axis=1)

    def cell(at: tuple[int, int]) -> dict[str, Any] | None:
        pairing, score = int(grid.pairing[at]), float(grid.score[at])
        if pairing < 0 or not counts[pairing].any():
            return None
        known, thin = not math.isnan(score), grid.pairs[at] <= 1
        return {
            "side": f"{pairing}m" if grid.mirrored[at] else pairing,  # as games.js reads it
            "score": score,
            "interval": span(grid.low[at], grid.high[at]) if known else "",
            "counts": record(counts[pairing][:: -1 if grid.mirrored[at] else 1]),
            "thin": thin,
            "lean": "up" if score > 0.5 else "down",
            "shade": 0 if thin else round(abs(score - 0.5), 2),
        }

    return [[cell((r, c)) for c in range(len(grid.columns))] for r in range(len(grid.rows))]


def _seats(findings: Findings) -> dict[str, Any] | None:
    """The first player's advantage, and how long games last."""
    if not findings.pairings["independent_pairs"].any():
        return None
    table, first = findings.table, first_player_score(findings.pairs)
    score = first.estimate()
    counts = table["result"].value_counts()
    return {
        "score": score,
        "interval": span(score.low, score.high),
        "pairs": int(first.sample.size[-1]),
        "leaves_out": bool((first.seeds.astype(bool) & ~first.pooled).any()),
        "shares": {r: counts.get(r, 0) / len(table) for r in ("first", "draw", "second")},
        "plies": [round(value) for value in np.quantile(table["plies"], [0, 0.5, 1])],
    }


def _image(png: bytes) -> dict[str, Any]:
    width, height = struct.unpack(">II", png[16:24].ljust(8))  # where a PNG's header has them
    return {"base64": base64.b64encode(png).decode(), "width": width, "height": height}


def _embedded(pictures: Mapping[str, bytes]) -> dict[str, dict[str, Any] | None]:
    """Each picture, or None for those that there is no room for."""
    totals = np.cumsum([len(png) for png in pictures.values()])
    return {
        name: _image(png) if total <= _PICTURE_BYTES else None
        for (name, png), total in zip(pictures.items(), totals, strict=True)
    }


def _data(findings: Findings, grid: Matrix, accuracy: Accuracy | None) -> dict[str, Any]:
    """The games of the matrix's cells, and those that the list of faults names."""
    experiment, table, labels = findings.experiment, findings.table, findings.labels
    game, graded = experiment.find_game(), accuracy.games if accuracy else {}
    named = set(findings.faults["game"].head(_MOST_ROWS))
    games = sample_games(
        table[table["pairing"].isin(grid.pairing.ravel()) | table["id"].isin(named)],
        game,
        required=named,
        preferred={name for name, blunder in graded.items() if blunder},
    )
    sides = {side: findings.pairings[side].map(labels) for side in ("agent", "opponent")}
    return Replays(game).data(games, findings.pairings.assign(**sides), graded) | {
        "digest": games_digest(table) if game.files else None,  # files get lost
        "bothSides": not experiment.opponents,
        "ungraded": _why_ungraded(accuracy),
    }


def _why_ungraded(accuracy: Accuracy | None) -> str:
    if accuracy is None or accuracy.out_of_date:
        return "This game is not graded. The command arena accuracy marks the losing moves."
    return "This game is not graded: it was not in the sample of arena accuracy."
