"""All that the run folders of earlier releases need, so that the rest can read them as new ones.

Store format 1 (releases 0.1 and 0.2) lacks some columns of the games. Such a folder is read as it
is, and changed to format 2 only when a run plays in it.
"""

import contextlib
import json
import re
import sqlite3
from typing import Any

import numpy as np
import numpy.typing as npt

from arena.agent.base import Traits
from arena.agent.user_code import Observed
from arena.common.errors import ArenaError
from arena.games import Opening, Position

from .experiment import Checked, Experiment, OpeningSource, Seen, have_run_out, transpositions
from .records import NO_CLOCK

_UNKNOWN_REASON = "?"
_OF_SAMPLED_TABLES = slice(3, 5)  # the fields that `Observed` had for them
_NAME_WITH_OPTIONS = re.compile(r"(.+?)\[([\w.-]+=.*)\]( \(\d+\))?")

_ADDED_COLUMNS = {  # in their order, each with its value in an older game, as SQL
    "reason": f"'{_UNKNOWN_REASON}'",
    "move_log": "''",
    "first_least_left": str(NO_CLOCK),
    "second_least_left": str(NO_CLOCK),
}


def lacking_columns(store: sqlite3.Connection) -> dict[str, str]:
    """Give the columns that a store's games lack, each with what to select in its place."""
    present = {name for _, name, *_ in store.execute("PRAGMA table_info(games)")}
    return {name: value for name, value in _ADDED_COLUMNS.items() if name not in present}


def add_lacking_columns(store: sqlite3.Connection, version: int) -> None:
    if lacking := lacking_columns(store).items():
        added = (f"ALTER TABLE games ADD {name} NOT NULL DEFAULT {sql};" for name, sql in lacking)
        store.executescript(f"BEGIN; {''.join(added)} PRAGMA user_version = {version}; COMMIT;")


def read_experiment(text: str) -> Experiment:
    """Read a stored experiment, whichever release wrote it."""
    stored = json.loads(text)
    opponents, missing = stored.get("opponents", ()), stored.get("missing", {}).values()
    for agent in (*stored["agents"], *opponents, *missing):
        if "traits" not in agent:
            agent["family_parts"] = _parts_of(agent["family"])
            _group_fields(agent)
        if len(observed := agent["seen"].get("observed", ())) not in (0, len(Observed._fields)):
            del observed[_OF_SAMPLED_TABLES]
    stored.setdefault("keeps_every_game", bool(stored.get("until")))
    if source := stored.get("source"):
        is_census = not source.get("book") and have_run_out(stored["seeds"], stored["openings"])
        source.setdefault("is_census", is_census)
        return Experiment.model_validate(stored)

    # Release 0.1 kept neither where the openings came from, nor which agents a glob had found.
    for opponent in opponents:
        opponent["is_submission"] = bool(opponent.get("files"))
    experiment = Experiment.model_validate(stored | {"source": {}})
    with contextlib.suppress(ArenaError):  # its game may no longer be installed
        game, openings = experiment.find_game(), map(Opening, dict.fromkeys(experiment.openings))
        source = OpeningSource(transpositions=transpositions(o.position(game) for o in openings))
        return experiment.model_copy(update={"source": source})
    return experiment


def is_from_before_0_3(experiment: Experiment) -> bool:
    """Say whether a release played it that saw less of what agents read, and stopped elsewhere."""
    return experiment.versions.get("arena", "").startswith(("0.1.", "0.2."))


def is_in_doubt(reason: str, fault_log: str) -> bool:
    """Say whether a game has a crash that arena itself may have caused, before release 0.3."""
    return reason == _UNKNOWN_REASON and '"kind": "crash"' in fault_log


def work_out_reasons(experiment: Experiment, games: npt.NDArray[np.void]) -> None:
    """Fill in the `reason` of games of format 1, whose longest draws may have been cut off."""
    unknown = games["reason"] == _UNKNOWN_REASON
    games["reason"][unknown] = ""
    longest_draws = (games["result"] == "draw") & (games["plies"] == games["plies"].max(initial=0))
    if experiment.game_files and len(rows := np.flatnonzero(unknown & longest_draws)):
        with contextlib.suppress(ArenaError):  # its file may be gone
            game = experiment.find_game()
            for row in rows if games["plies"][rows[0]] == game.max_plies else ():
                if Position.parse(game, games["moves"][row]).is_cut_off:
                    games["reason"][row] = "move_cap"


def _group_fields(agent: dict[str, Any]) -> None:
    """Sort an agent's fields into its three records. They were once all side by side."""
    agent["runs_as"] = "program" if agent.pop("outside", False) else "plug-in"
    groups = {"traits": Traits._fields, "seen": Seen.model_fields, "checked": Checked.model_fields}
    for group, fields in groups.items():
        agent[group] = {field: agent.pop(field) for field in fields if field in agent}


def _parts_of(name: str) -> dict[str, Any] | None:
    """Take apart a name such as `minimax[depth=4]`, which was once stored only as text."""
    if not (found := _NAME_WITH_OPTIONS.fullmatch(name)):
        return None
    options = re.split(r",(?=[\w.-]+=)", found[2])
    return {"base": found[1], "options": dict(option.split("=", 1) for option in options)}
