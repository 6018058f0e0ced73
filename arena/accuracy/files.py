"""The files that grading leaves in a folder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..experiment.model import Experiment
from ..report.files import write_csv, write_text
from ..report.style import save
from ..stats.sweeps import short_names
from .judge import RESULT_NAMES, best_moves
from .plot import accuracy_by_move
from .puzzles import Puzzle


def write_table(
    folder: Path, table: pd.DataFrame, marks: pd.DataFrame, experiment: Experiment
) -> None:
    write_csv(folder / "accuracy.csv", table)
    plot = accuracy_by_move(marks, short_names(experiment))
    save(plot, folder / "plots" / "accuracy_by_move.png")


def write_page_data(
    folder: Path, table: pd.DataFrame, game_count: int, turning_points: dict[str, Any]
) -> None:
    """What `report.page.accuracy` reads."""
    data = {
        "method": table.attrs["method"],
        "game_count": game_count,
        "agents": table.astype(object).where(table.notna(), None).to_dict("records"),
        "games": turning_points,
    }
    write_text(folder / "accuracy.json", [json.dumps(data, allow_nan=False)])


def write_positions(folder: Path, puzzles: Sequence[Puzzle], marks: pd.DataFrame) -> None:
    missed = marks[~marks["kept"]].groupby("group")["agent"].agg("; ".join)
    rows = [
        {
            "position": str(position),
            "result": RESULT_NAMES[max(results.values())],
            "best_moves": " ".join(position.game.move_texts[move] for move in best_moves(results)),
            "missed_by": missed.get(number, ""),
        }
        for number, (position, results) in enumerate(puzzles)
    ]
    write_csv(folder / "positions.csv", pd.DataFrame(rows))
