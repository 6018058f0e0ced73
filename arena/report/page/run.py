"""report.html: the one page with everything about a run."""

import base64
import collections
import math
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from arena.common.errors import ArenaError
from arena.common.text import listing, shorten
from arena.games import Game
from arena.report import tables
from arena.report.grades import Accuracy, Telling, read_accuracy
from arena.report.ladder.changes import changes
from arena.report.results import Results
from arena.report.tables import Matrix, matrix
from arena.report.tables.answer import option_grids
from arena.report.tables.table import Table, record
from arena.report.wording import span
from arena.stats.findings import Findings
from arena.stats.frames import from_both_sides, turned
from arena.stats.scores import OVERALL, first_player_score

from .replays import Replays, sample_games
from .templates import TEMPLATES

# Together with the limits on replays, these keep the page under 10 MB.
_MOST_STANDINGS = 1000
_MOST_ROWS = 150
_MOST_BLUNDERS = 30
_MOST_COLUMNS = 45
_MOST_CELLS = 2025
_PICTURE_BYTES = 3_000_000
_LONGEST_CONFIG = 200_000


def run_page(
    results: Results,
    plots: Sequence[str] = (),
    png: Callable[[str], bytes] = lambda name: b"",
    hand_backs: Mapping[str, str] = {},
) -> str:
    """Render report.html. The plots are asked for last, as they may still be being drawn.

    `hand_backs` are the files of the agents' own pages, by their names.
    """
    template, fields = TEMPLATES.get_template("report.html"), _fields(results)
    on_fonts = _on_fonts(results.findings) if plots else ""
    pictures = _embedded({name: png(name) for name in plots})
    return template.render(fields, pictures=pictures, on_fonts=on_fonts, hand_backs=hand_backs)


def _on_fonts(findings: Findings) -> str:
    if all(map(str.isascii, findings.all_labels)):
        return ""
    from arena.report.plots.parts import boxes_in  # which takes Matplotlib

    return boxes_in(findings.all_labels)


