"""Which variables a program changes as it plays, going by their names."""

import ast
import functools

from arena.usercode.definitions import name_in

_CHANGING = {"append", "extend", "add", "remove", "pop", "insert", "update", "clear", "discard"}


class Changes:
    def __init__(self, trees: list[ast.Module]) -> None:
        nodes = [node for tree in trees for node in ast.walk(tree)]
        attributes = (each for each in map(_changed_by, nodes) if isinstance(each, ast.Attribute))
        # Attributes that code other than their object's own methods changes.
        self.from_outside = {a.attr for a in attributes if name_in(a.value) not in ("self", "cls")}
        self.counted = {name_in(_whole(n.target)) for n in nodes if isinstance(n, ast.AugAssign)}
        loops = (each for tree in trees for each in tree.body if isinstance(each, ast.While))
        inside = (node for loop in loops for node in ast.walk(loop))
        targets = (n for n in inside if isinstance(getattr(n, "ctx", None), ast.Store))
        self.in_a_scripts_loop = {name_in(_whole(each)) for each in targets}


@functools.lru_cache(maxsize=2048)
def stored_in(code: ast.AST) -> set[str]:
    """Name the attributes and globals that code assigns, or whose values it changes."""
    found: set[str] = set()
    for node in ast.walk(code):
        found.update(node.names if isinstance(node, ast.Global) else [name_in(_changed_by(node))])
    return found - {""}


def _changed_by(node: ast.AST) -> ast.AST:
    """Give the attribute that a node sets, or the variable or attribute whose value it changes."""
    match node:
        case ast.Attribute(_, _, ast.Store() | ast.Del()):
            return node
        case ast.Attribute(holder, method) if method in _CHANGING:
            return _whole(holder)
        case ast.Subscript(holder, _, ast.Store() | ast.Del()):
            return _whole(holder)
    return ast.Pass()


def _whole(node: ast.AST) -> ast.AST:
    return _whole(node.value) if isinstance(node, ast.Subscript) else node
