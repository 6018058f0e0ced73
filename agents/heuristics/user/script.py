"""Running a heuristic's files without the game that they may play.

They run a statement at a time, with stand-ins for windows and for `input`. Every statement runs,
but for two kinds:

- One that plays games with the function, and touches nothing that the function reads, is skipped.
- One that comes to wait for a player is left at that point. All that it did until then stays done.
"""

import __future__

import ast
import contextlib
import io
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from arena.text import listing

from .outline import Outline
from .stand_ins import StandIns, WaitsForPlayer

Namespace = dict[str, Any]

_UNCHANGEABLE = (int, float, str, bytes, range, frozenset, type(None), FunctionType, ModuleType)


class Script:
    def __init__(self, trees: Mapping[Path, ast.Module], name: str) -> None:
        self._trees, self._outline = trees, Outline(list(trees.values()), name)
        self._stand_ins = StandIns()
        self._unfinished: list[tuple[ast.stmt, Path, Namespace]] = []
        self.namespaces: list[Namespace] = []
        self.is_an_agent = False  # is it running the body of one?

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Meanwhile its own modules are imported through `run`. A game's printing is dropped."""
        files = set(map(str, self._trees))
        modules = list(sys.modules.items())
        imported = {name: m for name, m in modules if getattr(m, "__file__", None) in files}
        for name in imported.keys() - {"__main__"}:  # they would keep their old constants
            del sys.modules[name]
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        arguments, sys.argv = sys.argv, [str(next(iter(self._trees)))]
        try:
            with contextlib.redirect_stdout(printed := io.StringIO()):
                yield
        finally:
            sys.argv = arguments
            sys.meta_path.remove(self)
            sys.modules.update(imported)
            if not self._is_a_game:
                sys.stderr.write(printed.getvalue())

    def run(self, file: Path, namespace: Namespace) -> None:
        self.run_statements(self._trees[file].body, file, namespace)

    def run_statements(
        self, statements: Sequence[ast.stmt], file: Path, namespace: Namespace
    ) -> None:
        namespace["__builtins__"] = self._stand_ins.builtins
        self.namespaces.append(namespace)
        for statement in statements:
            if _is_main_block(statement) and self._left_unfilled(statement, namespace):
                self.run_statements(statement.body, file, namespace)  # type: ignore[attr-defined]
            elif self._outline.plays_games(statement) and not self._may_fill(statement, namespace):
                self._unfinished.append((statement, file, namespace))
            else:
                self._run_statement(statement, file, namespace)

    def doubts(self) -> list[str]:
        """Where leaving a statement may have kept it from filling something."""
        return [
            f"line {statement.lineno} of {file.name} waits for a player before it sets "
            f"{listing(names)}. If the function needs that, set it at the top of the file"
            for statement, file, namespace in self._unfinished
            if (names := self._left_unfilled(statement, namespace))
        ]

    # As an import finder and its loader.

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if not (spec and spec.origin and Path(spec.origin) in self._trees):
            return None
        spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.run(Path(str(module.__file__)), vars(module))

    @property
    def _is_a_game(self) -> bool:
        return self.is_an_agent or self._stand_ins.were_used or bool(self._unfinished)

    def _run_statement(self, statement: ast.stmt, file: Path, namespace: Namespace) -> None:
        _narrow_bare_excepts(statement)
        flags = __future__.annotations.compiler_flag * ("annotations" in namespace)
        code = compile(ast.Module([statement], []), file, "exec", flags, dont_inherit=True)
        try:
            exec(code, namespace)
        except WaitsForPlayer:
            self._unfinished.append((statement, file, namespace))
        except (Exception, SystemExit):
            # The rest of a game may well fail without its window, or call `exit`.
            if not self._is_a_game or self._outline.writes(statement):
                raise

    def _may_fill(self, statement: ast.stmt, namespace: Namespace) -> bool:
        used = (namespace.get(name) for name in self._outline.mentions(statement))
        return bool(self._outline.writes(statement)) or not all(map(_is_unchangeable, used))

    def _left_unfilled(self, statement: ast.stmt, namespace: Namespace) -> list[str]:
        return sorted(n for n in self._outline.writes(statement) if _is_blank(namespace.get(n)))


def _is_main_block(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def _narrow_bare_excepts(statement: ast.stmt) -> None:
    """Or a loop that asks until it likes the answer would swallow `WaitsForPlayer` for ever."""
    for node in ast.walk(statement):
        if isinstance(node, ast.ExceptHandler) and node.type is None:
            node.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)


def _is_unchangeable(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_unchangeable, value))
    return isinstance(value, _UNCHANGEABLE)


def _is_blank(value: Any) -> bool:
    """Is it missing, or a table that is empty or all zeros?"""
    if isinstance(value, np.ndarray):
        return not value.any()
    if isinstance(value, list | dict | set):
        items = value.values() if isinstance(value, dict) else value
        return all(_is_blank(item) or (type(item) in (int, float) and not item) for item in items)
    return value is None
