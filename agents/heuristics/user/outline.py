"""What a function needs of its files, from their text. It goes by names, and may overstate."""

import ast
import collections
import functools
import warnings
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from arena.errors import InputError

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_DEFINITIONS_KEPT = 2048
_LOOPS = (ast.For, ast.While, ast.comprehension)
_CHANGING_METHODS = {"append", "extend", "insert", "add", "update", "setdefault", "fill", "sort"}


def parsed(file: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(file.read_bytes(), file)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{file}: {type(error).__name__}: {error}") from None


class Outline:
    """`name` is the function's, such as `score` or `Bot.score`."""

    def __init__(self, trees: Sequence[ast.Module], name: str) -> None:
        self._name = name.rpartition(".")[2]
        self._definitions: dict[str, list[ast.stmt]] = collections.defaultdict(list)
        for node in (node for tree in trees for node in ast.walk(tree)):
            if isinstance(node, DEFINITIONS):
                self._definitions[node.name].append(node)
        self.own_code = self._reached(name.split("."), ())
        self.needed = {*name.split("."), *(n for code in self.own_code for n in _mentioned(code))}
        self._add_sources([statement for tree in trees for statement in tree.body])

    def plays_games(self, statement: ast.stmt) -> bool:
        """Does running it call the function from a loop?"""
        code = self._run_by(statement)
        has_loop = any(isinstance(node, _LOOPS) for each in code for node in _nodes(each))
        return has_loop and any(self._name in _mentioned(each) for each in code)

    def writes(self, statement: ast.stmt) -> set[str]:
        """The needed names that running it binds or changes."""
        return self.needed & {name for code in self._run_by(statement) for name in _written(code)}

    def mentions(self, statement: ast.stmt) -> set[str]:
        """The needed names that it uses in any way, other than through the function."""
        return self.needed & {name for code in self._run_by(statement) for name in _mentioned(code)}

    def _add_sources(self, statements: Sequence[ast.stmt]) -> None:
        """What a needed table is made from is needed too."""
        waiting = [each for each in statements if not isinstance(each, DEFINITIONS)]
        waiting += self._beside_it_if_nested()
        while sources := [each for each in waiting if self.writes(each)]:
            waiting = [each for each in waiting if each not in sources]
            for source in sources:
                if not self.plays_games(source):
                    self.needed.update(*map(_mentioned, self._run_by(source)))

    def _beside_it_if_nested(self) -> Iterator[ast.stmt]:
        for outer in (each for found in self._definitions.values() for each in found):
            if isinstance(outer, ast.FunctionDef) and defines(outer, self._name):
                yield from (each for each in outer.body if not isinstance(each, DEFINITIONS))

    def _run_by(self, statement: ast.stmt) -> list[ast.stmt]:
        if isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom)):
            return []
        return [statement, *self._reached(_mentioned(statement), self.own_code)]

    def _reached(self, names: Collection[str], but: Collection[ast.stmt]) -> list[ast.stmt]:
        """The functions and classes that these names lead to."""
        found: dict[ast.stmt, None] = {}
        waiting = list(names)
        while waiting:
            for definition in self._definitions.get(waiting.pop(), ()):
                if definition not in found and definition not in but:
                    found[definition] = None
                    waiting += _mentioned(definition)
        return list(found)


def defines(outer: ast.Module | ast.FunctionDef | ast.ClassDef, name: str) -> bool:
    return any(isinstance(each, ast.FunctionDef) and each.name == name for each in outer.body)


def _nodes(code: ast.stmt) -> Iterator[ast.AST]:
    """Naming a class runs only its constructor. Other methods are reached by their own names."""
    if not isinstance(code, ast.ClassDef):
        return ast.walk(code)
    body = [s for s in code.body if not isinstance(s, DEFINITIONS) or s.name.startswith("__")]
    return (node for part in (*code.bases, *body) for node in ast.walk(part))


def _local_names(code: ast.stmt) -> set[str]:
    if not isinstance(code, ast.FunctionDef):
        return set()
    bound = {node.arg for node in ast.walk(code) if isinstance(node, ast.arg)}
    bound |= {node.id for node in ast.walk(code) if _is_stored(node) and isinstance(node, ast.Name)}
    for node in ast.walk(code):
        if isinstance(node, ast.Global | ast.Nonlocal):
            bound -= set(node.names)
    return bound - {node.id for node in ast.walk(code.args) if isinstance(node, ast.Name)}


@functools.lru_cache(maxsize=_DEFINITIONS_KEPT)
def _mentioned(code: ast.stmt) -> set[str]:
    read = [node for node in _nodes(code) if not _is_stored(node)]
    names = {node.id for node in read if isinstance(node, ast.Name)} - _local_names(code)
    return names | {node.attr for node in read if isinstance(node, ast.Attribute)}


@functools.lru_cache(maxsize=_DEFINITIONS_KEPT)
def _written(code: ast.stmt) -> set[str]:
    names = set()
    for node in _nodes(code):
        if _is_stored(node) or (isinstance(node, ast.Attribute) and node.attr in _CHANGING_METHODS):
            while isinstance(node, ast.Attribute | ast.Subscript):
                node = node.value
            if isinstance(node, ast.Name):
                names.add(node.id)
    return names - _local_names(code) - {"self"}


def _is_stored(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)
