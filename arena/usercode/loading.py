"""Loading a game's file or a heuristic's into this process."""

import ast
import contextlib
import hashlib
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.common.errors import ArenaError, InputError

from .care import carefully
from .compatibility import parse_for_running
from .files import changed_file, file_digest
from .functions import described
from .importing import LOADING, Importer, Namespace
from .script import Script, Stage
from .source import Source, with_its_project
from .watching import Opened

Trees = dict[Path, ast.Module]


class Loaded:
    """A user's code that has run here, and what it has read, then or since."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.files = with_its_project(Path(source.file)) if source.file else source.files()
        self.digests = {str(file): file_digest(file) for file in self.files}
        self.opened = Opened(source.home, self.files)
        self.namespace: Namespace = {}  # of its own file
        self.modules: dict[Path, ModuleType] = {}  # all of the user's, by their files
        self.trees: Trees = {}  # as they were run

    @property
    def has_changed(self) -> bool:
        files = self.digests | self.opened.data()
        return bool(changed_file(files)) or self.opened.has_changed_variable

    @property
    def namespaces(self) -> list[Namespace]:
        return [self.namespace, *map(vars, self.modules.values())]

    def parse(self) -> Trees:
        """Give its files as trees, which may be changed before they are run."""
        trees = {}
        for file in self.files:
            try:
                trees[file] = parse_for_running(file)
            except (SyntaxError, ValueError) as error:
                raise InputError(f"{file}: {type(error).__name__}: {error}") from None
        return trees

    @contextlib.contextmanager
    def running(self, script: Script, shared: Mapping[Path, ModuleType] = {}) -> Iterator[None]:
        """Run its file. Inside the `with`, more of its code may run under the same conditions.

        The `shared` modules are not run again, so that both users of a class have the same one.
        """
        file, importer = Path(self.source.file), Importer(self.source)
        importer.run, importer.shared = script.run, shared
        self.trees = dict(script.trees)
        script.stand_ins.import_module = importer.import_statement
        with LOADING, self.opened.watching(), _explaining(file), script.running():
            with importer.installed():
                module = importer.import_file(name := self._module_name(script))
                self.namespace, self.modules = vars(module), _by_file(importer.modules.values())
                yield
            sys.modules[name] = module  # for Numba and pickle, which look for it by name

    def neighbour(self, file: Path) -> ModuleType:
        """Give another module of its project, of which the definitions and tables are run."""
        if file not in self.modules:
            other = Loaded(Source(str(file)))
            other.opened, trees = self.opened, other.parse()
            with carefully(), other.running(Script(trees, [], Stage.AFTER_THE_GAME), self.modules):
                pass
            self.modules, self.trees = other.modules | self.modules, trees | self.trees
        return self.modules[file]

    def unpickle(self) -> Any:
        """Give the object that was given to `arena.run`."""
        sys.path += [folder for folder in self.source.folders if folder not in sys.path]
        with self.opened.watching():
            try:
                return self.source.unpickled()
            except Exception as error:
                what = described(error, "?")
                raise InputError(f"{self.source.name} cannot be loaded: {what}") from None

    def _module_name(self, script: Script) -> str:
        """Make a name that differs for each version of the file, and so clashes with no other."""
        content = ast.dump(script.trees[Path(self.source.file)])
        return f"arena_user_{hashlib.sha256(content.encode()).hexdigest()[:12]}"


def _by_file(modules: Collection[ModuleType]) -> dict[Path, ModuleType]:
    return {Path(file): module for module in modules if (file := vars(module).get("__file__"))}


@contextlib.contextmanager
def _explaining(file: Path) -> Iterator[None]:
    try:
        yield
    except ArenaError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{file}: {described(error, str(file))}") from None
