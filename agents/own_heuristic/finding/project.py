"""What the text of the user's project tells: its functions, its constants and its calls."""

import ast
import collections
import contextlib
import dis
import enum
import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from arena.common.alarm import NeverReturned, stop_after
from arena.common.errors import InputError
from arena.native.fingerprint import names_in
from arena.usercode.definitions import Definitions, NoText, mangled, name_in
from arena.usercode.functions import enclosed_by
from arena.usercode.loading import Loaded
from arena.usercode.source import code_in, parse_leniently, with_its_project

from ...tracing.syntax import is_users
from .changes import Changes, stored_in
from .nearby import nearby_files, related_files
from .passing import Calls, Passed
from .symbols import distinct

_SECONDS_FOR_A_NEIGHBOUR = 10
_DEEPEST_CONSTANT = 3
_LIBRARIES = ("builtins", "numpy", "typing", "collections", "arena.")


class Member(NamedTuple):
    """A function of the user's, and its class if it is a method."""

    function: FunctionType
    owner: type | None = None


class Project:
    def __init__(self, code: Loaded, function: Callable[..., Any]) -> None:
        self.code, self.function = code, function
        self.file = Path(code.source.file) if code.source.file else None
        self._imports_it = functools.cache(self._leads_to_its_file)
        self._take_stock()

    # Its files.

    def _leads_to_its_file(self, file: Path) -> bool:
        return not (self.file and file.is_file()) or self.file in with_its_project(file)

    @functools.cached_property
    def _nearby(self) -> list[Path]:
        return nearby_files(self.file) if self.file else []

    @functools.cached_property
    def related(self) -> list[Path]:
        return related_files(self.file, self._nearby)

    @property
    def unrelated(self) -> list[Path]:
        """The others in its folder. One further off may be another person's, unless it fits."""
        others = [each for each in self._nearby if each not in self.related]
        beside = {each for each in others if self.file and each.is_relative_to(self.file.parent)}
        return [each for each in others if each in beside or self.wanted_from(each) > 1]

    def defined_in(self, file: Path) -> set[str]:
        nodes = ast.walk(self.trees[file])
        return {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}

    def wanted_from(self, file: Path) -> int:
        """Count what a file defines of the names that the heuristic uses and no loaded file has."""
        return len(self.defined_in(file) & self.names_used_by(self.function) - self._by_name.keys())

    @functools.cached_property
    def trees(self) -> dict[Path, ast.Module]:
        return {file: parse_leniently(code_in(file)) for file in self._nearby}

    def neighbour(self, file: Path) -> ModuleType | None:
        """Load one of its other files, unless that fails."""
        with contextlib.suppress(InputError, NeverReturned):
            module: ModuleType = stop_after(_SECONDS_FOR_A_NEIGHBOUR, self.code.neighbour, file)
            self._take_stock()
            return module
        return None

    # Its functions and classes, in the files that are loaded.

    def _take_stock(self) -> None:
        values = [value for each in self.code.namespaces for value in each.values()]
        classes = dict.fromkeys(filter(inspect.isclass, values))
        self.classes = [kind for kind in classes if not kind.__module__.startswith(_LIBRARIES)]
        self.members = list(dict.fromkeys(each for value in values for each in _members_of(value)))
        self._definitions, self._by_name = Definitions(self.code.trees), self._functions_by_name()
        constructors = (each for each, _ in self.members if each.__name__ == "__init__")
        self._set_by_constructors = self.stored_by(constructors)
        self.assigned_to = functools.cache(self._assigned_to)
        self._called_by = functools.cache(self._named_by)

    def reached_from(self, *functions: Any) -> list[FunctionType]:
        """List the functions that these may call, going by names."""
        found = list(dict.fromkeys(filter(None, map(users_function, functions))))
        for function in found:  # which grows
            found += [other for other in self._called_by(function) if other not in found]
        return found

    def searches(self, *functions: Any) -> bool:
        """Say whether any of these may call the heuristic."""
        heuristic = users_function(self.function)
        for function in filter(None, map(users_function, functions)):
            file, reached = function.__code__.co_filename, self.reached_from(function)
            if not self._imports_it(Path(file)):  # then a namesake in another file is not meant
                beside = (each for each in reached if each.__code__.co_filename == file)
                reached = [other for each in beside for other in self._called_by(each)]
            if heuristic in reached:
                return True
        return False

    def _named_by(self, function: FunctionType) -> list[FunctionType]:
        used = list(names_in(function.__code__))
        named = (each for name in used for each in self._by_name.get(name, ()))
        values = (*named, *enclosed_by(function), *map(function.__globals__.get, used))
        return list(dict.fromkeys(filter(None, map(users_function, values))))

    def _functions_by_name(self) -> dict[str, list[Any]]:
        by_name: dict[str, list[Any]] = collections.defaultdict(list)
        for function, owner in self.members:
            holder = function.__qualname__.rpartition(".")[0].rpartition(".")[2] if owner else ""
            by_name[mangled(function.__name__, holder)].append(function)
        for name, member in (each for kind in self.classes for each in vars(kind).items()):
            if isinstance(member, property):
                by_name[name].append(member.fget)
        return by_name

    def names_used_by(self, *functions: Any) -> set[str]:
        return {name for each in self.reached_from(*functions) for name in names_in(each.__code__)}

    def globals_used_by(self, function: Any) -> set[str]:
        steps = (s for each in self.reached_from(function) for s in dis.get_instructions(each))
        return {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}

    def node_of(self, function: FunctionType) -> ast.AST:
        with contextlib.suppress(NoText):
            return self._definitions.of(function.__code__).node
        return ast.Module([], [])

    def nodes_reached(self) -> Iterator[ast.AST]:
        """Give the text of the heuristic and its helpers."""
        for function in self.reached_from(self.function):
            yield from ast.walk(self.node_of(function))

    def others(self) -> list[FunctionType]:
        """List the functions that the heuristic does not call."""
        own = self.reached_from(self.function)
        return [function for function, _ in self.members if function not in own]

    def stored_by(self, functions: Iterable[FunctionType]) -> set[str]:
        """Name the attributes and globals that functions assign, or whose values they change."""
        return set[str]().union(*(stored_in(self.node_of(each)) for each in functions))

    @functools.cached_property
    def changes(self) -> Changes:
        return Changes([self.trees[file] for file in self.related])

    def derived_from(self, function: FunctionType, names: set[str]) -> set[str]:
        """Name the attributes that a function sets, if it does more with these than keep them."""
        nodes, helpers = list(ast.walk(self.node_of(function))), self.reached_from(function)[1:]
        kept = [node.value for node in nodes if isinstance(node, ast.Assign | ast.AnnAssign)]
        read = (node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Load))
        used = {name_in(node) for node in read if node not in kept}
        used.update(name for helper in helpers for name in names_in(helper.__code__))
        return self.stored_by([function, *helpers]) if used & names else set()

    # Its values.

    def values_used_by(self, *functions: Any) -> list[Any]:
        """List the constants in some functions and their helpers, and those that they name."""
        values: list[Any] = []
        for function in self.reached_from(*functions):
            values += _constants_in(function.__code__)
            named = self.named_values(names_in(function.__code__), function.__globals__)
            values += [value for _, value in named]
        for name in sorted(self.names_used_by(*functions) & self._set_by_constructors):
            values += filter(None, self.assigned_to(name))
        return list(_plain_in(values, _DEEPEST_CONSTANT))

    def named_values(self, names: Iterable[str], *more: dict[str, Any]) -> list[tuple[str, Any]]:
        """Give the values that globals and classes' attributes of these names have."""
        holders = [*self.code.namespaces, *more, *map(vars, self.classes)]
        return [(name, each[name]) for name in sorted(names) for each in holders if name in each]

    def _assigned_to(self, name: str) -> list[Any]:
        """List what its functions assign to a global or an attribute; None for all but literals."""
        values: list[Any] = []
        for node in (node for each, _ in self.members for node in ast.walk(self.node_of(each))):
            if isinstance(node, ast.Assign) and name in map(name_in, node.targets):
                values.append(None)
                with contextlib.suppress(ValueError, TypeError):
                    values[-1] = ast.literal_eval(node.value)
        return distinct(values)

    def passed_to(self, name: str, place: int, keyword: str) -> list[Passed]:
        """List the constants that the project's own calls of this name give for one argument."""
        return self.calls.passed_to(name, place, keyword)

    def constants_named(self, name: str) -> list[Any]:
        values = (value for _, value in self.named_values([name]))
        data = (each for each in values if not (callable(each) or hasattr(type(each), "__get__")))
        return [each for each in data if not isinstance(each, ModuleType)]

    @functools.cached_property
    def calls(self) -> Calls:
        files = sorted(self.related, key=lambda each: (each != self.file, "test" in each.name))
        return Calls(map(self.trees.__getitem__, files), self.constants_named)


