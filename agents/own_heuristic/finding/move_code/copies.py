"""Copies of the user's objects, which can be compared; and finding the boards in those objects."""

import collections
import enum
import inspect
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from arena.games import BLOCKED, Game

from ...calling.leaf import has_pits
from ...calling.replay import World, data_in
from ...calling.rules import Alias, Node, Path
from .. import names

LARGEST = 1500  # items; anything larger is no board

_PLAIN = (int, float, str, bytes, type(None), np.generic, enum.Enum)
_NO_DATA = ("arena.", "logging", "threading", "random", "numba")
_DEEPEST, _DEEPEST_PART = 8, 3


class Opaque:
    """In place of what is no data, or is too large to be a board."""


def fields_of(value: Any) -> dict[str, Any] | None:
    """Give the attributes of an object that holds data."""
    if isinstance(value, ModuleType):
        return data_in(value)
    is_code = inspect.isclass(value) or inspect.isroutine(value)
    if is_code or isinstance(value, _PLAIN) or type(value).__module__.startswith(_NO_DATA):
        return None
    if isinstance(own := getattr(value, "__dict__", None), dict):
        return own
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    return {name: getattr(value, name) for name in slots if hasattr(value, name)} or None


def frozen(value: Any, path: Path = (), seen: dict[int, Path] | None = None) -> Any:
    """Copy a value into nested `Node`s. A NaN becomes None, so that it equals itself."""
    if isinstance(value, _PLAIN):
        return value if value == value else None
    seen = {} if seen is None else seen
    if id(value) in seen:
        return Alias(seen[id(value)])
    if isinstance(value, set | frozenset):
        return Node(type(value), frozenset(value), ())
    if isinstance(value, np.ndarray) and value.dtype != object:
        seen[id(value)], items = path, value.ravel().tolist() if value.size <= LARGEST else ()
        return Node(np.ndarray, (value.shape, value.dtype), tuple(map(frozen, items)))
    parts = _parts_of(value)
    if parts is None or len(path) > _DEEPEST or len(parts) > LARGEST:
        return Opaque
    if not isinstance(value, tuple):
        seen[id(value)] = path
    is_named = type(next(iter(parts), 0)) is str
    order = sorted(parts, key=lambda key: _lateness(key, parts[key])) if is_named else parts
    copies = {key: frozen(parts[key], (*path, key), seen) for key in order}
    keys = (value.shape, value.dtype) if isinstance(value, np.ndarray) else tuple(parts)
    return Node(type(value), keys, tuple(copies[key] for key in parts))


def _parts_of(value: Any) -> dict[Any, Any] | None:
    if isinstance(value, np.ndarray):
        return dict(np.ndenumerate(value))
    if isinstance(value, list | tuple | collections.deque):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else fields_of(value)


def _lateness(key: Any, value: Any) -> tuple[bool, bool]:
    """Rank the variable for the turn last, so that it is the alias of a player, not its home."""
    is_passing = isinstance(key, str) and (names.is_the_turn(key) or "inactive" in key)
    return is_passing, isinstance(value, list | np.ndarray) and len(value) > 2


def entries(node: Node) -> dict[Any, Any]:
    if node.kind is np.ndarray:
        return dict(zip(np.ndindex(node.keys[0]), node.parts, strict=False))
    if issubclass(node.kind, set | frozenset):
        return dict.fromkeys(node.keys, True)
    return dict(zip(node.keys, node.parts, strict=True))


def leaves(copy: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if type(copy) is not Node:
        yield path, copy
        return
    for key, part in entries(copy).items():
        yield from leaves(part, (*path, key))


def part_at(copy: Any, path: Path) -> Any:
    for key in path:
        copy = entries(copy).get(key) if type(copy) is Node else None
    return copy


def objects_in(world: World, game: Game) -> dict[Path, Any]:
    """Find the user's objects and whatever may be a board, the outermost first."""
    seen: set[int] = set()

    def inside(members: dict[str, Any], path: Path) -> dict[Path, Any]:
        found = {}
        for key, value in members.items():
            is_of_use = fields_of(value) is not None or may_be_a_board(value, game)
            if is_of_use and id(value) not in seen:
                seen.add(id(value))
                found[*path, key] = value
        for inner, value in list(found.items()) if len(path) < _DEEPEST_PART else ():
            found |= inside(fields_of(value) or {}, inner)
        return found

    return inside(world, ())


def may_be_a_board(value: Any, game: Game) -> bool:
    if game.is_chess:
        return hasattr(value, "move_stack")
    if not isinstance(value, list | tuple | str | dict | np.ndarray):
        return False
    cells = value if isinstance(value, str) else [each for _, each in leaves(frozen(value))]
    size = sum(len(each) if isinstance(each, str) and len(each) > 2 else 1 for each in cells)
    are_bitboards = len(cells) == 2 and all(isinstance(each, int | np.integer) for each in cells)
    least = 2 * (game.shape[1] - 2) if has_pits(game) else game.shape[0] * game.shape[1]
    are_piles = len(value) == game.shape[1] and all(type(each) is list for each in value)
    is_another_kind = are_piles or hasattr(value, "_fields")
    return size >= least or is_another_kind or (are_bitboards and not has_pits(game))


def may_be_a_start(value: Any, game: Game) -> bool:
    """Say whether a value is like a board with few symbols, unlike a table of squares' worth."""
    if not may_be_a_board(value, game):
        return False
    return game.is_chess or len({repr(each) for _, each in leaves(frozen(value))}) <= BLOCKED


def looks_like_a_tally(name: str, value: Any) -> bool:
    """Say whether a variable seems to wait for what a game will put there."""
    if isinstance(value, str):
        items = list(value) if len(value) > 1 else []
    else:
        is_a_box = isinstance(value, list | dict | set | np.ndarray)
        items = [repr(each) for _, each in leaves(frozen(value))] if is_a_box else []
    return len(set(items)) == 1 or names.is_a_count(name)
