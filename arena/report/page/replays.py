"""The games that a page carries, as changes to a drawn board. No game is known here by name."""

import functools
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from arena.common.text import abridged
from arena.games import Game, Opening, Position
from arena.games.game import Square
from arena.games.narration import VERDICTS, effect_of, how_it_ended
from arena.games.picture import Face, faces, gaps, landing, picture, winning_squares
from arena.model.records import faults_in
from arena.report.escape import without_folders
from arena.report.grades import Telling
from arena.report.tables import records
from arena.report.wording import FAULTS
from arena.stats.pairs import agent_points

from .figurines import outlines

_SHORTEST_DETAIL, _LONGEST_DETAIL = 300, 1500
_DETAIL_BUDGET = 1_000_000
_CELLS_DRAWN = 600_000  # over all plies of all games: about half a second of work
_CELLS_FOR_RULES = 100  # what a ply of rules that run as Python costs at least
_MOST_GAMES = 4000
_SAME_GAME = [
    "pairing",
    "agent_first",
    "moves",
    "result",
    "ending",
    "first_faults",
    "second_faults",
]


class Replays:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._line = functools.cache(functools.partial(_line, game))  # two students share a game

    def data(
        self,
        games: pd.DataFrame,
        pairings: pd.DataFrame,
        graded: Mapping[str, Any],
        blunders: Iterable[Telling],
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
            "opensWith": str(next(iter(held.index), "")),
            "bothSides": False,
            "games": entries,
            "lines": list(map(self._line, lines)),
            "details": list(details.values()),
            "faultWords": FAULTS,
            "blunders": [_diagram(self.game, each) for each in blunders],
        }


def excerpt(detail: str, longest: int = _LONGEST_DETAIL) -> str:
    """Shorten a fault's message, keeping its beginning and its end."""
    return abridged(without_folders(detail), longest)


def _details(details: list[str]) -> dict[str, str]:
    """Give an excerpt of each different message, for as many as there is room for."""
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
        **({"verdict": VERDICTS[row.reason]} if row.reason in VERDICTS else {}),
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
        **({"figurines": outlines()} if game.pieces == "chessmen" else {}),
    }


def _brief(face: Face) -> int | str | tuple[Any, ...]:
    return face.letter or (face[:3] if face.label or face.owner else face.content)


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
        "effects": {ply: text for ply, made in enumerate(played, 1) if (text := effect_of(*made))},
        "end": how_it_ended(positions[-1], "{loser}") if positions[-1].is_over else "",
    }
    if positions[0].origin:
        line["start"] = list(map(_brief, faces(positions[0])))
    if any(words := [position.words_for(move) for position, move in played]):
        line["said"] = words
    if not game.has_cells:
        return line | {"plies": [position.text for position in positions[1:]]}
    plies, last = [], []
    for (before, after), made in zip(pairwise(map(faces, positions)), played, strict=True):
        changed = [cell for cell, was in enumerate(before) if after[cell] != was]
        plies.append([item for cell in changed for item in (cell, _brief(after[cell]))])
        square = landing(*made)
        last.append(_number(game, square) if square else next(iter(changed), None))
    return line | {"plies": plies, "last": last}


def _blunder(game: Game, moves: str, grade: Mapping[str, Any]) -> dict[str, Any]:
    before = Position.parse(game, moves).line()[grade["ply"] - 1]
    played, *better = (
        before.words_for(before.index_of(m)) or m for m in (grade["played"], *grade["better"])
    )
    return {**grade, "played": played, "better": better, "cells": _cells(before, grade["better"])}


def _diagram(game: Game, blunder: Telling) -> dict[str, Any]:
    """Describe the board before a blunder, with the cells of the move and of the right ones."""
    before = Position.parse(game, blunder.position)
    if not game.has_cells:
        return {"text": before.text}
    return {
        "cells": list(map(_brief, faces(before))),
        "mover": before.to_move,
        "mistake": next(iter(_cells(before, [blunder.played])), None),
        "better": _cells(before, blunder.better),
    }


def _cells(position: Position, moves: Iterable[str]) -> list[int]:
    game = position.game
    squares = (landing(position, position.index_of(move)) for move in moves if game.has_cells)
    return [_number(game, square) for square in filter(None, squares)]


def sample_games(
    games: pd.DataFrame,
    game: Game,
    required: Collection[str],
    graded: Mapping[str, Any],
    share: float = 1,
) -> pd.DataFrame:
    """Choose games to fill a `share` of a page's room, each with the `times` it was played.

    Each pairing's wins, draws and losses get equal room, and one game at least. In it, the games
    with a fault or a `graded` blunder take turns with the others, each from the lowest seed.
    """
    if games.empty:
        return games.assign(times=0)
    games = _without_repeats(games, required)
    thrown_away = {name for name, blunder in graded.items() if blunder}
    is_plain = (games["fault_log"] == "") & ~games["id"].isin(thrown_away)
    result = games.groupby([games["pairing"], agent_points(games)]).ngroup()
    turn = 2 * games.groupby([result, is_plain]).cumcount() + is_plain
    rank = turn.groupby(result).rank(method="first").to_numpy(int)

    games_up_to_rank = np.cumsum(np.bincount(rank))[1:]
    last_rank = max(int((games_up_to_rank <= share * _room(games, game)).sum()), 1)
    return games[(rank <= last_rank) | games["id"].isin(required)]


def _without_repeats(games: pd.DataFrame, required: Collection[str]) -> pd.DataFrame:
    """Keep one of each set of identical games: a required one, or else the first."""
    same = games.groupby(_SAME_GAME, sort=False).ngroup()
    is_required = games["id"].isin(required)
    is_kept = is_required | ~(same.duplicated() | same.isin(same[is_required]))
    return games[is_kept].assign(times=np.bincount(same)[same[is_kept]])


def _room(games: pd.DataFrame, game: Game) -> float:
    """Estimate how many games like these a page has room for."""
    cells = len(game.squares()) or len(Position.parse(game).text)
    has_slow_rules = game.is_external or game.is_chess
    cells_a_game = max(games["plies"].mean(), 1) * max(cells, has_slow_rules * _CELLS_FOR_RULES)
    return float(min(_CELLS_DRAWN / cells_a_game, _MOST_GAMES))
