"""Running a user's files without the game that they may play.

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
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from arena.common.text import listing

from .compatibility import parse_for_running, restore_numpy_names_in
from .importing import Namespace
from .outline import Outline, imported_by, is_main_block
from .stand_ins import StandIns, WaitsForPlayer


class Script:
    """The first of the `trees` is the file that arena was given. `names` are as for `Outline`."""

    def __init__(
        self, trees: Mapping[Path, ast.Module], names: Collection[str], *, holds_rules: bool
    ) -> None:
        """A file that `holds_rules` is run once for the game and for any heuristic in it."""
        self.trees, self._file = trees, next(iter(trees))
        self.outline = Outline(list(trees.values()), names)
        self.stand_ins = StandIns(list(trees.values()))
        self._holds_rules = holds_rules
        self._has_left_code_out = False
        self.doubts: list[str] = []

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Give it a program's surroundings meanwhile. A game's printing is dropped."""
        arguments, sys.argv = sys.argv, [str(self._file)]
        try:
            with contextlib.redirect_stdout(printed := io.StringIO()), self._beside_its_data():
                yield
        finally:
            sys.argv = arguments
            if not self._has_a_game:
                sys.stderr.write(printed.getvalue())

    def run(self, file: Path, namespace: Namespace) -> None:
        tree = self.trees.get(file) or parse_for_running(file)
        restore_numpy_names_in(tree)
        if file in self.trees:
            self._run_statements(tree.body, file, namespace)
        else:  # a module from elsewhere in its project
            namespace["__builtins__"] = self.stand_ins.builtins
            exec(compile(tree, file, "exec", dont_inherit=True), namespace)

    def run_part(self, statements: Sequence[ast.stmt], namespace: Namespace) -> None:
        """Run some statements of its own file, such as the body of an agent."""
        self._has_left_code_out = True
        self._run_statements(statements, self._file, namespace)

    @property
    def _has_a_game(self) -> bool:
        return self.stand_ins.were_used or self._has_left_code_out

    def _beside_its_data(self) -> contextlib.AbstractContextManager[None]:
        """Work in the file's folder, if the files that it names are only there."""
        texts = (getattr(n, "value", None) for tree in self.trees.values() for n in ast.walk(tree))
        names = {text for text in texts if isinstance(text, str)}
        here, there = (
            {name for name in names if os.path.isfile(folder / name)}  # noqa: PTH113 - never raises
            for folder in (Path.cwd(), self._file.parent)
        )
        return contextlib.chdir(self._file.parent) if there > here else contextlib.nullcontext()

    def _run_statements(
        self, statements: Sequence[ast.stmt], file: Path, namespace: Namespace
    ) -> None:
        namespace["__builtins__"] = self.stand_ins.builtins
        wanted = self.outline.read_anywhere() if self._holds_rules else ()
        for statement in statements:
            if is_main_block(statement) and file == self._file:
                self.fill_from_main_block(statement, namespace)
            if self.outline.plays_games(statement) and not self.outline.writes(statement, wanted):
                self._has_left_code_out = True
            else:
                self._run_statement(statement, file, namespace)

    def fill_from_main_block(self, block: Any, namespace: Namespace) -> None:
        """Leave it out as an import does, unless that would leave a heuristic's table empty."""
        outline = self.outline
        writers = [s for s in block.body if outline.writes(s) and not outline.uses(s, "arena")]
        written = set().union(*map(outline.writes, writers))
        if self._holds_rules:  # it was asked for every form's names, which it need not have
            written &= outline.read_by_own_code | outline.set_by(block)
        names = sorted(written - outline.written_by_itself - imported_by(writers))
        if not self._holds_rules and any(_is_blank(namespace.get(name)) for name in names):
            self.run_part(writers, namespace)
        elif names:
            self.doubts.append(
                f"the main block in line {block.lineno} sets {listing(names)}, and is not run. "
                "If that is needed, set it outside the block"
            )

    def _run_statement(self, statement: ast.stmt, file: Path, namespace: Namespace) -> None:
        _narrow_bare_excepts(statement)
        flags = __future__.annotations.compiler_flag * ("annotations" in namespace)
        code = compile(ast.Module([statement], []), file, "exec", flags, dont_inherit=True)
        names = sorted(self.outline.writes(statement))
        may_wait = self.outline.uses(statement, "input") or self.stand_ins.were_used
        before = {name: _snapshot(namespace.get(name)) for name in names if may_wait}
        try:
            exec(code, namespace)
        except WaitsForPlayer:
            self._has_left_code_out = True
            if unset := [name for name in before if before[name] == _snapshot(namespace.get(name))]:
                self.doubts.append(
                    f"line {statement.lineno} of {file.name} waits for a player before it sets "
                    f"{listing(unset)}, so that change is never made"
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
    """Say whether it is missing, a table that is empty or all zeros, or a class with one."""
    if isinstance(value, np.ndarray):
        return not value.any()
    if isinstance(value, list | dict | set):
        items = value.values() if isinstance(value, dict) else value
        return all(_is_blank(item) or (type(item) in (int, float) and not item) for item in items)
    if isinstance(value, type):
        members = (member for name, member in vars(value).items() if not name.startswith("__"))
        return any(_is_blank(each) for each in members if not isinstance(each, type))
    return value is None
