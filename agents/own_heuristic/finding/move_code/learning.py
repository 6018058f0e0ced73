"""Learning what each variable of the user's objects stands for, from copies taken in games."""

import collections
import contextlib
import enum
import functools
import itertools
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np

from arena.games import BLOCKED, Game, Position

from ...calling import features, rules
from ...calling.features import Feature, features_of
from ...calling.leaf import Leaf, has_gravity, view_of
from ...calling.rules import Lack, Linear, Listed, Node, Parts, Path, Rule
from ..symbols import distinct, is_blank
from .copies import LARGEST, entries

_SHORTEST_TEXT = 3  # that may be a row of cells
_MOST_BITS = 500
_NONE = -(2**40)  # in place of a feature that does not apply
_WHOLE_CELLS = {features.cell, features.movers_cell}
_OF_CELLS = {*_WHOLE_CELLS, features.holds, features.mover_holds}


@functools.lru_cache(maxsize=8192)
def _measured(position: Position) -> np.ndarray[Any, Any]:
    view = view_of(Leaf.of(position, 1, 1), position.game)
    values = (feature.of(view) for feature in _features(position.game))
    return np.array([_NONE if value is None else value for value in values], np.int64)


@functools.cache
def _features(game: Game) -> list[Feature]:
    return list(features_of(game))


