"""What the text of the user's project tells: its functions, its constants and its calls."""

import ast
import collections
import contextlib
import enum
import functools
import inspect
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from arena.common.alarm import NeverReturned, stop_after
from arena.common.errors import InputError
from arena.native.fingerprint import names_in
from arena.usercode.definitions import Definitions, NoText
from arena.usercode.files import is_library
from arena.usercode.loading import Loaded
from arena.usercode.source import FOLDERS_TO_A_PROJECT, parse_leniently, with_its_project

_MOST_FILES, _LARGEST_FILE = 150, 300_000
_SECONDS_FOR_A_NEIGHBOUR = 10
_MARKS_OF_A_ROOT = (
    ".git",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "README.md",
    "main.py",
)
_CHANGING = {"append", "extend", "add", "remove", "pop", "insert", "update", "clear", "discard"}


class Member(NamedTuple):
    """A function of the user's, and its class if it is a method."""

    function: FunctionType
    owner: type | None = None


def nearby_files(file: Path) -> list[Path]:
    """List the Python files of the project that holds a file, the nearest first."""
    folders = file.parents[: 1 + FOLDERS_TO_A_PROJECT]
    imported = with_its_project(file)
    top = next(
        f for f in (*folders, file.parents[-1]) if all(each.is_relative_to(f) for each in imported)
    )
    for folder in folders:
        is_a_package = (folder / "__init__.py").exists()
        if folder == top and is_a_package and folder != folders[-1]:
            top = folder.parent
    if not any((top / mark).exists() for mark in _MARKS_OF_A_ROOT):
        above = (
            f
            for f in folders
            if top.is_relative_to(f) and f not in (Path.home(), *Path.home().parents)
        )
        top = next((f for f in above if any((f / mark).exists() for mark in _MARKS_OF_A_ROOT)), top)
    found = list(itertools.islice(_files_under(top), _MOST_FILES))
    return sorted(
        {*found, *imported}, key=lambda each: (len(Path(os.path.relpath(each, file)).parts), each)
    )


def _files_under(top: Path) -> Iterator[Path]:
    waiting = collections.deque([top])
    for _ in range(_MOST_FILES):
        with contextlib.suppress(OSError, IndexError):
            for path in sorted(waiting.popleft().iterdir()):
                if (
                    path.is_dir()
                    and not path.name.startswith((".", "__"))
                    and not path.is_symlink()
                ):
                    waiting += [] if (path / "pyvenv.cfg").exists() or is_library(path) else [path]
                elif (
                    path.suffix == ".py" and path.is_file() and path.stat().st_size < _LARGEST_FILE
                ):
                    yield path


