"""Counts that a program keeps as a game goes on, and that arena would leave at rest."""

from types import ModuleType
from typing import Any

from ..calling.reading import Built
from ..calling.replay import Replica
from .move_code.copies import fields_of
from .project import Project
from .symbols import is_among
from .trial import FEW, Trial, are_close

_FIRST_COUNTS, _LATER_COUNTS = (0, 1), (15, 60)


def counters_at_rest(trial: Trial, project: Project) -> list[str]:
    """Name those on which its score depends."""
    counted = project.changes.counted & project.names_used_by(project.function)
    counted -= project.stored_by(project.reached_from(project.function))
    holders = _holders(trial) if counted else []
    return [name for name in sorted(counted) if _matters(name, holders, trial)]


def _holders(trial: Trial) -> list[dict[str, Any]]:
    """Give its globals and its agent's attributes, unless its own move code keeps those."""
    reading, bench = trial.reading, trial.bench
    start = reading.board.driver.start.make if isinstance(reading.board, Replica) else None
    holders = [] if isinstance(start, ModuleType) else bench.found.code.namespaces
    if isinstance(reading.owner, Built) and bench.found.owner and trial.call:
        leaves = (bench.leaf(0)._replace(side=side) for side in (1, 2))
        holders += [fields_of(trial.call.arguments(leaf)[0]) or {} for leaf in leaves]
    return holders


def _matters(name: str, holders: list[dict[str, Any]], trial: Trial) -> bool:
    before = [(each, each[name]) for each in holders if _is_at_rest(each.get(name))]
    if not (before and trial.call):
        return False
    scores, bench = list(trial.scores(FEW)), trial.bench
    try:
        for count in _LATER_COUNTS:
            for holder, value in before:
                holder[name] = [count // len(value)] * len(value) if type(value) is list else count
            later = (bench.score(trial.call, leaf) for leaf in bench.leaves(FEW))
            if not all(map(are_close, scores, later)):
                return True
        return False
    finally:
        for holder, value in before:
            holder[name] = value


def _is_at_rest(value: Any) -> bool:
    """A list, such as the heights of the columns, has the same number everywhere."""
    if type(value) is list:
        return all(type(each) is int for each in value) and len(set(value)) == 1
    return is_among(value, _FIRST_COUNTS)
