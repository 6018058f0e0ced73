"""Gathering the sets of cells that tables use into a few larger ones, such as whole lines.

A changed cell then moves few places, however many tables there are.
"""

import collections
import math
import operator
from collections.abc import Iterable, Iterator, Sequence

from .symbols import Variable
from .tables import Variables

_LONGEST_RUN = 3**8  # entries


def covers_of(used: Iterable[Variables], cells: Sequence[Variable]) -> dict[Variables, Variables]:
    """Give each set of two cells or more its cover."""
    covers: dict[Variables, Variables] = {}
    holding: dict[Variable, list[Variables]] = collections.defaultdict(list)
    for own in sorted((each for each in used if len(each) > 1), key=_largest_first):
        covers[own] = next((each for each in holding[own[0]] if set(each).issuperset(own)), own)
        for cell in own if covers[own] is own else ():
            holding[cell].append(own)

    lengths = collections.Counter(group for cell in cells for group in _bits(cell.groups))
    by_line = collections.defaultdict(list)
    for own in dict.fromkeys(covers.values()):
        if lines := [g for g in _bits(own[0].groups) if all(c.groups >> g & 1 for c in own)]:
            by_line[max(lines, key=lengths.__getitem__)].append(own)
    wider = {own: run for sets in by_line.values() for own, run in _runs(sets).items()}
    return {own: wider.get(cover, cover) for own, cover in covers.items()}


def _runs(sets: list[Variables]) -> dict[Variables, Variables]:
    """Join neighbours along a line, for as long as their table stays small."""
    runs: list[tuple[set[Variable], list[Variables]]] = []
    for own in sorted(sets, key=lambda own: own[0].number):
        if not runs or math.prod(cell.size for cell in runs[-1][0].union(own)) > _LONGEST_RUN:
            runs.append((set(), []))
        runs[-1][0].update(own)
        runs[-1][1].append(own)
    by_number = operator.attrgetter("number")
    return {own: tuple(sorted(cells, key=by_number)) for cells, owns in runs for own in owns}


def _largest_first(variables: Variables) -> tuple[int, ...]:
    return -len(variables), *(variable.number for variable in variables)


def _bits(mask: int) -> Iterator[int]:
    return (bit for bit in range(mask.bit_length()) if mask >> bit & 1)
