"""What the run folders of earlier releases need, so that the rest can read them as new ones."""

import re
from typing import Any

from arena.agent.base import Traits

from .experiment import Checked, Experiment, Seen

_NAME_WITH_OPTIONS = re.compile(r"(.+?)\[([\w.-]+=.*)\]( \(\d+\))?")


def upgrade_experiment(stored: dict[str, Any]) -> None:
    """Fill in what a stored experiment's JSON lacks, if an earlier release wrote it."""
    missing = stored.get("missing", {}).values()
    for agent in (*stored["agents"], *stored.get("opponents", ()), *missing):
        if "family_parts" not in agent:
            agent["family_parts"] = _parts_of(agent["family"])
        if "traits" not in agent:
            _group_fields(agent)


def was_watched(experiment: Experiment) -> bool:
    """Say whether its run saw all that agents read. Releases before 0.3 saw less."""
    return not experiment.versions.get("arena", "").startswith(("0.1.", "0.2."))


def _group_fields(agent: dict[str, Any]) -> None:
    """Sort an agent's fields into its three records, which were once all side by side."""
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
