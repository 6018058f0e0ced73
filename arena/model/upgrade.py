"""What the run folders of earlier releases need, so that the rest can read them as new ones."""

import re
from typing import Any

_NAME_WITH_OPTIONS = re.compile(r"(.+?)\[([\w.-]+=.*)\]( \(\d+\))?")


def upgrade_experiment(stored: dict[str, Any]) -> None:
    """Fill in what a stored experiment's JSON lacks, if an earlier release wrote it."""
    missing = stored.get("missing", {}).values()
    for agent in (*stored["agents"], *stored.get("opponents", ()), *missing):
        if "family_parts" not in agent:
            agent["family_parts"] = _parts_of(agent["family"])


def _parts_of(name: str) -> dict[str, Any] | None:
    """Take apart a name such as `minimax[depth=4]`, which was once stored only as text."""
    if not (found := _NAME_WITH_OPTIONS.fullmatch(name)):
        return None
    options = re.split(r",(?=[\w.-]+=)", found[2])
    return {"base": found[1], "options": dict(option.split("=", 1) for option in options)}
