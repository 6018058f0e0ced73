"""The grades that `arena accuracy` leaves in a run folder, for the page to show."""

import hashlib
import json
import logging
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from arena.games import Opening
from arena.model.names import Labels
from arena.stats.accuracy import BLUNDERS
from arena.stats.findings import Findings

from .file_names import ACCURACY_PLOT, GRADED_GAMES
from .old_folders import grades_fit_by_count
from .tables import json_rows
from .tables.table import Table, tabulate

log = logging.getLogger(__name__)

_VIEW = ("agent", "accuracy", "accuracy_interval", "decisions", *BLUNDERS, "moves", "ungraded")
_SHARES = ("accuracy", "accuracy_low", "accuracy_high", "ungraded_share")
_COLUMNS = ("agent", "decisions", "moves", *BLUNDERS, *_SHARES)


class Telling(NamedTuple):
    """One of an agent's most telling blunders."""

    agent: str
    game: str  # its id, if it was played in one
    position: str
    played: str
    better: list[str]
    lines: list[str]  # the sentences about it

    @property
    def ply(self) -> int:
        return Opening(self.position).plies + 1


class Accuracy(NamedTuple):
    agents: pd.DataFrame  # as in accuracy.csv
    method: str
    games: dict[str, Any]  # by id, the move that threw the game away, or None
    telling: list[Telling]
    out_of_date: bool
    picture: bytes | None

    def table(self, labels: Labels, only: str | None = None) -> Table:
        frame = self.agents if only is None else self.agents[self.agents["agent"] == only]
        names = [labels.get(name, name) for name in frame["agent"]]
        return tabulate(frame.assign(agent=names), _VIEW, self.method)


def _games_digest(games: pd.DataFrame) -> str:
    """Make a digest that changes when a game is added, dropped or played with other moves."""
    hashed = hashlib.sha256()
    for name, moves in zip(games["id"], games["moves"], strict=True):
        hashed.update(f"{name} {moves}\n".encode())
    return hashed.hexdigest()


def accuracy_json(
    table: pd.DataFrame, games: pd.DataFrame, turning_points: dict[str, Any], telling: list[Telling]
) -> str:
    """Give the text of the file that `read_accuracy` reads."""
    data = {
        "method": table.attrs["method"],
        "digest": _games_digest(games),
        "agents": json_rows(table),
        "games": turning_points,
        "telling": telling,
    }
    return json.dumps(data, allow_nan=False)


def read_accuracy(folder: Path, findings: Findings) -> Accuracy | None:
    """Read a folder's grades, or give None if it has none for any of these games."""
    games = findings.table
    path, plot = folder / GRADED_GAMES, folder / ACCURACY_PLOT
    if not path.is_file():
        return None
    try:
        graded = json.loads(path.read_text(encoding="utf-8"))
        if not (still_here := games["id"].isin(list(graded["games"])).sum()):
            return None
        if "digest" in graded:
            current = graded["digest"] == _games_digest(games)
        else:
            current = grades_fit_by_count(graded, len(games), still_here)
        agents = pd.DataFrame(graded["agents"])
        return Accuracy(
            agents[list(_COLUMNS)].astype(dict.fromkeys(_SHARES, float)),  # None is NaN
            graded["method"],
            dict(graded["games"]) if current else {},
            [Telling(*each) for each in graded.get("telling", ())] if current else [],
            not current,
            plot.read_bytes() if plot.is_file() else None,
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        log.warning("%s is left out of the page: it holds no grades (%r)", path, error)
        return None