def _fields(results: Results) -> dict[str, Any]:
    findings, experiment = results.findings, results.experiment
    columns = min(len(experiment.opponents or experiment.agents), _MOST_COLUMNS)
    grid = matrix(findings, _MOST_CELLS // max(columns, 1), columns)
    accuracy = read_accuracy(results.folder, findings)
    blunders = accuracy.telling[:_MOST_BLUNDERS] if accuracy else []
    faults = findings.faults_by_message
    title, data, no_replays = experiment.game, None, ""
    try:
        data = _run_data(findings, grid, accuracy, blunders)
        title = experiment.find_game().title
    except ArenaError as error:  # the game's file or plug-in is not here, or has changed
        no_replays = str(error)
    renamed = [name for name, label in findings.labels.items() if label != name]
    noted = [agent for agent in experiment.listed_entrants if agent.checked.notes]
    return {
        "results": results,
        "labels": findings.labels,
        "renamed": renamed[:_MOST_STANDINGS],
        "experiment": experiment,
        "game_title": title,
        "game_count": len(findings.table),
        "config": shorten(experiment.config, _LONGEST_CONFIG),
        "standings": results.standings_table.first_rows(_MOST_STANDINGS, "standings.csv"),
        "changes": changes(results.folder, experiment),
        "grids": [
            table.first_rows(_MOST_ROWS, "standings.csv") for _, table in option_grids(findings)
        ],
        "noted": noted[:_MOST_ROWS],
        "heuristic_uses": _heuristic_uses(findings),
        "matrix": grid,
        "cells": _cells(findings, grid),
        "comparisons": _differences(findings, _best_first(findings), "comparisons.csv"),
        "effects": _differences(findings, findings.effect_table, "effects.csv"),
        "seats": _seats(findings),
        "clocks": tables.clocks(findings).first_rows(_MOST_ROWS, "tables/clocks.csv"),
        "faults": tables.faults(findings, faults).first_rows(_MOST_ROWS, "games.csv"),
        "fault_examples": list(tables.records(faults.head(_MOST_ROWS))),
        "accuracy": accuracy,
        "grades": accuracy and accuracy.table(findings.labels),
        "blunders": blunders,
        "accuracy_picture": _image(accuracy.picture) if accuracy and accuracy.picture else None,
        "data": data,
        "no_replays": no_replays,
    }


def _heuristic_uses(findings: Findings) -> list[tuple[str, str]]:
    """List each way in which a heuristic ran, after the agents that used it."""
    agents = collections.defaultdict(list)
    for agent in findings.experiment.entrants:
        if agent.checked.heuristic_use:
            agents[str(agent.checked.heuristic_use)].append(findings.labels[agent.name])
    return [(listing(labels, 2), use) for use, labels in agents.items()][:_MOST_ROWS]


def _differences(findings: Findings, frame: pd.DataFrame, file: str) -> Table:
    """If there are too many rows, show the overall ones, or just the first of those."""
    shown = frame
    if len(shown) > _MOST_ROWS and (overall := frame["opponent"] == OVERALL).any():
        shown = frame[overall]
    if len(shown) > _MOST_ROWS and "option" in shown:
        shown = shown.nsmallest(_MOST_ROWS, "p_value")
    table = tables.differences(findings, shown.head(_MOST_ROWS))
    return table.first_rows(_MOST_ROWS, file, of=len(frame))


def _best_first(findings: Findings) -> pd.DataFrame:
    """Give the comparisons in the answer's order, each from the side of the better agent."""
    frame = findings.comparison_table
    if frame.empty:
        return frame
    rank = {name: place for place, name in enumerate(findings.best_first)}
    if not findings.questions.baseline:
        frame = turned(frame, frame["agent"].map(rank) > frame["baseline"].map(rank))
    keys = [frame["opponent"] != OVERALL, frame["baseline"].map(rank), frame["agent"].map(rank)]
    return frame.iloc[np.lexsort(np.array(keys))]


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
    """Describe the first player's advantage, and how long games last."""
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
    """Encode each picture, or give None for those that there is no room for."""
    totals = np.cumsum([len(png) for png in pictures.values()])
    return {
        name: _image(png) if total <= _PICTURE_BYTES else None
        for (name, png), total in zip(pictures.items(), totals, strict=True)
    }


def _run_data(
    findings: Findings, grid: Matrix, accuracy: Accuracy | None, blunders: list[Telling]
) -> dict[str, Any]:
    """Gather replays of the matrix's cells, and of the games that faults and blunders name."""
    experiment, table, labels = findings.experiment, findings.table, findings.labels
    game, graded = experiment.find_game(), accuracy.games if accuracy else {}
    examples = set(findings.faults_by_message["game"].head(_MOST_ROWS))
    named = examples | {each.game for each in blunders}
    is_linked = table["pairing"].isin(grid.pairing.ravel()) | table["id"].isin(named)
    games = sample_games(table[is_linked], game, named, graded)
    sides = {side: findings.pairings[side].map(labels) for side in ("agent", "opponent")}
    data = Replays(game).data(games, findings.pairings.assign(**sides), graded, blunders)
    if len(games):
        data["opensWith"] = _most_telling_side(findings, set(games["pairing"]))
    return data | {"bothSides": not experiment.opponents, "ungraded": _why_ungraded(accuracy, game)}


def _most_telling_side(findings: Findings, held: set[int]) -> str:
    """Choose the best agent's games against the runner-up, or else against its nearest opponent."""
    met = from_both_sides(findings.pairings)
    if findings.experiment.opponents:
        met = met.head(len(findings.pairings))
    rank = {name: place for place, name in enumerate(findings.best_first)}

    def order(row: Any) -> tuple[float, ...]:
        nearness = rank.get(row.opponent, np.nan_to_num(abs(row.score - 0.5), nan=1))
        return row.distinct_games <= 2, rank[row.agent], nearness

    row = min((row for row in tables.records(met) if row.pairing in held), key=order)
    return f"{row.pairing}{'m' if row.Index >= len(findings.pairings) else ''}"


def _why_ungraded(accuracy: Accuracy | None, game: Game) -> str:
    if accuracy is None and game.is_chess:  # where arena accuracy can grade hardly a move
        return "All the games are in games.pgn, beside this page."
    if accuracy is None or accuracy.out_of_date:
        return "This game is not graded. The command arena accuracy marks the losing moves."
    return "This game is not graded: it was not in the sample of arena accuracy."
