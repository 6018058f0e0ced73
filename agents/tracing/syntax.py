"""Finding a function's text, and what Python's compiler would work out from it."""

import ast
import dis
import functools
import linecache
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from arena.usercode.files import is_library
from arena.usercode.source import parse

from .symbols import Untraceable

FunctionNode = ast.FunctionDef | ast.Lambda

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_JUMPS = {*dis.hasjrel, *dis.hasjabs, dis.EXTENDED_ARG}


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
def jumps_in(loop: ast.For | ast.While) -> frozenset[type]:
    """Say which of `break` and `continue` a loop may have."""
    return frozenset({ast.Break, ast.Continue}.intersection(map(type, _own_nodes(loop))))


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


class Definitions:
    """`trees` are of files that were changed before they ran. Any other is read as it is."""

    def __init__(self, trees: Mapping[Path, ast.Module]) -> None:
        self._trees = {str(file): tree for file, tree in trees.items()}
        self._found: dict[tuple[str, CodeType], tuple[FunctionNode, str]] = {}

    def of(self, code: CodeType) -> tuple[FunctionNode, str]:
        """Give a function's node, and the name of the class around it."""
        if (key := (code.co_filename, code)) not in self._found:
            tree = self._trees.get(code.co_filename) or _tree_that_made(code)
            found = _by_first_line(tree).get((code.co_name, code.co_firstlineno), [])
            fitting = [each for each in found if len(found) == 1 or _is_body_of(code, each[0])]
            if not fitting:
                raise Untraceable(f"the text of `{code.co_name}` cannot be found")
            self._found[key] = fitting[0]
        return self._found[key]


def _tree_that_made(code: CodeType) -> ast.Module:
    linecache.checkcache(code.co_filename)
    tree, compiled = _parsed("".join(linecache.getlines(code.co_filename)), code.co_filename)
    same = (each for each in compiled if each.co_firstlineno == code.co_firstlineno)
    if _operands(code) not in map(_operands, same):
        raise Untraceable(f"the text of `{code.co_name}` cannot be found, or has changed")
    return tree


@functools.lru_cache(maxsize=64)
def _parsed(text: str, file: str) -> tuple[ast.Module, list[CodeType]]:
    try:
        tree = parse(text.encode(), Path(file))
        codes = [compile(tree, file, "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return ast.Module([], []), []
    for code in codes:  # which grows
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    return tree, codes


def _operands(code: CodeType) -> list[object]:
    """List the names, constants and operators, which do not depend on the code around it."""
    steps = (s for s in dis.get_instructions(code) if s.arg is not None and s.opcode not in _JUMPS)
    return [step.argval for step in steps if not isinstance(step.argval, CodeType)]


@functools.lru_cache(maxsize=64)
def _by_first_line(tree: ast.Module) -> dict[tuple[str, int], list[tuple[FunctionNode, str]]]:
    found: dict[tuple[str, int], list[tuple[FunctionNode, str]]] = {}
    waiting: list[tuple[ast.AST, str]] = [(tree, "")]
    for node, owner in waiting:  # which grows
        if isinstance(node, FunctionNode):
            line = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            found.setdefault((getattr(node, "name", "<lambda>"), line), []).append((node, owner))
        inner = node.name if isinstance(node, ast.ClassDef) else owner
        waiting += [(child, inner) for child in ast.iter_child_nodes(node)]
    return found


def _is_body_of(code: CodeType, function: FunctionNode) -> bool:
    """Tell apart lambdas that start in the same line."""
    body: Any = function.body
    spans = [span for span in code.co_positions() if span[2] or span[3]]
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    return min((s[0], s[2]) for s in spans) >= start and max((s[1], s[3]) for s in spans) == end
