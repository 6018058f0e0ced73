"""Giving a file's constants other values, as if it had been edited."""

import ast
import collections
import contextlib
import functools
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from arena.common.errors import InputError
from arena.common.text import find, listing, unknown
from arena.common.values import number
from arena.usercode.files import file_digest
from arena.usercode.loading import Loaded
from arena.usercode.outline import DEFINITIONS, Outline, defines
from arena.usercode.source import Source

from .finding.names import is_a_weight
from .finding.passing import Calls

_UNKNOWN = object()  # the value of an expression that only running the file could tell


class Constants:
    """The names that the top of a file assigns, and those that a function sets just once."""

    def __init__(self, trees: Sequence[ast.Module], name: str) -> None:
        outline, self._trees = Outline(trees, [name]), trees
        self._expressions: dict[str, list[ast.expr]] = {}
        for tree in trees:
            self._expressions = _assigned(tree.body) | self._expressions
        inner: dict[str, list[ast.expr]] = collections.defaultdict(list)
        for scope in _scopes(trees, outline, name.rpartition(".")[2]):
            for constant, expression in _set_once(scope):
                inner[constant].append(expression)
        needed = outline.needed.union(*map(self._passed_to, name.split(".")))
        used = {c: found for c, found in self._expressions.items() if c in needed}
        for constant, found in inner.items():
            used[constant] = used.get(constant, []) + found
        self._expressions |= used
        self._ambiguous = {c for c in inner if self._value(c) is _UNKNOWN}
        self.used = list(used)

    def written(self) -> dict[str, Any]:
        """Give the files' values of the constants that the function uses, in a config's terms."""
        values = {name: _as_json(self._value(name)) for name in self.used}
        return {name: value for name, value in values.items() if value is not _UNKNOWN}

    def changes(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Give the values that differ from the files', or raise ValueError for a wrong one."""
        changed = {}
        for name, value in sorted(given.items()):
            if name not in self._expressions:
                raise ValueError(unknown("constant", name, self.used))
            if name in self._ambiguous:
                lines = listing([str(each.lineno) for each in self._expressions[name]])
                raise ValueError(f"{name} means different things in lines {lines}; rename one")
            try:
                understood = _like(self._value(name), value)
            except ValueError as error:
                raise ValueError(f"{name} {error}") from None
            if understood != self._value(name):
                changed[name] = _as_json(understood)
        return changed

    def write_in(self, given: Mapping[str, Any]) -> None:
        """Put the given values into the syntax trees, in place of those that were written."""
        replacements = {
            old: ast.parse(repr(_like(self._value(name), value)), mode="eval").body
            for name, value in given.items()
            for old in self._expressions[name]
        }
        for tree in self._trees if replacements else ():
            _Replacing(replacements).visit(tree)

    def _passed_to(self, function: str) -> set[str]:
        """Name the constants that its own program gives a function or a class for weights."""
        calls = Calls(self._trees, lambda name: [name] if name in self._expressions else [])
        nodes = (node for tree in self._trees for node in ast.walk(tree))
        named = (n for n in nodes if isinstance(n, DEFINITIONS) and n.name == function)
        inside = (each for n in named for each in (n, *n.body) if isinstance(each, ast.FunctionDef))
        own = (each.args.args for each in inside if each.name in (function, "__init__"))
        given = [each.arg for each in next(own, ()) if each.arg != "self"]
        weights = ((place, each) for place, each in enumerate(given) if is_a_weight(each))
        return {passed.name for each in weights for passed in calls.passed_to(function, *each)}

    def _value(self, name: str) -> Any:
        first, *others = map(_literal, self._expressions[name])
        return first if all(other == first for other in others) else _UNKNOWN


def constants_in(source: Source) -> Constants:
    return _constants_in(source, tuple(map(file_digest, source.files())))


@functools.lru_cache(maxsize=16)
def _constants_in(source: Source, digests: tuple[str, ...]) -> Constants:
    return Constants(list(Loaded(source).parse().values()), str(source.name))


def written_constants(source: Source) -> dict[str, Any]:
    """Give the constants that the function uses, as its files have them."""
    with contextlib.suppress(InputError):  # loading the file will say what is wrong with it
        return constants_in(source).written() if source.file else {}
    return {}


class _Replacing(ast.NodeTransformer):
    def __init__(self, replacements: Mapping[ast.expr, ast.expr]) -> None:
        self._replacements = replacements

    def visit(self, node: Any) -> Any:
        if node not in self._replacements:
            return self.generic_visit(node)
        for part in ast.walk(self._replacements[node]):
            ast.copy_location(part, node)
        return self._replacements[node]


def _scopes(trees: Sequence[ast.Module], outline: Outline, name: str) -> Iterator[Any]:
    """The function, its helpers, an agent around it, and its classes with their constructors."""
    for node in (node for tree in trees for node in ast.walk(tree)):
        is_around = isinstance(node, ast.FunctionDef | ast.ClassDef) and defines(node, name)
        is_needed = isinstance(node, ast.ClassDef) and node.name in outline.needed
        if is_around or is_needed or node in outline.own_code:
            yield node
            for member in node.body if isinstance(node, ast.ClassDef) else ():
                if getattr(member, "name", "") == "__init__" and member not in outline.own_code:
                    yield member


def _set_once(scope: ast.FunctionDef | ast.ClassDef) -> Iterator[tuple[str, ast.expr]]:
    """Give the literals that a scope assigns just once, unlike a `total = 0` that is added to."""
    stored = collections.Counter(
        _name_of(node)
        for node in ast.walk(scope)
        if isinstance(getattr(node, "ctx", None), ast.Store)
    )
    for name, (expression, *_) in _assigned(scope.body).items():
        if stored[name] == 1 and _literal(expression) not in (_UNKNOWN, [], {}):
            yield name, expression


def _assigned(statements: Sequence[ast.stmt]) -> dict[str, list[ast.expr]]:
    found: dict[str, list[ast.expr]] = {}
    for statement in statements:
        if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
            pairs = _pairs(statement.targets[0], statement.value)
        elif isinstance(statement, ast.AnnAssign) and statement.value:
            pairs = _pairs(statement.target, statement.value)
        else:
            continue
        for name, expression in pairs:
            if name not in map(_name_of, ast.walk(expression)):  # as in W = np.array(W)
                found.setdefault(name, []).append(_inside_array(expression))
    return found


def _pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _pairs(*pair)
    elif name := _name_of(target):
        yield name, value


def _name_of(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name) | ast.Attribute(ast.Name("self"), name):
            return name
    return None


def _inside_array(expression: ast.expr) -> ast.expr:
    match expression:
        case ast.Call(ast.Attribute(_, "array" | "asarray") | ast.Name("array"), [values, *_]):
            return values
    return expression


def _literal(expression: ast.expr) -> Any:
    with contextlib.suppress(ValueError, TypeError):
        return ast.literal_eval(expression)
    return _UNKNOWN


def _as_json(value: Any) -> Any:
    with contextlib.suppress(ValueError, TypeError):
        return json.loads(json.dumps(value, allow_nan=False))
    return _UNKNOWN


def _like(written: Any, value: Any) -> Any:
    """A config's value in the file's own types: a config has no tuples, and only text for keys."""
    if isinstance(written, dict) and isinstance(value, dict):
        pairs = ((_key(text, written), item) for text, item in value.items())
        return {key: _like(written.get(key, _UNKNOWN), item) for key, item in pairs}
    if isinstance(written, list | tuple) and isinstance(value, list):
        examples = [*written, *[_UNKNOWN] * len(value)]
        return type(written)(map(_like, examples, value))
    if type(written) in (int, float):
        return float(number(value)) if isinstance(written, float) else number(value)
    if isinstance(written, list | tuple | dict):
        raise ValueError(f"must be a {'mapping' if isinstance(written, dict) else 'list'}")
    return value


def _key(text: str, written: dict[Any, Any]) -> Any:
    """A new number may be meant, as a key that `get` has found missing. A new word is a slip."""
    keys = {str(key): key for key in written}
    if text.removeprefix("-").isdecimal():
        return keys.get(text, int(text))
    if (found := find(text, keys)) is None and keys:
        raise ValueError(f"has an {unknown('key', text, keys)}")
    return keys.get(str(found), text)
