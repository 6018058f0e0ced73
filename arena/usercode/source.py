"""Where a user's code is, and what it imports. Nothing here runs any of it."""

import ast
import base64
import functools
import io
import json
import linecache
import pickle
import pickletools
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any, NamedTuple, cast

from arena.common.errors import InputError
from arena.common.text import split_reference

from .files import is_library

FOLDERS_TO_A_PROJECT = 3  # from a file up to the root of its project, at most

_FILES_KEPT = 1024
_COMMAND = re.compile(r"(?m)^([ \t]*)(?=[%!]+[a-z]|(pip|conda) install |[\w.]+\?+$)")
_OPAQUE_MODULES = {"ctypes", "dbm", "shelve", "sqlite3", "subprocess"}
# These open a user's files through Python, or none at all.
_USUAL_LIBRARIES = {
    *("arena", "arena_agents", "colorama", "easyAI", "gymnasium", "joblib", "kaggle_environments"),
    *("matplotlib", "numba", "numpy", "pandas", "pettingzoo", "pygame", "pyspiel", "scipy"),
    *("chess", "sklearn", "tqdm", "yaml"),
}
_OPAQUE_IN_CHESS = re.compile(rb"popen_uci|popen_xboard|gaviota")  # an engine, or a C library

Import = ast.Import | ast.ImportFrom


class Source(NamedTuple):
    """A file, an importable module, or an object that was given to `arena.run`."""

    file: str = ""  # an absolute path
    name: str | None = None  # of a function or a class, if the user named one
    module: str = ""
    pickled: str = ""  # FINGERPRINT:PICKLE, in base 64
    imports: Sequence[str] = ()  # where the user's modules behind `module` or `pickled` are

    @classmethod
    def in_file(cls, reference: str) -> "Source":
        """Read `mine.py` or `mine.py:Name`."""
        return cls(*split_reference(reference))

    @property
    def label(self) -> str:
        """What to call its file or module in a message."""
        return self.module or Path(self.file).name

    @property
    def home(self) -> Path:
        """The folder from which the files that it reads are named."""
        if self.module:
            return Path(self.imports[0]).parent
        return Path(self.file).parent if self.file else Path.cwd()

    @property
    def folders(self) -> list[str]:
        """Where its own modules are looked for."""
        places = filter(None, [self.file, *self.imports])
        return list(dict.fromkeys(str(Path(place).parent) for place in places))

    @property
    def fingerprint(self) -> str:
        """What stands for a pickled object in a key. It is empty for any other source."""
        return self.pickled.partition(":")[0]

    def unpickled(self) -> Any:
        """Give the object. The text of a notebook's cells follows it, for `linecache`."""
        stream = io.BytesIO(self._pickle())
        value = pickle.load(stream)
        if rest := stream.read():
            for file, lines in pickle.loads(rest).items():
                linecache.cache[file] = (0, None, lines, file)
        return value

    def files(self) -> list[Path]:
        """Give the user's Python files that make it up, in a repeatable order."""
        files = with_siblings(Path(self.file)) if self.file else []
        for place in map(Path, self.imports):
            files += sorted(place.rglob("*.py")) if place.is_dir() else with_siblings(place)
        return files

    def is_opaque(self, *, but_for: Iterable[str] = ()) -> bool:
        """Say whether it may run compiled code or a program, whose reads Python does not see."""
        files = self.files()
        modules = (imported_by(files) | self._named_in_pickle()).difference(but_for)
        unusual = modules - sys.stdlib_module_names - _USUAL_LIBRARIES
        if "chess" in modules and any(_OPAQUE_IN_CHESS.search(code_in(file)) for file in files):
            return True
        return any(map(_is_installed, unusual)) or not modules.isdisjoint(_OPAQUE_MODULES)

    def _pickle(self) -> bytes:
        return base64.b64decode(self.pickled.partition(":")[2])

    def _named_in_pickle(self) -> set[str]:
        """Name the top-level modules that unpickling may import."""
        steps = pickletools.genops(self._pickle()) if self.pickled else ()
        words = {word.partition(".")[0] for _, word, _ in steps if isinstance(word, str)}
        return set(filter(str.isidentifier, words)) - {"cloudpickle"}


def _is_installed(module: str) -> bool:
    spec: ModuleSpec | None = PathFinder.find_spec(module)
    return bool(spec and spec.origin and is_library(Path(spec.origin)))


