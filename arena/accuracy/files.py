"""The files that grading leaves in a folder."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..experiment.model import Experiment
from ..report import names
from ..report.files import write_csv, write_text
from ..report.ownership import OwnFiles
from ..report.page.accuracy import games_digest
from ..report.style import save
from ..stats.sweeps import short_names
from .judge import RESULT_NAMES, best_moves
from .plot import accuracy_by_move
from .puzzles import Puzzle


def write_table(
    own: OwnFiles, table: pd.DataFrame, marks: pd.DataFrame, experiment: Experiment
) -> None:
    table_file, plot_file = names.ACCURACY
    write_csv(own.claim(table_file), table)
    save(accuracy_by_move(marks, short_names(experiment)), own.claim(plot_file))


def write_page_data(
    own: OwnFiles, table: pd.DataFrame, games: pd.DataFrame, turning_points: dict[str, Any]
) -> None:
    """What `report.page.accuracy` reads."""
    data = {
        "method": table.attrs["method"],
        "game_count": len(games),
        "digest": games_digest(games),
        "agents": table.astype(object).where(table.notna(), None).to_dict("records"),
        "games": turning_points,
    }
    write_text(own.claim(names.GRADED_GAMES), [json.dumps(data, allow_nan=False)])


def write_positions(own: OwnFiles, puzzles: Sequence[Puzzle], marks: pd.DataFrame) -> None:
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
    write_csv(own.claim(names.GRADED_POSITIONS), pd.DataFrame(rows))