class Lesson:
    """The `rule` for some copies of the user's objects, each taken in one position."""

    def __init__(self, copies: Sequence[Any], positions: Sequence[Position]) -> None:
        self._game = game = positions[0].game
        self._features, self.size = _features(game), len(copies)
        self._measures = np.array(list(map(_measured, positions))).T
        self._by_changes: dict[bytes, dict[bytes, list[int]]] = {}
        self._tables: list[Listed] = []
        self.cells: list[int] = []  # in the order of the variables that stand for them
        self._ways: list[tuple[int, Feature]] = []  # in which each cell is shown
        self.explained: set[Path] = set()
        self.unexplained: list[Path] = []
        self.turns: dict[Path, tuple[Any, Any]] = {}
        rule = self._rule(list(copies), np.arange(len(copies)), ())
        self.rule = rule if isinstance(rule, Parts) else Parts(())
        self._complete_the_tables()
        of_cells = self._measures[1 : 1 + game.shape[0] * game.shape[1]]
        self.changing = set(np.flatnonzero((of_cells != of_cells[:, :1]).any(axis=1)).tolist())

    @property
    def has_every_cell(self) -> bool:
        """Whether it tells an empty cell from each player's, wherever a game has changed one."""
        ways = collections.Counter(cell for cell, _ in set(self._ways))
        is_enough = self._game.pieces == "tokens"
        is_sound = not (self._has_a_stray_piece or self._has_a_foreign_blank)
        return is_sound and all(
            ways[cell] > 1 or (ways[cell] and (is_enough or self._is_told_by_one(cell)))
            for cell in self.changing
        )

    @property
    def _has_a_stray_piece(self) -> bool:
        """A program may start with a stone in the centre, which would pass for an empty cell."""
        tables = [each.values for each in self._tables if each.feature.function is features.cell]
        blanks = collections.Counter(repr(table[0]) for table in tables if 0 in table)
        return bool(self._game.lines) and len(blanks) == 2 and min(blanks.values()) == 1

    @property
    def _has_a_foreign_blank(self) -> bool:
        """Where the pieces are of an enum, its spare member is the blank, not a word of arena's."""
        blank, piece, *_ = *self.symbols, None, None
        members: list[Any] = list(type(piece)) if isinstance(piece, enum.Enum) else []
        has_one_to_spare = len(members) > 2
        return has_one_to_spare and type(blank) in (int, str) and blank not in members

    @property
    def has_seen_every_board_won(self) -> bool:
        """Whether each small board was won in some copy, or its winner would seem a constant."""
        pairs = zip(self._features, self._measures, strict=True)
        return all(own.any() for feature, own in pairs if feature.function is features.winner_of)

    def _is_told_by_one(self, cell: int) -> bool:
        has_a_table = any(own == cell and way.function in _WHOLE_CELLS for own, way in self._ways)
        return has_a_table or len(set(self._measures[1 + cell].tolist())) == 2

    @property
    def symbols(self) -> tuple[Any, ...]:
        """What stands for an empty cell and for each player's piece."""
        tables = (each.values for each in self._tables if each.feature.function is features.cell)
        first = next(tables, {})
        return tuple(first[content] for content in range(BLOCKED + 1) if content in first)

    def _rule(self, values: list[Any], rows: Any, path: Path) -> Rule | None:
        """Give None for what never changes."""
        first = values[0]
        if all(_is_same(value, first) for value in values):
            return None
        if Node not in map(type, values):
            return self._for_plain_values(values, rows, path)
        if all(type(value) is Node and value.kind is first.kind for value in values):
            return self._for_containers(values, rows, path)
        return self._for_what_comes_and_goes(values, rows, path)

    def _unexplained(self, path: Path) -> Rule:
        self.unexplained.append(path)
        named = (key for key in reversed(path) if isinstance(key, str))
        return rules.Unexplained(next(named, "the board"))

    def _for_containers(self, nodes: list[Node], rows: Any, path: Path) -> Rule:
        kind, each = nodes[0].kind, list(map(entries, nodes))
        keys = dict.fromkeys(key for own in each for key in own)
        is_regular = all(len(own) == len(keys) for own in each)
        is_sequence = issubclass(kind, list | tuple | np.ndarray | frozenset | collections.deque)
        if kind is list and not is_regular and has_gravity(self._game):
            return self._for_a_pile(each, rows, path)
        if (is_sequence and not is_regular) or len(keys) > LARGEST or kind is frozenset:
            return self._unexplained(path)
        missing = False if kind is set else Lack.ABSENT if issubclass(kind, dict) else None
        before, found = len(self.unexplained), []
        for key in keys:
            if rule := self._rule([own.get(key, missing) for own in each], rows, (*path, key)):
                found.append((key, rule))
        is_all_or_nothing = kind in (np.ndarray, set) or (issubclass(kind, dict) and not is_regular)
        if is_all_or_nothing and len(self.unexplained) > before:
            del self.unexplained[before:]
            return self._unexplained(path)
        is_an_object = not (is_sequence or issubclass(kind, dict | set | ModuleType))
        return Parts(tuple(found), frozenset(keys) if is_an_object else None)

    def _for_a_pile(self, lists: list[dict[int, Any]], rows: Any, path: Path) -> Rule:
        found = []
        for place in range(max(map(len, lists))):
            values = [own.get(place, Lack.ABSENT) for own in lists]
            is_a_cell = Node not in map(type, values) and values[0] is Lack.ABSENT
            if not (rule := self._by_a_feature(values, rows, path) if is_a_cell else None):
                return self._unexplained(path)
            found.append(rule)
        return rules.Pile(tuple(found))

    def _for_what_comes_and_goes(self, values: list[Any], rows: Any, path: Path) -> Rule:
        is_there = np.array([type(value) is Node for value in values])
        others = [value for value in values if type(value) is not Node]
        if not others or not all(_is_same(each, others[0]) for each in others):
            return self._unexplained(path)
        for number in self._candidates(is_there.tolist(), rows):
            measures = self._measures[number, rows]
            when = measures[~is_there][0]
            if ((measures == when) != is_there).all():
                nodes = [value for value in values if type(value) is Node]
                rule = self._rule(nodes, rows[is_there], path) or Parts(())
                self._note(number)
                feature, value = self._features[number], None if when == _NONE else int(when)
                return rules.Sometimes(feature, value, others[0], nodes[0], rule)
        return self._unexplained(path)

    def _for_plain_values(self, values: list[Any], rows: Any, path: Path) -> Rule:
        if rule := self._by_a_feature(values, rows, path):
            return rule
        kinds = set(map(type, values))
        if kinds == {str} and len(set(map(len, values))) == 1 and len(values[0]) >= _SHORTEST_TEXT:
            characters = [Node(list, tuple(range(len(text))), tuple(text)) for text in values]
            return self._for_containers(characters, rows, path)
        are_whole = all(issubclass(kind, int | np.integer) for kind in kinds)
        if are_whole and min(values) >= 0 and (rule := self._by_bits(values, rows)):
            return rule
        if self._game.family == "othello" and (rule := self._without_hints(values, rows, path)):
            return rule
        if self._game.pieces == "tokens":  # a square may say who has been there
            for blank in list(dict.fromkeys(values))[:BLOCKED]:
                self._by_a_feature([_is_same(value, blank) for value in values], rows, ())
        return self._unexplained(path)

    def _without_hints(self, values: list[Any], rows: Any, path: Path) -> Rule | None:
        """Find the rule for a cell in a program that marks the squares on which one can move."""
        kinds = list(dict.fromkeys(values))
        for blank, hint in itertools.permutations(kinds, 2) if len(kinds) <= BLOCKED + 1 else ():
            if is_blank(blank) or not blank:
                plain = [blank if value == hint else value for value in values]
                if rule := self._by_a_feature(plain, rows, path):
                    return rule
        return None

    def _by_bits(self, values: list[Any], rows: Any) -> Rule | None:
        bits, cells, ways = [], len(self.cells), len(self._ways)
        for place in range(min(int(max(values)).bit_length(), _MOST_BITS)):
            column = [int(value) >> place & 1 for value in values]
            is_fixed = len(set(column)) == 1
            rule = rules.Constant(column[0]) if is_fixed else self._by_a_feature(column, rows, ())
            if rule is None:
                del self.cells[cells:], self._ways[ways:]
                return None
            bits.append(rule)
        return rules.Bits(tuple(bits), type(values[-1]))

    def _by_a_feature(self, values: list[Any], rows: Any, path: Path) -> Rule | None:
        """In a short game, several features may fit. The first is taken, and all count as shown."""
        found = None
        for number in self._candidates(values, rows):
            feature, measures = self._features[number], self._measures[number, rows].tolist()
            table = dict(zip(measures, values, strict=True))
            decides = all(map(_is_same, map(table.get, measures), values))
            tells_apart = len(set(map(repr, table.values()))) == len(table)
            rule = _rule_for(feature, table) if decides and tells_apart else None
            if rule:
                self._note(number, is_taken=not found)
            if rule and not found:
                found = rule
                self.explained.add(path)
                self._tables += [rule] if isinstance(rule, Listed) else []
                if feature.function is features.mover and path:
                    self.turns[path] = table[1], table[2]
        return found

    def _note(self, number: int, *, is_taken: bool = True) -> None:
        if (feature := self._features[number]).function in _OF_CELLS:
            if is_taken:
                self.cells.append(feature.arguments[0])
            self._ways.append((feature.arguments[0], feature))

    def _candidates(self, values: list[Any], rows: Any) -> list[int]:
        """List the features that change just when these values do."""
        if (key := rows.tobytes()) not in self._by_changes:
            measures = self._measures[:, rows]
            self._by_changes[key] = collections.defaultdict(list)
            for number, changes in enumerate(measures[:, 1:] != measures[:, :-1]):
                self._by_changes[key][changes.tobytes()].append(number)
        changes = np.array([not _is_same(a, b) for a, b in itertools.pairwise(values)], bool)
        return self._by_changes[key].get(changes.tobytes(), [])

    def _complete_the_tables(self) -> None:
        """A cell that was never seen to hold something holds it as the other cells do."""
        of_a_kind = collections.defaultdict(list)
        for each in self._tables:
            of_a_kind[each.feature.function].append(each.values)
        for tables in of_a_kind.values():
            fullest = sorted(distinct(tables), key=len, reverse=True)
            for table in tables:
                for other in fullest:
                    if all(_is_same(other.get(key, value), value) for key, value in table.items()):
                        table.update(other | table)


def _is_same(a: Any, b: Any) -> bool:
    return a is b or bool(a == b and (type(a) is Node) == (type(b) is Node))


def _rule_for(feature: Feature, table: dict[int, Any]) -> Rule | None:
    if not feature.is_a_number:
        return Listed(feature, table, has_objects=rules.Alias in map(type, table.values()))
    points = sorted((x, y) for x, y in table.items() if x != _NONE)
    if not points or not all(isinstance(y, int | float | np.number) for _, y in points):
        return None
    (x0, y0), (x1, y1) = points[0], points[-1]
    with contextlib.suppress(ValueError, OverflowError):
        slope = (int(y1) - int(y0)) // (x1 - x0) if x1 > x0 else 0
        offset = int(y0) - slope * x0
        is_plain = feature.function not in _OF_CELLS or (slope, offset) == (1, 0)  # as seeds are
        if is_plain and all(y == slope * x + offset for x, y in points):
            return Linear(feature, slope, offset, type(y1), table.get(_NONE))
    return None
