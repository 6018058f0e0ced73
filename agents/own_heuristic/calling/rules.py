"""Rules that make the user's own board object stand for any position, by setting its variables.

Each `fill` takes what is there now, and gives what belongs there. It is traced with the function.
"""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from ...tracing.symbols import Unknown, Untraceable
from .features import Feature
from .leaf import View

Path = tuple[Any, ...]  # of keys and attributes' names, from the world


class Lack(enum.Enum):
    ABSENT = enum.auto()  # in place of a key that a dict lacks, or of an item beyond a list's end


class Alias(NamedTuple):
    """An object that is found at another place too."""

    path: Path


class Node(NamedTuple):
    """A copy of a container. `keys` are its keys or attributes, or an array's shape and type."""

    kind: type
    keys: Any
    parts: tuple[Any, ...]


class Rule(Protocol):
    def fill(self, old: Any, view: View) -> Any: ...


@dataclass(frozen=True)
class Constant:
    value: Any

    def fill(self, old: Any, view: View) -> Any:
        return thawed(self.value, view.world)


@dataclass(frozen=True)
class Listed:
    """A value for each of a feature's."""

    feature: Feature
    values: dict[Any, Any]
    has_objects: bool = False

    def fill(self, old: Any, view: View) -> Any:
        value = self.values[self.feature.of(view)]
        return thawed(value, view.world) if self.has_objects else value


@dataclass(frozen=True)
class Linear:
    feature: Feature
    slope: int
    offset: int
    kind: type
    otherwise: Any = None  # where the feature does not apply

    def fill(self, old: Any, view: View) -> Any:
        value = self.feature.of(view)
        return self.otherwise if value is None else self.kind(self.slope * value + self.offset)


@dataclass(frozen=True)
class Bits:
    """A whole number, with a rule for each of its bits."""

    bits: tuple[Rule, ...]  # the lowest first
    kind: type

    def fill(self, old: Any, view: View) -> Any:
        digits = ["01"[rule.fill(0, view)] for rule in reversed(self.bits)]
        return self.kind(int("".join(digits), 2))


@dataclass(frozen=True)
class Sometimes:
    """A container, but for one value of a feature, where a plain value such as None is there."""

    feature: Feature
    when: Any
    otherwise: Any
    example: Node
    rule: Rule

    def fill(self, old: Any, view: View) -> Any:
        if self.feature.of(view) == self.when:
            return self.otherwise
        return self.rule.fill(thawed(self.example, view.world), view)


@dataclass(frozen=True)
class Parts:
    """A container, with a rule for each of its parts that change."""

    rules: tuple[tuple[Any, Rule], ...]
    attributes: frozenset[str] | None = None  # an object's own; any other remembers a position

    def fill(self, old: Any, view: View) -> Any:
        if isinstance(old, tuple | str):
            items = self.fill(list(old), view)
            if isinstance(old, str):
                return "".join(items)
            return tuple(items) if type(old) is tuple else type(old)(*items)
        if isinstance(old, np.ndarray) and not old.flags.writeable:
            old = old.copy()
        for name in list(getattr(old, "__dict__", ())) if self.attributes else ():
            if self.attributes and name not in self.attributes:
                del old.__dict__[name]
        for key, rule in self.rules:
            if isinstance(old, set):
                (old.add if rule.fill(None, view) else old.discard)(key)
            elif isinstance(old, dict):
                old[key] = rule.fill(old.get(key), view)
                if type(rule) is not Unexplained and old[key] is Lack.ABSENT:
                    del old[key]
            elif isinstance(old, list | np.ndarray):
                old[key] = rule.fill(old[key], view)
            else:
                put(old, key, rule.fill(getattr(old, key, None), view))
        return old


@dataclass(frozen=True)
class Pile:
    """A list that grows, such as a column of discs, with a rule for each place."""

    rules: tuple[Rule, ...]

    def fill(self, old: Any, view: View) -> Any:
        items = [rule.fill(None, view) for rule in self.rules]
        return [item for item in items if item is not Lack.ABSENT]


class Unexplained:
    """A variable that changes as no feature does. Whatever looks at it is stopped."""

    def __init__(self, name: str) -> None:
        self.name = name
        error = Untraceable(f"it reads `{self.name}`, which depends on more than the position")
        self._trap = Unknown(error)

    def __reduce__(self) -> tuple[Any, ...]:
        return Unexplained, (self.name,)

    def fill(self, old: Any, view: View) -> Any:
        return self._trap


def follow(world: Any, path: Sequence[Any]) -> Any:
    for key in path:
        is_indexed = isinstance(world, dict | list | tuple | np.ndarray)
        world = world[key] if is_indexed else getattr(world, key)
    return world


def put(owner: Any, key: Any, value: Any) -> None:
    """Set an item, or an attribute even of a frozen dataclass."""
    if isinstance(owner, dict | list):
        owner[key] = value
    elif hasattr(owner, "__dict__") and not isinstance(getattr(type(owner), key, None), property):
        owner.__dict__[key] = value
    else:
        setattr(owner, key, value)


def thawed(value: Any, world: Any) -> Any:
    """Make a new container from its copy."""
    if type(value) is Alias:
        return follow(world, value.path)
    if type(value) is not Node:
        return value
    kind, keys, parts = value.kind, value.keys, [thawed(part, world) for part in value.parts]
    if kind is np.ndarray:
        return np.array(parts, keys[1]).reshape(keys[0])
    if issubclass(kind, dict):
        return dict(zip(keys, parts, strict=True))
    if issubclass(kind, set | frozenset):
        return kind(keys)
    if issubclass(kind, list | tuple):
        return kind(*parts) if hasattr(kind, "_fields") else kind(parts)
    made = object.__new__(kind)
    for key, part in zip(keys, parts, strict=True):
        put(made, key, part)
    return made
