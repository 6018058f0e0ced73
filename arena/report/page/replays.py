"""The games that a page carries, as changes to a drawn board. No game is known here by name."""

import json
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ...games import Game, Position
from ...games.game import Square
from ...games.picture import Face, faces, gaps, landing, picture, winning_squares
from ...stats.pairs import Indices
from ...tables.of_run import records
from ...text import shorten

_CELLS_DRAWN = 600_000  # over all plies of all games: about half a second of work
_CELLS_FOR_RULES = 100  # what a ply of rules that run as Python costs at least
_MOST_GAMES = 4000
_MOST_FAULTS = 3
_LONGEST_DETAIL = 1500
_DETAIL_BUDGET = 1_000_000


def choose_games(
    table: pd.DataFrame, game: Game, pairings: Indices, preferred: Collection[str]
) -> pd.DataFrame:
    """All games of these pairings if they are few; else the same number of seeds from each.

    Seeds with a fault or a preferred game come first, then the lowest.
    """
    candidates = np.flatnonzero(np.isin(table["pairing"], pairings))
    if not len(candidates):
        return table.iloc[:0]
    notable = (table["fault_log"] != "").to_numpy() | table["id"].isin(preferred).to_numpy()
    pairing, seed = (table[column].to_numpy()[candidates] for column in ("pairing", "seed"))
    starts = np.r_[True, (np.diff(pairing) != 0) | (np.diff(seed) != 0)]
    pair = np.cumsum(starts) - 1
    plain = pd.Series(np.bincount(pair, notable[candidates]) == 0)
    rank = plain.groupby(pairing[starts]).rank(method="first").to_numpy(int)[pair]

    cells = len(game.squares()) or len(Position.parse(game).text)
    cells_a_game = max(table["plies"].mean(), 1) * max(cells, game.is_external * _CELLS_FOR_RULES)
    room = min(_CELLS_DRAWN / cells_a_game, _MOST_GAMES)
    seeds_each = max(int((np.cumsum(np.bincount(rank))[1:] <= room).sum()), 1)
    return table.take(candidates[rank <= seeds_each])


def board(game: Game) -> dict[str, Any]:
    """What is the same in every replay."""
    start, (rows, columns) = Position.parse(game), game.shape_as_drawn
    return {
        "rows": rows,
        "columns": columns,
        "pieces": game.pieces,
        "block": game.block,
        "rowLabels": game.row_labels,
        "columnLabels": game.column_labels,
        "topLabels": game.top_labels,
        "gaps": sorted(_number(game, square) for square in gaps(start)),
        "moves": [cell.move if game.move_at else None for cell in picture(start).values()],
        "start": list(map(_brief, faces(start))),
        "text": start.text,
    }


def _brief(face: Face) -> int | Face:
    return face if face.label or face.owner else face.content


def _number(game: Game, square: Square) -> int:
    return square[0] * game.shape_as_drawn[1] + square[1]


def replays(games: pd.DataFrame, game: Game, graded: Mapping[str, Any]) -> dict[str, Any]:
    """The games, and the lines of play that they refer to. Repeated games share a line."""
    lines: dict[str, int] = {}
    entries = []
    longest_detail = min(
        _DETAIL_BUDGET // (_MOST_FAULTS * max(int((games["fault_log"] != "").sum()), 1)),
        _LONGEST_DETAIL,
    )
    for row in records(games):
        entry = {
            "id": row.id,
            "pairing": row.pairing,
            "agentFirst": row.agent_first,
            "seed": str(row.seed),  # JavaScript would round a large one
            "opening": len(row.opening.split()),
            "result": row.result,
            "ending": row.ending,
            "line": lines.setdefault(row.moves, len(lines)),
        }
        if row.fault_log:
            faults = json.loads(row.fault_log)[:_MOST_FAULTS]
            entry["faults"] = [f | {"detail": tail(f["detail"], longest_detail)} for f in faults]
        if row.id in graded:
            entry["blunder"] = graded[row.id] and _blunder(game, row.moves, graded[row.id])
        entries.append(entry)
    return {"games": entries, "lines": [_line(game, moves) for moves in lines]}


def tail(text: str, longest: int = _LONGEST_DETAIL) -> str:
    """A long fault's first words, and its end, where a traceback has its point."""
    if len(text) <= longest:
        return text
    return f"{shorten(text, longest // 3)}\n{text[-2 * longest // 3 :]}"


def _line(game: Game, moves: str) -> dict[str, Any]:
    """Each ply is a flat list of cells and what they now show; or, without cells, a text."""
    positions = Position.parse(game, moves).line()
    played = list(zip(positions, positions[-1].history, strict=False))
    line = {
        "moves": moves,
        "movers": "".join(str(position.to_move) for position, _ in played),
        "winning": sorted(_number(game, square) for square in winning_squares(positions[-1])),
    }
    if not game.has_cells:
        described = [position.describe(move) for position, move in played]
        return line | {"plies": [position.text for position in positions[1:]], "said": described}
    plies, last = [], []
    for (before, after), made in zip(pairwise(map(faces, positions)), played, strict=True):
        changed = [cell for cell, was in enumerate(before) if after[cell] != was]
        plies.append([item for cell in changed for item in (cell, _brief(after[cell]))])
        square = landing(*made)
        last.append(_number(game, square) if square else next(iter(changed), None))
    return line | {"plies": plies, "last": last}


def _blunder(game: Game, moves: str, grade: Mapping[str, Any]) -> dict[str, Any]:
    before = Position.parse(game, " ".join(moves.split()[: grade["ply"] - 1]))
    squares = (landing(before, before.index_of(move)) for move in grade["better"])
    return {**grade, "cells": [_number(game, square) for square in filter(None, squares)]}
