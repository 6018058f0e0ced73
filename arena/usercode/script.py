"""Running a user's files without the game that they may play.

They run a statement at a time, with stand-ins for windows and for `input`, up to the first wait for
a player or the first loop that plays games with the function. After that, only definitions run, and
the statements that give functions their globals. The main block never runs.
"""

import __future__

import ast
import builtins
import contextlib
import copy
import enum
import functools
import io
import os
import pickle
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.common.text import listing

from .care import WaitsForPlayer, carefully, without_a_keyboard
from .compatibility import parse_for_running, restore_numpy_names_in, turn_off_numbas_cache
from .files import is_library
from .importing import Namespace
from .outline import DEFINITIONS, IMPORTS, Outline, bound_by_imports, is_main_block
from .stand_ins import Missing, NotInstalled, StandIns, is_due_to_a_stand_in


class Stage(enum.IntEnum):
    """How far a file has got."""

    SETTING_UP = enum.auto()
    AFTER_A_QUESTION = enum.auto()  # a table may still be filled
    AFTER_THE_GAME = enum.auto()  # a name that is missing may still be set, but none is changed


class Doubt(NamedTuple):
    """Code was left out that sets something which the function reads."""

    name: str
    text: str
    is_certain: bool  # the name is then missing or blank, and the program would have set it


