"""Importing a user's modules so that they can be forgotten again.

Two students may each have a `helper.py`, and an agent's modules run afresh for every game.
Libraries stay imported: they are what takes the time.
"""

import contextlib
import functools
import importlib
import importlib.util
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Self

from .compatibility import parse_for_running
from .files import is_users
from .source import (
    FOLDERS_TO_A_PROJECT,
    Source,
    folder_with,
    has_module,
    imported_by,
    package_depth,
)

Namespace = dict[str, Any]

LOADING = threading.RLock()
"""Held while a user's file is imported, which changes `sys.path` and the working folder."""


class Importer:
    """The import hook for one piece of a user's code."""

    def __init__(self, source: Source) -> None:
        self._source, self._file = source, Path(source.file)
        self._own_packages = {Path(place).stem for place in source.imports}  # even if installed
        self._wanted: set[str] = set()  # the top-level modules that the user's files import
        self._code: dict[Path, CodeType] = {}
        self._stood_in: set[str] = set()
        self.modules: dict[str, ModuleType] = {}  # the user's, in the order of their import

        # What its owner may set.
        self.run: Callable[[Path, Namespace], None] = self._run_whole
        self.shared: Mapping[Path, ModuleType] = {}  # these files have run already
        self.stand_ins: Mapping[str, Namespace] = {}  # for missing modules; `name.*` is any part
        self.after_import: Mapping[str, Callable[[], None]] = {}
        self.note_extension: Callable[[str], None] = lambda file: None

    def install(self) -> None:
        """Go before Python's search of the path, and before any importer that is there already."""
        first = next(f for f in sys.meta_path if f is PathFinder or isinstance(f, Importer))
        sys.meta_path.insert(sys.meta_path.index(first), self)

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        """Import the user's modules meanwhile, and then leave the process as it was.

        Call it with `LOADING` held.
        """
        importlib.invalidate_caches()
        hidden = {name: sys.modules.pop(name) for name in self._names_in_the_way()}
        sys.modules.update(self.modules)
        sys.path[:0] = folders = self._source.folders
        self.install()
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            for folder in folders:
                with contextlib.suppress(ValueError):  # the user's code may have removed it
                    sys.path.remove(folder)
            for name in self.modules:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)

    def import_file(self, name: str) -> ModuleType:
        """Run the source's own file as the module `name`, or as part of its package."""
        if self._file in self.shared:
            return self.shared[self._file]
        if own_name := self._name_in_its_project():
            return importlib.import_module(own_name)
        if self._package_depth:
            return importlib.import_module(self._name_in_package())
        return self._run_as_module(name, self._file)

    def import_statement(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        """Stand in for `__import__`, so that a function can import its neighbour at any time."""
        is_relative = any(arguments[3:]) or keywords.get("level")
        is_library = name.partition(".")[0] not in self._own_names and not is_relative
        if is_library or self in sys.meta_path:
            return __import__(name, *arguments, **keywords)
        if name in self.modules and "." not in name and not is_relative:
            return self.modules[name]
        with LOADING, self.installed():
            return __import__(name, *arguments, **keywords)

    def run_file(self, file: Path, namespace: Namespace) -> None:
        if file not in self._code:  # an agent's files run again for every game
            self._wanted |= imported_by([file])
        self.run(file, namespace)

    def forget(self) -> None:
        """Make the next import run the user's modules again."""
        while self.modules:
            sys.modules.pop(self.modules.popitem()[0], None)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find a module as Python would, or else among the stand-ins, or else in the project."""
        later_finders = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (
            finder.find_spec(name, path, target)
            for finder in later_finders
            if not isinstance(finder, Importer)
        )
        spec = next(filter(None, specs), None)
        if spec and spec.origin == str(self._file) and name == self._file.parent.name:
            spec = self._in_the_project(name) or spec  # bot/bot.py means the package by `bot`
        if spec is None and (members := self._stand_in_for(name)) is not None:
            self._stood_in.add(name)
            return ModuleSpec(name, _ReadyMade(members), is_package=True)  # type: ignore[arg-type]
        if spec is None and name in self._wanted:
            spec = self._in_the_project(name)
        if spec and spec.loader and name in self.after_import:
            _call_afterwards(spec.loader, self.after_import[name])
        return spec and self._taken_over(spec)

    def _taken_over(self, spec: ModuleSpec) -> ModuleSpec:
        """Load it ourselves, if it is the user's."""
        place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
        is_in_own_package = spec.name.partition(".")[0] in self._own_packages
        if not place or not (is_in_own_package or is_users(spec.name, place)):
            return spec
        if spec.origin is None or isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(spec.name, Path(place), self, has_code=spec.origin is not None)
        elif spec.has_location:  # a compiled extension, which cannot be loaded twice
            self.note_extension(spec.origin)
        return spec

    def _run_whole(self, file: Path, namespace: Namespace) -> None:
        # Never from a .pyc, which is taken for current after an edit within the same second.
        if file not in self._code:
            self._code[file] = compile(parse_for_running(file), file, "exec", dont_inherit=True)
        exec(self._code[file], namespace)

    def _run_as_module(self, name: str, file: Path) -> ModuleType:
        loader = _Loader(name, file, self, has_code=True)
        spec = importlib.util.spec_from_file_location(name, loader.path, loader=loader)
        assert spec
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        return module

    @functools.cached_property
    def _package_depth(self) -> int:
        return package_depth(self._file)

    def _name_in_its_project(self) -> str:
        """Name a file that imports its own package, which may well import it again."""
        imported = imported_by([self._file])
        self._wanted |= imported
        for folder in self._file.parents[:FOLDERS_TO_A_PROJECT]:
            parts = self._file.relative_to(folder.parent).with_suffix("").parts
            init, name = folder / "__init__.py", folder.name
            is_a_package = init.is_file() and all(map(str.isidentifier, parts))
            if is_a_package and name in imported and not has_module(self._source.home, name):
                spec = self.find_spec(name, None)
                return ".".join(parts) if spec and spec.origin == str(init) else ""
        return ""

    def _name_in_package(self) -> str:
        """Import the top folder that the file's relative imports reach, and name it from there."""
        top = self._file.parents[self._package_depth - 1]
        package = free_name(top.name)
        if (top / "__init__.py").is_file():
            self._run_as_module(package, top / "__init__.py")
        else:
            sys.modules[package] = self.modules[package] = module = ModuleType(package)
            module.__path__ = [str(top)]
        return ".".join([package, *self._file.relative_to(top).with_suffix("").parts])

    def _stand_in_for(self, name: str) -> Namespace | None:
        top = name.partition(".")[0]
        any_part = self.stand_ins.get(f"{top}.*") if top in self._stood_in else None
        return self.stand_ins.get(name, any_part)

    def _in_the_project(self, name: str) -> ModuleSpec | None:
        """Look in the folders above the file, as a program that starts there would."""
        folders = self._source.home.parents[:FOLDERS_TO_A_PROJECT] if self._source.file else ()
        folder = folder_with(name, folders)
        return PathFinder.find_spec(name, [str(folder)]) if folder else None

    @functools.cached_property
    def _own_names(self) -> set[str]:
        """The top-level modules that the source imports from its folder, or from its project."""
        names = imported_by(self._source.files()) - sys.stdlib_module_names
        folders = self._source.folders
        return {n for n in names if PathFinder.find_spec(n, folders) or self._in_the_project(n)}

    def _names_in_the_way(self) -> list[str]:
        """List the modules under those names that the process has imported for itself."""
        return [
            name
            for name, module in list(sys.modules.items())
            if name.partition(".")[0] in self._own_names and _is_users_source(name, module)
        ]


def free_name(name: str) -> str:
    """Give a file's own name as a module, unless a library has that."""
    is_taken = name in sys.modules or name in sys.stdlib_module_names or "." in name
    return f"arena_user_{name.replace('.', '_')}" if is_taken else name


def _is_users_source(name: str, module: ModuleType) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__") or ""
    return file.endswith(".py") and is_users(name, file)


class _Loader(SourceFileLoader):
    """Runs a user's module through its importer. A folder without `__init__.py` has no code."""

    def __init__(self, name: str, place: Path, importer: Importer, *, has_code: bool) -> None:
        super().__init__(name, str(place))
        self._place, self._importer, self._has_code = place, importer, has_code

    def exec_module(self, module: ModuleType) -> None:
        file, importer = self._place, self._importer
        module = sys.modules[self.name] = importer.shared.get(file, module)
        importer.modules[self.name] = module
        if self._has_code and file not in importer.shared:
            try:
                importer.run_file(file, vars(module))
            except BaseException:
                del importer.modules[self.name]
                sys.modules.pop(self.name, None)
                raise


class Inert:
    """A stand-in that takes any call or attribute, and does nothing."""

    def __call__(self, *_: object, **__: object) -> Self:
        return self

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):
            raise AttributeError(name)
        return self


class _ReadyMade:
    """The loader of a stand-in."""

    def __init__(self, members: Namespace) -> None:
        self._members = members

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._members)


def _call_afterwards(loader: Any, call: Callable[[], None]) -> None:
    run = loader.exec_module

    def run_and_call(module: ModuleType) -> None:
        run(module)
        call()

    loader.exec_module = run_and_call