class Project:
    def __init__(self, code: Loaded, function: Callable[..., Any]) -> None:
        self.code, self.function = code, function
        self.file = Path(code.source.file) if code.source.file else None

    # Its files.

    @functools.cached_property
    def _nearby(self) -> list[Path]:
        return nearby_files(self.file) if self.file else []

    @functools.cached_property
    def related(self) -> list[Path]:
        """The files of each program that imports the heuristic's."""
        programs = (with_its_project(each) for each in self._nearby)
        together = {each for program in programs if self.file in program for each in program}
        return [each for each in self._nearby if each in together]

    @property
    def unrelated(self) -> list[Path]:
        return [each for each in self._nearby if each not in self.related]

    @functools.cached_property
    def trees(self) -> dict[Path, ast.Module]:
        return {file: parse_leniently(file.read_bytes()) for file in self._nearby}

    def neighbour(self, file: Path) -> ModuleType | None:
        with contextlib.suppress(InputError, NeverReturned):
            return stop_after(_SECONDS_FOR_A_NEIGHBOUR, self.code.neighbour, file)  # type: ignore[no-any-return]
        return None

    # Its functions.

    def members(self, namespace: dict[str, Any]) -> list[Member]:
        """List the user's functions in a module, and the methods of the classes there."""
        found = []
        for value in list(namespace.values()):
            if inspect.isclass(value):
                methods = (
                    getattr(m, "__func__", m) for kind in value.__mro__ for m in vars(kind).values()
                )
                found += [Member(plain, value) for m in methods if (plain := users_function(m))]
            elif plain := users_function(value):
                found.append(Member(plain))
        return found

    def reached_from(self, *functions: Any) -> list[FunctionType]:
        """List the functions that these may call, going by names."""
        by_name = self._by_name(len(self.code.modules))
        found = dict.fromkeys(filter(None, map(users_function, functions)))
        for function in (waiting := list(found)):  # which grows
            cells = (cell.cell_contents for cell in function.__closure__ or () if _is_set(cell))
            named = (f for name in names_in(function.__code__) for f in by_name.get(name, ()))
            local = (function.__globals__.get(name) for name in names_in(function.__code__))
            for other in filter(None, map(users_function, (*named, *cells, *local))):
                waiting += [] if other in found else [other]
                found[other] = None
        return list(found)

    @functools.lru_cache(maxsize=1)  # noqa: B019
    def _by_name(self, modules: int) -> dict[str, list[FunctionType]]:
        by_name = collections.defaultdict(list)
        for namespace in self.code.namespaces:
            for function, owner in self.members(namespace):
                name = function.__name__
                if owner and name.startswith("__") and not name.endswith("__"):
                    name = f"_{function.__qualname__.split('.')[-2].lstrip('_')}{name}"
                by_name[name].append(function)
            for kind in filter(inspect.isclass, list(namespace.values())):
                for name, member in vars(kind).items():
                    by_name[name] += [member.fget] if isinstance(member, property) else []  # type: ignore[list-item]
        return by_name

    def names_used_by(self, *functions: Any) -> set[str]:
        return {name for each in self.reached_from(*functions) for name in names_in(each.__code__)}

    def node_of(self, function: FunctionType) -> ast.AST:
        with contextlib.suppress(NoText):
            return Definitions(self.code.trees).of(function.__code__).node
        return ast.Module([], [])

    def stored_by(self, functions: Iterable[FunctionType]) -> set[str]:
        return set[str]().union(*(stored_in(self.node_of(each)) for each in functions))

    def derived_from(self, function: FunctionType, names: set[str]) -> set[str]:
        """Name the attributes that a function sets, if it does more with these than to keep them."""
        node = self.node_of(function)
        kept = {
            id(each.value)
            for each in ast.walk(node)
            if isinstance(each, ast.Assign | ast.AnnAssign)
        }
        uses = (n for n in ast.walk(node) if isinstance(getattr(n, "ctx", None), ast.Load))
        is_used = any(
            getattr(n, "id", getattr(n, "attr", "")) in names and id(n) not in kept for n in uses
        )
        helpers = self.reached_from(function)[1:]
        is_read = any(not names.isdisjoint(names_in(each.__code__)) for each in helpers)
        return self.stored_by([function, *helpers]) if is_used or is_read else set()

    # Its values.

    def values_used_by(self, *functions: Any) -> list[Any]:
        """List the constants in some functions and their helpers, and those that they name."""
        reached, values = self.reached_from(*functions), list[Any]()
        holders = [*self.code.namespaces, *(f.__globals__ for f in reached)]
        holders += [
            dict(vars(k)) for each in holders for k in list(each.values()) if _is_users_class(k)
        ]
        for function in reached:
            values += _constants_in(function.__code__)
            values += [
                each[name]
                for name in names_in(function.__code__)
                for each in holders
                if name in each
            ]
        return list(_plain_in(values, depth=3))

    def named_values(self, names: Iterable[str]) -> Iterator[tuple[str, Any]]:
        """Give the values that globals and classes' attributes of these names have."""
        holders = list(self.code.namespaces)
        holders += [
            dict(vars(k)) for each in holders for k in list(each.values()) if _is_users_class(k)
        ]
        return ((name, each[name]) for name in sorted(names) for each in holders if name in each)

    def passed_to(self, name: str, place: int, keyword: str) -> list[Any]:
        """List the constants that the project's own calls of this name give for one argument."""
        values: dict[str, Any] = {}
        for call in self._calls.get(name, ()):
            given = [k.value for k in call.keywords if k.arg == keyword] or call.args[
                place : place + 1
            ]
            for expression in given:
                with contextlib.suppress(ValueError, TypeError, SyntaxError):
                    known = getattr(expression, "id", getattr(expression, "attr", ""))
                    value = ast.literal_eval(self._assigned.get(known, expression))
                    values[repr(value)] = value
        return list(values.values())

    @functools.cached_property
    def _calls(self) -> dict[str, list[ast.Call]]:
        calls = collections.defaultdict(list)
        for file in sorted(
            self.trees, key=lambda each: ("test" in each.name, each not in self.related)
        ):
            for node in ast.walk(self.trees[file]):
                if isinstance(node, ast.Call):
                    calls[getattr(node.func, "id", getattr(node.func, "attr", ""))].append(node)
        return calls

    @functools.cached_property
    def _assigned(self) -> dict[str, ast.expr]:
        statements = (each for file in reversed(self.related) for each in self.trees[file].body)
        assignments = (each for each in statements if isinstance(each, ast.Assign))
        return {getattr(each.targets[0], "id", "?"): each.value for each in assignments}


def users_function(value: Any) -> FunctionType | None:
    """Give the plain function behind a method, a cache or Numba's wrapper, if it is the user's."""
    for wrapped in ("__func__", "py_func", "__wrapped__"):
        if callable(value) and not inspect.isclass(value) and _is_wrapper(value, wrapped):
            value = getattr(value, wrapped)
    is_plain = type(value) is FunctionType and not value.__code__.co_filename.startswith(
        ("<frozen", "<string", "<namedtuple")
    )
    return value if is_plain and not is_library(Path(value.__code__.co_filename)) else None


def _is_wrapper(value: Any, attribute: str) -> bool:
    return inspect.getattr_static(value, attribute, None) is not None


def _is_users_class(value: Any) -> bool:
    if not inspect.isclass(value):
        return False
    return not value.__module__.startswith(("builtins", "numpy", "typing", "collections", "arena."))


def _is_set(cell: Any) -> bool:
    return "empty" not in repr(cell)


def stored_in(code: ast.AST) -> set[str]:
    """Name the attributes and globals that code assigns, or whose values it changes."""
    stored = set()
    for node in ast.walk(code):
        is_changed = isinstance(node, ast.Attribute) and node.attr in _CHANGING
        if is_changed or isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            holder = node.value if is_changed else node  # type: ignore[attr-defined]
            while isinstance(holder, ast.Subscript):
                holder = holder.value
            if isinstance(holder, ast.Attribute) or (
                isinstance(holder, ast.Name) and holder is not node
            ):
                stored.add(getattr(holder, "attr", None) or holder.id)  # type: ignore[union-attr]
        elif isinstance(node, ast.Global):
            stored.update(node.names)
    return stored


def _constants_in(code: CodeType) -> list[Any]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_consts, *(value for each in inner for value in _constants_in(each))]


def _plain_in(values: Iterable[Any], depth: int) -> Iterator[Any]:
    for value in values:
        if isinstance(value, enum.Enum | str | int | None):
            yield value
        elif isinstance(value, enum.EnumType):
            yield from value
        elif depth and isinstance(value, list | tuple | frozenset | set | dict):
            parts = [*value, *value.values()] if isinstance(value, dict) else value
            yield from _plain_in(
                sorted(parts, key=str) if isinstance(value, set | frozenset) else parts, depth - 1
            )
