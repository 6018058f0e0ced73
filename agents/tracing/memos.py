"""A function that remembers its own scores is traced as if it never did.

if key in TABLE:            found = TABLE.get(key)
    return TABLE[key]       if found is not None:
...                             return found
TABLE[key] = score          ...
return score
"""

import ast
import copy
import functools
import itertools
from collections.abc import Iterator

from arena.usercode.definitions import FunctionNode, name_in


@functools.lru_cache(maxsize=1024)
def without_its_memo(function: FunctionNode, trees: tuple[ast.Module, ...]) -> FunctionNode:
    """Change it only if the table starts empty, and holds nothing but what it has returned."""
    if not isinstance(function, ast.FunctionDef) or not (lookup := _lookup_in(function.body)):
        return function
    statements, table, key = lookup
    entry = ast.unparse(ast.Subscript(table, key))
    stores = list(_stores_in(function, entry))
    own = {node for each in (*statements, *stores) for node in ast.walk(each)}
    name = name_in(table)
    is_among_them = any(function in ast.walk(tree) for tree in trees)
    if not (stores and name and is_among_them) or not all(
        _is_only_emptied(tree, name, own) for tree in trees
    ):
        return function
    dropped = [*statements, *stores, *_only_for_the_key(function, key, own)]
    return copy.deepcopy(function, {id(s): ast.copy_location(ast.Pass(), s) for s in dropped})


def _lookup_in(body: list[ast.stmt]) -> tuple[list[ast.stmt], ast.expr, ast.expr] | None:
    for statement, following in itertools.pairwise(body):
        match statement, following:
            case ast.If(
                ast.Compare(key, [ast.In()], [table]), [ast.Return(ast.expr() as value)], []
            ), _:
                match table:
                    case ast.Call(ast.Attribute(holder, "keys")):
                        table = holder
                if ast.unparse(value) == ast.unparse(ast.Subscript(table, key)):
                    return [statement], table, key
            case ast.Assign(
                [ast.Name(name)], ast.Call(ast.Attribute(table, "get"), [key])
            ), ast.If():
                if ast.unparse(following) == f"if {name} is not None:\n    return {name}":
                    return [statement, following], table, key
    return None


def _stores_in(function: ast.FunctionDef, entry: str) -> Iterator[ast.stmt]:
    """Give each `TABLE[key] = score` that `return score` follows."""
    blocks = (getattr(n, part, None) for n in ast.walk(function) for part in ("body", "orelse"))
    for block in (each for each in blocks if isinstance(each, list)):
        for statement, following in itertools.pairwise(block):
            match statement, following:
                case ast.Assign([target], ast.Name() | ast.Constant() as kept), ast.Return(
                    ast.expr() as value
                ):
                    if (ast.unparse(target), ast.unparse(kept)) == (entry, ast.unparse(value)):
                        yield statement


def _is_only_emptied(tree: ast.Module, name: str, own: set[ast.AST]) -> bool:
    """Say whether all other code does nothing to a table but make it, clear it and measure it."""
    harmless = set(own)
    for node in ast.walk(tree):
        match node:
            case ast.Assign([table], value) | ast.AnnAssign(table, _, ast.expr() as value):
                harmless.update([table] * (ast.unparse(value) in ("{}", "dict()")))
            case ast.Attribute(table, "clear") | ast.Call(ast.Name("len"), [table]):
                harmless.add(table)
    return all(node in harmless for node in ast.walk(tree) if name_in(node) == name)


def _only_for_the_key(
    function: ast.FunctionDef, key: ast.expr, own: set[ast.AST]
) -> list[ast.stmt]:
    """Give the statement that makes the key, which no table could list, unless more needs that."""
    uses = [n for n in ast.walk(function) if n not in own and name_in(n) == name_in(key)]
    return [s for s in function.body if isinstance(s, ast.Assign) and s.targets == uses]