def _members_of(value: Any) -> list[Member]:
    if inspect.isclass(value):
        return [Member(method, value) for method in methods_of(value)]
    own = users_function(value)
    return [Member(own)] if own else []


def methods_of(kind: type) -> list[FunctionType]:
    members = (member for each in kind.__mro__ for member in vars(each).values())
    return list(filter(None, (users_function(getattr(m, "__func__", m)) for m in members)))


def users_function(value: Any) -> FunctionType | None:
    """Give the plain function behind a method, a cache or Numba's wrapper, if it is the user's."""
    for wrapped in ("__func__", "py_func", "__wrapped__"):
        is_a_call = callable(value) and not inspect.isclass(value)
        if is_a_call and inspect.getattr_static(value, wrapped, None) is not None:
            value = getattr(value, wrapped)
    if type(value) is not FunctionType:
        return None
    file = value.__code__.co_filename
    return value if is_users(file) and not file.startswith(("<string", "<namedtuple")) else None


def _constants_in(code: CodeType) -> list[Any]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_consts, *(value for each in inner for value in _constants_in(each))]


def _plain_in(values: Iterable[Any], depth: int) -> Iterator[Any]:
    for value in values:
        if isinstance(value, enum.Enum | str | int | None):
            yield value
        elif isinstance(value, enum.EnumType):
            yield from value
        elif depth and isinstance(value, dict):
            yield from _plain_in([*value, *value.values()], depth - 1)
        elif depth and isinstance(value, set | frozenset):
            yield from _plain_in(sorted(value, key=str), depth - 1)
        elif depth and isinstance(value, list | tuple):
            yield from _plain_in(value, depth - 1)
