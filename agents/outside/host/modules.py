"""Importing the user's modules so that they can be forgotten, and run afresh for the next game.

Libraries stay imported: they are what takes the time.
"""

import contextlib
import functools
import importlib.util
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar

from arena.usercode.files import is_library


def is_users(module: str, place: str) -> bool:
    """Is this the user's own code, rather than an installed library?"""
    return module.partition(".")[0] not in ("arena", "arena_agents") and not is_library(Path(place))


@functools.cache
def _compiled(file: str) -> CodeType:
    return compile(Path(file).read_bytes(), file, "exec", dont_inherit=True)


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # Never from a .pyc, which is taken for current after an edit within the same second.
        return _compiled(self.path)


def run_file(file: str) -> ModuleType:
    """Import a file under its own name, as its siblings would, unless a library has that name."""
    name = Path(file).stem
    if name in sys.modules or name in sys.stdlib_module_names or "." in name:
        name = "arena_user_agent"
    spec = importlib.util.spec_from_file_location(name, file, loader=_Loader(name, file))
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    UserModules.imported.append(name)
    spec.loader.exec_module(module)
    return module


class MainModule:
    """Lets `__main__` give the agent's classes, for what it pickled while it ran as a script."""

    script: ClassVar[dict[str, Any]] = {}  # the globals of an agent that is no module

    @classmethod
    def install(cls) -> None:
        vars(sys.modules["__main__"])["__getattr__"] = cls._find

    @classmethod
    def _find(cls, name: str) -> Any:
        modules = [vars(sys.modules[each]) for each in UserModules.imported if each in sys.modules]
        for names in () if name.startswith("__") else (cls.script, *modules):
            if name in names:
                return names[name]
        raise AttributeError(f"module '__main__' has no attribute {name!r}")


class MissingModules:
    """The last resort of an import: a course's modules, by name, with their members."""

    def __init__(self, modules: Mapping[str, Mapping[str, object]]) -> None:
        self._modules = modules

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._modules[module.__name__])


class UserModules:
    """An import finder that notes the user's modules. `packages` are theirs even if installed."""

    imported: ClassVar[list[str]] = []  # the agent's own file first

    def __init__(self, packages: Collection[str], note_extension: Callable[[str], None]) -> None:
        self._packages, self._note_extension = packages, note_extension
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec is None:
            return None
        place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
        if name.partition(".")[0] in self._packages or is_users(name, place):
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = _Loader(name, place)
            elif spec.origin:
                self._note_extension(spec.origin)
                return spec  # compiled extensions cannot be loaded twice
            self.imported.append(name)
        return spec

    def forget(self) -> None:
        while self.imported:
            with contextlib.suppress(KeyError):
                del sys.modules[self.imported.pop()]
