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


class Counters:
    """A program's counters, noted before any move code is tried, since that may change them."""

    def __init__(self, project: Project) -> None:
        self._project = project
        held = (each for namespace in project.code.namespaces for each in namespace.items())
        self._globals_at_rest = {name for name, value in held if _is_at_rest(value)}

    def at_rest(self, trial: Trial) -> list[str]:
        """Name the counters that would stay at rest, though the score depends on them."""
        project = self._project
        counted = project.changes.counted & project.names_used_by(project.function)
        counted -= project.stored_by(project.reached_from(project.function))
        return [
            each for each in sorted(counted) if _matters(each, self._holding(each, trial), trial)
        ]

    def _holding(self, name: str, trial: Trial) -> list[dict[str, Any]]:
        """Give the globals and the agent's attributes, unless its own move code keeps those."""
        reading, bench, holders = trial.reading, trial.bench, []
        start = reading.board.driver.start.make if isinstance(reading.board, Replica) else None
        if name in self._globals_at_rest and not isinstance(start, ModuleType):
            holders += [each for each in bench.found.code.namespaces if name in each]
        if isinstance(reading.owner, Built) and bench.found.owner and trial.call:
            leaves = (bench.leaf(0)._replace(side=side) for side in (1, 2))
            agents = (fields_of(trial.call.arguments(leaf)[0]) or {} for leaf in leaves)
            holders += [each for each in agents if _is_at_rest(each.get(name))]
        return holders


def _matters(name: str, holders: list[dict[str, Any]], trial: Trial) -> bool:
    before = [(each, each[name]) for each in holders]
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
    """Say whether a value is 0 or 1, or a list of one number, such as the columns' heights."""
    if type(value) is list:
        return all(type(each) is int for each in value) and len(set(value)) == 1
    return is_among(value, _FIRST_COUNTS)
