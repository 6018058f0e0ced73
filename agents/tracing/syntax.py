"""Which functions are traced, and what Python's compiler would work out from their text."""

import ast
import functools
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from arena.usercode.definitions import FunctionNode
from arena.usercode.files import is_library

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


class Scope(NamedTuple):
    """The names that a function binds, and where."""

    local: frozenset[str]
    declared_global: frozenset[str]
    is_a_generator: bool


@functools.lru_cache(maxsize=4096)
def scope_of(function: FunctionNode) -> Scope:
    nodes = list(_own_nodes(function))
    bound = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    declared: dict[type, set[str]] = {ast.Global: set(), ast.Nonlocal: set()}
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
                bound.add(name)
            case ast.ExceptHandler(_, str(name)):
                bound.add(name)
            case ast.alias(name, other_name):
                bound.add(other_name or name.partition(".")[0])
            case ast.Global(names) | ast.Nonlocal(names):
                declared[type(node)].update(names)
    local = bound.difference(*declared.values())
    is_a_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)
    return Scope(frozenset(local), frozenset(declared[ast.Global]), is_a_generator)


def _own_nodes(outer: ast.AST) -> Iterator[ast.AST]:
    """Leave out the insides of inner functions, and the loop variables of comprehensions."""
    for node in ast.iter_child_nodes(outer):
        if not (isinstance(outer, ast.comprehension) and node is outer.target):
            yield node
            yield from () if isinstance(node, _SCOPES) else _own_nodes(node)


@functools.lru_cache(maxsize=4096)
def has_continue(loop: ast.For | ast.While) -> bool:
    return ast.Continue in map(type, _own_nodes(loop))


def is_traced(function: object) -> bool:
    """Say whether a function is read and not called: the user's, and arena's models."""
    if type(function) is not FunctionType:
        return False
    is_a_model = str(function.__globals__.get("__name__")).startswith("arena_agents.")
    return (is_a_model or is_users(function.__code__.co_filename)) and not is_generated(function)


def is_generated(function: Any) -> bool:
    """Say whether a library wrote a function, as `dataclass` and `namedtuple` do."""
    code = getattr(function, "__code__", None)
    return bool(code and code.co_filename == "<string>" and code.co_name.startswith("__"))


@functools.cache
def is_users(file: str) -> bool:
    return not file.startswith("<frozen") and not is_library(Path(file))
