"""Taking both sides of a branch, one after the other, and merging what they have done.

Lists, dicts, sets and objects are the real ones, and are really changed. A trail keeps what each
held before, so any earlier moment can be brought back, or merged with the present.
"""

import collections
import copy
import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, NoReturn, TypeVar

from .choices import both, choose, either, maybe, merged_lists, negation
from .formulas import as_table
from .symbols import (
    ABSENT,
    Alike,
    Choice,
    Failure,
    Maybe,
    Symbol,
    Table,
    TooWide,
    Unknown,
    Untraceable,
    Variable,
    is_plain,
)
from .tables import Effort, lift, places_in, relabelled, without_failures

_MOST_CASES = 400
_EFFORT_FOR_A_BRANCH = 4
_ITEMS_OF_A_SET_A_STEP = 8

Box = TypeVar("Box")
Work = Callable[[], Any]
Saved = dict[int, tuple[Any, Any]]  # by a box's id: the box, and a copy of what it held


class Dead(BaseException):
    """No board gets any further on this path."""


class Names(dict[str, Any]):
    """A function's variables. Most are never read again after a branch, so they merge lazily."""

    def read(self, name: str) -> Any:
        if type(value := self[name]) is _Unmerged:
            return value.merged()
        return value


class _Unmerged(Symbol):
    __slots__ = ("parts", "value")

    def __init__(self, *parts: Any) -> None:
        self.parts: tuple[Any, ...] = parts  # the arguments of `choose`

    def merged(self) -> Any:
        if self.parts:
            self.value = choose(*(p.merged() if type(p) is _Unmerged else p for p in self.parts))
            self.parts = ()
        return self.value


class _Frozen:
    """A copy of a list, dict or set, whose methods are pure if it `is_plain`."""

    def __init__(self, box: Any) -> None:
        self.box = _content(box)
        self.is_plain = all(map(is_plain, box.values() if isinstance(box, dict) else box))

    def item(self, key: Any) -> Any:
        return self.box[key]

    def get(self, key: Any, default: Any) -> Any:
        return self.box.get(key, default)

    def holds(self, key: Any) -> bool:
        return key in self.box


@functools.cache
class _Raised:
    """There is one for each kind, so that ways out with the same exception merge."""

    def __init__(self, kind: type[BaseException] | None) -> None:
        self.kind = kind


class Exit(NamedTuple):
    condition: Any
    moment: int
    value: Any


class Region:
    """A call, a loop, one turn of it or a `try`, with the ways out that have been taken so far."""

    __slots__ = ("branches", "depth", "exits", "left")

    def __init__(self, depth: int, branches: int) -> None:
        self.depth, self.branches = depth, branches  # how many of each were open at its start
        self.exits: list[Exit] = []
        self.left: Any = False  # the condition under which any of them was taken