class Script:
    """The first of the `trees` is the file that arena was given. `names` are as for `Outline`."""

    def __init__(
        self,
        trees: Mapping[Path, ast.Module],
        names: Collection[str],
        stage: Stage = Stage.SETTING_UP,
        *,
        is_shared: bool = False,
    ) -> None:
        """A file that `is_shared` runs once for a game, and for any heuristic that is in it."""
        self.trees, self._file, self._first_stage = trees, next(iter(trees)), stage
        self.outline = Outline(list(trees.values()), names)
        self.stand_ins = StandIns(list(trees.values()))
        self._also_needed = self.outline.read_anywhere if is_shared else set()
        self._has_left_code_out = stage > Stage.SETTING_UP
        self.doubts: list[Doubt] = []

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Give it a program's surroundings meanwhile. A game's printing is dropped."""
        printed = io.StringIO()
        try:
            with contextlib.redirect_stdout(printed), without_a_keyboard(), self.as_a_program():
                yield
        finally:
            if not self._has_a_game:
                sys.stderr.write(printed.getvalue())

    @contextlib.contextmanager
    def as_a_program(self) -> Iterator[None]:
        """Meanwhile it finds its data: in the working folder, or beside `sys.argv[0]`."""
        arguments, sys.argv = sys.argv, [str(self._file)]
        try:
            with self._beside_its_data():
                yield
        finally:
            sys.argv = arguments

    def run(self, file: Path, namespace: Namespace) -> None:
        tree = self.trees.get(file) or parse_for_running(file)
        restore_numpy_names_in(tree)
        turn_off_numbas_cache(tree)
        self._run_statements(tree.body, file, namespace, self._first_stage)

    def run_part(self, statements: Sequence[ast.stmt], namespace: Namespace) -> None:
        """Run what a function needs of the body of the agent around it."""
        self._has_left_code_out = True
        self._run_statements(statements, self._file, namespace, Stage.AFTER_A_QUESTION)

    def note_main_block(self, block: ast.stmt) -> None:
        """Leave it out, as an import does, and note what it would have set."""
        outline, statements = self.outline, getattr(block, "body", ())
        writers = [s for s in statements if outline.writes(s) and not outline.uses(s, "arena")]
        written = set().union(*map(outline.writes, writers))
        written &= outline.read_by_own_code | outline.set_by(block)
        names = sorted(written - outline.written_by_itself - bound_by_imports(writers))
        text = (
            f"the main block in line {block.lineno} sets {listing(names)}, and is not run. "
            "If that is needed, move it above the block"
        )
        self.doubts += [Doubt(name, text, is_certain=False) for name in names]

    @property
    def _has_a_game(self) -> bool:
        return self.stand_ins.were_used or self._has_left_code_out

    def _beside_its_data(self) -> contextlib.AbstractContextManager[None]:
        """Work in the folder that has most of the files which it names."""
        best, most = Path.cwd(), set[str]()
        for folder in (best, *self._file.parents[:3]):
            found = {name for name in self._texts if os.path.isfile(folder / name)}  # noqa: PTH113 - never raises
            best, most = (folder, found) if found > most else (best, most)
        return contextlib.nullcontext() if best == Path.cwd() else contextlib.chdir(best)

    @functools.cached_property
    def _texts(self) -> set[str]:
        values = (getattr(n, "value", None) for tree in self.trees.values() for n in ast.walk(tree))
        return {value for value in values if isinstance(value, str)}

    def _run_statements(
        self, statements: Sequence[ast.stmt], file: Path, namespace: Namespace, stage: Stage
    ) -> None:
        namespace["__builtins__"] = self.stand_ins.builtins
        outline, also = self.outline, self._also_needed
        for statement in statements:
            if is_main_block(statement):
                if file == self._file:
                    self.note_main_block(statement)
                self._run_statements(statement.orelse, file, namespace, stage)  # type: ignore[attr-defined]
            elif outline.plays_games(statement) and not outline.writes(statement, also):
                has_players = outline.uses(statement, "input") or self.stand_ins.were_used
                stage = max(stage, Stage.AFTER_THE_GAME if has_players else Stage.AFTER_A_QUESTION)
                self._has_left_code_out = True
            elif outline.goes_online(statement):
                stage, self._has_left_code_out = Stage.AFTER_THE_GAME, True
            elif stage is Stage.SETTING_UP:
                if self._waits(statement, file, namespace):
                    is_the_game = outline.plays_games(statement)
                    stage = Stage.AFTER_THE_GAME if is_the_game else Stage.AFTER_A_QUESTION
                    self._has_left_code_out = True
            elif self._is_still_wanted(statement, namespace, stage):
                self._run_late(statement, file, namespace)

    def _is_still_wanted(self, statement: ast.stmt, namespace: Namespace, stage: Stage) -> bool:
        if isinstance(statement, DEFINITIONS + IMPORTS) or _extends_the_path(statement):
            return True
        if stage is Stage.AFTER_A_QUESTION and self.outline.writes(statement):
            return True
        if self._first_stage is Stage.AFTER_THE_GAME and self._fills_a_table(statement):
            return True
        is_plain = isinstance(statement, ast.Assign | ast.AnnAssign | ast.Try | ast.If)
        unset = self.outline.bound_by(statement) - namespace.keys()
        return is_plain and not unset.isdisjoint(self.outline.needed | self.outline.read_anywhere)

    def _fills_a_table(self, statement: ast.stmt) -> bool:
        """Say whether a statement may work out something that the file's definitions read."""
        outline = self.outline
        is_simple = isinstance(statement, ast.For | ast.Assign | ast.AugAssign | ast.Expr)
        calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
        only_computes = all(getattr(each, "id", "") in vars(builtins) for each in calls)
        is_wanted = only_computes or outline.writes(statement, outline.read_anywhere)
        return is_simple and bool(is_wanted) and not outline.uses(statement, "input")

    def _run_late(self, statement: ast.stmt, file: Path, namespace: Namespace) -> None:
        """Run a statement after the first wait, and ignore its errors unless it is needed."""
        if self.outline.writes(statement):
            self._waits(statement, file, namespace)
            return
        with contextlib.suppress(Exception, SystemExit), carefully():
            self._waits(statement, file, namespace)

    def _waits(self, statement: ast.stmt, file: Path, namespace: Namespace) -> bool:
        """Run a statement, and say whether it has asked a player or a window for anything."""
        _narrow_bare_excepts(statement)
        flags = __future__.annotations.compiler_flag if "annotations" in namespace else 0
        code = compile(ast.Module([statement], []), file, "exec", flags, dont_inherit=True)
        may_wait = self.outline.uses(statement, "input") or self.stand_ins.were_used
        names = sorted(self.outline.writes(statement)) if may_wait else ()
        before = {name: _snapshot(namespace.get(name)) for name in names}
        questions = self.stand_ins.questions
        try:
            exec(code, namespace)
        except (Exception, SystemExit, WaitsForPlayer) as error:
            if _is_for_a_missing_library(error):
                self._do_without(error, statement, namespace)
                return False
            quits_its_game = isinstance(error, SystemExit) and self._has_a_game
            if not (is_due_to_a_stand_in(error) or quits_its_game):
                raise
            unset = [name for name in before if before[name] == _snapshot(namespace.get(name))]
            text = (
                f"line {statement.lineno} of {file.name} waits for a player before it sets "
                f"{listing(unset)}. Move that above the line"
            )
            self.doubts += [Doubt(name, text, is_blank(namespace.get(name))) for name in unset]
            return True
        return self.stand_ins.questions > questions and not isinstance(statement, IMPORTS)

    def _do_without(self, error: BaseException, statement: ast.stmt, namespace: Namespace) -> None:
        """Put off the error for a missing library until something uses what it would have given."""
        if not isinstance(statement, IMPORTS) and not isinstance(error, NotInstalled):
            raise error
        if isinstance(statement, IMPORTS) and len(statement.names) > 1:
            for alias in statement.names:
                alone = copy.copy(statement)
                alone.names = [alias]
                self._waits(alone, self._file, namespace)
            return
        names = self.outline.bound_by(statement) | self.outline.writes(statement)
        if "*" in names:
            names = set(self.stand_ins.undefined_names()) - namespace.keys()
        handed_over = self.outline.handed_over_by(statement)
        names |= {n for n in handed_over if isinstance(namespace.get(n), list | dict | np.ndarray)}
        namespace |= dict.fromkeys(names, Missing(str(error)))


def _is_for_a_missing_library(error: BaseException) -> bool:
    """Say whether a library is missing, or lacks a name that the file imports from it."""
    lacks_a_name = isinstance(error, ImportError) and error.path and is_library(Path(error.path))
    return bool(lacks_a_name) or isinstance(error, ModuleNotFoundError | NotInstalled)


def _extends_the_path(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("sys.path.")


def _narrow_bare_excepts(statement: ast.stmt) -> None:
    """Make `except:` catch only `Exception`, or a loop could swallow `WaitsForPlayer` for ever."""
    for node in ast.walk(statement):
        if isinstance(node, ast.ExceptHandler) and node.type is None:
            node.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)


def _snapshot(value: Any) -> object:
    with contextlib.suppress(Exception, NotInstalled):
        return pickle.dumps(value)
    return object()  # unlike any other


def is_blank(value: Any) -> bool:
    """Say whether it is missing, or a table that is empty or all zeros."""
    if isinstance(value, np.ndarray):
        return not value.any()
    if isinstance(value, list | dict | set):
        items = value.values() if isinstance(value, dict) else value
        return all(is_blank(item) or (type(item) in (int, float) and not item) for item in items)
    return value is None
