"""Finding stored games by who played them and how they went."""

from dataclasses import asdict, dataclass
from typing import get_args

import pandas as pd

from arena.common.errors import InputError
from arena.common.text import find, pick, plural
from arena.model.experiment import Experiment
from arena.model.names import Labels, agent_labels
from arena.model.records import SEATS, Ending
from arena.report.tables.table import Table

_RESULTS = ("win", "loss", "draw", *SEATS)
_OTHER_WORDS = {"won": "win", "lost": "loss", "lose": "loss", "drawn": "draw"}
_LISTED = ("id", "first", "second", "seed", "result", "ending", "plies")


@dataclass(frozen=True, kw_only=True)
class Wanted:
    agent: str | None = None
    opponent: str | None = None
    seed: int | None = None
    result: str | None = None
    ending: str | None = None
    id: str | None = None


def matching(experiment: Experiment, games: pd.DataFrame, wanted: Wanted) -> pd.DataFrame:
    """Select the games that meet every wish, in the order of games.csv, or raise an error."""
    fits = _fits_from("first", experiment, games, wanted)
    fits |= _fits_from("second", experiment, games, wanted)
    if wanted.seed is not None:
        fits &= games["seed"] == wanted.seed
    if wanted.ending is not None:
        fits &= games["ending"] == pick("ending", wanted.ending, get_args(Ending))
    if wanted.id is not None:
        fits &= games["id"] == wanted.id.strip().lower()
    if games.empty:
        raise InputError("this run has no game yet")
    if not fits.any():
        flags = " ".join(f"--{k} {v}" for k, v in asdict(wanted).items() if v is not None)
        raise InputError(
            f"no game matches {flags}; --list alone shows the run's {plural(len(games), 'game')}"
        )
    return games[fits]


def _fits_from(
    seat: str, experiment: Experiment, games: pd.DataFrame, wanted: Wanted
) -> "pd.Series[bool]":
    """Mark the games that fit when the side that the user asks about has this seat."""
    other = SEATS[1 - SEATS.index(seat)]
    fits = pd.Series(True, games.index)
    for column, name in ((seat, wanted.agent), (other, wanted.opponent)):
        if name is not None:
            fits &= games[column].isin(_named(experiment, name))
    if wanted.result is None:
        return fits
    result = pick("result", _OTHER_WORDS.get(wanted.result.lower(), wanted.result), _RESULTS)
    if result in ("win", "loss") and wanted.agent is None and wanted.opponent is None:
        if not experiment.opponents:
            raise InputError(f"whose {result}? Add --agent NAME")
        fits &= games["agent_first"] == (seat == "first")
    return fits & (games["result"] == {"win": seat, "loss": other}.get(result, result))


def _named(experiment: Experiment, name: str) -> list[str]:
    """Find the agent of this name or label, or every variant of a swept one."""
    specs = experiment.entrants
    if exact := find(name, (spec.name for spec in specs)):
        return [exact]
    labels = agent_labels(experiment)
    found = pick("agent", name, [*(s.family for s in specs), *(labels[s.name] for s in specs)])
    family = [spec.name for spec in specs if spec.family == found]
    return family or [spec.name for spec in specs if labels[spec.name] == found]


def listing(games: pd.DataFrame, labels: Labels) -> str:
    """Make a table of games, numbered as `--number` counts them."""
    games = games.assign(**{seat: games[seat].map(labels) for seat in SEATS})
    numbered = enumerate(games[list(_LISTED)].to_numpy(), 1)
    rows = [[str(number), *map(str, game)] for number, game in numbered]
    header = ("number", *_LISTED)
    return "".join(Table("", header, rows, names=len(header)).terminal()).rstrip()
