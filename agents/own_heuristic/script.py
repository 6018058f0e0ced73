"""Running a heuristic's files without the game that they may play.

They run a statement at a time, with stand-ins for windows and for `input`. Every statement runs,
but for two kinds:

- One that plays games with the function, and changes nothing that the function reads, is skipped.
- One that waits for a player is abandoned at that point. All that it did until then stays done.
"""

import __future__

import ast
import contextlib
import io
import os
import pickle
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from arena.common.text import listing

from .outline import Outline, imported_by, is_main_block
from .stand_ins import StandIns, WaitsForPlayer

Namespace = dict[str, Any]


class Script:
    """The first of the `trees` is the function's own file."""

    def __init__(self, trees: Mapping[Path, ast.Module], name: str) -> None:
        self._trees, self._file = trees, next(iter(trees))
        self.outline = Outline(list(trees.values()), name)
        self._stand_ins = StandIns(list(trees.values()))
        self._has_left_code_out = False
        self.namespaces: list[Namespace] = []
        self.doubts: list[str] = []

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Meanwhile its own modules are imported through `run`. A game's printing is dropped."""
        files = set(map(str, self._trees))
        modules = list(sys.modules.items())
        imported = {name: m for name, m in modules if getattr(m, "__file__", None) in files}
        for name in imported.keys() - {"__main__"}:  # they would keep their old constants
            del sys.modules[name]
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        arguments, sys.argv = sys.argv, [str(self._file)]
        try:
            with contextlib.redirect_stdout(printed := io.StringIO()), self._beside_its_data():
                yield
        finally:
            sys.argv = arguments
            sys.meta_path.remove(self)
            sys.modules.update(imported)
            if not self._has_a_game:
                sys.stderr.write(printed.getvalue())

    def run(self, file: Path, namespace: Namespace) -> None:
        self._run_statements(self._trees[file].body, file, namespace)

    def run_part(self, statements: Sequence[ast.stmt], namespace: Namespace) -> None:
        """Of its own file, such as the body of an agent."""
        self._has_left_code_out = True
        self._run_statements(statements, self._file, namespace)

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
    def _has_a_game(self) -> bool:
        return self._stand_ins.were_used or self._has_left_code_out

    def _beside_its_data(self) -> contextlib.AbstractContextManager[None]:
        """In the file's folder, if the files that it names are there and not in the working one."""
        texts = (getattr(n, "value", None) for tree in self._trees.values() for n in ast.walk(tree))
        names = {text for text in texts if isinstance(text, str)}
        here, there = (
            {name for name in names if os.path.isfile(folder / name)}  # noqa: PTH113 - never raises
            for folder in (Path.cwd(), self._file.parent)
        )
        return contextlib.chdir(self._file.parent) if there > here else contextlib.nullcontext()

    def _run_statements(
        self, statements: Sequence[ast.stmt], file: Path, namespace: Namespace
    ) -> None:
        namespace["__builtins__"] = self._stand_ins.builtins
        self.namespaces.append(namespace)
        for statement in statements:
            if is_main_block(statement) and file == self._file:
                self._fill_from_main_block(statement, namespace)
            if self.outline.plays_games(statement) and not self.outline.writes(statement):
                self._has_left_code_out = True
            else:
                self._run_statement(statement, file, namespace)

    def _fill_from_main_block(self, block: Any, namespace: Namespace) -> None:
        """An import leaves it out, and so do we unless that would leave a table empty."""
        outline = self.outline
        writers = [s for s in block.body if outline.writes(s) and not outline.uses(s, "arena")]
        written = set().union(*map(outline.writes, writers))
        names = sorted(written - outline.written_by_itself - imported_by(writers))
        if any(_is_blank(namespace.get(name)) for name in names):
            self.run_part(writers, namespace)
        elif names:
            self.doubts.append(
                f"the main block in line {block.lineno} sets {listing(names)}, and is not run. "
                "If the function needs that, set it outside the block"
            )

    def _run_statement(self, statement: ast.stmt, file: Path, namespace: Namespace) -> None:
        _narrow_bare_excepts(statement)
        flags = __future__.annotations.compiler_flag * ("annotations" in namespace)
        code = compile(ast.Module([statement], []), file, "exec", flags, dont_inherit=True)
        names = sorted(self.outline.writes(statement))
        may_wait = self.outline.uses(statement, "input") or self._stand_ins.were_used
        before = {name: _snapshot(namespace.get(name)) for name in names if may_wait}
        try:
            exec(code, namespace)
        except WaitsForPlayer:
            self._has_left_code_out = True
            if unset := [name for name in before if before[name] == _snapshot(namespace.get(name))]:
                self.doubts.append(
                    f"line {statement.lineno} of {file.name} waits for a player before it sets "
                    f"{listing(unset)}, so the function never sees that change"
                )
        except (Exception, SystemExit):
            # The rest of a game may well fail without its window, or call `exit`.
            if names or not self._has_a_game or "*" in imported_by([statement]):
                raise


def _narrow_bare_excepts(statement: ast.stmt) -> None:
    """Or a loop that asks until it likes the answer would swallow `WaitsForPlayer` for ever."""
    for node in ast.walk(statement):
        if isinstance(node, ast.ExceptHandler) and node.type is None:
            node.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)


def _snapshot(value: Any) -> object:
    with contextlib.suppress(Exception):
        return pickle.dumps(value)
    return object()  # unlike any other


def _is_blank(value: Any) -> bool:
    """Is it missing, a table that is empty or all zeros, or a class that has such a table?"""
    if isinstance(value, np.ndarray):
        return not value.any()
    if isinstance(value, list | dict | set):
        items = value.values() if isinstance(value, dict) else value
        return all(_is_blank(item) or (type(item) in (int, float) and not item) for item in items)
    if isinstance(value, type):
        members = (member for name, member in vars(value).items() if not name.startswith("__"))
        return any(_is_blank(each) for each in members if not isinstance(each, type))
    return value is None
