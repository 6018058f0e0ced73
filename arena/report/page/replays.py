"""The games that a page carries, as changes to a drawn board. No game is known here by name."""

import contextlib
import functools
import json
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from arena.common.text import abridged, ending
from arena.games import Game, Opening, Position
from arena.games.game import Square
from arena.games.picture import Face, faces, gaps, landing, picture, winning_squares
from arena.model.records import faults_in
from arena.report.answer.wording import FAULTS
from arena.report.grades import games_digest
from arena.report.tables.escape import without_folders
from arena.report.tables.of_run import records

_SHORTEST_DETAIL, _LONGEST_DETAIL = 300, 1500
_DETAIL_BUDGET = 1_000_000
_CUT_BY_RELEASE_0_1 = 4000  # it kept this many characters from the end, from the middle of a word
_DATA_STARTS = '<script type="application/json" id="data">'


class Replays:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._line = functools.cache(functools.partial(_line, game))  # two students share a game

    def data(
        self, games: pd.DataFrame, pairings: pd.DataFrame, graded: Mapping[str, Any] = {}
    ) -> dict[str, Any]:
        """Gather what the page's scripts need to replay some games from `sample_games`."""
        lines = {moves: number for number, moves in enumerate(dict.fromkeys(games["moves"]))}
        logs = [faults_in(log) for log in games["fault_log"]]
        details = _details([fault["detail"] for log in logs for fault in log])
        numbers = {detail: number for number, detail in enumerate(details)}
        entries = []
        for row, log in zip(records(games), logs, strict=True):
            entry = _entry(row) | {"line": lines[row.moves]}
            if log:
                entry["faults"] = [
                    (fault["ply"], fault["seat"], fault["kind"], numbers.get(fault["detail"]))
                    for fault in log
                ]
            if row.id in graded:
                entry["blunder"] = graded[row.id] and _blunder(self.game, row.moves, graded[row.id])
            entries.append(entry)
        held = pairings.loc[sorted(set(games["pairing"]))]
        return {
            "board": _board(self.game),
            "pairings": {
                row.Index: {
                    "agent": row.agent,
                    "opponent": row.opponent,
                    "counts": (row.wins, row.draws, row.losses),
                }
                for row in records(held)
            },
            "opensWith": next(iter([*held.index[held["distinct_games"] > 2], *held.index]), None),
            "bothSides": False,
            "games": entries,
            "lines": list(map(self._line, lines)),
            "details": list(details.values()),
            "faultWords": FAULTS,
        }


def excerpt(detail: str, longest: int = _LONGEST_DETAIL) -> str:
    """Shorten a fault's message, keeping its beginning and its end."""
    cut = ending if len(detail) == _CUT_BY_RELEASE_0_1 else abridged
    return cut(without_folders(detail), longest)


def _details(details: list[str]) -> dict[str, str]:
    """An excerpt of each different message, for as many as there is room for."""
    distinct = list(dict.fromkeys(filter(None, details)))
    longest = min(max(_DETAIL_BUDGET // max(len(distinct), 1), _SHORTEST_DETAIL), _LONGEST_DETAIL)
    return {detail: excerpt(detail, longest) for detail in distinct[: _DETAIL_BUDGET // longest]}


def _entry(row: Any) -> dict[str, Any]:
    return {
        "id": row.id,
        "pairing": row.pairing,
        "agentFirst": row.agent_first,
        "seed": str(row.seed),  # JavaScript would round a large one
        "opening": Opening(row.opening).plies,
        "result": row.result,
        "ending": row.ending,
        "times": row.times,
    }


def _board(game: Game) -> dict[str, Any]:
    """Describe how the game's board is drawn, which is the same in every replay."""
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


def _line(game: Game, moves: str) -> dict[str, Any]:
    """Describe each ply by the cells that it changes, or as text if the game has no cells."""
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


def earlier_data(page: Path, games: pd.DataFrame) -> Any:
    """The replays of a page that is about to be replaced, if they are of the same games."""
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        text = page.read_text(encoding="utf-8")
        data = json.loads(text.partition(_DATA_STARTS)[2].partition("</script>")[0])
        if data["digest"] == games_digest(games):
            return data | {"details": [""] * len(data["details"])}  # they may name a twin's files
    return None