class Paths:
    def __init__(self) -> None:
        self._trail: list[tuple[Any, Any]] = []
        self._moments = [0]  # the length of the trail at each
        self._born: dict[int, int] = {}  # the moment at which each box was made, by its id
        self._saved: dict[int, int] = {}  # likewise, when it was last put on the trail
        self._kept: list[Any] = []  # so that no id is used again
        self._frozen: dict[int, tuple[Any, _Frozen]] = {}
        self._branches: list[Any] = []  # the condition of each that is open
        self._regions: list[Region] = []
        self._known: dict[tuple[Variable, ...], Any] = {}  # conditions that hold here
        self.handlers: list[Region] = []  # the open `try` blocks; the first is arena's own

    # Changing things.

    def made(self, box: Box, along_with: object = None) -> Box:
        """Note that a list, dict or set is new, or as old as something else, and give it back."""
        moment = len(self._moments) if along_with is None else self._born.get(id(along_with), 0)
        self._born[id(box)] = self._saved[id(box)] = moment
        self._kept.append(box)
        return box

    def frozen(self, box: Any) -> Any:
        """Give a copy of a list, dict or set that stays the same until the box changes."""
        if id(box) not in self._frozen:
            self._frozen[id(box)] = box, _Frozen(box)
        return self._frozen[id(box)][1]

    def touch(self, box: Any) -> None:
        """Call this before a list, dict or set is changed."""
        self._frozen.pop(id(box), None)
        if self._saved.get(id(box)) != len(self._moments):
            self._saved[id(box)] = len(self._moments)
            self._trail.append((box, _content(box)))

    def outside_changes(self) -> Iterator[tuple[Any, Any]]:
        """Give each box from before the trace that it has touched, with what it held then."""
        return iter(self._since(0).values())

    def is_new(self, box: Any) -> bool:
        return self._born.get(id(box), 0) > 0

    def watched(self, work: Work) -> tuple[Any, bool]:
        """Do some work, and say too whether it has changed anything older, or may have raised."""
        moment, exits = self._now(), [len(each.exits) for each in self.handlers]
        answer = work()
        has_raised = exits != [len(each.exits) for each in self.handlers]
        return answer, has_raised or bool(self._since(moment))

    @property
    def assumptions(self) -> tuple[Any, ...]:
        return tuple(self._known.values())

    def undo_everything(self) -> None:
        self._go_back(0)

    def _now(self) -> int:
        self._moments.append(len(self._trail))
        return len(self._moments) - 1

    def _since(self, moment: int, until: int | None = None) -> Saved:
        """Give what each box held at a moment, if it was there then and has been touched since."""
        changes = self._trail[self._moments[moment] : until and self._moments[until]]
        born = self._born.get
        return {id(c[0]): c for c in reversed(changes) if born(id(c[0]), 0) <= moment}

    def _go_back(self, moment: int) -> None:
        for box, content in self._since(moment).values():
            self.replace(box, content)

    def replace(self, box: Any, content: Any) -> None:
        self.touch(box)
        box.clear()
        if isinstance(box, list | collections.deque):
            box.extend(content)
        elif isinstance(box, collections.Counter):  # whose own `update` would add
            dict.update(box, content)
        else:
            box.update(content)

    def _merge(self, condition: Any, earlier: Saved) -> None:
        """Make the boxes hold what they held earlier, where the condition holds."""
        for box, content in earlier.values():
            self.replace(box, _merged(condition, content, box))

    # Branches.

    def decided(self, condition: Any) -> Any:
        """Give a condition as a bool, if the way here has settled it."""
        if type(condition) is Unknown:
            raise condition.error
        if type(condition) is Table and (known := self._known.get(condition.variables)) is not None:
            together = both(known, condition)
            return False if together is False else True if together is known else condition
        return condition

    def branch(self, condition: Any, if_so: Work, if_not: Work = lambda: None) -> Any:
        if type(condition) is bool or type(condition := self.decided(condition)) is bool:
            return if_so() if condition else if_not()
        Effort.spend(_EFFORT_FOR_A_BRANCH)
        start, otherwise = self._now(), negation(condition)
        first = self._side(condition, if_so)
        middle = self._now()
        self._go_back(start)
        second = self._side(otherwise, if_not)
        if first is Dead:
            if second is Dead:
                raise Dead
            self._assume(otherwise)
            return second
        if second is Dead:
            self._go_back(middle)
            self._assume(condition)
            return first
        self._merge(condition, self._since(middle))
        return choose(condition, first, second)

    def _side(self, condition: Table, work: Work) -> Any:
        known = self._known
        self._branches.append(condition)
        self._assume(condition)
        try:
            return work()
        except Dead:
            return Dead
        finally:
            self._branches.pop()
            self._known = known

    def _assume(self, condition: Table) -> None:
        before = self._known.get(condition.variables, True)
        self._known = {**self._known, condition.variables: both(before, condition)}

    def split(self, value: Any, work: Callable[[Any], Any]) -> Any:
        """Take a branch for each value that a symbol can have, where only a known one will do."""
        if not isinstance(value, Symbol):
            return work(value)
        if type(value) is Choice:
            works = [functools.partial(self.split_choices, each, work) for each in value.options]
            return self._cases(value.key, works, range(len(works)))
        values = values_of(table := as_table(value))
        if type(table) is not Table or len(values) == 1:
            return work(values[0])
        if len(values) > _MOST_CASES:
            raise TooWide("it needs an index or a key that depends on too many cells")
        works = [functools.partial(work, each) for each in values]
        return self._cases(places_in(table), works, range(len(values)))

    def split_choices(self, value: Any, work: Callable[[Any], Any]) -> Any:
        """Take a branch for each object of a `Choice`. Any other value goes as it is."""
        return self.split(value, work) if type(value) is Choice else work(value)

    def _cases(self, key: Table, works: list[Any], among: range) -> Any:
        if len(among) == 1:
            return works[among[0]]()
        low, high = among[: len(among) // 2], among[len(among) // 2 :]
        is_low = relabelled(key, [place < high[0] for place in key.content.values])
        halves = (functools.partial(self._cases, key, works, half) for half in (low, high))
        return self.branch(is_low, *halves)

    # Ways out: return, break, continue and raise.

    def region(self) -> Region:
        return Region(len(self._regions), len(self._branches))

    def run(self, region: Region, work: Work) -> Any:
        """Do some work, and merge its end with each way out. The earliest that holds is taken."""
        known = self._known
        self._regions.append(region)
        try:
            value = work()
        except Dead:
            if not region.exits:
                raise
            value = Dead
        finally:
            self._regions.pop()
            self._known = known
        earlier: Saved = {}
        until = None
        for condition, moment, own in reversed(region.exits):
            if value is Dead:
                self._go_back(moment)
                value, until = own, None
                continue
            earlier = {k: v for k, v in earlier.items() if self._born.get(k, 0) <= moment}
            earlier |= self._since(moment, until)
            self._merge(condition, earlier)
            value, until = choose(condition, own, value), moment
        return value

    def leave(self, region: Region, value: Any = None) -> NoReturn:
        condition = self.reached_from(region)
        if condition is not False:
            region.exits.append(Exit(condition, self._now(), value))
            region.left = either(region.left, condition)
        raise Dead

    def reached_from(self, region: Region) -> Any:
        """Give the condition under which this point is reached, but for the region's own exits."""
        condition = True
        for branch in self._branches[region.branches :]:
            condition = both(condition, branch)
        for inner in self._regions[region.depth + 1 :]:
            condition = both(condition, negation(inner.left))
        return condition

    def fail(self, kind: type[BaseException] | None) -> NoReturn:
        """Raise an exception in the traced code. None leaves the whole call to the function."""
        self.leave(self.handlers[-1 if kind else 0], _Raised(kind))

    def attempt(self, work: Work, after: Callable[[Failure | None], Any]) -> Any:
        """Do some work, and then go on with each kind of exception that it raises, or with None."""

        def without_its_answer() -> None:
            work()

        outer, region = self.handlers, self.region()
        self.handlers = [*outer, region]
        try:
            outcome = self.run(region, without_its_answer)
        finally:
            self.handlers = outer
        return self.split_choices(outcome, lambda raised: after(raised and Failure(raised.kind)))

    def require(self, condition: Any, kind: type[BaseException] | None) -> None:
        if condition is not True:
            self.branch(condition, lambda: None, lambda: self.fail(kind))

    def checked(self, value: Any) -> Any:
        """Turn the failures among a table's entries into exceptions, and give the rest."""
        if type(value) is Failure:
            self.fail(value.kind)
        if type(value) is Table and value.content.has_failure:
            values = value.content.values
            for failure in dict.fromkeys(v for v in values if type(v) is Failure):
                is_fine = [type(v) is not Failure or v != failure for v in values]
                self.require(relabelled(value, is_fine), failure.kind)
            return without_failures(value)
        return value

    def lifted(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a pure function on values that are known, or that tables can list."""
        return self.checked(lift(function, *map(as_table, arguments)))

    def really(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        """Call a function as it is, on values that it may see."""
        try:
            return function(*arguments, **named)
        except FloatingPointError:
            self.fail(None)
        except RecursionError:
            raise
        except Exception as error:
            if any(f"'{kind.__name__}'" in str(error) for kind in Symbol.__subclasses__()):
                raise Untraceable("a library looks at a value that depends on the board") from None
            self.fail(type(error))


def values_of(table: Any) -> list[Any]:
    """List a table's values. Where only its type is in doubt, any will do for a key."""
    values = table.content.values if type(table) is Table else [table]
    return [value.values[0] if type(value) is Alike else value for value in values]


def is_the_value(table: Any, place: int) -> Any:
    """Give the condition under which a table has one of its values."""
    return type(table) is not Table or lift(operator.eq, places_in(table), place)


def _content(box: Any) -> Any:
    return dict(box) if isinstance(box, dict) else copy.copy(box)


def _merged(condition: Any, then: Any, now: Any) -> Any:
    if isinstance(now, dict):
        merge = _Unmerged if type(now) is Names else choose
        pairs = ((k, then.get(k, ABSENT), dict.get(now, k, ABSENT)) for k in then | dict(now))
        return {key: a if a is b else merge(condition, a, b) for key, a, b in pairs}
    if isinstance(now, set):
        Effort.spend(len(now) // _ITEMS_OF_A_SET_A_STEP)
        gained = (maybe(negation(condition), item) for item in in_order(now - then))
        kept = (maybe(condition, item) for item in in_order(then - now))
        return {*(then & now), *gained, *kept} - {ABSENT}
    return merged_lists(condition, list(then), list(now))


def in_order(items: Any) -> list[Any]:
    """List a set's items, with those that have a guard in the order of their making."""
    return sorted(items, key=lambda item: item.number if type(item) is Maybe else -1)