def code_in(file: Path) -> bytes:
    """Read a file. Of a notebook, that is its cells of code, without IPython's own commands."""
    text = file.read_bytes()
    if file.suffix.lower() != ".ipynb":
        return text
    try:
        cells = (each for each in json.loads(text)["cells"] if each["cell_type"] == "code")
        code = "\n".join(_without_commands("".join(each["source"])) for each in cells)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{file} cannot be read as a notebook: {error!r}") from None
    linecache.cache[str(file)] = (0, None, code.splitlines(keepends=True), str(file))
    return code.encode()


def _without_commands(cell: str) -> str:
    """Keep the code that is run and timed. Any other `%%` command leaves its cell's names unset."""
    if re.match(r"\s*%%(?!(time|capture)\b)", cell):
        return ""
    return _COMMAND.sub(r"\1pass  # ", re.sub(r"(?m)^([ \t]*)%time +", r"\1", cell))


def parse(text: bytes | str, file: Path) -> ast.Module:
    """Give a new tree, which the caller may change."""
    with warnings.catch_warnings(action="ignore"):
        # Unlike `ast.parse`, this adds no frame of its own to the user's syntax error.
        return cast(ast.Module, compile(text, file, "exec", ast.PyCF_ONLY_AST, dont_inherit=True))


def parse_leniently(text: bytes) -> ast.Module:
    """Give an empty tree for a broken file: loading it will say what is wrong."""
    try:
        return parse(text, Path())
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def with_siblings(file: Path) -> list[Path]:
    """List a file, and then the modules beside it that it imports, directly or not."""
    return _with_imports(file, [file.parent])


def with_its_project(file: Path) -> list[Path]:
    """List a file with its siblings, and then the modules that it imports from folders above."""
    in_project = _with_imports(file, file.parents[: 1 + FOLDERS_TO_A_PROJECT])
    return list(dict.fromkeys([*with_siblings(file), *in_project]))


def has_module(folder: Path, name: str) -> bool:
    # A folder is listed only if it must be, since what is listed counts as an agent's data.
    packages = (any((folder / name).glob(each)) for each in ("*.py", "*/*.py"))
    return (folder / f"{name}.py").is_file() or any(packages)


def _with_imports(file: Path, roots: Sequence[Path]) -> list[Path]:
    found, waiting = {file: None}, [file]
    while waiting:
        for module in _imported_files(waiting.pop(), roots):
            if module not in found:
                found[module] = None
                waiting.append(module)
    return list(found)


def imported_by(files: Iterable[Path]) -> set[str]:
    """Name the top-level modules that these files import."""
    return {
        (node.module or "" if isinstance(node, ast.ImportFrom) else alias.name).partition(".")[0]
        for file in files
        for node in _imports_in(code_in(file))
        for alias in node.names
        if not getattr(node, "level", 0)
    }


def package_depth(file: Path) -> int:
    """Count the folders above a file that its relative imports need as packages.

    An indented one is left out: it is usually tried, with an absolute import to fall back on.
    """
    imports = _imports_in(code_in(file))
    levels = (n.level for n in imports if isinstance(n, ast.ImportFrom) and not n.col_offset)
    return min(max(levels, default=0), len(file.parents) - 1)


@functools.lru_cache(maxsize=_FILES_KEPT)
def _imports_in(text: bytes) -> list[Import]:
    return [node for node in ast.walk(parse_leniently(text)) if isinstance(node, Import)]


def _imported_files(file: Path, roots: Sequence[Path]) -> Iterator[Path]:
    for node in _imports_in(code_in(file)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _modules_along(_root_of(alias.name, roots), alias.name)
        elif node.level <= len(file.parents):
            module = node.module or ""
            start = file.parents[node.level - 1] if node.level else _root_of(module, roots)
            for alias in node.names:
                yield from _modules_along(start, f"{module}.{alias.name}")


def _root_of(module: str, roots: Sequence[Path]) -> Path:
    """Give the root that has a module, or the first root if a library has that name."""
    top = module.partition(".")[0]
    if len(roots) == 1 or top in sys.stdlib_module_names or top == "arena" or _is_installed(top):
        return roots[0]
    return folder_with(top, roots) or roots[0]


def folder_with(module: str, folders: Sequence[Path]) -> Path | None:
    """Find the nearest folder that has a module, where `bot` means bot/ before bot/bot.py."""
    outside = (f for f in folders if not (f.name == module and f.parent in folders))
    return next((folder for folder in outside if has_module(folder, module)), None)


def _modules_along(folder: Path, dotted: str) -> Iterator[Path]:
    for part in filter(None, dotted.split(".")):
        candidates = (folder / part / "__init__.py", folder / f"{part}.py")
        yield from (file for file in candidates if file.is_file())
        folder /= part
