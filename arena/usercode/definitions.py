"""Finding the text of a function that has been loaded."""

import ast
import dis
import functools
import linecache
from collections.abc import Mapping
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from .source import parse

FunctionNode = ast.FunctionDef | ast.Lambda

_JUMPS = {*dis.hasjrel, *dis.hasjabs, dis.EXTENDED_ARG}


class NoText(Exception):
    """A function was typed at a prompt, or its file has changed since."""


class Definition(NamedTuple):
    node: FunctionNode
    owner: str  # the class around it, which mangles its private names


class Definitions:
    """`trees` are the files as they were run, which may be after changes. Any other is read."""

    def __init__(self, trees: Mapping[Path, ast.Module]) -> None:
        self._trees = {str(file): tree for file, tree in trees.items()}
        self.trees = tuple(trees.values())
        self._found: dict[tuple[str, CodeType], Definition] = {}

    def of(self, code: CodeType) -> Definition:
        if (key := (code.co_filename, code)) not in self._found:
            tree = self._trees.get(code.co_filename) or _tree_that_made(code)
            found = _by_first_line(tree).get((code.co_name, code.co_firstlineno), [])
            fitting = [each for each in found if len(found) == 1 or _is_body_of(code, each.node)]
            if not fitting:
                raise NoText(f"the text of `{code.co_name}` cannot be found; put it in a file")
            self._found[key] = fitting[0]
        return self._found[key]


def mangled(name: str, owner: str) -> str:
    """Give the name under which Python keeps a class's private member."""
    is_private = owner and name.startswith("__") and not name.endswith("__")
    return f"_{owner.lstrip('_')}{name}" if is_private else name


def _tree_that_made(code: CodeType) -> ast.Module:
    linecache.checkcache(code.co_filename)
    tree, compiled = _parsed("".join(linecache.getlines(code.co_filename)), code.co_filename)
    same = (each for each in compiled if each.co_firstlineno == code.co_firstlineno)
    return tree if _operands(code) in map(_operands, same) else ast.Module([], [])


@functools.lru_cache(maxsize=64)
def _parsed(text: str, file: str) -> tuple[ast.Module, list[CodeType]]:
    try:
        tree = parse(text, Path(file))
        codes = [compile(tree, file, "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return ast.Module([], []), []
    for code in codes:  # which grows
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    return tree, codes


def _operands(code: CodeType) -> list[object]:
    """List the names, constants and operators, which do not depend on the code around them."""
    steps = (s for s in dis.get_instructions(code) if s.arg is not None and s.opcode not in _JUMPS)
    values = (step.argval for step in steps)
    return [_operands(value) if isinstance(value, CodeType) else value for value in values]


@functools.lru_cache(maxsize=64)
def _by_first_line(tree: ast.Module) -> dict[tuple[str, int], list[Definition]]:
    found: dict[tuple[str, int], list[Definition]] = {}
    waiting: list[tuple[ast.AST, str]] = [(tree, "")]
    for node, owner in waiting:  # which grows
        if isinstance(node, FunctionNode):
            line = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            name = getattr(node, "name", "<lambda>")
            found.setdefault((name, line), []).append(Definition(node, owner))
        inner = node.name if isinstance(node, ast.ClassDef) else owner
        waiting += [(child, inner) for child in ast.iter_child_nodes(node)]
    return found


def _is_body_of(code: CodeType, function: FunctionNode) -> bool:
    """Tell apart lambdas that start in the same line, by where their code ends."""
    body: Any = function.body
    spans: list[Any] = [span for span in code.co_positions() if span[2] or span[3]]
    first = min((line, column) for line, _, column, _ in spans)
    last = max((line, column) for _, line, _, column in spans)
    return bool(
        first >= (body.lineno, body.col_offset) and last == (body.end_lineno, body.end_col_offset)
    )


def name_in(node: ast.AST) -> str:
    """Give the name of a variable or an attribute, and "" for any other node."""
    return getattr(node, "id", getattr(node, "attr", ""))
